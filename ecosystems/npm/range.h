/* Ranges as node-semver reads them. */
#pragma once

#include "core/base/text.h"
#include "core/semver.h"
#include "core/versioning.h"

typedef enum {
    UW_NPM_EQUAL, /* also with no operator, as in `1.x` */
    UW_NPM_CARET,
    UW_NPM_TILDE,
    UW_NPM_AT_LEAST, /* also the left of `1 - 2` */
    UW_NPM_ABOVE,
    UW_NPM_AT_MOST, /* also the right of `1 - 2` */
    UW_NPM_BELOW,
} UwNpmOperator;

typedef struct {
    UwNpmOperator op;
    UwSemver version;     /* numbers that are not given are 0; borrows from the range */
    unsigned numbers;     /* how many are given: 0 for `*`, 1 for `1.x`, up to 3 */
    UwSpan span;          /* of the version in the range, without the operator or a `v` */
    unsigned alternative; /* how many `||` stand before it */
} UwNpmComparator;

/* UwNpmComparator, in order; an empty alternative gives a `*` with an empty span. NULL if the text
 * is no range, as a dist-tag is not. The caller owns the array. */
GArray *uw_npm_range_parse(const char *range);
UwRangeAnswer uw_npm_range_admits(const char *range, const char *version);
/* The lowest version that the range admits; NULL if it has no floor. The caller owns it. */
char *uw_npm_range_lowest(const char *range);
/* The one version that the range names, as `1.2.3` and `=v1.2.3` do, or NULL. The caller owns it.
 */
char *uw_npm_range_pin(const char *range);

extern const UwVersioning uw_npm_versioning;
