/* What the statements of a block bind. Expressions are kept as nodes, for later. */
#include "ecosystems/pypi/python/reader.h"

#include <string.h>

#define OVERLOAD_LIMIT 4

UwPyBinding *uw_py_binding_new(UwPyBinding binding)
{
    UwPyBinding *kept = g_memdup2(&binding, sizeof binding);
    g_ptr_array_add(binding.at.reader->bindings, kept);
    return kept;
}

UwPyPlace uw_py_enter(UwPyBinding *owner)
{
    owner->inner = g_new(UwPyScope, 1);
    *owner->inner = (UwPyScope){owner->at.scope,
                                owner,
                                g_hash_table_new(g_str_hash, g_str_equal),
                                g_ptr_array_new(),
                                g_ptr_array_new(),
                                .returns = g_array_new(false, false, sizeof(TSNode))};
    g_ptr_array_add(owner->at.reader->scopes, owner->inner);
    return (UwPyPlace){owner->at.reader, owner->inner, owner->at.syntax, owner->at.path};
}

void uw_py_scope_free(UwPyScope *scope)
{
    g_hash_table_unref(scope->bindings);
    g_ptr_array_unref(scope->order);
    g_ptr_array_unref(scope->links);
    g_clear_pointer(&scope->listed, g_ptr_array_unref);
    g_array_unref(scope->returns);
    g_free(scope);
}

static bool is_overload(const UwPyBinding *binding)
{
    return uw_py_is_decorated(binding, UW_STRV("overload"));
}

/* Which of two bindings of one name stands. The other may be kept as its alternative. */
static UwPyBinding *prefer(UwPyBinding *old, UwPyBinding *new)
{
    if (old->at.is_for_typing != new->at.is_for_typing) {
        UwPyBinding *typed = old->at.is_for_typing ? old : new;
        typed->at.is_for_typing = false; /* the name exists at run time too */
        return typed;
    }
    if (is_overload(old) && new->kind == UW_PY_FUNCTION) {
        if (!is_overload(new)) {
            old->code = new;
            return old;
        }
        new->other = old;
        unsigned count = 0;
        for (const UwPyBinding *each = new; each != NULL &&count <= OVERLOAD_LIMIT;
             each = each->other)
            count++;
        for (UwPyBinding *each = new; count > OVERLOAD_LIMIT &&each != NULL && !each->is_crowded;
             each = each->other)
            each->is_crowded = true;
        return new;
    }
    bool is_local = old->at.scope->owner->kind == UW_PY_FUNCTION;
    old->has_setter |= uw_py_is_decorated(new, UW_STRV("setter"));
    if (!ts_node_is_null(old->type) || uw_py_is_decorated(new, UW_STRV("setter", "deleter")))
        return old;
    if (old->kind == UW_PY_VALUE &&
        (is_local || (new->at.is_conditional &&new->kind == old->kind))) {
        new->other = old;
        return new;
    }
    /* `f = wrap(f)` leaves a function much as it was, and a fallback stands in for the first. */
    bool wraps = old->kind != UW_PY_VALUE &&
                 new->kind == UW_PY_VALUE &&uw_py_spells(new->at.syntax, new->node, old->name);
    bool is_fallback = new->at.is_conditional && !uw_syntax_is(old->node, "none");
    return wraps || is_fallback ? old : new;
}

UwPyBinding *uw_py_bind(UwPyBinding binding)
{
    UwPyScope *scope = binding.at.scope;
    UwPyBinding *new = uw_py_binding_new(binding);
    if (binding.name == NULL)
        return new;
    UwPyBinding *old = g_hash_table_lookup(scope->bindings, binding.name);
    if (old == NULL)
        g_ptr_array_add(scope->order, (void *)binding.name);
    g_hash_table_insert(scope->bindings, (void *)binding.name,
                        old != NULL ? prefer(old, new) : new);
    return new;
}

static const char *name_of(UwPyPlace at, TSNode node)
{
    return uw_py_keep(at.reader, uw_syntax_text(at.syntax, node));
}

static void collect_definition(UwPyPlace at, TSNode node)
{
    TSNode definition = uw_py_definition(node);
    uw_py_bind(
        (UwPyBinding){uw_syntax_is(definition, "class_definition") ? UW_PY_CLASS : UW_PY_FUNCTION,
                      name_of(at, uw_syntax_field(definition, "name")), at, node});
}

/* Adds to `__all__`. Whatever is not a list of strings leaves it unknown. */
static void list_names(UwPyPlace at, TSNode names, bool is_first)
{
    UwPyScope *scope = at.scope;
    if (is_first && !scope->has_list)
        scope->listed = g_ptr_array_new();
    scope->has_list = true;
    bool is_known = uw_syntax_is_any(names, UW_STRV("list", "tuple", "expression_list"));
    UW_SYNTAX_EACH (item, is_known ? names : (TSNode){0}) {
        const char *name = uw_py_keep(at.reader, uw_py_string(at.syntax, item));
        is_known &= name != NULL;
        if (is_known && scope->listed != NULL)
            g_ptr_array_add(scope->listed, (void *)name);
    }
    if (!is_known)
        g_clear_pointer(&scope->listed, g_ptr_array_unref);
}

static void bind_target(UwPyBinding value, TSNode target)
{
    UwPyPlace at = value.at;
    if (uw_syntax_is(target, "identifier")) {
        value.name = name_of(at, target);
        uw_py_bind(value);
    } else if (uw_syntax_is(target, "attribute")) {
        g_autofree char *owner = uw_syntax_text(at.syntax, uw_syntax_field(target, "object"));
        const UwPyBinding *object = g_hash_table_lookup(at.scope->bindings, owner ?: "");
        value.name = name_of(at, uw_syntax_field(target, "attribute"));
        value.is_attribute = true;
        if (object != NULL && object->kind == UW_PY_RECEIVER && value.name != NULL)
            g_ptr_array_add(at.scope->links, uw_py_binding_new(value));
    } else if (!uw_syntax_is(target, "subscript") && uw_py_descend(at.reader)) {
        UW_SYNTAX_EACH (part, target)
            bind_target((UwPyBinding){UW_PY_VALUE, .at = at}, part);
        at.reader->depth--;
    }
}

static void collect_expression(UwPyPlace at, TSNode statement)
{
    TSNode node = uw_syntax_child(statement, 0), value = node;
    if (at.scope->outer == NULL) {
        for (const char *const *way = UW_STRV("globals()", "vars()[", "locals()[",
                                              "locals().update", "exec(", "sys.modules[__name__]");
             *way != NULL; way++)
            if (!uw_syntax_is(node, "string") && uw_py_spells(at.syntax, node, *way))
                at.scope->unseen = "its module makes names at run time";
        TSNode target = uw_syntax_child(node, 0);
        bool is_call = uw_syntax_is(node, "call");
        if (uw_syntax_equals(at.syntax, is_call ? uw_syntax_child(target, 0) : target, "__all__"))
            list_names(at, is_call ? uw_py_argument(node, 0) : uw_syntax_field(node, "right"),
                       uw_syntax_is(node, "assignment"));
    }
    while (uw_syntax_is(value, "assignment"))
        value = uw_syntax_field(value, "right");
    for (; uw_syntax_is(node, "assignment"); node = uw_syntax_field(node, "right"))
        bind_target((UwPyBinding){UW_PY_VALUE, .at = at, .node = value,
                                  .type = uw_syntax_field(node, "type")},
                    uw_syntax_field(node, "left"));
}

static void collect_alias(UwPyPlace at, TSNode node)
{
    TSNode type = uw_syntax_field(node, "right");
    bind_target((UwPyBinding){UW_PY_VALUE, .at = at, .node = type},
                uw_py_last_name(uw_syntax_field(node, "left")));
}

/* The module that a `from` names, counted from the top. */
static const char *source_of(UwPyPlace at, TSNode node)
{
    g_autofree char *written = uw_py_dotted(at.syntax, node);
    const UwPyScope *module = at.scope;
    while (module->outer != NULL)
        module = module->outer;
    size_t dots = strspn(written, ".");
    g_autofree char *base = g_strdup(dots > 0 ? module->owner->name : "");
    for (size_t i = module->is_package; i < dots; i++)
        *(strrchr(base, '.') ?: base) = '\0';
    return uw_py_keep(at.reader,
                      written[dots] != '\0' ? uw_py_join(base, written + dots) : g_strdup(base));
}

static void collect_import(UwPyPlace at, TSNode node)
{
    TSNode from = uw_syntax_field(node, "module_name");
    const char *source = ts_node_is_null(from) ? NULL : source_of(at, from);
    UW_SYNTAX_EACH (item, node) {
        if (source != NULL && ts_node_eq(item, from))
            continue;
        UwPyBinding import = {UW_PY_IMPORT, .at = at, .node = item, .module = source};
        if (uw_syntax_is(item, "wildcard_import")) {
            g_ptr_array_add(at.scope->links, uw_py_binding_new(import));
            continue;
        }
        TSNode alias = uw_syntax_field(item, "alias");
        char *name =
            uw_py_dotted(at.syntax, ts_node_is_null(alias) ? item : uw_syntax_child(item, 0));
        if (ts_node_is_null(alias))
            name[strcspn(name, ".")] = '\0';
        const char *kept = uw_py_keep(at.reader, name);
        *(source != NULL ? &import.member : &import.module) = kept;
        import.name = ts_node_is_null(alias) ? kept : name_of(at, alias);
        uw_py_bind(import);
    }
}

static void collect_branches(UwPyPlace at, TSNode node)
{
    at.is_conditional = true;
    uw_py_collect(at, node);
}

static void collect_if(UwPyPlace at, TSNode node)
{
    TSNode condition = uw_syntax_field(node, "condition");
    bool is_typing = uw_py_is_named(at.syntax, condition, UW_STRV("TYPE_CHECKING", "MYPY"));
    if (uw_py_spells(at.syntax, condition, "__main__"))
        return;
    at.is_conditional = true;
    UW_SYNTAX_EACH (part, node) {
        UwPyPlace branch = at;
        branch.is_for_typing |= is_typing && uw_syntax_is(part, "block");
        if (uw_syntax_is_any(part, UW_STRV("block", "elif_clause", "else_clause")))
            uw_py_collect(branch, part);
    }
}

static void collect_loop(UwPyPlace at, TSNode node)
{
    if (at.scope->outer != NULL)
        bind_target((UwPyBinding){UW_PY_VALUE, .at = at}, uw_syntax_field(node, "left"));
    collect_branches(at, node);
}

static void collect_entered(UwPyPlace at, TSNode item)
{
    TSNode pattern = uw_syntax_child(item, 0);
    if (uw_syntax_is(pattern, "as_pattern"))
        bind_target((UwPyBinding){UW_PY_ENTERED, .at = at, .node = uw_syntax_child(pattern, 0)},
                    uw_syntax_child(uw_syntax_field(pattern, "alias"), 0));
}

static void collect_delete(UwPyPlace at, TSNode node)
{
    TSNode names = uw_syntax_child(node, 0);
    UW_SYNTAX_EACH (name, uw_syntax_is(names, "expression_list") ? names : node) {
        UwPyBinding *binding = g_hash_table_lookup(at.scope->bindings, name_of(at, name));
        /* What was made of it before still needs it. */
        if (binding != NULL && !at.is_conditional)
            binding->at.is_for_typing = true;
    }
}

static void collect_return(UwPyPlace at, TSNode node)
{
    TSNode value = uw_syntax_child(node, 0);
    if (!ts_node_is_null(value))
        g_array_append_val(at.scope->returns, value);
}

static void collect_fault(UwPyPlace at, TSNode node)
{
    at.scope->unseen = "a part of its file does not parse";
    uw_py_collect(at, node);
}

static const struct {
    void (*collect)(UwPyPlace at, TSNode node);
    const char *const *types;
} collectors[] = {
    {collect_expression, UW_STRV("expression_statement")},
    {collect_definition,
     UW_STRV("function_definition", "decorated_definition", "class_definition")},
    {collect_return, UW_STRV("return_statement")},
    {collect_if, UW_STRV("if_statement")},
    {collect_import, UW_STRV("import_from_statement", "import_statement")},
    {uw_py_collect,
     UW_STRV("block", "try_statement", "with_statement", "with_clause", "finally_clause")},
    {collect_branches,
     UW_STRV("except_clause", "else_clause", "while_statement", "match_statement", "case_clause")},
    {collect_loop, UW_STRV("for_statement")},
    {collect_entered, UW_STRV("with_item")},
    {collect_alias, UW_STRV("type_alias_statement")},
    {collect_delete, UW_STRV("delete_statement")},
    {collect_fault, UW_STRV("ERROR")},
};

void uw_py_collect(UwPyPlace at, TSNode block)
{
    if (!uw_py_descend(at.reader)) {
        at.scope->unseen = "its code nests too deeply";
        return;
    }
    UW_SYNTAX_EACH (statement, block) {
        const char *type = uw_syntax_type(statement);
        for (size_t i = 0; i < G_N_ELEMENTS(collectors); i++) {
            if (g_strv_contains(collectors[i].types, type)) {
                collectors[i].collect(at, statement);
                break;
            }
        }
    }
    at.reader->depth--;
}
