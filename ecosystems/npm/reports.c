#include "ecosystems/npm/reports.h"

#include "core/base/json.h"
#include "core/base/path.h"
#include "core/syntax/xml.h"

#include <string.h>

#define REPORT_LIMIT (256 * UW_MIB)

typedef struct {
    UwTree *tree;
    UwReport *report;
    int running; /* runners that started, less those that ended */
} Reader;

static const char *text_of(const json_t *event, const char *key)
{
    const char *text = uw_json_get(event, key);
    return text != NULL ? text : "";
}

static void add_strings(GHashTable *set, const json_t *strings)
{
    size_t index = 0;
    const json_t *string = NULL;
    json_array_foreach (strings, index, string)
        if (json_is_string(string))
            g_hash_table_add(set, g_strdup(json_string_value(string)));
}

static void read_start(Reader *reader, const json_t *event)
{
    reader->running++;
    uw_strings_add_once(reader->report->runners, text_of(event, "runner"));
}

static void read_end(Reader *reader, const json_t *event)
{
    reader->running--;
    reader->report->partial |= json_is_true(json_object_get(event, "partial"));
}

static void read_test(Reader *reader, const json_t *event)
{
    UwTestStatus status = UW_TEST_FAILED;
    for (UwTestStatus each = 0; each < UW_TEST_STATUSES; each++)
        if (g_str_equal(text_of(event, "status"), uw_test_status_name(each)))
            status = each;
    UwTestResult *test =
        uw_report_add_test(reader->report, text_of(event, "file"), text_of(event, "name"), status,
                           uw_json_get(event, "error"));
    test->around = json_is_true(json_object_get(event, "around"));
}

static void read_loaded(Reader *reader, const json_t *event)
{
    add_strings(reader->report->loaded, json_object_get(event, "packages"));
}

/* Compiled code that is committed may be older than its source. */
static void read_ran(Reader *reader, const json_t *event)
{
    const char *via = uw_json_get(event, "via");
    g_autofree char *path = via != NULL ? uw_path_join(".", via) : NULL;
    if (via != NULL && (path == NULL || uw_tree_has(reader->tree, path)))
        return;
    size_t index = 0;
    const json_t *probe = NULL;
    json_array_foreach (json_object_get(event, "probes"), index, probe)
        if (json_is_integer(probe))
            g_hash_table_add(reader->report->ran, GUINT_TO_POINTER(json_integer_value(probe)));
}

/* A compiler that found no types for the package has checked nothing against it. */
static void read_compiled(Reader *reader, const json_t *event)
{
    add_strings(reader->report->read, json_object_get(event, "packages"));
    if (json_is_true(json_object_get(event, "typed")))
        add_strings(reader->report->compiled, json_object_get(event, "files"));
}

static void read_error(Reader *reader, const json_t *event)
{
    uw_report_add_error(reader->report, text_of(event, "file"),
                        (unsigned)json_integer_value(json_object_get(event, "line")),
                        text_of(event, "message"));
}

static const struct {
    const char *type;
    void (*read)(Reader *reader, const json_t *event);
} events[] = {
    {"test", read_test},     {"start", read_start}, {"end", read_end},
    {"loaded", read_loaded}, {"ran", read_ran},     {"compiled", read_compiled},
    {"error", read_error},
};

static void read_events(char *text, UwTree *tree, UwReport *report)
{
    Reader reader = {tree, report};
    for (const char *line; (line = strsep(&text, "\n")) != NULL;) {
        g_autoptr(json_t) event = json_loads(line, 0, NULL);
        report->unfinished |= event == NULL && *line != '\0';
        for (size_t i = 0; i < G_N_ELEMENTS(events); i++)
            if (g_str_equal(text_of(event, "type"), events[i].type))
                events[i].read(&reader, event);
    }
    report->unfinished |= reader.running > 0;
}

/* Bun nests a suite for each `describe`. The XML reader bounds the depth. */
static void read_bun_suite(const UwNode *suite, UwReport *report)
{
    UW_XML_EACH (test, suite, "testcase") {
        const UwNode *failure = uw_node_get(test, "failure") ?: uw_node_get(test, "error");
        const char *group = uw_xml_get_text(test, "@classname");
        const char *own = uw_xml_get_text(test, "@name") ?: "";
        g_autofree char *name =
            group != NULL ? g_strconcat(group, " > ", own, NULL) : g_strdup(own);
        const UwTestStatus status = failure != NULL                        ? UW_TEST_FAILED
                                    : uw_node_get(test, "skipped") != NULL ? UW_TEST_SKIPPED
                                                                           : UW_TEST_PASSED;
        UwTestResult *result =
            uw_report_add_test(report, uw_xml_get_text(test, "@file") ?: "", name, status,
                               uw_xml_get_text(failure, "@message"));
        result->around = failure != NULL && uw_node_get(test, "@line") == NULL;
    }
    UW_XML_EACH (inner, suite, "testsuite")
        read_bun_suite(inner, report);
}

static void read_bun(GBytes *text, UwReport *report)
{
    g_autoptr(UwDocument) document = uw_xml_read(text, NULL);
    uw_strings_add_once(report->runners, "bun test");
    if (document != NULL)
        read_bun_suite(document->root, report);
    report->unfinished |= document == NULL;
}

void uw_npm_read_reports(const UwOutput *output, UwTree *tree, UwReport *report)
{
    UW_EACH (const char, path, uw_tree_paths(output->reports)) {
        g_autoptr(GBytes) bytes = uw_tree_read(output->reports, path, REPORT_LIMIT, NULL);
        if (bytes == NULL) {
            report->unfinished = true;
            continue;
        }
        g_autofree char *text = uw_text_dup(bytes);
        char *rest = text;
        if (g_str_equal(path, "events.jsonl"))
            read_events(text, tree, report);
        else if (g_str_has_prefix(path, "bun-"))
            read_bun(bytes, report);
        else if (g_str_has_suffix(path, ".tap") && strsep(&rest, "\n") != NULL)
            uw_npm_read_tap(text, rest, report);
    }
}
