#include "core/base/files.h"
#include "ecosystems/ecosystems.h"
#include "notice/advisories.h"
#include "notice/advisories/cvss.h"
#include "tests/support/test.h"

typedef struct {
    UwContext *context;
    UwGaps *gaps;
    UwAdvisories *advisories;
} Database;

static Database open_database(const char *folder)
{
    g_setenv("UPWRIGHT_OSV_URL", folder, true);
    Database database = {uw_test_context(), uw_gaps_new()};
    database.advisories = uw_advisories_new(database.context, database.gaps, NULL, NULL);
    return database;
}

static void close_database(Database *database)
{
    g_assert_cmpuint(database->gaps->gaps->len, ==, 0);
    uw_advisories_free(database->advisories);
    uw_gaps_free(database->gaps);
    uw_context_free(database->context);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Database, close_database)

static GPtrArray *match(Database *database, const char *label, const char *name,
                        const char *version)
{
    const UwEcosystem *const *ecosystem = uw_ecosystems;
    while (*ecosystem != NULL && !g_pattern_match_simple((*ecosystem)->osv_name, label))
        ecosystem++;
    g_assert_nonnull(*ecosystem);
    const UwDossier *dossier =
        uw_advisories_watch(database->advisories, *ecosystem, name, NULL, false);
    uw_advisories_settle(database->advisories);
    return uw_dossier_match(dossier, version);
}

static bool is_called(const UwAdvisory *advisory, const char *id)
{
    return g_str_equal(advisory->id, id) || uw_strings_has(advisory->aliases, id);
}

/* Aliases are merged, so each id must name an advisory, and each advisory have one of the ids. */
static bool agrees(const GPtrArray *found, char **ids)
{
    g_autoptr(GHashTable) named = g_hash_table_new(NULL, NULL);
    for (; *ids != NULL; ids++) {
        unsigned count = 0;
        UW_EACH (UwAdvisory, advisory, found)
            if (is_called(advisory, *ids)) {
                g_hash_table_add(named, advisory);
                count++;
            }
        if (count != 1)
            return false;
    }
    return g_hash_table_size(named) == (found != NULL ? found->len : 0);
}

static void test_real_records(void)
{
    g_auto(GStrv) rows = uw_test_rows("conformance/osv/matches.tsv");
    if (rows == NULL)
        return;
    g_autofree char *folder = uw_test_data("conformance/osv");
    g_auto(Database) database = open_database(folder);
    for (char **row = rows; *row != NULL; row++) {
        g_auto(GStrv) cells = g_strsplit(*row, "\t", -1);
        g_auto(GStrv) ids = g_strsplit(g_str_equal(cells[3], "-") ? "" : cells[3], ",", -1);
        g_autoptr(GPtrArray) found = match(&database, cells[0], cells[1], cells[2]);
        if (!agrees(found, ids))
            g_test_fail_printf("%s", *row);
    }
}

static const struct Range {
    const char *name;
    const char *events; /* with ' for " */
    const char *affected, *safe;
} ranges[] = {
    {"/range/fixed", "{'introduced':'1.0.0'},{'fixed':'1.2.0'}", "1.0.0 1.2.0-rc.1", "0.9.0 1.2.0"},
    {"/range/last-affected", "{'introduced':'0'},{'last_affected':'1.2.0'}", "0.0.0-0 1.2.0",
     "1.2.1"},
    {"/range/no-fix", "{'introduced':'2.0.0'}", "2.0.0 99.0.0", "1.9.9"},
    {"/range/unsorted",
     "{'fixed':'3.1.0'},{'introduced':'3.0.0'},{'fixed':'1.1.0'},{'introduced':'0'}", "1.0.0 3.0.5",
     "1.1.0 2.0.0 3.1.0"},
    {"/range/limit", "{'introduced':'0'},{'limit':'2.0.0'}", "1.9.9", "2.0.0"},
    {"/range/short-bounds", "{'introduced':'1'},{'fixed':'1.2'}", "1.0.0 1.1.9", "0.9.0 1.2.0"},
    {"/range/unreadable-fix-fixes-nothing", "{'introduced':'1.0.0'},{'fixed':'soon'}", "9.0.0",
     "0.1.0"},
};

static void check_range(const void *data)
{
    const struct Range *range = data;
    g_autofree char *folder = uw_test_folder();
    g_autofree char *path = g_build_filename(folder, "npm", "A-1.json", NULL);
    g_autofree char *record = g_strdup_printf(
        "{'id':'A-1','affected':[{'package':{'ecosystem':'npm','name':'other'},'versions':['0.9.0']"
        "},"
        "{'package':{'ecosystem':'npm','name':'p'},'ranges':[{'type':'SEMVER','events':[%s]}]}]}",
        range->events);
    g_autoptr(GBytes) text = uw_text_bytes(g_strdelimit(record, "'", '"'));
    g_assert_true(uw_file_write(path, text, NULL));
    g_auto(Database) database = open_database(folder);
    for (int affected = 0; affected < 2; affected++) {
        g_auto(GStrv) versions = g_strsplit(affected ? range->affected : range->safe, " ", -1);
        for (char **version = versions; *version != NULL; version++) {
            g_autoptr(GPtrArray) found = match(&database, "npm", "p", *version);
            if ((found != NULL) != affected)
                g_test_fail_printf("%s", *version);
        }
    }
}

static void test_scores(void)
{
    static const struct {
        const char *vector;
        double score;
    } scores[] = {
        {"CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:H/I:H/A:H", 9.8},
        {"CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:C/C:H/I:H/A:H", 10},
        {"CVSS:3.0/AV:N/AC:L/PR:N/UI:R/S:C/C:L/I:L/A:N", 6.1},
        {"CVSS:3.1/AV:L/AC:L/PR:L/UI:N/S:U/C:N/I:N/A:H", 5.5},
        {"CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:N/I:N/A:N", 0},
        {"CVSS:3.1/AV:N/AC:", -1},
        {"CVSS:4.0/AV:N/AC:L/AT:N/PR:N/UI:N/VC:H/VI:H/VA:H/SC:N/SI:N/SA:N", -1},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(scores); i++)
        g_assert_cmpfloat_with_epsilon(uw_cvss_score(scores[i].vector), scores[i].score, 0.01);
}

int main(int argc, char **argv)
{
    uw_test_init(&argc, &argv);
    g_test_add_func("/real-records", test_real_records);
    g_test_add_func("/scores", test_scores);
    UW_TEST_ADD(ranges, check_range);
    return g_test_run();
}
