/* Lowers the repository's Go to terms. Shared by lower.c (expressions and statements) and
 * lower_declarations.c (names, functions, types and imports). A type is lowered as the values that
 * it describes, and a pointer as what it points to. */
#pragma once

#include "core/graph.h"
#include "ecosystems/go/language/syntax.h"

/* What a file imports to see its own package, and an external test package its own. */
#define UW_GO_OWN_PACKAGE "."
#define UW_GO_TEST_SUFFIX "_test"

void uw_go_lower_file(const UwSyntax *syntax, UwGraph *graph);

typedef struct {
    const UwSyntax *syntax;
    UwGraph *graph;
    UwTerm *scope;          /* of the file */
    GHashTable *locals;     /* each name that a function has declared so far, to its scope */
    GPtrArray *hidden;      /* pairs of such a name and the scope that it had before */
    GHashTable *qualifiers; /* the other names that stand before a dot */
} UwGoSource;

/* Where a node stands. Passed down by value. */
typedef struct {
    UwGoSource *source;
    UwTerm **block;     /* the innermost scope, which is made when needed; NULL outside functions */
    GPtrArray *results; /* where each result of the function goes */
    unsigned depth;
    bool is_constant; /* only a constant may stand here */
} UwGoCode;

/* lower.c */
UwTerm *uw_go_lower(UwGoCode at, TSNode node);
UwTerm *uw_go_term(UwGoCode at, TSNode node, UwTerm term);
/* The member that `key` names, or for the null node that of an unnamed role. */
UwTerm *uw_go_member(UwGoCode at, UwTerm *of, UwMemberRole role, TSNode key);
/* One term for each of `count` places, from a list of expressions or a call with that many results.
 * The caller owns the array, which may hold NULL. */
UwTerm **uw_go_lower_values(UwGoCode at, TSNode list, unsigned count);

/* lower_declarations.c */
/* Gives `at` a new block, until uw_go_leave is called with the result. */
unsigned uw_go_enter(UwGoCode *at, UwTerm **block);
void uw_go_leave(UwGoCode at, unsigned entered);
UwTerm *uw_go_lower_name(UwGoCode at, TSNode node, UwMemberRole role);
bool uw_go_is_predeclared(UwGoCode at, TSNode node);
UwTerm *uw_go_declare(UwGoCode at, UwMemberRole role, TSNode name, UwTerm *value);
/* A list, a map or a channel. */
UwTerm *uw_go_container(UwGoCode at, TSNode node, UwTerm *key, UwTerm *element);
UwTerm *uw_go_lower_variables(UwGoCode at, TSNode node);
UwTerm *uw_go_lower_function(UwGoCode at, TSNode node);
UwTerm *uw_go_lower_members(UwGoCode at, TSNode node);
UwTerm *uw_go_lower_type_spec(UwGoCode at, TSNode node);
