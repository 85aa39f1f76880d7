/* Documentation comments in the style of Javadoc and JSDoc. */
#pragma once

#include "core/syntax/source.h"

/* The `@deprecated` tag, on one line, of a comment that ends just before `node`; or NULL. Sets
 * `line` to the tag's. The caller owns it. */
char *uw_comment_deprecation(const UwSyntax *syntax, TSNode node, unsigned *line);
