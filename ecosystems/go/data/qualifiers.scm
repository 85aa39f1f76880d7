; The names that may stand for an imported package.
(selector_expression operand: (identifier) @name)
(qualified_type package: (package_identifier) @name)
