#include "ecosystems/rubygems/reach.h"

#include "core/base/embedded.h"
#include "core/lexicon.h"
#include "ecosystems/rubygems/value.h"

#include <string.h>

#define CODE "\\.(rb|rake|ru)$"
#define TEMPLATE "\\.(erb|haml|slim|jbuilder|builder|c|cc|cpp|h|rs)$"

UwRole uw_gem_role(const char *path)
{
    static UwRoleRule rules[] = {
        {"(^|/)(gems\\.rb$|vendor/cache/)|^(docs?|examples?|samples?|demos?)/", UW_ROLE_EXEMPT},
        {"(^|/"
         ")(\\.rspec(-local)?|[Rr]akefile(\\.rb)?|\\.simplecov|\\.(rubocop(_todo)?|standard)\\.yml|"
         "Steepfile|sorbet/config|\\.bundle/config|bin/(rails|rake|rspec))$",
         UW_ROLE_SETTINGS},
        {"(^|/)(spec|test|features)/.*" CODE "|_(spec|test)\\.rb$", UW_ROLE_TEST},
        {"(^|/)(spec|test|features)/(?!.*\\.md$)", UW_ROLE_EXPECTATION},
        {CODE "|" TEMPLATE "|^(exe|bin)/", UW_ROLE_SOURCE},
        {0},
    };
    return uw_role_by_rules(rules, path);
}

static bool is_comment(TSNode node, G_GNUC_UNUSED TSNode parent)
{
    return uw_syntax_is(node, "comment") || uw_syntax_is(node, "uninterpreted");
}

/* `require` is a call like any other, and is proved by running it. */
static bool is_import(G_GNUC_UNUSED const UwSyntax *syntax, G_GNUC_UNUSED TSNode node)
{
    return false;
}

GArray *uw_gem_tokens(const char *path, GBytes *text, GError **error)
{
    const UwLexicon lexicon = {
        .literals = UW_STRV("string_content", "heredoc_content", "escape_sequence", "integer",
                            "float", "character", "simple_symbol", "true", "false", "nil"),
        .assertion =
            "^(assert|refute|must|wont|be|have|raise|should)(_|$)|"
            "^(expect|is_expected|to|not_to|to_not|eq|eql|equal|match|include|skip|pending)$",
        .markers = UW_STRV("end", "do", "then", "else", "begin", "ensure", "|", "\"", "#{", "::"),
        .is_erased = is_comment,
        .is_import = is_import,
    };
    if (!g_regex_match_simple(CODE, path, G_REGEX_RAW, 0))
        return uw_fail_null(error, UW_ERROR_UNSUPPORTED, NULL, "it is not a Ruby file");
    GArray *tokens = uw_lexicon_read(tree_sitter_ruby(), &lexicon, text, error);
    /* The grammar does not mark statements, so every name of a new line is probed. */
    for (unsigned i = 0; tokens != NULL && i < tokens->len; i++) {
        UwToken *token = &g_array_index(tokens, UwToken, i);
        token->starts |= token->kind != UW_TOKEN_PUNCTUATION;
    }
    return tokens;
}

static bool is_among(TSNode node, const char *const *types)
{
    return g_strv_contains(types, uw_syntax_type(node));
}

static bool is_field(TSNode node, TSNode parent, const char *field)
{
    TSNode child = uw_syntax_field(parent, field);
    return !ts_node_is_null(child) && ts_node_eq(child, node);
}

/* Whether `node` may be passed over when `parent` runs, with no count to show it. */
static bool is_uncounted(TSNode node, TSNode parent)
{
    if (is_among(parent, UW_STRV("binary", "operator_assignment")))
        return is_field(node, parent, "right") &&
               is_among(uw_syntax_field(parent, "operator"),
                        UW_STRV("&&", "||", "and", "or", "&&=", "||="));
    if (is_among(parent, UW_STRV("optional_parameter", "keyword_parameter")))
        return is_field(node, parent, "value");
    if (uw_syntax_is(parent, "unary"))
        return uw_syntax_is(uw_syntax_field(parent, "operator"), "defined?");
    return is_field(node, parent, "handler") || uw_syntax_is(parent, "heredoc_body");
}

/* Lines are counted, so a statement must not owe its count to one that stands before it. */
static bool has_own_count(TSNode statement, TSNode parent)
{
    const unsigned row = ts_node_start_point(statement).row;
    TSNode earlier = ts_node_prev_named_sibling(statement);
    if (!ts_node_is_null(earlier) && ts_node_end_point(earlier).row == row)
        return false;
    TSNode clause = uw_syntax_is(parent, "then") ? ts_node_parent(parent) : parent;
    return !uw_syntax_is(clause, "rescue") || ts_node_start_point(clause).row != row;
}

/* The statement whose count speaks for `place`; the null node if none does. The head of a clause is
 * proved by its body, to which `place` then moves. */
static TSNode statement_of(TSNode *place)
{
    TSNode node = *place;
    for (int depth = 0; depth < UW_RUBY_DEPTH_LIMIT; depth++) {
        TSNode parent = ts_node_parent(node);
        if (ts_node_is_null(parent) || is_uncounted(node, parent))
            break;
        if (is_among(parent, UW_STRV("when", "in_clause", "rescue"))) {
            node = *place = uw_syntax_child(uw_syntax_field(parent, "body"), 0);
            if (ts_node_is_null(node))
                break;
            continue;
        }
        if (is_among(parent, UW_STRV("program", "body_statement", "block_body", "then", "else",
                                     "do", "begin", "ensure")))
            return has_own_count(node, parent) ? node : (TSNode){0};
        node = parent;
    }
    return (TSNode){0};
}

static void add_probe(GString *list, const UwSyntax *syntax, const UwProbe *probe, unsigned number)
{
    TSNode place =
        ts_node_descendant_for_byte_range(syntax->root, probe->offset, probe->offset + 1);
    TSNode statement = statement_of(&place);
    if (ts_node_is_null(statement))
        return;
    const TSPoint point = ts_node_start_point(place);
    const size_t mark = point.row == 0 ? uw_text_mark_length(syntax->text) : 0;
    g_string_append_printf(list, "%u\t%u\t%zu\t%u\t%u\t" UW_SANDBOX_TREE "/%s\n", number,
                           point.row + 1, point.column - MIN(mark, point.column),
                           ts_node_start_point(statement).row + 1,
                           ts_node_end_point(statement).row + 1, probe->file);
}

static void add_probes(GString *list, const UwWatch *watch)
{
    g_autoptr(UwSyntax) syntax = NULL;
    for (unsigned i = 0; watch->probes != NULL && i < watch->probes->len; i++) {
        const UwProbe *probe = &g_array_index(watch->probes, UwProbe, i);
        if (i == 0 || strcmp(probe->file, probe[-1].file) != 0) {
            g_autoptr(GBytes) text = uw_tree_read(watch->tree, probe->file, UW_SOURCE_LIMIT, NULL);
            g_clear_pointer(&syntax, uw_syntax_free);
            if (text != NULL && strpbrk(probe->file, "\t\n") == NULL)
                syntax = uw_syntax_parse(tree_sitter_ruby(), text, NULL);
        }
        if (syntax != NULL)
            add_probe(list, syntax, probe, i);
    }
}

static void put(UwTree *tree, const char *path, const char *text)
{
    g_autoptr(GBytes) bytes = uw_text_bytes(text);
    uw_tree_put(tree, path, bytes);
}

UwTree *uw_gem_helpers(const UwWatch *watch)
{
    g_autoptr(GString) list = g_string_new(NULL);
    UW_EACH (const char, name, watch->packages)
        g_string_append_printf(list, "%s\n", name);
    add_probes(list, watch);
    UwTree *helpers = uw_tree_new(NULL);
    put(helpers, "hook.rb", uw_embedded("ecosystems/rubygems/data/hook.rb"));
    put(helpers, "reach.rb", uw_embedded("ecosystems/rubygems/data/reach.rb"));
    if (list->len > 0)
        put(helpers, "watch", list->str);
    return helpers;
}
