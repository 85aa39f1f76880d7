/* What a compiler checks of classes, for the languages with `has_classes`. */
#pragma once

#include "impact/review.h"

/* The names of the members that the code takes from objects of unknown type. The caller owns the
 * set. */
GHashTable *uw_classes_loose_names(const UwFlow *flow);
/* Reports what became final or abstract, exceptions, and overrides that no longer fit. */
void uw_classes_review(UwReview *review);
