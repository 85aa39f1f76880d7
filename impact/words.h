/* What a dynamic language's types leave unsaid, judged by the names that the two releases spell
 * (core/words.h): members of values of any type, undeclared keys, and undeclared hooks. */
#pragma once

#include "impact/review.h"

/* Does nothing unless both releases have UW_MODULE_WORDS. */
void uw_words_review(UwReview *review);
