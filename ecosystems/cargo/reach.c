#include "ecosystems/cargo/reach.h"

#include "core/lexicon.h"
#include "core/syntax/node.h"

#include <string.h>

#define TEST_FILE "(^|/)(tests?/|(\\w+_)?tests?\\.rs$)"

static UwRoleRule roles[] = {
    {"^(docs?|examples|benches|fuzz|vendor|\\.github)/|(^|/)Cargo\\.(toml|lock)$", UW_ROLE_EXEMPT},
    {"(^|/)(\\.cargo/config(\\.toml)?|rust-toolchain(\\.toml)?|Makefile|justfile)$",
     UW_ROLE_SETTINGS},
    /* Any file may hold tests. Its tokens are values only inside them. */
    {"\\.rs$", UW_ROLE_TEST},
    {"(^|/)(tests?|snapshots|fixtures)/|\\.(snap|stderr|stdout)$", UW_ROLE_EXPECTATION},
    {"\\.(c|cc|cpp|h|s|S|sh)$", UW_ROLE_SOURCE},
    {0},
};

UwRole uw_cargo_role(const char *path)
{
    return uw_role_by_rules(roles, path);
}

static bool is_erased(TSNode node, G_GNUC_UNUSED TSNode parent)
{
    return g_str_has_suffix(uw_syntax_type(node), "_comment");
}

static bool is_import(G_GNUC_UNUSED const UwSyntax *syntax, TSNode node)
{
    return uw_syntax_is(node, "use_declaration") || uw_syntax_is(node, "extern_crate_declaration");
}

static const UwLexicon lexicon = {
    .literals = UW_STRV("string_literal", "raw_string_literal", "char_literal", "integer_literal",
                        "float_literal", "boolean_literal", "!", "==", "!="),
    .assertion = "assert|^(is_(ok|err|some|none)|unwrap_err|expect_err|should_panic|None|Err)$",
    .markers = UW_STRV("else", "::", "=>"),
    .is_erased = is_erased,
    .is_import = is_import,
};

static bool matches(const UwSyntax *syntax, TSNode node, const char *pattern)
{
    g_autofree char *text = uw_syntax_text(syntax, node);
    return g_regex_match_simple(pattern, text, G_REGEX_RAW, 0);
}

/* Adds, in order, the span of each item that an attribute makes a test or keeps for tests. */
static void find_tests(const UwSyntax *syntax, TSNode list, int depth, GArray *spans)
{
    bool is_test = false;
    UW_SYNTAX_EACH (item, list) {
        if (uw_syntax_is(item, "attribute_item")) {
            is_test |= matches(syntax, item, "(?<!not\\()\\b(rs)?test(_case)?\\b");
            if (!is_test)
                continue;
        }
        const UwSpan span = uw_syntax_span(item);
        if (is_test)
            g_array_append_val(spans, span);
        else if (uw_syntax_is(item, "mod_item") && depth < UW_NESTING_LIMIT)
            find_tests(syntax, uw_syntax_field(item, "body"), depth + 1, spans);
        is_test &= uw_syntax_is(item, "attribute_item");
    }
}

/* A block's or an arm's value starts like a statement, and only a test's literals are its own. */
static void refine(GArray *tokens, GBytes *text, const GArray *tests)
{
    const char *code = g_bytes_get_data(text, NULL);
    unsigned test = 0;
    bool opens = false;
    for (unsigned i = 0; i < tokens->len; i++) {
        UwToken *token = &g_array_index(tokens, UwToken, i);
        while (test < tests->len && g_array_index(tests, UwSpan, test).end <= token->span.start)
            test++;
        if (token->kind == UW_TOKEN_VALUE &&
            (test == tests->len || g_array_index(tests, UwSpan, test).start > token->span.start))
            token->kind = UW_TOKEN_OTHER;
        token->starts |= opens;
        opens = token->kind == UW_TOKEN_PUNCTUATION &&
                (opens || strchr("{=", code[token->span.start]) != NULL);
    }
}

GArray *uw_cargo_tokens(const char *path, GBytes *text, GError **error)
{
    if (!g_str_has_suffix(path, ".rs"))
        return uw_fail_null(error, UW_ERROR_UNSUPPORTED, NULL, "it is not Rust");
    g_autoptr(GArray) tokens = uw_lexicon_read(tree_sitter_rust(), &lexicon, text, error);
    g_autoptr(UwSyntax) syntax = tokens ? uw_syntax_parse(tree_sitter_rust(), text, error) : NULL;
    if (syntax == NULL)
        return NULL;
    g_autoptr(GArray) tests = g_array_new(false, false, sizeof(UwSpan));
    if (g_regex_match_simple(TEST_FILE, path, G_REGEX_RAW, 0))
        g_array_append_vals(tests, &(UwSpan){0, g_bytes_get_size(text)}, 1);
    else
        find_tests(syntax, syntax->root, 0, tests);
    refine(tokens, text, tests);
    return g_steal_pointer(&tokens);
}

/* The compiler does not look at what a `cfg` leaves out, nor into a macro that nothing calls. */
bool uw_cargo_is_type_checked(GBytes *text, UwSpan span)
{
    g_autofree char *code = uw_text_dup(text);
    code[MIN(span.start, g_bytes_get_size(text))] = '\0';
    return !g_regex_match_simple("\\bcfg\\s*\\((?!test\\))|\\bmacro_rules\\b", code, G_REGEX_RAW,
                                 0);
}

/* Whether the compiler may have to evaluate `node`, which a mark would not let it. */
static bool is_constant(TSNode node)
{
    for (; !ts_node_is_null(node); node = ts_node_parent(node)) {
        const char *type = uw_syntax_type(node);
        if (g_str_equal(type, "closure_expression"))
            return false;
        if (g_str_equal(type, "function_item"))
            return uw_syntax_has(uw_syntax_find(node, "function_modifiers"), "const");
        if (g_strv_contains(UW_STRV("const_item", "static_item", "const_block", "array_type"),
                            type))
            return true;
    }
    return true;
}

static void mark_entry(UwTracing *tracing, TSNode block)
{
    const size_t end = uw_syntax_span(block).start + 1;
    if (uw_syntax_is(block, "block"))
        uw_tracing_mark(tracing, (UwSpan){end, end}, "", ";", "");
}

static void mark_expression(UwTracing *tracing, TSNode expression)
{
    uw_tracing_mark(tracing, uw_syntax_span(expression), "{", ";", "}");
}

/* An item does not run, and the mark must not come between a statement and its attributes. */
static void mark_statement(UwTracing *tracing, const UwSyntax *syntax, TSNode statement)
{
    if (g_regex_match_simple("_item$|^(use_declaration|macro_definition)$",
                             uw_syntax_type(statement), G_REGEX_RAW, 0))
        return;
    UwSpan span = uw_syntax_span(statement);
    for (TSNode at = ts_node_prev_named_sibling(statement);
         uw_syntax_is(at, "attribute_item") || is_erased(at, at);
         at = ts_node_prev_named_sibling(at)) {
        if (!uw_syntax_is(at, "attribute_item"))
            continue;
        if (matches(syntax, at, "\\bcfg"))
            return;
        span.start = uw_syntax_span(at).start;
    }
    uw_tracing_mark(tracing, span, "", ";", "");
}

/* A macro's arguments have no syntax of their own. These are the signs of a branch in them. */
static bool may_be_skipped(TSNode node, TSNode arguments)
{
    for (const char *const *sign = UW_STRV("{", "|", "||", "&&", "=>"); *sign != NULL; sign++) {
        TSNode found = uw_syntax_find(arguments, *sign);
        if (!ts_node_is_null(found) && ts_node_start_byte(found) < ts_node_start_byte(node))
            return true;
    }
    return false;
}

/* Whether `parent` decides if `node` runs. If so, marks what shows that it did, if anything can. */
static bool mark_within(UwTracing *tracing, const UwSyntax *syntax, TSNode node, TSNode parent)
{
    const char *type = uw_syntax_type(parent);
    const bool is_lazy = g_str_equal(type, "binary_expression") &&
                         (uw_syntax_has(parent, "&&") || uw_syntax_has(parent, "||")) &&
                         ts_node_eq(node, uw_syntax_field(parent, "right"));
    const bool is_body = g_str_equal(type, "closure_expression") &&
                         ts_node_eq(node, uw_syntax_field(parent, "body"));
    if (g_str_equal(type, "block") && ts_node_is_named(node) && !uw_syntax_is(node, "label"))
        mark_statement(tracing, syntax, node);
    else if (is_lazy || is_body)
        mark_expression(tracing, node);
    else if (g_str_equal(type, "match_arm"))
        mark_expression(tracing, uw_syntax_field(parent, "value"));
    else if (g_str_equal(type, "else_clause"))
        mark_entry(tracing, uw_syntax_field(node, "consequence"));
    else if (g_str_equal(type, "function_item"))
        mark_entry(tracing, uw_syntax_field(parent, "body"));
    else if (g_str_equal(type, "token_tree") || g_str_equal(type, "let_chain"))
        return may_be_skipped(node, parent);
    else
        return false;
    return true;
}

/* The function that `token` is in an attribute of, or else the token. */
static TSNode through_attribute(TSNode token)
{
    TSNode item = token;
    while (!ts_node_is_null(item) && !uw_syntax_is(item, "attribute_item"))
        item = ts_node_parent(item);
    while (uw_syntax_is(item, "attribute_item") || is_erased(item, item))
        item = ts_node_next_named_sibling(item);
    return uw_syntax_is(item, "function_item") ? uw_syntax_field(item, "name") : token;
}

static void locate(UwTracing *tracing, const UwSyntax *syntax, TSNode token)
{
    token = through_attribute(token);
    if (is_constant(token))
        return;
    for (TSNode parent; !ts_node_is_null(parent = ts_node_parent(token)); token = parent)
        if (mark_within(tracing, syntax, token, parent))
            return;
}

/* It works in any edition, and in a `no_std` crate too. */
static char *mark(G_GNUC_UNUSED unsigned file, unsigned number)
{
    return g_strdup_printf(
        "{ extern crate std as s; "
        "static RAN: s::sync::atomic::AtomicBool = s::sync::atomic::AtomicBool::new(false); "
        "if !RAN.swap(true, s::sync::atomic::Ordering::Relaxed) { "
        "let _ = s::fs::create_dir(\"" UW_TRACER_MARKS "/%u\"); } }",
        number);
}

const UwTracer uw_cargo_tracer = {".rs", tree_sitter_rust, locate, mark};
