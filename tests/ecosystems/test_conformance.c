/* Every ecosystem's order of versions and its ranges, against the package managers' own answers. */
#include "ecosystems/ecosystems.h"
#include "tests/support/test.h"

/* Returns whether the row's answer was given. */
typedef bool (*RowCheck)(const UwVersioning *versioning, char **cells);

static bool is_ordered(const UwVersioning *versioning, char **cells)
{
    int order = versioning->compare(cells[0], cells[2]);
    int reverse = versioning->compare(cells[2], cells[0]);
    return versioning->is_valid(cells[0]) && versioning->is_valid(cells[2]) &&
           "<=>"[1 + CLAMP(order, -1, 1)] == *cells[1] &&
           CLAMP(order, -1, 1) == -CLAMP(reverse, -1, 1);
}

static bool is_admitted(const UwVersioning *versioning, char **cells)
{
    return versioning->admits(cells[0], cells[1]) ==
           (g_str_equal(cells[2], "true") ? UW_RANGE_ADMITS : UW_RANGE_EXCLUDES);
}

static void check_rows(const UwEcosystem *ecosystem, const char *folder, RowCheck check)
{
    g_autofree char *name = g_strdup_printf("conformance/%s/%s.tsv", folder, ecosystem->name);
    g_auto(GStrv) rows = uw_test_rows(name);
    for (char **row = rows; row != NULL && *row != NULL; row++) {
        g_auto(GStrv) cells = g_strsplit(*row, "\t", -1);
        g_assert_cmpuint(g_strv_length(cells), ==, 3);
        if (!check(ecosystem->versioning, cells))
            g_test_fail_printf("%s: %s", name, *row);
    }
}

static void test_versions(const void *ecosystem)
{
    check_rows(ecosystem, "versions", is_ordered);
}

static void test_ranges(const void *ecosystem)
{
    check_rows(ecosystem, "ranges", is_admitted);
}

int main(int argc, char **argv)
{
    uw_test_init(&argc, &argv);
    for (const UwEcosystem *const *each = uw_ecosystems; *each != NULL; each++) {
        g_autofree char *versions = g_strconcat("/versions/", (*each)->name, NULL);
        g_autofree char *ranges = g_strconcat("/ranges/", (*each)->name, NULL);
        g_test_add_data_func(versions, *each, test_versions);
        if ((*each)->versioning->admits != NULL)
            g_test_add_data_func(ranges, *each, test_ranges);
    }
    return g_test_run();
}
