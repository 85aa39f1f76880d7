/* A module's key is how it is loaded and its subpath, as in "require ./sub". */
#include "ecosystems/npm/js/reader.h"

#include "core/base/path.h"
#include "core/syntax/comment.h"
#include "core/syntax/json.h"

#include <string.h>

#define HAND_WRITTEN_LIMIT (2 * UW_MIB) /* of code */

static void free_space(void *data)
{
    g_free(((UwJsSpace *)data)->path);
    g_free(data);
}

UwJsSpace *uw_js_space(UwJsReader *reader, const char *key)
{
    UwJsSpace *space = g_hash_table_lookup(reader->spaces, key);
    if (space != NULL)
        return space;
    UwDraft *draft = reader->draft;
    space = g_new0(UwJsSpace, 1);
    space->declared = uw_draft_shape(draft, UW_SHAPE_OBJECT, NULL, UW_DRAFT_DATA);
    space->exports = uw_draft_shape(draft, UW_SHAPE_OBJECT, NULL, UW_DRAFT_DATA);
    space->required = uw_draft_shape(draft, UW_SHAPE_UNION, NULL, UW_DRAFT_DATA);
    space->imported = uw_draft_shape(draft, UW_SHAPE_UNION, NULL, UW_DRAFT_DATA);
    uw_draft_link(draft, space->exports, UW_ROLE_BASE, space->declared);
    g_hash_table_insert(reader->spaces, g_strdup(key), space);
    return space;
}

static UwJsSpace *file_space(UwJsReader *reader, const char *path)
{
    UwJsSpace *space = uw_js_space(reader, path);
    if (space->path == NULL) {
        space->path = g_strdup(path);
        g_ptr_array_add(reader->unread, space);
    }
    return space;
}

UwShapeId uw_js_leaf(UwJsPlace at, UwShapeKind kind, const char *name)
{
    return uw_draft_leaf(at.draft, kind, UW_ROLE_VALUE, name, UW_DRAFT_DATA);
}

void uw_js_mark_open(UwJsPlace at, UwShapeId object, const char *why)
{
    if (uw_js_recall(at, object, " open") != 0)
        return;
    g_autofree char *reason = g_strdup_printf("%s %s", at.file->path, why);
    uw_js_remember(at, object, " open", object);
    uw_draft_link(at.draft, object, UW_ROLE_BASE, uw_js_leaf(at, UW_SHAPE_OPEN, reason));
}

void uw_js_add(UwJsPlace at, UwShapeId owner, TSNode node, UwDraftMember member)
{
    g_autofree char *mark =
        ts_node_is_null(node) ? NULL : uw_comment_deprecation(at.syntax, node, &member.line);
    member.note = mark;
    member.file = mark != NULL ? at.file->path : NULL;
    uw_draft_add(at.draft, owner, member);
}

void uw_js_remember(UwJsPlace at, UwShapeId owner, const char *name, UwShapeId shape)
{
    g_hash_table_insert(at.reader->known, g_strdup_printf("%u %s", owner, name),
                        GUINT_TO_POINTER(shape));
}

UwShapeId uw_js_recall(UwJsPlace at, UwShapeId owner, const char *name)
{
    g_autofree char *key = g_strdup_printf("%u %s", owner, name);
    return GPOINTER_TO_UINT(g_hash_table_lookup(at.reader->known, key));
}

UwShapeId uw_js_recall_variable(UwJsPlace at, const char *name)
{
    UwShapeId shape = 0;
    for (const UwJsVariable *scope = at.variables; scope && shape == 0; scope = scope->outer)
        shape = uw_js_recall(at, scope->owner, name);
    return shape;
}

UwJsSpace *uw_js_relative_space(UwJsPlace at, const char *specifier)
{
    g_autofree char *folder = g_path_get_dirname(at.file->path);
    g_autofree char *target = uw_path_join(folder, specifier);
    UwJsLoad load = at.is_typed ? UW_JS_TYPES : UW_JS_IMPORT;
    g_autofree char *path = target != NULL ? uw_js_probe(&at.reader->package, target, load) : NULL;
    return path != NULL ? file_space(at.reader, path) : NULL;
}

/* A dependency moves with the package. A peer, or a module of the runtime, does not. */
static UwShapeId load_foreign(UwJsPlace at, const char *specifier, UwJsLoad load)
{
    const char *slash = strchr(specifier, '/');
    slash = *specifier == '@' && slash != NULL ? strchr(slash + 1, '/') : slash;
    g_autofree char *name =
        g_strndup(specifier, slash ? (size_t)(slash - specifier) : strlen(specifier));
    g_autoptr(GString) types = g_string_new(name + (*name == '@'));
    g_string_replace(types, "/", "__", 1);
    g_string_prepend(types, "@types/");
    const UwNode *dependencies = uw_node_get(at.reader->package.manifest, "dependencies");
    const UwNode *range = at.is_typed ? uw_node_get(dependencies, types->str) : NULL;
    range = range != NULL ? range : uw_node_get(dependencies, name);
    if (uw_node_text(range) == NULL)
        return uw_js_leaf(at, UW_SHAPE_AMBIENT, specifier);
    g_autofree char *package = g_strconcat(range->key, " ", range->text, NULL);
    g_checksum_update(at.reader->digest, (const guchar *)package, -1);
    g_autofree char *key = g_strconcat(load & UW_JS_REQUIRE ? "require ." : "type .", slash, NULL);
    return uw_draft_leaf(at.draft, UW_SHAPE_FOREIGN, UW_ROLE_VALUE, key,
                         uw_js_leaf(at, UW_SHAPE_LITERAL, package));
}

UwShapeId uw_js_load(UwJsPlace at, const char *specifier, UwJsLoad load)
{
    if (specifier == NULL)
        return uw_js_leaf(at, UW_SHAPE_OPEN, "it is loaded by a computed name");
    const UwJsPackage *package = &at.reader->package;
    const char *name = uw_node_get_text(package->manifest, "name");
    g_autofree char *key = g_strconcat("module ", specifier, NULL);
    g_autofree char *subpath = *specifier == '#' ? g_strdup(specifier)
                               : name != NULL    ? uw_js_subpath(specifier, name)
                                                 : NULL;
    UwJsSpace *space = g_hash_table_lookup(at.reader->spaces, key);
    if (*specifier == '.') {
        space = uw_js_relative_space(at, specifier);
    } else if (subpath == NULL) {
        return load_foreign(at, specifier, load);
    } else if (space == NULL) {
        g_autofree char *path = uw_js_entry(package, subpath, load | (at.is_typed * UW_JS_TYPES));
        space = path != NULL ? file_space(at.reader, path) : NULL;
    }
    if (space != NULL)
        return load & UW_JS_REQUIRE ? space->required : space->imported;
    g_autofree char *why = g_strdup_printf("%s loads a missing `%s`", at.file->path, specifier);
    return uw_js_leaf(at, UW_SHAPE_OPEN, why);
}

static void read_references(UwJsPlace at)
{
    size_t size = 0;
    const char *text = g_bytes_get_data(at.syntax->text, &size);
    TSNode first = uw_syntax_child(at.syntax->root, 0);
    const char *end = text + (ts_node_is_null(first) ? size : ts_node_start_byte(first));
    const char *mark = "<reference path=";
    while (text < end && (text = memmem(text, end - text, mark, strlen(mark))) != NULL) {
        text = MIN(text + strlen(mark) + 1, end);
        const char *quote = memchr(text, text[-1], end - text);
        g_autofree char *path = g_strndup(text, quote != NULL ? quote - text : 0);
        uw_js_relative_space(at, path);
    }
}

static void read_file(UwJsReader *reader, UwJsSpace *file)
{
    UwJsPlace at = {reader,
                    reader->draft,
                    .file = file,
                    .space = file,
                    .scope = reader->global->declared,
                    .is_typed = uw_js_is_declarations(file->path)};
    if (!at.is_typed && !uw_js_has_suffix(file->path, UW_STRV(".js", ".mjs", ".cjs"))) {
        file->assigned = uw_js_leaf(at, UW_SHAPE_UNTYPED, NULL);
        return;
    }
    GBytes *text = g_hash_table_lookup(reader->package.files, file->path);
    g_checksum_update(reader->digest, g_bytes_get_data(text, NULL), g_bytes_get_size(text));
    g_autoptr(UwSyntax) syntax = uw_js_parse(file->path, text, NULL);
    if (syntax == NULL) {
        uw_js_mark_open(at, file->declared, "is too large to parse");
        return;
    }
    at.syntax = syntax;
    UW_SYNTAX_EACH (statement, syntax->root)
        file->is_module |=
            uw_syntax_is_any(statement, UW_STRV("import_statement", "export_statement"));
    UwJsVariable wrapper = {file->exports};
    if (at.is_typed) {
        read_references(at);
        at.space = file->is_module ? file : reader->global;
    } else if (!file->is_module) {
        file->assigned = uw_js_object(at, NULL);
        uw_js_remember(at, wrapper.owner, "exports", file->assigned);
        at.variables = &wrapper;
    }
    uw_js_read_block(at, syntax->root);
    if (ts_node_has_error(syntax->root)) {
        uw_js_mark_open(at, file->declared, "does not parse");
        if (file->assigned != 0) {
            file->assigned = uw_js_as_object(at, file->assigned);
            uw_js_mark_open(at, file->assigned, "does not parse");
        }
    }
}

/* An import sees what a CommonJS module assigns as its default export. */
static void close_space(UwDraft *draft, const UwJsSpace *space)
{
    UwShapeId imported = space->exports;
    if (space->assigned != 0) {
        imported = uw_draft_shape(draft, UW_SHAPE_OBJECT, NULL, UW_DRAFT_DATA);
        UwShapeId own =
            uw_draft_leaf(draft, UW_SHAPE_PATH, UW_ROLE_VALUE, "default", space->assigned);
        uw_draft_link(draft, imported, UW_ROLE_BASE, space->assigned);
        uw_draft_add(draft, imported, (UwDraftMember){UW_ROLE_VALUE, "default", space->assigned});
        uw_draft_add(draft, imported,
                     (UwDraftMember){UW_ROLE_VALUE, "default", own, UW_MEMBER_ALIAS});
    }
    if (space->assigned_type != 0)
        uw_draft_add(
            draft, imported,
            (UwDraftMember){UW_ROLE_TYPE, "default", space->assigned_type, UW_MEMBER_ALIAS});
    uw_draft_link(draft, space->imported, UW_ROLE_BASE, imported);
    uw_draft_link(draft, space->required, UW_ROLE_BASE,
                  space->assigned != 0 ? space->assigned : space->exports);
}

/* The space of an entry file, or of the `declare module` that stands for it. */
static const UwJsSpace *read_entry(UwJsReader *reader, const char *path, const char *subpath)
{
    const UwJsSpace *file = file_space(reader, path);
    while (reader->unread->len > 0)
        read_file(reader, g_ptr_array_steal_index(reader->unread, reader->unread->len - 1));
    const char *name = uw_node_get_text(reader->package.manifest, "name");
    g_autofree char *imported = uw_js_import_name(name != NULL ? name : "");
    g_autofree char *key = g_strconcat("module ", imported, subpath + 1, NULL);
    const UwJsSpace *ambient = g_hash_table_lookup(reader->spaces, key);
    return ambient != NULL && !file->is_module ? ambient : file;
}

static void add_module(UwJsReader *reader, const char *key, bool ignore_declarations)
{
    const UwJsPackage *package = &reader->package;
    const char *subpath = strchr(key, ' ') + 1;
    bool gives_namespace = !g_str_has_prefix(key, "require ");
    UwJsLoad load = !gives_namespace || g_str_has_prefix(key, "compiled ") ? UW_JS_REQUIRE : 0;
    UwDraftMember module = {UW_ROLE_VALUE, key};
    g_autofree char *code = uw_js_entry(package, subpath, load);
    if (code == NULL && (code = uw_js_entry(package, subpath, load ^ UW_JS_REQUIRE)) != NULL) {
        load ^= UW_JS_REQUIRE;
        module.note = load & UW_JS_REQUIRE ? "it is exported only to `require`"
                                           : "it is exported only to `import`";
    } else if (code != NULL && load & UW_JS_REQUIRE && uw_js_is_es_module(package, code)) {
        module.note = "it is an ES module, which `require` loads only from Node.js 20.19 or 22.12";
    }
    if (module.note != NULL && !g_str_has_prefix(key, "type "))
        module.flags |= UW_MEMBER_UNLOADABLE;
    g_autofree char *types = uw_js_entry(package, subpath, load | UW_JS_TYPES);
    if (types != NULL && (code == NULL || !ignore_declarations))
        module.flags |= UW_MEMBER_DECLARED;
    else if (code == NULL)
        return;
    if (gives_namespace && (code == NULL || !uw_js_is_es_module(package, code)))
        module.flags |= UW_MEMBER_OWN_DEFAULT;
    const UwJsSpace *space =
        read_entry(reader, module.flags & UW_MEMBER_DECLARED ? types : code, subpath);
    module.shape = gives_namespace ? space->imported : space->required;
    g_autoptr(GChecksum) digest = g_checksum_copy(reader->digest);
    module.file = g_checksum_get_string(digest);
    uw_draft_add(reader->draft, UW_DRAFT_MODULES, module);
}

static void add_public_modules(UwJsReader *reader, const char *all, bool ignore_declarations)
{
    const int mode = (int)strcspn(all, " ");
    g_autofree char *top = g_strdup_printf("%.*s .", mode, all);
    add_module(reader, top, ignore_declarations);
    UW_NODE_EACH (entry, uw_node_get(reader->package.manifest, "exports")) {
        if (entry->key == NULL || !g_str_has_prefix(entry->key, "./") ||
            strchr(entry->key, '*') != NULL)
            continue;
        g_autofree char *key = g_strdup_printf("%.*s %s", mode, all, entry->key);
        add_module(reader, key, ignore_declarations);
    }
}

/* Declarations that are written by hand can outlive the code. Large packages generate theirs. */
static void check_declarations(const UwSurfaceRequest *request, UwDraft *draft)
{
    g_autoptr(GPtrArray) texts = g_ptr_array_new();
    size_t size = 0;
    GHashTableIter files;
    g_hash_table_iter_init(&files, request->files);
    for (void *path = NULL, *text = NULL; g_hash_table_iter_next(&files, &path, &text);) {
        if (uw_js_has_suffix(path, UW_STRV(".js", ".mjs", ".cjs"))) {
            g_ptr_array_add(texts, text);
            size += g_bytes_get_size(text);
        }
    }
    if (size <= HAND_WRITTEN_LIMIT)
        uw_draft_mark_spelt(draft, texts);
}

bool uw_js_read_surface(const UwSurfaceRequest *request, UwDraft *draft, GError **error)
{
    GBytes *text = g_hash_table_lookup(request->files, "package.json");
    if (text == NULL)
        return uw_fail(error, UW_ERROR_MALFORMED, NULL, "the archive has no package.json");
    g_autoptr(UwDocument) manifest = uw_json_read(text, error);
    if (manifest == NULL) {
        g_prefix_error(error, "package.json: ");
        return false;
    }
    g_autoptr(GHashTable) spaces =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_space);
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) objects = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GPtrArray) unread = g_ptr_array_new();
    g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_SHA256);
    UwJsReader reader = {
        {request->files, manifest->root}, draft, spaces, unread, NULL, known, objects, digest};
    reader.global = uw_js_space(&reader, "");
    for (const char *const *key = request->modules; *key != NULL; key++)
        if (strcmp(*key, "*") == 0 || g_str_has_suffix(*key, " *"))
            add_public_modules(&reader, **key == '*' ? "import *" : *key,
                               request->ignore_declarations);
        else
            add_module(&reader, *key, request->ignore_declarations);
    g_autoptr(GList) all = g_hash_table_get_values(spaces);
    for (const GList *space = all; space != NULL; space = space->next)
        close_space(draft, space->data);
    check_declarations(request, draft);
    return true;
}
