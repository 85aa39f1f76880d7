/* Parsing JavaScript and TypeScript, and the spellings that both of their readers meet. */
#pragma once

#include "core/syntax/source.h"

#define UW_JS_DEPTH_LIMIT 400

/* Picks the grammar by the file's name. */
UwSyntax *uw_js_parse(const char *path, GBytes *text, GError **error);
bool uw_js_has_suffix(const char *path, const char *const *suffixes);
bool uw_js_is_typescript(const char *path);
bool uw_js_is_declarations(const char *path);

bool uw_js_is_function(TSNode node);
/* The expression inside any parentheses. */
TSNode uw_js_unwrap(TSNode node);
/* The text of a string without escapes or substitutions, or NULL. The caller owns it. */
char *uw_js_string(const UwSyntax *syntax, TSNode node);
/* A name, be it quoted or not; NULL if it is computed. The caller owns it. */
char *uw_js_key(const UwSyntax *syntax, TSNode node);
/* What `import("x")` loads where it stands in a type, or NULL. The caller owns it. */
char *uw_js_imported_type(const UwSyntax *syntax, TSNode node);
/* Whether an export statement is `export default`. */
bool uw_js_exports_default(const UwSyntax *syntax, TSNode statement);
/* The name of a class's or an object's member, in either grammar. */
TSNode uw_js_member_name(TSNode member);
/* The expression that a class extends, or the null node. */
TSNode uw_js_superclass(TSNode class);
/* The parameters, without TypeScript's `this`, as TSNode. The caller owns the array. */
GArray *uw_js_parameters(TSNode function);
/* A parameter's pattern, without its type and its default. */
TSNode uw_js_parameter_pattern(TSNode parameter);
bool uw_js_is_module_exports(const UwSyntax *syntax, TSNode node);
