/* What a method's own text shows of the objects that it returns and yields. */
#include "ecosystems/rubygems/ruby/reader.h"

#include <string.h>

#define STEP_LIMIT 40 /* of expressions that lead to one another */

/* The one kind of object that several expressions give, nil aside. */
typedef struct {
    UwRubySide *side;
    bool is_unknown;
    bool is_self, is_other;
} Kind;

typedef struct {
    UwRubyPlace at;
    TSNode method;
    GHashTable *locals; /* the variables that are being worked out */
    unsigned steps;
} Scope;

static void infer(Scope *scope, TSNode node, Kind *kind);
static UwRubySide *result_within(UwRubyMethod *method, unsigned steps);

static void add(Kind *kind, UwRubySide *side, bool is_self)
{
    kind->is_unknown |= side == NULL || (kind->side != NULL && kind->side != side);
    kind->side = side;
    kind->is_self |= is_self;
    kind->is_other |= !is_self;
}

static UwRubySide *side_of(const Kind *kind)
{
    return kind->is_unknown ? NULL : kind->side;
}

static void gather(TSNode node, const char *const *types, GArray *found, unsigned depth)
{
    if (g_strv_contains(types, uw_syntax_type(node)))
        g_array_append_val(found, node);
    UW_SYNTAX_EACH (child, depth < UW_RUBY_DEPTH_LIMIT ? node : (TSNode){0})
        gather(child, types, found, depth + 1);
}

/* The nodes of those types in a method's body, if that spells `word`. */
static GArray *find_all(const Scope *scope, const char *word, const char *const *types)
{
    GArray *found = g_array_new(false, false, sizeof(TSNode));
    TSNode body = uw_syntax_field(scope->method, "body");
    if (uw_text_find(scope->at.file->syntax->text, uw_syntax_span(body), word).end > 0)
        gather(body, types, found, 0);
    return found;
}

static void add_result(const Scope *scope, UwRubySide *receiver, UwRubyMethod *method, Kind *kind)
{
    UwRubySide *result = method != NULL ? result_within(method, scope->steps) : NULL;
    bool gives_self = result != NULL && method->gives_self;
    add(kind, gives_self ? receiver : result, gives_self && receiver == scope->at.self);
}

static void infer_send(Scope *scope, UwRubySide *receiver, const char *name, Kind *kind)
{
    if (receiver == NULL || name == NULL) {
        add(kind, NULL, false);
        return;
    }
    UwRubySpace *space = receiver->space;
    if (strcmp(name, "new") == 0 && receiver == &space->self && space->is_class)
        add(kind, &space->instance, false);
    else if (strcmp(name, "class") == 0 && receiver == &space->instance && space->is_class)
        add(kind, &space->self, false);
    else if (g_strv_contains(UW_STRV("tap", "dup", "clone", "freeze"), name))
        add(kind, receiver, receiver == scope->at.self);
    else
        add_result(scope, receiver, uw_ruby_find(receiver, name), kind);
}

static void infer_call(Scope *scope, TSNode node, Kind *kind)
{
    TSNode receiver = uw_syntax_field(node, "receiver");
    const char *name = uw_ruby_text(scope->at, uw_syntax_field(node, "method"));
    Kind of = {0};
    if (ts_node_is_null(receiver) && g_strcmp0(name, "raise") == 0)
        return;
    if (ts_node_is_null(receiver))
        add(&of, scope->at.self, true);
    else
        infer(scope, receiver, &of);
    infer_send(scope, side_of(&of), name, kind);
}

static void infer_identifier(Scope *scope, TSNode node, Kind *kind)
{
    const char *name = uw_ruby_text(scope->at, node);
    UwSpan parameters = uw_syntax_span(uw_syntax_field(scope->method, "parameters"));
    if (name == NULL || uw_text_find(scope->at.file->syntax->text, parameters, name).end > 0 ||
        !g_hash_table_add(scope->locals, (void *)name)) {
        add(kind, NULL, false);
        return;
    }
    g_autoptr(GArray) stores = find_all(scope, "=", UW_STRV("assignment", "operator_assignment"));
    bool is_local = false;
    for (unsigned i = 0; i < stores->len; i++) {
        TSNode store = g_array_index(stores, TSNode, i);
        if (uw_syntax_equals(scope->at.file->syntax, uw_syntax_field(store, "left"), name)) {
            is_local = true;
            infer(scope, uw_syntax_field(store, "right"), kind);
        }
    }
    if (!is_local)
        infer_send(scope, scope->at.self, name, kind);
    g_hash_table_remove(scope->locals, name);
}

static void infer_variable(Scope *scope, const char *name, Kind *kind)
{
    UwRubyMethod *store = name ? g_hash_table_lookup(scope->at.self->variables, name) : NULL;
    add(kind, store != NULL ? result_within(store, scope->steps) : NULL, false);
}

static void infer_branches(Scope *scope, TSNode node, Kind *kind)
{
    for (const char *const *field = UW_STRV("consequence", "alternative", "body"); *field; field++)
        if (!ts_node_is_null(uw_syntax_field(node, *field)))
            infer(scope, uw_syntax_field(node, *field), kind);
}

static void infer_last(Scope *scope, TSNode node, Kind *kind)
{
    TSNode last = {0};
    UW_SYNTAX_EACH (child, node) {
        if (uw_syntax_is(child, "rescue"))
            infer_branches(scope, child, kind);
        else if (!uw_syntax_is(child, "ensure"))
            last = child;
    }
    if (!ts_node_is_null(last))
        infer(scope, last, kind);
}

static void infer(Scope *scope, TSNode node, Kind *kind)
{
    const char *type = uw_syntax_type(node);
    if (kind->is_unknown || strcmp(type, "nil") == 0 || strcmp(type, "return") == 0)
        return;
    const UwSyntax *syntax = scope->at.file->syntax;
    TSNode sign = uw_syntax_field(node, "operator");
    if (scope->steps++ > STEP_LIMIT) {
        add(kind, NULL, false);
    } else if (strcmp(type, "self") == 0) {
        add(kind, scope->at.self, true);
    } else if (strcmp(type, "call") == 0) {
        infer_call(scope, node, kind);
    } else if (strcmp(type, "identifier") == 0) {
        infer_identifier(scope, node, kind);
    } else if (g_str_has_suffix(type, "_variable")) {
        infer_variable(scope, uw_ruby_text(scope->at, node), kind);
    } else if (strcmp(type, "assignment") == 0 || uw_syntax_equals(syntax, sign, "||=")) {
        infer(scope, uw_syntax_field(node, "right"), kind);
    } else if (g_strv_contains(UW_STRV("if", "unless", "elsif", "conditional", "if_modifier",
                                       "unless_modifier"),
                               type)) {
        infer_branches(scope, node, kind);
    } else if (g_strv_contains(UW_STRV("body_statement", "block_body", "then", "else", "begin",
                                       "parenthesized_statements"),
                               type)) {
        infer_last(scope, node, kind);
    } else {
        UwRubySpace *space = uw_ruby_resolve(scope->at, node);
        add(kind, space != NULL ? &space->self : NULL, false);
    }
}

static void infer_definition(const UwRubyMethod *method, unsigned steps, Kind *kind)
{
    g_autoptr(GHashTable) locals = g_hash_table_new(NULL, NULL);
    Scope scope = {method->at, method->node, locals, steps + 1};
    if (method->original != NULL) {
        add_result(&scope, method->at.self, method->original, kind);
    } else if (method->kind == UW_RUBY_READER) {
        infer_variable(&scope, method->variable, kind);
    } else if (method->kind == UW_RUBY_VALUE) {
        /* A bare name may be a parameter of the method around it, which is not at hand. */
        scope.method = (TSNode){0};
        infer(&scope, uw_syntax_is(method->node, "identifier") ? (TSNode){0} : method->node, kind);
    } else if (method->kind == UW_RUBY_DEFINED) {
        infer(&scope, uw_syntax_field(method->node, "body"), kind);
        g_autoptr(GArray) returns = find_all(&scope, "return", UW_STRV("return"));
        for (unsigned i = 0; i < returns->len; i++)
            UW_SYNTAX_EACH (value, uw_syntax_child(g_array_index(returns, TSNode, i), 0))
                infer(&scope, value, kind);
    } else {
        add(kind, NULL, false);
    }
}

static UwRubySide *result_within(UwRubyMethod *method, unsigned steps)
{
    if (method->is_inferred || steps > STEP_LIMIT)
        return method->result;
    method->is_inferred = true;
    Kind kind = {0};
    for (const UwRubyMethod *each = method; each != NULL; each = each->other)
        infer_definition(each, steps, &kind);
    method->gives_self = kind.is_self && !kind.is_other;
    return method->result = side_of(&kind);
}

UwRubySide *uw_ruby_result(UwRubyMethod *method)
{
    return result_within(method, 0);
}

UwRubySide *uw_ruby_yielded(UwRubyMethod *method)
{
    if (method->kind != UW_RUBY_DEFINED)
        return NULL;
    g_autoptr(GHashTable) locals = g_hash_table_new(NULL, NULL);
    Scope scope = {method->at, method->node, locals};
    TSNode block = uw_syntax_field(
        uw_syntax_find(uw_syntax_field(method->node, "parameters"), "block_parameter"), "name");
    const char *name = uw_ruby_text(method->at, block);
    g_autoptr(GArray) calls = find_all(&scope, name ? name : "yield", UW_STRV("yield", "call"));
    Kind kind = {0};
    for (unsigned i = 0; i < calls->len; i++) {
        TSNode call = g_array_index(calls, TSNode, i);
        if (uw_syntax_is(call, "yield"))
            infer(&scope, uw_syntax_child(uw_syntax_child(call, 0), 0), &kind);
        else if (name != NULL &&
                 uw_syntax_equals(method->at.file->syntax, uw_syntax_field(call, "receiver"), name))
            infer(&scope, uw_ruby_argument(call, 0), &kind);
    }
    return side_of(&kind);
}
