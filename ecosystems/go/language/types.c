/* A release's types. What `range` gives first is in the role of an argument. */
#include "ecosystems/go/language/reader.h"

#include <string.h>

#define NAME_LIMIT 200

static const UwGoType any = {UW_DRAFT_DATA, "any"};

static UwGoType leaf(UwGoPlace at, UwShapeKind kind, const char *name)
{
    return (UwGoType){uw_draft_leaf(at.reader->draft, kind, 0, name, 0), name};
}

/* Aliases of aliases can double a name at each step. */
static UwGoType new_object(UwGoPlace at, const char *name)
{
    name = strlen(name) > NAME_LIMIT ? uw_go_keep(at.reader, "%.*s", NAME_LIMIT, name) : name;
    return (UwGoType){uw_draft_shape(at.reader->draft, UW_SHAPE_OBJECT, name, 0), name};
}

static void link_to(UwGoPlace at, UwShapeId owner, UwMemberRole role, UwShapeId shape)
{
    uw_draft_link(at.reader->draft, owner, role, shape);
}

/* It has its own name, and that of the constants which it takes. */
static UwGoType basic_type(UwGoPlace at, const char *name)
{
    name = strcmp(name, "uint8") == 0 ? "byte" : strcmp(name, "rune") == 0 ? "int32" : name;
    name = g_string_chunk_insert_const(at.reader->strings, name);
    UwShapeId shape = GPOINTER_TO_UINT(g_hash_table_lookup(at.reader->spelled, name));
    if (shape == 0) {
        shape = uw_draft_shape(at.reader->draft, UW_SHAPE_UNION, NULL, 0);
        link_to(at, shape, UW_ROLE_BASE, leaf(at, UW_SHAPE_PRIMITIVE, name).shape);
        link_to(at, shape, UW_ROLE_BASE,
                leaf(at, UW_SHAPE_PRIMITIVE, uw_go_constants_of_type(name)).shape);
        g_hash_table_insert(at.reader->spelled, (void *)name, GUINT_TO_POINTER(shape));
    }
    return (UwGoType){shape, name};
}

UwGoType uw_go_pointer(UwGoPlace at, UwGoType target)
{
    const char *key = uw_go_keep(at.reader, "*%u", target.shape);
    UwGoType pointer = {GPOINTER_TO_UINT(g_hash_table_lookup(at.reader->spelled, key)),
                        uw_go_keep(at.reader, "*%s", target.name)};
    if (pointer.shape == 0) {
        pointer = new_object(at, pointer.name);
        link_to(at, pointer.shape, UW_ROLE_BASE, target.shape);
        g_hash_table_insert(at.reader->spelled, (void *)key, GUINT_TO_POINTER(pointer.shape));
    }
    return pointer;
}

static UwGoReference refer(UwGoPlace at, TSNode node)
{
    return uw_go_refer(at, uw_syntax_field(node, "package"), uw_go_type_name(node));
}

static UwGoType read_name(UwGoPlace at, TSNode node)
{
    const void *variable =
        at.variables != NULL ? g_hash_table_lookup(at.variables, uw_go_word(at, node)) : NULL;
    if (variable != NULL)
        return (UwGoType){GPOINTER_TO_UINT(variable), "T"};
    const UwGoReference found = refer(at, node);
    if (found.declaration != NULL && uw_go_declares_type(found.declaration))
        return uw_go_declared_type(at, found.declaration);
    if (found.path == NULL && uw_go_constants_of_type(found.name) != NULL)
        return basic_type(at, found.name);
    if (found.path == NULL && strcmp(found.name, "any") == 0)
        return any;
    return (UwGoType){uw_go_outside(at, found, UW_ROLE_TYPE),
                      found.path != NULL ? uw_go_keep(at.reader, "%s.%s", found.path, found.name)
                                         : found.name};
}

static UwGoType read_generic(UwGoPlace at, TSNode node)
{
    const UwGoType generic = uw_go_read_type(at, uw_syntax_field(node, "type"));
    const bool is_iterator = g_strv_contains(UW_STRV("iter.Seq", "iter.Seq2"), generic.name);
    const UwShapeId applied =
        is_iterator ? new_object(at, generic.name).shape
                    : uw_draft_shape(at.reader->draft, UW_SHAPE_APPLY, NULL, generic.shape);
    at.is_adopted = false;
    UwMemberRole role = UW_ROLE_ARGUMENT;
    g_autoptr(GString) names = g_string_new(NULL);
    UW_SYNTAX_EACH (argument, uw_syntax_field(node, "type_arguments")) {
        const UwGoType type = uw_go_read_type(at, argument);
        link_to(at, applied, role, type.shape);
        g_string_append_printf(names, "%s%.*s", names->len > 0 ? ", " : "", NAME_LIMIT, type.name);
        role = is_iterator ? UW_ROLE_ELEMENT : role;
    }
    return (UwGoType){applied, uw_go_keep(at.reader, "%s[%s]", generic.name, names->str)};
}

/* A generic type's shape has the name of the type alone. */
static const char *spell_arguments(UwGoType type)
{
    return g_str_has_suffix(type.name, "]") ? type.name : NULL;
}

typedef struct {
    UwGoType key, element;
    const char *name;
} Container;

static bool is_container(TSNode node)
{
    return uw_syntax_is_any(node, UW_STRV("slice_type", "array_type", "implicit_length_array_type",
                                          "map_type", "channel_type"));
}

static Container read_container(UwGoPlace at, TSNode node)
{
    const bool is_map = uw_syntax_is(node, "map_type"),
               is_channel = uw_syntax_is(node, "channel_type");
    at.is_adopted = false;
    const UwGoType element =
        uw_go_read_type(at, uw_syntax_field(node, is_map || is_channel ? "value" : "element"));
    if (is_channel) {
        const char *kind = !uw_syntax_has(node, "<-")                   ? "chan"
                           : uw_syntax_is(ts_node_child(node, 0), "<-") ? "<-chan"
                                                                        : "chan<-";
        return (Container){element, element, uw_go_keep(at.reader, "%s %s", kind, element.name)};
    }
    const UwGoType key =
        is_map ? uw_go_read_type(at, uw_syntax_field(node, "key")) : basic_type(at, "int");
    return (Container){
        key, element,
        uw_go_keep(at.reader, "%s[%s]%s", is_map ? "map" : "",
                   is_map ? key.name : uw_go_word(at, uw_syntax_field(node, "length")),
                   element.name)};
}

static UwShapeId fill_container(UwGoPlace at, UwShapeId owner, Container container)
{
    link_to(at, owner, UW_ROLE_ARGUMENT, container.key.shape);
    link_to(at, owner, UW_ROLE_ELEMENT, container.element.shape);
    return container.element.shape;
}

/* Several results are one object, with a member for each place. */
static UwGoType read_results(UwGoPlace at, TSNode list)
{
    g_autoptr(GArray) results = uw_go_parameters(list);
    g_autofree UwGoType *types = g_new(UwGoType, results->len + 1);
    g_autoptr(GString) names = g_string_new(NULL);
    types[0] = leaf(at, UW_SHAPE_PRIMITIVE, "void");
    for (unsigned i = 0; i < results->len; i++) {
        types[i] = uw_go_read_type(at, g_array_index(results, UwGoParameter, i).type);
        g_string_append_printf(names, "%s%s", i > 0 ? ", " : "", types[i].name);
    }
    if (results->len <= 1)
        return types[0];
    const UwGoType tuple = new_object(at, uw_go_keep(at.reader, "(%s)", names->str));
    for (unsigned i = 0; i < results->len; i++)
        uw_draft_add(
            at.reader->draft, tuple.shape,
            (UwDraftMember){UW_ROLE_VALUE, uw_go_keep(at.reader, "%u", i), types[i].shape});
    return tuple;
}

/* The type parameters of `node` in their order, as members of `owner` unless that is 0. NULL if it
 * has none. Each is listed under its index too. */
static GHashTable *declare_variables(UwGoPlace at, TSNode node, UwShapeId owner)
{
    g_autoptr(GArray) parameters = uw_go_parameters(uw_syntax_field(node, "type_parameters"));
    at.variables = parameters->len > 0 ? g_hash_table_new(g_str_hash, g_str_equal) : NULL;
    for (unsigned i = 0; i < parameters->len; i++) {
        const UwGoParameter *parameter = &g_array_index(parameters, UwGoParameter, i);
        const UwShapeId variable = uw_draft_shape(at.reader->draft, UW_SHAPE_VARIABLE, NULL,
                                                  uw_go_read_type(at, parameter->type).shape);
        g_hash_table_insert(at.variables, (void *)uw_go_word(at, parameter->name),
                            GUINT_TO_POINTER(variable));
        g_hash_table_insert(at.variables, (void *)uw_go_keep(at.reader, "%u", i),
                            GUINT_TO_POINTER(variable));
        if (owner != 0)
            link_to(at, owner, UW_ROLE_VARIABLE, variable);
    }
    return at.variables;
}

static void fill_function(UwGoPlace at, UwShapeId owner, TSNode node)
{
    at.is_adopted = false;
    const UwShapeId signature = uw_draft_shape(at.reader->draft, UW_SHAPE_SIGNATURE, NULL, 0);
    g_autoptr(GArray) parameters = uw_go_parameters(uw_syntax_field(node, "parameters"));
    for (unsigned i = 0; i < parameters->len; i++) {
        const UwGoParameter *parameter = &g_array_index(parameters, UwGoParameter, i);
        const UwGoType type = uw_go_read_type(at, parameter->type);
        uw_draft_add(at.reader->draft, signature,
                     (UwDraftMember){UW_ROLE_PARAMETER, NULL, type.shape,
                                     parameter->is_variadic ? UW_MEMBER_REST : 0,
                                     uw_go_word(at, parameter->name),
                                     .spelling = spell_arguments(type)});
    }
    const UwGoType result = read_results(at, uw_syntax_field(node, "result"));
    uw_draft_add(at.reader->draft, signature,
                 (UwDraftMember){UW_ROLE_RESULT, .shape = result.shape,
                                 .spelling = spell_arguments(result)});
    link_to(at, owner, UW_ROLE_CALL, signature);
}

UwGoType uw_go_read_function(UwGoPlace at, TSNode node)
{
    g_autoptr(GHashTable) variables = declare_variables(at, node, 0);
    at.variables = variables ?: at.variables;
    const UwShapeId function = new_object(at, "").shape;
    fill_function(at, function, node);
    if (variables != NULL) /* `F[T]` looks like an index */
        link_to(at, function, UW_ROLE_ELEMENT, function);
    return (UwGoType){function, "func"};
}

static void add_unkeyed(UwGoPlace at, UwShapeId owner, UwShapeId signature)
{
    const UwShapeId function = new_object(at, "").shape;
    link_to(at, signature, UW_ROLE_RESULT, owner);
    link_to(at, function, UW_ROLE_CALL, signature);
    uw_draft_add(at.reader->draft, owner, (UwDraftMember){UW_ROLE_VALUE, UW_GO_UNKEYED, function});
}

static void fill_struct(UwGoPlace at, UwShapeId owner, TSNode node)
{
    const UwShapeId unkeyed = uw_draft_shape(at.reader->draft, UW_SHAPE_SIGNATURE, NULL, 0);
    bool is_all_exported = true;
    UW_SYNTAX_EACH (field, uw_syntax_child(node, 0)) {
        g_autoptr(GArray) names = uw_go_names(field);
        TSNode written = uw_syntax_field(field, "type");
        at.is_adopted = names->len == 0;
        if (at.is_adopted) {
            TSNode name = uw_go_type_name(written);
            g_array_append_val(names, name);
            link_to(at, owner, UW_ROLE_BASE, uw_go_read_type(at, written).shape);
        }
        for (unsigned i = 0; i < names->len; i++) {
            const char *name = uw_go_word(at, g_array_index(names, TSNode, i));
            is_all_exported &= uw_go_is_exported(name);
            if (!uw_go_is_exported(name))
                continue;
            UwGoType type = uw_go_read_type(at, written);
            type = uw_syntax_has(field, "*") ? uw_go_pointer(at, type) : type;
            const char *spelling = uw_go_spell_field(at, field, name) ?: spell_arguments(type);
            uw_go_add(at, owner,
                      (UwDraftMember){UW_ROLE_VALUE, name, type.shape, .spelling = spelling},
                      uw_go_outline_mark(at.file->outline, field));
            uw_draft_add(at.reader->draft, unkeyed,
                         (UwDraftMember){UW_ROLE_PARAMETER, .shape = type.shape, .note = name});
        }
    }
    if (is_all_exported)
        add_unkeyed(at, owner, unkeyed);
}

/* Of the standard library's interfaces only the common ones are known by their methods. Any other
 * stands as one method of its own name, so that embedding it anew is seen. */
static void embed_interface(UwGoPlace at, UwShapeId owner, TSNode element)
{
    at.is_adopted = true;
    const UwGoType type = uw_go_read_type(at, element);
    link_to(at, owner, UW_ROLE_BASE, type.shape);
    const char *const *methods = *type.name != '\0' ? uw_go_standard_methods(type.name) : NULL;
    const char *const own[] = {type.name, NULL};
    if (methods == NULL && strchr(type.name, '.') != NULL &&
        type.shape == leaf(at, UW_SHAPE_AMBIENT, type.name).shape)
        methods = own;
    for (; methods != NULL && *methods != NULL; methods++)
        uw_draft_add(at.reader->draft, owner,
                     (UwDraftMember){UW_ROLE_VALUE, *methods, leaf(at, UW_SHAPE_AMBIENT, "").shape,
                                     UW_MEMBER_ABSTRACT});
}

static void fill_interface(UwGoPlace at, UwShapeId owner, TSNode node)
{
    if (ts_node_is_null(uw_syntax_child(node, 0)))
        link_to(at, owner, UW_ROLE_BASE, any.shape);
    UW_SYNTAX_EACH (element, node) {
        const char *name = uw_go_word(at, uw_syntax_field(element, "name"));
        if (!uw_syntax_is(element, "method_elem"))
            embed_interface(at, owner, element);
        else if (uw_go_is_exported(name))
            uw_go_add(at, owner,
                      (UwDraftMember){UW_ROLE_VALUE, name, uw_go_read_function(at, element).shape,
                                      UW_MEMBER_ABSTRACT},
                      uw_go_outline_mark(at.file->outline, element));
    }
}

/* A defined type has the fields of the type that it is made of, but not its methods. */
static void fill_underlying(UwGoPlace at, UwShapeId owner, TSNode node)
{
    const bool is_name = uw_syntax_is_any(node, UW_STRV("type_identifier", "qualified_type"));
    const UwGoReference found = is_name ? refer(at, node) : (UwGoReference){0};
    const char *constants = is_name && !found.path ? uw_go_constants_of_type(found.name) : NULL;
    if (found.declaration != NULL && at.depth < UW_GO_DEPTH_LIMIT) {
        fill_underlying((UwGoPlace){at.reader, found.declaration->file, .depth = at.depth + 1},
                        owner, uw_syntax_field(found.declaration->node, "type"));
    } else if (constants != NULL) {
        link_to(at, owner, UW_ROLE_BASE, leaf(at, UW_SHAPE_PRIMITIVE, constants).shape);
    } else if (uw_syntax_is(node, "struct_type")) {
        fill_struct(at, owner, node);
    } else if (uw_syntax_is(node, "interface_type")) {
        fill_interface(at, owner, node);
    } else if (uw_syntax_is(node, "function_type")) {
        fill_function(at, owner, node);
    } else if (is_container(node)) {
        const UwShapeId unkeyed = uw_draft_shape(at.reader->draft, UW_SHAPE_SIGNATURE, NULL, 0);
        uw_draft_add(at.reader->draft, unkeyed,
                     (UwDraftMember){UW_ROLE_PARAMETER, NULL,
                                     fill_container(at, owner, read_container(at, node)),
                                     UW_MEMBER_REST});
        add_unkeyed(at, owner, unkeyed);
    } else {
        at.is_adopted = true;
        link_to(at, owner, UW_ROLE_BASE, uw_go_read_type(at, node).shape);
    }
}

UwGoType uw_go_read_type(UwGoPlace at, TSNode node)
{
    if (at.depth++ > UW_GO_DEPTH_LIMIT || ts_node_is_null(node))
        return leaf(at, UW_SHAPE_OPEN, "its type could not be read");
    if (uw_syntax_is_any(node, UW_STRV("type_identifier", "qualified_type")))
        return read_name(at, node);
    if (uw_syntax_is(node, "pointer_type"))
        return uw_go_pointer(at, uw_go_read_type(at, uw_syntax_child(node, 0)));
    if (uw_syntax_is(node, "generic_type"))
        return read_generic(at, node);
    if (uw_syntax_is(node, "function_type"))
        return uw_go_read_function(at, node);
    if (is_container(node)) {
        const Container container = read_container(at, node);
        const UwGoType type = new_object(at, container.name);
        fill_container(at, type.shape, container);
        return type;
    }
    TSNode first = uw_syntax_child(node, 0);
    if (uw_syntax_is(node, "struct_type") ||
        (uw_syntax_is(node, "interface_type") && !ts_node_is_null(first))) {
        const UwGoType type =
            new_object(at, uw_syntax_is(node, "struct_type") ? "struct" : "interface");
        fill_underlying(at, type.shape, node);
        return type;
    }
    /* What is left is the empty interface, a set of types, or brackets. */
    return ts_node_is_null(first) || uw_syntax_is(node, "negated_type") || uw_syntax_has(node, "|")
               ? any
               : uw_go_read_type(at, first);
}

UwGoType uw_go_declared_type(UwGoPlace at, UwGoDeclaration *declaration)
{
    if (declaration->is_started)
        return declaration->type;
    declaration->is_started = true;
    at = (UwGoPlace){at.reader, declaration->file, .is_adopted = true, .depth = at.depth};
    if (uw_syntax_is(declaration->node, "type_spec")) {
        g_ptr_array_add(at.reader->unfilled, declaration);
        return declaration->type = new_object(at, declaration->name);
    }
    /* A union of one holds a generic alias's parameters. */
    declaration->type = (UwGoType){uw_draft_shape(at.reader->draft, UW_SHAPE_UNION, NULL, 0), ""};
    g_autoptr(GHashTable) variables =
        declare_variables(at, declaration->node, declaration->type.shape);
    at.variables = variables;
    const UwGoType target = uw_go_read_type(at, uw_syntax_field(declaration->node, "type"));
    link_to(at, declaration->type.shape, UW_ROLE_BASE, target.shape);
    declaration->type = (UwGoType){variables ? declaration->type.shape : target.shape, target.name};
    return declaration->type;
}

/* A receiver gives the type's parameters names of its own. */
static void add_method(UwGoPlace at, UwShapeId owner, const UwGoDeclaration *method)
{
    g_autoptr(GHashTable) variables = g_hash_table_new(g_str_hash, g_str_equal);
    at.file = method->file;
    unsigned index = 0;
    UW_SYNTAX_EACH (name, uw_syntax_field(uw_go_receiver_type(method->node), "type_arguments"))
        if (at.variables != NULL)
            g_hash_table_insert(
                variables, (void *)uw_go_word(at, name),
                g_hash_table_lookup(at.variables, uw_go_keep(at.reader, "%u", index++)));
    at.variables = variables;
    uw_go_add(at, owner,
              (UwDraftMember){UW_ROLE_VALUE, method->name,
                              uw_go_read_function(at, method->node).shape,
                              at.file->is_usual ? 0 : UW_MEMBER_OPTIONAL,
                              .spelling = uw_go_spell_declaration(at, method)},
              method->mark);
    uw_go_promise_method(at, owner, method);
}

/* The fields that a struct has only on another platform are optional. */
static void add_variant(UwGoPlace at, UwGoType type, const UwGoDeclaration *variant)
{
    TSNode node = uw_syntax_field(variant->node, "type");
    if (!uw_syntax_is(node, "struct_type"))
        return;
    at.file = variant->file;
    const UwShapeId fields = new_object(at, type.name).shape;
    fill_struct(at, fields, node);
    link_to(at, type.shape, UW_ROLE_BASE,
            uw_draft_shape(at.reader->draft, UW_SHAPE_PARTIAL, NULL, fields));
}

void uw_go_fill_type(UwGoReader *reader, const UwGoDeclaration *declaration)
{
    const UwShapeId owner = declaration->type.shape;
    const UwGoPackage *package = declaration->file->package;
    UwGoPlace at = {reader, declaration->file};
    g_autoptr(GHashTable) variables = declare_variables(at, declaration->node, owner);
    at.variables = variables;
    at.variants = declaration->variants;
    fill_underlying(at, owner, uw_syntax_field(declaration->node, "type"));
    at.variants = NULL;
    uw_go_promise_type(at, declaration);
    for (const GSList *variant = declaration->variants; variant != NULL; variant = variant->next)
        add_variant(at, declaration->type, variant->data);
    if (package->fault != NULL)
        link_to(at, owner, UW_ROLE_BASE, leaf(at, UW_SHAPE_OPEN, package->fault).shape);
    g_autoptr(GHashTable) firsts = g_hash_table_new(NULL, NULL);
    const GPtrArray *methods = g_hash_table_lookup(package->methods, declaration->name);
    UW_EACH (UwGoDeclaration, method, methods) {
        UwGoDeclaration *first = g_hash_table_lookup(firsts, method->name);
        if (first != NULL)
            first->variants = g_slist_prepend(first->variants, g_memdup2(method, sizeof *method));
        else
            g_hash_table_insert(firsts, (void *)method->name, method);
    }
    UW_EACH (const UwGoDeclaration, method, methods)
        if (g_hash_table_lookup(firsts, method->name) == method)
            add_method(at, owner, method);
}
