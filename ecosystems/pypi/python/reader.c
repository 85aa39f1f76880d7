/* Modules, and the work list. A module's key is its dotted name. */
#include "ecosystems/pypi/python/reader.h"

#include "core/base/path.h"
#include "core/words.h"
#include "ecosystems/pypi/python/archive.h"

#include <string.h>

const char *uw_py_keep(UwPyReader *reader, char *text)
{
    g_autofree char *owned = text;
    return owned != NULL ? g_string_chunk_insert_const(reader->strings, owned) : NULL;
}

bool uw_py_descend(UwPyReader *reader)
{
    if (reader->depth >= UW_PY_DEPTH_LIMIT)
        return false;
    reader->depth++;
    return true;
}

UwShapeId uw_py_leaf(UwPyReader *reader, UwShapeKind kind, const char *name)
{
    if (kind == UW_SHAPE_PRIMITIVE && strcmp(name, "bytes") == 0)
        return reader->bytes;
    return uw_draft_leaf(reader->draft, kind, UW_ROLE_VALUE, name, UW_DRAFT_DATA);
}

UwShapeId uw_py_path(UwPyReader *reader, UwShapeId of, UwMemberRole role, const char *name)
{
    if (of == reader->untyped && role != UW_ROLE_KEYWORDS)
        return of;
    return uw_draft_leaf(reader->draft, UW_SHAPE_PATH, role,
                         name != NULL || role == UW_ROLE_INSTANCE ? name : "inferred", of);
}

UwDraftMember uw_py_marked(UwDraftMember member, UwPyMark mark)
{
    if (mark.is_meant)
        return member;
    member.note = mark.note;
    member.file = mark.file;
    member.line = mark.line;
    member.flags |= mark.raises ? UW_MEMBER_RAISES : 0;
    return member;
}

/* One module while its names are added. */
typedef struct {
    UwPyBinding *module;
    UwShapeId shape;
    bool is_star;      /* only what `import *` passes on */
    GHashTable *names; /* those added */
    GPtrArray *path;   /* the scopes whose star imports lead to the one at hand */
    GHashTable *seen;
} Listing;

/* A package offers what it takes from below itself, and any module what its `__all__` lists. */
static bool is_incidental(const Listing *listing, const char *name, UwPyBinding *binding)
{
    const UwPyBinding *module = listing->module;
    const char *path = uw_py_follow(binding)->at.path;
    if (path == NULL || module->at.path == NULL || uw_strings_has(module->inner->listed, name))
        return false;
    const size_t stem = strcspn(module->at.path, "."),
                 folder = uw_path_name(module->at.path) - module->at.path;
    const bool is_package = g_str_has_prefix(module->at.path + folder, "__init__.");
    const bool is_private =
        *uw_path_name(path) == '_' && !g_str_has_prefix(uw_path_name(path), "__");
    return strncmp(path, module->at.path, is_package ? folder : stem + 1) != 0 &&
           !(is_package && is_private);
}

static void add_name(Listing *listing, const char *name, UwPyBinding *binding)
{
    UW_EACH (const UwPyScope, scope, listing->path)
        if ((listing->is_star || scope != listing->module->inner) &&
            !uw_py_is_exported(scope, name))
            return;
    if (!g_hash_table_add(listing->names, (void *)name))
        return;
    UwPyMark mark = uw_py_mark(binding);
    /* A function that only raises can still be imported. */
    if (mark.raises && uw_py_follow(binding)->kind == UW_PY_FUNCTION)
        mark = (UwPyMark){0};
    UwDraftMember member = {UW_ROLE_VALUE, name, uw_py_shape(binding), UW_MEMBER_OPTIONAL};
    member.flags |= is_incidental(listing, name, binding) ? UW_MEMBER_INCIDENTAL : 0;
    uw_draft_add(binding->at.reader->draft, listing->shape, uw_py_marked(member, mark));
    uw_py_add_synonym(binding, name, listing->shape);
}

static void add_names(Listing *listing, UwPyBinding *source)
{
    UwPyReader *reader = source->at.reader;
    if (source->kind != UW_PY_MODULE) {
        uw_draft_link(reader->draft, listing->shape, UW_ROLE_BASE, uw_py_shape(source));
        return;
    }
    UwPyScope *scope = uw_py_inner(source);
    if (!g_hash_table_add(listing->seen, scope) || !uw_py_descend(reader))
        return;
    g_ptr_array_add(listing->path, scope);
    UW_EACH (const char, name, scope->order) {
        UwPyBinding *binding = g_hash_table_lookup(scope->bindings, name);
        /* A module that loads its names lazily shows them to type checkers. */
        if (!binding->at.is_for_typing || scope->unseen != NULL)
            add_name(listing, name, binding);
    }
    for (size_t i = scope->links->len; i-- > 0;)
        add_names(listing, uw_py_follow(scope->links->pdata[i]));
    bool is_passed_on = source == listing->module || scope->listed == NULL;
    UW_EACH (const char, name, is_passed_on ? NULL : scope->listed)
        is_passed_on |= uw_py_find(source, name) == NULL;
    if (scope->unseen != NULL && is_passed_on)
        uw_draft_link(reader->draft, listing->shape, UW_ROLE_BASE,
                      uw_py_leaf(reader, UW_SHAPE_OPEN, scope->unseen));
    g_ptr_array_remove_index(listing->path, listing->path->len - 1);
    reader->depth--;
}

/* `submodules` maps each package's name to a list of those in it. One that no code names is not
 * read. */
static void fill_module(UwPyBinding *module, UwShapeId shape, GHashTable *submodules)
{
    UwPyReader *reader = module->at.reader;
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) path = g_ptr_array_new();
    Listing listing = {module, shape, shape != module->shape, names, path, seen};
    add_names(&listing, module);
    const GPtrArray *inner = g_hash_table_lookup(submodules, module->name);
    UW_EACH (const char, dotted, inner) {
        UwPyBinding *below = uw_py_module(reader, dotted);
        const char *name = strrchr(dotted, '.') + 1;
        if (listing.is_star && !uw_strings_has(module->inner->listed, name))
            continue;
        if (below->shape != UW_DRAFT_DATA)
            add_name(&listing, name, below);
        else if (g_hash_table_add(names, (void *)name))
            uw_draft_add(reader->draft, shape,
                         (UwDraftMember){UW_ROLE_VALUE, name,
                                         uw_py_leaf(reader, UW_SHAPE_OPEN,
                                                    "it is a module that no import names"),
                                         UW_MEMBER_OPTIONAL});
    }
    if (module->inner->is_namespace && !uw_py_is_inside(reader, module->name))
        uw_draft_link(reader->draft, shape, UW_ROLE_BASE,
                      uw_py_leaf(reader, UW_SHAPE_AMBIENT, UW_AMBIENT_SHARED));
}

/* Each package's name, or "" for the top, to the names of its modules. */
static GHashTable *list_submodules(UwPyReader *reader)
{
    GHashTable *lists =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GList) paths =
        g_list_sort(g_hash_table_get_keys(reader->files), (GCompareFunc)strcmp);
    for (const GList *path = paths; path != NULL; path = path->next) {
        const char *name = uw_py_keep(reader, uw_py_module_at(path->data));
        if (name == NULL || !g_hash_table_add(seen, (void *)name))
            continue;
        g_autofree char *package = g_strndup(name, (strrchr(name, '.') ?: name) - name);
        if (!g_hash_table_contains(lists, package))
            g_hash_table_insert(lists, g_strdup(package), g_ptr_array_new());
        g_ptr_array_add(g_hash_table_lookup(lists, package), (void *)name);
    }
    return lists;
}

/* What "MODULE:A.B" stands for, which another package takes from this one. */
static UwShapeId taken_shape(UwPyBinding *module, const char *dotted)
{
    UwPyReader *reader = module->at.reader;
    g_auto(GStrv) names = g_strsplit(dotted, ".", -1);
    UwPyBinding *found = module;
    for (char **name = names; found != NULL && *name != NULL; name++)
        found = uw_py_member_of(found, *name);
    return found != NULL ? uw_py_shape(found) : reader->untyped;
}

/* Whether the nearest module above one that has no file registers modules, as `six` does. */
static bool may_be_made(UwPyReader *reader, const char *name)
{
    g_autofree char *above = g_strdup(name);
    UwPyBinding *package = NULL;
    for (char *dot = NULL; package == NULL && (dot = strrchr(above, '.')) != NULL;) {
        *dot = '\0';
        package = uw_py_module(reader, above);
    }
    GBytes *text = package != NULL ? g_hash_table_lookup(reader->files, package->at.path) : NULL;
    UwSpan whole = {0, text != NULL ? g_bytes_get_size(text) : 0};
    return whole.end > 0 && uw_text_find(text, whole, "sys.meta_path").end > 0;
}

static void add_key(UwPyReader *reader, const char *key)
{
    g_autofree char *name = g_strndup(key, strcspn(key, ":"));
    UwPyBinding *module = uw_py_module(reader, name);
    if (module == NULL) {
        if (may_be_made(reader, name))
            uw_draft_add(reader->draft, UW_DRAFT_MODULES,
                         (UwDraftMember){UW_ROLE_VALUE, key,
                                         uw_py_leaf(reader, UW_SHAPE_OPEN,
                                                    "its package makes modules at run time")});
        return;
    }
    if (key[strlen(name)] == ':') {
        uw_draft_add(
            reader->draft, UW_DRAFT_MODULES,
            (UwDraftMember){UW_ROLE_VALUE, key, taken_shape(module, key + strlen(name) + 1)});
        return;
    }
    UwDraftMember member = {UW_ROLE_VALUE, key, uw_py_shape(module)};
    uw_draft_add(reader->draft, UW_DRAFT_MODULES, uw_py_marked(member, uw_py_mark(module)));
}

static void add_public(UwPyReader *reader, GHashTable *submodules, const char *package)
{
    const GPtrArray *names = g_hash_table_lookup(submodules, package);
    UW_EACH (const char, name, names) {
        if (name[strlen(package) + (*package != '\0')] == '_')
            continue;
        add_key(reader, name);
        add_public(reader, submodules, name);
    }
}

static void add_star(UwPyReader *reader, GHashTable *submodules, const char *key)
{
    UwPyBinding *module = uw_py_module(reader, key + strlen(UW_PY_STAR_KEY));
    if (module == NULL)
        return;
    UwDraftMember member = {UW_ROLE_VALUE, key,
                            uw_draft_shape(reader->draft, UW_SHAPE_OBJECT, NULL, UW_DRAFT_DATA)};
    fill_module(module, member.shape, submodules);
    uw_draft_add(reader->draft, UW_DRAFT_MODULES, uw_py_marked(member, uw_py_mark(module)));
}

/* A parameter without a type takes data, or a function to which the package passes anything. */
static UwShapeId make_anything(UwPyReader *reader)
{
    UwDraft *draft = reader->draft;
    UwShapeId anything = uw_draft_shape(draft, UW_SHAPE_OBJECT, NULL, UW_DRAFT_DATA);
    UwShapeId signature = uw_draft_shape(draft, UW_SHAPE_SIGNATURE, NULL, UW_DRAFT_DATA);
    uw_draft_add(draft, signature,
                 (UwDraftMember){UW_ROLE_PARAMETER, NULL, reader->untyped, UW_MEMBER_REST});
    uw_draft_link(draft, signature, UW_ROLE_RESULT, UW_DRAFT_DATA);
    uw_draft_link(draft, anything, UW_ROLE_CALL, signature);
    uw_draft_link(draft, anything, UW_ROLE_BASE, UW_DRAFT_DATA);
    uw_draft_link(draft, anything, UW_ROLE_BASE, reader->untyped);
    return anything;
}

static void fill(UwPyBinding *binding, GHashTable *submodules)
{
    if (binding->kind == UW_PY_MODULE)
        fill_module(binding, binding->shape, submodules);
    else if (binding->kind == UW_PY_CLASS)
        uw_py_fill_class(binding);
    else
        uw_py_add_signatures(binding, binding->shape, UW_ROLE_CALL, false);
}

bool uw_py_read_surface(const UwSurfaceRequest *request, UwDraft *draft,
                        GError **error G_GNUC_UNUSED)
{
    g_autoptr(GHashTable) requirements = uw_py_read_requirements(request->files);
    g_autoptr(GHashTable) modules = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) syntaxes = g_ptr_array_new_with_free_func((GDestroyNotify)uw_syntax_free);
    g_autoptr(GPtrArray) bindings = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) scopes = g_ptr_array_new_with_free_func((GDestroyNotify)uw_py_scope_free);
    g_autoptr(GStringChunk) strings = g_string_chunk_new(64 * UW_KIB);
    UwPyReader reader = {request->files, draft,  requirements, modules,
                         bindings,       scopes, syntaxes,     strings};
    reader.untyped = uw_py_leaf(&reader, UW_SHAPE_UNTYPED, NULL);
    /* What breaks when bytes become text. */
    reader.bytes = uw_draft_shape(draft, UW_SHAPE_PRIMITIVE, "bytes", UW_DRAFT_DATA);
    uw_py_add_method(&reader, reader.bytes, "decode",
                     uw_py_leaf(&reader, UW_SHAPE_PRIMITIVE, "string"));
    reader.anything = make_anything(&reader);
    g_autoptr(GHashTable) submodules = list_submodules(&reader);
    for (const char *const *key = request->modules; *key != NULL; key++)
        if (strcmp(*key, "*") == 0)
            add_public(&reader, submodules, "");
        else if (strcmp(*key, UW_MODULE_WORDS) == 0)
            uw_py_add_words(&reader);
        else if (!g_str_has_prefix(*key, UW_PY_STAR_KEY))
            add_key(&reader, *key);
    for (const char *const *key = request->modules; *key != NULL; key++)
        if (g_str_has_prefix(*key, UW_PY_STAR_KEY))
            add_star(&reader, submodules, *key);
    while (!g_queue_is_empty(&reader.pending))
        fill(g_queue_pop_head(&reader.pending), submodules);
    return true;
}
