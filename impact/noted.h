/* What release notes say of the names that the code uses, where they state no replacement. */
#pragma once

#include "impact/review.h"

/* Adds a `behavior` site where a UwMention is about a resolved use that has no site, and gives its
 * quote to one that has. Call it when the flow has been reviewed. */
void uw_noted_review(UwReview *review, const GPtrArray *mentions);
