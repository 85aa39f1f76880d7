/* An ecosystem's order of versions and its range syntax. All pure, and safe on any text. */
#pragma once

#include "core/base/macros.h"

typedef enum {
    UW_RANGE_EXCLUDES,
    UW_RANGE_ADMITS,
    UW_RANGE_INVALID, /* the range or the version cannot be read */
} UwRangeAnswer;

typedef struct {
    bool (*is_valid)(const char *version);
    /* A total order in which invalid versions come first. On the hot path: allocates nothing for
     * usual input. */
    int (*compare)(const char *a, const char *b);
    /* No pre-release, snapshot or pseudo-version. */
    bool (*is_stable)(const char *version);
    /* Whether the numbers alone announce a break. */
    bool (*is_breaking)(const char *from, const char *to);
    /* Optional, where there are ranges. */
    UwRangeAnswer (*admits)(const char *range, const char *version);
    /* Optional, with `admits`: the lowest version that the range names as its floor, or NULL. The
     * caller owns it. */
    char *(*lowest)(const char *range);
    /* Optional: false where `to`, although greater, is no upgrade of `from`, as with another Maven
     * flavour. Such a version is not even reported as held. */
    bool (*succeeds)(const char *from, const char *to);
    /* Equal versions in two spellings, such as 1.0-M1 and 1.0.M1, are two releases. */
    bool spelling_matters;
} UwVersioning;
