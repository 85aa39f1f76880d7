#include "ecosystems/pypi/reports.h"

#include <string.h>

#define REPORT_LIMIT (256 * UW_MIB)
#define MYPY_PASSED "^Success: no issues found"

/* The groups are the file, the line and the message. */
static const struct {
    const char *name, *summary, *error;
} checkers[] = {
    {"mypy", MYPY_PASSED "|^Found \\d+ errors? in \\d+ files?",
     "^([^\\s:][^:\\n]*\\.pyi?):(\\d+)(?::\\d+)*: error: (.*)$"},
    {"pyright", "^\\d+ errors?, \\d+ warnings?, ",
     "^ *" UW_SANDBOX_TREE "/([^:\\n]+):(\\d+):\\d+ - error: (.*)$"},
};

typedef struct {
    UwReport *report;
    bool mypy_passed;
    int running; /* the runners of this process that have not ended */
} Reader;

static void read_test(UwReport *report, char **fields)
{
    UwTestStatus status = UW_TEST_FAILED;
    for (UwTestStatus each = 0; each < UW_TEST_STATUSES; each++)
        if (strcmp(fields[0], uw_test_status_name(each)) == 0)
            status = each;
    uw_report_add_test(report, fields[1], fields[2], status, *fields[3] ? fields[3] : NULL)
        ->around = strcmp(fields[0], "around") == 0;
}

static void read_record(Reader *reader, const char *kind, char **fields)
{
    UwReport *report = reader->report;
    if (strcmp(kind, "test") == 0 && g_strv_length(fields) == 4) {
        read_test(report, fields);
    } else if (strcmp(kind, "start") == 0 &&
               g_strv_contains(UW_STRV("pytest", "unittest"), fields[0])) {
        uw_strings_add_once(report->runners, fields[0]);
        reader->running++;
    } else if (strcmp(kind, "end") == 0) {
        report->partial |= strcmp(fields[0], "partial") == 0;
        reader->running--;
    } else if (strcmp(kind, "loaded") == 0) {
        g_hash_table_add(report->loaded, g_strdup(fields[0]));
    } else if (strcmp(kind, "read") == 0 && reader->mypy_passed) {
        g_hash_table_add(report->read, g_strdup(fields[0]));
    } else if (strcmp(kind, "ran") == 0) {
        for (; *fields != NULL; fields++)
            g_hash_table_add(report->ran, GUINT_TO_POINTER(g_ascii_strtoull(*fields, NULL, 10)));
    }
}

static void read_process(Reader reader, GBytes *records)
{
    g_autofree char *text = uw_text_dup(records);
    for (char *rest = text, *line; (line = strsep(&rest, "\n")) != NULL;) {
        g_auto(GStrv) fields = g_strsplit(line, "\t", -1);
        for (char **field = fields; *field != NULL; field++) {
            g_autofree char *escaped = *field;
            g_autofree char *padded = g_strconcat(escaped, " ", NULL); /* after a last backslash */
            *field = g_strcompress(padded);
            (*field)[strlen(*field) - (**field != '\0')] = '\0';
        }
        if (g_strv_length(fields) >= 2)
            read_record(&reader, fields[0], fields + 1);
    }
    reader.report->unfinished |= reader.running != 0;
}

static bool matches(const char *pattern, const char *log)
{
    return g_regex_match_simple(pattern, log, G_REGEX_RAW | G_REGEX_MULTILINE, 0);
}

static void read_errors(UwReport *report, const char *log, const char *pattern)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(regex, log, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_auto(GStrv) parts = g_match_info_fetch_all(match);
        uw_report_add_error(report, parts[1], (unsigned)g_ascii_strtoull(parts[2], NULL, 10),
                            parts[3]);
    }
}

void uw_pypi_read_reports(const UwOutput *output, G_GNUC_UNUSED UwTree *tree, UwReport *report)
{
    g_autofree char *log = uw_text_dup(output->log);
    const Reader reader = {report, uw_output_passed(output) && matches(MYPY_PASSED, log)};
    UW_EACH (const char, path, uw_tree_paths(output->reports)) {
        g_autoptr(GBytes) records = uw_tree_read(output->reports, path, REPORT_LIMIT, NULL);
        if (records != NULL)
            read_process(reader, records);
        report->unfinished |= records == NULL;
    }
    /* A test may print a checker's words, and expect them. */
    const bool ran_tests = report->runners->len > 0;
    for (size_t i = 0; !ran_tests && i < G_N_ELEMENTS(checkers); i++) {
        if (!matches(checkers[i].summary, log))
            continue;
        uw_strings_add_once(report->runners, checkers[i].name);
        read_errors(report, log, checkers[i].error);
    }
}
