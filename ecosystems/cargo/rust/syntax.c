#include "ecosystems/cargo/rust/syntax.h"

#include <string.h>

static bool add_segments(TSNode node, UwRustPath *path, unsigned depth)
{
    const char *type = uw_syntax_type(node);
    if (depth > 2 * UW_RUST_SEGMENT_LIMIT)
        return false;
    if (g_str_has_prefix(type, "scoped_")) {
        TSNode before = uw_syntax_field(node, "path");
        path->is_global |= ts_node_is_null(before);
        if (uw_syntax_is(before, "bracketed_type"))
            path->qualifier = uw_syntax_child(before, 0);
        else if (!ts_node_is_null(before) && !add_segments(before, path, depth + 1))
            return false;
        return add_segments(uw_syntax_field(node, "name"), path, depth + 1);
    }
    if (g_str_has_prefix(type, "generic_")) {
        if (!add_segments(uw_syntax_child(node, 0), path, depth + 1))
            return false;
        path->arguments[path->count - 1] = uw_syntax_find(node, "type_arguments");
        return true;
    }
    if (path->count == UW_RUST_SEGMENT_LIMIT ||
        !g_strv_contains(UW_STRV("identifier", "type_identifier", "self", "super", "crate",
                                 "primitive_type", "metavariable"),
                         type))
        return false;
    path->names[path->count++] = node;
    return true;
}

bool uw_rust_path(TSNode node, UwRustPath *path)
{
    return add_segments(node, path, 0);
}

char *uw_rust_name(const UwSyntax *syntax, TSNode node)
{
    char *name = uw_syntax_text(syntax, node);
    if (name != NULL && g_str_has_prefix(name, "r#"))
        memmove(name, name + 2, strlen(name) - 1);
    return name;
}

static bool walk_use(TSNode node, UwRustPath path, unsigned depth, UwRustUseFunc found, void *data)
{
    bool is_glob = uw_syntax_is(node, "use_wildcard");
    bool is_scoped = uw_syntax_is(node, "scoped_use_list");
    TSNode list = uw_syntax_is(node, "use_list") ? node : uw_syntax_field(node, "list");
    TSNode own = is_glob                                            ? uw_syntax_child(node, 0)
                 : is_scoped || uw_syntax_is(node, "use_as_clause") ? uw_syntax_field(node, "path")
                 : ts_node_is_null(list)                            ? node
                                                                    : (TSNode){0};
    bool names_prefix = uw_syntax_is(own, "self") && path.count > 0;
    if (depth > UW_RUST_SEGMENT_LIMIT ||
        (!ts_node_is_null(own) && !names_prefix && !uw_rust_path(own, &path)))
        return false;
    if (ts_node_is_null(list) && path.count > 0)
        found(&path, uw_syntax_field(node, "alias"), is_glob, data);
    bool is_whole = true;
    UW_SYNTAX_EACH (child, list)
        is_whole &= walk_use(child, path, depth + 1, found, data);
    return is_whole;
}

bool uw_rust_each_use(TSNode tree, UwRustUseFunc found, void *data)
{
    return walk_use(tree, (UwRustPath){0}, 0, found, data);
}

UwSyntax *uw_rust_reparse(const UwSyntax *syntax, UwSpan span, const char *open, const char *close)
{
    GString *text = g_string_new(open);
    g_string_append_len(text, (const char *)g_bytes_get_data(syntax->text, NULL) + span.start,
                        (gssize)(span.end - span.start));
    g_autoptr(GBytes) bytes = g_string_free_to_bytes(g_string_append(text, close));
    g_autoptr(UwSyntax) part = uw_syntax_parse(tree_sitter_rust(), bytes, NULL);
    return part != NULL && !ts_node_has_error(part->root) ? g_steal_pointer(&part) : NULL;
}

UwSpan uw_rust_inside(TSNode tokens)
{
    UwSpan span = uw_syntax_span(tokens);
    return span.end - span.start < 2 ? span : (UwSpan){span.start + 1, span.end - 1};
}

char *uw_rust_path_attribute(const char *attribute)
{
    for (const char *at = attribute; (at = strstr(at, "path")) != NULL; at++) {
        const char *start = at + 4 + strspn(at + 4, " \t\r\n=");
        if (*start == '"' && (at == attribute || strchr(" \t\n,[", at[-1]) != NULL) &&
            (g_str_has_prefix(attribute, "path") || g_str_has_prefix(attribute, "cfg_attr")))
            return g_strndup(start + 1, strcspn(start + 1, "\""));
    }
    return NULL;
}

UwRustWrapper uw_rust_wrapper(const char *name)
{
    if (g_strv_contains(UW_STRV("Box", "Arc", "Rc", "Pin", "Cow", "RefCell", "Ref", "RefMut",
                                "MutexGuard", "LazyLock", "LazyCell", "ManuallyDrop"),
                        name))
        return UW_RUST_POINTER;
    return g_strv_contains(UW_STRV("Option", "Result", "Vec", "VecDeque", "HashSet", "BTreeSet",
                                   "BinaryHeap", "Mutex", "Iterator", "IntoIterator",
                                   "ExactSizeIterator", "DoubleEndedIterator"),
                           name)
               ? UW_RUST_CONTAINER
               : UW_RUST_OTHER;
}

bool uw_rust_is_standard(const char *crate)
{
    return g_strv_contains(UW_STRV("std", "core", "alloc", "proc_macro"), crate);
}
