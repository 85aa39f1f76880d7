#include "ecosystems/pypi/reach.h"

#include "core/base/json.h"
#include "core/lexicon.h"

#include <string.h>

#define TEST_FOLDER "(^|/)(tests?|testing|\\w+_tests)/"
#define ASSERTION "^(assert\\w*|fail\\w*|raises|warns|approx|skip\\w*|xfail|expectedFailure)$"

static UwRoleRule roles[] = {
    {"^(docs?|examples?|demos?|samples?|\\.github)/|\\.pyi$|" TEST_FOLDER
     "[^/]*requirements[^/]*\\.(txt|in)$",
     UW_ROLE_EXEMPT},
    {"(^|/)(\\.?(pytest|mypy|ruff)\\.(ini|toml)|tox\\.ini|pyrightconfig\\.json|\\.flake8|"
     "\\.coveragerc)$",
     UW_ROLE_SETTINGS},
    {"\\.ambr$|(^|/)(__snapshots__|cassettes)/", UW_ROLE_EXPECTATION},
    {"(" TEST_FOLDER ".*|(^|/)(test[^/]*|conftest)|_test)\\.py$", UW_ROLE_TEST},
    {TEST_FOLDER, UW_ROLE_EXPECTATION},
    {"(^|/)setup\\.py$", UW_ROLE_EXEMPT},
    {"\\.(py|pyx|pxd|sh|c|cc|cpp|h|rs)$|(^|/)bin/[^/.]+$", UW_ROLE_SOURCE},
    {0},
};

UwRole uw_pypi_role(const char *path)
{
    return uw_role_by_rules(roles, path);
}

/* Annotations stay: they run, and libraries act on them. */
static bool is_erased(TSNode node, G_GNUC_UNUSED TSNode parent)
{
    bool is_docstring = uw_syntax_is(node, "expression_statement") &&
                        ts_node_named_child_count(node) == 1 &&
                        uw_syntax_is(uw_syntax_child(node, 0), "string") &&
                        !uw_syntax_has(uw_syntax_child(node, 0), "interpolation");
    return is_docstring || uw_syntax_is(node, "comment") || uw_syntax_is(node, "line_continuation");
}

static bool is_import(G_GNUC_UNUSED const UwSyntax *syntax, TSNode node)
{
    return uw_syntax_is(node, "import_statement") || uw_syntax_is(node, "import_from_statement");
}

static const UwLexicon lexicon = {
    .literals = UW_STRV("string_content", "integer", "float", "true", "false", "none", "assert",
                        "not", "==", "!=", "<", "<=", ">", ">=", "is", "is not", "not in"),
    .assertion = ASSERTION,
    .markers = UW_STRV("else", "finally", "@"),
    .is_erased = is_erased,
    .is_import = is_import,
};

GArray *uw_pypi_tokens(const char *path, GBytes *text, GError **error)
{
    if (!g_regex_match_simple("\\.py$|(^|/)[^/.]+$", path, G_REGEX_RAW, 0))
        return uw_fail_null(error, UW_ERROR_UNSUPPORTED, NULL, "it is no Python");
    return uw_lexicon_read(tree_sitter_python(), &lexicon, text, error);
}

/* Any value may be of the type `Any`, and nothing in the text tells. */
bool uw_pypi_is_type_checked(G_GNUC_UNUSED GBytes *text, G_GNUC_UNUSED UwSpan span)
{
    return false;
}

/* Adds the probes from `*next` on that share a file, with Python's columns, which count bytes. */
static void add_file(json_t *files, const UwWatch *watch, unsigned *next)
{
    const char *path = g_array_index(watch->probes, UwProbe, *next).file;
    g_autoptr(GBytes) text = uw_tree_read(watch->tree, path, UW_SOURCE_LIMIT, NULL);
    g_autoptr(UwLines) lines = text != NULL ? uw_lines_new(text) : NULL;
    json_t *probes = json_array();
    for (; *next < watch->probes->len; ++*next) {
        const UwProbe *probe = &g_array_index(watch->probes, UwProbe, *next);
        if (strcmp(probe->file, path) != 0)
            break;
        if (text == NULL)
            continue;
        unsigned line = uw_lines_position(lines, probe->offset).line;
        size_t start = MAX(uw_lines_span(lines, line).start, uw_text_mark_length(text));
        json_array_append_new(
            probes, json_pack("[iii]", (int)*next, (int)line, (int)(probe->offset - start)));
    }
    g_autofree char *whole = g_build_filename(UW_SANDBOX_TREE, path, NULL);
    json_object_set_new(files, whole, probes);
}

GBytes *uw_pypi_wants(const UwWatch *watch)
{
    json_t *files = json_object();
    for (unsigned next = 0; watch->probes != NULL && next < watch->probes->len;)
        add_file(files, watch, &next);
    /* JSON of nothing but strings and numbers is Python too. */
    g_autoptr(json_t) wants = json_pack("[oo]", uw_json_strings(watch->packages), files);
    g_autofree char *values = json_dumps(wants, JSON_COMPACT);
    g_autofree char *text = g_strdup_printf("PACKAGES, PROBES = %s\n", values);
    return uw_text_bytes(text);
}
