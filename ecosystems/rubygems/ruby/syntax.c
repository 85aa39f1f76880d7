#include "ecosystems/rubygems/ruby/syntax.h"

#include "core/base/path.h"

#include <string.h>

bool uw_ruby_is_template(const char *path)
{
    return uw_path_has_extension(path, ".erb") || uw_path_has_extension(path, ".yml");
}

/* Copies the tag that starts at `at` to `code`, and returns where it ends. */
static size_t copy_tag(GBytes *text, size_t at, char *code)
{
    size_t size = 0;
    const char *bytes = g_bytes_get_data(text, &size);
    size_t start = at + 2;
    if (start >= size || bytes[start] == '%')
        return start;
    UwSpan closer = uw_text_find(text, (UwSpan){start, size}, "%>");
    if (closer.end == 0 && bytes[start] == '{')
        return size; /* a translation, as in "<%{count}s" */
    size_t end = closer.end > 0 ? closer.start : size;
    if (bytes[start] == '#')
        return end;
    while (start < end && (bytes[start] == '=' || bytes[start] == '-'))
        start++;
    memcpy(code + start, bytes + start, end - start);
    if (end > start && bytes[end - 1] == '-')
        code[end - 1] = ' ';
    if (end < size) /* only a new line ends a comment */
        code[end] = memchr(bytes + start, '#', end - start) != NULL ? '\n' : ';';
    return end;
}

static GBytes *code_of_template(GBytes *text)
{
    size_t size = 0;
    const char *bytes = g_bytes_get_data(text, &size);
    char *code = g_malloc(size + 1);
    for (size_t i = 0; i < size; i++)
        code[i] = bytes[i] == '\n' ? '\n' : ' ';
    for (UwSpan tag = {0}; (tag = uw_text_find(text, (UwSpan){tag.end, size}, "<%")).end > 0;)
        tag.end = copy_tag(text, tag.start, code);
    return g_bytes_new_take(code, size);
}

UwSyntax *uw_ruby_parse(const char *path, GBytes *text, GError **error)
{
    g_autoptr(GBytes) code = uw_ruby_is_template(path) ? code_of_template(text) : g_bytes_ref(text);
    return uw_syntax_parse(tree_sitter_ruby(), code, error);
}

UwSpan uw_ruby_name_span(TSNode node)
{
    UwSpan span = uw_syntax_span(node);
    if (uw_syntax_is(node, "simple_symbol"))
        return (UwSpan){span.start + 1, span.end};
    if (!g_strv_contains(UW_STRV("string", "delimited_symbol", "bare_string", "bare_symbol"),
                         uw_syntax_type(node)))
        return span;
    TSNode content = uw_syntax_child(node, 0);
    bool is_plain = ts_node_named_child_count(node) == 1 && uw_syntax_is(content, "string_content");
    return is_plain ? uw_syntax_span(content) : (UwSpan){0};
}

const char *uw_ruby_keep(GStringChunk *strings, const UwSyntax *syntax, UwSpan span)
{
    const char *bytes = g_bytes_get_data(syntax->text, NULL);
    if (span.start == span.end)
        return NULL;
    g_autofree char *text = g_strndup(bytes + span.start, span.end - span.start);
    return g_string_chunk_insert_const(strings, text);
}

const char *uw_ruby_word(GStringChunk *strings, const UwSyntax *syntax, TSNode node)
{
    bool is_word = g_strv_contains(UW_STRV("simple_symbol", "hash_key_symbol", "string",
                                           "delimited_symbol", "bare_string", "bare_symbol"),
                                   uw_syntax_type(node));
    return is_word ? uw_ruby_keep(strings, syntax, uw_ruby_name_span(node)) : NULL;
}

bool uw_ruby_is_constant(TSNode node)
{
    return uw_syntax_is(node, "constant") || uw_syntax_is(node, "scope_resolution");
}

TSNode uw_ruby_argument(TSNode call, unsigned index)
{
    return uw_syntax_child(uw_syntax_field(call, "arguments"), index);
}

TSNode uw_ruby_option(const UwSyntax *syntax, TSNode call, const char *key)
{
    g_autofree char *symbol = g_strconcat(":", key, NULL);
    UW_SYNTAX_EACH (pair, uw_syntax_field(call, "arguments"))
        if (uw_syntax_equals(syntax, uw_syntax_field(pair, "key"), key) ||
            uw_syntax_equals(syntax, uw_syntax_field(pair, "key"), symbol))
            return uw_syntax_field(pair, "value");
    return (TSNode){0};
}
