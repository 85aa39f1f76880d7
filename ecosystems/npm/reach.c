#include "ecosystems/npm/reach.h"

#include "core/lexicon.h"

#include <string.h>

#define SCRIPT "\\.[cm]?[jt]sx?$"
#define TEST_FOLDER "(^|/)(tests?|specs?|e2e|__tests__|__mocks__)/"

/* The first that matches decides. */
static UwRoleRule roles[] = {
    {"^(docs?|examples?|demos?|samples?|\\.github)/|(^|/)(package(-lock)?\\.json|yarn\\.lock)$|"
     "\\.d\\.[cm]?ts$",
     UW_ROLE_EXEMPT},
    {"\\.snap(shot)?$|(^|/)(__snapshots__|tap-snapshots|__fixtures__)/|" TEST_FOLDER
     "(.*/)?(fixtures?|snapshots)/",
     UW_ROLE_EXPECTATION},
    {"(^|/)([jt]sconfig[^/]*\\.json|(jest|vitest|ava|eslint|xo)\\.(config|workspace)\\.[^/]+|"
     "\\.(mocharc|taprc|nycrc|c8rc|eslintrc|eslintignore)[^/]*|mocha\\.opts)$",
     UW_ROLE_SETTINGS},
    {"(" TEST_FOLDER ".*|[._-](test|spec)|(^|/)tests?(-[^/]*)?)" SCRIPT, UW_ROLE_TEST},
    {TEST_FOLDER, UW_ROLE_EXPECTATION},
    {SCRIPT "|\\.(vue|svelte|astro|coffee|sh|py|c|cc|cpp|h|rs|wasm)$|(^|/)bin/[^/.]+$",
     UW_ROLE_SOURCE},
    {0},
};

UwRole uw_npm_role(const char *path)
{
    return uw_role_by_rules(roles, path);
}

/* Nodes that leave nothing to run. */
static const char *const *const erased = UW_STRV(
    "comment", "html_comment", "hash_bang_line", "type_annotation", "type_arguments",
    "type_parameters", "type_alias_declaration", "interface_declaration", "ambient_declaration",
    "function_signature", "method_signature", "abstract_method_signature", "index_signature",
    "implements_clause", "accessibility_modifier", "override_modifier", "asserts_annotation",
    "type_predicate_annotation", "readonly");
static const char *const *const literals =
    UW_STRV("string", "string_fragment", "escape_sequence", "number", "regex", "true", "false",
            "null", "undefined", "jsx_text", "!");
/* Names whose replacement changes what a test asserts. */
#define ASSERTION                                                                               \
    "^(assert|expect|should|not|ok|is|true|false|truthy|falsy|pass|fail|same|has|like|rejects|" \
    "resolves|(to|not|doesNot)[A-Z]\\w*|\\w*([Ee]quals?|eql|[Tt]hrows?|[Mm]atch|Same)(Async)?)$"

static bool is_require(const UwSyntax *syntax, TSNode node)
{
    while (uw_syntax_is(node, "member_expression"))
        node = uw_syntax_field(node, "object");
    return uw_syntax_equals(syntax, uw_syntax_field(node, "function"), "require");
}

static bool is_import(const UwSyntax *syntax, TSNode node)
{
    if (uw_syntax_is(node, "lexical_declaration") || uw_syntax_is(node, "variable_declaration"))
        return ts_node_is_null(uw_syntax_child(node, 1)) &&
               is_require(syntax, uw_syntax_field(uw_syntax_child(node, 0), "value"));
    return uw_syntax_is(node, "import_statement") ||
           (uw_syntax_is(node, "variable_declarator") &&
            is_require(syntax, uw_syntax_field(node, "value")));
}

static bool is_erased(TSNode node, TSNode parent)
{
    const char *type = uw_syntax_type(node);
    if (uw_syntax_is(parent, "as_expression") || uw_syntax_is(parent, "satisfies_expression"))
        return ts_node_start_byte(node) > ts_node_start_byte(parent);
    if (uw_syntax_is(parent, "non_null_expression"))
        return g_str_equal(type, "!");
    if (g_str_has_prefix(type, "import_s") || g_str_has_prefix(type, "export_s"))
        return uw_syntax_has(node, "type") ||
               g_strv_contains(erased, uw_syntax_type(uw_syntax_field(node, "declaration")));
    return g_strv_contains(erased, type);
}

static const TSLanguage *grammar_for(const char *path)
{
    if (g_str_has_suffix(path, ".tsx"))
        return tree_sitter_tsx();
    if (g_regex_match_simple("\\.[cm]?ts$", path, G_REGEX_RAW, 0))
        return tree_sitter_typescript();
    return g_regex_match_simple(SCRIPT "|(^|/)[^/.]+$", path, G_REGEX_RAW, 0)
               ? tree_sitter_javascript()
               : NULL;
}

GArray *uw_npm_tokens(const char *path, GBytes *text, GError **error)
{
    const TSLanguage *grammar = grammar_for(path);
    if (grammar == NULL)
        return uw_fail_null(error, UW_ERROR_UNSUPPORTED, NULL, "it is no JavaScript or TypeScript");
    const UwLexicon lexicon = {literals, ASSERTION, NULL, is_erased, is_import};
    return uw_lexicon_read(grammar, &lexicon, text, error);
}

bool uw_npm_is_type_checked(GBytes *text, UwSpan span)
{
    g_autofree char *code = uw_text_dup(text);
    /* What `require` returns has the type `any`. */
    if (g_regex_match_simple("@ts-nocheck|(?m)^(?![ \\t]*import\\b).*\\brequire\\(", code,
                             G_REGEX_RAW, 0))
        return false;
    size_t start = span.start;
    for (int breaks = 0; start > 0 && breaks < 2; start--)
        breaks += code[start - 1] == '\n';
    code[span.end + strcspn(code + span.end, "\n")] = '\0';
    return !g_regex_match_simple("@ts-(ignore|expect-error)|\\bany\\b", code + start, G_REGEX_RAW,
                                 0);
}

static int utf16_length(const char *text, size_t length)
{
    int units = 0;
    for (size_t i = 0; i < length; i++) {
        unsigned char byte = (unsigned char)text[i];
        units += ((byte & 0xC0) != 0x80) + (byte >= 0xF0);
    }
    return units;
}

/* The probes from `*next` on that share a file. NULL if the text is not one that V8 sees as is. */
static json_t *describe_file(const UwWatch *watch, unsigned *next)
{
    const char *path = g_array_index(watch->probes, UwProbe, *next).file;
    g_autoptr(GBytes) text = uw_tree_read(watch->tree, path, UW_SOURCE_LIMIT, NULL);
    g_autoptr(UwLines) lines = text != NULL ? uw_lines_new(text) : NULL;
    g_autofree char *code = text != NULL ? uw_text_dup(text) : NULL;
    json_t *probes = json_array();
    for (; *next < watch->probes->len; ++*next) {
        const UwProbe *probe = &g_array_index(watch->probes, UwProbe, *next);
        if (!g_str_equal(probe->file, path))
            break;
        if (text == NULL)
            continue;
        unsigned line = uw_lines_position(lines, probe->offset).line;
        size_t start = MAX(uw_lines_span(lines, line).start, uw_text_mark_length(text));
        json_array_append_new(probes, json_pack("[iii]", (int)*next, (int)line - 1,
                                                utf16_length(code + start, probe->offset - start)));
    }
    return json_pack("{so so}", "probes", probes, "text", json_string(code));
}

json_t *uw_npm_probes(const UwWatch *watch)
{
    json_t *files = json_object();
    for (unsigned next = 0; watch->probes != NULL && next < watch->probes->len;) {
        const char *path = g_array_index(watch->probes, UwProbe, next).file;
        json_object_set_new(files, path, describe_file(watch, &next));
    }
    return files;
}
