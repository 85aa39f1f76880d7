#include "verify/evidence.h"

enum {
    ROW_LAST_INSTALL = 3,
    ROW_FAILS_ANYWAY = 9,
    ROW_FIRST_FAVOURABLE = 12,
    LISTED = 3,
    LISTED_CHARACTERS = 160,
};

typedef struct {
    unsigned number;
    UwEvidenceFacts needs, lacks;
    UwEvidence evidence;
    UwOutcome outcome;
} Row;

/* The first entry that matches decides. A row whose result varies has an entry for each. */
static const Row rows[] = {
    {1, UW_FACT_BASELINE_UNINSTALLED, 0, UW_EVIDENCE_ENVIRONMENT_MISMATCH, UW_OUTCOME_DRAFT},
    {2, UW_FACT_CHANGE_UNINSTALLED, 0, UW_EVIDENCE_REGRESSION, UW_OUTCOME_ISSUE},
    {3, UW_FACT_INSTALL_DIRTIED, 0, UW_EVIDENCE_UNVERIFIED, UW_OUTCOME_ISSUE},
    {4, UW_FACT_BROKE, 0, UW_EVIDENCE_REGRESSION, UW_OUTCOME_ISSUE},
    {5, UW_FACT_TIMEOUT_ONLY_AFTER, 0, UW_EVIDENCE_TIMEOUT, UW_OUTCOME_ISSUE},
    {5, UW_FACT_TIMEOUT_BEFORE, 0, UW_EVIDENCE_TIMEOUT, UW_OUTCOME_DRAFT},
    {6, UW_FACT_VANISHED, 0, UW_EVIDENCE_REGRESSION, UW_OUTCOME_ISSUE},
    {7, UW_FACT_NO_CHECK, 0, UW_EVIDENCE_UNVERIFIED, UW_OUTCOME_DRAFT},
    {8, UW_FACT_WRONG_TOOLCHAIN, 0, UW_EVIDENCE_ENVIRONMENT_MISMATCH, UW_OUTCOME_DRAFT},
    {9, UW_FACT_FAILS_ANYWAY | UW_FACT_REFUSED_LOOPBACK, 0, UW_EVIDENCE_NEEDS_LOCAL_SERVICE,
     UW_OUTCOME_DRAFT},
    {9, UW_FACT_FAILS_ANYWAY | UW_FACT_UNREACHABLE_HOST, 0, UW_EVIDENCE_NEEDS_LIVE_ACCESS,
     UW_OUTCOME_DRAFT},
    {9, UW_FACT_FAILS_ANYWAY, 0, UW_EVIDENCE_PRE_EXISTING_FAILURE, UW_OUTCOME_DRAFT},
    {10, UW_FACT_UNPROVED, 0, UW_EVIDENCE_NOT_EXERCISED, UW_OUTCOME_DRAFT},
    {11, UW_FACT_BREAKING_UNLOADED, 0, UW_EVIDENCE_NOT_EXERCISED, UW_OUTCOME_DRAFT},
    {11, UW_FACT_UNLOADED, 0, UW_EVIDENCE_NOT_EXERCISED, UW_OUTCOME_READY},
    {12, UW_FACT_TEST_PASSED, UW_FACT_CHECK_FAILS, UW_EVIDENCE_VERIFIED, UW_OUTCOME_READY},
    {13, UW_FACT_COMPILES, UW_FACT_TEST_PASSED | UW_FACT_TEST_FAILED, UW_EVIDENCE_TYPECHECK_ONLY,
     UW_OUTCOME_DRAFT},
    {14, 0, 0, UW_EVIDENCE_UNVERIFIED, UW_OUTCOME_DRAFT},
};

static bool matches(const Row *row, UwEvidenceFacts facts)
{
    return (facts & row->needs) == row->needs && (facts & row->lacks) == 0;
}

static const Row *first_match(UwEvidenceFacts facts)
{
    const Row *row = rows;
    while (!matches(row, facts))
        row++;
    return row;
}

UwJudgement uw_evidence_judge(UwEvidenceFacts facts)
{
    const Row *first = first_match(facts);
    UwJudgement judgement = {first->evidence, first->outcome, first->number, 1U << first->number};
    for (const Row *row = first; row->needs != 0; row++)
        judgement.rows |= (unsigned)matches(row, facts) << row->number;

    if (first->number == ROW_FAILS_ANYWAY && !(facts & UW_FACT_UNSETTLED)) {
        UwEvidenceFacts set_aside = UW_FACT_FAILS_ANYWAY | UW_FACT_CHECK_FAILS;
        judgement.outcome = first_match(facts & ~set_aside)->outcome;
    }
    if ((facts & UW_FACT_SECURITY) && first->number > ROW_LAST_INSTALL)
        judgement.outcome = MIN(judgement.outcome, UW_OUTCOME_DRAFT);
    return judgement;
}

bool uw_evidence_blames_change(UwEvidenceFacts facts)
{
    const UwEvidenceFacts baselines = UW_FACT_BASELINE_UNINSTALLED | UW_FACT_TIMEOUT_BEFORE |
                                      UW_FACT_NO_CHECK | UW_FACT_WRONG_TOOLCHAIN |
                                      UW_FACT_UNSETTLED;
    if (facts & baselines)
        return false;
    return first_match(facts)->outcome == UW_OUTCOME_ISSUE ||
           ((facts & UW_FACT_UNPROVED) && (facts & UW_FACT_TEST_PASSED) &&
            !(facts & (UW_FACT_UNLOADED | UW_FACT_BREAKING_UNLOADED)));
}

bool uw_judgement_is_worse(UwJudgement a, UwJudgement b)
{
    return a.outcome != b.outcome ? a.outcome > b.outcome : a.evidence > b.evidence;
}

UwFindings *uw_findings_new(void)
{
    UwFindings *findings = g_new0(UwFindings, 1);
    for (size_t i = 0; i < G_N_ELEMENTS(findings->reasons); i++)
        findings->reasons[i] = uw_strings_new();
    return findings;
}

void uw_findings_add(UwFindings *findings, UwEvidenceFact fact, const char *format, ...)
{
    const Row *row = rows;
    while (row->needs != 0 && !(row->needs & fact))
        row++;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *sentence = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    findings->facts |= fact;
    g_ptr_array_add(findings->reasons[row->number], uw_text_printable(sentence));
}

void uw_findings_explain(const UwFindings *findings, GPtrArray *reasons)
{
    UwJudgement judgement = uw_evidence_judge(findings->facts);
    for (unsigned row = judgement.row; row <= UW_EVIDENCE_ROWS; row++) {
        if (row != judgement.row && row >= ROW_FIRST_FAVOURABLE)
            break;
        UW_EACH (const char, reason, findings->reasons[row])
            uw_strings_add_once(reasons, reason);
    }
}

void uw_findings_free(UwFindings *findings)
{
    if (findings == NULL)
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(findings->reasons); i++)
        g_ptr_array_unref(findings->reasons[i]);
    g_free(findings);
}

char *uw_findings_list(const GPtrArray *strings)
{
    GString *text = g_string_new(NULL);
    for (unsigned i = 0; i < MIN(strings->len, LISTED); i++) {
        g_autofree char *item = uw_text_one_line(strings->pdata[i], LISTED_CHARACTERS);
        g_string_append_printf(text, "%s%s", i > 0 ? "; " : "", item);
    }
    if (strings->len > LISTED)
        g_string_append_printf(text, "; and %u more", strings->len - LISTED);
    return g_string_free(text, FALSE);
}

char *uw_findings_count(unsigned count, const char *noun)
{
    return g_strdup_printf("%u %s%s", count, noun, count == 1 ? "" : "s");
}

const char *uw_evidence_name(UwEvidence evidence)
{
    static const char *const names[] = {
        [UW_EVIDENCE_VERIFIED] = "verified",
        [UW_EVIDENCE_TYPECHECK_ONLY] = "typecheck_only",
        [UW_EVIDENCE_NOT_EXERCISED] = "not_exercised",
        [UW_EVIDENCE_PRE_EXISTING_FAILURE] = "pre_existing_failure",
        [UW_EVIDENCE_NEEDS_LIVE_ACCESS] = "needs_live_access",
        [UW_EVIDENCE_NEEDS_LOCAL_SERVICE] = "needs_local_service",
        [UW_EVIDENCE_ENVIRONMENT_MISMATCH] = "environment_mismatch",
        [UW_EVIDENCE_TIMEOUT] = "timeout",
        [UW_EVIDENCE_UNVERIFIED] = "unverified",
        [UW_EVIDENCE_REGRESSION] = "regression",
    };
    return names[evidence];
}

const char *uw_outcome_name(UwOutcome outcome)
{
    static const char *const names[] = {"ready", "draft", "issue"};
    return names[outcome];
}
