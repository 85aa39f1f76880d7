/* Lowers the repository's Python to terms. Shared by lower.c (expressions), lower_calls.c,
 * lower_bindings.c (variables, functions and classes) and lower_modules.c (imports). */
#pragma once

#include "core/graph.h"
#include "ecosystems/pypi/python/syntax.h"

#define UW_PY_STAR_MODE "star" /* of an import of `*`; others have no mode */

void uw_py_lower_file(const UwSyntax *syntax, UwGraph *graph);

/* Where a node stands. Passed down by value. */
typedef struct {
    const UwSyntax *syntax;
    UwGraph *graph;
    GHashTable *modules; /* each dotted name that was tried, to whether it is the repository's */
    UwTerm *top, *scope;
    UwTerm *class, *instance; /* in a class's own body, whose variables are `scope` */
    UwTerm *self;             /* in a method */
    UwTerm *result, *yielded; /* of the function */
    unsigned depth;
} UwPyCode;

/* lower.c */
UwTerm *uw_py_lower(UwPyCode at, TSNode node);
UwTerm *uw_py_lower_field(UwPyCode at, TSNode node, const char *field);
/* `a[b]`, for which the language calls `method`. */
UwTerm *uw_py_lower_item(UwPyCode at, TSNode node, const char *method);
/* What an annotation describes. */
UwTerm *uw_py_lower_type(UwPyCode at, TSNode node);
/* `value`, declared to have the type at `type`, which may be the null node. */
UwTerm *uw_py_typed(UwPyCode at, UwTerm *value, TSNode type);
UwTerm *uw_py_term(UwPyCode at, TSNode node, UwTerm term);
UwTerm *uw_py_name(UwPyCode at, const char *name, UwSpan span);
/* What `of`, which may be NULL, has in a role without names. */
UwTerm *uw_py_part(UwPyCode at, UwTerm *of, UwMemberRole role);
/* Notes that the language calls a special method of `of`, which may be NULL, if it has one. */
void uw_py_special(UwPyCode at, UwTerm *of, const char *method);
UwTerm *uw_py_list(UwPyCode at, TSNode node, UwTerm *element);
/* Declares the field of `object` that is spelled at `key`. */
UwTerm *uw_py_field(UwPyCode at, UwTerm *object, TSNode key);
UwPyCode uw_py_enter_scope(UwPyCode at);

/* lower_calls.c */
/* A call without arguments so far. */
UwTerm *uw_py_call(UwPyCode at, TSNode node, UwTerm *callee);
UwTerm *uw_py_lower_call(UwPyCode at, TSNode node);

/* lower_bindings.c */
/* The variable that a name has so far, or NULL. */
UwTerm *uw_py_variable(UwPyCode at, const char *name);
/* Gives the variable, or NULL if the name is one of an outer scope. */
UwTerm *uw_py_declare(UwPyCode at, TSNode name, UwTerm *value);
void uw_py_assign(UwPyCode at, TSNode target, UwTerm *value);
UwTerm *uw_py_lower_assignment(UwPyCode at, TSNode node);
UwTerm *uw_py_lower_global(UwPyCode at, TSNode node);
UwTerm *uw_py_lower_definition(UwPyCode at, TSNode node);
UwTerm *uw_py_lower_lambda(UwPyCode at, TSNode node);

/* lower_modules.c */
/* An attribute, which may be a submodule. */
UwTerm *uw_py_attribute(UwPyCode at, UwTerm *of, const char *name, UwSpan span);
/* The attributes that `dotted`, which stands at `start`, leads through from `of`; from the scope
 * for NULL. */
UwTerm *uw_py_chain(UwPyCode at, UwTerm *of, const char *dotted, size_t start);
UwTerm *uw_py_lower_import(UwPyCode at, TSNode node);
/* What the string "a.b.c" names. */
UwTerm *uw_py_lower_target(UwPyCode at, TSNode string);
/* Notes that a string may be the name of a module or of a class, as in settings. */
void uw_py_guess_target(UwPyCode at, TSNode string, const char *text);
/* The module that `import_module` loads. */
UwTerm *uw_py_lower_load(UwPyCode at, TSNode call);
