#include "ecosystems/npm/reports.h"

#include "core/base/text.h"

#include <string.h>

enum {
    INDENT = 4,
    DEPTH_LIMIT = 64,
    DIAGNOSIS_LIMIT = 600
};

#define POINT                                                                            \
    "^(not )?ok\\b ?\\d* ?(?:- )?(.*?)(?:(?:^| )# (?i:(skip|todo))\\b.*?| # time=\\S+)?" \
    "( \\{)?$"

/* Subtests are indented, and the line that names and judges them follows them. A buffered one's
 * line comes first and ends in `{`. */
typedef struct {
    unsigned first; /* the index of the first test inside the subtest now open at this depth */
    char *buffered; /* its line, borrowed */
} Depth;

typedef struct {
    const char *file;
    UwReport *report;
    GRegex *point;
    Depth depths[DEPTH_LIMIT];
    const char *heading;   /* tape has no subtests, and names its tests in comments */
    UwTestResult *failure; /* the latest line's, which a diagnosis may follow */
    long planned, seen;    /* at the top */
} Tap;

static void put_under(UwTestResult *test, const char *parent)
{
    char *name = g_strconcat(parent, " > ", test->name, NULL);
    g_free(test->name);
    test->name = name;
}

static void add_point(Tap *tap, unsigned depth, const GMatchInfo *match)
{
    g_autofree char *negated = g_match_info_fetch(match, 1);
    g_autofree char *name = g_match_info_fetch(match, 2);
    g_autofree char *directive = g_match_info_fetch(match, 3);
    UwTestStatus status = directive != NULL && *directive != '\0' ? UW_TEST_SKIPPED
                          : *negated != '\0'                      ? UW_TEST_FAILED
                                                                  : UW_TEST_PASSED;
    GPtrArray *tests = tap->report->tests;
    bool has_children = tap->depths[depth].first < tests->len;
    bool explained = status != UW_TEST_FAILED;
    for (unsigned i = tap->depths[depth].first; i < tests->len; i++) {
        UwTestResult *child = tests->pdata[i];
        put_under(child, name);
        child->status = status == UW_TEST_SKIPPED ? status : child->status;
        explained = explained || child->status == UW_TEST_FAILED;
    }
    if (!has_children || !explained) {
        UwTestResult *test = uw_report_add_test(tap->report, tap->file, name, status, NULL);
        test->around = has_children;
        if (depth == 0 && tap->heading != NULL)
            put_under(test, tap->heading);
        tap->failure = status == UW_TEST_FAILED ? test : NULL;
    }
    for (unsigned deeper = depth; deeper < DEPTH_LIMIT; deeper++)
        tap->depths[deeper].first = tests->len;
    tap->seen += depth == 0;
}

static void read_line(Tap *tap, unsigned depth, char *line)
{
    bool closes = g_str_equal(line, "}") && tap->depths[depth].buffered != NULL;
    if (closes)
        line = g_steal_pointer(&tap->depths[depth].buffered);
    g_autoptr(GMatchInfo) match = NULL;
    tap->failure = NULL;
    if (g_regex_match(tap->point, line, 0, &match)) {
        if (!closes && g_str_has_suffix(line, " {"))
            tap->depths[depth].buffered = line;
        else
            add_point(tap, depth, match);
    } else if (g_str_has_prefix(line, "Bail out!")) {
        tap->report->partial = true;
    } else if (depth == 0 && g_str_has_prefix(line, "1..")) {
        tap->planned = (long)g_ascii_strtoll(line + strlen("1.."), NULL, 10);
    } else if (depth == 0 && g_str_has_prefix(line, "# ")) {
        bool is_own = g_str_has_prefix(line, "# Subtest") || g_str_has_prefix(line, "# test count");
        tap->heading = is_own ? NULL : line + 2;
    }
}

/* Reads a YAML block up to its end, so that nothing quoted in it is taken for a result. */
static void read_diagnosis(Tap *tap, size_t indent, char **rest)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (const char *line; (line = strsep(rest, "\n")) != NULL;) {
        size_t spaces = strspn(line, " ");
        if (spaces == indent && g_str_equal(line + spaces, "..."))
            break;
        if (text->len < DIAGNOSIS_LIMIT)
            g_string_append_printf(text, "%.*s\n", DIAGNOSIS_LIMIT, line + spaces);
    }
    if (tap->failure != NULL)
        uw_set_string(&tap->failure->error, text->str);
}

void uw_npm_read_tap(const char *file, char *text, UwReport *report)
{
    g_autoptr(GRegex) point = g_regex_new(POINT, G_REGEX_RAW, 0, NULL);
    Tap tap = {file, report, point, .planned = -1};
    for (unsigned depth = 0; depth < DEPTH_LIMIT; depth++)
        tap.depths[depth].first = report->tests->len;
    uw_strings_add_once(report->runners, "tap");
    bool after_point = false;
    for (char *line; (line = strsep(&text, "\n")) != NULL;) {
        size_t indent = strspn(g_strchomp(line), " ");
        line += indent;
        if (after_point && indent % INDENT == 2 && g_str_equal(line, "---"))
            read_diagnosis(&tap, indent, &text);
        else if (indent % INDENT == 0 && indent / INDENT < DEPTH_LIMIT)
            read_line(&tap, indent / INDENT, line);
        after_point = g_str_has_prefix(line, "ok") || g_str_has_prefix(line, "not ok");
    }
    report->unfinished |= tap.planned != tap.seen;
}
