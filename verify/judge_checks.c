#include "verify/judge.h"
#include "verify/log.h"

enum {
    ERROR_CHARACTERS = 240,
    COMMAND_CHARACTERS = 120
};

/* One check, under judgement. */
typedef struct {
    const UwCheckOps *ops;
    const UwTrial *trial;
    const UwComparison *comparison;
    const char *title; /* "the test check (`npm test`)" */
    UwFindings *findings;
} Case;

static char *how_it_ended(const UwCheckOps *ops, const UwOutput *output)
{
    if (output->timed_out)
        return g_strdup("it hit its time limit");
    if (output->limit != NULL)
        return g_strdup_printf("it hit the sandbox's %s limit", output->limit);
    g_autofree char *line = uw_log_error_line(output->log, ops->error_line);
    return g_strdup_printf("exit %d, %s", output->exit, line);
}

static char *why_it_fails(const UwCheckOps *ops, const UwRun *run)
{
    if (run->output->exit == 0 && run->report->unfinished)
        return g_strdup("its test runner exited with 0 before the tests had finished");
    /* A runner that goes on after failed tests says nothing of them at the log's end. */
    UW_EACH (const UwTestResult, test, run->output->exit == 0 ? run->report->tests : NULL) {
        g_autofree char *label = uw_test_label(test);
        if (test->status == UW_TEST_FAILED)
            return g_strdup_printf("the test %s failed", label);
    }
    return how_it_ended(ops, run->output);
}

/* The sentence "3 tests WHAT in the test check: a; b; c." and the first one's error. */
static void add_tests(const Case *c, UwEvidenceFact fact, const GPtrArray *tests, const char *what)
{
    if (tests->len == 0)
        return;
    g_autoptr(GPtrArray) labels = uw_test_labels(tests);
    g_autofree char *count = uw_findings_count(tests->len, "test");
    g_autofree char *list = uw_findings_list(labels);
    const char *error = ((const UwTestResult *)tests->pdata[0])->error;
    g_autofree char *line = NULL;
    if (fact != UW_FACT_VANISHED && error != NULL && *error != '\0') {
        g_autofree char *plain = uw_log_plain(error);
        g_autoptr(GRegex) trace = g_regex_new("\\n\\s*at .*|\\s+", G_REGEX_RAW, 0, NULL);
        g_autofree char *flat = g_regex_replace_literal(trace, plain, -1, 0, " ", 0, NULL);
        line = uw_text_one_line(g_strstrip(flat), ERROR_CHARACTERS);
    }
    uw_findings_add(c->findings, fact, "%s %s in %s: %s.%s%s", count, what, c->title, list,
                    line != NULL ? " First error: " : "", line != NULL ? line : "");
}

static void judge_breaks(const Case *c)
{
    const UwComparison *comparison = c->comparison;
    add_tests(c, UW_FACT_BROKE, comparison->broke, "broke");
    if (comparison->errors->len > 0) {
        g_autoptr(GPtrArray) errors = uw_strings_new();
        UW_EACH (const UwCompilerError, error, comparison->errors)
            g_ptr_array_add(errors,
                            g_strdup_printf("%s:%u: %s", error->file, error->line, error->message));
        g_autofree char *count = uw_findings_count(errors->len, "new compiler error");
        g_autofree char *list = uw_findings_list(errors);
        uw_findings_add(c->findings, UW_FACT_BROKE, "%s in %s: %s", count, c->title, list);
    }
    if (comparison->check_broke && comparison->broke->len + comparison->errors->len == 0) {
        g_autofree char *why = why_it_fails(c->ops, c->trial->after);
        uw_findings_add(c->findings, UW_FACT_BROKE, "The change breaks %s: %s", c->title, why);
    }
    add_tests(c, UW_FACT_VANISHED, comparison->vanished, "no longer ran");
    add_tests(c, UW_FACT_VANISHED, comparison->skipped, "became skipped");
}

static bool judge_services(const Case *c)
{
    const UwRun *run = uw_trial_outage(c->trial);
    if (run == NULL)
        return false;
    c->findings->facts |= UW_FACT_FAILS_ANYWAY | UW_FACT_UNSETTLED | UW_FACT_CHECK_FAILS;
    const bool is_before = run == c->trial->before || run == c->trial->before_again;
    uw_findings_add(c->findings, UW_FACT_REFUSED_LOOPBACK, "%s the change, %s did not run: %s",
                    is_before ? "Before" : "After", c->title, run->outage);
    return true;
}

static bool judge_time(const Case *c)
{
    bool before = c->trial->before->output->timed_out;
    bool after = c->trial->after->output->timed_out;
    if (!before && !after)
        return false;
    uw_findings_add(
        c->findings, before ? UW_FACT_TIMEOUT_BEFORE : UW_FACT_TIMEOUT_ONLY_AFTER,
        "The limit of %d seconds ended %s %s. `timeoutSeconds` in upwright.yml sets it.",
        c->trial->check->timeout_seconds, c->title,
        !before ? "after the change"
        : after ? "on both sides"
                : "before the change");
    return true;
}

/* The failed tests' own errors come first: a log also holds what passing tests provoke. */
static void judge_cause(const Case *c)
{
    const UwRun *run = c->trial->after;
    g_autoptr(GString) text = g_string_new(NULL);
    UW_EACH (const UwTestResult, test, run->report->tests)
        if (test->error != NULL)
            g_string_append_printf(text, "%s\n", test->error);
    if (!uw_log_matches(text->str, c->ops->refused_loopback) &&
        !uw_log_matches(text->str, c->ops->unreachable_host)) {
        g_autofree char *log = uw_log_text(run->output->log);
        g_string_assign(text, log);
    }
    if (uw_log_matches(text->str, c->ops->refused_loopback))
        uw_findings_add(c->findings, UW_FACT_REFUSED_LOOPBACK,
                        "A connection to this machine was refused in %s, so it needs a local "
                        "service. `services` in upwright.yml can start one.",
                        c->title);
    else if (uw_log_matches(text->str, c->ops->unreachable_host) || run->output->denied->len > 0)
        uw_findings_add(c->findings, UW_FACT_UNREACHABLE_HOST,
                        "An outside host was asked for in %s, and checks have no network.",
                        c->title);
}

bool uw_trial_is_settled(const UwTrial *trial, const UwComparison *comparison)
{
    const UwRun *after = trial->after;
    UW_EACH (const UwTestResult, test, comparison->failing)
        if (test->around)
            return false;
    return comparison->failing->len > 0 &&
           comparison->failing->len == uw_report_count(after->report, UW_TEST_FAILED) &&
           !trial->before->report->partial && !after->report->partial &&
           !after->report->unfinished && after->output->limit == NULL;
}

static void judge_old_failures(const Case *c)
{
    const UwComparison *comparison = c->comparison;
    bool on_both_sides = !uw_run_passes(c->trial->before) && !uw_run_passes(c->trial->after);
    if (!on_both_sides && !comparison->check_flaky && comparison->flaky->len == 0)
        return;
    add_tests(c, UW_FACT_FAILS_ANYWAY, comparison->failing, "failed on both sides");
    add_tests(c, UW_FACT_FAILS_ANYWAY, comparison->flaky, "proved flaky");
    if (comparison->failing->len + comparison->flaky->len == 0) {
        g_autofree char *why =
            why_it_fails(c->ops, on_both_sides ? c->trial->before : c->trial->after);
        uw_findings_add(c->findings, UW_FACT_FAILS_ANYWAY, "%s, %s fails: %s",
                        on_both_sides ? "With or without the change" : "Now and then", c->title,
                        why);
    }
    if (c->trial->after->output->had_company &&
        (comparison->check_flaky || comparison->flaky->len > 0))
        uw_findings_add(c->findings, UW_FACT_FAILS_ANYWAY,
                        "That run shared the machine with another change. UPWRIGHT_JOBS=1 takes "
                        "one change at a time.");
    if (!uw_trial_is_settled(c->trial, comparison))
        c->findings->facts |= UW_FACT_UNSETTLED;
    judge_cause(c);
}

static void judge_successes(const Case *c)
{
    const UwRun *after = c->trial->after;
    UwCheckKind kind = c->trial->check->kind;
    unsigned passed = uw_report_count(after->report, UW_TEST_PASSED);
    if (!uw_run_passes(after))
        c->findings->facts |= UW_FACT_CHECK_FAILS;
    else if (kind == UW_CHECK_BUILD || kind == UW_CHECK_TYPECHECK)
        uw_findings_add(c->findings, UW_FACT_COMPILES, "No test ran, but %s passes.", c->title);
    if (uw_report_count(after->report, UW_TEST_FAILED) > 0)
        c->findings->facts |= UW_FACT_TEST_FAILED;
    g_autofree char *count = uw_findings_count(passed, "test");
    if (passed > 0)
        uw_findings_add(c->findings, UW_FACT_TEST_PASSED, "%s passed in %s, and none broke.", count,
                        c->title);
    else if (kind == UW_CHECK_TEST && after->report->runners->len == 0)
        uw_findings_add(c->findings, 0, "No test runner that Upwright knows ran in %s.", c->title);
    else
        uw_findings_add(c->findings, 0, "No test passed in %s.", c->title);
}

void uw_judge_checks(const UwHearing *hearing, const UwUnit *unit, UwFindings *findings)
{
    for (unsigned i = 0; i < hearing->twins->trials->len; i++) {
        const UwTrial *trial = hearing->twins->trials->pdata[i];
        if (!g_ptr_array_find(unit->checks, trial->check, NULL))
            continue;
        g_autofree char *command = uw_text_one_line(trial->check->command, COMMAND_CHARACTERS);
        g_autofree char *title =
            g_strdup_printf("the check \"%s\" (`%s`)", trial->check->name, command);
        Case c = {hearing->plan->ops, trial, hearing->comparisons->pdata[i], title, findings};
        if (judge_services(&c))
            continue;
        judge_breaks(&c);
        if (!judge_time(&c))
            judge_old_failures(&c);
        judge_successes(&c);
    }
}

static bool judge_side(const UwCheckOps *ops, const UwSide *side, UwEvidenceFact fact,
                       UwFindings *findings)
{
    if (uw_side_installed(side))
        return true;
    g_autofree char *why = how_it_ended(ops, side->install);
    uw_findings_add(findings, fact, "The install fails %s the change: %s", side->name, why);
    return false;
}

static void judge_dirt(const UwHearing *hearing, UwFindings *findings)
{
    g_autoptr(GHashTable) excused = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) dirtied = g_ptr_array_new();
    UW_EACH (char, path, uw_checkout_dirtied(hearing->twins->before->checkout))
        g_hash_table_add(excused, path);
    UW_EACH (char, path, hearing->claim->upgrade->scratch)
        g_hash_table_add(excused, path);
    UW_EACH (char, path, uw_checkout_dirtied(hearing->twins->after->checkout))
        if (!g_hash_table_contains(excused, path))
            g_ptr_array_add(dirtied, path);
    g_autofree char *list = uw_findings_list(dirtied);
    if (dirtied->len > 0)
        uw_findings_add(findings, UW_FACT_INSTALL_DIRTIED,
                        "After the change, the install alters files of the repository: %s.", list);
}

static void judge_tool(const UwHearing *hearing, const UwWorkspace *workspace, const UwTool *tool,
                       UwFindings *findings)
{
    const UwVersioning *versioning = workspace->ecosystem->versioning;
    UwTree *const trees[] = {hearing->claim->upgrade->before, hearing->claim->upgrade->after};
    for (size_t i = 0; i < G_N_ELEMENTS(trees); i++) {
        g_autofree char *range = hearing->plan->ops->allowed_tool(trees[i], workspace, tool->name);
        if (range != NULL && versioning->admits(range, tool->version) == UW_RANGE_EXCLUDES)
            uw_findings_add(findings, UW_FACT_WRONG_TOOLCHAIN,
                            "The checks ran with %s %s, but %s asks for %s.", tool->name,
                            tool->version, workspace->manifest, range);
    }
}

void uw_judge_install(const UwHearing *hearing, const UwUnit *unit, UwFindings *findings)
{
    const UwTwins *twins = hearing->twins;
    const UwCheckOps *ops = hearing->plan->ops;
    if (judge_side(ops, twins->before, UW_FACT_BASELINE_UNINSTALLED, findings) &&
        judge_side(ops, twins->after, UW_FACT_CHANGE_UNINSTALLED, findings))
        judge_dirt(hearing, findings);
    UW_EACH (const UwTool, tool, uw_checkout_tools(twins->before->checkout)) {
        judge_tool(hearing, unit->workspace, tool, findings);
        if (hearing->plan->top != unit->workspace)
            judge_tool(hearing, hearing->plan->top, tool, findings);
    }
}
