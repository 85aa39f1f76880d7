/* Whatever declares a name: assignments, functions and classes. */
#include "ecosystems/pypi/python/lower.h"

#include <string.h>

#define MIXED "mixed with" /* a field that no code can name */
#define MIXIN_LIMIT 16

/* Decorators after which a function is called as it is written, or read as its result. */
#define PROPERTIES "property", "cached_property", "abstractproperty"
#define PLAIN_DECORATORS                                                                      \
    UW_STRV(PROPERTIES, "staticmethod", "classmethod", "abstractmethod", "setter", "deleter", \
            "overload", "override", "final", "dataclass", "lru_cache", "cache", "wraps")

UwTerm *uw_py_variable(UwPyCode at, const char *name)
{
    UwTerm *variable = NULL;
    for (const UwTerm *scope = at.scope; variable == NULL && scope != NULL; scope = scope->of)
        variable = uw_term_find(scope, UW_ROLE_VALUE, name);
    return variable;
}

/* A scope's types are the names that it leaves to the scopes around it. */
UwTerm *uw_py_lower_global(UwPyCode at, TSNode node)
{
    UW_SYNTAX_EACH (word, node) {
        g_autofree char *name = uw_syntax_text(at.syntax, word);
        if (at.scope == at.top)
            break;
        uw_term_field(at.scope, UW_ROLE_TYPE, name);
        if (uw_syntax_is(node, "global_statement")) {
            UwPyCode top = {at.syntax, at.graph, at.modules, at.top, at.top};
            uw_py_declare(top, word, uw_py_term(at, word, (UwTerm){UW_TERM_NOTHING}));
        }
    }
    return NULL;
}

/* Whether an imported name is meant for other files too, or is spelt in a string. */
static bool is_offered(UwPyCode at, const char *name)
{
    const UwSpan whole = {0, g_bytes_get_size(at.syntax->text)};
    g_autofree char *doubled = g_strconcat("\"", name, NULL),
                    *single = g_strconcat("'", name, NULL);
    return g_str_has_suffix(at.graph->path, "__init__.py") || whole.end > 256 * UW_KIB ||
           uw_text_find(at.syntax->text, whole, doubled).end > 0 ||
           uw_text_find(at.syntax->text, whole, single).end > 0;
}

UwTerm *uw_py_declare(UwPyCode at, TSNode name, UwTerm *value)
{
    g_autofree char *text = uw_syntax_text(at.syntax, name);
    if (text == NULL)
        return NULL;
    if (uw_term_find(at.scope, UW_ROLE_TYPE, text) != NULL) {
        uw_py_term(at, name,
                   (UwTerm){UW_TERM_NAME, UW_ROLE_VALUE, UW_TERM_STORES, text, .of = at.scope,
                            .stored = value});
        return NULL;
    }
    UwTerm *variable = uw_py_field(at, at.scope, name);
    g_hash_table_add(at.graph->words, (void *)variable->name);
    uw_term_flow(value, variable);
    bool is_import =
        value != NULL && (value->kind == UW_TERM_IMPORT || value->flags & UW_TERM_IMPORTS);
    variable->stored = is_import && variable->stored == NULL ? value : variable->stored;
    UwTerm *owners[] = {at.scope == at.top ? at.graph->exports : at.class, at.instance};
    for (size_t i = 0; i < G_N_ELEMENTS(owners) && owners[i] != NULL; i++) {
        UwTerm *field = uw_py_field(at, owners[i], name);
        uw_term_flow(value, field);
        variable->flags |= is_import && at.scope == at.top && !is_offered(at, text)
                               ? UW_TERM_VISIBLE
                               : UW_TERM_PINNED;
        field->flags |= at.scope == at.top ? UW_TERM_IMPORTS : 0;
    }
    return variable;
}

void uw_py_assign(UwPyCode at, TSNode target, UwTerm *value)
{
    if (uw_syntax_is(target, "identifier")) {
        uw_py_declare(at, target, value);
        return;
    }
    bool is_pattern =
        uw_syntax_is_any(target, UW_STRV("pattern_list", "tuple_pattern", "list_pattern", "tuple",
                                         "list", "list_splat_pattern"));
    if (is_pattern && at.depth++ <= UW_PY_DEPTH_LIMIT) {
        UwTerm *element = uw_syntax_is(target, "list_splat_pattern")
                              ? uw_py_list(at, target, value)
                              : uw_py_part(at, value, UW_ROLE_ELEMENT);
        UW_SYNTAX_EACH (part, target)
            uw_py_assign(at, part, element);
        return;
    }
    UwTerm *member = uw_syntax_is(target, "subscript") ? uw_py_lower_item(at, target, "__setitem__")
                     : uw_syntax_is(target, "attribute") || is_pattern ? uw_py_lower(at, target)
                                                                       : NULL;
    if (member == NULL || member->kind != UW_TERM_MEMBER) {
        uw_graph_escape(value);
        return;
    }
    member->flags |= UW_TERM_STORES;
    member->stored = value;
    if (at.self != NULL && uw_syntax_equals(at.syntax, uw_syntax_field(target, "object"), "self"))
        uw_py_field(at, at.self, uw_syntax_field(target, "attribute"))->flags |= UW_TERM_STORES;
}

UwTerm *uw_py_lower_assignment(UwPyCode at, TSNode node)
{
    TSNode left = uw_syntax_child(node, 0), type = uw_syntax_field(node, "type");
    TSNode right = uw_syntax_field(node, uw_syntax_is(node, "assignment") ? "right" : "value");
    if (uw_syntax_is(left, "pattern_list") && uw_syntax_is(right, "expression_list") &&
        ts_node_child_count(left) == ts_node_child_count(right) &&
        !uw_py_spells(at.syntax, node, "*")) {
        g_autoptr(GArray) values = uw_syntax_children(right);
        unsigned index = 0;
        UW_SYNTAX_EACH (target, left)
            uw_py_assign(at, target,
                         index < values->len
                             ? uw_py_lower(at, g_array_index(values, TSNode, index++))
                             : NULL);
        return NULL;
    }
    UwTerm *value = ts_node_is_null(right) ? uw_py_term(at, node, (UwTerm){UW_TERM_NOTHING})
                                           : uw_py_lower(at, right);
    uw_py_assign(at, left, uw_py_typed(at, value, type));
    return value;
}

static bool is_decorated(UwPyCode at, TSNode node, const char *const *names)
{
    return !ts_node_is_null(uw_py_decorator(at.syntax, node, names));
}

/* pytest passes a test the result of the fixture that its parameter names. */
static UwTerm *with_fixture(UwPyCode at, TSNode name, UwTerm *parameter)
{
    g_autofree char *word = uw_syntax_text(at.syntax, name);
    g_autofree char *key = g_strconcat("fixture ", word, NULL);
    UwTerm *shared = uw_py_term(at, name, (UwTerm){UW_TERM_IMPORT, .name = "conftest"});
    uw_term_flow(uw_py_term(at, name, (UwTerm){UW_TERM_MEMBER, .name = key, .of = shared}),
                 parameter);
    uw_term_flow(uw_term_field(at.graph->exports, UW_ROLE_VALUE, key), parameter);
    return parameter;
}

static void lower_parameters(UwPyCode at, UwPyCode inner, TSNode node, UwTerm *function)
{
    TSNode definition = uw_py_definition(node);
    g_autoptr(GArray) parameters = uw_py_parameters(definition);
    g_autofree char *name = uw_syntax_text(at.syntax, uw_syntax_field(definition, "name"));
    bool is_bound =
        at.class != NULL && name != NULL && !is_decorated(at, node, UW_STRV("staticmethod"));
    bool takes_fixtures =
        g_str_has_prefix(name ?: "", "test_") || is_decorated(at, node, UW_STRV("fixture"));
    for (unsigned i = 0; i < parameters->len; i++) {
        const UwPyParameter *parameter = &g_array_index(parameters, UwPyParameter, i);
        if (parameter->passing & UW_PY_REST) {
            function->flags |= g_strcmp0(name, "__init__") != 0 ? UW_TERM_OPEN : 0;
            uw_graph_escape(uw_py_lower_type(at, parameter->type));
            uw_py_declare(inner, parameter->name, NULL);
        } else if (is_bound && i == 0) {
            bool takes_class =
                strcmp(name, "__new__") == 0 || is_decorated(at, node, UW_STRV("classmethod"));
            uw_py_declare(inner, parameter->name, takes_class ? at.class : at.instance);
        } else {
            UwTerm *value =
                parameter->passing & UW_PY_BY_POSITION
                    ? uw_term_parameter(function, i - is_bound, true)
                    : uw_graph_add(at.graph, (UwTerm){UW_TERM_JOIN, .flags = UW_TERM_UNKNOWN});
            value->span = uw_syntax_span(parameter->name);
            if (!ts_node_is_null(parameter->fallback))
                uw_term_flow(uw_py_lower(at, parameter->fallback), value);
            value = takes_fixtures ? with_fixture(at, parameter->name, value) : value;
            const UwTerm *variable =
                uw_py_declare(inner, parameter->name, uw_py_typed(at, value, parameter->type));
            if (variable != NULL)
                uw_term_name_parameter(function, variable->name, value);
        }
    }
}

/* Fills in `function`, and gives what it returns or, as a fixture, yields. */
static UwTerm *lower_function(UwPyCode at, TSNode node, UwTerm *function)
{
    TSNode definition = uw_py_definition(node), body = uw_syntax_field(definition, "body");
    UwPyCode inner = at;
    inner.scope =
        at.class != NULL ? at.scope->of : at.scope; /* a method does not see its class's */
    inner = uw_py_enter_scope(inner);
    inner.self = at.instance ?: at.self;
    if (at.class != NULL) {
        uw_term_flow(uw_term_find(at.instance, UW_ROLE_BASE, NULL),
                     uw_term_field(inner.scope, UW_ROLE_VALUE, "super"));
        uw_term_flow(uw_term_find(at.class, UW_ROLE_BASE, NULL),
                     uw_term_field(inner.scope, UW_ROLE_VALUE, "super()"));
    }
    uw_py_lower_field(at, definition, "type_parameters");
    lower_parameters(at, inner, node, function);
    inner.result = inner.yielded = uw_py_term(at, definition, (UwTerm){UW_TERM_JOIN});
    if (uw_py_spells(at.syntax, body, "yield") && !is_decorated(at, node, UW_STRV("fixture"))) {
        inner.yielded = uw_py_term(at, definition, (UwTerm){UW_TERM_JOIN});
        uw_term_flow(uw_py_list(at, definition, inner.yielded), inner.result);
    }
    UwTerm *result = uw_term_field(function, UW_ROLE_RESULT, NULL);
    uw_term_flow(uw_py_typed(at, inner.result, uw_syntax_field(definition, "return_type")), result);
    UwTerm *value = uw_py_lower(inner, body);
    if (uw_syntax_is(definition, "lambda"))
        uw_term_flow(value, inner.result);
    return result;
}

UwTerm *uw_py_lower_lambda(UwPyCode at, TSNode node)
{
    UwTerm *function = uw_py_term(at, node, (UwTerm){UW_TERM_OBJECT});
    lower_function(at, node, function);
    return function;
}

/* A mixin's methods use what the other bases of its subclasses have. */
static void mix(UwPyCode at, const GPtrArray *bases)
{
    for (size_t i = 0; bases->len <= MIXIN_LIMIT && i < (size_t)bases->len * bases->len; i++) {
        UwTerm *mixin = bases->pdata[i / bases->len], *other = bases->pdata[i % bases->len];
        if (mixin != other)
            uw_graph_add(at.graph, (UwTerm){UW_TERM_MEMBER, UW_ROLE_VALUE, UW_TERM_STORES, MIXED,
                                            .span = mixin->span, .of = mixin, .stored = other});
    }
}

static void inherit(UwPyCode at, TSNode definition, UwTerm *class, UwTerm *instance)
{
    TSNode bases = uw_syntax_field(definition, "superclasses");
    bool is_abstract = uw_py_spells(at.syntax, bases, "ABC") ||
                       uw_py_spells(at.syntax, definition, "abstractmethod");
    g_autoptr(GPtrArray) inherited = g_ptr_array_new();
    UW_SYNTAX_EACH (written, bases) {
        if (uw_syntax_is(written, "keyword_argument")) {
            uw_graph_escape(uw_py_lower_field(at, written, "value"));
            continue;
        }
        if (uw_py_is_named(at.syntax, written, UW_STRV("object", "ABC")))
            continue;
        bool is_applied = uw_syntax_is(written, "subscript");
        UW_SYNTAX_EACH (part, is_applied ? written : (TSNode){0})
            if (ts_node_start_byte(part) > ts_node_start_byte(written))
                uw_graph_escape(uw_py_lower_type(at, part));
        UwTerm *parent = uw_py_lower(at, is_applied ? uw_syntax_child(written, 0) : written);
        UwTerm *base = uw_py_part(at, parent, UW_ROLE_INSTANCE);
        uw_term_flow(parent, uw_term_field(class, UW_ROLE_BASE, NULL));
        uw_term_flow(base, uw_term_field(instance, UW_ROLE_BASE, NULL));
        UwTermFlags flags = UW_TERM_SUBCLASS | (is_abstract ? UW_TERM_ABSTRACT : 0);
        uw_py_term(at, written,
                   (UwTerm){UW_TERM_TYPED, .flags = flags, .of = base, .stored = instance});
        if (base != NULL)
            g_ptr_array_add(inherited, base);
    }
    mix(at, inherited);
    if (inherited->len == 0)
        uw_term_flow(uw_term_field(instance, UW_ROLE_VALUE, MIXED),
                     uw_term_field(instance, UW_ROLE_BASE, NULL));
}

static void lower_class(UwPyCode at, TSNode definition, UwTerm *class)
{
    UwTerm *instance = uw_graph_add(
        at.graph, (UwTerm){UW_TERM_OBJECT, .flags = UW_TERM_SUBCLASS, .span = class->span});
    UwTerm *made = uw_term_field(class, UW_ROLE_INSTANCE, NULL);
    made->flags |= UW_TERM_DECLARED;
    uw_term_flow(instance, made);
    uw_py_lower_field(at, definition, "type_parameters");
    inherit(at, definition, class, instance);
    at = uw_py_enter_scope(at);
    at.class = class;
    at.instance = instance;
    uw_py_lower_field(at, definition, "body");
}

/* A decorator is called with what it decorates. The name stands for its result, and as most of them
 * wrap, for the original too. */
static UwTerm *decorate(UwPyCode at, TSNode node, UwTerm *defined)
{
    UwTerm *either = NULL;
    UW_SYNTAX_EACH (part, uw_syntax_is(node, "decorated_definition") ? node : (TSNode){0}) {
        TSNode written = uw_syntax_is(part, "decorator") ? uw_syntax_child(part, 0) : (TSNode){0};
        UwTerm *decorator = uw_py_lower(at, written);
        if (ts_node_is_null(written) || uw_py_is_named(at.syntax, written, PLAIN_DECORATORS))
            continue;
        UwTerm *call = uw_py_call(at, written, decorator);
        uw_term_pass(call, defined, defined->span);
        if (either == NULL)
            uw_term_flow(defined, either = uw_graph_add(
                                      at.graph, (UwTerm){UW_TERM_JOIN, .span = defined->span}));
        uw_term_flow(call, either);
    }
    return either ?: defined;
}

UwTerm *uw_py_lower_definition(UwPyCode at, TSNode node)
{
    TSNode definition = uw_py_definition(node), name = uw_syntax_field(definition, "name");
    g_autofree char *word = uw_syntax_text(at.syntax, name);
    if (word == NULL)
        return NULL;
    bool is_constructor = at.class != NULL && strcmp(word, "__init__") == 0;
    UwTerm *defined = is_constructor ? at.class : uw_py_term(at, name, (UwTerm){UW_TERM_OBJECT});
    UwTerm *value = decorate(at, node, defined);
    if (uw_syntax_is(definition, "class_definition")) {
        lower_class(at, definition, defined);
        uw_py_declare(at, name, value);
        return NULL;
    }
    UwTerm *result = lower_function(at, node, defined);
    if (is_decorated(at, node, UW_STRV("fixture"))) {
        g_autofree char *key = g_strconcat("fixture ", word, NULL);
        UwTerm *fixture = uw_term_field(at.graph->exports, UW_ROLE_VALUE, key);
        fixture->flags |= UW_TERM_DECLARED | UW_TERM_IMPORTS;
        uw_term_flow(result, fixture);
    }
    /* The language calls these itself, out of sight. */
    if (g_str_has_prefix(word, "__") && g_str_has_suffix(word, "__") &&
        strstr(word, "enter__") == NULL)
        uw_graph_escape(result);
    if (!is_constructor && !is_decorated(at, node, UW_STRV("setter", "deleter")))
        uw_py_declare(at, name, is_decorated(at, node, UW_STRV(PROPERTIES)) ? result : value);
    return NULL;
}
