/* The gate at a call: whether it still fits, once a name in it is changed or dropped. */
#pragma once

#include "impact/review.h"

/* Why the successor that `rule` gives to the member `use` cannot take `call`, or NULL. */
const char *uw_fit_call(UwReview *review, const UwUse *use, const UwRule *rule, const UwTerm *call);
/* Gives a successor to `rule`, which deprecates only the overloads that `call` means. */
void uw_fit_overloads(UwReview *review, const UwTerm *call, const UwOverloads *chosen,
                      UwRule *rule);
/* Gates the named arguments of `call` that are renamed, and decides on those that are gone. */
void uw_fit_keywords(UwReview *review, const UwTerm *call, const UwOverloads *chosen);
/* Why a member cannot be renamed past the code's own classes, or NULL. */
const char *uw_fit_overrides(UwReview *review, const UwUse *use, const char *replacement);
