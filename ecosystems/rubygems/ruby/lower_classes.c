/* Classes, modules and methods. */
#include "ecosystems/rubygems/ruby/lower.h"

#include <string.h>

static UwTerm *base_of(UwTerm *object)
{
    return uw_term_field(object, UW_ROLE_BASE, NULL);
}

static UwTerm *piece_in(UwTerm *field, UwSpan span)
{
    if (field->stored == NULL) {
        field->stored = uw_graph_add(
            field->graph, (UwTerm){UW_TERM_OBJECT, .flags = UW_TERM_PIECE, .span = span});
        uw_term_flow(field->stored, field);
        base_of(field->stored);
    }
    return field->stored;
}

static UwTerm *instance_of(UwTerm *class)
{
    return piece_in(uw_term_field(class, UW_ROLE_INSTANCE, NULL), class->span);
}

static UwTerm *declare(UwTerm *outer, const char *name, UwSpan span)
{
    UwTerm *field = uw_ruby_field(outer, name, span);
    if (field->stored != NULL)
        return field->stored;
    UwTerm *class = piece_in(field, span);
    uw_term_flow(class, uw_ruby_field(class, UW_RUBY_INSIDE_CLASS, span));
    uw_term_flow(class, uw_ruby_field(class, UW_RUBY_INCLUDED, span));
    uw_term_flow(instance_of(class), uw_ruby_field(class, UW_RUBY_INSIDE_INSTANCE, span));
    return class;
}

/* Lets the class's instances, or with `object` the class, inherit the instance methods of `from`.
 */
static void inherit(UwTerm *object, UwTerm *from, UwSpan span)
{
    UwTerm *base = uw_ruby_probe(from, UW_RUBY_INSIDE_INSTANCE, span);
    uw_term_flow(base, base_of(object));
    if (base != NULL)
        uw_graph_add(object->graph, (UwTerm){UW_TERM_TYPED, .flags = UW_TERM_SUBCLASS, .span = span,
                                             .of = base, .stored = object});
}

/* Moves `class` and `reopened` to what the path names. False if it is computed. */
static bool open_path(UwRubyLowering *at, TSNode path, bool is_new, bool is_last)
{
    TSNode scope = uw_syntax_field(path, "scope");
    bool is_bare = uw_syntax_is(path, "constant");
    TSNode last = is_bare ? path : uw_syntax_field(path, "name");
    const char *name = uw_ruby_is_constant(path) ? uw_ruby_name(*at, last) : NULL;
    if (name == NULL || at->depth++ > UW_RUBY_DEPTH_LIMIT)
        return false;
    /* A path starts at the top, unless this file shows that it starts here. */
    if (is_bare ? !is_last && uw_term_find(at->class, UW_ROLE_VALUE, name) == NULL
                : ts_node_is_null(scope)) {
        at->class = at->graph->exports;
        at->reopened = at->gems;
    } else if (!is_bare && !open_path(at, scope, false, false)) {
        return false;
    }
    UwSpan span = uw_syntax_span(last);
    at->class = declare(at->class, name, span);
    at->reopened = is_new ? NULL : uw_ruby_probe(at->reopened, name, span);
    if (at->reopened != NULL) {
        uw_term_flow(at->reopened, base_of(at->class));
        inherit(instance_of(at->class), at->reopened, span);
    }
    return true;
}

static UwRubyLowering enter(UwRubyLowering at, UwTerm *self, UwTerm *target)
{
    at.self = self;
    at.target = target;
    at.methods = uw_ruby_scope(at, at.in_block ? at.methods : NULL, self);
    at.locals = uw_ruby_object(at, NULL, (UwSpan){0});
    at.function = NULL;
    at.in_block = false;
    return at;
}

UwTerm *uw_ruby_lower_class(UwRubyLowering at, TSNode node)
{
    TSNode parent = uw_syntax_child(uw_syntax_field(node, "superclass"), 0);
    UwTerm *superclass = uw_ruby_lower(at, parent);
    if (!open_path(&at, uw_syntax_field(node, "name"), !ts_node_is_null(parent), true))
        at.class = declare(uw_ruby_object(at, NULL, (UwSpan){0}), "", uw_syntax_span(node));
    if (!ts_node_is_null(parent)) {
        UwSpan span = uw_syntax_span(parent);
        uw_term_flow(uw_ruby_probe(superclass, UW_RUBY_INSIDE_CLASS, span), base_of(at.class));
        inherit(instance_of(at.class), superclass, span);
    }
    at.constants = uw_ruby_scope(at, at.constants, at.class);
    uw_ruby_lower(enter(at, at.class, instance_of(at.class)), uw_syntax_field(node, "body"));
    return NULL;
}

/* What `def a.b` and `class << a` add to. */
static UwTerm *singleton_of(UwRubyLowering at, TSNode node)
{
    if (uw_syntax_is(node, "self"))
        return at.self;
    UwTerm *object = uw_ruby_object(at, NULL, uw_syntax_span(node));
    uw_term_flow(uw_ruby_lower(at, node), base_of(object));
    return object;
}

UwTerm *uw_ruby_lower_singleton(UwRubyLowering at, TSNode node)
{
    UwTerm *object = singleton_of(at, uw_syntax_field(node, "value"));
    uw_ruby_lower(enter(at, object, object), uw_syntax_field(node, "body"));
    return NULL;
}

void uw_ruby_set_constant(UwRubyLowering at, TSNode name, UwTerm *value)
{
    bool is_bare = uw_syntax_is(name, "constant");
    TSNode last = is_bare ? name : uw_syntax_field(name, "name");
    TSNode scope = uw_syntax_field(name, "scope");
    if (!is_bare && ts_node_is_null(scope))
        at.class = at.graph->exports;
    if (uw_ruby_name(at, last) == NULL ||
        (!ts_node_is_null(scope) && !open_path(&at, scope, false, false))) {
        uw_graph_escape(value);
        return;
    }
    UwTerm *field = uw_ruby_field(at.class, uw_ruby_name(at, last), uw_syntax_span(last));
    uw_term_flow(value, field);
    /* Whatever it holds, it hides a gem's constant of that name. */
    if (value == NULL || !(value->flags & UW_TERM_STATIC))
        uw_term_flow(at.literal, field);
}

static void lower_parameters(UwRubyLowering at, TSNode list)
{
    unsigned index = 0;
    bool is_counted = true;
    UW_SYNTAX_EACH (node, list) {
        bool is_plain = uw_syntax_is(node, "identifier");
        TSNode name = is_plain ? node : uw_syntax_field(node, "name");
        TSNode value = uw_syntax_field(node, "value");
        is_counted &= is_plain || uw_syntax_is(node, "optional_parameter");
        if (uw_ruby_name(at, name) == NULL) {
            uw_ruby_assign(at, node, NULL);
            continue;
        }
        UwTerm *local = uw_ruby_field(at.locals, uw_ruby_name(at, name), uw_syntax_span(name));
        UwTerm *parameter = is_counted ? uw_term_parameter(at.function, index++, true) : NULL;
        uw_term_flow(parameter, local);
        if (parameter != NULL)
            parameter->span = local->span;
        if (uw_syntax_is(node, "keyword_parameter"))
            uw_term_name_parameter(at.function, local->name, local);
        if (!ts_node_is_null(value))
            uw_term_flow(uw_ruby_lower(at, value), local);
    }
}

static UwTerm *add_method(UwRubyLowering at, UwTerm *owner, const char *name, UwSpan span)
{
    UwTerm *function = uw_ruby_object(at, NULL, span);
    uw_term_field(function, UW_ROLE_RESULT, NULL);
    if (name != NULL)
        uw_term_flow(function, uw_ruby_field(owner, name, span));
    return function;
}

UwTerm *uw_ruby_lower_method(UwRubyLowering at, TSNode node)
{
    TSNode object = uw_syntax_field(node, "object"), word = uw_syntax_field(node, "name");
    UwTerm *owner = ts_node_is_null(object) ? at.target : singleton_of(at, object);
    const char *name = uw_ruby_name(at, word);
    bool constructs = g_strcmp0(name, "initialize") == 0 && at.class != at.graph->exports;
    at = enter(at, owner, at.target);
    at.method = node;
    at.function = constructs ? at.class : add_method(at, owner, name, uw_syntax_span(word));
    UwTerm *result = uw_term_field(at.function, UW_ROLE_RESULT, NULL);
    lower_parameters(at, uw_syntax_field(node, "parameters"));
    UwTerm *value = uw_ruby_lower(at, uw_syntax_field(node, "body"));
    uw_term_flow(constructs ? NULL : value, result);
    return NULL;
}

static void lower_mixin(UwRubyLowering at, TSNode call, const char *name)
{
    bool extends = strcmp(name, "extend") == 0;
    UW_SYNTAX_EACH (argument, uw_syntax_field(call, "arguments")) {
        UwTerm *module = uw_ruby_lower(at, argument);
        UwSpan span = uw_syntax_span(argument);
        inherit(extends ? at.self : at.target, module, span);
        if (!extends)
            uw_term_flow(uw_ruby_probe(module, UW_RUBY_INCLUDED, span), base_of(at.self));
        /* At the top, the module's constants become everyone's. */
        if (!extends && at.class == at.graph->exports && !at.in_block)
            uw_term_flow(uw_ruby_probe(module, UW_RUBY_INCLUDED, span), base_of(at.class));
    }
}

static void lower_attributes(UwRubyLowering at, TSNode call, const char *macro)
{
    UW_SYNTAX_EACH (argument, uw_syntax_field(call, "arguments")) {
        const char *name = uw_ruby_word(at.graph->strings, at.syntax, argument);
        if (name == NULL)
            continue;
        UwSpan span = uw_ruby_name_span(argument);
        g_autofree char *stored = g_strconcat("@", name, NULL);
        g_autofree char *setter = g_strconcat(name, "=", NULL);
        UwTerm *variable = uw_term_field(at.target, UW_ROLE_VALUE, stored);
        if (!g_str_has_suffix(macro, "writer"))
            uw_term_flow(
                uw_ruby_probe(at.target, stored, span),
                uw_term_field(add_method(at, at.target, name, span), UW_ROLE_RESULT, NULL));
        if (!g_str_has_suffix(macro, "reader"))
            uw_term_flow(uw_term_parameter(add_method(at, at.target, setter, span), 0, true),
                         variable);
    }
}

static void add_alias(UwRubyLowering at, TSNode name, TSNode original)
{
    UwTerm *method = uw_ruby_name(at, original) == NULL
                         ? NULL
                         : uw_ruby_probe(base_of(at.target), uw_ruby_name(at, original),
                                         uw_ruby_name_span(original));
    if (method == NULL || uw_ruby_name(at, name) == NULL)
        return;
    UwTerm *field = uw_ruby_field(at.target, uw_ruby_name(at, name), uw_ruby_name_span(name));
    uw_term_flow(method, field);
    uw_term_flow(uw_term_find(at.target, UW_ROLE_VALUE, method->name), field);
}

UwTerm *uw_ruby_lower_alias(UwRubyLowering at, TSNode node)
{
    add_alias(at, uw_syntax_field(node, "name"), uw_syntax_field(node, "alias"));
    return NULL;
}

/* `delegate :a, to: :b` and `def_delegators :@b, :a` call `a` on `b`. */
static void lower_delegation(UwRubyLowering at, TSNode call, const char *macro)
{
    bool is_first = g_str_has_prefix(macro, "def_");
    TSNode to = is_first ? uw_ruby_argument(call, 0) : uw_ruby_option(at.syntax, call, "to");
    const char *holder = uw_ruby_word(at.graph->strings, at.syntax, to);
    UwTerm *object = holder != NULL ? uw_ruby_probe(at.target, holder, uw_syntax_span(to)) : NULL;
    if (holder != NULL && *holder != '@')
        object = uw_ruby_call(at, object, (TSNode){0}, 0);
    unsigned index = 0, most = g_str_has_suffix(macro, "delegator") ? 2 : G_MAXUINT;
    UW_SYNTAX_EACH (argument, uw_syntax_field(call, "arguments")) {
        const char *name = uw_ruby_word(at.graph->strings, at.syntax, argument);
        UwSpan span = uw_ruby_name_span(argument);
        if (++index > (is_first ? 1 : 0) && index <= most && name != NULL) {
            UwTerm *method = uw_ruby_member(at, object, name, span);
            /* A new name here would rename the class's own method too. */
            method->of = uw_graph_add(at.graph, (UwTerm){UW_TERM_JOIN, .flags = UW_TERM_UNKNOWN});
            uw_term_flow(object, method->of);
            uw_term_flow(method, uw_ruby_field(at.target, name, span));
        }
    }
}

bool uw_ruby_lower_macro(UwRubyLowering at, TSNode call, const char *name)
{
    if (at.function != NULL)
        return false;
    if (g_strv_contains(UW_STRV("include", "prepend", "extend"), name) &&
        uw_ruby_is_constant(uw_ruby_argument(call, 0))) {
        lower_mixin(at, call, name);
        return true;
    }
    if (g_strv_contains(UW_STRV("attr_reader", "attr_writer", "attr_accessor"), name))
        lower_attributes(at, call, name);
    else if (strcmp(name, "alias_method") == 0)
        add_alias(at, uw_ruby_argument(call, 0), uw_ruby_argument(call, 1));
    else if (g_strv_contains(UW_STRV("delegate", "def_delegator", "def_delegators"), name))
        lower_delegation(at, call, name);
    else if (strcmp(name, "module_function") == 0 && at.target != at.self)
        uw_term_flow(at.target, base_of(at.self));
    return false;
}
