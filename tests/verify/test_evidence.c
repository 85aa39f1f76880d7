#include "tests/support/test.h"
#include "verify/evidence.h"

#define F(name) UW_FACT_##name
#define OLD_FAILURE (F(FAILS_ANYWAY) | F(CHECK_FAILS) | F(TEST_FAILED) | F(TEST_PASSED))

static const struct Case {
    const char *name;
    UwEvidenceFacts facts;
    const char *judgement; /* the evidence, the outcome, and the rows that match */
} cases[] = {
    {"/1/baseline", F(BASELINE_UNINSTALLED) | F(NO_CHECK), "environment_mismatch draft 1 7"},
    {"/2/install", F(CHANGE_UNINSTALLED), "regression issue 2"},
    {"/2/security-gets-no-draft", F(CHANGE_UNINSTALLED) | F(SECURITY), "regression issue 2"},
    {"/3/dirtied", F(INSTALL_DIRTIED) | F(TEST_PASSED), "unverified issue 3 12"},
    {"/3/security-gets-no-draft", F(INSTALL_DIRTIED) | F(SECURITY), "unverified issue 3"},
    {"/4/broke", F(BROKE) | F(TIMEOUT_BEFORE) | OLD_FAILURE, "regression issue 4 5 9"},
    {"/4/security", F(BROKE) | F(SECURITY), "regression draft 4"},
    {"/5/only-after", F(TIMEOUT_ONLY_AFTER) | F(VANISHED), "timeout issue 5 6"},
    {"/5/before", F(TIMEOUT_BEFORE), "timeout draft 5"},
    {"/6/vanished", F(VANISHED) | F(TEST_PASSED), "regression issue 6 12"},
    {"/7/no-check", F(NO_CHECK) | F(WRONG_TOOLCHAIN), "unverified draft 7 8"},
    {"/8/toolchain", F(WRONG_TOOLCHAIN) | F(TEST_PASSED), "environment_mismatch draft 8 12"},
    {"/9/same-tests", OLD_FAILURE, "pre_existing_failure ready 9"},
    {"/9/unnamed", OLD_FAILURE | F(UNSETTLED), "pre_existing_failure draft 9"},
    {"/9/none-passed", OLD_FAILURE & ~F(TEST_PASSED), "pre_existing_failure draft 9"},
    {"/9/unproved", OLD_FAILURE | F(UNPROVED), "pre_existing_failure draft 9 10"},
    {"/9/loopback", OLD_FAILURE | F(REFUSED_LOOPBACK) | F(UNREACHABLE_HOST),
     "needs_local_service ready 9"},
    {"/9/outside", OLD_FAILURE | F(UNREACHABLE_HOST) | F(UNSETTLED), "needs_live_access draft 9"},
    {"/10/unproved", F(UNPROVED) | F(UNLOADED) | F(TEST_PASSED), "not_exercised draft 10 11 12"},
    {"/11/plain", F(UNLOADED) | F(TEST_PASSED), "not_exercised ready 11 12"},
    {"/11/breaking", F(UNLOADED) | F(BREAKING_UNLOADED), "not_exercised draft 11"},
    {"/12/verified", F(TEST_PASSED) | F(COMPILES), "verified ready 12"},
    {"/13/compiles", F(COMPILES), "typecheck_only draft 13"},
    {"/14/nothing", 0, "unverified draft 14"},
    {"/14/a-check-fails", F(TEST_PASSED) | F(CHECK_FAILS) | F(COMPILES), "unverified draft 14"},
};

static void check_case(const void *data)
{
    const struct Case *c = data;
    UwJudgement judgement = uw_evidence_judge(c->facts);
    g_autoptr(GString) text = g_string_new(uw_evidence_name(judgement.evidence));
    g_string_append_printf(text, " %s", uw_outcome_name(judgement.outcome));
    for (unsigned row = 1; row <= UW_EVIDENCE_ROWS; row++)
        if (judgement.rows & 1U << row)
            g_string_append_printf(text, " %u", row);
    g_assert_cmpstr(text->str, ==, c->judgement);
}

static void only_a_clean_pass_is_verified(void)
{
    UwEvidenceFacts neutral = F(COMPILES) | F(SECURITY) | F(TEST_FAILED) | F(UNSETTLED) |
                              F(REFUSED_LOOPBACK) | F(UNREACHABLE_HOST);
    for (UwEvidenceFacts facts = 0; facts < 2 * F(SECURITY); facts++) {
        bool verified = uw_evidence_judge(facts).evidence == UW_EVIDENCE_VERIFIED;
        g_assert_true(verified == ((facts & ~neutral) == F(TEST_PASSED)));
    }
}

int main(int argc, char **argv)
{
    uw_test_init(&argc, &argv);
    UW_TEST_ADD(cases, check_case);
    g_test_add_func("/only-a-clean-pass-is-verified", only_a_clean_pass_is_verified);
    return g_test_run();
}
