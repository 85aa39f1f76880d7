#include "ecosystems/go/checks.h"

#include "core/base/json.h"
#include "ecosystems/go/project.h"
#include "ecosystems/go/reach.h"

#include <string.h>

#define ERROR_BYTES (4 * UW_KIB)

/* The members of a workspace build with each other's versions, so its top checks them all. */
static char *find(UwTree *tree, const UwWorkspace *workspace, UwCheckKind kind)
{
    static const char *const commands[UW_CHECK_KINDS] = {
        [UW_CHECK_BUILD] = "go build -o /dev/null ",
        [UW_CHECK_LINT] = "go vet ",
        [UW_CHECK_TEST] = "go test ",
    };
    if (commands[kind] == NULL || !g_str_equal(workspace->path, workspace->root))
        return NULL;
    g_autoptr(UwGoProject) project = uw_go_project_read(tree, workspace->root);
    g_autofree char *packages = uw_go_project_packages(project);
    return g_strconcat(commands[kind], packages, NULL);
}

/* The go command itself refuses a project that needs a newer one. */
static char *allowed_tool(G_GNUC_UNUSED UwTree *tree, G_GNUC_UNUSED const UwWorkspace *workspace,
                          G_GNUC_UNUSED const char *tool)
{
    return NULL;
}

static UwTree *helpers(const UwWatch *watch)
{
    return uw_tracer_helpers(&uw_go_tracer, watch, UW_STRV("ecosystems/go/data/go.sh"));
}

/* One run of `go test -json`. */
typedef struct {
    UwReport *report;
    GHashTable *running; /* "PACKAGE TEST", where a package's own test is empty, to its GString */
    GHashTable *blamed;  /* the packages with a test that failed */
} Run;

static void free_string(void *string)
{
    g_string_free(string, true);
}

static void add_output(Run *run, GString *said, const char *output)
{
    /* A panic or a timeout ends the tests that come after it too. */
    run->report->partial |= g_str_has_prefix(output, "panic: ");
    if (said->len < ERROR_BYTES &&
        !g_regex_match_simple("^\\s*(=== |--- )", output, G_REGEX_RAW, 0))
        g_string_append(said, output);
}

static void end_test(Run *run, const char *package, const char *test, const char *action,
                     const GString *said)
{
    const UwTestStatus status = g_str_equal(action, "pass")   ? UW_TEST_PASSED
                                : g_str_equal(action, "skip") ? UW_TEST_SKIPPED
                                                              : UW_TEST_FAILED;
    const bool failed = status == UW_TEST_FAILED;
    const bool is_around = *test == '\0';
    if (is_around && (!failed || g_hash_table_contains(run->blamed, package)))
        return;
    uw_report_add_test(run->report, package, test, status, failed ? said->str : NULL)->around =
        is_around;
    run->report->partial |= is_around;
    if (failed)
        g_hash_table_add(run->blamed, g_strdup(package));
}

static void read_event(Run *run, const json_t *event)
{
    const char *action = uw_json_get(event, "Action");
    const char *package = uw_json_get(event, "Package");
    const char *test = uw_json_get(event, "Test") ?: "";
    /* A benchmark starts like a test, and has no end. */
    if (action == NULL || package == NULL || g_str_has_prefix(test, "Benchmark"))
        return;
    const bool ends = g_strv_contains(UW_STRV("pass", "fail", "skip"), action);
    g_autofree char *key = g_strconcat(package, " ", test, NULL);
    GString *said = g_hash_table_lookup(run->running, key);
    if (said == NULL && (ends || g_strv_contains(UW_STRV("start", "run"), action)))
        g_hash_table_insert(run->running, g_strdup(key), said = g_string_new(NULL));
    if (said != NULL && uw_json_get(event, "Output") != NULL)
        add_output(run, said, uw_json_get(event, "Output"));
    if (said != NULL && ends) {
        end_test(run, package, test, action, said);
        g_hash_table_remove(run->running, key);
    }
}

static void read_tests(char *text, UwReport *report)
{
    g_autoptr(GHashTable) running =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_string);
    g_autoptr(GHashTable) blamed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Run run = {report, running, blamed};
    for (const char *line; (line = strsep(&text, "\n")) != NULL;) {
        g_autoptr(json_t) event = json_loads(line, JSON_ALLOW_NUL, NULL);
        read_event(&run, event);
    }
    report->unfinished |= g_hash_table_size(running) > 0;
    uw_strings_add_once(report->runners, "go test");
}

static void read_uses(char *text, UwReport *report)
{
    const struct {
        const char *prefix;
        GHashTable *set;
    } kinds[] = {
        {"read ", report->read},
        {"loaded ", report->loaded},
        {"compiled " UW_SANDBOX_TREE "/", report->compiled},
    };
    for (const char *line; (line = strsep(&text, "\n")) != NULL;)
        for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
            if (g_str_has_prefix(line, kinds[i].prefix))
                g_hash_table_add(kinds[i].set, g_strdup(line + strlen(kinds[i].prefix)));
}

static void read_reports(const UwOutput *output, G_GNUC_UNUSED UwTree *tree, UwReport *report)
{
    uw_tracer_read(output, read_tests, read_uses, report);
    g_autofree char *log = uw_text_dup(output->log);
    if (output->exit != 0)
        uw_report_find_errors(
            report, log,
            "^(?:vet: )?(?:\\./)?(?<file>\\S+\\.go):(?<line>\\d+):\\d+: (?<message>.*)$");
}

/* Within a file that was compiled at all, Go checks every name. */
static bool is_type_checked(G_GNUC_UNUSED GBytes *text, G_GNUC_UNUSED UwSpan span)
{
    return true;
}

const UwCheckOps uw_go_checks = {
    .find = find,
    .allowed_tool = allowed_tool,
    .prelude = UW_TRACER_PRELUDE("go") "; export GOPROXY=off",
    .helpers = helpers,
    .read = read_reports,
    .error_line = "^go: (?!downloading|warning)|^panic: |^\\S+\\.go:\\d+:|^(ba)?sh: |^FAIL\\s",
    .refused_loopback = "dial tcp (127\\.|\\[::1\\]|localhost|:)\\S* connect: connection refused",
    .unreachable_host = "dial tcp: lookup |network is unreachable|disabled by GOPROXY=off",
    .role = uw_go_role,
    .tokens = uw_go_tokens,
    .is_type_checked = is_type_checked,
    .example = "(?i)^[ \\t]+// *(unordered )?output:.*(\\n[ \\t]*//.*)*+",
};
