/* Compares what two releases guarantee (core/guarantee.h). Each rule belongs to the diff. */
#pragma once

#include "core/guarantee.h"
#include "impact/review.h"

/* For the first guarantee of a topic that `value` has lost, or NULL. A NULL topic is all those that
 * unknown code may rely on. */
const UwRule *uw_guarantee_lost(UwDiff *diff, const UwValue *value, const char *topic);
/* Whether the installed release spells a member's name anywhere, and whether only it does. */
bool uw_guarantee_had_word(const UwDiff *diff, const char *name);
bool uw_guarantee_lost_word(const UwDiff *diff, const char *name);
/* Reports the keys and symbols that a call passes, and that the target no longer knows. */
void uw_guarantee_check_words(UwReview *review, const UwUse *use, const UwOverloads *chosen);
