/* For a language whose objects show no types: finds the uses of what changed by their names alone,
 * wherever the flow does not tell whose member a name is. */
#pragma once

#include "impact/review.h"
#include "impact/spread.h"

typedef struct UwNames UwNames;

/* Compares the two releases' UW_MODULE_OWNERS, and loads the files that spell what changed. */
UwNames *uw_names_new(UwSpread *spread);
/* Call it once the flow has settled. A name that the package lends counts as a use of it. */
void uw_names_review(UwNames *names, UwReview *review);
void uw_names_free(UwNames *names);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UwNames, uw_names_free)
