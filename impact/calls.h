/* Where the code uses the functions that an advisory names. */
#pragma once

#include "core/change.h"
#include "impact/flow.h"

/* Whether an advisory narrows its flaw down to some functions. */
bool uw_advisory_names_symbols(const UwAdvisory *advisory);
/* Adds a site, without a position, for each such use. Its `rule` is the advisory's id. */
void uw_calls_find(const UwFlow *flow, const UwAdvisory *advisory, GPtrArray *sites);
