/* Whatever declares a name: variables, functions, types and imports. */
#include "core/base/path.h"
#include "ecosystems/go/language/lower.h"

#include <string.h>

unsigned uw_go_enter(UwGoCode *at, UwTerm **block)
{
    *block = NULL;
    at->block = block;
    return at->source->hidden->len;
}

void uw_go_leave(UwGoCode at, unsigned entered)
{
    GPtrArray *hidden = at.source->hidden;
    for (unsigned i = hidden->len; i > entered; i -= 2)
        g_hash_table_insert(at.source->locals, hidden->pdata[i - 2], hidden->pdata[i - 1]);
    g_ptr_array_set_size(hidden, (int)entered);
}

/* A local counts only from its declaration on, so its scope is looked up at once. */
UwTerm *uw_go_lower_name(UwGoCode at, TSNode node, UwMemberRole role)
{
    g_autofree char *name = uw_syntax_text(at.source->syntax, node);
    if (name == NULL)
        return NULL;
    UwTerm *scope = g_hash_table_lookup(at.source->locals, name);
    UwTerm *use =
        uw_go_term(at, node,
                   (UwTerm){UW_TERM_NAME, role == UW_ROLE_QUALIFIER ? UW_ROLE_VALUE : role,
                            .name = name, .of = scope ?: at.source->scope});
    if (role == UW_ROLE_QUALIFIER && scope == NULL)
        g_hash_table_add(at.source->qualifiers, (void *)use->name);
    return use;
}

bool uw_go_is_predeclared(UwGoCode at, TSNode node)
{
    if (!uw_syntax_is_any(node, UW_STRV("identifier", "type_identifier")))
        return false;
    g_autofree char *name = uw_syntax_text(at.source->syntax, node);
    return !g_ascii_isupper(*name) && g_hash_table_lookup(at.source->locals, name) == NULL &&
           (uw_go_constants_of_type(name) != NULL ||
            g_strv_contains(UW_STRV("_", "any", "error", "comparable", "append", "cap", "close",
                                    "copy", "delete", "len", "make", "new", "panic", "recover"),
                            name));
}

static UwTerm *declare_field(UwGoCode at, UwTerm *object, UwMemberRole role, TSNode key)
{
    g_autofree char *name = uw_syntax_text(at.source->syntax, key);
    UwTerm *field = uw_term_field(object, role, name ?: "_");
    if (!(field->flags & UW_TERM_DECLARED))
        field->span = uw_syntax_span(key);
    field->flags |= UW_TERM_DECLARED;
    return field;
}

UwTerm *uw_go_declare(UwGoCode at, UwMemberRole role, TSNode name, UwTerm *value)
{
    UwGoSource *source = at.source;
    if (ts_node_is_null(name) || uw_syntax_equals(source->syntax, name, "_"))
        return NULL;
    if (at.block != NULL && *at.block == NULL)
        *at.block = uw_graph_add(source->graph, (UwTerm){UW_TERM_OBJECT, .of = source->scope});
    UwTerm *variable = declare_field(at, at.block != NULL ? *at.block : source->scope, role, name);
    g_hash_table_add(source->graph->words, (void *)variable->name);
    uw_term_flow(value, variable);
    if (at.block == NULL) {
        UwTerm *exported = declare_field(at, source->graph->exports, role, name);
        uw_term_flow(variable, exported);
        uw_term_flow(exported, variable);
        return variable;
    }
    g_ptr_array_add(source->hidden, (void *)variable->name);
    g_ptr_array_add(source->hidden, g_hash_table_lookup(source->locals, variable->name));
    g_hash_table_insert(source->locals, (void *)variable->name, *at.block);
    return variable;
}

/* `value` under the declared `type`, which is the lowered `node`. Only what may be an interface can
 * hold more than its type says. */
static UwTerm *typed(UwGoCode at, TSNode node, UwTerm *type, UwTerm *value)
{
    if (type == NULL) {
        g_autofree char *name = uw_syntax_text(at.source->syntax, node);
        return name != NULL && uw_go_constants_of_type(name) != NULL ? NULL : value;
    }
    return uw_go_term(at, node,
                      (UwTerm){UW_TERM_TYPED, .of = type,
                               .stored = uw_syntax_is(node, "pointer_type") ? NULL : value});
}

UwTerm *uw_go_container(UwGoCode at, TSNode node, UwTerm *key, UwTerm *element)
{
    UwTerm *container = uw_go_term(at, node, (UwTerm){UW_TERM_OBJECT});
    UwTerm *keys = uw_term_field(container, UW_ROLE_ARGUMENT, NULL);
    UwTerm *elements = uw_term_field(container, UW_ROLE_ELEMENT, NULL);
    keys->flags |= UW_TERM_DECLARED;
    elements->flags |= UW_TERM_DECLARED;
    uw_term_flow(key, keys);
    uw_term_flow(element != NULL ? typed(at, node, element, elements) : NULL, elements);
    return container;
}

UwTerm *uw_go_lower_variables(UwGoCode at, TSNode node)
{
    g_autoptr(GArray) names = uw_go_names(node);
    TSNode written = uw_syntax_field(node, "type"), given = uw_syntax_field(node, "value");
    UwTerm *type = uw_go_lower(at, written);
    at.is_constant = uw_syntax_is(node, "const_spec");
    g_autofree UwTerm **values = uw_go_lower_values(at, given, names->len);
    for (unsigned i = 0; i < names->len; i++)
        uw_go_declare(at, UW_ROLE_VALUE, g_array_index(names, TSNode, i),
                      typed(at, written, type, values[i]));
    return NULL;
}

static void declare_type_parameters(UwGoCode at, TSNode node)
{
    g_autoptr(GArray) parameters = uw_go_parameters(uw_syntax_field(node, "type_parameters"));
    for (unsigned i = 0; i < parameters->len; i++) {
        const UwGoParameter *parameter = &g_array_index(parameters, UwGoParameter, i);
        UwTerm *variable = uw_go_declare(at, UW_ROLE_TYPE, parameter->name, NULL);
        UwTerm *constraint = uw_go_lower(at, parameter->type);
        if (variable != NULL)
            uw_term_flow(constraint, variable);
    }
}

static void declare_parameters(UwGoCode at, TSNode list, UwTerm *function)
{
    g_autoptr(GArray) parameters = uw_go_parameters(list);
    g_autofree UwTerm **values = g_new0(UwTerm *, parameters->len + 1);
    for (unsigned i = 0; i < parameters->len; i++) {
        const UwGoParameter *parameter = &g_array_index(parameters, UwGoParameter, i);
        UwTerm *given = function != NULL ? uw_term_parameter(function, i, true) : NULL;
        if (given != NULL)
            given->span = uw_syntax_span(parameter->type);
        values[i] = typed(at, parameter->type, uw_go_lower(at, parameter->type), given);
        if (parameter->is_variadic)
            values[i] = uw_go_container(at, parameter->type, NULL, values[i]);
    }
    /* Not before, as a parameter often has the name of its type's package. */
    for (unsigned i = 0; i < parameters->len; i++)
        uw_go_declare(at, UW_ROLE_VALUE, g_array_index(parameters, UwGoParameter, i).name,
                      values[i]);
}

/* Several results are one object, with a field for each place. */
static void lower_results(UwGoCode at, const GArray *results, UwTerm *function)
{
    UwTerm *whole = uw_term_field(function, UW_ROLE_RESULT, NULL);
    UwTerm *tuple =
        results->len > 1
            ? uw_graph_add(at.source->graph, (UwTerm){UW_TERM_OBJECT, .span = function->span})
            : NULL;
    if (tuple != NULL)
        uw_term_flow(tuple, whole);
    for (unsigned i = 0; i < results->len; i++) {
        TSNode type = g_array_index(results, UwGoParameter, i).type;
        g_autofree char *place = g_strdup_printf("%u", i);
        UwTerm *result = tuple != NULL ? uw_term_field(tuple, UW_ROLE_VALUE, place) : whole;
        result->flags |= UW_TERM_DECLARED;
        UwTerm *returned = uw_go_term(at, type, (UwTerm){UW_TERM_JOIN});
        g_ptr_array_add(at.results, returned);
        returned->stored = typed(at, type, uw_go_lower(at, type), returned);
        uw_term_flow(returned->stored, result);
    }
}

/* The part of a package's type that this file declares. */
static UwTerm *piece_of(UwGoCode at, TSNode name)
{
    UwTerm *exported = declare_field(at, at.source->graph->exports, UW_ROLE_TYPE, name);
    if (exported->stored == NULL) {
        exported->stored = uw_go_term(at, name, (UwTerm){UW_TERM_OBJECT, .flags = UW_TERM_PIECE});
        uw_term_flow(exported->stored, exported);
    }
    return exported->stored;
}

UwTerm *uw_go_lower_function(UwGoCode at, TSNode node)
{
    TSNode name = uw_syntax_field(node, "name"), receiver = uw_go_receiver_type(node);
    UwTerm *function = uw_go_term(at, ts_node_is_null(name) ? ts_node_child(node, 0) : name,
                                  (UwTerm){UW_TERM_OBJECT});
    if (uw_syntax_is(node, "function_declaration"))
        uw_go_declare(at, UW_ROLE_VALUE, name, function);
    else if (!ts_node_is_null(receiver))
        uw_term_flow(function, declare_field(at, piece_of(at, uw_go_type_name(receiver)),
                                             UW_ROLE_VALUE, name));
    UwTerm *block = NULL;
    const unsigned entered = uw_go_enter(&at, &block);
    g_autoptr(GPtrArray) returned = g_ptr_array_new();
    at.results = returned;
    declare_type_parameters(at, node);
    UW_SYNTAX_EACH (argument, uw_syntax_field(receiver, "type_arguments"))
        uw_go_declare(at, UW_ROLE_TYPE, argument, NULL);
    if (!ts_node_is_null(uw_syntax_field(node, "type_parameters"))) /* `f[T]` looks like an index */
        uw_term_flow(function, uw_term_field(function, UW_ROLE_ELEMENT, NULL));
    g_autoptr(GArray) results = uw_go_parameters(uw_syntax_field(node, "result"));
    lower_results(at, results, function);
    declare_parameters(at, uw_syntax_field(node, "parameters"), function);
    if (!ts_node_is_null(receiver))
        uw_go_declare(
            at, UW_ROLE_VALUE,
            uw_syntax_field(uw_syntax_child(uw_syntax_field(node, "receiver"), 0), "name"),
            uw_go_lower_name(at, uw_go_type_name(receiver), UW_ROLE_TYPE));
    for (unsigned i = 0; i < results->len; i++) {
        UwTerm *result = returned->pdata[i];
        UwTerm *variable =
            uw_go_declare(at, UW_ROLE_VALUE, g_array_index(results, UwGoParameter, i).name,
                          g_steal_pointer(&result->stored));
        if (variable != NULL)
            uw_term_flow(variable, result);
    }
    uw_go_lower(at, uw_syntax_child(uw_syntax_field(node, "body"), 0));
    uw_go_leave(at, entered);
    return function;
}

static void add_member(UwGoCode at, UwTerm *object, TSNode member)
{
    if (uw_syntax_is(member, "method_elem")) {
        UwTerm *method = declare_field(at, object, UW_ROLE_VALUE, uw_syntax_field(member, "name"));
        method->flags |= UW_TERM_ABSTRACT;
        uw_term_flow(uw_go_lower_function(at, member), method);
        return;
    }
    const bool is_field = uw_syntax_is(member, "field_declaration");
    TSNode written = is_field ? uw_syntax_field(member, "type") : member;
    UwTerm *type = uw_go_lower(at, written);
    g_autoptr(GArray) names = uw_go_names(member);
    if (names->len == 0) {
        TSNode name = uw_go_type_name(written);
        uw_term_flow(type, uw_term_field(object, UW_ROLE_BASE, NULL));
        g_array_append_vals(names, &name, is_field);
    }
    for (unsigned i = 0; i < names->len; i++) {
        UwTerm *field = declare_field(at, object, UW_ROLE_VALUE, g_array_index(names, TSNode, i));
        uw_term_flow(type != NULL ? typed(at, written, type, field) : NULL, field);
    }
}

static void add_members(UwGoCode at, UwTerm *object, TSNode node)
{
    UW_SYNTAX_EACH (member, uw_syntax_is(node, "struct_type") ? uw_syntax_child(node, 0) : node)
        add_member(at, object, member);
}

UwTerm *uw_go_lower_members(UwGoCode at, TSNode node)
{
    if (ts_node_is_null(uw_syntax_child(node, 0)))
        return NULL; /* the empty interface */
    UwTerm *object = uw_go_term(at, node, (UwTerm){UW_TERM_OBJECT});
    add_members(at, object, node);
    return object;
}

UwTerm *uw_go_lower_type_spec(UwGoCode at, TSNode node)
{
    TSNode name = uw_syntax_field(node, "name"), written = uw_syntax_field(node, "type");
    const bool is_alias = uw_syntax_is(node, "type_alias");
    UwTerm *type = is_alias || at.block != NULL
                       ? uw_go_term(at, name, (UwTerm){is_alias ? UW_TERM_JOIN : UW_TERM_OBJECT})
                       : piece_of(at, name);
    uw_go_declare(at, UW_ROLE_TYPE, name, type);
    UwTerm *conversion = uw_go_term(at, name, (UwTerm){UW_TERM_OBJECT});
    uw_term_flow(typed(at, name, type, uw_term_parameter(conversion, 0, true)),
                 uw_term_field(conversion, UW_ROLE_RESULT, NULL));
    uw_go_declare(at, UW_ROLE_VALUE, name, conversion);
    UwTerm *block = NULL;
    const unsigned entered = uw_go_enter(&at, &block);
    declare_type_parameters(at, node);
    if (is_alias)
        uw_term_flow(uw_go_lower(at, written), type);
    else if (uw_syntax_is_any(written, UW_STRV("struct_type", "interface_type")))
        add_members(at, type, written);
    else if (!uw_go_is_predeclared(at, written))
        uw_term_flow(uw_go_lower(at, written), uw_term_field(type, UW_ROLE_BASE, NULL));
    uw_go_leave(at, entered);
    return NULL;
}

static bool bind_import(UwGoCode at, const char *name, UwTerm *import)
{
    if (!g_hash_table_remove(at.source->qualifiers, name))
        return false;
    UwTerm *variable = uw_term_field(at.source->scope, UW_ROLE_VALUE, name);
    variable->flags |= UW_TERM_DECLARED;
    variable->stored = import;
    uw_term_flow(import, variable);
    return true;
}

/* A file must use each import. So where none of the likely names is in use, the package itself is
 * asked for its name. */
static void lower_import(UwGoCode at, TSNode spec)
{
    g_autofree char *path = uw_go_import_path(at.source->syntax, spec);
    g_autofree char *alias = uw_syntax_text(at.source->syntax, uw_syntax_field(spec, "name"));
    g_autofree char *guess = uw_go_guess_name(path);
    UwTerm *import = uw_go_term(at, spec, (UwTerm){UW_TERM_IMPORT, .name = path});
    if (g_strcmp0(alias, ".") == 0)
        uw_scope_include(at.source->scope, import, false);
    else if (alias != NULL)
        bind_import(at, alias, import);
    else if (!bind_import(at, uw_path_name(path), import) && !bind_import(at, guess, import))
        uw_scope_include(
            at.source->scope,
            uw_go_term(at, spec, (UwTerm){UW_TERM_MEMBER, .name = UW_GO_OWN_NAME, .of = import}),
            false);
}

/* Those with a name of their own choose first. */
static void lower_imports(UwGoCode at)
{
    for (int is_named = 1; is_named >= 0; is_named--) {
        UW_SYNTAX_EACH (node, at.source->syntax->root) {
            g_autoptr(GArray) specs =
                uw_syntax_is(node, "import_declaration") ? uw_go_specs(node) : NULL;
            for (unsigned i = 0; specs != NULL && i < specs->len; i++) {
                TSNode spec = g_array_index(specs, TSNode, i);
                if (ts_node_is_null(uw_syntax_field(spec, "name")) != is_named)
                    lower_import(at, spec);
            }
        }
    }
}

static void join_package(UwGoCode at)
{
    UwGraph *graph = at.source->graph;
    TSNode name = uw_syntax_child(uw_syntax_find(at.source->syntax->root, "package_clause"), 0);
    g_autofree char *package = uw_syntax_text(at.source->syntax, name);
    const bool is_external = g_str_has_suffix(package ?: "", UW_GO_TEST_SUFFIX) &&
                             g_str_has_suffix(graph->path, "_test.go");
    UwTerm *own = uw_go_term(
        at, name,
        (UwTerm){UW_TERM_IMPORT,
                 .name = is_external ? UW_GO_OWN_PACKAGE UW_GO_TEST_SUFFIX : UW_GO_OWN_PACKAGE});
    uw_scope_include(at.source->scope, own, false);
    UwTerm *names = uw_go_term(at, name, (UwTerm){UW_TERM_OBJECT});
    uw_term_flow(own, declare_field(at, names, UW_ROLE_VALUE, name));
    UwTerm *exported = uw_term_field(graph->exports, UW_ROLE_VALUE, UW_GO_OWN_NAME);
    exported->flags |= UW_TERM_DECLARED;
    uw_term_flow(names, exported);
}

void uw_go_lower_file(const UwSyntax *syntax, UwGraph *graph)
{
    g_autoptr(GHashTable) locals = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) hidden = g_ptr_array_new();
    g_autoptr(GHashTable) qualifiers = g_hash_table_new(g_str_hash, g_str_equal);
    UwGoSource source = {syntax, graph,  uw_graph_add(graph, (UwTerm){UW_TERM_OBJECT}),
                         locals, hidden, qualifiers};
    const UwGoCode at = {&source};
    join_package(at);
    UW_SYNTAX_EACH (node, syntax->root)
        if (!uw_syntax_is_any(node, UW_STRV("package_clause", "import_declaration")))
            uw_go_lower(at, node);
    lower_imports(at);
}
