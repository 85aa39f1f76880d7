#include "ecosystems/go/language/syntax.h"

#include "core/base/path.h"

#include <string.h>

GArray *uw_go_specs(TSNode declaration)
{
    TSNode first = uw_syntax_child(declaration, 0);
    return uw_syntax_children(g_str_has_suffix(uw_syntax_type(first), "_spec_list") ? first
                                                                                    : declaration);
}

GArray *uw_go_names(TSNode node)
{
    GArray *names = uw_syntax_children(node);
    unsigned count = 0;
    while (count < names->len && uw_syntax_is_any(g_array_index(names, TSNode, count),
                                                  UW_STRV("identifier", "field_identifier")))
        count++;
    return g_array_set_size(names, count);
}

GArray *uw_go_parameters(TSNode list)
{
    GArray *parameters = g_array_new(false, false, sizeof(UwGoParameter));
    if (!uw_syntax_is_any(list, UW_STRV("parameter_list", "type_parameter_list")))
        return g_array_append_vals(parameters, &(UwGoParameter){.type = list},
                                   !ts_node_is_null(list));
    UW_SYNTAX_EACH (group, list) {
        g_autoptr(GArray) names = uw_go_names(group);
        UwGoParameter parameter = {
            .type = uw_syntax_field(group, "type"),
            .is_variadic = uw_syntax_is(group, "variadic_parameter_declaration"),
        };
        for (unsigned i = 0; i < MAX(names->len, 1); i++) {
            parameter.name = i < names->len ? g_array_index(names, TSNode, i) : (TSNode){0};
            g_array_append_val(parameters, parameter);
        }
    }
    return parameters;
}

static TSNode without_pointer(TSNode type)
{
    while (uw_syntax_is_any(type, UW_STRV("pointer_type", "parenthesized_type")))
        type = uw_syntax_child(type, 0);
    return type;
}

TSNode uw_go_type_name(TSNode type)
{
    type = without_pointer(type);
    type = uw_syntax_is(type, "generic_type") ? uw_syntax_field(type, "type") : type;
    return uw_syntax_is(type, "qualified_type") ? uw_syntax_field(type, "name") : type;
}

TSNode uw_go_receiver_type(TSNode method)
{
    TSNode receiver = uw_syntax_child(uw_syntax_field(method, "receiver"), 0);
    return without_pointer(uw_syntax_field(receiver, "type"));
}

char *uw_go_import_path(const UwSyntax *syntax, TSNode spec)
{
    g_autofree char *quoted = uw_syntax_text(syntax, uw_syntax_field(spec, "path"));
    const size_t length = quoted != NULL ? strlen(quoted) : 0;
    return length >= 2 ? g_strndup(quoted + 1, length - 2) : g_strdup("");
}

char *uw_go_guess_name(const char *path)
{
    g_autofree char *stem = g_strdup(path);
    char *last = strrchr(stem, '/');
    if (last != NULL && last[1] == 'v' &&
        g_ascii_string_to_unsigned(last + 2, 10, 2, G_MAXUINT, NULL, NULL))
        *last = '\0';
    const char *name = uw_path_name(stem);
    name += g_str_has_prefix(name, "go-") || g_str_has_prefix(name, "go.") ? strlen("go-") : 0;
    return g_strndup(name, strcspn(name, ".-"));
}

const char *uw_go_constants_of_type(const char *name)
{
    if (g_strv_contains(UW_STRV("int", "int8", "int16", "int32", "int64", "uint", "uint8", "uint16",
                                "uint32", "uint64", "uintptr", "byte", "rune", "float32", "float64",
                                "complex64", "complex128"),
                        name))
        return "number";
    return strcmp(name, "string") == 0 ? "text" : strcmp(name, "bool") == 0 ? "truth" : NULL;
}

const char *uw_go_constants_of_literal(TSNode node)
{
    if (uw_syntax_is_any(node, UW_STRV("int_literal", "float_literal", "imaginary_literal",
                                       "rune_literal", "iota")))
        return "number";
    return g_str_has_suffix(uw_syntax_type(node), "_string_literal") ? "text"
           : uw_syntax_is_any(node, UW_STRV("true", "false"))        ? "truth"
                                                                     : NULL;
}

/* Those that packages often embed. */
static const struct {
    const char *type;
    const char *const *methods;
} standard_types[] = {
    {"", (const char *const[]){NULL}},
    {"error", UW_STRV("Error")},
    {"context.Context", UW_STRV("Deadline", "Done", "Err", "Value")},
    {"flag.Value", UW_STRV("Set", "String")},
    {"fmt.Stringer", UW_STRV("String")},
    {"io.Closer", UW_STRV("Close")},
    {"io.ReadCloser", UW_STRV("Read", "Close")},
    {"io.ReadWriteCloser", UW_STRV("Read", "Write", "Close")},
    {"io.ReadWriter", UW_STRV("Read", "Write")},
    {"io.Reader", UW_STRV("Read")},
    {"io.Seeker", UW_STRV("Seek")},
    {"io.WriteCloser", UW_STRV("Write", "Close")},
    {"io.Writer", UW_STRV("Write")},
    {"net/http.Handler", UW_STRV("ServeHTTP")},
    {"net/http.ResponseWriter", UW_STRV("Header", "Write", "WriteHeader")},
    {"net/http.RoundTripper", UW_STRV("RoundTrip")},
    {"sort.Interface", UW_STRV("Len", "Less", "Swap")},
    {"sync.Locker", UW_STRV("Lock", "Unlock")},
    {"sync.Mutex", UW_STRV("Lock", "TryLock", "Unlock")},
    {"sync.RWMutex",
     UW_STRV("Lock", "RLock", "RLocker", "RUnlock", "TryLock", "TryRLock", "Unlock")},
};

const char *const *uw_go_standard_methods(const char *type)
{
    for (size_t i = 0; i < G_N_ELEMENTS(standard_types); i++)
        if (strcmp(standard_types[i].type, type) == 0)
            return standard_types[i].methods;
    return NULL;
}
