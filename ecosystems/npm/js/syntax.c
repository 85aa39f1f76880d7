#include "ecosystems/npm/js/syntax.h"

#include <string.h>

/* Valid code that the grammars reject. Each first group is overwritten with text of the same
 * length for the parser alone, so nodes still have their own text. */
static const struct {
    const char *pattern;
    const char *fill; /* its last character repeats */
} masks[] = {
    {"\\b(import\\s*\\(\\s*[\"'][^\"'\\n]*[\"']\\s*(?:,\\s*\\{[^()]*\\}\\s*)?\\))"
     "\\s*\\.(?!\\s*(?:then|catch|finally)\\b)",
     "_"},
    {"\\bexport\\s+(type)\\s*\\*", " "},
    {"[<,]\\s*(in\\s+out|in|out)\\s+\\w+(?=\\s*[,>=]|\\s+extends\\b)", " "},
    {"[\\w)](<[^`;()\\n]*>)`", " "}, /* a tagged template's type arguments */
    {"(&)\\w+=", "_"},               /* in the URL of a JSX attribute */
    {"(\\x00)", "_"},
    {"\\](\\? ):", " ?"},
    /* A generic signature after a member that has no semicolon. */
    {"[\\w>\\])]\\r?\\n(?:\\s*+/\\*(?:[^*]++|\\*(?!/))*+\\*/)?\\s*([ \\t])<\\w[^\\n]*>\\s*\\(",
     ";"},
    {"(?m)^[ \\t]+(global)\\s*\\{", " "},
    {"\\bexport\\s+(default function)\\s*[(<]", "function _"},
};

static GBytes *mask(GBytes *text)
{
    char *copy = uw_text_dup(text);
    size_t size = g_bytes_get_size(text);
    for (size_t i = 0; i < G_N_ELEMENTS(masks); i++) {
        static GRegex *compiled[G_N_ELEMENTS(masks)];
        if (g_once_init_enter(&compiled[i]))
            g_once_init_leave(&compiled[i], g_regex_new(masks[i].pattern, G_REGEX_RAW, 0, NULL));
        g_autoptr(GMatchInfo) match = NULL;
        size_t last = strlen(masks[i].fill) - 1;
        g_regex_match_full(compiled[i], g_bytes_get_data(text, NULL), size, 0, 0, &match, NULL);
        for (; g_match_info_matches(match); g_match_info_next(match, NULL)) {
            int start = 0, end = 0;
            g_match_info_fetch_pos(match, 1, &start, &end);
            for (int at = start; at < end; at++)
                if (copy[at] != '\n')
                    copy[at] = masks[i].fill[MIN((size_t)(at - start), last)];
        }
    }
    return g_bytes_new_take(copy, size);
}

static UwSyntax *parse_masked(const TSLanguage *grammar, GBytes *text, GError **error)
{
    g_autoptr(GBytes) masked = mask(text);
    UwSyntax *syntax = uw_syntax_parse(grammar, masked, error);
    if (syntax != NULL) {
        g_bytes_unref(syntax->text);
        syntax->text = g_bytes_ref(text);
    }
    return syntax;
}

UwSyntax *uw_js_parse(const char *path, GBytes *text, GError **error)
{
    bool is_typed = uw_js_is_typescript(path);
    const TSLanguage *typed =
        is_typed && !g_str_has_suffix(path, "x") ? tree_sitter_typescript() : tree_sitter_tsx();
    /* Recovering from a fault is slow, and generated declarations are full of this one. */
    size_t size = 0;
    const char *bytes = g_bytes_get_data(text, &size);
    if (uw_js_is_declarations(path) && size > 0 && memmem(bytes, size, "import(", 7) != NULL)
        return parse_masked(typed, text, error);
    g_autoptr(UwSyntax) plain =
        uw_syntax_parse(is_typed ? typed : tree_sitter_javascript(), text, error);
    if (plain == NULL || !ts_node_has_error(plain->root))
        return g_steal_pointer(&plain);
    /* JavaScript with Flow's annotations mostly parses as TSX. */
    g_autoptr(UwSyntax) second = parse_masked(typed, text, NULL);
    if (second == NULL || (!is_typed && ts_node_has_error(second->root)))
        return g_steal_pointer(&plain);

    return g_steal_pointer(&second);
}

bool uw_js_has_suffix(const char *path, const char *const *suffixes)
{
    for (; *suffixes != NULL; suffixes++)
        if (g_str_has_suffix(path, *suffixes))
            return true;
    return false;
}

bool uw_js_is_typescript(const char *path)
{
    return uw_js_has_suffix(path, UW_STRV(".ts", ".tsx", ".mts", ".cts"));
}

bool uw_js_is_declarations(const char *path)
{
    return uw_js_has_suffix(path, UW_STRV(".d.ts", ".d.mts", ".d.cts"));
}

bool uw_js_is_function(TSNode node)
{
    return uw_syntax_is_any(node, UW_STRV("arrow_function", "function_expression",
                                          "function_declaration", "method_definition",
                                          "generator_function", "generator_function_declaration"));
}

TSNode uw_js_unwrap(TSNode node)
{
    while (uw_syntax_is(node, "parenthesized_expression"))
        node = uw_syntax_child(node, 0);
    return node;
}

char *uw_js_string(const UwSyntax *syntax, TSNode node)
{
    if (!uw_syntax_is_any(node, UW_STRV("string", "template_string")) ||
        uw_syntax_has(node, "template_substitution") || uw_syntax_has(node, "escape_sequence"))
        return NULL;
    UwSpan span = uw_syntax_span(node);
    const char *bytes = g_bytes_get_data(syntax->text, NULL);
    return g_strndup(bytes + span.start + 1, MAX(span.end - span.start, 2) - 2);
}

char *uw_js_key(const UwSyntax *syntax, TSNode node)
{
    if (uw_syntax_is(node, "computed_property_name"))
        return uw_js_string(syntax, uw_syntax_child(node, 0));
    return uw_syntax_is(node, "string") ? uw_js_string(syntax, node) : uw_syntax_text(syntax, node);
}

char *uw_js_imported_type(const UwSyntax *syntax, TSNode node)
{
    if (uw_syntax_is(uw_syntax_field(node, "function"), "import"))
        return uw_js_string(syntax, uw_syntax_child(uw_syntax_field(node, "arguments"), 0));
    g_autofree char *masked =
        uw_syntax_is(node, "identifier") ? uw_syntax_text(syntax, node) : NULL;
    const char *quote = masked != NULL ? strpbrk(masked, "\"'") : NULL;
    return quote != NULL ? g_strndup(quote + 1, strcspn(quote + 1, "\"'")) : NULL;
}

bool uw_js_exports_default(const UwSyntax *syntax, TSNode statement)
{
    const char *bytes = g_bytes_get_data(syntax->text, NULL);
    UwSpan span = uw_syntax_span(uw_syntax_field(statement, "declaration"));
    bool is_masked = span.end - span.start > 8 && memcmp(bytes + span.start, "default ", 8) == 0;
    return is_masked || uw_syntax_has(statement, "default");
}

TSNode uw_js_member_name(TSNode member)
{
    return uw_syntax_field(member, uw_syntax_is(member, "field_definition") ? "property"
                                   : uw_syntax_is(member, "pair")           ? "key"
                                                                            : "name");
}

TSNode uw_js_superclass(TSNode class)
{
    TSNode first = uw_syntax_child(uw_syntax_find(class, "class_heritage"), 0);
    return uw_syntax_is_any(first, UW_STRV("extends_clause", "implements_clause"))
               ? uw_syntax_field(first, "value")
               : first;
}

GArray *uw_js_parameters(TSNode function)
{
    GArray *parameters = uw_syntax_children(uw_syntax_field(function, "parameters"));
    TSNode only = uw_syntax_field(function, "parameter");
    if (!ts_node_is_null(only))
        g_array_append_val(parameters, only);
    if (parameters->len > 0 &&
        uw_syntax_is(uw_js_parameter_pattern(g_array_index(parameters, TSNode, 0)), "this"))
        g_array_remove_index(parameters, 0);
    return parameters;
}

TSNode uw_js_parameter_pattern(TSNode parameter)
{
    if (uw_syntax_is_any(parameter, UW_STRV("required_parameter", "optional_parameter")))
        return uw_syntax_field(parameter, "pattern");
    return uw_syntax_is(parameter, "assignment_pattern") ? uw_syntax_field(parameter, "left")
                                                         : parameter;
}

bool uw_js_is_module_exports(const UwSyntax *syntax, TSNode node)
{
    if (!uw_syntax_equals(syntax, uw_syntax_field(node, "object"), "module"))
        return false;
    g_autofree char *key = uw_js_string(syntax, uw_syntax_field(node, "index"));
    return uw_syntax_equals(syntax, uw_syntax_field(node, "property"), "exports") ||
           g_strcmp0(key, "exports") == 0;
}
