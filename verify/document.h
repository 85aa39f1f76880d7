/* The JSON of a UwVerification. Private to verify. */
#pragma once

#include "verify/judge.h"

/* With every field present, and empty. */
UwVerification *uw_verification_new(void);
/* "HOST:PORT" strings; each stands once. */
void uw_verification_add_denied(UwVerification *verification, const GPtrArray *denied);
/* The installs, checks and tests of one plan. */
void uw_verification_add_twins(UwVerification *verification, const UwHearing *hearing);
/* `findings` holds a UwFindings for each workspace, and at least one. The worst decides. */
void uw_verification_conclude(UwVerification *verification, const GPtrArray *findings);
