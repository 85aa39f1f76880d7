/* setup.py, without running it: the literals that can reach setup()'s lists of requirements, by
 * any branch. Whatever is computed is a gap. */
#include "core/syntax/source.h"
#include "ecosystems/pypi/formats.h"

#include <string.h>

#define COMPUTED                                                               \
    "the requirements here are computed, and only literal lists can be read; " \
    "write them out, or name their file under [tool.setuptools.dynamic]"

typedef struct {
    UwPypiFile *file;
    const UwSyntax *syntax;
    GHashTable *arguments, *variables; /* name to a GArray of the TSNode values that it is given */
    GHashTable *seen;                  /* the variables and nodes that have been read */
    TSNode setup;                      /* the arguments of the call */
    unsigned depth;
} Script;

static GHashTable *bindings_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref);
}

static void on_match(const UwMatch *match, void *data)
{
    Script *script = data;
    TSNode key = uw_match_node(match, "key"), value = uw_match_node(match, "value");
    if (ts_node_is_null(value)) {
        script->setup = uw_match_node(match, "setup");
        return;
    }
    GHashTable *bindings = ts_node_is_null(key) ? script->variables : script->arguments;
    g_autofree char *name = uw_syntax_text(
        script->syntax, ts_node_is_null(key) ? uw_match_node(match, "variable") : key);
    GArray *values = g_hash_table_lookup(bindings, name);
    if (values == NULL) {
        values = g_array_new(false, false, sizeof value);
        g_hash_table_insert(bindings, g_steal_pointer(&name), values);
    }
    g_array_append_val(values, value);
}

/* Appends what stands between a string's quotes, and widens `span` over it. */
static bool append_string(const Script *script, TSNode string, GString *out, UwSpan *span)
{
    if (!uw_syntax_is(string, "string") || uw_syntax_has(string, "interpolation"))
        return false;
    TSNode content = uw_syntax_find(string, "string_content");
    g_autofree char *text = uw_syntax_text(script->syntax, content);
    if (text != NULL) {
        *span = (UwSpan){out->len > 0 ? span->start : uw_syntax_span(content).start,
                         uw_syntax_span(content).end};
        g_string_append(out, text);
    }
    return true;
}

/* The text of a literal string, or of the variable that was given just that one; else NULL. */
static char *string_of(const Script *script, TSNode node, UwSpan *span)
{
    if (uw_syntax_is(node, "identifier")) {
        g_autofree char *name = uw_syntax_text(script->syntax, node);
        const GArray *values = g_hash_table_lookup(script->variables, name);
        if (values != NULL && values->len == 1)
            node = g_array_index(values, TSNode, 0);
    }
    g_autoptr(GString) out = g_string_new(NULL);
    bool literal = true;
    if (uw_syntax_is(node, "concatenated_string")) {
        UW_SYNTAX_EACH (part, node)
            literal = literal && append_string(script, part, out, span);
    } else {
        literal = append_string(script, node, out, span);
    }
    return literal ? g_strdup(out->str) : NULL;
}

static void read_value(Script *script, TSNode node, const char *section);

static bool read_string(Script *script, TSNode node, const char *section)
{
    UwSpan span = {0};
    g_autofree char *text = string_of(script, node, &span);
    if (text == NULL)
        return false;
    if (strlen(text) == span.end - span.start)
        uw_pypi_file_require_lines(script->file, text, span.start, section);
    else
        uw_pypi_file_require(script->file, text, span, section, UW_PYPI_REQUIRED);
    return true;
}

static bool read_children(Script *script, TSNode node, const char *section)
{
    UW_SYNTAX_EACH (child, node)
        read_value(script, child, section);
    return true;
}

static bool read_bindings(Script *script, const GArray *values, const char *section)
{
    if (values != NULL && g_hash_table_add(script->seen, (void *)values))
        for (unsigned i = 0; i < values->len; i++)
            read_value(script, g_array_index(values, TSNode, i), section);
    return values != NULL;
}

static bool read_variable(Script *script, TSNode node, const char *section)
{
    g_autofree char *name = uw_syntax_text(script->syntax, node);
    return read_bindings(script, g_hash_table_lookup(script->variables, name), section);
}

static bool read_sum(Script *script, TSNode node, const char *section)
{
    TSNode sign = uw_syntax_field(node, "operator");
    /* Strings that are added up make one requirement, not several. */
    bool of_strings = uw_syntax_is(uw_syntax_field(node, "left"), "string") ||
                      uw_syntax_is(uw_syntax_field(node, "right"), "string");
    return (uw_syntax_is(sign, "+") || uw_syntax_is(sign, "|")) && !of_strings &&
           read_children(script, node, section);
}

static bool read_choice(Script *script, TSNode node, const char *section)
{
    read_value(script, uw_syntax_child(node, 0), section);
    read_value(script, uw_syntax_child(node, 2), section);
    return true;
}

/* A member of extras_require, as `"name": [...]` or `name=[...]`. */
static bool read_extra(Script *script, TSNode node, const char *section)
{
    TSNode key = uw_syntax_child(node, 0);
    g_autofree char *name = uw_syntax_is(node, "pair") ? string_of(script, key, &(UwSpan){0})
                                                       : uw_syntax_text(script->syntax, key);
    read_value(script, uw_syntax_field(node, "value"),
               name != NULL ? uw_pypi_section("extra", name) : section);
    return true;
}

/* `extras["test"]` and `extras.values()` hold nothing that `extras` does not, if that is read. */
static bool read_part(Script *script, TSNode whole)
{
    g_autofree char *name =
        uw_syntax_is(whole, "identifier") ? uw_syntax_text(script->syntax, whole) : NULL;
    return name != NULL &&
           g_hash_table_contains(script->seen, g_hash_table_lookup(script->variables, name));
}

static bool read_subscript(Script *script, TSNode node, const char *section)
{
    (void)section;
    return read_part(script, uw_syntax_field(node, "value"));
}

static bool read_call(Script *script, TSNode node, const char *section)
{
    TSNode function = uw_syntax_field(node, "function");
    if (uw_syntax_equals(script->syntax, uw_syntax_field(function, "attribute"), "values"))
        return read_part(script, uw_syntax_field(function, "object"));
    for (const char *const *name = UW_STRV("dict", "list", "set", "sorted", "sum", "tuple"); *name;
         name++)
        if (uw_syntax_equals(script->syntax, function, *name)) {
            read_value(script, uw_syntax_field(node, "arguments"), section);
            return true;
        }
    return false;
}

static const struct {
    const char *type;
    bool (*read)(Script *script, TSNode node, const char *section);
} forms[] = {
    {"string", read_string},
    {"concatenated_string", read_string},
    {"list", read_children},
    {"tuple", read_children},
    {"set", read_children},
    {"dictionary", read_children},
    {"argument_list", read_children},
    {"expression_list", read_children},
    {"parenthesized_expression", read_children},
    {"list_splat", read_children},
    {"dictionary_splat", read_children},
    {"none", read_children},
    {"integer", read_children}, /* the position in insert() */
    {"pair", read_extra},
    {"keyword_argument", read_extra},
    {"identifier", read_variable},
    {"binary_operator", read_sum},
    {"conditional_expression", read_choice},
    {"subscript", read_subscript},
    {"call", read_call},
};

static void read_value(Script *script, TSNode node, const char *section)
{
    if (ts_node_is_null(node) || !g_hash_table_add(script->seen, (void *)node.id))
        return;
    size_t row = 0;
    while (row < G_N_ELEMENTS(forms) && !uw_syntax_is(node, forms[row].type))
        row++;
    script->depth++;
    if (row == G_N_ELEMENTS(forms) || script->depth > UW_NESTING_LIMIT ||
        !forms[row].read(script, node, section))
        uw_pypi_file_gap(script->file, uw_syntax_span(node).start, COMPUTED);
    script->depth--;
}

static void read_metadata(Script *script)
{
    UwPypiProject *project = script->file->project;
    const GArray *pythons = g_hash_table_lookup(script->arguments, "python_requires");
    g_autofree char *range =
        pythons ? string_of(script, g_array_index(pythons, TSNode, 0), &(UwSpan){0}) : NULL;
    uw_pypi_project_set_floor(project, range);
    UW_SYNTAX_EACH (argument, script->setup) {
        if (!project->name &&
            uw_syntax_equals(script->syntax, uw_syntax_field(argument, "name"), "name")) {
            g_autofree char *name =
                string_of(script, uw_syntax_field(argument, "value"), &(UwSpan){0});
            project->name = uw_pypi_keep_name(project->reader, name);
        }
    }
}

/* Whether `**arguments` is a dictionary that the script spells out. */
static bool is_spelt_out(const Script *script, TSNode splat)
{
    g_autofree char *name = uw_syntax_text(script->syntax, uw_syntax_child(splat, 0));
    const GArray *values = name != NULL ? g_hash_table_lookup(script->variables, name) : NULL;
    if (values == NULL)
        return false;
    TSNode value = g_array_index(values, TSNode, 0);
    bool literal = uw_syntax_is(value, "dictionary") ||
                   uw_syntax_equals(script->syntax, uw_syntax_field(value, "function"), "dict");
    for (unsigned i = 1; literal && i < values->len; i++)
        literal = !uw_syntax_is(g_array_index(values, TSNode, i), "argument_list");
    return literal;
}

static void read_requirements(Script *script)
{
    static const char *const lists[][2] = {
        {"install_requires", "dependencies"},
        {"extras_require", "extra"},
        {"tests_require", "dev"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        read_bindings(script, g_hash_table_lookup(script->arguments, lists[i][0]), lists[i][1]);
    TSNode splat = uw_syntax_find(script->setup, "dictionary_splat");
    if (!ts_node_is_null(splat) && !g_hash_table_contains(script->arguments, "install_requires") &&
        !is_spelt_out(script, splat))
        uw_pypi_file_gap(script->file, uw_syntax_span(splat).start, COMPUTED);
}

bool uw_pypi_read_setup_py(UwPypiProject *project, const char *path)
{
    g_auto(UwPypiFile) file = {0};
    if (!uw_pypi_file_open(&file, project, path, UW_MANIFEST_LIMIT))
        return false;
    g_autofree char *text = uw_text_dup(file.text);
    UwGaps *gaps = project->reader->reading->gaps;
    if (strlen(text) != g_bytes_get_size(file.text))
        uw_gaps_add(gaps, path, "it is not UTF-8 text; save it as UTF-8");
    /* Applications have modules of this name too. */
    if (!strstr(text, "setuptools") && !strstr(text, "distutils") && !strstr(text, "_require"))
        return false;
    g_autoptr(GError) error = NULL;
    g_autoptr(UwSyntax) syntax = uw_syntax_parse(tree_sitter_python(), file.text, &error);
    if (syntax == NULL) {
        uw_gaps_add_error(gaps, path, error);
        return false;
    }
    if (uw_syntax_fault_line(syntax) != 0)
        uw_gaps_add(gaps, path, "line %u: not valid Python, so requirements may be missing",
                    uw_syntax_fault_line(syntax));
    g_autoptr(GHashTable) arguments = bindings_new(), variables = bindings_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    Script script = {&file, syntax, arguments, variables, seen};
    uw_syntax_query(syntax, "ecosystems/pypi/data/setup.scm", on_match, &script);
    read_metadata(&script);
    read_requirements(&script);
    return !ts_node_is_null(script.setup) || project->entries->len > 0;
}
