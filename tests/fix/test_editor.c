/* Seeded imports in every layout, of which some names move: the editor must leave exactly the
 * imports that are meant, and every other byte that matters. */
#include "ecosystems/ecosystems.h"
#include "fix/edit/plan.h"
#include "fix/rewrite.h"
#include "tests/support/test.h"

#include <string.h>

#define ROUNDS 120
#define NAMES 7
#define MODULES 3
#define BODY "class Last {}"

static const struct Case {
    const char *name, *ecosystem, *path;
    const char *module;       /* before its number */
    const char *open, *close; /* of a statement, with `%m` */
    const char *joiner, *comment, *body;
    bool has_lists;
} cases[] = {
    {"/editor/import", "npm", "a.ts", "lib/m", "import {", "} from '%m'", " as ", "//", BODY, true},
    {"/editor/require", "npm", "a.js", "lib/m", "const {", "} = require(\"%m\");", ": ", "//", BODY,
     true},
    {"/editor/python", "pypi", "a.py", "lib.m", "from %m import (", ")", " as ", "#", "last = 1",
     true},
    {"/editor/python-bare", "pypi", "a.py", "lib.m", "from %m import ", "", " as ", "#", "last = 1",
     true},
    {"/editor/rust", "cargo", "a.rs", "lib::m", "use %m::{", "};", " as ", "//", "struct Last;",
     true},
    {"/editor/rust-tree", "cargo", "a.rs", "lib::{m", "use %m::{", "}};", " as ", "//",
     "struct Last;", true},
    {"/editor/java", "maven", "A.java", "lib.m", "import %m.", ";", NULL, "//", BODY},
    {"/editor/kotlin", "maven", "A.kt", "lib.m", "import %m.", "", " as ", "//", BODY},
};

typedef struct {
    const struct Case *row;
    GRand *random;
    GString *text;
    GPtrArray *sites;
    GPtrArray *expected; /* "MODULE NAME LOCAL" */
    const char *newline;
    unsigned comments;
} Round;

static bool sometimes(const Round *round)
{
    return g_rand_int_range(round->random, 0, 3) == 0;
}

static char *module_name(const Round *round, int number)
{
    GString *name = g_string_new(round->row->module);
    g_string_replace(name, "{", "", 0);
    g_string_append_printf(name, "%d", number);
    return g_string_free(name, false);
}

static void append_form(const Round *round, const char *form, int module)
{
    g_autoptr(GString) text = g_string_new(form);
    g_autofree char *written = g_strdup_printf("%s%d", round->row->module, module);
    g_string_replace(text, "%m", written, 1);
    g_string_append(round->text, text->str);
}

static void end_line(Round *round, bool may_comment)
{
    if (may_comment && sometimes(round))
        g_string_append_printf(round->text, "  %s note%u", round->row->comment, round->comments++);
    g_string_append(round->text, round->newline);
}

static void append_name(Round *round, int module, unsigned number)
{
    const int home = sometimes(round) ? g_rand_int_range(round->random, 0, MODULES + 1) : module;
    g_autofree char *name = g_strdup_printf("Name%u", number);
    g_autofree char *local =
        g_strconcat(round->row->joiner != NULL && sometimes(round) ? "My" : "", name, NULL);
    g_autofree char *target = module_name(round, home);
    g_ptr_array_add(round->expected, g_strjoin(" ", target, name, local, NULL));
    UwSite *site = uw_sites_add(round->sites, round->row->path);
    site->span = (UwSpan){round->text->len, round->text->len + strlen(name)};
    site->symbol = g_strdup(name);
    site->replacement = home != module ? g_strdup(name) : NULL;
    site->home = home != module ? g_strdup(target) : NULL;
    g_string_append(round->text, name);
    if (strcmp(local, name) != 0)
        g_string_append_printf(round->text, "%s%s", round->row->joiner, local);
}

static unsigned append_statement(Round *round, unsigned number)
{
    const struct Case *row = round->row;
    const int module = g_rand_int_range(round->random, 0, MODULES);
    const bool has_brackets = row->has_lists && *row->close != '\0';
    const bool is_tall = has_brackets && sometimes(round);
    /* A comment inside a tree whose every leaf leaves has nowhere to stay. */
    const bool may_comment = strchr(row->module, '{') == NULL;
    append_form(round, row->open, module);
    for (bool goes_on = true; goes_on;) {
        if (is_tall) {
            end_line(round, may_comment);
            g_string_append_c(round->text, '\t');
        }
        append_name(round, module, number++);
        goes_on = row->has_lists && !sometimes(round);
        if (goes_on || (has_brackets && sometimes(round)))
            g_string_append(round->text, is_tall || !goes_on ? "," : ", ");
    }
    if (is_tall)
        end_line(round, may_comment);
    append_form(round, row->close, module);
    end_line(round, true);
    return number;
}

static char *list_imports(const UwLanguageOps *language, const char *path, const char *text)
{
    g_autoptr(GBytes) bytes = uw_text_bytes(text);
    g_autoptr(UwSourceFile) file = uw_source_file_read(language, path, bytes, "", NULL);
    g_assert_nonnull(file);
    g_autoptr(UwEditPlan) plan = uw_edit_plan_new(file);
    g_autoptr(GPtrArray) found = uw_strings_new();
    UW_EACH (const UwEntry, entry, plan->entries) {
        const unsigned parts = uw_entry_module_parts(entry);
        g_autofree char *name = uw_source_file_text(file, entry->item->parts[parts]);
        g_ptr_array_add(found, g_strjoin(" ", uw_entry_path(plan, entry, parts, false), name,
                                         entry->local, NULL));
    }
    uw_strings_sort(found);
    return uw_strings_join(found, "\n");
}

static void check_text(const Round *round, const char *text)
{
    g_assert_true(g_str_has_suffix(text, round->row->body));
    g_assert_cmpint(g_str_has_prefix(text, "\uFEFF"), ==,
                    g_str_has_prefix(round->text->str, "\uFEFF"));
    for (const char *end = text; (end = strchr(end, '\n')) != NULL; end++)
        g_assert_cmpint(end > text && end[-1] == '\r', ==, *round->newline == '\r');
    for (unsigned i = 0; i < round->comments; i++) {
        g_autofree char *comment = g_strdup_printf(" note%u%s", i, round->newline);
        g_assert_nonnull(strstr(text, comment));
    }
    UW_EACH (const UwSite, site, round->sites) {
        g_assert_cmpstr(site->declined, ==, NULL);
        g_assert_cmpint(site->edited, ==, site->replacement != NULL);
        const UwSpan span = site->moved.end > 0 ? site->moved : site->span;
        g_autofree char *there = g_strndup(text + span.start, span.end - span.start);
        g_assert_cmpstr(there, ==, site->symbol);
    }
}

static void play(Round *round, const UwEcosystem *ecosystem)
{
    const char *path = round->row->path;
    for (unsigned number = 0; number < NAMES;)
        number = append_statement(round, number);
    g_string_append(round->text, round->row->body);
    g_autoptr(UwTree) base = uw_test_tree(path, round->text->str);
    g_autoptr(UwTree) tree = uw_tree_new(base);
    g_autoptr(GPtrArray) edits = uw_edits_new();
    UwImpact impact = {.places = round->sites};
    const UwChange change = {.ecosystem = ecosystem};
    uw_rewrite_sites(tree, &change, &impact, edits);
    g_autofree char *text = uw_test_read(tree, path);
    g_test_message("%s\nbecame\n%s", round->text->str, text);
    check_text(round, text);
    uw_strings_sort(round->expected);
    g_autofree char *expected = uw_strings_join(round->expected, "\n");
    g_autofree char *found = list_imports(ecosystem->language, path, text);
    g_assert_cmpstr(found, ==, expected);

    uw_rewrite_sites(tree, &change, &impact, edits);
    g_autofree char *again = uw_test_read(tree, path);
    g_assert_cmpstr(again, ==, text);
}

/* One edit that does not parse takes all the others with it. */
static void spoil(const Round *round, const UwEcosystem *ecosystem)
{
    UW_EACH (UwSite, site, round->sites)
        site->edited = false;
    UwSite *last = round->sites->pdata[round->sites->len - 1];
    uw_set_string(&last->replacement, "((");
    g_autoptr(UwTree) base = uw_test_tree(round->row->path, round->text->str);
    g_autoptr(UwTree) tree = uw_tree_new(base);
    g_autoptr(GPtrArray) edits = uw_edits_new();
    uw_rewrite_sites(tree, &(UwChange){.ecosystem = ecosystem}, &(UwImpact){.places = round->sites},
                     edits);
    g_autofree char *text = uw_test_read(tree, round->row->path);
    g_assert_cmpstr(text, ==, round->text->str);
    g_assert_cmpuint(edits->len, ==, 0);
    UW_EACH (const UwSite, site, round->sites)
        g_assert_true(!site->edited && (site->replacement == NULL || site->declined != NULL));
}

static void check_case(const void *data)
{
    const struct Case *row = data;
    const UwEcosystem *const *ecosystem = uw_ecosystems;
    while (strcmp((*ecosystem)->name, row->ecosystem) != 0)
        ecosystem++;
    g_autoptr(GRand) random = uw_test_random();
    for (unsigned i = 0; i < ROUNDS; i++) {
        g_autoptr(GString) text = g_string_new(i % 5 == 0 ? "\uFEFF" : "");
        g_autoptr(GPtrArray) sites = uw_sites_new();
        g_autoptr(GPtrArray) expected = uw_strings_new();
        Round round = {row, random, text, sites, expected, i % 2 == 0 ? "\r\n" : "\n"};
        play(&round, *ecosystem);
        if (i % 10 == 0)
            spoil(&round, *ecosystem);
    }
}

UW_TEST_MAIN(cases, check_case)
