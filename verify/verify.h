/* Twin sandboxes, and the evidence that they give. */
#pragma once

#include "core/base/json.h"
#include "fix/upgrade.h"

typedef enum {
    UW_EVIDENCE_VERIFIED,
    UW_EVIDENCE_TYPECHECK_ONLY,
    UW_EVIDENCE_NOT_EXERCISED,
    UW_EVIDENCE_PRE_EXISTING_FAILURE,
    UW_EVIDENCE_NEEDS_LIVE_ACCESS,
    UW_EVIDENCE_NEEDS_LOCAL_SERVICE,
    UW_EVIDENCE_ENVIRONMENT_MISMATCH,
    UW_EVIDENCE_TIMEOUT,
    UW_EVIDENCE_UNVERIFIED,
    UW_EVIDENCE_REGRESSION,
} UwEvidence;

typedef enum {
    UW_OUTCOME_READY,
    UW_OUTCOME_DRAFT,
    UW_OUTCOME_ISSUE,
} UwOutcome;

typedef struct {
    UwEvidence evidence;
    UwOutcome outcome;
    bool blames_change; /* it is not ready, and nothing would keep another version from being so */
    /* "evidence", "outcome", "reasons" (sentences, the deciding one first), "checks", "tests" and
     * "denied", as the `verify` command prints them. */
    json_t *summary;
    /* What only the receipt holds: "rows", "toolchain", "reach", each test's result, log tails. */
    json_t *details;
} UwVerification;

/* What is to be proved, beyond passing checks. */
typedef struct {
    const UwUpgrade *upgrade;
    /* UwSite and UwEdit, in `upgrade->after`. With both NULL, every changed executable line is. */
    const GPtrArray *sites, *edits;
    bool security; /* a security fix that installs gets at least a draft */
} UwClaim;

/* Keeps baselines, so that several changes to one commit share them. */
typedef struct UwVerifier UwVerifier;

/* Borrows both. `config` is the base commit's. */
UwVerifier *uw_verifier_new(UwContext *context, const UwConfig *config);
/* A fault outside the repository is an error, never evidence. */
UwVerification *uw_verifier_run(UwVerifier *verifier, const UwClaim *claim, UwGaps *gaps,
                                GError **error);
void uw_verifier_free(UwVerifier *verifier);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UwVerifier, uw_verifier_free)

void uw_verification_free(UwVerification *verification);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UwVerification, uw_verification_free)

const char *uw_evidence_name(UwEvidence evidence);
const char *uw_outcome_name(UwOutcome outcome);
