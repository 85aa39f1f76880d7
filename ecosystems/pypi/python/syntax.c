#include "ecosystems/pypi/python/syntax.h"

#include <string.h>

static const char *start_of(const UwSyntax *syntax, TSNode node)
{
    return (const char *)g_bytes_get_data(syntax->text, NULL) + ts_node_start_byte(node);
}

bool uw_py_spells(const UwSyntax *syntax, TSNode node, const char *part)
{
    UwSpan span = uw_syntax_span(node);
    return span.end > span.start &&
           memmem(start_of(syntax, node), span.end - span.start, part, strlen(part)) != NULL;
}

TSNode uw_py_content(TSNode string)
{
    if (!uw_syntax_is(string, "string") || ts_node_named_child_count(string) != 3)
        return (TSNode){0};
    TSNode content = ts_node_named_child(string, 1);
    bool is_plain = uw_syntax_is(content, "string_content") && ts_node_child_count(content) == 0;
    return is_plain ? content : (TSNode){0};
}

char *uw_py_string(const UwSyntax *syntax, TSNode node)
{
    return uw_syntax_text(syntax, uw_py_content(node));
}

const char *uw_py_primitive(const UwSyntax *syntax, TSNode node)
{
    if (uw_syntax_is_any(node, UW_STRV("integer", "float")))
        return "number";
    if (uw_syntax_is_any(node, UW_STRV("true", "false")))
        return "boolean";
    if (!uw_syntax_is_any(node, UW_STRV("string", "concatenated_string")))
        return NULL;
    const char *prefix = start_of(syntax, node);
    return g_ascii_tolower(prefix[g_ascii_tolower(*prefix) == 'r']) == 'b' ? "bytes" : "string";
}

TSNode uw_py_last_name(TSNode node)
{
    if (uw_syntax_is(node, "type"))
        node = uw_syntax_child(node, 0);
    if (uw_syntax_is_any(node, UW_STRV("call", "subscript", "generic_type")))
        node = uw_syntax_child(node, 0);
    if (uw_syntax_is(node, "attribute"))
        return uw_syntax_field(node, "attribute");
    return uw_syntax_is(node, "identifier") ? node : (TSNode){0};
}

bool uw_py_is_named(const UwSyntax *syntax, TSNode node, const char *const *names)
{
    TSNode name = uw_py_last_name(node);
    for (; *names != NULL; names++)
        if (uw_syntax_equals(syntax, name, *names))
            return true;
    return false;
}

TSNode uw_py_keyword(const UwSyntax *syntax, TSNode call, const char *name)
{
    TSNode arguments =
        uw_syntax_field(call, uw_syntax_is(call, "call") ? "arguments" : "superclasses");
    UW_SYNTAX_EACH (argument, arguments)
        if (uw_syntax_is(argument, "keyword_argument") &&
            uw_syntax_equals(syntax, uw_syntax_field(argument, "name"), name))
            return uw_syntax_field(argument, "value");
    return (TSNode){0};
}

TSNode uw_py_argument(TSNode call, unsigned index)
{
    TSNode arguments = uw_syntax_field(call, "arguments");
    if (uw_syntax_is(arguments, "argument_list"))
        return uw_syntax_child(arguments, index);
    return index == 0 ? arguments : (TSNode){0};
}

TSNode uw_py_definition(TSNode node)
{
    return uw_syntax_is(node, "decorated_definition") ? uw_syntax_field(node, "definition") : node;
}

TSNode uw_py_decorator(const UwSyntax *syntax, TSNode node, const char *const *names)
{
    if (!uw_syntax_is(node, "decorated_definition"))
        return (TSNode){0};
    UW_SYNTAX_EACH (part, node)
        if (uw_syntax_is(part, "decorator") &&
            uw_py_is_named(syntax, uw_syntax_child(part, 0), names))
            return uw_syntax_child(part, 0);
    return (TSNode){0};
}

GArray *uw_py_subscripts(TSNode node)
{
    if (uw_syntax_is(node, "generic_type"))
        return uw_syntax_children(uw_syntax_child(node, 1));
    GArray *parts = uw_syntax_children(node);
    return parts->len > 0 ? g_array_remove_index(parts, 0) : parts;
}

bool uw_py_is_dotted(const char *text)
{
    bool starts = true;
    for (; text != NULL && *text != '\0'; starts = *text++ == '.')
        if (!g_ascii_isalpha(*text) && *text != '_' &&
            (starts || (*text != '.' && !g_ascii_isdigit(*text))))
            return false;
    return !starts;
}

char *uw_py_dotted(const UwSyntax *syntax, TSNode node)
{
    char *text = uw_syntax_text(syntax, node), *kept = text;
    if (text == NULL)
        return g_strdup("");
    for (const char *c = text; *c != '\0'; c++)
        if (!g_ascii_isspace(*c) && *c != '\\')
            *kept++ = *c;
    *kept = '\0';
    return text;
}

char *uw_py_join(const char *module, const char *name)
{
    return g_strconcat(module, *module == '\0' || g_str_has_suffix(module, ".") ? "" : ".", name,
                       NULL);
}

GArray *uw_py_parameters(TSNode function)
{
    GArray *parameters = g_array_new(false, false, sizeof(UwPyParameter));
    UwPyPassing passing = UW_PY_BY_POSITION | UW_PY_BY_NAME;
    UW_SYNTAX_EACH (node, uw_syntax_field(function, "parameters")) {
        UwPyParameter parameter = {node, .passing = passing};
        if (g_str_has_suffix(uw_syntax_type(node), "_parameter"))
            parameter = (UwPyParameter){uw_syntax_child(node, 0), uw_syntax_field(node, "type"),
                                        uw_syntax_field(node, "value"), passing};
        bool is_list = uw_syntax_is(parameter.name, "list_splat_pattern");
        if (is_list || uw_syntax_is(node, "keyword_separator"))
            passing = UW_PY_BY_NAME;
        if (is_list || uw_syntax_is(parameter.name, "dictionary_splat_pattern")) {
            parameter.name = uw_syntax_child(parameter.name, 0);
            parameter.passing = UW_PY_REST | (is_list ? UW_PY_BY_POSITION : UW_PY_BY_NAME);
        }
        for (size_t i = 0; uw_syntax_is(node, "positional_separator") && i < parameters->len; i++)
            g_array_index(parameters, UwPyParameter, i).passing = UW_PY_BY_POSITION;
        if (uw_syntax_is(parameter.name, "identifier"))
            g_array_append_val(parameters, parameter);
    }
    return parameters;
}
