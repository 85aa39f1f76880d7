/* Calls, with those of Ruby and RSpec that name a method, a constant or a file in an argument. */
#include "ecosystems/rubygems/ruby/lower.h"

#include <string.h>

typedef struct {
    UwRubyLowering at;
    TSNode node, method, arguments, block;
    const char *name;
    bool is_bare;
    UwTerm *receiver;
} Call;

static UwTerm *new_call(UwRubyLowering at, UwTerm *callee, UwSpan span)
{
    return uw_graph_add(at.graph, (UwTerm){UW_TERM_CALL, UW_ROLE_CALL, .span = span, .of = callee,
                                           .keywords = uw_ruby_object(at, NULL, span)});
}

static void pass_pair(UwRubyLowering at, UwTerm *call, TSNode pair)
{
    TSNode key = uw_syntax_field(pair, "key"), value = uw_syntax_field(pair, "value");
    const char *name = uw_ruby_word(at.graph->strings, at.syntax, key);
    if (name == NULL) {
        uw_graph_escape(uw_ruby_lower(at, pair));
        uw_term_flow(NULL, uw_term_field(call->keywords, UW_ROLE_BASE, NULL));
        return;
    }
    UwTerm *field = uw_ruby_field(call->keywords, name, uw_ruby_name_span(key));
    /* In `a:` alone, the key is a variable's name too. */
    field->flags |= ts_node_is_null(value) ? UW_TERM_PINNED : 0;
    uw_term_flow(ts_node_is_null(value) ? uw_ruby_local(at, name) : uw_ruby_lower(at, value),
                 field);
}

static void pass(UwRubyLowering at, UwTerm *call, TSNode node)
{
    TSNode inner = uw_syntax_child(node, 0);
    if (uw_syntax_is(node, "pair")) {
        pass_pair(at, call, node);
    } else if (uw_syntax_is(node, "hash_splat_argument")) {
        uw_term_flow(uw_ruby_lower(at, node), uw_term_field(call->keywords, UW_ROLE_BASE, NULL));
    } else if (uw_syntax_is(node, "splat_argument") || uw_syntax_is(node, "forward_argument")) {
        call->flags |= UW_TERM_OPEN;
        uw_ruby_lower(at, node);
    } else if (uw_syntax_is(node, "block_argument") && uw_syntax_is(inner, "simple_symbol")) {
        uw_ruby_member(at, uw_ruby_yields(call->of), uw_ruby_name(at, inner),
                       uw_ruby_name_span(inner));
    } else if (g_str_has_prefix(uw_syntax_type(node), "block") || uw_syntax_is(node, "do_block") ||
               uw_syntax_is(node, "heredoc_body")) {
        uw_ruby_lower(at, node);
    } else {
        uw_term_pass(call, uw_ruby_lower(at, node), uw_syntax_span(node));
    }
}

static UwTerm *pass_all(UwRubyLowering at, UwTerm *call, TSNode list, unsigned first)
{
    unsigned index = 0;
    UW_SYNTAX_EACH (argument, list)
        if (index++ >= first)
            pass(at, call, argument);
    return call;
}

UwTerm *uw_ruby_call(UwRubyLowering at, UwTerm *callee, TSNode list, unsigned first)
{
    UwSpan span = callee != NULL ? callee->span : uw_syntax_span(list);
    return pass_all(at, new_call(at, callee, span), list, first);
}

UwTerm *uw_ruby_yields(UwTerm *method)
{
    return method != NULL ? uw_graph_add(method->graph,
                                         (UwTerm){UW_TERM_MEMBER, UW_ROLE_ELEMENT, UW_TERM_FOLLOWED,
                                                  .span = method->span, .of = method})
                          : NULL;
}

static UwTerm *find_method(const Call *call, TSNode method)
{
    UwRubyLowering at = call->at;
    const char *name = ts_node_is_null(method) ? "call" : uw_ruby_name(at, method);
    UwSpan span = uw_ruby_name_span(ts_node_is_null(method) ? call->node : method);
    if (!call->is_bare || name == NULL)
        return uw_ruby_member(at, call->receiver, name, span);
    UwTermFlags flags = (at.function != NULL && !at.in_block ? UW_TERM_OWNED : 0) |
                        (g_strv_contains(uw_ruby_universal_members, name) ? UW_TERM_FOLLOWED : 0);
    return uw_graph_add(at.graph, (UwTerm){UW_TERM_NAME, UW_ROLE_VALUE, flags, name, .span = span,
                                           .of = at.methods});
}

/* What a block gives to a method that is not followed is mostly dropped, so it does not escape. */
static void lower_block(const Call *call, UwTerm *first)
{
    UwRubyLowering at = call->at;
    if (ts_node_is_null(call->block))
        return;
    at.methods = uw_ruby_scope(at, at.methods, NULL);
    uw_ruby_lower_block(at, call->block, first);
}

static UwTerm *invoke(const Call *call, TSNode method, unsigned first)
{
    UwTerm *callee = find_method(call, method);
    UwTerm *result = uw_ruby_call(call->at, callee, call->arguments, first);
    lower_block(call, ts_node_is_null(call->block) ? NULL : uw_ruby_yields(callee));
    return result;
}

static UwTerm *lower_plain(const Call *call)
{
    return invoke(call, call->method, 0);
}

static UwTerm *lower_new(const Call *call)
{
    UwTerm *made = new_call(call->at, call->receiver, uw_syntax_span(call->method));
    made->role = UW_ROLE_NEW;
    pass_all(call->at, made, call->arguments, 0);
    lower_block(call, NULL);
    return made;
}

static TSNode first_argument(const Call *call)
{
    return uw_syntax_child(call->arguments, 0);
}

static const char *first_word(const Call *call)
{
    return uw_ruby_word(call->at.graph->strings, call->at.syntax, first_argument(call));
}

/* The method may do anything with its receiver. */
static UwTerm *lower_reflection(const Call *call)
{
    uw_graph_escape(call->receiver);
    return lower_plain(call);
}

static UwTerm *lower_send(const Call *call)
{
    if (first_word(call) == NULL)
        return lower_reflection(call);
    bool is_ruby = strcmp(call->name, "public_send") != 0 && strstr(call->name, "send") != NULL;
    Call sent = *call;
    sent.is_bare = false;
    /* `send` reaches what is private, which the gem's objects do not show. */
    if (is_ruby)
        uw_graph_escape(call->is_bare ? NULL : call->receiver);
    return invoke(&sent, first_argument(call), 1);
}

static UwTerm *lower_reference(const Call *call)
{
    if (first_word(call) == NULL)
        return lower_plain(call);
    uw_graph_escape(find_method(call, first_argument(call)));
    return NULL;
}

static UwTerm *lower_const_get(const Call *call)
{
    UwTerm *found = uw_ruby_spelt_constant(call->at, first_argument(call));
    if (found == NULL)
        return lower_reflection(call);
    if (found->kind == UW_TERM_NAME)
        uw_term_flow(uw_ruby_probe(call->receiver, found->name, found->span), found);
    return found;
}

static UwTerm *lower_constantize(const Call *call)
{
    lower_plain(call);
    return uw_ruby_spelt_constant(call->at, uw_syntax_field(call->node, "receiver"));
}

static UwTerm *lower_identity(const Call *call)
{
    UW_SYNTAX_EACH (argument, call->arguments)
        uw_ruby_lower(call->at, argument);
    lower_block(call, call->receiver);
    return call->receiver;
}

/* The arguments are only compared with something. */
static UwTerm *lower_test(const Call *call)
{
    UwTerm *callee = find_method(call, call->method);
    UwTerm *result = uw_ruby_call(call->at, callee, call->arguments, 0);
    UW_EACH (UwTerm, argument, result->parts)
        argument->flags |= UW_TERM_FOLLOWED;
    unsigned index = 0;
    bool is_match =
        !g_strv_contains(UW_STRV("expect", "allow", "eq", "and_raise", "puts"), call->name);
    UW_SYNTAX_EACH (node, is_match ? call->arguments : (TSNode){0}) {
        const UwTerm *argument = uw_each_at(result->parts, index++);
        uw_ruby_match_class(call->at, node, argument != NULL ? argument->stored : NULL);
    }
    lower_block(call, NULL);
    return result;
}

/* `raise A, b` makes `A.new(b)`. */
static UwTerm *lower_raise(const Call *call)
{
    UwTerm *class = uw_ruby_lower(call->at, first_argument(call));
    UwTerm *made = uw_ruby_call(call->at, NULL, call->arguments, 1);
    if (uw_ruby_is_constant(first_argument(call))) {
        made->role = UW_ROLE_NEW;
        made->of = class;
        made->span = uw_syntax_span(first_argument(call));
    }
    return uw_graph_add(call->at.graph, (UwTerm){UW_TERM_NOTHING});
}

static UwTerm *lower_eval(const Call *call)
{
    if (ts_node_is_null(call->block))
        return lower_reflection(call);
    Call inside = *call;
    bool is_instance = g_str_has_prefix(call->name, "instance");
    UwTerm *self = is_instance ? call->receiver
                               : uw_ruby_probe(call->receiver, UW_RUBY_INSIDE_CLASS,
                                               uw_syntax_span(call->method));
    inside.at.methods = uw_ruby_scope(call->at, call->at.methods, self);
    return lower_identity(&inside);
}

static UwTerm *lower_require(const Call *call)
{
    TSNode path = uw_syntax_child(call->arguments, strcmp(call->name, "autoload") == 0);
    const char *feature = uw_ruby_word(call->at.graph->strings, call->at.syntax, path);
    if (feature != NULL) {
        uw_graph_add(call->at.graph, (UwTerm){UW_TERM_IMPORT, .flags = UW_TERM_TENTATIVE, feature,
                                              .span = uw_ruby_name_span(path)});
        return NULL;
    }
    /* How a computed name starts tells whether it may be the gem's. */
    const char *start = uw_ruby_name(call->at, uw_syntax_find(path, "string_content"));
    if (start != NULL && uw_syntax_is(uw_syntax_child(path, 0), "string_content")) {
        uw_graph_add(call->at.graph, (UwTerm){UW_TERM_LITERAL, .name = "value", .detail = start});
        uw_graph_add(call->at.graph, (UwTerm){UW_TERM_IMPORT, .span = uw_syntax_span(path)});
    }
    return lower_plain(call);
}

/* The Gemfile's `require:` option. */
static UwTerm *lower_gem(const Call *call)
{
    TSNode path = uw_ruby_option(call->at.syntax, call->node, "require");
    const char *feature = uw_ruby_word(call->at.graph->strings, call->at.syntax, path);
    if (feature != NULL)
        uw_graph_add(call->at.graph, (UwTerm){UW_TERM_IMPORT, .flags = UW_TERM_TENTATIVE, feature,
                                              .span = uw_ruby_name_span(path)});
    return lower_plain(call);
}

static UwTerm *lower_describe(const Call *call)
{
    if (!uw_ruby_is_constant(first_argument(call)))
        return lower_plain(call);
    Call group = *call;
    group.at.described = uw_ruby_lower(call->at, first_argument(call));
    UwTerm *result = uw_ruby_call(call->at, find_method(call, call->method), call->arguments, 1);
    uw_term_pass(result, NULL, uw_syntax_span(first_argument(call)));
    lower_block(&group, NULL);
    return result;
}

static UwTerm *lower_described(const Call *call)
{
    return call->at.described != NULL ? call->at.described : lower_plain(call);
}

static UwTerm *lower_let(const Call *call)
{
    const char *name = g_str_has_prefix(call->name, "let") ? first_word(call) : "subject";
    if (name == NULL || ts_node_is_null(call->block))
        return lower_plain(call);
    UwTerm *method = find_method(call, call->method);
    UwTerm *function = uw_ruby_object(call->at, NULL, method->span);
    uw_term_flow(uw_ruby_lower_block(call->at, call->block, NULL),
                 uw_term_field(function, UW_ROLE_RESULT, NULL));
    uw_term_flow(function, uw_ruby_field(call->at.methods, name, method->span));
    if (first_word(call) != NULL && first_word(call) != name)
        uw_term_flow(function, uw_ruby_field(call->at.methods, first_word(call), method->span));
    return NULL;
}

static UwTerm *instance_of(UwTerm *class, UwSpan span)
{
    return uw_ruby_probe(class, UW_RUBY_INSIDE_INSTANCE, span);
}

static void stub_keys(UwRubyLowering at, UwTerm *object, TSNode arguments)
{
    UW_SYNTAX_EACH (pair, arguments) {
        TSNode key = uw_syntax_field(pair, "key");
        if (uw_ruby_word(at.graph->strings, at.syntax, key) != NULL)
            uw_ruby_member(at, object, uw_ruby_name(at, key), uw_ruby_name_span(key));
    }
}

/* A verifying double stands for the real thing. */
static UwTerm *lower_double(const Call *call)
{
    UwRubyLowering at = call->at;
    UwTerm *real = uw_ruby_spelt_constant(at, first_argument(call));
    real = real != NULL ? real : uw_ruby_lower(at, first_argument(call));
    if (g_str_has_prefix(call->name, "instance"))
        real = instance_of(real, uw_syntax_span(first_argument(call)));
    stub_keys(at, real, call->arguments);
    uw_ruby_call(at, NULL, call->arguments, 1);
    find_method(call, call->method);
    return real;
}

/* Gives the subject, which `to` finds in its receiver's `stored`. */
static UwTerm *lower_expect(const Call *call)
{
    UwTerm *result = lower_test(call);
    const UwTerm *subject = uw_each_at(result->parts, 0);
    result->stored = subject != NULL ? subject->stored : NULL;
    if (g_str_has_suffix(call->name, "any_instance_of"))
        result->stored = instance_of(result->stored, result->span);
    return result;
}

static UwTerm *lower_expectation(const Call *call)
{
    UwRubyLowering at = call->at;
    UwTerm *subject = call->receiver != NULL && call->receiver->kind == UW_TERM_CALL
                          ? call->receiver->stored
                          : NULL;
    TSNode matcher = first_argument(call);
    while (uw_syntax_is(uw_syntax_field(matcher, "receiver"), "call"))
        matcher = uw_syntax_field(matcher, "receiver");
    const char *name = uw_ruby_name(at, uw_syntax_field(matcher, "method"));
    TSNode method = uw_ruby_argument(matcher, 0);
    if (g_strcmp0(name, "receive_messages") == 0)
        stub_keys(at, subject, uw_syntax_field(matcher, "arguments"));
    else if (name != NULL && g_strv_contains(UW_STRV("receive", "have_received"), name) &&
             uw_ruby_word(at.graph->strings, at.syntax, method) != NULL)
        uw_ruby_member(at, subject, uw_ruby_name(at, method), uw_ruby_name_span(method));
    return lower_plain(call);
}

/* Of minitest and Mocha. */
static UwTerm *lower_stub(const Call *call)
{
    if (first_word(call) != NULL)
        find_method(call, first_argument(call));
    UwTerm *result = lower_plain(call);
    if (result->of != NULL)
        result->of->flags |= UW_TERM_FOLLOWED;
    return result;
}

typedef enum {
    EITHER,
    BARE,
    SENT,
} Form;

static const struct {
    const char *const *names;
    UwTerm *(*lower)(const Call *call);
    Form form;
} known[] = {
    {UW_STRV("new"), lower_new},
    {UW_STRV("send", "__send__", "public_send", "try!"), lower_send},
    {UW_STRV("method", "public_method"), lower_reference},
    {UW_STRV("const_get"), lower_const_get},
    {UW_STRV("constantize", "safe_constantize"), lower_constantize, SENT},
    {UW_STRV("constants", "instance_variable_get"), lower_reflection, SENT},
    {UW_STRV("tap", "dup", "clone", "freeze", "itself"), lower_identity},
    {UW_STRV("is_a?", "kind_of?", "instance_of?", "raise_error", "raise_exception", "be_a", "be_an",
             "be_kind_of", "be_instance_of", "be_an_instance_of", "eq", "and_raise",
             "assert_raises", "assert_kind_of", "assert_instance_of", "rescue_from", "retry_on",
             "discard_on", "puts"),
     lower_test},
    {UW_STRV("raise", "fail"), lower_raise, BARE},
    {UW_STRV("instance_eval", "instance_exec", "class_eval", "module_eval"), lower_eval, SENT},
    {UW_STRV("require", "autoload"), lower_require, BARE},
    {UW_STRV("gem"), lower_gem, BARE},
    {UW_STRV("describe"), lower_describe},
    {UW_STRV("described_class"), lower_described, BARE},
    {UW_STRV("let", "let!", "subject", "subject!"), lower_let, BARE},
    {UW_STRV("instance_double", "instance_spy", "class_double", "class_spy", "object_double"),
     lower_double, BARE},
    {UW_STRV("expect", "allow", "expect_any_instance_of", "allow_any_instance_of"), lower_expect,
     BARE},
    {UW_STRV("to", "not_to", "to_not"), lower_expectation, SENT},
    {UW_STRV("stub", "stubs", "expects"), lower_stub, SENT},
};

UwTerm *uw_ruby_lower_call(UwRubyLowering at, TSNode node)
{
    TSNode receiver = uw_syntax_field(node, "receiver");
    TSNode method = uw_syntax_is(node, "call") ? uw_syntax_field(node, "method") : node;
    if (uw_syntax_is(method, "super"))
        return uw_ruby_lower_super(at, node);
    Call call = {at,
                 node,
                 method,
                 uw_syntax_field(node, "arguments"),
                 uw_syntax_field(node, "block"),
                 uw_ruby_name(at, method),
                 ts_node_is_null(receiver) || uw_syntax_is(receiver, "self")};
    if (call.name != NULL && call.is_bare && uw_ruby_lower_macro(at, node, call.name))
        return NULL;
    call.receiver = call.is_bare ? at.self : uw_ruby_lower(at, receiver);
    if (call.is_bare && g_strcmp0(call.name, "class") == 0 && at.class != at.graph->exports)
        return at.class;
    for (size_t i = 0; call.name != NULL && i < G_N_ELEMENTS(known); i++)
        if (known[i].form != (call.is_bare ? SENT : BARE) &&
            g_strv_contains(known[i].names, call.name))
            return known[i].lower(&call);
    return lower_plain(&call);
}

/* Without a list of its own, `super` passes the method's parameters on. */
static void pass_parameters(UwRubyLowering at, UwTerm *call)
{
    UW_SYNTAX_EACH (parameter, uw_syntax_field(at.method, "parameters")) {
        const char *type = uw_syntax_type(parameter);
        TSNode name = !strcmp(type, "identifier") ? parameter : uw_syntax_field(parameter, "name");
        const char *word = uw_ruby_name(at, name);
        if (strcmp(type, "keyword_parameter") == 0 && word != NULL)
            uw_ruby_field(call->keywords, word, call->span)->flags |= UW_TERM_PINNED;
        else if (strcmp(type, "identifier") == 0 || strcmp(type, "optional_parameter") == 0)
            uw_term_pass(call, word != NULL ? uw_ruby_local(at, word) : NULL, call->span);
        else if (strcmp(type, "block_parameter") != 0)
            call->flags |= UW_TERM_OPEN;
    }
}

UwTerm *uw_ruby_lower_super(UwRubyLowering at, TSNode node)
{
    TSNode arguments = uw_syntax_field(node, "arguments");
    TSNode word = uw_syntax_is(node, "call") ? uw_syntax_field(node, "method") : node;
    const char *name = uw_ruby_name(at, uw_syntax_field(at.method, "name"));
    UwTerm *base = name != NULL ? uw_term_find(at.self, UW_ROLE_BASE, NULL) : NULL;
    /* The site is not where the name stands, so no rule may edit it. */
    UwTerm *unsure = uw_graph_add(at.graph, (UwTerm){UW_TERM_JOIN, .flags = UW_TERM_UNKNOWN});
    uw_term_flow(base, unsure);
    UwTerm *callee = name != NULL ? uw_ruby_probe(unsure, name, uw_syntax_span(word)) : NULL;
    UwTerm *call = pass_all(at, new_call(at, callee, uw_syntax_span(word)), arguments, 0);
    if (ts_node_is_null(arguments))
        pass_parameters(at, call);
    uw_ruby_lower(at, uw_syntax_field(node, "block"));
    return call;
}
