/* What a dynamic language's types leave unsaid, judged by the names that the two releases spell
 * (core/words.h): members of values of any type, undeclared keys, and undeclared hooks. */
#pragma once

#include "impact/review.h"

/* Does nothing unless both releases have UW_MODULE_WORDS. */
void uw_words_review(UwReview *review);
/* Whether the releases' text shows no change to a member or a key that `value` does not declare. */
bool uw_words_vouch(const UwDiff *diff, const UwValue *value, const char *name, bool is_key);
