/* Source code as a tree-sitter tree, and the queries that run over one. Every function that takes
 * a node accepts the null node, so look-ups chain without a test at each step. */
#pragma once

#include "core/base/error.h"
#include "core/base/text.h"

#include <tree_sitter/api.h>

#define UW_SOURCE_LIMIT (16 * UW_MIB)

/* The grammars that the build links. */
const TSLanguage *tree_sitter_go(void);
const TSLanguage *tree_sitter_java(void);
const TSLanguage *tree_sitter_javascript(void);
const TSLanguage *tree_sitter_kotlin(void);
const TSLanguage *tree_sitter_python(void);
const TSLanguage *tree_sitter_ruby(void);
const TSLanguage *tree_sitter_rust(void);
const TSLanguage *tree_sitter_toml(void);
const TSLanguage *tree_sitter_tsx(void);
const TSLanguage *tree_sitter_typescript(void);

/* Read-only. Offsets are those of the bytes as stored, a byte-order mark included. */
typedef struct {
    GBytes *text;
    TSTree *tree;
    TSNode root;
} UwSyntax;

/* Keeps a reference to `text`. Fails only past UW_SOURCE_LIMIT or a time limit: bad syntax gives a
 * tree with faults. Trees may be of any depth, so bound whatever recurses over one. */
UwSyntax *uw_syntax_parse(const TSLanguage *grammar, GBytes *text, GError **error);
void uw_syntax_free(UwSyntax *syntax);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UwSyntax, uw_syntax_free)
/* The line of the first syntax error, from 1; 0 if there is none. */
unsigned uw_syntax_fault_line(const UwSyntax *syntax);

/* The node's type; "" for the null node. Static. */
const char *uw_syntax_type(TSNode node);
bool uw_syntax_is(TSNode node, const char *type);
bool uw_syntax_is_any(TSNode node, const char *const *types);
TSNode uw_syntax_field(TSNode node, const char *field);
/* The named child at `index`, not counting comments. */
TSNode uw_syntax_child(TSNode node, unsigned index);
/* The first child of a type, which may be a keyword. */
TSNode uw_syntax_find(TSNode node, const char *type);
bool uw_syntax_has(TSNode node, const char *type);
UwSpan uw_syntax_span(TSNode node);
/* NULL for the null node. The caller owns it. */
char *uw_syntax_text(const UwSyntax *syntax, TSNode node);
bool uw_syntax_equals(const UwSyntax *syntax, TSNode node, const char *text);
/* The named children but for comments, as TSNode, in linear time. The caller owns the array. */
GArray *uw_syntax_children(TSNode node);

/* Runs the next statement for each named child but the comments: `UW_SYNTAX_EACH (child, node)`. */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define UW_SYNTAX_EACH(child, node)                                                     \
    for (g_autoptr(GArray) child##_all = uw_syntax_children(node); child##_all != NULL; \
         g_array_unref(g_steal_pointer(&child##_all)))                                  \
        for (TSNode child, *child##_at = (TSNode *)(void *)child##_all->data;           \
             child##_at != (TSNode *)(void *)child##_all->data + child##_all->len &&    \
             (child = *child##_at, true);                                               \
             child##_at++)
/* NOLINTEND(bugprone-macro-parentheses) */

typedef struct UwMatch UwMatch;
typedef void (*UwMatchFunc)(const UwMatch *match, void *data);

/* Runs the embedded query file `path`, which is compiled on first use and must be valid, and calls
 * `found` for each match in order. The predicates are `#eq?` and `#any-of?`, each with a capture
 * and then strings. Safe from several threads. */
void uw_syntax_query(const UwSyntax *syntax, const char *path, UwMatchFunc found, void *data);
/* The first node captured as `name`; the null node if there is none. */
TSNode uw_match_node(const UwMatch *match, const char *name);
