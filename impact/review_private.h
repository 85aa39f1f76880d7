/* What review.c, review_uses.c and review_offers.c share. */
#pragma once

#include "impact/review.h"

void uw_review_decline(UwSite *site, const char *reason);
void uw_review_doubt_whole(UwReview *review, const UwTerm *term, const UwValue *value,
                           bool is_input);
void uw_review_check_offer(UwReview *review, const UwOffer *offer);
void uw_review_check_expected(UwReview *review, const UwOffer *expected);
void uw_review_check_implementer(UwReview *review, const UwTerm *typed);
/* The package's values under a type that is not the package's, and may be an interface: they need
 * its methods, whether or not the code calls them. */
void uw_review_check_assigned(UwReview *review, const UwTerm *typed);
void uw_review_check_uses(UwReview *review);
