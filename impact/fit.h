/* The gate at a site: whether the code still fits, once a name in it is changed or dropped. */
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
/* The rule for a subclass's `field`, which overrides the member that `step` finds gone. */
const UwRule *uw_fit_override(UwReview *review, const UwOffer *offer, const UwTerm *field,
                              UwEffect step);
/* Whether another file may use the variable that an import binds `member` to. */
bool uw_fit_is_imported(UwReview *review, const UwTerm *member);
