/* The stages after notice, in order, for one change. No other code orders them. */
#pragma once

#include "app/session.h"
#include "verify/verify.h"

/* Impact, fix, verify and the branch. Prints the result unless the session wants JSON, and returns
 * it as a document that holds the change's own gaps. NULL if the change could not be tried. */
json_t *uw_pipeline_run(UwSession *session, UwVerifier *verifier, const UwScan *scan,
                        const UwChange *change, GError **error);
/* Whether Upwright can move what a change moves. */
bool uw_pipeline_check(const UwChange *change, GError **error);
