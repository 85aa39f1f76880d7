#include "ecosystems/cargo/reports.h"

#include "core/trace/tracer.h"

#include <string.h>

#define ERROR_BYTES (4 * UW_KIB)
#define MOST_UNNAMED 100000

/* One run of `cargo test`. The stable harness writes only text. */
typedef struct {
    UwReport *report;
    char *target;                   /* the program that is running */
    guint64 seen[UW_TEST_STATUSES]; /* of its tests */
    bool is_open;                   /* it has begun, and not given its summary */
    bool in_failures;               /* what follows is the failed tests' own output */
    GHashTable *failed;             /* a name to its UwTestResult */
    UwTestResult *speaker;          /* whose output this is */
} Run;

/* A doc test is named for its line, which any edit above it moves. */
static char *steady_name(const char *name)
{
    g_auto(GStrv) parts = g_regex_split_simple(" \\(line \\d+\\)", name, G_REGEX_RAW, 0);
    return g_strjoinv("", parts);
}

static void start_target(Run *run, GStrv groups)
{
    if (run->in_failures)
        return;
    run->report->unfinished |= run->is_open;
    run->is_open = false;
    g_free(run->target);
    run->target = g_strv_length(groups) > 2 ? g_strdup_printf("%s (%s)", groups[2], groups[1])
                                            : g_strdup_printf("%s (doc tests)", groups[1]);
}

static void start_tests(Run *run, G_GNUC_UNUSED GStrv groups)
{
    run->is_open = true;
}

static void add_result(Run *run, GStrv groups)
{
    if (!run->is_open || run->in_failures)
        return;
    const UwTestStatus status = g_str_equal(groups[3], "ok")       ? UW_TEST_PASSED
                                : g_str_equal(groups[3], "FAILED") ? UW_TEST_FAILED
                                                                   : UW_TEST_SKIPPED;
    g_autofree char *whole = g_strconcat(groups[1], groups[2], NULL);
    g_autofree char *name = steady_name(whole);
    UwTestResult *test = uw_report_add_test(run->report, run->target, name, status, NULL);
    run->seen[status]++;
    if (status == UW_TEST_FAILED)
        g_hash_table_insert(run->failed, g_strdup(groups[1]), test);
}

static void start_failures(Run *run, G_GNUC_UNUSED GStrv groups)
{
    run->in_failures = run->is_open;
    run->speaker = NULL;
}

static void start_speaker(Run *run, GStrv groups)
{
    run->speaker = g_hash_table_lookup(run->failed, groups[1]);
}

/* A child process can write into the middle of a test's line. The summary still counts it. */
static void end_tests(Run *run, GStrv groups)
{
    for (UwTestStatus status = 0; status < UW_TEST_STATUSES; status++) {
        const guint64 count = MIN(g_ascii_strtoull(groups[status + 1], NULL, 10), MOST_UNNAMED);
        for (; run->is_open && run->seen[status] < count && run->report->tests->len < MOST_UNNAMED;
             run->seen[status]++)
            uw_report_add_test(run->report, run->target, "(unnamed)", status, NULL);
        run->seen[status] = 0;
    }
    run->is_open = run->in_failures = false;
    run->speaker = NULL;
}

static const struct {
    const char *pattern;
    void (*read)(Run *run, GStrv groups);
} lines[] = {
    {"^test (.+?)( - should panic| - compile fail| - compile|) \\.\\.\\. (ok|FAILED|ignored)\\b",
     add_result},
    {"^ +Running (?:unittests )?(.+) \\(.*/([^/]+?)(?:-[0-9a-f]{16})?\\)$", start_target},
    {"^ +Doc-tests (\\S+)$", start_target},
    {"^running \\d+ tests?$", start_tests},
    {"^failures:$", start_failures},
    {"^---- (.+) stdout ----$", start_speaker},
    {"^test result: \\w+\\. (\\d+) passed; (\\d+) failed; (\\d+) ignored", end_tests},
};

static void read_line(Run *run, const GPtrArray *patterns, const char *line)
{
    for (size_t i = 0; i < G_N_ELEMENTS(lines); i++) {
        g_autoptr(GMatchInfo) match = NULL;
        if (!g_regex_match(patterns->pdata[i], line, 0, &match))
            continue;
        g_auto(GStrv) groups = g_match_info_fetch_all(match);
        lines[i].read(run, groups);
        return;
    }
    if (run->speaker == NULL || *line == '\0' || strlen(run->speaker->error ?: "") > ERROR_BYTES)
        return;
    g_autofree char *earlier = run->speaker->error;
    run->speaker->error = g_strconcat(earlier ?: "", line, "\n", NULL);
}

static void read_tests(char *text, UwReport *report)
{
    g_autoptr(GPtrArray) patterns = g_ptr_array_new_with_free_func((GDestroyNotify)g_regex_unref);
    for (size_t i = 0; i < G_N_ELEMENTS(lines); i++)
        g_ptr_array_add(patterns, g_regex_new(lines[i].pattern, G_REGEX_RAW, 0, NULL));
    g_autoptr(GHashTable) failed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Run run = {report, g_strdup(""), .failed = failed};
    for (const char *line; (line = strsep(&text, "\n")) != NULL;)
        read_line(&run, patterns, line);
    report->unfinished |= run.is_open;
    /* No program started, so it did not compile. */
    report->partial |= *run.target == '\0';
    g_free(run.target);
    uw_strings_add_once(report->runners, "cargo test");
}

/* Marks as read each package that the project's own crates name, and those that these name. */
static void read_uses(char *text, UwReport *report)
{
    g_autoptr(GHashTable) packages = g_hash_table_new(g_str_hash, g_str_equal); /* by a hash */
    g_autoptr(GHashTable) uses = /* a package to a list of hashes */
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GPtrArray) queue = g_ptr_array_new();
    for (char *rest; (rest = strsep(&text, "\n")) != NULL;) {
        const char *compiled = "compiled " UW_SANDBOX_TREE "/";
        if (g_str_has_prefix(rest, compiled))
            g_hash_table_add(report->compiled, g_strdup(rest + strlen(compiled)));
        const char *verb = strsep(&rest, " ");
        char *package = strsep(&rest, " ");
        if (package != NULL && g_str_equal(verb, "own"))
            g_ptr_array_add(queue, package);
        if (rest != NULL && g_str_equal(verb, "is"))
            g_hash_table_insert(packages, rest, package);
        if (rest == NULL || !g_str_equal(verb, "uses"))
            continue;
        if (!g_hash_table_contains(uses, package))
            g_hash_table_insert(uses, package, g_ptr_array_new());
        g_ptr_array_add(g_hash_table_lookup(uses, package), rest);
    }
    UW_EACH (const char, user, queue) {
        UW_EACH (const char, hash, (GPtrArray *)g_hash_table_lookup(uses, user)) {
            char *package = g_hash_table_lookup(packages, hash);
            if (package != NULL && g_hash_table_add(report->read, g_strdup(package)))
                g_ptr_array_add(queue, package);
        }
    }
}

void uw_cargo_read_reports(const UwOutput *output, G_GNUC_UNUSED UwTree *tree, UwReport *report)
{
    uw_tracer_read(output, read_tests, read_uses, report);
    /* A test may print a compiler's errors too. */
    g_autofree char *log = uw_text_dup(output->log);
    if (output->exit != 0 && strstr(log, "\nerror: could not compile") != NULL)
        uw_report_find_errors(
            report, log,
            "^error(?:\\[\\w+\\])?: (?<message>.*)\\n *--> (?<file>.+):(?<line>\\d+):\\d+$");
}
