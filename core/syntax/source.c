#include "core/syntax/source.h"

#include "core/base/embedded.h"

#include <string.h>

#define PARSE_SECONDS 30

struct UwMatch {
    const TSQuery *query;
    TSQueryMatch match;
};

static const char *read_text(void *text, uint32_t offset, TSPoint point G_GNUC_UNUSED,
                             uint32_t *length)
{
    size_t size = 0;
    const char *bytes = g_bytes_get_data(text, &size);
    *length = offset < size ? size - offset : 0;
    return *length > 0 ? bytes + offset : "";
}

static bool is_late(TSParseState *state)
{
    return g_get_monotonic_time() > *(const gint64 *)state->payload;
}

UwSyntax *uw_syntax_parse(const TSLanguage *grammar, GBytes *text, GError **error)
{
    if (g_bytes_get_size(text) > UW_SOURCE_LIMIT)
        return uw_fail_null(error, UW_ERROR_LIMIT, NULL, "source of over %zu MiB is not parsed",
                            UW_SOURCE_LIMIT / UW_MIB);
    gint64 deadline = g_get_monotonic_time() + PARSE_SECONDS * G_TIME_SPAN_SECOND;
    TSParser *parser = ts_parser_new();
    ts_parser_set_language(parser, grammar);
    TSTree *tree = ts_parser_parse_with_options(
        parser, NULL, (TSInput){text, read_text, TSInputEncodingUTF8, NULL},
        (TSParseOptions){&deadline, is_late});
    ts_parser_delete(parser);
    if (tree == NULL)
        return uw_fail_null(error, UW_ERROR_LIMIT, NULL, "parsing took over %d seconds",
                            PARSE_SECONDS);
    UwSyntax *syntax = g_new(UwSyntax, 1);
    *syntax = (UwSyntax){g_bytes_ref(text), tree, ts_tree_root_node(tree)};
    return syntax;
}

void uw_syntax_free(UwSyntax *syntax)
{
    if (syntax == NULL)
        return;
    ts_tree_delete(syntax->tree);
    g_bytes_unref(syntax->text);
    g_free(syntax);
}

unsigned uw_syntax_fault_line(const UwSyntax *syntax)
{
    if (!ts_node_has_error(syntax->root))
        return 0;
    TSTreeCursor cursor = ts_tree_cursor_new(syntax->root);
    TSNode fault = syntax->root;
    while (ts_tree_cursor_goto_first_child(&cursor)) {
        while (!ts_node_has_error(ts_tree_cursor_current_node(&cursor)) &&
               ts_tree_cursor_goto_next_sibling(&cursor))
            continue;
        if (!ts_node_has_error(ts_tree_cursor_current_node(&cursor)))
            break;
        fault = ts_tree_cursor_current_node(&cursor);
    }
    ts_tree_cursor_delete(&cursor);
    return ts_node_start_point(fault).row + 1;
}

const char *uw_syntax_type(TSNode node)
{
    return ts_node_is_null(node) ? "" : ts_node_type(node);
}

bool uw_syntax_is(TSNode node, const char *type)
{
    return strcmp(uw_syntax_type(node), type) == 0;
}

bool uw_syntax_is_any(TSNode node, const char *const *types)
{
    return g_strv_contains(types, uw_syntax_type(node));
}

TSNode uw_syntax_field(TSNode node, const char *field)
{
    return ts_node_is_null(node) ? node : ts_node_child_by_field_name(node, field, strlen(field));
}

static bool is_meaningful(TSNode node)
{
    return ts_node_is_named(node) && (!ts_node_is_extra(node) || ts_node_is_error(node));
}

/* The child at `index` among those of `type`, or among the meaningful ones for NULL. */
static TSNode pick_child(TSNode node, const char *type, unsigned index)
{
    TSNode picked = {0};
    if (ts_node_is_null(node))
        return picked;
    TSTreeCursor cursor = ts_tree_cursor_new(node);
    for (bool more = ts_tree_cursor_goto_first_child(&cursor); more && ts_node_is_null(picked);
         more = ts_tree_cursor_goto_next_sibling(&cursor)) {
        TSNode child = ts_tree_cursor_current_node(&cursor);
        if ((type != NULL ? uw_syntax_is(child, type) : is_meaningful(child)) && index-- == 0)
            picked = child;
    }
    ts_tree_cursor_delete(&cursor);
    return picked;
}

TSNode uw_syntax_child(TSNode node, unsigned index)
{
    return pick_child(node, NULL, index);
}

TSNode uw_syntax_find(TSNode node, const char *type)
{
    return pick_child(node, type, 0);
}

bool uw_syntax_has(TSNode node, const char *type)
{
    return !ts_node_is_null(uw_syntax_find(node, type));
}

GArray *uw_syntax_children(TSNode node)
{
    GArray *children = g_array_sized_new(false, false, sizeof(TSNode), 4);
    if (ts_node_is_null(node) || ts_node_named_child_count(node) == 0)
        return children;
    TSTreeCursor cursor = ts_tree_cursor_new(node);
    for (bool more = ts_tree_cursor_goto_first_child(&cursor); more;
         more = ts_tree_cursor_goto_next_sibling(&cursor)) {
        TSNode child = ts_tree_cursor_current_node(&cursor);
        if (is_meaningful(child))
            g_array_append_val(children, child);
    }
    ts_tree_cursor_delete(&cursor);
    return children;
}

UwSpan uw_syntax_span(TSNode node)
{
    if (ts_node_is_null(node))
        return (UwSpan){0};
    return (UwSpan){ts_node_start_byte(node), ts_node_end_byte(node)};
}

char *uw_syntax_text(const UwSyntax *syntax, TSNode node)
{
    if (ts_node_is_null(node))
        return NULL;
    UwSpan span = uw_syntax_span(node);
    const char *bytes = g_bytes_get_data(syntax->text, NULL);
    return span.end > span.start ? g_strndup(bytes + span.start, span.end - span.start)
                                 : g_strdup("");
}

bool uw_syntax_equals(const UwSyntax *syntax, TSNode node, const char *text)
{
    UwSpan span = uw_syntax_span(node);
    size_t length = strlen(text);
    const char *bytes = g_bytes_get_data(syntax->text, NULL);
    return !ts_node_is_null(node) && span.end - span.start == length &&
           (length == 0 || memcmp(bytes + span.start, text, length) == 0);
}

/* Compiled queries live as long as the process. */
static const TSQuery *compile_query(const TSLanguage *grammar, const char *path)
{
    static GMutex lock;
    static GHashTable *queries;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    if (queries == NULL)
        queries = g_hash_table_new(g_str_hash, g_str_equal);
    g_autofree char *key = g_strdup_printf("%p %s", (const void *)grammar, path);
    TSQuery *query = g_hash_table_lookup(queries, key);
    if (query != NULL)
        return query;
    const char *text = uw_embedded(path);
    uint32_t offset = 0;
    TSQueryError fault = TSQueryErrorNone;
    query = ts_query_new(grammar, text, strlen(text), &offset, &fault);
    if (query == NULL)
        g_error("%s: invalid query at `%.40s`", path, text + offset);
    g_hash_table_insert(queries, g_steal_pointer(&key), query);
    return query;
}

TSNode uw_match_node(const UwMatch *match, const char *name)
{
    for (size_t i = 0; i < match->match.capture_count; i++) {
        uint32_t length = 0;
        const TSQueryCapture *capture = &match->match.captures[i];
        if (strcmp(ts_query_capture_name_for_id(match->query, capture->index, &length), name) == 0)
            return capture->node;
    }
    return (TSNode){0};
}

/* tree-sitter leaves predicates to its caller. Each is a name, a capture and strings, and holds
 * where the capture equals one of the strings. */
static bool predicates_hold(const UwSyntax *syntax, const UwMatch *match)
{
    uint32_t count = 0, length = 0;
    const TSQueryPredicateStep *steps =
        ts_query_predicates_for_pattern(match->query, match->match.pattern_index, &count);
    for (size_t i = 0; i < count; i++) {
        const char *name = ts_query_string_value_for_id(match->query, steps[i].value_id, &length);
        g_assert(g_strv_contains(UW_STRV("eq?", "any-of?"), name));
        TSNode node = uw_match_node(
            match, ts_query_capture_name_for_id(match->query, steps[i + 1].value_id, &length));
        bool holds = false;
        for (i += 2; steps[i].type != TSQueryPredicateStepTypeDone; i++) {
            g_assert(steps[i].type == TSQueryPredicateStepTypeString);
            holds |= uw_syntax_equals(
                syntax, node,
                ts_query_string_value_for_id(match->query, steps[i].value_id, &length));
        }
        if (!holds)
            return false;
    }
    return true;
}

void uw_syntax_query(const UwSyntax *syntax, const char *path, UwMatchFunc found, void *data)
{
    UwMatch match = {compile_query(ts_tree_language(syntax->tree), path)};
    TSQueryCursor *cursor = ts_query_cursor_new();
    ts_query_cursor_exec(cursor, match.query, syntax->root);
    while (ts_query_cursor_next_match(cursor, &match.match))
        if (predicates_hold(syntax, &match))
            found(&match, data);
    ts_query_cursor_delete(cursor);
}
