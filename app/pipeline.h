/* The stages after notice, in order. No other code orders them. */
#pragma once

#include "app/session.h"
#include "verify/verify.h"

/* Takes ownership of a change's result: a document that holds the change's own gaps. That is NULL,
 * with an error, if the change could not be tried. */
typedef void (*UwPipelineFunc)(const UwChange *change, json_t *result, const GError *error,
                               void *data);
/* Impact, fix, verify and the branch for each UwChange, several at once. In their order, prints
 * each result unless the session wants JSON, and hands it to `take`. An interrupt ends it early.
 * With `offers`, which needs a scan by uw_scan_resolved, a further result follows at the end for
 * each change that failed where another version verifies. It has "instead_of", and its UwChange
 * lasts only for the call. */
void uw_pipeline_run(UwSession *session, const UwScan *scan, const GPtrArray *changes, bool offers,
                     UwPipelineFunc take, void *data);
/* Whether Upwright can move what a change moves. */
bool uw_pipeline_check(const UwChange *change, GError **error);
/* The UwImpact of each change. Puts the security fixes in order by whether the code calls what is
 * flawed. The caller owns the list. */
GPtrArray *uw_pipeline_impacts(UwSession *session, UwScan *scan, GError **error);
/* Only that order, which costs nothing where no advisory names a function. */
bool uw_pipeline_order(UwSession *session, UwScan *scan, GError **error);
