#include "verify/document.h"

#include "verify/log.h"

UwVerification *uw_verification_new(void)
{
    UwVerification *verification = g_new0(UwVerification, 1);
    verification->summary =
        json_pack("{sn sn s[] s[] s{s[] s[] s[] s[]} s[]}", "evidence", "outcome", "reasons",
                  "checks", "tests", "broke", "fixed", "vanished", "flaky", "denied");
    verification->details = json_pack("{s[] s{} s{s[] s[]} s[] s[]}", "rows", "toolchain", "reach",
                                      "lines", "packages", "installs", "runs");
    return verification;
}

void uw_verification_free(UwVerification *verification)
{
    if (verification == NULL)
        return;
    json_decref(verification->summary);
    json_decref(verification->details);
    g_free(verification);
}

static void append(json_t *object, const char *key, json_t *value)
{
    json_array_append_new(json_object_get(object, key), value);
}

void uw_verification_add_denied(UwVerification *verification, const GPtrArray *denied)
{
    UW_EACH (const char, address, denied) {
        size_t index = 0;
        json_t *known = NULL;
        bool is_new = true;
        json_array_foreach (json_object_get(verification->summary, "denied"), index, known)
            is_new = is_new && !g_str_equal(json_string_value(known), address);
        if (is_new)
            append(verification->summary, "denied", uw_json_string(address));
    }
}

static json_t *describe_output(UwVerification *verification, const char *side, const char *command,
                               const UwOutput *output)
{
    uw_verification_add_denied(verification, output->denied);
    g_autofree char *tail = uw_log_tail(output->log);
    return json_pack("{ss so si sb sb sf so}", "side", side, "command", uw_json_string(command),
                     "exit", output->exit, "timed_out", output->timed_out, "had_company",
                     output->had_company, "seconds", output->seconds, "log", uw_json_string(tail));
}

static void add_install(UwVerification *verification, const UwSide *side)
{
    if (side == NULL)
        return;
    const char *command = uw_checkout_install_command(side->checkout);
    json_t *entry = describe_output(verification, side->name, command, side->install);
    json_object_set_new(entry, "from_baseline",
                        json_boolean(uw_checkout_is_update(side->checkout)));
    append(verification->details, "installs", entry);
}

static void add_run(UwVerification *verification, const UwCheck *check, const char *side,
                    const UwRun *run)
{
    if (run == NULL)
        return;
    json_t *entry = describe_output(verification, side, check->command, run->output);
    json_object_update_new(entry,
                           json_pack("{so so s{s[] s[] s[]}}", "check", uw_json_string(check->name),
                                     "runners", uw_json_strings(run->report->runners), "tests",
                                     "passed", "failed", "skipped"));
    UW_EACH (const UwTestResult, test, run->report->tests) {
        g_autofree char *label = uw_test_label(test);
        append(json_object_get(entry, "tests"), uw_test_status_name(test->status),
               uw_json_string(label));
    }
    append(verification->details, "runs", entry);
}

static json_t *count_run(const UwRun *run)
{
    json_t *counts = json_pack("{si}", "exit", run->output->exit);
    for (UwTestStatus status = 0; status < UW_TEST_STATUSES; status++)
        json_object_set_new(counts, uw_test_status_name(status),
                            json_integer(uw_report_count(run->report, status)));
    return counts;
}

static void add_tests(UwVerification *verification, const char *key, const GPtrArray *tests)
{
    g_autoptr(GPtrArray) labels = uw_test_labels(tests);
    UW_EACH (const char, label, labels)
        append(json_object_get(verification->summary, "tests"), key, uw_json_string(label));
}

static void add_trial(UwVerification *verification, const UwTrial *trial,
                      const UwComparison *comparison)
{
    const UwCheck *check = trial->check;
    append(verification->summary, "checks",
           json_pack("{so so so so}", "name", uw_json_string(check->name), "command",
                     uw_json_string(check->command), "before", count_run(trial->before), "after",
                     count_run(trial->after)));
    add_tests(verification, "broke", comparison->broke);
    add_tests(verification, "fixed", comparison->fixed);
    add_tests(verification, "vanished", comparison->vanished);
    add_tests(verification, "vanished", comparison->skipped);
    add_tests(verification, "flaky", comparison->flaky);
    add_run(verification, check, "before", trial->before);
    add_run(verification, check, "after", trial->after);
    add_run(verification, check, "before, again", trial->before_again);
    add_run(verification, check, "after, again", trial->after_again);
}

void uw_verification_add_twins(UwVerification *verification, const UwHearing *hearing)
{
    const UwTwins *twins = hearing->twins;
    UW_EACH (const UwTool, tool, uw_checkout_tools(twins->before->checkout))
        json_object_set_new(json_object_get(verification->details, "toolchain"), tool->name,
                            uw_json_string(tool->version));
    if (twins->before->recalled != 0)
        json_object_set_new(verification->summary, "baseline_from",
                            uw_json_moment(twins->before->recalled));
    add_install(verification, twins->before);
    add_install(verification, twins->after);
    for (unsigned i = 0; i < twins->trials->len; i++)
        add_trial(verification, twins->trials->pdata[i], hearing->comparisons->pdata[i]);
}

void uw_verification_conclude(UwVerification *verification, const GPtrArray *findings)
{
    const UwFindings *worst = findings->pdata[0];
    unsigned rows = 0;
    UwEvidenceFacts facts = 0;
    UW_EACH (const UwFindings, each, findings) {
        UwJudgement judgement = uw_evidence_judge(each->facts);
        rows |= judgement.rows;
        facts |= each->facts;
        if (uw_judgement_is_worse(judgement, uw_evidence_judge(worst->facts)))
            worst = each;
    }
    UwJudgement judgement = uw_evidence_judge(worst->facts);
    verification->evidence = judgement.evidence;
    verification->outcome = judgement.outcome;
    verification->blames_change = uw_evidence_blames_change(facts);

    g_autoptr(GPtrArray) reasons = uw_strings_new();
    uw_findings_explain(worst, reasons);
    UW_EACH (const UwFindings, each, findings)
        uw_findings_explain(each, reasons);
    json_object_update_new(verification->summary,
                           json_pack("{ss ss so}", "evidence", uw_evidence_name(judgement.evidence),
                                     "outcome", uw_outcome_name(judgement.outcome), "reasons",
                                     uw_json_strings(reasons)));
    for (unsigned row = 1; row <= UW_EVIDENCE_ROWS; row++)
        if (rows & 1U << row)
            append(verification->details, "rows", json_integer(row));
}
