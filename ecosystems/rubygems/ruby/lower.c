#include "ecosystems/rubygems/ruby/lower.h"

#include "core/guarantee.h"
#include "core/lowering.h"

#include <string.h>

const char *uw_ruby_name(UwRubyLowering at, TSNode node)
{
    return uw_ruby_keep(at.graph->strings, at.syntax, uw_ruby_name_span(node));
}

UwTerm *uw_ruby_object(UwRubyLowering at, UwTerm *outer, UwSpan span)
{
    return uw_graph_add(at.graph, (UwTerm){UW_TERM_OBJECT, .span = span, .of = outer});
}

UwTerm *uw_ruby_scope(UwRubyLowering at, UwTerm *outer, UwTerm *source)
{
    UwTerm *scope = uw_ruby_object(at, outer, (UwSpan){0});
    uw_scope_include(scope, source, false);
    return scope;
}

UwTerm *uw_ruby_member(UwRubyLowering at, UwTerm *of, const char *name, UwSpan span)
{
    if (name == NULL) {
        uw_graph_escape(of);
        return NULL;
    }
    bool is_universal = g_strv_contains(uw_ruby_universal_members, name);
    return uw_graph_add(at.graph,
                        (UwTerm){UW_TERM_MEMBER, UW_ROLE_VALUE, is_universal ? UW_TERM_FOLLOWED : 0,
                                 name, .span = span, .of = of});
}

UwTerm *uw_ruby_probe(UwTerm *of, const char *name, UwSpan span)
{
    const UwTerm member = {UW_TERM_MEMBER, UW_ROLE_VALUE, UW_TERM_FOLLOWED | UW_TERM_TENTATIVE,
                           name,           .span = span,  .of = of};
    return of != NULL ? uw_graph_add(of->graph, member) : NULL;
}

UwTerm *uw_ruby_field(UwTerm *object, const char *name, UwSpan span)
{
    UwTerm *field = uw_term_field(object, UW_ROLE_VALUE, name);
    if (!(field->flags & UW_TERM_DECLARED))
        field->span = span;
    field->flags |= UW_TERM_DECLARED;
    return field;
}

static UwTerm *join(UwRubyLowering at, TSNode node)
{
    return uw_graph_add(at.graph, (UwTerm){UW_TERM_JOIN, .span = uw_syntax_span(node)});
}

/* `outer` is NULL for a bare name. */
static UwTerm *constant(UwRubyLowering at, UwTerm *outer, UwSpan span)
{
    const char *name = uw_ruby_keep(at.graph->strings, at.syntax, span);
    const UwTerm bare = {UW_TERM_NAME, UW_ROLE_VALUE, UW_TERM_FOLLOWED,
                         name,         .span = span,  .of = at.constants};
    UwTerm *term = outer != NULL  ? uw_ruby_member(at, outer, name, span)
                   : name != NULL ? uw_graph_add(at.graph, bare)
                                  : NULL;
    if (term != NULL)
        term->flags |= UW_TERM_STATIC;
    return term;
}

static UwRubyLowering from_top(UwRubyLowering at)
{
    while (at.constants->of != NULL)
        at.constants = at.constants->of;
    return at;
}

static UwTerm *lower_constant(UwRubyLowering at, TSNode node)
{
    return constant(at, NULL, uw_syntax_span(node));
}

static UwTerm *lower_path(UwRubyLowering at, TSNode node)
{
    TSNode scope = uw_syntax_field(node, "scope"), name = uw_syntax_field(node, "name");
    if (ts_node_is_null(scope))
        return lower_constant(from_top(at), name);
    UwTerm *outer = uw_ruby_lower(at, scope);
    return outer != NULL ? constant(at, outer, uw_syntax_span(name)) : NULL;
}

UwTerm *uw_ruby_spelt_constant(UwRubyLowering at, TSNode string)
{
    const char *text = uw_ruby_word(at.graph->strings, at.syntax, string);
    size_t start = uw_ruby_name_span(string).start, length = 0;
    UwTerm *term = NULL;
    for (size_t i = 0; text != NULL && text[i += strspn(text + i, ":")] != '\0'; i += length) {
        length = strspn(text + i, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_");
        if (!g_ascii_isupper(text[i]))
            return NULL;
        term = constant(from_top(at), term, (UwSpan){start + i, start + i + length});
    }
    return term;
}

UwTerm *uw_ruby_local(UwRubyLowering at, const char *name)
{
    UwTerm *local = NULL;
    for (const UwTerm *scope = at.locals; scope != NULL && local == NULL; scope = scope->of)
        local = uw_term_find(scope, UW_ROLE_VALUE, name);
    return local;
}

static UwTerm *lower_identifier(UwRubyLowering at, TSNode node)
{
    const char *name = uw_ruby_name(at, node);
    UwTerm *local = name != NULL ? uw_ruby_local(at, name) : NULL;
    return local != NULL ? local : uw_ruby_lower_call(at, node);
}

/* A global variable is the unit's, and a class variable the class's. */
static UwTerm *owner_of(UwRubyLowering at, TSNode variable)
{
    return uw_syntax_is(variable, "global_variable")  ? at.graph->exports
           : uw_syntax_is(variable, "class_variable") ? at.class
                                                      : at.self;
}

static UwTerm *lower_variable(UwRubyLowering at, TSNode node)
{
    const char *name = uw_ruby_name(at, node);
    return name != NULL ? uw_ruby_probe(owner_of(at, node), name, uw_syntax_span(node)) : NULL;
}

/* `a.b = c` calls `b=`, and `a[b] = c` calls `[]=`. */
static void call_setter(UwRubyLowering at, UwTerm *receiver, TSNode target, UwTerm *value)
{
    bool is_index = uw_syntax_is(target, "element_reference");
    TSNode method = is_index ? uw_syntax_find(target, "[") : uw_syntax_field(target, "method");
    g_autofree char *name = g_strconcat(is_index ? "[]" : uw_ruby_name(at, method), "=", NULL);
    UwTerm *setter = uw_ruby_member(at, receiver, name, uw_syntax_span(method));
    UwTerm *call = uw_ruby_call(at, setter, is_index ? target : (TSNode){0}, 1);
    if (call != NULL)
        uw_term_pass(call, value, uw_syntax_span(target));
}

void uw_ruby_assign(UwRubyLowering at, TSNode target, UwTerm *value)
{
    const char *type = uw_syntax_type(target);
    bool is_variable = g_str_has_suffix(type, "_variable");
    const char *name = is_variable || !strcmp(type, "identifier") ? uw_ruby_name(at, target) : NULL;
    UwSpan span = uw_syntax_span(target);
    if (name != NULL) {
        UwTerm *field = is_variable ? NULL : uw_ruby_local(at, name);
        UwTerm *owner = is_variable ? owner_of(at, target) : at.locals;
        uw_term_flow(value, field != NULL ? field : uw_ruby_field(owner, name, span));
    } else if (uw_ruby_is_constant(target)) {
        uw_ruby_set_constant(at, target, value);
    } else if (strcmp(type, "call") == 0 || strcmp(type, "element_reference") == 0) {
        call_setter(at, uw_ruby_lower(at, uw_syntax_child(target, 0)), target, value);
    } else {
        uw_graph_escape(value);
        UW_SYNTAX_EACH (part, at.depth++ < UW_RUBY_DEPTH_LIMIT ? target : (TSNode){0})
            uw_ruby_assign(at, part, NULL);
    }
}

static UwTerm *lower_assignment(UwRubyLowering at, TSNode node)
{
    UwTerm *value = uw_ruby_lower(at, uw_syntax_field(node, "right"));
    uw_ruby_assign(at, uw_syntax_field(node, "left"), value);
    return value;
}

static UwTerm *lower_update(UwRubyLowering at, TSNode node)
{
    TSNode left = uw_syntax_field(node, "left"), method = uw_syntax_field(left, "method");
    UwTerm *value = uw_ruby_lower(at, uw_syntax_field(node, "right"));
    if (!uw_syntax_is(left, "call") && !uw_syntax_is(left, "element_reference")) {
        uw_ruby_assign(at, left, value);
        return uw_ruby_is_constant(left) ? value : uw_ruby_lower(at, left);
    }
    UwTerm *receiver = uw_ruby_lower(at, uw_syntax_child(left, 0));
    if (!ts_node_is_null(method))
        uw_ruby_member(at, receiver, uw_ruby_name(at, method), uw_syntax_span(method));
    call_setter(at, receiver, left, value);
    return value;
}

UwTerm *uw_ruby_lower_block(UwRubyLowering at, TSNode block, UwTerm *first)
{
    at.locals = uw_ruby_object(at, at.locals, (UwSpan){0});
    at.in_block = true;
    TSNode parameters = uw_syntax_field(block, "parameters");
    for (const char *const *name = UW_STRV("_1", "it"); ts_node_is_null(parameters) && *name;
         name++)
        if (first != NULL && uw_text_find(at.syntax->text, uw_syntax_span(block), *name).end > 0 &&
            ts_node_start_point(block).row == ts_node_end_point(block).row)
            uw_term_flow(first, uw_ruby_field(at.locals, *name, uw_syntax_span(block)));
    UW_SYNTAX_EACH (parameter, parameters) {
        bool is_plain = uw_syntax_is(parameter, "identifier");
        TSNode name = is_plain ? parameter : uw_syntax_field(parameter, "name");
        uw_graph_escape(uw_ruby_lower(at, uw_syntax_field(parameter, "value")));
        if (uw_ruby_name(at, name) != NULL)
            uw_term_flow(first,
                         uw_ruby_field(at.locals, uw_ruby_name(at, name), uw_syntax_span(name)));
        else
            uw_ruby_assign(at, parameter, NULL);
        first = NULL;
    }
    return uw_ruby_lower(at, uw_syntax_field(block, "body"));
}

static UwTerm *lower_closure(UwRubyLowering at, TSNode node)
{
    uw_graph_escape(uw_ruby_lower_block(at, node, NULL));
    return NULL;
}

static UwTerm *lower_sequence(UwRubyLowering at, TSNode node)
{
    UwTerm *last = NULL, *all = NULL;
    UW_SYNTAX_EACH (child, node) {
        UwTerm *value = uw_ruby_lower(at, child);
        if (uw_syntax_is(child, "rescue"))
            uw_term_flow(value, all = all != NULL ? all : join(at, node));
        else if (!uw_syntax_is(child, "ensure") && !uw_syntax_is(child, "heredoc_body"))
            last = value;
    }
    if (all != NULL)
        uw_term_flow(last, all);
    return all != NULL ? all : last;
}

/* What is only tested, compared or printed goes nowhere. */
static UwTerm *lower_tested(UwRubyLowering at, TSNode node)
{
    UW_SYNTAX_EACH (child, node)
        uw_ruby_lower(at, child);
    return at.literal;
}

static UwTerm *lower_choice(UwRubyLowering at, TSNode node)
{
    UwTerm *any = join(at, node);
    TSNode test = uw_syntax_field(node, uw_syntax_is(node, "case") ? "value" : "condition");
    UW_SYNTAX_EACH (child, node) {
        UwTerm *value = uw_ruby_lower(at, child);
        if (!ts_node_eq(child, test) && !uw_syntax_is(child, "pattern"))
            uw_term_flow(value, any);
    }
    return any;
}

static UwTerm *lower_binary(UwRubyLowering at, TSNode node)
{
    TSNode sign = uw_syntax_field(node, "operator");
    const char *name = uw_syntax_type(sign);
    if (g_strv_contains(UW_STRV("||", "&&", "or", "and"), name))
        return lower_choice(at, node);
    if (g_strv_contains(UW_STRV("==", "!=", "===", "=~", "!~"), name))
        return lower_tested(at, node);
    UwTerm *left = uw_ruby_lower(at, uw_syntax_field(node, "left"));
    return uw_ruby_call(at, uw_ruby_member(at, left, name, uw_syntax_span(sign)), node, 1);
}

/* `defined?` runs nothing. */
static UwTerm *lower_unary(UwRubyLowering at, TSNode node)
{
    return uw_syntax_has(node, "defined?") ? at.literal : lower_tested(at, node);
}

static UwTerm *lower_index(UwRubyLowering at, TSNode node)
{
    UwTerm *object = uw_ruby_lower(at, uw_syntax_field(node, "object"));
    UwSpan span = uw_syntax_span(uw_syntax_find(node, "["));
    return uw_ruby_call(at, uw_ruby_member(at, object, "[]", span), node, 1);
}

void uw_ruby_match_class(UwRubyLowering at, TSNode node, UwTerm *class)
{
    const char *name = uw_ruby_is_constant(node) ? uw_ruby_name(at, node) : NULL;
    if (name == NULL)
        return;
    g_autofree char *topic = g_strconcat(UW_RUBY_HEIRS " ", name + strspn(name, ":"), NULL);
    uw_term_rely(class, UW_RUBY_HEIRS, uw_syntax_span(node));
    uw_term_rely(at.gems, topic, uw_syntax_span(node));
}

static UwTerm *lower_cases(UwRubyLowering at, TSNode node)
{
    UW_SYNTAX_EACH (child, node)
        uw_ruby_match_class(at, child, uw_ruby_lower(at, child));
    return at.literal;
}

/* A string may name a class, as in `class_name: "A::B"`. */
static UwTerm *lower_string(UwRubyLowering at, TSNode node)
{
    UwSpan span = uw_ruby_name_span(node);
    const char *text = (const char *)g_bytes_get_data(at.syntax->text, NULL);
    bool is_path =
        span.end > span.start && (g_ascii_isupper(text[span.start]) || text[span.start] == ':');
    for (size_t i = span.start; is_path && i < span.end; i++)
        is_path = g_ascii_isalnum(text[i]) || text[i] == '_' || text[i] == ':';
    g_auto(GStrv) names = is_path ? g_strsplit(uw_ruby_name(at, node), "::", 0) : NULL;
    UwTerm *outer = at.gems;
    for (GStrv name = names; name != NULL && *name != NULL; name++) {
        if (**name == '\0')
            continue;
        outer = uw_ruby_probe(outer, *name, span);
        outer->flags |= UW_TERM_GUESSED;
    }
    return lower_tested(at, node);
}

static UwTerm *words(UwRubyLowering at, TSNode node, const char *list)
{
    return uw_graph_add(at.graph, (UwTerm){UW_TERM_LITERAL, .name = UW_LITERAL_WORDS,
                                           .detail = list, .span = uw_syntax_span(node)});
}

static UwTerm *lower_symbol(UwRubyLowering at, TSNode node)
{
    g_autofree char *list = g_strconcat(" ", uw_ruby_name(at, node), NULL);
    return words(at, node, list);
}

/* Its keys are followed, and its values are not. */
static UwTerm *lower_hash(UwRubyLowering at, TSNode node)
{
    g_autoptr(GString) keys = g_string_new("");
    UwTerm *hash = join(at, node);
    UW_SYNTAX_EACH (pair, node) {
        const char *key = uw_ruby_word(at.graph->strings, at.syntax, uw_syntax_field(pair, "key"));
        if (key != NULL)
            g_string_append_printf(keys, " %s", key);
        else
            uw_term_flow(NULL, hash);
        uw_graph_escape(uw_ruby_lower(at, pair));
    }
    uw_term_flow(words(at, node, keys->str), hash);
    return hash;
}

static UwTerm *lower_rescue(UwRubyLowering at, TSNode node)
{
    TSNode variable = uw_syntax_child(uw_syntax_field(node, "variable"), 0);
    UW_SYNTAX_EACH (class, uw_syntax_field(node, "exceptions")) {
        const UwTerm instance = {UW_TERM_MEMBER, UW_ROLE_INSTANCE, UW_TERM_FOLLOWED,
                                 .span = uw_syntax_span(class), .of = uw_ruby_lower(at, class)};
        uw_ruby_match_class(at, class, instance.of);
        if (!ts_node_is_null(variable))
            uw_ruby_assign(at, variable, uw_graph_add(at.graph, instance));
    }
    if (ts_node_is_null(uw_syntax_field(node, "exceptions"))) {
        uw_term_rely(at.gems, UW_RUBY_HEIRS " StandardError", uw_syntax_span(node));
        uw_ruby_assign(at, variable, NULL);
    }
    return uw_ruby_lower(at, uw_syntax_field(node, "body"));
}

static UwTerm *lower_nothing(UwRubyLowering at, G_GNUC_UNUSED TSNode node)
{
    return uw_graph_add(at.graph, (UwTerm){UW_TERM_NOTHING});
}

/* `return` and `yield`. */
static UwTerm *lower_exit(UwRubyLowering at, TSNode node)
{
    bool yields = uw_syntax_is(node, "yield");
    UwTerm *function = at.function;
    UW_SYNTAX_EACH (child, uw_syntax_child(node, 0)) {
        UwTerm *value = uw_ruby_lower(at, child);
        if (function != NULL)
            uw_term_flow(value,
                         uw_term_field(function, yields ? UW_ROLE_ELEMENT : UW_ROLE_RESULT, NULL));
        else
            uw_graph_escape(value);
        function = NULL;
    }
    return yields ? NULL : lower_nothing(at, node);
}

static UwTerm *lower_loop(UwRubyLowering at, TSNode node)
{
    uw_ruby_assign(at, uw_syntax_field(node, "pattern"), NULL);
    uw_ruby_lower(at, uw_syntax_field(node, "value"));
    return uw_ruby_lower(at, uw_syntax_field(node, "body"));
}

static UwTerm *lower_self(UwRubyLowering at, G_GNUC_UNUSED TSNode node)
{
    return at.self;
}

static UwTerm *lower_other(UwRubyLowering at, TSNode node)
{
    UW_SYNTAX_EACH (child, node)
        uw_graph_escape(uw_ruby_lower(at, child));
    return NULL;
}

/* In a pattern, a name is a new variable. */
static UwTerm *lower_pattern(UwRubyLowering at, TSNode node)
{
    UW_SYNTAX_EACH (child, node) {
        if (uw_syntax_is(child, "identifier"))
            uw_ruby_assign(at, child, NULL);
        else
            uw_ruby_lower(at, child);
    }
    return NULL;
}

typedef UwTerm *(*Lowering)(UwRubyLowering at, TSNode node);

static const struct {
    const char *const *types;
    Lowering lower;
} lowerings[] = {
    {UW_STRV("identifier"), lower_identifier},
    {UW_STRV("call"), uw_ruby_lower_call},
    {UW_STRV("constant"), lower_constant},
    {UW_STRV("scope_resolution"), lower_path},
    {UW_STRV("interpolation", "integer", "float", "true", "false", "delimited_symbol", "regex",
             "heredoc_body"),
     lower_tested},
    {UW_STRV("string"), lower_string},
    {UW_STRV("simple_symbol"), lower_symbol},
    {UW_STRV("hash"), lower_hash},
    {UW_STRV("pattern"), lower_cases},
    {UW_STRV("program", "body_statement", "block_body", "then", "else", "begin", "do", "ensure",
             "parenthesized_statements"),
     lower_sequence},
    {UW_STRV("instance_variable", "class_variable", "global_variable"), lower_variable},
    {UW_STRV("assignment"), lower_assignment},
    {UW_STRV("operator_assignment"), lower_update},
    {UW_STRV("if", "unless", "elsif", "conditional", "if_modifier", "unless_modifier", "case",
             "when", "rescue_modifier", "while", "until", "while_modifier", "until_modifier"),
     lower_choice},
    {UW_STRV("binary"), lower_binary},
    {UW_STRV("unary"), lower_unary},
    {UW_STRV("element_reference"), lower_index},
    {UW_STRV("method", "singleton_method"), uw_ruby_lower_method},
    {UW_STRV("class", "module"), uw_ruby_lower_class},
    {UW_STRV("singleton_class"), uw_ruby_lower_singleton},
    {UW_STRV("alias"), uw_ruby_lower_alias},
    {UW_STRV("self"), lower_self},
    {UW_STRV("super"), uw_ruby_lower_super},
    {UW_STRV("nil", "undef"), lower_nothing},
    {UW_STRV("return", "yield"), lower_exit},
    {UW_STRV("rescue"), lower_rescue},
    {UW_STRV("lambda", "block", "do_block"), lower_closure},
    {UW_STRV("for"), lower_loop},
    {UW_STRV("array_pattern", "find_pattern", "as_pattern", "keyword_pattern"), lower_pattern},
};

UwTerm *uw_ruby_lower(UwRubyLowering at, TSNode node)
{
    static GHashTable *index;
    if (!uw_lowering_descend(at.graph, node, &at.depth))
        return NULL;
    __auto_type row = UW_LOWERING_ROW(index, lowerings, node);
    return row != NULL ? row->lower(at, node) : lower_other(at, node);
}

void uw_ruby_lower_file(const UwSyntax *syntax, UwGraph *graph)
{
    UwRubyLowering at = {syntax, graph, .class = graph->exports};
    at.unit = uw_graph_add(graph, (UwTerm){UW_TERM_IMPORT, .name = UW_RUBY_UNIT});
    at.gems = at.reopened = uw_graph_add(graph, (UwTerm){UW_TERM_IMPORT, .name = UW_RUBY_GEMS});
    at.literal = uw_graph_add(graph, (UwTerm){UW_TERM_LITERAL, .name = "value"});
    at.constants = uw_ruby_scope(at, NULL, at.unit);
    uw_scope_include(at.constants, at.gems, false);
    at.self = at.target = uw_ruby_object(at, NULL, (UwSpan){0});
    uw_term_field(at.self, UW_ROLE_BASE, NULL);
    at.methods = uw_ruby_scope(at, NULL, at.self);
    at.locals = uw_ruby_object(at, NULL, (UwSpan){0});
    uw_ruby_lower(at, syntax->root);
}
