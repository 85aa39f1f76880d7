/* Ranges: PEP 440's specifiers, and Poetry's constraints (^1.2, ~1.2, 1.2.*, a || b), which agree
 * wherever both can read a text. An empty range admits all, and pre-releases are admitted too. */
#pragma once

#include "core/versioning.h"

UwRangeAnswer uw_pypi_admits(const char *range, const char *version);
bool uw_pypi_range_is_valid(const char *range);
/* The lower bound, or NULL. The caller owns it. */
char *uw_pypi_lowest(const char *range);
/* The one version that the range admits, or NULL. The caller owns it. */
char *uw_pypi_pinned(const char *range);
/* What the range rules out with `!=`: versions, and series such as "1.2.*". The caller owns the
 * list. */
GPtrArray *uw_pypi_exclusions(const char *range);
/* The range in its own style, with its floor at `to` and its ceiling above that. One that admits
 * all stays. The caller owns it. */
char *uw_pypi_range_raise(const char *range, const char *to);
