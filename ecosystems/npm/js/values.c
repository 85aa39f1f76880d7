/* JavaScript's expressions as shapes. Top-level code is followed in order, far enough to see what
 * it stores in its exports. An object that reaches code which is not followed is marked open. */
#include "core/synonym.h"
#include "ecosystems/npm/js/reader.h"

#include <string.h>

static UwShapeId untyped(UwJsPlace at)
{
    return uw_js_leaf(at, UW_SHAPE_UNTYPED, NULL);
}

static bool is_object(UwJsPlace at, UwShapeId shape)
{
    return g_hash_table_contains(at.reader->objects, GUINT_TO_POINTER(shape));
}

UwShapeId uw_js_object(UwJsPlace at, const char *name)
{
    UwShapeId object = uw_draft_shape(at.draft, UW_SHAPE_OBJECT, name, UW_DRAFT_DATA);
    g_hash_table_insert(at.reader->objects, GUINT_TO_POINTER(object), g_strdup(name));
    return object;
}

UwShapeId uw_js_as_object(UwJsPlace at, UwShapeId shape)
{
    if (is_object(at, shape) || at.is_dormant)
        return shape;
    UwShapeId object = uw_js_object(at, NULL);
    uw_draft_link(at.draft, object, UW_ROLE_BASE, shape);
    return object;
}

UwShapeId uw_js_instance(UwJsPlace at, UwShapeId class)
{
    UwShapeId instance = uw_js_recall(at, class, "prototype");
    if (instance == 0) {
        instance =
            uw_js_object(at, g_hash_table_lookup(at.reader->objects, GUINT_TO_POINTER(class)));
        uw_js_remember(at, class, "prototype", instance);
        uw_draft_link(at.draft, class, UW_ROLE_INSTANCE, instance);
    }
    return instance;
}

static void mark_open(UwJsPlace at, UwShapeId shape)
{
    if (!is_object(at, shape) || at.is_dormant)
        return;
    uw_js_mark_open(at, shape, "builds it at run time");
    if (uw_js_recall(at, shape, "prototype") != 0)
        uw_js_mark_open(at, uw_js_instance(at, shape), "builds it at run time");
}

void uw_js_expose(UwJsPlace at, TSNode node)
{
    if (at.is_dormant || ts_node_is_null(node))
        return;
    TSTreeCursor cursor = ts_tree_cursor_new(node);
    for (bool more = true; more;) {
        TSNode current = ts_tree_cursor_current_node(&cursor);
        g_autofree char *name =
            uw_syntax_is(current, "identifier") ? uw_syntax_text(at.syntax, current) : NULL;
        if (name != NULL)
            mark_open(at, strcmp(name, "module") == 0 ? at.file->assigned
                                                      : uw_js_recall_variable(at, name));
        if (ts_tree_cursor_goto_first_child(&cursor))
            continue;
        while (more && !ts_tree_cursor_goto_next_sibling(&cursor))
            more = ts_tree_cursor_goto_parent(&cursor);
    }
    ts_tree_cursor_delete(&cursor);
}

static char *accessed_name(UwJsPlace at, TSNode access)
{
    return uw_syntax_is(access, "member_expression")
               ? uw_syntax_text(at.syntax, uw_syntax_field(access, "property"))
               : uw_js_string(at.syntax, uw_syntax_field(access, "index"));
}

/* `a.b = c`, `a.b = a.c`, `a.b = a.c = d` and `{b: c}` make `b` another name for `c`. */
static void add_synonym(UwJsPlace at, UwShapeId object, TSNode node, const char *name)
{
    TSNode value = uw_syntax_field(node, uw_syntax_is(node, "pair") ? "value" : "right");
    value = uw_syntax_is(value, "assignment_expression") ? uw_syntax_field(value, "left") : value;
    g_autofree char *original = uw_syntax_is(value, "identifier") ? uw_syntax_text(at.syntax, value)
                                                                  : accessed_name(at, value);
    uw_draft_add_synonym(at.draft, object,
                         (UwSynonym){name, original, at.file->path, at.syntax, node});
}

static void store(UwJsPlace at, UwShapeId object, TSNode node, const char *name, UwShapeId value)
{
    if (!is_object(at, object))
        return;
    if (name == NULL) {
        uw_js_mark_open(at, object, "computes its members");
    } else if (strcmp(name, "prototype") == 0) {
        uw_draft_link(at.draft, uw_js_instance(at, object), UW_ROLE_BASE, value);
    } else if (strcmp(name, "__proto__") == 0) {
        uw_draft_link(at.draft, object, UW_ROLE_BASE, value);
    } else {
        uw_js_remember(at, object, name, value);
        uw_js_add(at, object, node, (UwDraftMember){UW_ROLE_VALUE, name, value});
        add_synonym(at, object, node, name);
    }
}

static UwShapeId read_name(UwJsPlace at, TSNode node)
{
    g_autofree char *name = uw_syntax_text(at.syntax, node);
    UwShapeId known = uw_js_recall_variable(at, name);
    return known != 0 ? known
                      : uw_draft_leaf(at.draft, UW_SHAPE_NAME, UW_ROLE_VALUE, name, at.scope);
}

static UwShapeId read_access(UwJsPlace at, TSNode node)
{
    if (uw_js_is_module_exports(at.syntax, node) && at.file->assigned != 0)
        return at.file->assigned;
    UwShapeId object = uw_js_value(at, uw_syntax_field(node, "object"));
    g_autofree char *name = accessed_name(at, node);
    if (name == NULL)
        return untyped(at);
    if (is_object(at, object) && strcmp(name, "prototype") == 0)
        return uw_js_instance(at, object);
    UwShapeId known = uw_js_recall(at, object, name);
    return is_object(at, known)
               ? known
               : uw_draft_leaf(at.draft, UW_SHAPE_PATH, UW_ROLE_VALUE, name, object);
}

static UwShapeId read_assignment(UwJsPlace at, TSNode node)
{
    TSNode target = uw_syntax_field(node, "left");
    UwShapeId value = uw_js_value(at, uw_syntax_field(node, "right"));
    if (at.is_dormant)
        return value;
    if (uw_js_is_module_exports(at.syntax, target)) {
        /* A second assignment may be the other branch of a condition. */
        UwShapeId earlier = uw_js_recall(at, at.file->exports, " assigned");
        at.file->assigned = value = uw_js_as_object(at, value);
        if (earlier != 0 && earlier != value)
            uw_draft_link(at.draft, value, UW_ROLE_BASE, earlier);
        uw_js_remember(at, at.file->exports, " assigned", value);
    } else if (uw_syntax_is(target, "identifier")) {
        g_autofree char *name = uw_syntax_text(at.syntax, target);
        UwShapeId earlier = uw_js_recall_variable(at, name);
        if (strcmp(name, "exports") != 0 && is_object(at, earlier) && earlier != value)
            uw_draft_link(at.draft, earlier, UW_ROLE_BASE, value);
        else
            uw_js_bind(at, at.scope, node, target, value = uw_js_as_object(at, value));
    } else {
        g_autofree char *name = accessed_name(at, target);
        store(at, uw_js_value(at, uw_syntax_field(target, "object")), node, name, value);
    }
    return value;
}

static UwShapeId read_function(UwJsPlace at, TSNode node)
{
    g_autofree char *name = uw_syntax_text(at.syntax, uw_syntax_field(node, "name"));
    UwShapeId object = uw_js_object(at, name);
    if (uw_syntax_is(node, "class"))
        uw_js_read_class(at, node, object);
    else
        uw_js_read_function(at, node, node, object);
    return object;
}

/* What a getter gives. */
static UwShapeId result_of(UwJsPlace at, TSNode function)
{
    return uw_draft_leaf(at.draft, UW_SHAPE_PATH, UW_ROLE_RESULT, NULL,
                         uw_js_plain_signature(at, function, 0));
}

/* With `are_getters`, each value is a function that gives the member. */
static void read_fields(UwJsPlace at, TSNode literal, UwShapeId object, bool are_getters)
{
    UW_SYNTAX_EACH (field, literal) {
        bool is_short = uw_syntax_is(field, "shorthand_property_identifier");
        TSNode value = uw_syntax_is(field, "pair") ? uw_syntax_field(field, "value") : field;
        g_autofree char *name = uw_js_key(at.syntax, is_short ? field : uw_js_member_name(field));
        if (uw_syntax_is(field, "spread_element"))
            uw_draft_link(at.draft, object, UW_ROLE_BASE,
                          uw_js_value(at, uw_syntax_child(field, 0)));
        else if (uw_js_is_function(value) && (are_getters || uw_syntax_has(field, "get")))
            store(at, object, field, name, result_of(at, value));
        else
            store(at, object, field, name, uw_js_value(at, value));
    }
}

static UwShapeId read_object(UwJsPlace at, TSNode node)
{
    UwShapeId object = uw_js_object(at, NULL);
    read_fields(at, node, object, false);
    return object;
}

static UwShapeId define_property(UwJsPlace at, TSNode arguments)
{
    UwShapeId object = uw_js_value(at, uw_syntax_child(arguments, 0)), value = untyped(at);
    g_autofree char *name = uw_js_string(at.syntax, uw_syntax_child(arguments, 1));
    UW_SYNTAX_EACH (field, uw_syntax_child(arguments, 2)) {
        TSNode given = uw_syntax_is(field, "pair") ? uw_syntax_field(field, "value") : field;
        if (uw_syntax_equals(at.syntax, uw_js_member_name(field), "value"))
            value = uw_js_value(at, given);
        else if (uw_syntax_equals(at.syntax, uw_js_member_name(field), "get") &&
                 uw_js_is_function(given))
            value = result_of(at, given);
    }
    if (name != NULL || !uw_syntax_is(uw_syntax_child(arguments, 1), "member_expression"))
        store(at, object, arguments, name, value); /* and not for `Symbol.toStringTag` */
    return object;
}

static UwShapeId assign_all(UwJsPlace at, TSNode arguments)
{
    UwShapeId object = 0;
    UW_SYNTAX_EACH (argument, arguments) {
        if (object == 0)
            object = uw_js_as_object(at, uw_js_value(at, argument));
        else if (is_object(at, object))
            uw_draft_link(at.draft, object, UW_ROLE_BASE, uw_js_value(at, argument));
    }
    return object != 0 ? object : untyped(at);
}

/* TypeScript's `__exportStar(module, exports)`. */
static UwShapeId export_star(UwJsPlace at, TSNode arguments)
{
    UwShapeId object = uw_js_value(at, uw_syntax_child(arguments, 1));
    if (is_object(at, object))
        uw_draft_link(at.draft, object, UW_ROLE_BASE,
                      uw_js_value(at, uw_syntax_child(arguments, 0)));
    return object;
}

/* esbuild's and SWC's `__export(target, {name: () => value})`. */
static UwShapeId export_getters(UwJsPlace at, TSNode arguments)
{
    UwShapeId object = uw_js_value(at, uw_syntax_child(arguments, 0));
    if (uw_syntax_is(uw_syntax_child(arguments, 1), "object"))
        read_fields(at, uw_syntax_child(arguments, 1), object, true);
    else
        mark_open(at, at.file->assigned);
    return object;
}

static UwShapeId inherit(UwJsPlace at, TSNode arguments)
{
    UwShapeId parent = uw_js_value(at, uw_syntax_child(arguments, 1));
    store(at, uw_js_value(at, uw_syntax_child(arguments, 0)), arguments, "prototype",
          uw_draft_leaf(at.draft, UW_SHAPE_PATH, UW_ROLE_INSTANCE, NULL, parent));
    return untyped(at);
}

static UwShapeId first_argument(UwJsPlace at, TSNode arguments)
{
    return uw_js_value(at, uw_syntax_child(arguments, 0));
}

static UwShapeId require(UwJsPlace at, TSNode arguments)
{
    g_autofree char *specifier = uw_js_string(at.syntax, uw_syntax_child(arguments, 0));
    return uw_js_load(at, specifier, UW_JS_REQUIRE);
}

/* A compiler's wrapper that makes `require` act as `import`. */
static UwShapeId interop(UwJsPlace at, TSNode arguments)
{
    TSNode call = uw_syntax_child(arguments, 0);
    g_autofree char *specifier =
        uw_js_string(at.syntax, uw_syntax_child(uw_syntax_field(call, "arguments"), 0));
    return specifier != NULL ? uw_js_load(at, specifier, UW_JS_IMPORT) : untyped(at);
}

/* Runs a function that is called where it is written. In a UMD wrapper, the factory runs instead.
 */
static UwShapeId run_at_once(UwJsPlace at, TSNode function, TSNode arguments)
{
    UwJsVariable variables = {uw_js_object(at, NULL), at.variables};
    UwJsPlace inner = at;
    UwShapeId result = 0;
    inner.variables = &variables;
    inner.returned = &result;
    g_autofree char *wrapper = uw_syntax_text(at.syntax, function);
    g_autoptr(GArray) given = uw_syntax_children(arguments);
    TSNode factory =
        given->len > 0 ? uw_js_unwrap(g_array_index(given, TSNode, given->len - 1)) : (TSNode){0};
    bool is_umd = uw_js_is_function(factory) && strstr(wrapper, "define.amd") != NULL;
    bool passes_exports = is_umd && strstr(wrapper, "module.exports") == NULL;
    g_autoptr(GArray) parameters = uw_js_parameters(is_umd ? factory : function);
    for (size_t i = 0; i < parameters->len; i++) {
        UwShapeId value = passes_exports && i == 0 ? at.file->assigned
                          : !is_umd && i < given->len
                              ? uw_js_value(at, g_array_index(given, TSNode, i))
                              : untyped(at);
        uw_js_bind(inner, variables.owner, (TSNode){0}, g_array_index(parameters, TSNode, i),
                   value);
    }
    TSNode body = uw_syntax_field(is_umd ? factory : function, "body");
    if (uw_syntax_is(body, "statement_block"))
        uw_js_read_block(inner, body);
    else
        result = uw_js_value(inner, body);
    result = result != 0 ? result : untyped(at);
    if (is_umd && !passes_exports)
        at.file->assigned = uw_js_as_object(at, result);
    return result;
}

static UwShapeId read_call(UwJsPlace at, TSNode node)
{
    /* By the callee's last part, as helpers come bare or from a library. */
    static const struct {
        const char *name;
        UwShapeId (*read)(UwJsPlace at, TSNode arguments);
    } helpers[] = {
        {"require", require},
        {"defineProperty", define_property},
        {"assign", assign_all},
        {"freeze", first_argument},
        {"inherits", inherit},
        {"__exportStar", export_star},
        {"__export", export_getters},
        {"_export", export_getters},
        {"__toCommonJS", first_argument},
        {"__toESM", interop},
        {"__importDefault", interop},
        {"__importStar", interop},
        {"_interopRequireDefault", interop},
        {"_interopRequireWildcard", interop},
    };
    TSNode callee = uw_js_unwrap(uw_syntax_field(node, "function"));
    TSNode arguments = uw_syntax_field(node, "arguments");
    TSNode last =
        uw_syntax_is(callee, "member_expression") ? uw_syntax_field(callee, "property") : callee;
    for (size_t i = 0; i < G_N_ELEMENTS(helpers); i++)
        if (uw_syntax_equals(at.syntax, last, helpers[i].name) && (i == 0 || !at.is_dormant))
            return helpers[i].read(at, arguments);
    if (at.is_dormant)
        return untyped(at);
    if (uw_js_is_function(callee))
        return run_at_once(at, callee, arguments);
    uw_js_expose(at, arguments);
    if (!uw_syntax_is(callee, "identifier"))
        uw_js_expose(at, callee);
    return uw_js_leaf(at, UW_SHAPE_OPEN, "a call makes it at run time");
}

static UwShapeId read_new(UwJsPlace at, TSNode node)
{
    TSNode class = uw_syntax_field(node, "constructor");
    if (uw_syntax_equals(at.syntax, class, "Promise"))
        return uw_js_container(at, "Promise", UW_ROLE_AWAITED, untyped(at));
    if (uw_syntax_equals(at.syntax, class, "Proxy"))
        return uw_js_leaf(at, UW_SHAPE_OPEN, "it is a proxy");
    return uw_draft_leaf(at.draft, UW_SHAPE_PATH, UW_ROLE_INSTANCE, NULL, uw_js_value(at, class));
}

static UwShapeId read_choice(UwJsPlace at, TSNode node)
{
    bool is_ternary = uw_syntax_is(node, "ternary_expression");
    TSNode first = uw_syntax_field(node, is_ternary ? "consequence" : "left");
    /* `0 && (module.exports = {...})` only tells Node.js the names. */
    if (!is_ternary &&
        (uw_syntax_equals(at.syntax, first, "0") ||
         !uw_syntax_is_any(uw_syntax_field(node, "operator"), UW_STRV("||", "&&", "??"))))
        return untyped(at);
    UwShapeId one = uw_js_value(at, first);
    TSNode second = uw_js_unwrap(uw_syntax_field(node, is_ternary ? "alternative" : "right"));
    UwShapeId other = uw_js_value(at, second);
    if (!is_ternary && uw_syntax_is(second, "assignment_expression"))
        return other; /* `a || (a = {})` */
    UwShapeId either = uw_draft_shape(at.draft, UW_SHAPE_UNION, NULL, UW_DRAFT_DATA);
    uw_draft_link(at.draft, either, UW_ROLE_BASE, one);
    uw_draft_link(at.draft, either, UW_ROLE_BASE, other);
    return either;
}

static UwShapeId read_last(UwJsPlace at, TSNode node)
{
    UwShapeId value = untyped(at);
    UW_SYNTAX_EACH (part, node)
        value = uw_js_value(at, part);
    return value;
}

/* `void 0` stands where a compiler declares an export, which it sets later. */
static UwShapeId read_unary(UwJsPlace at, TSNode node)
{
    read_last(at, node);
    return uw_syntax_has(node, "void")
               ? uw_draft_shape(at.draft, UW_SHAPE_UNION, NULL, UW_DRAFT_DATA)
               : untyped(at);
}

static UwShapeId read_this(UwJsPlace at, TSNode node G_GNUC_UNUSED)
{
    if (at.is_dormant)
        return uw_draft_leaf(at.draft, UW_SHAPE_SELF, UW_ROLE_VALUE, NULL, untyped(at));
    return at.file->assigned != 0 && at.returned == NULL ? at.file->assigned : untyped(at);
}

UwShapeId uw_js_value(UwJsPlace at, TSNode node)
{
    static const struct {
        const char *type;
        UwShapeId (*read)(UwJsPlace at, TSNode node);
        const char *primitive;
    } readers[] = {
        {"identifier", read_name},
        {"shorthand_property_identifier", read_name},
        {"member_expression", read_access},
        {"subscript_expression", read_access},
        {"assignment_expression", read_assignment},
        {"call_expression", read_call},
        {"new_expression", read_new},
        {"object", read_object},
        {"class", read_function},
        {"ternary_expression", read_choice},
        {"binary_expression", read_choice},
        {"parenthesized_expression", read_last},
        {"sequence_expression", read_last},
        {"unary_expression", read_unary},
        {"this", read_this},
        {"string", .primitive = "string"},
        {"template_string", .primitive = "string"},
        {"number", .primitive = "number"},
        {"true", .primitive = "boolean"},
        {"false", .primitive = "boolean"},
    };
    if (ts_node_is_null(node) && !at.is_dormant) /* a variable that is set later */
        return uw_draft_shape(at.draft, UW_SHAPE_UNION, NULL, UW_DRAFT_DATA);
    if (at.is_typed)
        return uw_js_reference(at, node, UW_ROLE_VALUE);
    if (at.depth++ <= UW_JS_DEPTH_LIMIT) {
        if (uw_js_is_function(node))
            return read_function(at, node);
        for (size_t i = 0; i < G_N_ELEMENTS(readers); i++)
            if (uw_syntax_is(node, readers[i].type))
                return readers[i].read != NULL
                           ? readers[i].read(at, node)
                           : uw_js_leaf(at, UW_SHAPE_PRIMITIVE, readers[i].primitive);
    }
    if (!uw_syntax_is(node, "array"))
        uw_js_expose(at, node);
    return untyped(at);
}
