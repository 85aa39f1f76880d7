/* What the reader of releases and the lowering both need to know of Go. */
#pragma once

#include "core/syntax/source.h"

#define UW_GO_DEPTH_LIMIT 400
/* Members that no Go code can name. A package has its own name in the first, for the imports whose
 * path does not tell it. A type has in the second what a literal without keys takes. */
#define UW_GO_OWN_NAME "_package"
#define UW_GO_UNKEYED "_unkeyed"
/* A topic of a type's guarantees. Its others are its methods' names, and a package's its
 * constants'. */
#define UW_GO_COMPARABLE "=="

/* The import_spec, type_spec and like nodes of a declaration. The caller owns the array. */
GArray *uw_go_specs(TSNode declaration);
/* The names that a spec, a field or a parameter declares, as TSNode. The caller owns the array. */
GArray *uw_go_names(TSNode node);

typedef struct {
    TSNode name, type; /* `name` may be the null node */
    bool is_variadic;
} UwGoParameter;

/* One UwGoParameter for each in a list, or for a result that is a lone type. The caller owns it. */
GArray *uw_go_parameters(TSNode list);
/* The type's own name in a receiver or an embedded field, as in `*pkg.Name[T]`. */
TSNode uw_go_type_name(TSNode type);
/* A method's receiver, with no `*`. */
TSNode uw_go_receiver_type(TSNode method);

/* The path of an import_spec. The caller owns it. */
char *uw_go_import_path(const UwSyntax *syntax, TSNode spec);
/* What a package at `path` is most likely called. The caller owns it. */
char *uw_go_guess_name(const char *path);

/* The constants that a predeclared type takes, or that a literal is: "number", "text" or "truth".
 * NULL for anything else. */
const char *uw_go_constants_of_type(const char *name);
const char *uw_go_constants_of_literal(TSNode node);
/* The methods of a type of the standard library, such as "io.Closer"; NULL if they are not known.
 */
const char *const *uw_go_standard_methods(const char *type);
