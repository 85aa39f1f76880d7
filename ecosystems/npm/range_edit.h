/* Moving a declared range to another version, in the style that it was written in. */
#pragma once

#include "core/base/macros.h"

/* A range that admits `to` and, where its style allows, starts there. The caller owns both. */
char *uw_npm_range_raise(const char *range, const char *to);
/* A range that admits `to` and all that `range` did, as a peer range must. */
char *uw_npm_range_widen(const char *range, const char *to);
