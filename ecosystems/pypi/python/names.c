/* Finds modules, and what a name stands for. */
#include "ecosystems/pypi/python/reader.h"

#include <string.h>

#define NATIVE "it is in a native module without a stub"

/* The path of the first of a module's files with one of the endings, or NULL. */
static const char *find_file(UwPyReader *reader, const char *name, const char *const *endings)
{
    g_autofree char *stem = g_strdelimit(g_strdup(name), ".", '/');
    for (; *endings != NULL; endings++) {
        g_autofree char *path = g_strconcat(stem, *endings, NULL);
        if (g_hash_table_contains(reader->files, path))
            return uw_py_keep(reader, g_steal_pointer(&path));
    }
    return NULL;
}

UwPyBinding *uw_py_module(UwPyReader *reader, const char *name)
{
    if (!g_hash_table_contains(reader->modules, name)) {
        const char *path = find_file(
            reader, name,
            UW_STRV("/__init__.pyi", "/__init__.py", "/__init__.so", ".pyi", ".py", ".so", "/"));
        name = uw_py_keep(reader, g_strdup(name));
        UwPyBinding module = {UW_PY_MODULE, name, {reader, .path = path}};
        g_hash_table_insert(reader->modules, (void *)name,
                            path != NULL ? uw_py_binding_new(module) : NULL);
    }
    return g_hash_table_lookup(reader->modules, name);
}

static void read_file(UwPyBinding *module)
{
    UwPyReader *reader = module->at.reader;
    const char *path = module->at.path;
    bool is_folder = g_str_has_suffix(path, "/"), is_native = g_str_has_suffix(path, ".so");
    UwSyntax *syntax =
        is_folder || is_native
            ? NULL
            : uw_syntax_parse(tree_sitter_python(), g_hash_table_lookup(reader->files, path), NULL);
    module->at.syntax = syntax;
    UwPyPlace at = uw_py_enter(module);
    at.scope->is_namespace = is_folder;
    at.scope->is_package = is_folder || strstr(path, "/__init__.") != NULL;
    if (syntax == NULL) {
        at.scope->unseen = is_folder ? NULL : is_native ? NATIVE : "its file is too large to parse";
        return;
    }
    g_ptr_array_add(reader->syntaxes, syntax);
    module->node = syntax->root;
    if (uw_syntax_is(syntax->root, "ERROR"))
        at.scope->unseen = "its file does not parse";
    uw_py_collect(at, syntax->root);
    UwPyBinding *hook = g_hash_table_lookup(at.scope->bindings, "__getattr__");
    if (hook != NULL)
        uw_py_read_hook(hook);
}

/* The stub says what a name is. The code beside it adds what the stub leaves out, has the warnings,
 * and shows what the stub declares in vain. */
static void add_code(UwPyBinding *module)
{
    UwPyReader *reader = module->at.reader;
    const char *path = find_file(reader, module->name, UW_STRV("/__init__.py", ".py"));
    if (path == NULL)
        return;
    module->code =
        uw_py_binding_new((UwPyBinding){UW_PY_MODULE, module->name, {reader, .path = path}});
    read_file(module->code);
    UwPyScope *stub = module->inner;
    const UwPyScope *code = module->code->inner;
    bool is_whole = code->unseen == NULL && code->links->len == 0;
    UW_EACH (const char, name, stub->order) {
        UwPyBinding *declared = g_hash_table_lookup(stub->bindings, name);
        declared->code = g_hash_table_lookup(code->bindings, name);
        declared->at.is_for_typing |= is_whole && declared->code == NULL;
    }
    UW_EACH (char, name, code->order) {
        if (uw_py_find(module, name) != NULL)
            continue;
        g_ptr_array_add(stub->order, name);
        g_hash_table_insert(stub->bindings, name, g_hash_table_lookup(code->bindings, name));
    }
}

static void read_function(UwPyBinding *function)
{
    UwPyPlace at = uw_py_enter(function);
    TSNode definition = uw_py_definition(function->node);
    g_autoptr(GArray) parameters = uw_py_parameters(definition);
    for (size_t i = 0; i < parameters->len; i++) {
        const UwPyParameter *parameter = &g_array_index(parameters, UwPyParameter, i);
        bool is_rest = parameter->passing & UW_PY_REST;
        bool is_receiver = i == 0 && !is_rest && uw_py_has_receiver(function);
        TSNode type = is_rest ? (TSNode){0} : parameter->type;
        uw_py_bind((UwPyBinding){is_receiver ? UW_PY_RECEIVER : UW_PY_VALUE,
                                 uw_py_keep(at.reader, uw_syntax_text(at.syntax, parameter->name)),
                                 at, .type = type});
    }
    uw_py_collect(at, uw_syntax_field(definition, "body"));
}

UwPyScope *uw_py_inner(UwPyBinding *binding)
{
    if (binding->inner != NULL)
        return binding->inner;
    if (binding->kind == UW_PY_CLASS) {
        uw_py_read_class(binding);
    } else if (binding->kind == UW_PY_FUNCTION) {
        read_function(binding);
    } else {
        read_file(binding);
        if (g_str_has_suffix(binding->at.path, ".pyi"))
            add_code(binding);
    }
    return binding->inner;
}

bool uw_py_is_exported(const UwPyScope *module, const char *name)
{
    return module->listed != NULL ? uw_strings_has(module->listed, name)
                                  : *name != '_' || module->has_list;
}

UwPyBinding *uw_py_find(UwPyBinding *owner, const char *name)
{
    if (owner == NULL || (owner->kind != UW_PY_MODULE && owner->kind != UW_PY_CLASS))
        return NULL;
    UwPyScope *scope = uw_py_inner(owner);
    UwPyBinding *found = g_hash_table_lookup(scope->bindings, name);
    if (found != NULL || scope->is_searched || !uw_py_descend(owner->at.reader))
        return found;
    scope->is_searched = true;
    bool is_module = owner->kind == UW_PY_MODULE;
    for (size_t i = 0; found == NULL && i < scope->links->len; i++) {
        /* The last star import wins, and the first base. */
        UwPyBinding *source =
            uw_py_follow(scope->links->pdata[is_module ? scope->links->len - 1 - i : i]);
        if (source->kind != UW_PY_MODULE || uw_py_is_exported(uw_py_inner(source), name))
            found = uw_py_find(source, name);
    }
    scope->is_searched = false;
    owner->at.reader->depth--;
    return found;
}

static UwPyBinding *outside(UwPyPlace at, const char *module, const char *member)
{
    return uw_py_binding_new(
        (UwPyBinding){UW_PY_OUTSIDE, member, {at.reader}, .module = module, .member = member});
}

static UwPyBinding *unseen(UwPyPlace at, const char *why)
{
    return uw_py_binding_new((UwPyBinding){UW_PY_UNSEEN, "", at, .member = why});
}

UwPyBinding *uw_py_member_of(UwPyBinding *owner, const char *name)
{
    UwPyReader *reader = owner->at.reader;
    if (owner->kind == UW_PY_OUTSIDE)
        return outside(owner->at, owner->module,
                       uw_py_keep(reader, uw_py_join(owner->member, name)));
    if (owner->kind == UW_PY_RECEIVER)
        owner = uw_py_class_at(owner->at);
    UwPyBinding *found = uw_py_find(owner, name);
    /* In `from . import a`, the package's `a` is that very import. */
    if ((found != NULL && !(found->is_busy && found->kind == UW_PY_IMPORT)) ||
        owner->kind != UW_PY_MODULE)
        return uw_py_follow(found);
    g_autofree char *below = uw_py_join(owner->name, name);
    return uw_py_module(reader, below);
}

bool uw_py_is_inside(UwPyReader *reader, const char *name)
{
    g_autofree char *above = g_strdup(name);
    for (char *dot = NULL; (dot = strrchr(above, '.')) != NULL;) {
        *dot = '\0';
        const UwPyBinding *package = uw_py_module(reader, above);
        if (package != NULL && !g_str_has_suffix(package->at.path, "/"))
            return true;
    }
    return false;
}

static UwPyBinding *follow_import(const UwPyBinding *import)
{
    UwPyBinding *module = uw_py_module(import->at.reader, import->module);
    if (module == NULL && uw_py_is_inside(import->at.reader, import->module))
        return unseen(import->at, "it comes from a module that the archive does not hold");
    if (module == NULL)
        return outside(import->at, import->module, import->member ?: "");
    UwPyBinding *found = import->member != NULL ? uw_py_member_of(module, import->member) : module;
    if (found == NULL && module->inner->is_namespace)
        return outside(import->at, import->module, import->member);
    return found ?: unseen(import->at, module->inner->unseen ?: "its definition was not found");
}

UwPyBinding *uw_py_follow(UwPyBinding *binding)
{
    if (binding == NULL)
        return NULL;
    bool is_alias = binding->kind == UW_PY_VALUE && binding->other == NULL &&
                    uw_syntax_is_any(binding->node, UW_STRV("identifier", "attribute")) &&
                    (ts_node_is_null(binding->type) ||
                     uw_py_is_named(binding->at.syntax, binding->type, UW_STRV("TypeAlias")));
    if (!is_alias && binding->kind != UW_PY_IMPORT)
        return binding;
    if (binding->is_busy || !uw_py_descend(binding->at.reader))
        return is_alias ? binding : unseen(binding->at, "its imports go in a circle");
    binding->is_busy = true;
    UwPyBinding *target =
        is_alias ? uw_py_resolve(binding->at, binding->node) : follow_import(binding);
    binding->is_busy = false;
    binding->at.reader->depth--;
    return target ?: binding;
}

UwPyBinding *uw_py_class_at(UwPyPlace at)
{
    const UwPyScope *scope = at.scope;
    while (scope != NULL && scope->owner->kind != UW_PY_CLASS)
        scope = scope->outer;
    return scope != NULL ? scope->owner : NULL;
}

static UwPyBinding *look_up(UwPyPlace at, const char *name)
{
    for (const UwPyScope *scope = at.scope; scope != NULL; scope = scope->outer) {
        UwPyBinding *found = scope->outer == NULL      ? uw_py_find(scope->owner, name)
                             : scope->bindings != NULL ? g_hash_table_lookup(scope->bindings, name)
                                                       : NULL;
        /* A class's `list` or `date` does not hide the type of that name. */
        bool is_hidden = found != NULL && scope->owner->kind == UW_PY_CLASS &&
                         found->kind != UW_PY_CLASS &&
                         (scope != at.scope || found->is_busy || found->is_attribute ||
                          !ts_node_is_null(found->type));
        if (found != NULL && !is_hidden)
            return uw_py_follow(found);
    }
    return outside(at, "builtins", name);
}

UwPyBinding *uw_py_resolve(UwPyPlace at, TSNode node)
{
    if (uw_syntax_is(node, "identifier"))
        return look_up(at, uw_py_keep(at.reader, uw_syntax_text(at.syntax, node)));
    if (!uw_syntax_is(node, "attribute") || !uw_py_descend(at.reader))
        return NULL;
    TSNode object = uw_syntax_field(node, "object");
    g_autofree char *name = uw_syntax_text(at.syntax, uw_syntax_field(node, "attribute"));
    UwPyBinding *class = uw_py_class_at(at), *found = NULL, *owner = NULL;
    if (class != NULL &&
        uw_syntax_equals(at.syntax, uw_syntax_field(object, "function"), "super")) {
        UW_EACH (UwPyBinding, base, class->inner->links)
            found = found ?: uw_py_follow(uw_py_find(uw_py_follow(base), name));
    } else if ((owner = uw_py_resolve(at, object)) != NULL) {
        found = uw_py_member_of(owner, name);
    }
    at.reader->depth--;
    return found;
}
