; What may be an argument of setup(), directly or through a dictionary that is passed to it.
(keyword_argument name: (identifier) @key value: (_) @value)
(pair key: (string (string_content) @key) value: (_) @value)
(assignment left: (subscript subscript: (string (string_content) @key)) right: (_) @value)
(augmented_assignment left: (subscript subscript: (string (string_content) @key)) right: (_) @value)

; What gives a variable its content.
(assignment left: (identifier) @variable right: (_) @value)
(augmented_assignment left: (identifier) @variable right: (_) @value)
(assignment left: (subscript value: (identifier) @variable) right: (_) @value)
(augmented_assignment left: (subscript value: (identifier) @variable) right: (_) @value)
(call
  function: (attribute
    object: [(identifier) @variable (subscript value: (identifier) @variable)]
    attribute: (identifier) @_method)
  arguments: (argument_list) @value
  (#any-of? @_method "append" "extend" "add" "update" "insert"))

(call
  function: [(identifier) @_function (attribute attribute: (identifier) @_function)]
  arguments: (argument_list) @setup
  (#eq? @_function "setup"))
