/* The JUnit XML that Surefire and Gradle write, and the compilers' errors in their logs. */
#include "core/syntax/xml.h"
#include "ecosystems/maven/run/checks.h"

#include <string.h>

#define REPORT_LIMIT (256 * UW_MIB)

#define COMPILER_FAILED "COMPILATION ERROR|Compilation (failure|failed|error)"
/* javac and kotlinc, as each build tool words them. The groups are the file, the line, the column
 * and the message, which javac may go on with in a line that names a symbol. */
#define COMPILER_ERROR                                                              \
    "^(?|(?:\\[ERROR\\]|e:) (?:file://)?" UW_SANDBOX_TREE "/(.+?\\.(?:java|kts?)):" \
    " ?[\\[(]?(\\d+)(?:[,:] ?(\\d+))?[\\])]?:? (?:error: )?(.*(?:\\n  symbol: "     \
    ".*)?)|" UW_SANDBOX_TREE                                                        \
    "/(.+?\\.java):(\\d+)(): error: (.*)(?:\\n.*\\n *\\^(\\n *symbol: .*))?)"
/* Told to go on after failed tests, the build also goes on after these, and may exit 0. */
#define RUNNER_DIED                                                                             \
    "The forked VM terminated without|^\\[ERROR\\] (.*Exception: )?There was (an error in the " \
    "forked process|a timeout)|Test Executor \\d+' finished with non-zero exit"
#define RUNNER_GAVE_UP "^\\[INFO\\] .* SKIPPED$"

/* A class is all that a report knows of a test's file. */
static void add_suite(UwReport *report, const UwNode *suite, const char *module)
{
    UW_XML_EACH (test, suite, "testcase") {
        const UwNode *failure = uw_node_get(test, "failure") ?: uw_node_get(test, "error");
        const char *class = uw_xml_get_text(test, "@classname") ?: "";
        const char *name = uw_xml_get_text(test, "@name") ?: "";
        g_autofree char *file = g_strconcat(module, *module != '\0' ? ": " : "", class, NULL);
        const char *said = failure == NULL                   ? NULL
                           : failure->text && *failure->text ? failure->text
                                                             : uw_xml_get_text(failure, "@message");
        const UwTestStatus status = failure != NULL                ? UW_TEST_FAILED
                                    : uw_node_get(test, "skipped") ? UW_TEST_SKIPPED
                                                                   : UW_TEST_PASSED;
        uw_report_add_test(report, file, name, status, said)->around =
            failure != NULL &&
            g_strv_contains(
                UW_STRV("", class, "initializationError", "executionError", "classMethod"), name);
    }
}

/* What precedes `target/surefire-reports` or `build/test-results`. */
static char *module_of(const char *path)
{
    g_auto(GStrv) parts = g_regex_split_simple(
        "^[^/]+/?(.*?)/[^/]+/(?:surefire-reports|failsafe-reports|test-results)/", path,
        G_REGEX_RAW, 0);
    return g_strdup(g_strv_length(parts) > 1 ? parts[1] : "");
}

static void read_tests(const UwOutput *output, UwReport *report)
{
    UW_EACH (const char, path, uw_tree_paths(output->reports)) {
        if (!g_str_has_suffix(path, ".xml"))
            continue;
        g_autoptr(GBytes) text = uw_tree_read(output->reports, path, REPORT_LIMIT, NULL);
        g_autoptr(UwDocument) document = text != NULL ? uw_xml_read(text, NULL) : NULL;
        g_autofree char *module = module_of(path);
        uw_strings_add_once(report->runners,
                            strstr(path, "/test-results/") ? "gradle" : "surefire");
        if (document != NULL)
            add_suite(report, document->root, module);
        report->unfinished |= document == NULL;
    }
}

static bool log_has(const char *log, const char *pattern)
{
    return g_regex_match_simple(pattern, log, G_REGEX_RAW | G_REGEX_MULTILINE, 0);
}

/* Maven prints each error twice. */
static void read_errors(const char *log, UwReport *report)
{
    g_autoptr(GRegex) pattern =
        g_regex_new(COMPILER_ERROR, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GRegex) blanks = g_regex_new("\\s+", G_REGEX_RAW, 0, NULL);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(pattern, log, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_auto(GStrv) groups = g_match_info_fetch_all(match);
        g_autofree char *whole = g_strjoinv("", groups + 4);
        g_autofree char *key = g_strdup_printf("%s:%s:%s:%.*s", groups[1], groups[2], groups[3],
                                               (int)strcspn(whole, "\n"), whole);
        g_autofree char *message = g_regex_replace_literal(blanks, whole, -1, 0, " ", 0, NULL);
        if (g_hash_table_add(seen, g_steal_pointer(&key)))
            uw_report_add_error(report, groups[1], g_ascii_strtoull(groups[2], NULL, 10), message);
    }
}

void uw_jvm_read_reports(const UwOutput *output, UwTree *tree, UwReport *report)
{
    read_tests(output, report);
    size_t size = 0;
    const char *raw = g_bytes_get_data(output->log, &size);
    g_autofree char *log = g_utf8_make_valid(raw ?: "", (gssize)size);
    if (log_has(log, COMPILER_FAILED))
        read_errors(log, report);
    report->unfinished |= log_has(log, RUNNER_DIED);
    report->partial = report->errors->len > 0 || log_has(log, RUNNER_GAVE_UP);
    uw_jvm_read_reach(output, tree, report);
}
