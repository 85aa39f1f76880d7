/* The packages of a module's zip, and what their names refer to. */
#include "core/base/archive.h"
#include "core/base/path.h"
#include "core/synonym.h"
#include "ecosystems/go/language/constraint.h"
#include "ecosystems/go/language/reader.h"

#include <string.h>

static bool take_first(const char *path, G_GNUC_UNUSED GBytes *content, void *first,
                       G_GNUC_UNUSED GError **error)
{
    *(char **)first = g_strdup(path);
    return false;
}

/* Every file lies below PATH@VERSION, which is the only place where an old module has its name. */
GHashTable *uw_go_unpack(GBytes *archive, bool (*wanted)(const char *path), GError **error)
{
    g_autofree char *first = NULL;
    if (!uw_archive_each(archive, 0, wanted, take_first, &first, error) && first == NULL)
        return NULL;
    char *version = first != NULL ? strchr(first, '@') : NULL;
    if (version == NULL)
        return uw_fail_null(error, UW_ERROR_MALFORMED, NULL, "the archive holds no Go module");
    *version = '\0';
    g_auto(GStrv) folders = g_strsplit(first, "/", -1);
    GHashTable *files = uw_archive_read(archive, g_strv_length(folders), wanted, error);
    g_autofree char *manifest = g_strdup_printf("module %s\n", first);
    if (files != NULL && !g_hash_table_contains(files, "go.mod"))
        g_hash_table_insert(files, g_strdup("go.mod"), uw_text_bytes(manifest));
    return files;
}

bool uw_go_is_surface_file(const char *path)
{
    return strcmp(path, "go.mod") == 0 ||
           (g_str_has_suffix(path, ".go") && !g_str_has_suffix(path, "_test.go") &&
            strchr("._", *uw_path_name(path)) == NULL);
}

const char *uw_go_keep(UwGoReader *reader, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return g_string_chunk_insert_const(reader->strings, text);
}

const char *uw_go_word(UwGoPlace at, TSNode node)
{
    g_autofree char *text = uw_syntax_text(at.file->outline->syntax, node);
    return g_string_chunk_insert_const(at.reader->strings, text ?: "");
}

bool uw_go_is_exported(const char *name)
{
    return g_unichar_isupper(g_utf8_get_char_validated(name, -1));
}

bool uw_go_declares_type(const UwGoDeclaration *declaration)
{
    return uw_syntax_is_any(declaration->node, UW_STRV("type_spec", "type_alias"));
}

/* Of one name's declarations, the first stands, which is that for the usual platform. */
static void declare(UwGoPlace at, TSNode name, UwGoDeclaration declaration)
{
    GHashTable *declarations = at.file->package->declarations;
    declaration.name = uw_go_word(at, name);
    UwGoDeclaration *first = g_hash_table_lookup(declarations, declaration.name);
    UwGoDeclaration *kept = g_memdup2(&declaration, sizeof declaration);
    if (first != NULL)
        first->variants = g_slist_prepend(first->variants, kept);
    else
        g_hash_table_insert(declarations, (void *)declaration.name, kept);
}

static void free_declaration(void *data)
{
    g_slist_free_full(((UwGoDeclaration *)data)->variants, g_free);
    g_free(data);
}

static void declare_method(UwGoPlace at, UwGoDeclaration method)
{
    method.name = uw_go_word(at, uw_syntax_field(method.node, "name"));
    if (!uw_go_is_exported(method.name))
        return;
    const char *type = uw_go_word(at, uw_go_type_name(uw_go_receiver_type(method.node)));
    GPtrArray *list = g_hash_table_lookup(at.file->package->methods, type);
    if (list == NULL)
        g_hash_table_insert(at.file->package->methods, (void *)type,
                            list = g_ptr_array_new_with_free_func(free_declaration));
    g_ptr_array_add(list, g_memdup2(&method, sizeof method));
}

/* A constant with no value repeats the one before it. */
static void declare_specs(UwGoPlace at, UwGoDeclaration group)
{
    g_autoptr(GArray) specs = uw_go_specs(group.node);
    UwGoDeclaration each = group;
    for (unsigned i = 0; i < specs->len; i++) {
        TSNode spec = g_array_index(specs, TSNode, i);
        g_autoptr(GArray) names = uw_go_names(spec);
        if (!uw_syntax_is(spec, "const_spec") || uw_syntax_has(spec, "="))
            each.node = spec;
        each.mark = uw_go_outline_mark(at.file->outline, spec) ?: group.mark;
        if (uw_go_declares_type(&each))
            declare(at, uw_syntax_field(spec, "name"), each);
        for (each.index = 0; each.index < names->len; each.index++)
            declare(at, g_array_index(names, TSNode, each.index), each);
    }
}

static void index_file(UwGoReader *reader, UwGoFile *file)
{
    const UwGoPlace at = {reader, file};
    UW_SYNTAX_EACH (node, file->outline->syntax->root) {
        const UwGoDeclaration declaration = {file, .node = node,
                                             .mark = uw_go_outline_mark(file->outline, node)};
        if (uw_syntax_is(node, "function_declaration")) {
            declare(at, uw_syntax_field(node, "name"), declaration);
        } else if (uw_syntax_is(node, "method_declaration")) {
            declare_method(at, declaration);
        } else if (uw_syntax_is(node, "import_declaration")) {
            g_autoptr(GArray) specs = uw_go_specs(node);
            g_array_append_vals(file->imports, specs->data, specs->len);
        } else if (g_str_has_suffix(uw_syntax_type(node), "_declaration")) {
            declare_specs(at, declaration);
        }
    }
}

static TSNode package_clause(const UwGoFile *file)
{
    return uw_syntax_find(file->outline->syntax->root, "package_clause");
}

static void read_file(UwGoReader *reader, UwGoPackage *package, const char *path, UwGoBuilt built)
{
    GBytes *text = g_hash_table_lookup(reader->request->files, path);
    if (uw_go_built(path, text) != built)
        return;
    UwGoOutline *outline = uw_go_outline_read(text, NULL);
    if (outline == NULL || uw_syntax_fault_line(outline->syntax) > 0)
        package->fault = uw_go_keep(reader, "%s does not parse", path);
    if (outline == NULL)
        return;
    const UwGoFile read = {package, path, outline, built == UW_GO_BUILT_USUALLY,
                           g_array_new(false, false, sizeof(TSNode))};
    UwGoFile *file = g_memdup2(&read, sizeof read);
    g_ptr_array_add(package->files, file);
    const char *name =
        uw_go_word((UwGoPlace){reader, file}, uw_syntax_child(package_clause(file), 0));
    if (!file->is_usual && strcmp(name, "main") == 0)
        return; /* a generator beside the package */
    package->name = package->name ?: name;
    index_file(reader, file);
}

static void free_file(void *data)
{
    UwGoFile *file = data;
    uw_go_outline_free(file->outline);
    g_array_unref(file->imports);
    g_free(file);
}

static void free_package(void *data)
{
    UwGoPackage *package = data;
    g_ptr_array_unref(package->files);
    g_hash_table_unref(package->declarations);
    g_hash_table_unref(package->methods);
    g_free(package);
}

/* NULL if the folder has no Go file. */
static UwGoPackage *package_in(UwGoReader *reader, const char *folder)
{
    UwGoPackage *package = g_hash_table_lookup(reader->packages, folder);
    GPtrArray *paths = g_hash_table_lookup(reader->folders, folder);
    if (package != NULL || paths == NULL)
        return package;
    package = g_new(UwGoPackage, 1);
    *package = (UwGoPackage){
        .files = g_ptr_array_new_with_free_func(free_file),
        .declarations = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_declaration),
        .methods =
            g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref),
    };
    g_hash_table_insert(reader->packages, g_strdup(folder), package);
    /* Each platform can have megabytes of its own. A package behind the API is read for one, and
     * one that the code imports for each system. */
    const char *const *asked = reader->request->modules;
    const bool is_asked = g_strv_contains(asked, folder) || g_strv_contains(asked, "*");
    for (UwGoBuilt built = UW_GO_BUILT_USUALLY; built < UW_GO_BUILT_NEVER; built++) {
        if (package->name != NULL && (!is_asked || built != UW_GO_BUILT_ELSEWHERE))
            break;
        UW_EACH (const char, path, paths)
            read_file(reader, package, path, built);
    }
    return package;
}

static UwGoPackage *package_at(UwGoReader *reader, const char *path)
{
    const char *folder = uw_go_folder_in(reader->module->module ?: "", path);
    return folder != NULL ? package_in(reader, folder) : NULL;
}

/* The path that a file imports as `name`, or NULL. Packages are read for their names only where no
 * path tells. */
static const char *find_import(UwGoPlace at, const char *name)
{
    const UwSyntax *syntax = at.file->outline->syntax;
    const unsigned count = at.file->imports->len;
    for (unsigned i = 0; i < count * 2; i++) {
        TSNode spec = g_array_index(at.file->imports, TSNode, i < count ? i : i - count);
        TSNode alias = uw_syntax_field(spec, "name");
        if (!ts_node_is_null(alias) && !uw_syntax_equals(syntax, alias, name))
            continue;
        g_autofree char *path = uw_go_import_path(syntax, spec);
        g_autofree char *guess = uw_go_guess_name(path);
        const UwGoPackage *package = i < count ? NULL : package_at(at.reader, path);
        if (!ts_node_is_null(alias) || strcmp(guess, name) == 0 ||
            strcmp(uw_path_name(path), name) == 0 ||
            (package != NULL && g_strcmp0(package->name, name) == 0))
            return g_string_chunk_insert_const(at.reader->strings, path);
    }
    return NULL;
}

UwGoReference uw_go_refer(UwGoPlace at, TSNode qualifier, TSNode name)
{
    UwGoReference found = {.name = uw_go_word(at, name)};
    if (ts_node_is_null(qualifier)) {
        found.declaration = g_hash_table_lookup(at.file->package->declarations, found.name);
        if (found.declaration != NULL || !uw_go_is_exported(found.name))
            return found;
    }
    const char *local = ts_node_is_null(qualifier) ? "." : uw_go_word(at, qualifier);
    found.path = find_import(at, local) ?: local;
    const UwGoPackage *package = package_at(at.reader, found.path);
    found.declaration = package ? g_hash_table_lookup(package->declarations, found.name) : NULL;
    return found;
}

UwShapeId uw_go_outside(UwGoPlace at, UwGoReference reference, UwMemberRole role)
{
    UwDraft *draft = at.reader->draft;
    const UwGoModule *module = at.is_adopted && reference.path != NULL
                                   ? uw_go_provider(at.reader->module, reference.path)
                                   : NULL;
    if (module == NULL) {
        const char *name = reference.path == NULL
                               ? reference.name
                               : uw_go_keep(at.reader, "%s.%s", reference.path, reference.name);
        return uw_draft_leaf(draft, UW_SHAPE_AMBIENT, 0, role == UW_ROLE_TYPE ? name : "", 0);
    }
    const char *needs = uw_go_keep(at.reader, "%s %s", module->path, module->version);
    const UwShapeId package =
        uw_draft_leaf(draft, UW_SHAPE_FOREIGN, 0, uw_go_folder_in(module->path, reference.path),
                      uw_draft_leaf(draft, UW_SHAPE_LITERAL, 0, needs, 0));
    return uw_draft_leaf(draft, UW_SHAPE_PATH, role, reference.name, package);
}

void uw_go_add(UwGoPlace at, UwShapeId owner, UwDraftMember member, const UwGoMark *mark)
{
    if (mark != NULL) {
        member.note = mark->text->str;
        member.file = at.file->path;
        member.line = mark->line;
        member.flags |= mark->is_inlined ? UW_MEMBER_MENDABLE : 0;
    }
    uw_draft_add(at.reader->draft, owner, member);
}

/* `type A = B` and `var A = B`. */
static void add_synonym(UwGoPlace at, UwShapeId module, const UwGoDeclaration *declaration)
{
    TSNode node = declaration->node;
    TSNode value = uw_syntax_is(node, "type_alias")
                       ? uw_syntax_field(node, "type")
                       : uw_syntax_child(uw_syntax_field(node, "value"), declaration->index);
    if (uw_syntax_is_any(value, UW_STRV("identifier", "type_identifier")))
        uw_draft_add_synonym(at.reader->draft, module,
                             (UwSynonym){declaration->name, uw_go_word(at, value), at.file->path,
                                         at.file->outline->syntax, node});
}

static void export_declaration(UwGoReader *reader, UwShapeId module, UwGoDeclaration *declaration)
{
    const UwGoPlace at = {reader, declaration->file};
    UwDraftMember member = {UW_ROLE_VALUE, declaration->name,
                            uw_go_declared_value(at, declaration).shape,
                            at.file->is_usual ? 0 : UW_MEMBER_OPTIONAL};
    member.spelling = uw_go_spell_declaration(at, declaration);
    uw_go_add(at, module, member, declaration->mark);
    add_synonym(at, module, declaration);
    uw_go_promise_constant(at, module, declaration);
    if (!uw_go_declares_type(declaration))
        return;
    member.role = UW_ROLE_TYPE;
    member.shape = uw_go_declared_type(at, declaration).shape;
    uw_go_add(at, module, member, declaration->mark);
}

static void export_package(UwGoReader *reader, const char *folder, const UwGoPackage *package)
{
    UwDraft *draft = reader->draft;
    const UwShapeId module = uw_draft_shape(draft, UW_SHAPE_OBJECT, package->name, 0);
    const UwShapeId names = uw_draft_shape(draft, UW_SHAPE_OBJECT, "package", 0);
    uw_draft_add(draft, names, (UwDraftMember){UW_ROLE_VALUE, package->name, module});
    uw_draft_add(draft, module, (UwDraftMember){UW_ROLE_VALUE, UW_GO_OWN_NAME, names});
    if (package->fault != NULL)
        uw_draft_link(draft, module, UW_ROLE_BASE,
                      uw_draft_leaf(draft, UW_SHAPE_OPEN, 0, package->fault, 0));
    g_autoptr(GList) declarations = g_hash_table_get_values(package->declarations);
    for (const GList *each = declarations; each != NULL; each = each->next)
        if (uw_go_is_exported(((UwGoDeclaration *)each->data)->name))
            export_declaration(reader, module, each->data);
    UwGoPlace at = {reader};
    const UwGoMark *mark = NULL;
    for (unsigned i = 0; mark == NULL && (at.file = uw_each_at(package->files, i)) != NULL; i++)
        if (!ts_node_is_null(package_clause(at.file)))
            mark = uw_go_outline_mark(at.file->outline, package_clause(at.file));
    uw_go_add(at, UW_DRAFT_MODULES, (UwDraftMember){UW_ROLE_VALUE, folder, module}, mark);
}

static void export_folder(UwGoReader *reader, const char *folder, bool is_public_only)
{
    if (is_public_only && g_regex_match_simple("(^|/)(internal|testdata|vendor|[._][^/]+)(/|$)",
                                               folder, G_REGEX_RAW, 0))
        return;
    const UwGoPackage *package = package_in(reader, folder);
    if (package != NULL && (package->name != NULL || package->fault != NULL) &&
        (!is_public_only || g_strcmp0(package->name, "main") != 0))
        export_package(reader, folder, package);
}

static GHashTable *list_folders(GHashTable *files)
{
    GHashTable *folders =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GList) paths = g_list_sort(g_hash_table_get_keys(files), (GCompareFunc)strcmp);
    for (const GList *each = paths; each != NULL; each = each->next) {
        if (!g_str_has_suffix(each->data, ".go") || !uw_go_is_surface_file(each->data))
            continue;
        g_autofree char *folder = g_path_get_dirname(each->data);
        if (!g_hash_table_contains(folders, folder))
            g_hash_table_insert(folders, g_strdup(folder), g_ptr_array_new());
        g_ptr_array_add(g_hash_table_lookup(folders, folder), each->data);
    }
    return folders;
}

bool uw_go_read_surface(const UwSurfaceRequest *request, UwDraft *draft, GError **error)
{
    GBytes *manifest = g_hash_table_lookup(request->files, "go.mod");
    if (manifest == NULL)
        return uw_fail(error, UW_ERROR_MALFORMED, NULL, "the archive has no go.mod");
    g_autoptr(UwGoModFile) module = uw_go_mod_file_read(manifest);
    g_autoptr(GHashTable) folders = list_folders(request->files);
    g_autoptr(GHashTable) packages =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_package);
    g_autoptr(GHashTable) spelled = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) unfilled = g_ptr_array_new();
    g_autoptr(GStringChunk) strings = g_string_chunk_new(64 * UW_KIB);
    UwGoReader reader = {draft, request, module, folders, packages, spelled, unfilled, strings};
    const bool wants_all = g_strv_contains(request->modules, "*");
    g_autofree const char **all = (const char **)g_hash_table_get_keys_as_array(folders, NULL);
    for (const char *const *folder = wants_all ? all : request->modules; *folder != NULL; folder++)
        export_folder(&reader, *folder, wants_all);
    UW_EACH (const UwGoDeclaration, declaration, unfilled)
        uw_go_fill_type(&reader, declaration);
    return true;
}
