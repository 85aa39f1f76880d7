#include "ecosystems/cargo/rust/lower.h"

#include "core/guarantee.h"

#include <string.h>

/* The macros that only print or compare their arguments. */
static const char *const printers[] = {"format",
                                       "print",
                                       "println",
                                       "eprint",
                                       "eprintln",
                                       "write",
                                       "writeln",
                                       "format_args",
                                       "panic",
                                       "unreachable",
                                       "todo",
                                       "assert",
                                       "assert_eq",
                                       "assert_ne",
                                       "debug_assert",
                                       "debug_assert_eq",
                                       "debug_assert_ne",
                                       "trace",
                                       "debug",
                                       "info",
                                       "warn",
                                       "error",
                                       NULL};

static const char *text_at(const UwRustPlace *place, size_t offset)
{
    return (const char *)g_bytes_get_data(place->syntax->text, NULL) + offset;
}

/* Parses a part of the source on its own, and points `inner` at it. NULL if it does not parse. */
static UwSyntax *reparse(const UwRustPlace *place, UwSpan span, const char *open, const char *close,
                         UwRustPlace *inner)
{
    UwSyntax *syntax = uw_rust_reparse(place->syntax, span, open, close);
    *inner = *place;
    inner->syntax = syntax;
    inner->offset += span.start - strlen(open);
    inner->depth += UW_RUST_DEPTH_LIMIT / 32; /* each level parses its text again */
    return syntax;
}

static UwTerm *accepted_by(const UwRustPlace *place, UwTerm *macro, TSNode at)
{
    return uw_rust_member(place, macro, UW_ROLE_TYPE, UW_RUST_ACCEPTED, at, UW_TERM_FOLLOWED);
}

static void rely_on_word(const UwRustPlace *place, UwTerm *accepted, TSNode token)
{
    if (!uw_syntax_is(token, "identifier") && !uw_syntax_is(token, "default"))
        return;
    g_autofree char *word = uw_syntax_text(place->syntax, token);
    uw_term_rely(accepted, word, uw_rust_span(place, token));
}

/* Which of the file's derives and attributes reads an attribute is not known. */
static void use_attribute_macro(const UwRustPlace *place, UwTerm *macro, TSNode at)
{
    uw_graph_escape(macro);
    uw_term_flow(accepted_by(place, macro, at), place->accepted);
}

/* Nothing tells whether the last name is a value's or a type's. */
static void lower_loose_path(const UwRustPlace *place, const UwRustPath *path, bool is_macro)
{
    bool is_variable =
        path->count == 1 && !g_ascii_isupper(*text_at(place, ts_node_start_byte(path->names[0])));
    UwMemberRole last = is_macro || is_variable ? UW_ROLE_VALUE : UW_ROLE_TYPE;
    for (UwMemberRole role = UW_ROLE_VALUE; path->count > 0 && role <= last; role++) {
        UwTerm *term = uw_rust_follow(place, path, path->count, role);
        if (term != NULL && term->kind == UW_TERM_MEMBER && !is_macro)
            term->flags |= UW_TERM_FOLLOWED;
        if (is_macro)
            use_attribute_macro(place, term, path->names[0]);
        else
            uw_graph_escape(term);
    }
}

typedef enum {
    AS_CODE,
    AS_ATTRIBUTE, /* strings may hold paths */
    AS_DERIVES,
} Reading;

static void scan(const UwRustPlace *outer, TSNode tokens, Reading reading);

static void scan_string(const UwRustPlace *place, TSNode string)
{
    UwSpan span = uw_syntax_span(uw_syntax_child(string, 0));
    UwRustPlace inner;
    g_autoptr(UwSyntax) syntax =
        memmem(text_at(place, span.start), span.end - span.start, "::", 2) != NULL
            ? reparse(place, span, "m!(", ");", &inner)
            : NULL;
    if (syntax != NULL)
        scan(&inner, syntax->root, AS_CODE);
}

static void scan(const UwRustPlace *outer, TSNode tokens, Reading reading)
{
    UwRustPlace place;
    if (!uw_rust_descend(outer, tokens, &place))
        return;
    UwRustPath path = {0};
    bool is_joined = false, is_member = false, derives = false;
    TSTreeCursor cursor = ts_tree_cursor_new(tokens);
    for (bool more = ts_tree_cursor_goto_first_child(&cursor); more;
         more = ts_tree_cursor_goto_next_sibling(&cursor)) {
        TSNode token = ts_tree_cursor_current_node(&cursor);
        bool is_name = ts_node_child_count(token) == 0 && !ts_node_is_missing(token) &&
                       (uw_syntax_is(token, "crate") || uw_syntax_is(token, "super") ||
                        uw_syntax_is(token, "self") || uw_syntax_is(token, "metavariable") ||
                        uw_syntax_is(token, "default") || uw_syntax_is(token, "gen") ||
                        g_str_has_suffix(uw_syntax_type(token), "identifier"));
        bool continues =
            is_name ? is_joined && path.count < UW_RUST_SEGMENT_LIMIT : uw_syntax_is(token, "::");
        if (!continues && path.count > 0) {
            /* After `name::`, a list or a glob may take anything from there. */
            if (is_joined)
                uw_graph_escape(uw_rust_follow(&place, &path, path.count, UW_ROLE_TYPE));
            else
                lower_loose_path(&place, &path, reading == AS_DERIVES || uw_syntax_is(token, "!"));
            path.count = 0;
        }
        if (is_name && reading == AS_ATTRIBUTE)
            rely_on_word(&place, place.accepted, token);
        if (is_name && !is_member)
            path.names[path.count++] = token;
        else if (reading == AS_ATTRIBUTE && uw_syntax_is(token, "string_literal"))
            scan_string(&place, token);
        else if (!g_str_has_suffix(uw_syntax_type(token), "_literal") && !ts_node_is_extra(token))
            scan(&place, token, derives ? AS_DERIVES : reading);
        is_joined = uw_syntax_is(token, "::");
        is_member = uw_syntax_is(token, ".");
        derives = is_name && uw_syntax_equals(place.syntax, token, "derive");
    }
    ts_tree_cursor_delete(&cursor);
    if (path.count > 0)
        lower_loose_path(&place, &path, true);
}

void uw_rust_lower_tokens(const UwRustPlace *place, TSNode tokens)
{
    scan(place, tokens, AS_CODE);
}

static UwTerm *lower_macro_name(const UwRustPlace *place, TSNode node)
{
    UwRustPlace items = *place;
    items.scope = place->items;
    return uw_rust_lower_path(&items, node, UW_ROLE_VALUE);
}

void uw_rust_lower_attribute(const UwRustPlace *place, TSNode node)
{
    TSNode attribute = uw_syntax_child(node, 0), path = uw_syntax_child(attribute, 0);
    g_autofree char *name = uw_syntax_text(place->syntax, path);
    if (name == NULL || g_strv_contains(UW_STRV("cfg", "doc", "allow", "warn", "deny", "forbid",
                                                "expect", "inline", "deprecated", "repr", "path"),
                                        name))
        return;
    use_attribute_macro(place, lower_macro_name(place, path), path);
    rely_on_word(place, place->accepted, path);
    scan(place, uw_syntax_field(attribute, "arguments"),
         strcmp(name, "derive") == 0 ? AS_DERIVES : AS_ATTRIBUTE);
}

static void lower_branches(const UwRustPlace *place, TSNode tokens)
{
    UW_SYNTAX_EACH (branch, tokens) {
        if (!uw_syntax_is(branch, "token_tree") ||
            *text_at(place, ts_node_start_byte(branch)) != '{')
            continue;
        UwRustPlace inner;
        g_autoptr(UwSyntax) syntax = reparse(place, uw_rust_inside(branch), "{", "\n}", &inner);
        if (syntax != NULL)
            uw_graph_escape(
                uw_rust_lower_list(&inner, uw_syntax_child(uw_syntax_child(syntax->root, 0), 0)));
        else
            scan(place, branch, AS_CODE);
    }
}

static UwTerm *lower_arguments(const UwRustPlace *place, TSNode list, const char *name)
{
    if (strcmp(name, "vec") == 0)
        return uw_rust_lower_value(place, list);
    bool prints = g_strv_contains(printers, name);
    UW_SYNTAX_EACH (argument, list) {
        bool is_named = uw_syntax_is(argument, "assignment_expression") &&
                        (prints || uw_syntax_is(uw_syntax_field(argument, "left"), "identifier"));
        UwTerm *value =
            uw_rust_lower_value(place, is_named ? uw_syntax_field(argument, "right") : argument);
        if (prints)
            uw_rust_use_traits(place, value, argument);
        else
            uw_graph_escape(value);
    }
    return NULL;
}

/* `matches!(value, pattern if guard)`. False if it does not parse. */
static bool lower_matches(const UwRustPlace *place, TSNode tokens)
{
    UwSpan span = uw_rust_inside(tokens), comma = uw_syntax_span(uw_syntax_find(tokens, ","));
    if (comma.end == 0)
        return false;
    UwRustPlace first, second;
    g_autoptr(UwSyntax) value =
        reparse(place, (UwSpan){span.start, comma.start}, "(", "\n);", &first);
    g_autoptr(UwSyntax) arms =
        reparse(place, (UwSpan){comma.end, span.end}, "match 0 {", "\n=> 0}", &second);
    if (value == NULL || arms == NULL)
        return false;
    TSNode match = uw_syntax_child(uw_syntax_child(arms->root, 0), 0);
    TSNode pattern = uw_syntax_field(uw_syntax_child(uw_syntax_field(match, "body"), 0), "pattern");
    second = uw_rust_enter(&second);
    uw_rust_bind(&second, uw_syntax_child(pattern, 0),
                 uw_rust_lower_value(&first, uw_syntax_child(uw_syntax_child(value->root, 0), 0)));
    uw_rust_lower_condition(&second, uw_syntax_field(pattern, "condition"));
    return true;
}

/* Arguments are read as expressions, else as statements or items, else as mere tokens. */
UwTerm *uw_rust_lower_macro(const UwRustPlace *place, TSNode node, bool is_kept)
{
    TSNode path = uw_syntax_field(node, "macro"), tokens = uw_syntax_find(node, "token_tree");
    TSNode last = uw_syntax_field(path, "name");
    last = ts_node_is_null(last) ? path : last;
    g_autofree char *name = uw_rust_name(place->syntax, last);
    if (name == NULL || ts_node_is_null(tokens))
        return NULL;
    UwTerm *macro = lower_macro_name(place, path);
    uw_graph_escape(macro);
    UwTerm *accepted = g_strv_contains(printers, name) ? NULL : accepted_by(place, macro, last);
    UW_SYNTAX_EACH (token, accepted != NULL ? tokens : (TSNode){0})
        rely_on_word(place, accepted, token);
    if (is_kept)
        uw_graph_escape(
            uw_rust_member(place, macro, UW_ROLE_TYPE, UW_RUST_CRATE, last, UW_TERM_FOLLOWED));
    /* An included file sees every name here. */
    if (strcmp(name, "include") == 0)
        uw_graph_escape(place->module);
    if (strcmp(name, "cfg_if") == 0) {
        lower_branches(place, tokens);
        return NULL;
    }
    UwRustPlace inner;
    UwSpan span = uw_rust_inside(tokens);
    bool is_test = strcmp(name, "matches") == 0;
    g_autoptr(UwSyntax) list = is_test ? NULL : reparse(place, span, "[", "\n];", &inner);
    if (list != NULL)
        return lower_arguments(&inner, uw_syntax_child(uw_syntax_child(list->root, 0), 0), name);
    g_autoptr(UwSyntax) block = reparse(place, span, "{", "\n}", &inner);
    if (block != NULL)
        uw_graph_escape(
            uw_rust_lower_list(&inner, uw_syntax_child(uw_syntax_child(block->root, 0), 0)));
    else if (!is_test || !lower_matches(place, tokens))
        scan(place, tokens, AS_CODE);
    return NULL;
}

/* Whether `cargo test` compiles a block with this text after its fence. */
static bool is_compiled(const char *info)
{
    g_auto(GStrv) words = g_strsplit_set(info, "`~, \t\r", 0);
    for (GStrv word = words; *word != NULL; word++)
        if (!g_strv_contains(UW_STRV("", "rust", "no_run", "should_panic", "test_harness"),
                             *word) &&
            !g_str_has_prefix(*word, "edition") && !g_str_has_prefix(*word, "ignore-"))
            return false;
    return true;
}

static void lower_example(const UwRustPlace *outer, GString *code, size_t start)
{
    g_string_append(code, "\n}");
    g_autoptr(GBytes) text = g_bytes_new(code->str, code->len);
    g_autoptr(UwSyntax) syntax = uw_syntax_parse(tree_sitter_rust(), text, NULL);
    if (syntax == NULL)
        return;
    UwRustPlace place = *outer;
    place.syntax = syntax;
    place.offset = start - 1;
    place.outer = outer;
    uw_rust_open_module(&place);
    uw_rust_lower_list(&place, syntax->root);
}

void uw_rust_lower_examples(const UwRustPlace *place)
{
    g_autofree char *text = uw_text_dup(place->syntax->text);
    g_autoptr(GString) code = g_string_new("");
    bool is_fenced = false;
    size_t start = 0;
    for (char *line = text + uw_text_mark_length(place->syntax->text), *end; *line != '\0';
         line = end) {
        end = line + strcspn(line, "\n");
        end += *end == '\n';
        char *body = line + strspn(line, " \t");
        if (!g_str_has_prefix(body, "///") && !g_str_has_prefix(body, "//!")) {
            is_fenced = false;
            continue;
        }
        body += 3 + strspn(body + 3, " \t");
        if (g_str_has_prefix(body, "```") || g_str_has_prefix(body, "~~~")) {
            g_autofree char *info = g_strndup(body, strcspn(body, "\n"));
            if (is_fenced && code->len > 0)
                lower_example(place, code, start);
            is_fenced = !is_fenced;
            g_string_assign(code, is_fenced && is_compiled(info) ? "{" : "");
            start = end - text;
        } else if (is_fenced && code->len > 0) {
            /* Marks become spaces, so that every name keeps its offset. */
            body += body[0] == '#' && g_ascii_isspace(body[1]);
            memset(line, ' ', body - line);
            g_string_append_len(code, line, end - line);
        }
    }
}
