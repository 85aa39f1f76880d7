/* Functions: their parameters, the names that they take, and their results. */
#include "ecosystems/pypi/python/reader.h"

#include <string.h>

#define RETURN_LIMIT 12

bool uw_py_is_decorated(const UwPyBinding *binding, const char *const *names)
{
    return !ts_node_is_null(uw_py_decorator(binding->at.syntax, binding->node, names));
}

bool uw_py_is_property(const UwPyBinding *binding)
{
    if (binding->kind != UW_PY_FUNCTION || !uw_syntax_is(binding->node, "decorated_definition"))
        return false;
    UW_SYNTAX_EACH (part, binding->node) {
        TSNode name = uw_py_last_name(uw_syntax_is(part, "decorator") ? uw_syntax_child(part, 0)
                                                                      : (TSNode){0});
        for (const char *const *sign = UW_STRV("roperty", "_readonly", "reify", "_attr", "etter");
             *sign != NULL; sign++)
            if (uw_py_spells(binding->at.syntax, name, *sign))
                return binding->at.scope->owner->kind == UW_PY_CLASS;
    }
    return false;
}

bool uw_py_has_receiver(const UwPyBinding *function)
{
    return function->at.scope->owner->kind == UW_PY_CLASS &&
           !uw_py_is_decorated(function, UW_STRV("staticmethod"));
}

/* The place inside a function. */
static UwPyPlace body_of(UwPyBinding *function)
{
    UwPyPlace at = function->at;
    at.scope = uw_py_inner(function);
    return at;
}

/* Where a signature's annotations are read: in the function, but without its variables. */
static UwPyPlace head_of(const UwPyBinding *function, UwPyScope *head)
{
    UwPyPlace at = function->at;
    *head = (UwPyScope){at.scope, (UwPyBinding *)function};
    at.scope = head;
    return at;
}

static UwShapeId infer_result(UwPyBinding *function, TSNode body)
{
    UwPyReader *reader = function->at.reader;
    if (uw_py_spells(function->at.syntax, body, "yield"))
        return uw_py_holder(reader, "list", UW_ROLE_ELEMENT, reader->untyped);
    UwPyPlace at = body_of(function);
    const GArray *returns = at.scope->returns;
    /* One that returns nothing may be there to be overridden. */
    if (returns->len == 0 || returns->len > RETURN_LIMIT)
        return reader->untyped;
    UwShapeId result = uw_py_value(at, g_array_index(returns, TSNode, 0));
    for (size_t i = 1; i < returns->len; i++)
        result = uw_py_either(reader, result, uw_py_value(at, g_array_index(returns, TSNode, i)));
    return result;
}

/* Whether `def f(self: T) -> T` or `def f(cls: type[T]) -> T`. */
static bool returns_receiver(const UwPyBinding *function, TSNode definition, TSNode type)
{
    const UwSyntax *syntax = function->at.syntax;
    TSNode first = uw_syntax_child(uw_syntax_field(definition, "parameters"), 0);
    g_autofree char *name = uw_syntax_text(syntax, type);
    return uw_py_has_receiver(function) &&
           uw_py_spells(syntax, uw_syntax_field(first, "type"),
                        g_strstrip(g_strdelimit(name, "\"'", ' '))) &&
           !uw_py_spells(syntax, uw_syntax_field(first, "type"), function->at.scope->owner->name);
}

static UwShapeId read_result(UwPyBinding *function)
{
    UwPyReader *reader = function->at.reader;
    TSNode definition = uw_py_definition(function->node),
           type = uw_syntax_field(definition, "return_type");
    TSNode body = uw_syntax_field(definition, "body");
    UwPyScope head;
    UwPyPlace at = head_of(function, &head);
    UwShapeId result = function->is_crowded                           ? reader->untyped
                       : ts_node_is_null(type)                        ? infer_result(function, body)
                       : returns_receiver(function, definition, type) ? uw_py_self(at)
                                                                      : uw_py_type(at, type);
    bool is_async = uw_syntax_has(definition, "async");
    if (uw_py_is_decorated(function, UW_STRV("contextmanager", "asynccontextmanager"))) {
        UwShapeId entered = uw_py_path(reader, result, UW_ROLE_ELEMENT, NULL);
        result = uw_py_holder(reader, "ContextManager", UW_ROLE_ARGUMENT, entered);
        uw_py_add_method(reader, result, is_async ? "__aenter__" : "__enter__", entered);
    } else if (is_async && !uw_py_spells(function->at.syntax, body, "yield ")) {
        result = uw_py_holder(reader, "Coroutine", UW_ROLE_AWAITED, result);
    }
    return result;
}

static UwShapeId own_result(UwPyBinding *function)
{
    UwPyReader *reader = function->at.reader;
    if (function->result != UW_DRAFT_DATA || function->is_busy || !uw_py_descend(reader))
        return function->result != UW_DRAFT_DATA ? function->result : reader->untyped;
    function->is_busy = true;
    function->result = read_result(function);
    function->is_busy = false;
    reader->depth--;
    return function->result;
}

UwShapeId uw_py_result(UwPyBinding *function)
{
    UwShapeId result = own_result(function);
    for (UwPyBinding *each = function->other; each != NULL && each->kind == UW_PY_FUNCTION;
         each = each->other)
        result = uw_py_either(function->at.reader, result, own_result(each));
    return result;
}

UwShapeId uw_py_accepted(UwPyPlace at, TSNode type)
{
    UwShapeId accepted = ts_node_is_null(type) ? at.reader->untyped : uw_py_type(at, type);
    return accepted == at.reader->untyped ? at.reader->anything : accepted;
}

/* The names that a function's body takes out of `**rest`, and those of whatever it hands them to.
 */
static void read_rest(UwPyBinding *function, TSNode body, const char *rest, UwShapeId keywords,
                      GHashTable *names)
{
    UwPyReader *reader = function->at.reader;
    const UwSyntax *syntax = function->at.syntax;
    const char *text = g_bytes_get_data(syntax->text, NULL);
    UwSpan span = uw_syntax_span(body);
    for (UwSpan use; (use = uw_text_find(syntax->text, span, rest)).end > 0; span.start = use.end) {
        /* The node that spans the name and the sign beside it is the one around the name. */
        bool is_spread = text[use.start - 1] == '*';
        TSNode around =
            ts_node_descendant_for_byte_range(body, use.start - is_spread, use.end + !is_spread);
        if (is_spread && uw_syntax_is(around, "dictionary_splat")) {
            TSNode callee = uw_syntax_field(ts_node_parent(ts_node_parent(around)), "function");
            UwShapeId theirs =
                uw_py_path(reader, uw_py_value(body_of(function), callee), UW_ROLE_KEYWORDS, NULL);
            uw_draft_link(
                reader->draft, keywords, UW_ROLE_BASE,
                uw_draft_leaf(reader->draft, UW_SHAPE_PARTIAL, UW_ROLE_VALUE, NULL, theirs));
            continue;
        }
        bool is_taken = uw_syntax_is(around, "attribute") &&
                        uw_py_is_named(syntax, around, UW_STRV("get", "pop"));
        char *name = uw_py_string(syntax, is_taken ? uw_py_argument(ts_node_parent(around), 0)
                                                   : uw_syntax_field(around, "subscript"));
        if (name != NULL)
            g_hash_table_add(names, (void *)uw_py_keep(reader, name));
    }
}

static void add_keyword(UwPyBinding *function, GHashTable *marks, UwDraftMember member)
{
    const UwPyMark *mark = g_hash_table_lookup(marks, member.name);
    uw_draft_add(function->at.reader->draft, function->keywords,
                 mark != NULL ? uw_py_marked(member, *mark) : member);
}

/* Fills in the function's `keywords`, given the shape of each parameter. */
static void read_keywords(UwPyBinding *function, UwPyBinding *code, const GArray *parameters,
                          const UwShapeId *shapes)
{
    UwPyReader *reader = function->at.reader;
    g_autoptr(GHashTable) marks = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    g_autoptr(GHashTable) further = g_hash_table_new(g_str_hash, g_str_equal);
    uw_py_keyword_marks(code, marks);
    g_autoptr(GList) marked = g_hash_table_get_keys(marks);
    for (const GList *name = marked; name != NULL; name = name->next)
        g_hash_table_add(further, name->data);
    for (size_t i = parameters->len; i-- > uw_py_has_receiver(function);) {
        const UwPyParameter *parameter = &g_array_index(parameters, UwPyParameter, i);
        g_autofree char *name = uw_syntax_text(function->at.syntax, parameter->name);
        bool is_required =
            parameter->passing == UW_PY_BY_NAME && ts_node_is_null(parameter->fallback);
        g_hash_table_remove(further, name);
        if (parameter->passing != (UW_PY_BY_NAME | UW_PY_REST)) {
            if (parameter->passing & UW_PY_BY_NAME)
                add_keyword(function, marks,
                            (UwDraftMember){UW_ROLE_VALUE, name, shapes[i],
                                            is_required ? 0 : UW_MEMBER_OPTIONAL});
        } else if (uw_py_is_named(function->at.syntax, parameter->type, UW_STRV("Unpack"))) {
            uw_draft_link(reader->draft, function->keywords, UW_ROLE_BASE, shapes[i]);
        } else {
            uw_draft_link(reader->draft, function->keywords, UW_ROLE_INDEX, shapes[i]);
            read_rest(function, uw_syntax_field(uw_py_definition(function->node), "body"), name,
                      function->keywords, further);
        }
    }
    g_autoptr(GList) names = g_hash_table_get_keys(further);
    for (const GList *name = names; name != NULL; name = name->next)
        add_keyword(
            function, marks,
            (UwDraftMember){UW_ROLE_VALUE, name->data, reader->anything, UW_MEMBER_OPTIONAL});
}

static UwShapeId read_signature(UwPyBinding *function, UwPyBinding *code, bool is_unbound)
{
    UwDraft *draft = function->at.reader->draft;
    UwPyScope head;
    UwPyPlace at = head_of(function, &head);
    UwShapeId signature = uw_draft_shape(draft, UW_SHAPE_SIGNATURE, NULL, UW_DRAFT_DATA);
    g_autoptr(GArray) parameters = uw_py_parameters(uw_py_definition(function->node));
    g_autofree UwShapeId *shapes = g_new0(UwShapeId, parameters->len);
    for (size_t i = 0; i < parameters->len; i++) {
        const UwPyParameter *parameter = &g_array_index(parameters, UwPyParameter, i);
        bool is_rest = parameter->passing & UW_PY_REST;
        bool is_receiver = i == 0 && !is_rest && uw_py_has_receiver(function);
        if (is_receiver && !is_unbound)
            continue;
        shapes[i] = is_receiver ? UW_DRAFT_DATA : uw_py_accepted(at, parameter->type);
        g_autofree char *name = uw_syntax_text(at.syntax, parameter->name);
        UwMemberFlags flags = is_rest                                ? UW_MEMBER_REST
                              : ts_node_is_null(parameter->fallback) ? 0
                                                                     : UW_MEMBER_OPTIONAL;
        if (parameter->passing & UW_PY_BY_POSITION)
            uw_draft_add(draft, signature,
                         (UwDraftMember){UW_ROLE_PARAMETER, NULL, shapes[i], flags, name});
    }
    if (function->keywords == UW_DRAFT_DATA) {
        function->keywords = uw_draft_shape(draft, UW_SHAPE_OBJECT, NULL, UW_DRAFT_DATA);
        read_keywords(function, code, parameters, shapes);
    }
    uw_draft_link(draft, signature, UW_ROLE_KEYWORDS, function->keywords);
    uw_draft_link(draft, signature, UW_ROLE_RESULT, own_result(function));
    return signature;
}

/* Whatever calls a function, or hands names on to it, finds its result and its names on itself. */
void uw_py_add_signatures(UwPyBinding *function, UwShapeId owner, UwMemberRole role,
                          bool is_unbound)
{
    UwDraft *draft = function->at.reader->draft;
    UwPyBinding *code = function;
    g_autoptr(GPtrArray) overloads = g_ptr_array_new();
    for (UwPyBinding *each = function; each != NULL; each = each->other) {
        code = each->code != NULL && each->code->kind == UW_PY_FUNCTION ? each->code : code;
        if (each->kind == UW_PY_FUNCTION)
            g_ptr_array_add(overloads, each);
    }
    for (size_t i = overloads->len; i-- > 0;) {
        UwPyBinding *each = overloads->pdata[i];
        UwPyMark mark = uw_py_mark(each);
        UwDraftMember member = {role, .shape = read_signature(each, code, is_unbound)};
        uw_draft_add(draft, owner,
                     uw_py_marked(member, mark.note != NULL ? mark : uw_py_mark(code)));
        uw_draft_link(draft, owner, UW_ROLE_KEYWORDS, each->keywords);
    }
    uw_py_add_wrapping(function, owner);
    if (role == UW_ROLE_CALL)
        uw_draft_link(draft, owner, UW_ROLE_RESULT, uw_py_result(function));
}
