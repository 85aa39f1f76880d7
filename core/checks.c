#include "core/checks.h"

const char *uw_check_kind_name(UwCheckKind kind)
{
    static const char *const names[] = {"build", "typecheck", "lint", "test"};
    return names[kind];
}

const char *uw_test_status_name(UwTestStatus status)
{
    static const char *const names[] = {"passed", "failed", "skipped"};
    return names[status];
}

static void free_test(void *data)
{
    UwTestResult *test = data;
    g_free(test->file);
    g_free(test->name);
    g_free(test->error);
    g_free(test);
}

static void free_error(void *data)
{
    UwCompilerError *error = data;
    g_free(error->file);
    g_free(error->message);
    g_free(error);
}

static GHashTable *string_set(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

UwReport *uw_report_new(void)
{
    UwReport *report = g_new0(UwReport, 1);
    report->tests = g_ptr_array_new_with_free_func(free_test);
    report->errors = g_ptr_array_new_with_free_func(free_error);
    report->runners = uw_strings_new();
    report->loaded = string_set();
    report->ran = g_hash_table_new(NULL, NULL);
    report->read = string_set();
    report->compiled = string_set();
    return report;
}

UwTestResult *uw_report_add_test(UwReport *report, const char *file, const char *name,
                                 UwTestStatus status, const char *error)
{
    UwTestResult *test = g_new(UwTestResult, 1);
    *test = (UwTestResult){g_strdup(file), g_strdup(name), status, g_strdup(error)};
    g_ptr_array_add(report->tests, test);
    return test;
}

void uw_report_add_error(UwReport *report, const char *file, unsigned line, const char *message)
{
    UwCompilerError *error = g_new(UwCompilerError, 1);
    *error = (UwCompilerError){g_strdup(file), g_strdup(message), line};
    g_ptr_array_add(report->errors, error);
}

void uw_report_find_errors(UwReport *report, const char *log, const char *pattern)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    /* A file that is built both for itself and for its tests has each error twice. */
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (g_regex_match(regex, log, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *file = g_match_info_fetch_named(match, "file");
        g_autofree char *line = g_match_info_fetch_named(match, "line");
        g_autofree char *message = g_match_info_fetch_named(match, "message");
        if (g_hash_table_add(seen, g_match_info_fetch(match, 0)))
            uw_report_add_error(report, file, (unsigned)g_ascii_strtoull(line, NULL, 10), message);
    }
}

unsigned uw_report_count(const UwReport *report, UwTestStatus status)
{
    unsigned count = 0;
    UW_EACH (const UwTestResult, test, report->tests)
        count += test->status == status;
    return count;
}

void uw_report_free(UwReport *report)
{
    if (report == NULL)
        return;
    g_ptr_array_unref(report->tests);
    g_ptr_array_unref(report->errors);
    g_ptr_array_unref(report->runners);
    g_hash_table_unref(report->loaded);
    g_hash_table_unref(report->ran);
    g_hash_table_unref(report->read);
    g_hash_table_unref(report->compiled);
    g_free(report);
}
