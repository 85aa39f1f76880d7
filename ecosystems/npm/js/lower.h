/* Lowers the repository's JavaScript and TypeScript to terms. Shared by lower.c (expressions),
 * lower_bindings.c (variables, functions and classes) and lower_modules.c (imports and exports). */
#pragma once

#include "core/graph.h"
#include "ecosystems/npm/js/syntax.h"

/* An import's mode is "import", "require", "type", or "static" for an import statement, which
 * TypeScript may compile to either. */
void uw_js_lower_file(const UwSyntax *syntax, UwGraph *graph);

/* Where a node stands. Passed down by value. */
typedef struct {
    const UwSyntax *syntax;
    UwGraph *graph;
    UwTerm *scope;
    UwTerm *hoisting; /* the scope of `var` */
    UwTerm *result;   /* of the function; NULL outside one */
    UwTerm *exports;  /* where declarations go as well; NULL unless they are exported */
    unsigned depth;
} UwJsCode;

typedef UwTerm *(*UwJsLowerFunc)(UwJsCode at, TSNode node);

/* lower.c. Types are lowered too, as the values that they describe. */
UwTerm *uw_js_lower(UwJsCode at, TSNode node);
UwTerm *uw_js_lower_field(UwJsCode at, TSNode node, const char *field);
UwTerm *uw_js_term(UwJsCode at, TSNode node, UwTerm term);
/* The member that `key` names; one of the unnamed `role` where `key` is the null node. */
UwTerm *uw_js_member(UwJsCode at, UwTerm *of, UwMemberRole role, TSNode key);
/* `value`, declared to have the type at `type`, which may be the null node. */
UwTerm *uw_js_typed(UwJsCode at, UwTerm *value, TSNode type);
UwJsCode uw_js_enter(UwJsCode at);

/* lower_bindings.c */
/* The declared field of `object` that `key` names; NULL if it is computed. */
UwTerm *uw_js_field(UwJsCode at, UwTerm *object, UwMemberRole role, TSNode key);
/* Declares a variable in `scope`. */
UwTerm *uw_js_declare(UwJsCode at, UwTerm *scope, UwMemberRole role, TSNode name, UwTerm *value);
/* Declares a pattern's names in `scope`, or assigns to them for NULL. */
void uw_js_destructure(UwJsCode at, UwTerm *scope, TSNode pattern, UwTerm *value);
UwTerm *uw_js_lower_variables(UwJsCode at, TSNode node);
UwTerm *uw_js_lower_loop(UwJsCode at, TSNode node);
UwTerm *uw_js_lower_catch(UwJsCode at, TSNode node);
UwTerm *uw_js_lower_function(UwJsCode at, TSNode node);
UwTerm *uw_js_lower_class(UwJsCode at, TSNode node);
UwTerm *uw_js_lower_object(UwJsCode at, TSNode node);
UwTerm *uw_js_lower_type_declaration(UwJsCode at, TSNode node);
UwTerm *uw_js_lower_namespace(UwJsCode at, TSNode node);

/* lower_modules.c */
UwTerm *uw_js_lower_import(UwJsCode at, TSNode node);
UwTerm *uw_js_lower_import_alias(UwJsCode at, TSNode node);
UwTerm *uw_js_lower_export(UwJsCode at, TSNode node);
/* What a call loads; NULL if it is neither `require` nor `import`. */
UwTerm *uw_js_lower_load(UwJsCode at, TSNode call);
void uw_js_assign_exports(UwJsCode at, UwTerm *value);
