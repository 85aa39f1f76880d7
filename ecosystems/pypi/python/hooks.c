/* A module's `__getattr__`. One that answers only for names which it lists leaves the module whole:
 * those names exist, and are deprecated where it warns. Any other may answer for every name. */
#include "ecosystems/pypi/python/reader.h"

/* Adds the strings of a literal, or of the table that a name stands for. False if any is unknown.
 */
static bool add_names(UwPyPlace at, TSNode node, GPtrArray *names)
{
    const UwPyBinding *table = uw_py_resolve(at, node);
    if (table != NULL && table->kind == UW_PY_VALUE && table->other == NULL) {
        at = table->at;
        node = table->node;
    }
    if (!uw_syntax_is_any(node, UW_STRV("dictionary", "list", "set", "tuple")))
        return false;
    UW_SYNTAX_EACH (item, node) {
        char *name =
            uw_py_string(at.syntax, uw_syntax_is(item, "pair") ? uw_syntax_child(item, 0) : item);
        if (name == NULL)
            return false;
        g_ptr_array_add(names, name);
    }
    return names->len > 0; /* an empty one is filled later */
}

/* Adds the names for which `name == "a"` or `name in TABLE` holds. */
static bool read_condition(UwPyPlace at, TSNode condition, const char *asked, GPtrArray *names)
{
    if (!uw_syntax_is(condition, "comparison_operator") ||
        !uw_syntax_equals(at.syntax, uw_syntax_child(condition, 0), asked))
        return false;
    TSNode sign = uw_syntax_field(condition, "operators"), right = uw_syntax_child(condition, 1);
    if (uw_syntax_is(sign, "in"))
        return add_names(at, right, names);
    char *name = uw_syntax_is(sign, "==") ? uw_py_string(at.syntax, right) : NULL;
    if (name != NULL)
        g_ptr_array_add(names, name);
    return name != NULL;
}

/* Returns how many `return`s the branch accounts for. */
static unsigned read_branch(UwPyBinding *hook, TSNode branch, const char *asked)
{
    UwPyPlace at = hook->at;
    at.scope = hook->inner;
    g_autoptr(GPtrArray) names = uw_strings_new();
    TSNode block = uw_syntax_field(branch, "consequence"), value = {0};
    unsigned count = 0;
    for (size_t i = 0; i < at.scope->returns->len; i++) {
        TSNode returned = g_array_index(at.scope->returns, TSNode, i);
        size_t start = ts_node_start_byte(returned);
        if (start >= uw_syntax_span(block).start && start < uw_syntax_span(block).end)
            value = count++ == 0 ? returned : (TSNode){0};
    }
    if (count == 0 || !read_condition(at, uw_syntax_field(branch, "condition"), asked, names))
        return 0;
    UwPyMark mark = uw_py_block_mark(at, block);
    UwPyScope *module = hook->at.scope;
    UW_EACH (const char, listed, names) {
        const char *name = uw_py_keep(at.reader, g_strdup(listed));
        UwPyBinding *known = g_hash_table_lookup(module->bindings, name);
        if (known != NULL && !known->at.is_for_typing)
            continue;
        if (known == NULL) {
            known = uw_py_binding_new((UwPyBinding){UW_PY_VALUE, name, at, value});
            g_ptr_array_add(module->order, (void *)name);
            g_hash_table_insert(module->bindings, (void *)name, known);
        }
        known->at.is_for_typing = false;
        known->mark = mark;
        known->is_marked = mark.note != NULL;
    }
    return count;
}

void uw_py_read_hook(UwPyBinding *hook)
{
    UwPyScope *module = hook->at.scope;
    if (hook->kind == UW_PY_FUNCTION && !g_str_has_suffix(hook->at.path, ".pyi")) {
        unsigned returns = uw_py_inner(hook)->returns->len;
        const char *asked = uw_each_at(hook->inner->order, 0) ?: "";
        UW_SYNTAX_EACH (statement, uw_syntax_field(uw_py_definition(hook->node), "body")) {
            if (!uw_syntax_is(statement, "if_statement"))
                continue;
            returns -= read_branch(hook, statement, asked);
            UW_SYNTAX_EACH (clause, statement)
                returns -=
                    uw_syntax_is(clause, "elif_clause") ? read_branch(hook, clause, asked) : 0;
        }
        if (returns == 0)
            return;
    }
    module->unseen = "its module's `__getattr__` may answer for any name";
}
