/* The searches for some changes, prepared together: one round of downloads, and one pass over the
 * files. */
#pragma once

#include "impact/search.h"

/* The searches, which the caller owns, of the UwFinding whose ecosystem is `common`'s.
 * They take from it all that does not depend on the change. */
GPtrArray *uw_searches_plan(const UwSearch *common, const GPtrArray *findings);
