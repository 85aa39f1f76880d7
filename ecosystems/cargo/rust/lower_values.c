#include "ecosystems/cargo/rust/lower.h"

#include "core/guarantee.h"

#include <string.h>

typedef enum {
    GIVES_NOTHING,
    GIVES_SELF,
    GIVES_ELEMENT,
    GIVES_SAME,   /* a container of the same elements */
    GIVES_MAPPED, /* a container of what the callback gives */
    GIVES_RESULT, /* what the callback gives */
    STORES,
} Effect;

/* The methods of the standard containers that are followed. A callback takes the part in `role`. */
static const struct {
    Effect effect;
    UwMemberRole role;
    const char *names;
} effects[] = {
    {GIVES_SELF, UW_ROLE_ELEMENT,
     " clone to_owned as_ref as_mut as_deref borrow borrow_mut by_ref "},
    {GIVES_ELEMENT, UW_ROLE_ARGUMENT, " unwrap expect unwrap_or unwrap_or_default unwrap_or_else "},
    {GIVES_SAME, UW_ROLE_ELEMENT,
     " iter iter_mut into_iter ok next first last get get_mut pop cloned copied rev skip take "
     "filter find collect lock peekable to_vec as_slice inspect take_while skip_while "},
    {GIVES_SAME, UW_ROLE_ARGUMENT, " map_err ok_or ok_or_else context with_context "},
    {GIVES_MAPPED, UW_ROLE_ELEMENT, " map "},
    {GIVES_RESULT, UW_ROLE_ELEMENT, " and_then filter_map flat_map find_map "},
    {GIVES_NOTHING, UW_ROLE_ELEMENT,
     " is_ok is_err is_some is_none is_some_and is_ok_and len is_empty count any all for_each "
     "position retain to_string "},
    {STORES, UW_ROLE_ELEMENT, " push push_back push_front "},
};

static UwTerm *lower_field(const UwRustPlace *place, TSNode node, const char *field)
{
    return uw_rust_lower_value(place, uw_syntax_field(node, field));
}

static UwTerm *lower_operand(const UwRustPlace *place, TSNode node)
{
    return uw_syntax_is(node, "macro_invocation") ? uw_rust_lower_macro(place, node, true)
                                                  : uw_rust_lower_value(place, node);
}

static UwTerm *new_call(const UwRustPlace *place, UwTerm *callee, TSNode at, UwTermFlags flags)
{
    if (place->is_constant)
        uw_term_rely(callee, UW_RUST_CONSTANT, uw_rust_span(place, at));
    return uw_rust_term(place, (UwTerm){UW_TERM_CALL, UW_ROLE_CALL, flags, .of = callee}, at);
}

static UwTerm *last_argument(const UwTerm *call)
{
    return call->parts->pdata[call->parts->len - 1];
}

static void pass_arguments(const UwRustPlace *place, UwTerm *call, TSNode arguments)
{
    UW_SYNTAX_EACH (argument, arguments)
        if (!uw_syntax_is(argument, "attribute_item"))
            uw_term_pass(call, uw_rust_lower_value(place, argument), uw_rust_span(place, argument));
}

static UwTerm *store(UwTerm *member, UwTerm *value)
{
    if (member == NULL) {
        uw_graph_escape(value);
        return NULL;
    }
    member->flags |= UW_TERM_STORES;
    member->stored = value;
    return member;
}

/* What the call gives if it is a standard container's method. */
static UwTerm *follow_effect(const UwRustPlace *place, size_t row, UwTerm *call, TSNode first,
                             TSNode at)
{
    UwTerm *receiver = call->of->of, *argument = call->parts->len == 2 ? last_argument(call) : NULL;
    Effect effect = effects[row].effect;
    UwTerm *given = NULL;
    if (argument != NULL && effect == STORES) {
        argument->flags |= UW_TERM_FOLLOWED;
        store(uw_rust_part(place, receiver, UW_ROLE_ELEMENT, at), argument->stored);
    } else if (argument != NULL && uw_syntax_is(first, "closure_expression")) {
        argument->flags |= UW_TERM_FOLLOWED;
        given = uw_term_find(argument->stored, UW_ROLE_RESULT, NULL);
        UwTerm *parameter = uw_term_parameter(argument->stored, 0, false);
        if (parameter != NULL)
            uw_term_flow(uw_rust_part(place, receiver, effects[row].role, at), parameter);
    } else if (argument != NULL && (effect == GIVES_MAPPED || effect == GIVES_RESULT)) {
        uw_graph_escape(receiver);
    }
    if (effect == GIVES_NOTHING || effect == STORES)
        return NULL;
    if (effect == GIVES_SELF || effect == GIVES_RESULT)
        return effect == GIVES_SELF ? receiver : given;
    UwTerm *element =
        effect == GIVES_MAPPED ? given : uw_rust_part(place, receiver, UW_ROLE_ELEMENT, at);
    if (effect == GIVES_ELEMENT) {
        element->flags |= UW_TERM_TENTATIVE;
        return uw_rust_either(place, element, given);
    }
    UwTerm *container = uw_rust_container(place, element, at);
    bool replaces = effects[row].role == UW_ROLE_ARGUMENT;
    uw_rust_put(container, UW_ROLE_ARGUMENT, NULL,
                replaces ? given : uw_rust_part(place, receiver, UW_ROLE_ARGUMENT, at));
    return container;
}

/* The same call, of a method that a trait in scope adds to a receiver that has no such member. */
static UwTerm *call_extension(const UwRustPlace *place, UwTerm *call, TSNode turbofish, TSNode at)
{
    UwTermFlags flags = UW_TERM_TENTATIVE | UW_TERM_BY_NAME;
    UwTerm *method =
        uw_rust_member(place, place->methods, UW_ROLE_VALUE, call->of->name, at, flags);
    UwTerm *other = new_call(place, method, at, flags);
    method->rival = call->of;
    uw_term_flow(method, uw_rust_term(place, (UwTerm){UW_TERM_JOIN}, at));
    if (!ts_node_is_null(turbofish))
        uw_rust_turbofish(place, method, turbofish, at);
    UW_EACH (const UwTerm, argument, call->parts) {
        uw_term_pass(other, argument->stored, argument->span);
        last_argument(other)->flags |= UW_TERM_FOLLOWED;
    }
    return other;
}

static UwTerm *lower_method(const UwRustPlace *place, TSNode callee, TSNode turbofish,
                            TSNode arguments)
{
    TSNode at = uw_syntax_field(callee, "field");
    g_autofree char *name = uw_rust_name(place->syntax, at);
    g_autofree char *word = g_strconcat(" ", name, " ", NULL);
    UwTerm *receiver = lower_operand(place, uw_syntax_field(callee, "value"));
    if (receiver == NULL || receiver == place->nothing)
        receiver = uw_rust_term(place, (UwTerm){UW_TERM_JOIN, .flags = UW_TERM_UNKNOWN}, at);
    size_t row = 0;
    while (row < G_N_ELEMENTS(effects) && strstr(effects[row].names, word) == NULL)
        row++;
    bool is_followed = row < G_N_ELEMENTS(effects);
    UwTerm *method = uw_rust_member(place, receiver, UW_ROLE_VALUE, name != NULL ? name : "", at,
                                    is_followed ? UW_TERM_FOLLOWED : 0);
    UwTerm *call = new_call(place, method, at, UW_TERM_TENTATIVE);
    if (!ts_node_is_null(turbofish))
        uw_rust_turbofish(place, method, turbofish, at);
    uw_term_pass(call, place->nothing, call->span);
    last_argument(call)->flags |= UW_TERM_RECEIVER;
    pass_arguments(place, call, arguments);
    if (g_strv_contains(UW_STRV("into", "try_into", "to_string"), method->name))
        uw_rust_use_traits(place, receiver, at);
    UwTerm *result = uw_rust_either(place, call, call_extension(place, call, turbofish, at));
    UwTerm *followed =
        is_followed ? follow_effect(place, row, call, uw_syntax_child(arguments, 0), at) : NULL;
    if (followed != NULL)
        uw_term_flow(followed, result);
    return result;
}

/* `Some(x)`, `Box::new(x)` and their like; NULL for any other call. */
static UwTerm *lower_wrapping(const UwRustPlace *place, const UwRustPath *path, TSNode arguments)
{
    TSNode at = path->names[path->count - 1], first = uw_syntax_child(arguments, 0);
    g_autofree char *name = uw_rust_name(place->syntax, at);
    g_autofree char *owner = path->count == 2 ? uw_rust_name(place->syntax, path->names[0]) : NULL;
    if (path->count == 1 && g_strv_contains(UW_STRV("Some", "Ok", "Err"), name)) {
        UwTerm *value = uw_rust_lower_value(place, first);
        UwTerm *container = uw_rust_container(place, *name == 'E' ? place->nothing : value, at);
        if (*name == 'E')
            uw_rust_put(container, UW_ROLE_ARGUMENT, NULL, value);
        return container;
    }
    if (owner == NULL || strcmp(name, "new") != 0 || !ts_node_is_null(path->arguments[0]) ||
        !ts_node_is_null(uw_syntax_child(arguments, 1)) ||
        !g_strv_contains(UW_STRV("Box", "Arc", "Rc", "Vec"), owner))
        return NULL;
    UwTerm *value = ts_node_is_null(first) ? place->nothing : uw_rust_lower_value(place, first);
    if (*owner == 'V')
        return uw_rust_container(place, value, at);
    return value != NULL ? value : uw_rust_term(place, (UwTerm){UW_TERM_JOIN}, at);
}

static UwTerm *lower_call(const UwRustPlace *place, TSNode node)
{
    TSNode callee = uw_syntax_field(node, "function"),
           arguments = uw_syntax_field(node, "arguments");
    TSNode inner =
        uw_syntax_is(callee, "generic_function") ? uw_syntax_field(callee, "function") : callee;
    if (uw_syntax_is(inner, "field_expression"))
        return lower_method(place, inner, uw_syntax_field(callee, "type_arguments"), arguments);
    UwRustPath path = {0};
    bool is_path = uw_rust_path(callee, &path);
    UwTerm *wrapped = is_path ? lower_wrapping(place, &path, arguments) : NULL;
    if (wrapped != NULL)
        return wrapped;
    UwTerm *call = new_call(place, uw_rust_lower_value(place, callee),
                            is_path ? path.names[path.count - 1] : callee, 0);
    pass_arguments(place, call, arguments);
    return call;
}

static UwTerm *lower_name(const UwRustPlace *place, TSNode node)
{
    if (uw_syntax_equals(place->syntax, node, "None"))
        return place->nothing;
    bool is_self = uw_syntax_equals(place->syntax, node, "Self");
    return uw_rust_lower_path(place, node, is_self ? UW_ROLE_TYPE : UW_ROLE_VALUE);
}

static UwTerm *lower_access(const UwRustPlace *place, TSNode node)
{
    TSNode at = uw_syntax_field(node, "field");
    g_autofree char *name = uw_rust_name(place->syntax, at);
    return uw_rust_member(place, lower_operand(place, uw_syntax_field(node, "value")),
                          UW_ROLE_VALUE, name != NULL ? name : "", at, 0);
}

static UwTerm *lower_struct(const UwRustPlace *place, TSNode node)
{
    TSNode at = uw_syntax_field(node, "name"), body = uw_syntax_field(node, "body");
    UwTerm *type = uw_rust_lower_path(place, at, UW_ROLE_TYPE);
    UW_SYNTAX_EACH (part, body) {
        bool is_short = uw_syntax_is(part, "shorthand_field_initializer");
        TSNode key = is_short ? uw_syntax_find(part, "identifier") : uw_syntax_field(part, "field");
        g_autofree char *name = uw_rust_name(place->syntax, key);
        if (name == NULL) {
            uw_rust_lower_value(place, uw_syntax_child(part, 0));
            continue;
        }
        UwTerm *value = uw_rust_lower_value(place, is_short ? key : uw_syntax_field(part, "value"));
        UwTerm *member = store(uw_rust_member(place, type, UW_ROLE_VALUE, name, key, 0), value);
        if (is_short && member != NULL && value != NULL) {
            member->detail = ": ";
            value->flags |= UW_TERM_PINNED;
        }
    }
    uw_rust_cover(place, type, at,
                  uw_syntax_has(body, "base_field_initializer") ? UW_TERM_OPEN : 0);
    /* A variant with fields makes its enum. */
    TSNode before = uw_syntax_field(at, "path"), last = uw_syntax_field(before, "name");
    g_autofree char *owner = uw_rust_name(place->syntax, ts_node_is_null(last) ? before : last);
    return owner != NULL && g_ascii_isupper(*owner) && type != NULL && type->of != NULL ? type->of
                                                                                        : type;
}

static UwTerm *lower_assignment(const UwRustPlace *place, TSNode node)
{
    UwTerm *value = lower_field(place, node, "right"), *target = lower_field(place, node, "left");
    bool is_place = target != NULL && !(target->flags & UW_TERM_STORES) &&
                    (target->kind == UW_TERM_NAME || target->kind == UW_TERM_MEMBER);
    if (is_place && target->kind == UW_TERM_MEMBER)
        target->flags &= ~UW_TERM_TENTATIVE;
    store(is_place ? target : NULL, value);
    return place->nothing;
}

static UwTerm *lower_binary(const UwRustPlace *place, TSNode node)
{
    TSNode sign = uw_syntax_field(node, "operator");
    bool gives_nothing = uw_syntax_is(node, "compound_assignment_expr") ||
                         g_strv_contains(UW_STRV("==", "!=", "<", ">", "<=", ">=", "&&", "||"),
                                         uw_syntax_type(sign));
    UW_SYNTAX_EACH (side, node) {
        UwTerm *value = uw_rust_lower_value(place, side);
        if (gives_nothing)
            uw_rust_use_traits(place, value, sign);
        else
            uw_graph_escape(value);
    }
    return gives_nothing ? place->nothing : NULL;
}

static UwTerm *lower_last(const UwRustPlace *place, TSNode node)
{
    UwTerm *value = place->nothing;
    UW_SYNTAX_EACH (child, node)
        value = uw_rust_lower_value(place, child);
    return value;
}

static UwTerm *lower_constant(const UwRustPlace *outer, TSNode node)
{
    UwRustPlace place = *outer;
    place.is_constant = true;
    return lower_last(&place, node);
}

static UwTerm *lower_block(const UwRustPlace *outer, TSNode node)
{
    UwRustPlace place = *outer;
    bool has_items = false;
    UW_SYNTAX_EACH (child, node)
        has_items |= g_str_has_suffix(uw_syntax_type(child), "_item") ||
                     uw_syntax_is(child, "use_declaration") ||
                     uw_syntax_is(child, "extern_crate_declaration");
    if (has_items) {
        place = uw_rust_enter(outer);
        place.items = place.scope;
        place.methods =
            uw_rust_term(&place, (UwTerm){UW_TERM_JOIN, .flags = UW_TERM_UNKNOWN}, node);
        uw_term_flow(outer->methods, place.methods);
    }
    return uw_rust_lower_list(&place, node);
}

static UwTerm *lower_statement(const UwRustPlace *place, TSNode node)
{
    UwTerm *value = lower_last(place, node);
    return uw_syntax_has(node, ";") ? place->nothing : value;
}

void uw_rust_lower_let(UwRustPlace *place, TSNode node)
{
    TSNode type = uw_syntax_field(node, "type"), written = uw_syntax_field(node, "value");
    UwTerm *value = ts_node_is_null(written) ? place->nothing : lower_operand(place, written);
    lower_field(place, node, "alternative");
    value = uw_rust_typed(place, uw_rust_lower_type(place, type), value, type);
    *place = uw_rust_enter(place);
    TSNode pattern = uw_syntax_field(node, "pattern");
    if (uw_syntax_is(node, "let_declaration") && !uw_syntax_has(node, "else"))
        uw_rust_bind_whole(place, pattern, value);
    else
        uw_rust_bind(place, pattern, value);
}

void uw_rust_lower_condition(UwRustPlace *place, TSNode node)
{
    if (uw_syntax_is(node, "let_condition"))
        uw_rust_lower_let(place, node);
    else if (!uw_syntax_is(node, "let_chain"))
        uw_rust_lower_value(place, node);
    UW_SYNTAX_EACH (part, uw_syntax_is(node, "let_chain") ? node : (TSNode){0})
        uw_rust_lower_condition(place, part);
}

static UwTerm *lower_if(const UwRustPlace *place, TSNode node)
{
    UwTerm *result = uw_rust_term(place, (UwTerm){UW_TERM_JOIN}, node);
    /* A long chain of `else if` is no deep nesting. */
    while (uw_syntax_is(node, "if_expression")) {
        UwRustPlace inner = *place;
        uw_rust_lower_condition(&inner, uw_syntax_field(node, "condition"));
        uw_term_flow(lower_field(&inner, node, "consequence"), result);
        node = uw_syntax_child(uw_syntax_field(node, "alternative"), 0);
    }
    if (!ts_node_is_null(node))
        uw_term_flow(uw_rust_lower_value(place, node), result);
    return result;
}

static UwTerm *lower_loop(const UwRustPlace *outer, TSNode node)
{
    UwRustPlace place = uw_rust_enter(outer);
    TSNode pattern = uw_syntax_field(node, "pattern");
    UwTerm *list = lower_field(outer, node, "value");
    uw_rust_bind(&place, pattern, uw_rust_member(&place, list, UW_ROLE_ELEMENT, NULL, pattern, 0));
    uw_rust_lower_condition(&place, uw_syntax_field(node, "condition"));
    place.exit = uw_rust_term(&place, (UwTerm){UW_TERM_JOIN}, node);
    lower_field(&place, node, "body");
    return place.exit;
}

static UwTerm *lower_jump(const UwRustPlace *place, TSNode node)
{
    UwTerm *target = uw_syntax_is(node, "return_expression") ? place->result : place->exit;
    UwTerm *value = lower_last(place, node);
    if (target != NULL && !uw_syntax_has(node, "label"))
        uw_term_flow(value, target);
    else
        uw_graph_escape(value);
    return place->nothing;
}

static UwTerm *lower_try(const UwRustPlace *place, TSNode node)
{
    TSNode at = uw_syntax_find(node, "?");
    UwTerm *value = lower_operand(place, uw_syntax_child(node, 0));
    uw_rust_use_traits(place, uw_rust_part(place, value, UW_ROLE_ARGUMENT, at), at);
    return uw_rust_member(place, value, UW_ROLE_ELEMENT, NULL, at, 0);
}

static UwTerm *lower_await(const UwRustPlace *place, TSNode node)
{
    return uw_rust_part(place, lower_last(place, node), UW_ROLE_AWAITED,
                        uw_syntax_find(node, "await"));
}

static UwTerm *lower_index(const UwRustPlace *place, TSNode node)
{
    TSNode index = uw_syntax_child(node, 1);
    UwTerm *list = lower_operand(place, uw_syntax_child(node, 0));
    uw_rust_lower_value(place, index);
    return uw_syntax_is(index, "range_expression")
               ? list
               : uw_rust_member(place, list, UW_ROLE_ELEMENT, NULL, index, 0);
}

static UwTerm *lower_array(const UwRustPlace *place, TSNode node)
{
    UwTerm *list = uw_rust_container(place, place->nothing, node);
    UW_SYNTAX_EACH (part, node)
        uw_rust_put(list, UW_ROLE_ELEMENT, NULL, uw_rust_lower_value(place, part));
    return list;
}

static UwTerm *lower_tuple(const UwRustPlace *place, TSNode node)
{
    return uw_rust_tuple(place, node, uw_rust_lower_value);
}

static UwTerm *lower_cast(const UwRustPlace *place, TSNode node)
{
    lower_field(place, node, "value");
    return uw_rust_lower_type(place, uw_syntax_field(node, "type"));
}

static UwTerm *lower_macro(const UwRustPlace *place, TSNode node)
{
    return uw_rust_lower_macro(place, node, false);
}

static const struct {
    const char *type;
    UwTerm *(*lower)(const UwRustPlace *place, TSNode node);
} kinds[] = {
    {"identifier", lower_name},
    {"call_expression", lower_call},
    {"field_expression", lower_access},
    {"scoped_identifier", lower_name},
    {"self", lower_name},
    {"generic_function", lower_name},
    {"expression_statement", lower_statement},
    {"block", lower_block},
    {"reference_expression", lower_last},
    {"unary_expression", lower_last},
    {"parenthesized_expression", lower_last},
    {"unsafe_block", lower_last},
    {"async_block", lower_last},
    {"const_block", lower_constant},
    {"macro_invocation", lower_macro},
    {"binary_expression", lower_binary},
    {"compound_assignment_expr", lower_binary},
    {"assignment_expression", lower_assignment},
    {"if_expression", lower_if},
    {"match_expression", uw_rust_lower_match},
    {"for_expression", lower_loop},
    {"while_expression", lower_loop},
    {"loop_expression", lower_loop},
    {"return_expression", lower_jump},
    {"break_expression", lower_jump},
    {"try_expression", lower_try},
    {"await_expression", lower_await},
    {"closure_expression", uw_rust_lower_function},
    {"struct_expression", lower_struct},
    {"index_expression", lower_index},
    {"array_expression", lower_array},
    {"tuple_expression", lower_tuple},
    {"type_cast_expression", lower_cast},
};

UwTerm *uw_rust_lower_value(const UwRustPlace *outer, TSNode node)
{
    UwRustPlace place;
    if (!uw_rust_descend(outer, node, &place))
        return NULL;
    const char *type = uw_syntax_type(node);
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        if (strcmp(type, kinds[i].type) == 0)
            return kinds[i].lower(&place, node);
    if (g_str_has_suffix(type, "_literal") ||
        g_strv_contains(UW_STRV("unit_expression", "label", "continue_expression"), type))
        return place.nothing;
    if (g_str_has_suffix(type, "type_identifier"))
        return uw_rust_lower_type(&place, node);
    UW_SYNTAX_EACH (child, node)
        uw_graph_escape(uw_rust_lower_value(&place, child));
    return NULL;
}
