/* What a release's source file declares. Bodies and comments are most of a file, and are cut
 * before it is parsed. */
#pragma once

#include "core/syntax/source.h"

#define UW_GO_INLINE "//go:fix inline"

typedef struct {
    GString *text; /* the `Deprecated:` paragraph, on one line; else the directive */
    unsigned line;
    bool is_inlined; /* by `//go:fix inline` */
} UwGoMark;

typedef struct {
    UwSyntax *syntax;  /* with the lines of the file, but not its offsets */
    GHashTable *marks; /* a line of code to the UwGoMark of its comment */
} UwGoOutline;

UwGoOutline *uw_go_outline_read(GBytes *text, GError **error);
/* The mark on the line that `node` starts, or NULL. Borrowed. */
const UwGoMark *uw_go_outline_mark(const UwGoOutline *outline, TSNode node);
void uw_go_outline_free(UwGoOutline *outline);
