/* When a change's target does not verify: which other versions to try, and in what order. The
 * pipeline tries them, and reports back. */
#pragma once

#include "app/session.h"
#include "impact/impact.h"
#include "verify/verify.h"

typedef struct UwFallback UwFallback;

/* Another version of the failed change, and the scan that chose it by the target policy. */
typedef struct {
    UwScan *scan;
    const UwChange *change; /* in `scan` */
    UwGaps *gaps;
} UwCandidate;

void uw_candidate_free(UwCandidate *candidate);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UwCandidate, uw_candidate_free)

/* NULL where no other version could do better. Borrows the first three. */
UwFallback *uw_fallback_new(UwSession *session, const UwScan *scan, const UwChange *change,
                            const UwImpact *impact, const UwVerification *verification);
/* NULL once the search is over. The caller owns it. Not for use in a lane: it runs impact. */
UwCandidate *uw_fallback_next(UwFallback *fallback);
/* How the last candidate did; NULL if it could not be tried. True if it is the best so far. */
bool uw_fallback_record(UwFallback *fallback, const UwChange *change,
                        const UwVerification *verification);
/* Appends sentences on what stops the other versions. `offer` is NULL if none verified. */
void uw_fallback_explain(const UwFallback *fallback, const UwChange *offer, GPtrArray *sentences);
/* An offer's "instead_of". A new reference. */
json_t *uw_fallback_document(const UwFallback *fallback, const UwChange *offer);
void uw_fallback_free(UwFallback *fallback);
