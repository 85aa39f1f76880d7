#include "ecosystems/cargo/rust/modules.h"

#include "core/base/path.h"
#include "core/syntax/toml.h"
#include "ecosystems/cargo/rust/features.h"
#include "ecosystems/cargo/rust/syntax.h"

#include <string.h>

#define SPACE " \t\r\n"

static size_t word_length(const char *at)
{
    size_t length = 0;
    while (uw_rust_is_letter(at[length]))
        length++;
    return length;
}

/* The specifier that the word at `at` may start, or NULL. */
static char *guess_at(const char *text, const char *at, size_t length)
{
    const char *next = at + length + strspn(at + length, SPACE);
    if (length == 3 && memcmp(at, "mod", 3) == 0) {
        next += g_str_has_prefix(next, "r#") ? 2 : 0;
        size_t name = word_length(next);
        bool is_file = name > 0 && next[name + strspn(next + name, SPACE)] == ';';
        return is_file ? g_strdup_printf("mod %.*s", (int)name, next) : NULL;
    }
    if (length == 4 && memcmp(at, "path", 4) == 0 && *next == '=') {
        g_autofree char *attribute = g_strndup(at, MIN(strcspn(at, "\n]"), 4 * UW_KIB));
        g_autofree char *path = uw_rust_path_attribute(attribute);
        return path != NULL && g_str_has_suffix(path, ".rs") ? g_strconcat("path ", path, NULL)
                                                             : NULL;
    }
    if (g_str_has_prefix(at, "super::super"))
        return g_strdup("super::super");
    bool is_inner = at - text > 2 && at[-1] == ':' && uw_rust_is_letter(at[-3]);
    bool is_named =
        at - text >= 6 && (memcmp(at - 4, "use ", 4) == 0 || memcmp(at - 6, "crate ", 6) == 0);
    return (is_named || g_str_has_prefix(next, "::")) && !is_inner && !g_ascii_isupper(*at)
               ? g_strndup(at, length)
               : NULL;
}

void uw_rust_guess_imports(GBytes *bytes, GPtrArray *specifiers)
{
    g_autofree char *text = uw_text_dup(bytes);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (const char *at = text; *at != '\0';) {
        size_t length = word_length(at);
        g_autofree char *specifier = length > 0 ? guess_at(text, at, length) : NULL;
        if (specifier != NULL && !g_hash_table_contains(seen, specifier)) {
            g_hash_table_add(seen, specifier);
            g_ptr_array_add(specifiers, g_steal_pointer(&specifier));
        }
        at += MAX(length, 1);
    }
}

bool uw_rust_has_modules(GBytes *text)
{
    g_autoptr(GPtrArray) specifiers = uw_strings_new();
    uw_rust_guess_imports(text, specifiers);
    UW_EACH (const char, specifier, specifiers)
        if (g_str_has_prefix(specifier, "mod "))
            return true;
    return false;
}

/* Every import asks for a manifest, so each text is parsed once for the life of the process. */
static const UwNode *read_manifest(UwTree *tree, const char *folder)
{
    static GMutex lock;
    static GHashTable *documents;
    g_autofree char *path = uw_path_join(folder, "Cargo.toml");
    g_autoptr(GBytes) text = path != NULL && uw_tree_has(tree, path)
                                 ? uw_tree_read(tree, path, UW_MANIFEST_LIMIT, NULL)
                                 : NULL;
    if (text == NULL)
        return NULL;
    g_mutex_lock(&lock);
    documents = documents != NULL ? documents : g_hash_table_new(g_bytes_hash, g_bytes_equal);
    if (!g_hash_table_contains(documents, text))
        g_hash_table_insert(documents, g_bytes_ref(text), uw_toml_read(text, NULL));
    const UwDocument *document = g_hash_table_lookup(documents, text);
    g_mutex_unlock(&lock);
    return document != NULL ? document->root : NULL;
}

typedef struct {
    const UwNode *root; /* NULL if there is none */
    char *folder;
} Manifest;

static void clear_manifest(Manifest *manifest)
{
    g_free(manifest->folder);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Manifest, clear_manifest)

/* The nearest above `path` that has `table`. */
static Manifest find_manifest(UwTree *tree, const char *path, const char *table)
{
    for (char *folder = g_path_get_dirname(path);;) {
        const UwNode *root = read_manifest(tree, folder);
        if (uw_node_get(root, table) != NULL || strcmp(folder, ".") == 0)
            return (Manifest){root, folder};
        g_autofree char *below = folder;
        folder = g_path_get_dirname(below);
    }
}

/* The entries that declare `name`: the package's own, then those of the workspace that they take.
 */
static GPtrArray *find_entries(const Manifest *package, const Manifest *workspace, const char *name)
{
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    GPtrArray *entries = g_ptr_array_new();
    uw_rust_dependencies(package->root, all);
    UW_EACH (const UwNode, entry, all) {
        if (!uw_rust_same_name(entry->key, name))
            continue;
        const UwNode *shared =
            uw_node_is_true(uw_node_get(entry, "workspace"))
                ? uw_node_at(workspace->root, "workspace", "dependencies", entry->key)
                : NULL;
        g_ptr_array_add(entries, (void *)entry);
        if (shared != NULL)
            g_ptr_array_add(entries, (void *)shared);
    }
    return entries;
}

/* The first of the files that exists, each given from `base`. */
static char *first_file(UwTree *tree, const char *base, const char *const *endings)
{
    for (const char *const *ending = endings; base != NULL && *ending != NULL; ending++) {
        g_autofree char *whole = g_strconcat(base, *ending, NULL);
        g_autofree char *path = uw_path_join(".", whole);
        if (path != NULL && uw_tree_has(tree, path))
            return g_steal_pointer(&path);
    }
    return NULL;
}

static char *library_of(UwTree *tree, const char *folder)
{
    const char *path = uw_node_text(uw_node_at(read_manifest(tree, folder), "lib", "path"));
    g_autofree char *file = uw_path_join(folder, path != NULL ? path : "src/lib.rs");
    return first_file(tree, file, UW_STRV(""));
}

static bool is_root(UwTree *tree, const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *owner = first_file(tree, folder, UW_STRV("/main.rs", "/mod.rs", ".rs"));
    return g_strv_contains(UW_STRV("lib.rs", "main.rs"), uw_path_name(path)) ||
           (owner == NULL &&
            g_strv_contains(UW_STRV("tests", "examples", "benches", "bin"), uw_path_name(folder)));
}

/* The file that declares the module in `path`; the file itself if it is a crate's root. */
static char *parent_of(UwTree *tree, const char *path)
{
    if (is_root(tree, path))
        return g_strdup(path);
    bool is_folder = strcmp(uw_path_name(path), "mod.rs") == 0;
    g_autofree char *own = is_folder ? g_path_get_dirname(path) : g_strndup(path, strlen(path) - 3);
    g_autofree char *folder = g_path_get_dirname(own);
    g_autofree char *first = first_file(tree, folder, UW_STRV(".rs", "/mod.rs", "/lib.rs"));
    g_autofree char *program = first_file(tree, folder, UW_STRV("/main.rs"));
    if (first == NULL || program == NULL)
        return first != NULL ? g_steal_pointer(&first) : g_steal_pointer(&program);
    g_autoptr(GBytes) text = uw_tree_read(tree, first, UW_SOURCE_LIMIT, NULL);
    g_autofree char *declaration = g_strconcat("mod ", uw_path_name(own), ";", NULL);
    bool declares = text != NULL &&
                    uw_text_find(text, (UwSpan){0, g_bytes_get_size(text)}, declaration).end > 0;
    return declares ? g_steal_pointer(&first) : g_steal_pointer(&program);
}

/* `steps` modules up, or the crate's root if that comes first. */
static char *ancestor_of(UwTree *tree, const char *path, size_t steps)
{
    char *file = g_strdup(path);
    for (size_t i = 0; i < steps && file != NULL && !is_root(tree, file); i++) {
        g_autofree char *below = file;
        file = parent_of(tree, below);
    }
    return file;
}

static char *child_of(UwTree *tree, const char *path, const char *name, const char *const *endings)
{
    g_autofree char *own = g_strdup_printf("%.*s/%s", (int)strlen(path) - 3, path, name);
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *beside = g_strconcat(folder, "/", name, NULL);
    char *file = first_file(tree, own, endings);
    return file != NULL ? file : first_file(tree, beside, endings);
}

/* The library of the package itself, or of one that it depends on by path. */
static char *crate_named(UwTree *tree, const char *path, const char *name)
{
    g_auto(Manifest) package = find_manifest(tree, path, "package");
    g_autofree char *own = uw_rust_library_name(package.root);
    if (g_strcmp0(own, name) == 0)
        return library_of(tree, package.folder);
    g_auto(Manifest) workspace = find_manifest(tree, path, "workspace");
    g_autoptr(GPtrArray) entries = g_ptr_array_new();
    uw_rust_dependencies(package.root, entries);
    UW_EACH (const UwNode, entry, entries) {
        bool is_shared = uw_node_is_true(uw_node_get(entry, "workspace"));
        const char *relative = uw_node_get_text(
            is_shared ? uw_node_at(workspace.root, "workspace", "dependencies", entry->key) : entry,
            "path");
        g_autofree char *folder =
            relative ? uw_path_join(is_shared ? workspace.folder : package.folder, relative) : NULL;
        bool is_named = uw_rust_same_name(entry->key, name);
        g_autofree char *library =
            folder != NULL && !is_named ? uw_rust_library_name(read_manifest(tree, folder)) : NULL;
        if (is_named || g_strcmp0(library, name) == 0)
            return folder != NULL ? library_of(tree, folder) : NULL;
    }
    /* In the 2015 edition a `use` starts at the crate's root. */
    const UwNode *edition = uw_node_at(package.root, "package", "edition");
    g_autofree char *root = edition == NULL || g_strcmp0(edition->text, "2015") == 0
                                ? ancestor_of(tree, path, UW_RUST_DEPTH_LIMIT)
                                : NULL;
    return root != NULL ? child_of(tree, root, name, UW_STRV(".rs", "/mod.rs")) : NULL;
}

char *uw_rust_local_file(const UwImport *import, bool *is_guess)
{
    const char *specifier = import->specifier, *path = import->path;
    *is_guess = false;
    if (!g_str_has_suffix(path, ".rs") || uw_rust_is_standard(specifier) ||
        g_ascii_isupper(*specifier) || strcmp(specifier, "self") == 0)
        return NULL;
    if (g_str_has_prefix(specifier, "mod "))
        return child_of(import->tree, path, specifier + 4, UW_STRV(".rs", "/mod.rs"));
    if (g_str_has_prefix(specifier, "path "))
        return child_of(import->tree, path, specifier + 5, UW_STRV(""));
    if (strcmp(specifier, "crate") == 0)
        return ancestor_of(import->tree, path, UW_RUST_DEPTH_LIMIT);
    if (strcmp(specifier, "super") == 0 || g_str_has_prefix(specifier, "super::"))
        return ancestor_of(import->tree, path, (strlen(specifier) + 2) / strlen("super::"));
    return crate_named(import->tree, path, specifier);
}

/* The feature in "dependency/feature" or "dependency?/feature", or NULL. Borrowed from `text`. */
static const char *forwarded(const char *text, char **dependency)
{
    const char *slash = text != NULL ? strchr(text, '/') : NULL;
    *dependency = slash != NULL ? g_strndup(text, strcspn(text, "?/")) : NULL;
    return slash != NULL ? slash + 1 : NULL;
}

static bool takes_defaults(const UwNode *entry)
{
    const UwNode *flag = uw_node_get(entry, "default-features");
    flag = flag != NULL ? flag : uw_node_get(entry, "default_features");
    return flag != NULL ? uw_node_is_true(flag) : uw_node_get(entry, "workspace") == NULL;
}

char *uw_rust_module_key(const UwImport *import, const char *name)
{
    if (!uw_rust_same_name(import->specifier, name))
        return NULL;
    if (import->mode != NULL)
        return g_strdup(UW_RUST_FEATURES);
    g_auto(Manifest) package = find_manifest(import->tree, import->path, "package");
    g_auto(Manifest) workspace = find_manifest(import->tree, import->path, "workspace");
    g_autoptr(GPtrArray) entries = find_entries(&package, &workspace, name);
    g_autoptr(GPtrArray) features = uw_strings_new();
    bool is_renamed = false, has_defaults = entries->len == 0;
    UW_EACH (const UwNode, entry, entries) {
        if (uw_node_get(entry, "path") != NULL)
            return NULL;
        is_renamed |= uw_node_get(entry, "package") != NULL;
        has_defaults |= takes_defaults(entry);
        UW_NODE_EACH (feature, uw_node_get(entry, "features"))
            if (feature->text != NULL)
                uw_strings_add_once(features, feature->text);
    }
    UW_NODE_EACH (own, uw_node_get(package.root, "features")) {
        UW_NODE_EACH (part, own) {
            g_autofree char *dependency = NULL;
            const char *feature = forwarded(part->text, &dependency);
            if (feature != NULL && uw_rust_same_name(dependency, name))
                uw_strings_add_once(features, feature);
        }
    }
    if (has_defaults)
        uw_strings_add_once(features, "default");
    uw_strings_sort(features);
    g_autofree char *list = uw_strings_join(features, ",");
    return g_strconcat(list, " ", is_renamed ? "crate" : name, NULL);
}

static void ask_feature(UwGraph *graph, const char *dependency, const char *feature, UwSpan span)
{
    UwTerm *import = uw_graph_add(graph, (UwTerm){UW_TERM_IMPORT, .name = dependency,
                                                  .detail = UW_RUST_FEATURES, .span = span});
    UwTerm *all = uw_graph_add(
        graph, (UwTerm){UW_TERM_MEMBER, .name = UW_RUST_FEATURES, .span = span, .of = import});
    span.start = span.end - MIN(strlen(feature), span.end - span.start);
    uw_graph_add(graph, (UwTerm){UW_TERM_MEMBER, .name = feature, .span = span, .of = all});
}

void uw_rust_lower_manifest(GBytes *text, UwGraph *graph)
{
    g_autoptr(UwDocument) document = uw_toml_read(text, NULL);
    const UwNode *root = document != NULL ? document->root : NULL;
    g_autoptr(GPtrArray) entries = g_ptr_array_new();
    uw_rust_dependencies(root, entries);
    uw_rust_dependencies(uw_node_get(root, "workspace"), entries);
    UW_EACH (const UwNode, entry, entries)
        UW_NODE_EACH (feature, uw_node_get(entry, "features"))
            if (feature->text != NULL)
                ask_feature(graph, entry->key, feature->text, feature->span);
    UW_NODE_EACH (own, uw_node_get(root, "features")) {
        UW_NODE_EACH (part, own) {
            g_autofree char *dependency = NULL;
            const char *feature = forwarded(part->text, &dependency);
            if (feature != NULL)
                ask_feature(graph, dependency, feature, part->span);
        }
    }
}
