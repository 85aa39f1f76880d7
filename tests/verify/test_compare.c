#include "tests/support/test.h"
#include "verify/compare.h"

/* A run is words: +a passed, -a failed, ~a was skipped, !a is a compiler error, X is a failing
 * exit, T the time limit and P a runner that gave up. A capital name is in a file that the change
 * edited. */
static const struct Case {
    const char *name;
    const char *const *runs; /* before, after, and the same again */
    const char *expected;
} cases[] = {
    {"/same", UW_STRV("+a +b ~c", "+b +a ~c"), ""},
    {"/broke", UW_STRV("+a +b", "-a +b X", "+a +b", "-a +b X"), "broke a; check broke"},
    {"/broke-behind-exit-0", UW_STRV("+a", "-a", "+a", "-a"), "broke a; check broke"},
    {"/broke-beside-an-old-failure", UW_STRV("+a -b", "-a -b", "+a -b", "-a -b"),
     "broke a; failing b"},
    {"/one-of-two-namesakes", UW_STRV("+a -a", "-a -a", "+a -a", "-a -a"), "broke a; failing a"},
    {"/new-and-failing", UW_STRV("+a", "+a -b", "+a", "+a -b"), "broke b; check broke"},
    {"/passes-next-time", UW_STRV("+a", "-a", "+a", "+a"), "flaky a; check flaky"},
    {"/fails-before-too", UW_STRV("+a", "-a", "-a", "-a"), "flaky a; check flaky"},
    {"/flaky-failure-cut-it-short", UW_STRV("+a +b", "-a", "+a +b", "+a +b"),
     "flaky a; check flaky"},
    {"/fixed", UW_STRV("-a X", "+a"), "fixed a"},
    {"/crash", UW_STRV("+a", "X", "+a", "X"), "vanished a; check broke"},
    {"/vanished", UW_STRV("+a +a -b", "+a"), "vanished a b"},
    {"/skipped", UW_STRV("+a ~b", "~a ~b ~c"), "skipped a"},
    {"/renamed-by-the-runner", UW_STRV("+a +b", "+c +d"), ""},
    {"/fewer-under-new-names", UW_STRV("+a +b", "+c"), "vanished b"},
    {"/renamed-in-an-edited-file", UW_STRV("+A", "+B"), "vanished A"},
    {"/another-file-is-no-excuse", UW_STRV("+a", "+B"), "vanished a"},
    {"/old-compiler-error", UW_STRV("!a !b X", "!a X"), ""},
    {"/new-compiler-error", UW_STRV("!a X", "!a !a !b X"), "errors 2"},
    {"/gave-up-sooner", UW_STRV("+a -b P X", "-b P X"), "failing b"},
    {"/gave-up-later", UW_STRV("-a P X", "+a -b P X", "-a P X", "+a -b P X"), "fixed a"},
    {"/gave-up-once", UW_STRV("+a P X", "+a -b X", "+a +b", "+a -b X"), "broke b"},
    {"/gave-up-in-the-rerun", UW_STRV("+a +b", "-a -b X", "+a +b", "-a P X"),
     "broke a b; check broke"},
    {"/gave-up-and-passed", UW_STRV("+a +b", "+a P"), "vanished b"},
    {"/time-limit", UW_STRV("+a +b", "-a T X"), ""},
};

static UwRun make_run(const char *text)
{
    UwRun run = {g_new0(UwOutput, 1), uw_report_new()};
    g_auto(GStrv) words = g_strsplit(text, " ", 0);
    for (char **word = words; *word != NULL; word++) {
        const char *name = *word + 1;
        const char *const signs = "+-~";
        if (**word == 'X')
            run.output->exit = 1;
        else if (**word == 'T')
            run.output->timed_out = true;
        else if (**word == 'P')
            run.report->partial = true;
        else if (**word == '!')
            uw_report_add_error(run.report, "a.ts", g_test_rand_int_range(1, 99), name);
        else
            uw_report_add_test(run.report, g_ascii_isupper(*name) ? "edited" : "kept", name,
                               (UwTestStatus)(strchr(signs, **word) - signs), NULL);
    }
    return run;
}

static bool is_edited(const char *file, G_GNUC_UNUSED const void *data)
{
    return g_str_equal(file, "edited");
}

static void add_list(GPtrArray *parts, const char *title, const GPtrArray *tests)
{
    GString *text = g_string_new(title);
    UW_EACH (const UwTestResult, test, tests)
        g_string_append_printf(text, " %s", test->name);
    g_autofree char *part = g_string_free(text, FALSE);
    if (tests->len > 0)
        uw_strings_add_once(parts, part);
}

static void check_case(const void *data)
{
    const struct Case *c = data;
    UwRun runs[4] = {0};
    unsigned count = g_strv_length((char **)c->runs);
    for (unsigned i = 0; i < count; i++)
        runs[i] = make_run(c->runs[i]);
    UwTrial trial = {NULL, &runs[0], &runs[1]};
    g_assert_true(uw_trial_newly_fails(&trial) == (count > 2));
    trial.before_again = count > 2 ? &runs[2] : NULL;
    trial.after_again = count > 2 ? &runs[3] : NULL;

    g_autoptr(UwComparison) comparison = uw_compare(&trial, is_edited, NULL);
    g_autoptr(GPtrArray) parts = uw_strings_new();
    add_list(parts, "broke", comparison->broke);
    add_list(parts, "flaky", comparison->flaky);
    add_list(parts, "failing", comparison->failing);
    add_list(parts, "fixed", comparison->fixed);
    add_list(parts, "vanished", comparison->vanished);
    add_list(parts, "skipped", comparison->skipped);
    if (comparison->errors->len > 0)
        g_ptr_array_add(parts, g_strdup_printf("errors %u", comparison->errors->len));
    if (comparison->check_broke || comparison->check_flaky)
        uw_strings_add_once(parts, comparison->check_broke ? "check broke" : "check flaky");
    g_autofree char *text = uw_strings_join(parts, "; ");
    g_assert_cmpstr(text, ==, c->expected);
    for (unsigned i = 0; i < count; i++) {
        g_free(runs[i].output);
        uw_report_free(runs[i].report);
    }
}

UW_TEST_MAIN(cases, check_case)
