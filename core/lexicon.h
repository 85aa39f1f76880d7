/* What UwCheckOps needs of any language: a file's role from a table, its tokens from a grammar. */
#pragma once

#include "core/checks.h"
#include "core/syntax/source.h"

typedef struct {
    const char *pattern; /* NULL ends a table */
    UwRole role;
    GRegex *compiled; /* on first use */
} UwRoleRule;

/* The role of the first rule that matches; if none does, source for any code and else exempt. */
UwRole uw_role_by_rules(UwRoleRule *rules, const char *path);

typedef struct {
    const char *const *literals; /* the types of the nodes that are values */
    const char *assertion;       /* a pattern for the names that say what a test asserts */
    const char *const *markers;  /* optional: keywords that, like brackets, never run alone */
    bool (*is_erased)(TSNode node, TSNode parent); /* it leaves nothing to run */
    bool (*is_import)(const UwSyntax *syntax, TSNode node);
} UwLexicon;

/* UwToken, in order. Fails for a text that does not parse. The caller owns the array. */
GArray *uw_lexicon_read(const TSLanguage *grammar, const UwLexicon *lexicon, GBytes *text,
                        GError **error);
