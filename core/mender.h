/* A toolchain's own way to mend code, described: fix/mend.h runs it, and makes the edits. */
#pragma once

#include "core/ecosystem.h"
#include "core/syntax/source.h"

/* The script's output, among the sandbox's reports. */
#define UW_MENDER_REPORT "suggestions"

typedef struct {
    UwSpan span;
    char *text;
} UwReplacement;

/* Edits to one file, to be made together. All of it is owned, and none of it is trusted. */
typedef struct {
    char *file;
    UwSpan subject;       /* what the tool objects to */
    char *name;           /* of the marked symbol in that, without qualifiers; may be NULL */
    char *message;        /* the tool's, word for word */
    GArray *replacements; /* UwReplacement; never empty */
} UwSuggestion;

struct UwMenderOps {
    const char *rule;    /* the id of its edits */
    const char *command; /* as people know it */
    /* It needs code that compiles, and rewrites the uses of what a package has marked. Otherwise
     * it mends the errors of code that does not. */
    bool follows_marks;
    /* Optional: why a UwTool of the toolchain cannot do it, or NULL. Static. */
    const char *(*objection)(const char *tool, const char *version);
    /* Runs in the workspace's root, installed and with no network. Prints the report, changes no
     * file, and exits 0 only if the code compiles. Given the names of `packages`, it may exit 0 at
     * once if they mark nothing. The caller owns it. */
    char *(*script)(UwTree *tree, const UwWorkspace *top, const GPtrArray *packages);
    /* Adds what is safe to apply unseen. */
    void (*read)(GBytes *report, const char *root, GPtrArray *suggestions);
    /* Optional: the `new` text with its imports put right. The caller owns it. */
    GBytes *(*tidy)(const UwSyntax *old, const UwSyntax *new);
};

GPtrArray *uw_suggestions_new(void);
/* `file` is as the tool names it: absolute in the sandbox, or relative to `root`. NULL for one
 * outside the repository. The caller owns it. */
UwSuggestion *uw_suggestion_new(const char *root, const char *file, const char *message);
/* False, and nothing is added, unless these are a span and its new text. */
bool uw_suggestion_replace(UwSuggestion *suggestion, gint64 start, gint64 end, const char *text);
void uw_suggestion_free(UwSuggestion *suggestion);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UwSuggestion, uw_suggestion_free)
