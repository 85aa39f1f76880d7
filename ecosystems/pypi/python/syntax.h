/* The spellings that both readers of Python meet: that of releases and that of the repository. */
#pragma once

#include "core/syntax/source.h"

#define UW_PY_DEPTH_LIMIT 400

/* Whether the node's text has `part` anywhere. */
bool uw_py_spells(const UwSyntax *syntax, TSNode node, const char *part);
/* The node of a string's text, if it has neither escapes nor fields; else the null node. */
TSNode uw_py_content(TSNode string);
/* That text, or NULL. The caller owns it. */
char *uw_py_string(const UwSyntax *syntax, TSNode node);
/* The language's own type of a literal, as a surface names it, or NULL. Static. */
const char *uw_py_primitive(const UwSyntax *syntax, TSNode node);
/* The node of `c` in `c`, `a.b.c`, `a.c(x)` and `a.c[x]`; else the null node. */
TSNode uw_py_last_name(TSNode node);
bool uw_py_is_named(const UwSyntax *syntax, TSNode node, const char *const *names);
/* The value of a call's argument `name=`, or the null node. */
TSNode uw_py_keyword(const UwSyntax *syntax, TSNode call, const char *name);
/* The call's argument at `index`, or the null node. */
TSNode uw_py_argument(TSNode call, unsigned index);
/* The `def` or `class` under any decorators. */
TSNode uw_py_definition(TSNode node);
/* The expression of the first decorator with one of the names, or the null node. */
TSNode uw_py_decorator(const UwSyntax *syntax, TSNode node, const char *const *names);
/* What stands in the brackets of `a[b, c]`, as TSNode. The caller owns the array. */
GArray *uw_py_subscripts(TSNode node);
/* Whether `text` is names joined by dots. */
bool uw_py_is_dotted(const char *text);
/* The module or the name that an import spells, without spaces. The caller owns it. */
char *uw_py_dotted(const UwSyntax *syntax, TSNode node);
/* `module.name`, where the module may be dots alone. The caller owns it. */
char *uw_py_join(const char *module, const char *name);

typedef enum {
    UW_PY_BY_POSITION = 1 << 0,
    UW_PY_BY_NAME = 1 << 1,
    UW_PY_REST = 1 << 2, /* `*args` or `**kwargs` */
} UwPyPassing;

typedef struct {
    TSNode name, type, fallback;
    UwPyPassing passing;
} UwPyParameter;

/* Those of a `def` or a lambda, as UwPyParameter. The caller owns the array. */
GArray *uw_py_parameters(TSNode function);
