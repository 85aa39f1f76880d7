/* From what the twins did to the facts about one changed workspace. Private to verify. */
#pragma once

#include "verify/evidence.h"
#include "verify/proof.h"
#include "verify/twins.h"

/* All borrowed. */
typedef struct {
    const UwClaim *claim;
    const UwPlan *plan;
    const UwTwins *twins;
    const GPtrArray *comparisons; /* UwComparison, one for each of the twins' trials */
    const UwProof *proof;
} UwHearing;

/* Rows 1 to 3 and 8. */
void uw_judge_install(const UwHearing *hearing, const UwUnit *unit, UwFindings *findings);
/* Rows 4 to 6, 9, and 12 to 14. */
void uw_judge_checks(const UwHearing *hearing, const UwUnit *unit, UwFindings *findings);
/* Rows 10 and 11. Appends to the "lines" and "packages" of `reach`. */
void uw_judge_reach(const UwHearing *hearing, const UwUnit *unit, UwFindings *findings,
                    json_t *reach);

/* Whether the check fails only through named tests that failed before too. */
bool uw_trial_is_settled(const UwTrial *trial, const UwComparison *comparison);
