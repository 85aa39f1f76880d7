#include "verify/compare.h"

enum {
    BEFORE,
    AFTER,
    BEFORE_AGAIN,
    AFTER_AGAIN,
    RUNS
};

/* The tests that share a file and a name. */
typedef struct {
    const UwTestResult *test;
    const UwTestResult *failure; /* the first on the after side */
    int counts[RUNS][UW_TEST_STATUSES];
} Tally;

static void free_run(void *data)
{
    UwRun *run = data;
    uw_output_free(run->output);
    uw_report_free(run->report);
    g_free(run->outage);
    g_free(run);
}

GPtrArray *uw_runs_new(void)
{
    return g_ptr_array_new_with_free_func(free_run);
}

bool uw_run_passes(const UwRun *run)
{
    const UwReport *report = run->report;
    return uw_output_passed(run->output) && !report->unfinished && report->errors->len == 0 &&
           uw_report_count(report, UW_TEST_FAILED) == 0;
}

static guint hash_test(const void *data)
{
    const UwTestResult *test = data;
    return g_str_hash(test->file) * 31 + g_str_hash(test->name);
}

static gboolean same_test(const void *left, const void *right)
{
    const UwTestResult *a = left;
    const UwTestResult *b = right;
    return a->around == b->around && g_str_equal(a->name, b->name) && g_str_equal(a->file, b->file);
}

static int by_label(const void *left, const void *right)
{
    const UwTestResult *a = (*(const Tally *const *)left)->test;
    const UwTestResult *b = (*(const Tally *const *)right)->test;
    int order = strcmp(a->file, b->file);
    return order != 0 ? order : strcmp(a->name, b->name);
}

static GPtrArray *tally_tests(const UwTrial *trial)
{
    const UwRun *const runs[] = {trial->before, trial->after, trial->before_again,
                                 trial->after_again};
    g_autoptr(GHashTable) index = g_hash_table_new(hash_test, same_test);
    GPtrArray *tallies = g_ptr_array_new_with_free_func(g_free);
    for (int run = 0; run < RUNS && runs[run] != NULL; run++) {
        UW_EACH (UwTestResult, test, runs[run]->report->tests) {
            Tally *tally = g_hash_table_lookup(index, test);
            if (tally == NULL) {
                tally = g_new0(Tally, 1);
                tally->test = test;
                g_hash_table_insert(index, test, tally);
                g_ptr_array_add(tallies, tally);
            }
            tally->counts[run][test->status]++;
            if (run % 2 == AFTER && test->status == UW_TEST_FAILED && tally->failure == NULL)
                tally->failure = test;
        }
    }
    g_ptr_array_sort(tallies, by_label);
    return tallies;
}

static int failed(const Tally *tally, int run)
{
    return tally->counts[run][UW_TEST_FAILED];
}

static int ran(const Tally *tally, int run)
{
    return tally->counts[run][UW_TEST_PASSED] + failed(tally, run);
}

static int total(const Tally *tally, int run)
{
    return ran(tally, run) + tally->counts[run][UW_TEST_SKIPPED];
}

static bool hit_time_limit(const UwTrial *trial)
{
    return trial->before->output->timed_out || trial->after->output->timed_out;
}

static bool check_newly_fails(const UwTrial *trial)
{
    return uw_run_passes(trial->before) && !uw_run_passes(trial->after);
}

const UwRun *uw_trial_outage(const UwTrial *trial)
{
    const UwRun *const runs[] = {trial->before, trial->after, trial->before_again,
                                 trial->after_again};
    int count = trial->after_again != NULL ? RUNS : AFTER + 1;
    for (int run = 0; run < count; run++)
        if (runs[run]->outage != NULL)
            return runs[run];
    return NULL;
}

bool uw_trial_newly_fails(const UwTrial *trial)
{
    if (hit_time_limit(trial) || uw_trial_outage(trial) != NULL)
        return false;
    g_autoptr(GPtrArray) tallies = tally_tests(trial);
    UW_EACH (const Tally, tally, tallies)
        if (failed(tally, AFTER) > failed(tally, BEFORE))
            return true;
    return check_newly_fails(trial);
}

static void add_times(GPtrArray *list, const UwTestResult *test, int times)
{
    for (int i = 0; i < times; i++)
        g_ptr_array_add(list, (void *)test);
}

static void compare_failures(const UwTrial *trial, const Tally *tally, UwComparison *comparison)
{
    int before = failed(tally, BEFORE);
    int after = failed(tally, AFTER);
    bool left_out = trial->after_again != NULL && trial->after_again->report->partial &&
                    total(tally, AFTER_AGAIN) == 0;
    int always = left_out ? after : MIN(after, failed(tally, AFTER_AGAIN));
    int broke = MAX(0, always - MAX(before, failed(tally, BEFORE_AGAIN)));
    int gained = tally->counts[AFTER][UW_TEST_PASSED] - tally->counts[BEFORE][UW_TEST_PASSED];
    add_times(comparison->broke, tally->failure, broke);
    add_times(comparison->flaky, tally->failure, after - before - broke);
    add_times(comparison->failing, tally->failure, MIN(before, after));
    add_times(comparison->fixed, tally->test, MIN(before - after, gained));
}

static void add_count(GHashTable *counts, const char *key, int more)
{
    int count = GPOINTER_TO_INT(g_hash_table_lookup(counts, key));
    g_hash_table_insert(counts, (void *)key, GINT_TO_POINTER(count + more));
}

/* Takes up to `wanted` from a count, and returns how many were not to be had. */
static int take_count(GHashTable *counts, const char *key, int wanted)
{
    int taken = MIN(wanted, GPOINTER_TO_INT(g_hash_table_lookup(counts, key)));
    add_count(counts, key, -taken);
    return wanted - taken;
}

static void compare_presence(const GPtrArray *tallies, int after, UwEditedFunc is_edited,
                             const void *data, UwComparison *comparison)
{
    g_autoptr(GHashTable) new_passes = g_hash_table_new(g_str_hash, g_str_equal);
    UW_EACH (const Tally, tally, tallies) {
        int gained =
            MIN(tally->counts[after][UW_TEST_PASSED], total(tally, after) - total(tally, BEFORE));
        if (gained > 0 && !is_edited(tally->test->file, data))
            add_count(new_passes, tally->test->file, gained);
    }
    UW_EACH (const Tally, tally, tallies) {
        if (tally->test->around)
            continue;
        int gone = MAX(0, total(tally, BEFORE) - total(tally, after));
        int skipped =
            tally->counts[after][UW_TEST_SKIPPED] - tally->counts[BEFORE][UW_TEST_SKIPPED];
        add_times(comparison->skipped, tally->test,
                  MIN(skipped, ran(tally, BEFORE) - ran(tally, after)));
        add_times(comparison->vanished, tally->test,
                  take_count(new_passes, tally->test->file, gone));
    }
}

/* By file and message, since a change moves lines. */
static void compare_errors(const UwTrial *trial, UwComparison *comparison)
{
    g_autoptr(GStringChunk) keys = g_string_chunk_new(UW_KIB);
    g_autoptr(GHashTable) known = g_hash_table_new(g_str_hash, g_str_equal);
    const UwRun *const runs[] = {trial->before, trial->after};
    for (int run = BEFORE; run <= AFTER; run++) {
        UW_EACH (UwCompilerError, error, runs[run]->report->errors) {
            g_autofree char *text = g_strconcat(error->file, "\n", error->message, NULL);
            const char *key = g_string_chunk_insert_const(keys, text);
            if (run == BEFORE)
                add_count(known, key, 1);
            else if (take_count(known, key, 1) > 0)
                g_ptr_array_add(comparison->errors, error);
        }
    }
}

UwComparison *uw_compare(const UwTrial *trial, UwEditedFunc is_edited, const void *data)
{
    UwComparison *comparison = g_new(UwComparison, 1);
    *comparison =
        (UwComparison){g_ptr_array_new(), g_ptr_array_new(), g_ptr_array_new(), g_ptr_array_new(),
                       g_ptr_array_new(), g_ptr_array_new(), g_ptr_array_new()};
    if (uw_trial_outage(trial) != NULL)
        return comparison;
    if (!trial->before->output->timed_out)
        compare_errors(trial, comparison);
    if (hit_time_limit(trial))
        return comparison;

    bool repeated = trial->after_again != NULL;
    if (check_newly_fails(trial)) {
        comparison->check_broke =
            repeated && uw_run_passes(trial->before_again) && !uw_run_passes(trial->after_again);
        comparison->check_flaky = !comparison->check_broke;
    }
    g_autoptr(GPtrArray) tallies = tally_tests(trial);
    /* Where a runner gave up after a failure, chance decides which of the other tests it ran. */
    UW_EACH (const Tally, tally, tallies)
        if (!trial->before->report->partial || tally->test->around ||
            ran(tally, BEFORE) + ran(tally, BEFORE_AGAIN) > 0)
            compare_failures(trial, tally, comparison);
    /* Tests that a flaky failure cut short have not vanished. */
    bool fuller =
        repeated && trial->after_again->report->tests->len > trial->after->report->tests->len;
    const UwRun *after = fuller ? trial->after_again : trial->after;
    if (!after->report->partial || uw_run_passes(after))
        compare_presence(tallies, fuller ? AFTER_AGAIN : AFTER, is_edited, data, comparison);
    return comparison;
}

void uw_comparison_free(UwComparison *comparison)
{
    if (comparison == NULL)
        return;
    GPtrArray *const lists[] = {comparison->broke, comparison->flaky,    comparison->failing,
                                comparison->fixed, comparison->vanished, comparison->skipped,
                                comparison->errors};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        g_ptr_array_unref(lists[i]);
    g_free(comparison);
}

char *uw_test_label(const UwTestResult *test)
{
    bool both = *test->file != '\0' && *test->name != '\0';
    return g_strconcat(test->file, both ? ": " : "", test->name, NULL);
}

GPtrArray *uw_test_labels(const GPtrArray *tests)
{
    GPtrArray *labels = uw_strings_new();
    UW_EACH (const UwTestResult, test, tests)
        g_ptr_array_add(labels, uw_test_label(test));
    return labels;
}
