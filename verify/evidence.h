/* The evidence table: rows over facts. Private to verify. */
#pragma once

#include "verify/verify.h"

typedef enum {
    UW_FACT_BASELINE_UNINSTALLED = 1 << 0,
    UW_FACT_CHANGE_UNINSTALLED = 1 << 1,
    UW_FACT_INSTALL_DIRTIED = 1 << 2,
    UW_FACT_BROKE = 1 << 3,
    UW_FACT_TIMEOUT_ONLY_AFTER = 1 << 4,
    UW_FACT_TIMEOUT_BEFORE = 1 << 5,
    UW_FACT_VANISHED = 1 << 6,
    UW_FACT_NO_CHECK = 1 << 7,
    UW_FACT_WRONG_TOOLCHAIN = 1 << 8,
    UW_FACT_FAILS_ANYWAY = 1 << 9, /* flaky, or failing on both sides */
    UW_FACT_UNSETTLED = 1 << 10,   /* and not just as the same named tests */
    UW_FACT_REFUSED_LOOPBACK = 1 << 11,
    UW_FACT_UNREACHABLE_HOST = 1 << 12,
    UW_FACT_UNPROVED = 1 << 13,
    UW_FACT_BREAKING_UNLOADED = 1 << 14,
    UW_FACT_UNLOADED = 1 << 15,
    UW_FACT_TEST_PASSED = 1 << 16,
    UW_FACT_TEST_FAILED = 1 << 17,
    UW_FACT_CHECK_FAILS = 1 << 18,
    UW_FACT_COMPILES = 1 << 19, /* a typecheck or a build passes */
    UW_FACT_SECURITY = 1 << 20,
} UwEvidenceFact;

typedef unsigned UwEvidenceFacts;

#define UW_EVIDENCE_ROWS 14

typedef struct {
    UwEvidence evidence;
    UwOutcome outcome;
    unsigned row;  /* the one that decides */
    unsigned rows; /* bit N is set if row N matches */
} UwJudgement;

UwJudgement uw_evidence_judge(UwEvidenceFacts facts);
/* See UwVerification. `facts` are those of all workspaces together. */
bool uw_evidence_blames_change(UwEvidenceFacts facts);
bool uw_judgement_is_worse(UwJudgement a, UwJudgement b);

/* The facts about one workspace, each with the sentences that say why it holds. */
typedef struct {
    UwEvidenceFacts facts;
    GPtrArray *reasons[UW_EVIDENCE_ROWS + 1]; /* strings, by row */
} UwFindings;

UwFindings *uw_findings_new(void);
/* The sentence is filed under the first row that reads `fact`, or under the last for 0. */
void uw_findings_add(UwFindings *findings, UwEvidenceFact fact, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
/* Appends those of the rows that speak against the change, the deciding one first. */
void uw_findings_explain(const UwFindings *findings, GPtrArray *reasons);
void uw_findings_free(UwFindings *findings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UwFindings, uw_findings_free)

/* "a; b; c; and 4 more", on one line. The caller owns it. */
char *uw_findings_list(const GPtrArray *strings);
/* "1 test", "2 tests". The caller owns it. */
char *uw_findings_count(unsigned count, const char *noun);
