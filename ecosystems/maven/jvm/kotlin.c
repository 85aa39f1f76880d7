/* Lowers Kotlin's expressions. Any name after a dot may be an extension's, so it is also looked up
 * among the imports, and a type that lacks it is no cause for doubt. */
#include "ecosystems/maven/jvm/kotlin.h"

#include "core/base/path.h"
#include "ecosystems/maven/jvm/names.h"
#include "ecosystems/maven/jvm/reader.h"

#include <string.h>

/* The standard functions that hand their receiver to a lambda. */
static const struct {
    const char *name;
    UwMemberRole role;
    bool gives_receiver;
} scope_functions[] = {
    {"let", UW_ROLE_PARAMETER},
    {"use", UW_ROLE_PARAMETER},
    {"also", UW_ROLE_PARAMETER, true},
    {"takeIf", UW_ROLE_PARAMETER, true},
    {"takeUnless", UW_ROLE_PARAMETER, true},
    {"run", UW_ROLE_RECEIVER},
    {"with", UW_ROLE_RECEIVER},
    {"apply", UW_ROLE_RECEIVER, true},
};

static const struct {
    const char *symbol, *method;
} operators[] = {{"+", "plus"}, {"-", "minus"},       {"*", "times"},       {"/", "div"},
                 {"%", "rem"},  {"+=", "plusAssign"}, {"-=", "minusAssign"}};

static TSNode last_child(TSNode node)
{
    TSNode last = {0};
    UW_SYNTAX_EACH (child, node)
        last = child;
    return last;
}

static UwTerm *name_in(UwJvmCode at, TSNode node, UwTerm *scope, const char *name)
{
    return uw_jvm_term(at, node, (UwTerm){UW_TERM_NAME, .name = name, .of = scope});
}

static UwTerm *lower_identifier(UwJvmCode at, TSNode node)
{
    const char *word = uw_jvm_word(at, node);
    if (strcmp(word, "true") == 0 || strcmp(word, "false") == 0)
        return uw_jvm_literal(at, node, "boolean");
    if (strcmp(word, "null") == 0)
        return uw_jvm_term(at, node, (UwTerm){UW_TERM_NOTHING});
    return name_in(at, node, at.scope, word);
}

static void pass_named(UwTerm *call, TSNode node, const char *name, UwTerm *value)
{
    UwTerm *field = uw_term_field(call->keywords, UW_ROLE_VALUE, name);
    field->flags |= UW_TERM_DECLARED;
    field->span = uw_syntax_span(node);
    field->stored = value;
    uw_term_flow(value, field);
}

UwTerm *uw_kotlin_call(UwJvmCode at, TSNode name, UwTerm *callee, TSNode arguments)
{
    UwTerm *call = uw_jvm_term(
        at, name,
        (UwTerm){UW_TERM_CALL, UW_ROLE_CALL, at.may_suspend ? UW_TERM_AWAITED : 0, .of = callee});
    call->keywords = uw_jvm_term(at, name, (UwTerm){UW_TERM_OBJECT});
    UW_SYNTAX_EACH (argument, arguments) {
        TSNode key = uw_syntax_child(argument, 0), given = last_child(argument);
        UwTerm *value = uw_jvm_lower(at, given);
        if (uw_syntax_has(argument, "="))
            pass_named(call, key, uw_jvm_word(at, key), value);
        else
            uw_term_pass(call, value, uw_syntax_span(given));
    }
    return call;
}

UwTerm *uw_kotlin_ask(UwJvmCode at, TSNode node, UwTerm *owner, const char *name)
{
    UwTerm *method = uw_jvm_member(at, node, owner, name, UW_TERM_FOLLOWED);
    return uw_jvm_term(at, node, (UwTerm){UW_TERM_CALL, UW_ROLE_CALL, .of = method});
}

/* A member or an extension. Sets `member` to the first. */
static UwTerm *select_name(UwJvmCode at, TSNode node, UwTerm *owner, const char *name,
                           UwTerm **member)
{
    *member = uw_jvm_member(at, node, owner, name, UW_TERM_FOLLOWED);
    if (!uw_jvm_is_container_method(name))
        uw_graph_escape(owner);
    if (g_ascii_isupper(*name))
        return *member;
    g_autofree char *apart = g_strconcat(".", name, NULL);
    UwTerm *any = uw_jvm_join(at, node, *member, name_in(at, node, at.file, name));
    uw_term_flow(name_in(at, node, at.scope, apart), any);
    return any;
}

static UwTerm *lower_navigation(UwJvmCode at, TSNode node)
{
    TSNode object = uw_syntax_child(node, 0), name = last_child(node);
    const char *word = uw_jvm_word(at, name);
    UwTerm *class = uw_jvm_qualified(at, object, name), *member = NULL;
    if (class != NULL && uw_jvm_is_class_name(word))
        return class;
    UwTerm *owner = uw_jvm_lower(at, object);
    if (uw_syntax_has(node, "::") && owner != NULL && owner->name != NULL &&
        uw_jvm_is_class_name(owner->name))
        owner = uw_jvm_part(at, object, owner, UW_ROLE_INSTANCE);
    UwTerm *value = select_name(at, name, owner, word, &member);
    if (g_ascii_isupper(*word))
        return uw_jvm_join(at, name, class, value);
    /* The repository's Java classes have getters, and so has what they hand on. */
    g_autofree char *getter = uw_jvm_accessor("get", word);
    if (strcmp(getter, word) != 0)
        uw_term_flow(uw_kotlin_ask(at, name, owner, getter), value);
    if (class != NULL)
        uw_term_flow(class, value);
    return uw_jvm_follow(at, name, member, value);
}

static UwTerm *lower_lambda(UwJvmCode at, TSNode node)
{
    TSNode parameters = uw_syntax_find(node, "lambda_parameters");
    UwTerm *outer = at.scope, *function = at.function;
    at = uw_jvm_enter_function(at, node);
    UwTerm *lambda = at.function, *receiver = uw_term_field(lambda, UW_ROLE_RECEIVER, NULL);
    at = uw_jvm_receive(at, receiver);
    at.self = uw_jvm_join(at, node, receiver, at.self);
    at.function = function; /* a plain `return` leaves that */
    UW_SYNTAX_EACH (each, parameters)
        uw_kotlin_bind(at, each, uw_jvm_parameter(at, lambda, each, NULL));
    uw_term_flow(uw_jvm_lower_statements(at, node), uw_term_find(lambda, UW_ROLE_RESULT, NULL));
    if (ts_node_is_null(parameters)) {
        /* Whether it has a parameter is not seen, so `it` may be that of the lambda around it. */
        UwTerm *own = uw_jvm_parameter(at, lambda, node, NULL);
        own->flags |= UW_TERM_TENTATIVE;
        uw_term_flow(name_in(at, node, outer, "it"), uw_jvm_declare(at, node, "it", own));
    }
    return lambda;
}

/* The result of a call that may be of a scope function. */
static UwTerm *follow_scope(UwJvmCode at, TSNode name, UwTerm *call, UwTerm *subject,
                            UwTerm *lambda)
{
    const char *word = uw_jvm_word(at, name);
    UwTerm *result = lambda != NULL ? uw_term_find(lambda, UW_ROLE_RESULT, NULL) : NULL;
    if (result != NULL && strcmp(word, "lazy") == 0)
        return uw_jvm_list(at, name, result);
    for (size_t i = 0; result != NULL && i < G_N_ELEMENTS(scope_functions); i++) {
        if (strcmp(word, scope_functions[i].name) != 0)
            continue;
        uw_term_flow(subject, scope_functions[i].role == UW_ROLE_RECEIVER
                                  ? uw_term_find(lambda, UW_ROLE_RECEIVER, NULL)
                                  : uw_term_parameter(lambda, 0, true));
        return uw_jvm_join(at, name, call, scope_functions[i].gives_receiver ? subject : result);
    }
    return call;
}

static UwTerm *lower_call(UwJvmCode at, TSNode node)
{
    TSNode trailing = uw_syntax_find(uw_syntax_find(node, "annotated_lambda"), "lambda_literal");
    /* The grammar may read `f(a) { }` as a call of `f(a)`. */
    if (!ts_node_is_null(trailing) && !uw_syntax_has(node, "value_arguments") &&
        uw_syntax_is(uw_syntax_child(node, 0), "call_expression") &&
        !uw_syntax_has(uw_syntax_child(node, 0), "annotated_lambda"))
        node = uw_syntax_child(node, 0);
    TSNode target = uw_syntax_child(node, 0), object = uw_syntax_child(target, 0);
    bool is_method = uw_syntax_is(target, "navigation_expression");
    TSNode name = is_method ? last_child(target) : target;
    UwTerm *member = NULL,
           *callee = is_method ? uw_jvm_qualified(at, object, name) : uw_jvm_lower(at, target);
    if (is_method)
        callee = uw_jvm_join(
            at, name, callee,
            select_name(at, name, uw_jvm_lower(at, object), uw_jvm_word(at, name), &member));
    /* A variable does not hide a function of its name. */
    if (uw_syntax_is(target, "identifier") && uw_jvm_is_variable(at, uw_jvm_word(at, name)))
        callee =
            uw_jvm_join(at, name, callee, name_in(at, name, at.methods, uw_jvm_word(at, name)));
    uw_jvm_lower(at, uw_syntax_find(node, "type_arguments"));
    UwTerm *call = uw_kotlin_call(at, name, callee, uw_syntax_find(node, "value_arguments"));
    at.may_suspend |= uw_syntax_is(name, "identifier") &&
                      g_strv_contains(UW_STRV("runBlocking", "runTest", "launch", "async", "flow"),
                                      uw_jvm_word(at, name));
    UwTerm *lambda = uw_jvm_lower(at, trailing);
    if (lambda != NULL)
        pass_named(call, trailing, UW_LAST_ARGUMENT, lambda);
    if (!uw_syntax_is(name, "identifier"))
        return call;
    UwTerm *subject = member != NULL        ? member->of
                      : call->parts != NULL ? call->parts->pdata[0]
                                            : at.self;
    UwTerm *result = follow_scope(at, name, call, subject, lambda);
    return member != NULL && result == call ? uw_jvm_follow(at, name, member, call) : result;
}

/* `owner.name(argument)`, written with an operator. */
static UwTerm *operate(UwJvmCode at, TSNode node, UwTerm *owner, const char *name, TSNode argument)
{
    UwTerm *member = NULL;
    UwTerm *call =
        uw_kotlin_call(at, node, select_name(at, node, owner, name, &member), UW_NO_NODE);
    uw_term_pass(call, uw_jvm_lower(at, argument), uw_syntax_span(argument));
    return uw_jvm_follow(at, node, member, call);
}

static UwTerm *lower_infix(UwJvmCode at, TSNode node)
{
    TSNode name = uw_syntax_child(node, 1);
    return operate(at, name, uw_jvm_lower(at, uw_syntax_child(node, 0)), uw_jvm_word(at, name),
                   uw_syntax_child(node, 2));
}

static UwTerm *lower_index(UwJvmCode at, TSNode node)
{
    UwTerm *owner = uw_jvm_lower(at, uw_syntax_child(node, 0));
    if (ts_node_is_null(uw_syntax_child(node, 2)))
        return operate(at, last_child(node), owner, "get", uw_syntax_child(node, 1));
    UW_SYNTAX_EACH (index, node)
        uw_jvm_lower(at, ts_node_start_byte(index) > ts_node_start_byte(node) ? index : UW_NO_NODE);
    uw_graph_escape(uw_jvm_member(at, node, owner, "get", UW_TERM_FOLLOWED));
    return NULL;
}

static UwTerm *lower_binary(UwJvmCode at, TSNode node)
{
    TSNode left = uw_syntax_field(node, "left"), right = uw_syntax_field(node, "right");
    TSNode symbol = uw_syntax_field(node, "operator");
    UwTerm *first = uw_jvm_lower(at, left);
    for (size_t i = 0; i < G_N_ELEMENTS(operators); i++)
        if (uw_syntax_is(symbol, operators[i].symbol))
            return operate(at, symbol, first, operators[i].method, right);
    UwTerm *second = uw_jvm_lower(at, right);
    if (uw_syntax_is(symbol, "?:"))
        return uw_jvm_join(at, node, first, second);
    if (!uw_syntax_is(symbol, "="))
        return NULL;
    uw_jvm_typed(at, node, first, second);
    /* The property may stay while its setter goes. */
    bool is_member = uw_syntax_is(left, "navigation_expression");
    TSNode name = is_member ? last_child(left) : left;
    g_autofree char *setter =
        uw_syntax_is(name, "identifier") ? uw_jvm_accessor("set", uw_jvm_word(at, name)) : NULL;
    if (setter != NULL && is_member)
        uw_jvm_member(at, name, uw_jvm_lower(at, uw_syntax_child(left, 0)), setter,
                      UW_TERM_FOLLOWED);
    else if (setter != NULL)
        uw_jvm_member(at, name, at.self, setter, UW_TERM_FOLLOWED);
    return NULL;
}

static UwTerm *lower_cast(UwJvmCode at, TSNode node)
{
    uw_jvm_lower(at, uw_syntax_field(node, "left"));
    return uw_jvm_lower(at, uw_syntax_field(node, "right"));
}

/* After a test of its type, a value may be used as that type. */
static void narrow(UwJvmCode at, TSNode subject, UwTerm *type)
{
    const char *name = uw_syntax_is(subject, "identifier") ? uw_jvm_word(at, subject) : NULL;
    for (UwTerm *scope = at.scope; name != NULL && scope != NULL; scope = scope->of)
        if (uw_term_find(scope, UW_ROLE_VALUE, name) != NULL) {
            uw_term_flow(type, uw_term_find(scope, UW_ROLE_VALUE, name));
            return;
        }
    uw_graph_escape(type);
    if (uw_syntax_is(subject, "this_expression"))
        uw_scope_include(at.scope, type, false);
}

static UwTerm *lower_test(UwJvmCode at, TSNode node)
{
    narrow(at, uw_syntax_field(node, "left"), lower_cast(at, node));
    return NULL;
}

static UwTerm *lower_when(UwJvmCode at, TSNode node)
{
    at = uw_jvm_enter(at);
    TSNode subject = uw_syntax_find(node, "when_subject"),
           variable = uw_syntax_find(subject, "variable_declaration");
    UwTerm *value = uw_jvm_lower(at, last_child(subject)),
           *result = uw_jvm_term(at, node, (UwTerm){UW_TERM_JOIN});
    if (!ts_node_is_null(variable))
        uw_kotlin_bind(at, variable, value);
    TSNode name =
        ts_node_is_null(variable) ? last_child(subject) : uw_syntax_find(variable, "identifier");
    bool has_else = false;
    UW_SYNTAX_EACH (entry, node) {
        UwTerm *last = NULL;
        has_else |= uw_syntax_is(entry, "when_entry") && uw_syntax_has(entry, "else");
        UW_SYNTAX_EACH (part, uw_syntax_is(entry, "when_entry") ? entry : UW_NO_NODE) {
            last = uw_jvm_lower(at, part);
            if (uw_syntax_is(part, "type_test"))
                narrow(at, name, last);
        }
        uw_term_flow(last, result);
    }
    if (!has_else && value != NULL)
        uw_jvm_exhaust(at, subject, value);
    return result;
}

static UwTerm *lower_for(UwJvmCode at, TSNode node)
{
    UwJvmCode inside = uw_jvm_enter(at);
    TSNode pattern = {0};
    UW_SYNTAX_EACH (part, node) {
        if (g_str_has_suffix(uw_syntax_type(part), "variable_declaration")) {
            pattern = part;
        } else if (!ts_node_is_null(pattern)) {
            UwTerm *items = uw_jvm_lower(at, part);
            UwTerm *iterator =
                uw_jvm_join(at, part, items, uw_kotlin_ask(at, part, items, "iterator"));
            uw_kotlin_bind(inside, pattern, uw_jvm_part(at, part, iterator, UW_ROLE_ELEMENT));
            pattern = UW_NO_NODE;
        } else {
            uw_jvm_lower(inside, part);
        }
    }
    return NULL;
}

static UwTerm *lower_catch(UwJvmCode at, TSNode node)
{
    at = uw_jvm_enter(at);
    uw_kotlin_bind(at, node, NULL);
    return uw_jvm_lower(at, uw_syntax_find(node, "block"));
}

static UwTerm *lower_return(UwJvmCode at, TSNode node)
{
    TSNode label = uw_syntax_field(node, "label"), given = last_child(node);
    UwTerm *value =
        ts_node_is_null(given) || ts_node_eq(given, label) ? NULL : uw_jvm_lower(at, given);
    if (ts_node_is_null(label) && at.function != NULL && at.function->stored != NULL)
        uw_jvm_typed(at, node, at.function->stored, value);
    else
        uw_graph_escape(value);
    return uw_jvm_term(at, node, (UwTerm){UW_TERM_NOTHING});
}

static UwTerm *lower_this(UwJvmCode at, TSNode node)
{
    TSNode label = uw_syntax_find(node, "identifier");
    if (uw_syntax_is(node, "super_expression"))
        return at.base;
    return uw_jvm_join(at, node, at.self,
                       ts_node_is_null(label) ? NULL
                                              : uw_jvm_part(at, label, uw_jvm_lower_name(at, label),
                                                            UW_ROLE_INSTANCE));
}

static UwTerm *lower_reference(UwJvmCode at, TSNode node)
{
    TSNode name = uw_syntax_find(node, "identifier"), type = uw_syntax_child(node, 0);
    if (!uw_syntax_is(type, "user_type")) {
        UwTerm *function = uw_jvm_lower_last(at, node);
        uw_graph_escape(uw_jvm_term(
            at, node, (UwTerm){UW_TERM_CALL, UW_ROLE_CALL, UW_TERM_OPEN, .of = function}));
        return function;
    }
    /* What stands before the colons may be a type or a value. */
    UwTerm *class = uw_kotlin_class_of(at, type), *member = NULL;
    UwTerm *owner = uw_jvm_join(at, type, class, uw_jvm_part(at, type, class, UW_ROLE_INSTANCE));
    uw_graph_escape(ts_node_is_null(name)
                        ? owner
                        : select_name(at, name, owner, uw_jvm_word(at, name), &member));
    return NULL;
}

static UwTerm *lower_annotation(UwJvmCode at, TSNode node)
{
    UW_SYNTAX_EACH (each, node) {
        TSNode type = uw_syntax_is(each, "user_type") ? each : uw_syntax_find(each, "user_type");
        if (!ts_node_is_null(type))
            uw_kotlin_call(at, type, uw_kotlin_class_of(at, type),
                           uw_syntax_find(each, "value_arguments"))
                ->flags |= ts_node_eq(type, each)
                               ? UW_TERM_OPEN
                               : 0; /* the grammar may take them for what is annotated */
    }
    return NULL;
}

static UwTerm *lower_import(UwJvmCode at, TSNode node)
{
    g_autoptr(GArray) parts = uw_syntax_children(uw_syntax_find(node, "qualified_identifier"));
    uw_jvm_import(at, parts, uw_syntax_has(node, "*"), uw_syntax_find(node, "identifier"));
    return NULL;
}

static UwTerm *lower_string(UwJvmCode at, TSNode node)
{
    UW_SYNTAX_EACH (part, node)
        uw_jvm_lower_all(at, part);
    return uw_jvm_string(at, node);
}

static UwTerm *lower_literal(UwJvmCode at, TSNode node)
{
    return uw_jvm_literal(at, node, uw_syntax_is(node, "character_literal") ? "char" : "number");
}

static const UwJvmRow rows[] = {
    {"annotated_expression", uw_jvm_lower_last},
    {"annotation", lower_annotation},
    {"anonymous_function", uw_kotlin_lower_function},
    {"as_expression", lower_cast},
    {"assignment", lower_binary},
    {"binary_expression", lower_binary},
    {"block", uw_jvm_lower_block},
    {"call_expression", lower_call},
    {"callable_reference", lower_reference},
    {"catch_block", lower_catch},
    {"character_literal", lower_literal},
    {"class_declaration", uw_kotlin_lower_class},
    {"companion_object", uw_kotlin_lower_class},
    {"enum_entry", uw_kotlin_lower_entry},
    {"file_annotation", lower_annotation},
    {"float_literal", lower_literal},
    {"for_statement", lower_for},
    {"function_declaration", uw_kotlin_lower_function},
    {"identifier", lower_identifier},
    {"if_expression", uw_jvm_lower_any},
    {"import", lower_import},
    {"index_expression", lower_index},
    {"infix_expression", lower_infix},
    {"is_expression", lower_test},
    {"labeled_expression", uw_jvm_lower_last},
    {"lambda_literal", lower_lambda},
    {"lambda_parameters", uw_jvm_skip},
    {"multiline_string_literal", lower_string},
    {"navigation_expression", lower_navigation},
    {"nullable_type", uw_jvm_lower_last},
    {"number_literal", lower_literal},
    {"object_declaration", uw_kotlin_lower_class},
    {"object_literal", uw_kotlin_lower_class},
    {"package_header", uw_jvm_skip},
    {"parenthesized_expression", uw_jvm_lower_last},
    {"parenthesized_type", uw_jvm_lower_last},
    {"property_declaration", uw_kotlin_lower_property},
    {"return_expression", lower_return},
    {"secondary_constructor", uw_kotlin_lower_function},
    {"string_literal", lower_string},
    {"super_expression", lower_this},
    {"this_expression", lower_this},
    {"throw_expression", uw_jvm_lower_all},
    {"try_expression", uw_jvm_lower_any},
    {"type_alias", uw_kotlin_lower_alias},
    {"type_parameter", uw_kotlin_lower_type_parameter},
    {"type_projection", uw_jvm_lower_last},
    {"type_test", uw_jvm_lower_last},
    {"unary_expression", uw_jvm_lower_last},
    {"user_type", uw_kotlin_lower_type},
    {"when_expression", lower_when},
    {0},
};

/* Java finds a file's top-level declarations in a class that is named after it. */
static void declare_facade(UwJvmCode at)
{
    const char *file = uw_path_name(at.graph->path);
    g_autofree char *name = g_strdup_printf("%.*sKt", (int)(strlen(file) - strlen(".kt")), file);
    *name = g_ascii_toupper(*name);
    UW_SYNTAX_EACH (each, at.syntax->root) {
        TSNode use = uw_syntax_find(each, "constructor_invocation");
        TSNode text =
            uw_syntax_child(uw_syntax_child(uw_syntax_child(uw_syntax_child(use, 1), 0), 0), 0);
        if (uw_syntax_equals(at.syntax, uw_syntax_child(use, 0), "JvmName") &&
            !ts_node_is_null(text)) {
            g_free(name);
            name = uw_syntax_text(at.syntax, text);
        }
    }
    UwTerm *facade = uw_graph_add(at.graph, (UwTerm){UW_TERM_OBJECT});
    UW_EACH (UwTerm, field, at.graph->exports->parts)
        if (!uw_jvm_is_class_name(field->name))
            uw_term_flow(field, uw_term_field(facade, UW_ROLE_VALUE, field->name));
    if (facade->parts != NULL)
        uw_jvm_declare(at, UW_NO_NODE, name, facade);
}

void uw_kotlin_lower(const UwSyntax *syntax, UwGraph *graph)
{
    static UwJvmDialect kotlin = {UW_JVM_KOTLIN, rows};
    TSNode package = uw_syntax_child(uw_syntax_find(syntax->root, "package_header"), 0);
    UwJvmCode at = uw_jvm_start(syntax, graph, &kotlin, package);
    uw_jvm_lower_all(at, syntax->root);
    declare_facade(at);
}
