#include "core/lexicon.h"

#include <string.h>

/* Code that a project's tracer cannot follow is unproved, not exempt. */
static UwRoleRule other_code[] = {
    {"^(?!(docs?|examples?|demos?|samples?|\\.github)/"
     ").*\\.([cm]?[jt]sx?|py|rb|go|rs|java|kt|scala|"
     "groovy|php|cs|swift|exs?|lua|pl|c|cc|cpp|h|sh)$",
     UW_ROLE_SOURCE},
    {0},
};

UwRole uw_role_by_rules(UwRoleRule *rules, const char *path)
{
    for (UwRoleRule *rule = rules; rule->pattern != NULL; rule++) {
        if (g_once_init_enter(&rule->compiled))
            g_once_init_leave(&rule->compiled, g_regex_new(rule->pattern, G_REGEX_RAW, 0, NULL));
        if (g_regex_match(rule->compiled, path, 0, NULL))
            return rule->role;
    }
    return rules == other_code ? UW_ROLE_EXEMPT : uw_role_by_rules(other_code, path);
}

/* A node on the way down from the root. */
typedef struct {
    TSNode node;
    bool in_import;
} Level;

typedef struct {
    const UwSyntax *syntax;
    const UwLexicon *lexicon;
    GRegex *assertion;
    GArray *tokens;
    bool starts; /* the next token does */
} Lexer;

static UwTokenKind kind_of(const Lexer *lexer, TSNode node)
{
    const char *type = uw_syntax_type(node);
    if (g_strv_contains(lexer->lexicon->literals, type))
        return UW_TOKEN_VALUE;
    if (strstr(type, "identifier") != NULL) {
        g_autofree char *name = uw_syntax_text(lexer->syntax, node);
        return g_regex_match(lexer->assertion, name, 0, NULL) ? UW_TOKEN_VALUE : UW_TOKEN_NAME;
    }
    bool is_bracket = type[strspn(type, "()[]{},;.:`$")] == '\0';
    const char *const *markers = lexer->lexicon->markers;
    return is_bracket || (markers != NULL && g_strv_contains(markers, type)) ? UW_TOKEN_PUNCTUATION
                                                                             : UW_TOKEN_OTHER;
}

/* Returns whether to go on into the node's children. */
static bool visit(Lexer *lexer, const Level *level, TSNode parent, const char *field)
{
    TSNode node = level->node;
    const char *type = uw_syntax_type(node);
    UwSpan span = uw_syntax_span(node);
    if (span.start == span.end || lexer->lexicon->is_erased(node, parent))
        return false;
    lexer->starts = lexer->starts || g_str_has_suffix(type, "_statement") ||
                    g_str_has_suffix(type, "_declaration") || g_strcmp0(field, "body") == 0;
    if (ts_node_child_count(node) > 0 && !g_strv_contains(lexer->lexicon->literals, type))
        return true;
    UwToken token = {span, ts_node_start_point(node).row + 1, kind_of(lexer, node),
                     level->in_import, lexer->starts};
    lexer->starts = lexer->starts && token.kind == UW_TOKEN_PUNCTUATION && *type != '}';
    g_array_append_val(lexer->tokens, token);
    return false;
}

/* With a cursor and a stack of its own, since a tree may be of any depth. */
static void walk(Lexer *lexer)
{
    g_autoptr(GArray) levels = g_array_new(FALSE, FALSE, sizeof(Level));
    Level level = {lexer->syntax->root};
    TSTreeCursor cursor = ts_tree_cursor_new(level.node);
    if (ts_tree_cursor_goto_first_child(&cursor))
        g_array_append_val(levels, level);
    while (levels->len > 0) {
        Level parent = g_array_index(levels, Level, levels->len - 1);
        level.node = ts_tree_cursor_current_node(&cursor);
        level.in_import = parent.in_import || lexer->lexicon->is_import(lexer->syntax, level.node);
        if (visit(lexer, &level, parent.node, ts_tree_cursor_current_field_name(&cursor)) &&
            ts_tree_cursor_goto_first_child(&cursor)) {
            g_array_append_val(levels, level);
            continue;
        }
        while (levels->len > 0 && !ts_tree_cursor_goto_next_sibling(&cursor)) {
            ts_tree_cursor_goto_parent(&cursor);
            g_array_set_size(levels, levels->len - 1);
        }
    }
    ts_tree_cursor_delete(&cursor);
}

GArray *uw_lexicon_read(const TSLanguage *grammar, const UwLexicon *lexicon, GBytes *text,
                        GError **error)
{
    g_autoptr(UwSyntax) syntax = uw_syntax_parse(grammar, text, error);
    if (syntax == NULL)
        return NULL;
    unsigned fault = uw_syntax_fault_line(syntax);
    if (fault > 0)
        return uw_fail_null(error, UW_ERROR_MALFORMED, NULL, "line %u does not parse", fault);
    g_autoptr(GRegex) assertion = g_regex_new(lexicon->assertion, G_REGEX_RAW, 0, NULL);
    Lexer lexer = {syntax, lexicon, assertion, g_array_new(FALSE, FALSE, sizeof(UwToken))};
    walk(&lexer);
    return lexer.tokens;
}
