/* Go, as impact needs it. A unit is named by its import path, so the modules of a go.work and those
 * that a `replace` joins find each other. */
#include "ecosystems/go/language/language.h"

#include "core/base/path.h"
#include "ecosystems/go/language/imports.h"
#include "ecosystems/go/language/lower.h"
#include "ecosystems/go/language/reader.h"

#include <string.h>

/* The name in the package clause, which the caller owns, and where that clause starts. */
static char *read_clause(GBytes *text, size_t *start)
{
    size_t size = 0;
    const char *bytes = g_bytes_get_data(text, &size) ?: "", *end = bytes + size;
    const char *at = bytes + uw_text_mark_length(text);
    while (at + 1 < end && (g_ascii_isspace(*at) || *at == '/')) {
        const char *closer = *at != '/' ? NULL : at[1] == '*' ? "*/" : "\n";
        const char *found =
            closer != NULL ? memmem(at + 2, end - at - 2, closer, strlen(closer)) : NULL;
        at = closer == NULL ? at + 1 : found != NULL ? found + strlen(closer) : end;
    }
    *start = at - bytes;
    at += MIN((size_t)(end - at), strlen("package"));
    while (at < end && g_ascii_isspace(*at))
        at++;
    const char *name = at;
    while (at < end && !g_ascii_isspace(*at) && *at != ';' && *at != '/')
        at++;
    return g_strndup(name, at - name);
}

static UwFileKind classify(const char *path, GBytes *text)
{
    g_autofree char *rooted = g_str_has_suffix(path, ".go") ? g_strconcat("/", path, NULL) : NULL;
    if (rooted == NULL || strstr(rooted, "/vendor/") != NULL ||
        strstr(rooted, "/testdata/") != NULL || strchr("._", *uw_path_name(path)) != NULL)
        return UW_FILE_OTHER;
    UwSpan head = {0};
    if (text != NULL)
        g_free(read_clause(text, &head.end));
    const bool is_generated = head.end > 0 &&
                              uw_text_find(text, head, "// Code generated ").end > 0 &&
                              uw_text_find(text, head, " DO NOT EDIT").end > 0;
    return is_generated ? UW_FILE_GENERATED_SOURCE : UW_FILE_SOURCE;
}

static char *import_name(const char *package)
{
    return g_strdup(package);
}

static bool mentions(GBytes *text, const char *name)
{
    const char *bytes = g_bytes_get_data(text, NULL);
    UwSpan rest = {0, g_bytes_get_size(text)};
    for (UwSpan found; (found = uw_text_find(text, rest, name)).end > 0; rest.start = found.end)
        if (found.start > 0 && found.end < rest.end &&
            strchr("\"`", bytes[found.start - 1]) != NULL &&
            strchr("\"`/", bytes[found.end]) != NULL)
            return true;
    return false;
}

/* Every string without a space, up to the first function. */
static void guess_imports(GBytes *text, GPtrArray *specifiers)
{
    const char *bytes = g_bytes_get_data(text, NULL);
    UwSpan head = {0, g_bytes_get_size(text)};
    g_free(read_clause(text, &head.start));
    head.end = uw_text_find(text, head, "\nfunc ").start ?: head.end;
    for (size_t i = head.start, start = 0; i < head.end; i++) {
        const bool is_quote = bytes[i] == '"' || bytes[i] == '`';
        if (is_quote && start > 0 && i > start)
            g_ptr_array_add(specifiers, g_strndup(bytes + start, i - start));
        start = is_quote ? i + 1 : g_ascii_isspace(bytes[i]) ? 0 : start;
    }
}

/* The grammar knows `new` only with a type. Before a value it is parsed under another name of the
 * same length. */
static UwSyntax *parse(G_GNUC_UNUSED const char *path, GBytes *text, GError **error)
{
    g_autoptr(UwSyntax) syntax = uw_syntax_parse(tree_sitter_go(), text, error);
    if (syntax == NULL || uw_syntax_fault_line(syntax) == 0)
        return g_steal_pointer(&syntax);
    g_autoptr(GRegex) before_value =
        g_regex_new("\\bnew\\((?![*\\[A-Za-z_][\\w.*\\[\\], ]*+\\)|(struct|interface|func)\\b)",
                    G_REGEX_RAW, 0, NULL);
    g_autofree char *whole = uw_text_dup(text);
    g_autofree char *renamed = g_regex_replace_literal(before_value, whole, -1, 0, "NEW(", 0, NULL);
    g_autoptr(GBytes) masked = uw_text_bytes(renamed ?: "");
    UwSyntax *second = g_bytes_get_size(masked) == g_bytes_get_size(text)
                           ? uw_syntax_parse(tree_sitter_go(), masked, NULL)
                           : NULL;
    if (second == NULL)
        return g_steal_pointer(&syntax);
    g_bytes_unref(second->text);
    second->text = g_bytes_ref(text);
    return second;
}

/* The nearest go.mod above a file, and in `folder` where it is. NULL if there is none. */
static GBytes *read_manifest(UwTree *tree, const char *path, char **folder)
{
    for (*folder = g_strdup(path); strcmp(*folder, ".") != 0;) {
        g_autofree char *below = *folder;
        *folder = g_path_get_dirname(below);
        g_autofree char *file = uw_path_join(*folder, "go.mod");
        if (uw_tree_has(tree, file))
            return uw_tree_read(tree, file, UW_MANIFEST_LIMIT, NULL);
    }
    return NULL;
}

/* A path below the module's may be that of another module. */
static char *module_key(const UwImport *import, const char *name)
{
    const char *key = uw_go_folder_in(name, import->specifier);
    if (key == NULL || strcmp(key, ".") == 0)
        return g_strdup(key);
    g_autofree char *folder = NULL;
    g_autoptr(GBytes) text = read_manifest(import->tree, import->path, &folder);
    g_autoptr(UwGoModFile) file = text != NULL ? uw_go_mod_file_read(text) : NULL;
    const UwGoModule *provider = file != NULL ? uw_go_provider(file, import->specifier) : NULL;
    const char *own = file != NULL ? file->module : NULL;
    const bool is_own = own != NULL && strlen(own) > strlen(name) &&
                        uw_go_folder_in(own, import->specifier) != NULL;
    return is_own || (provider != NULL && strlen(provider->path) > strlen(name)) ? NULL
                                                                                 : g_strdup(key);
}

/* The import path of a file's folder. This runs for every file, and most of a go.mod comes after
 * the module's name. */
static char *package_path(UwTree *tree, const char *path, const char *suffix)
{
    g_autofree char *root = NULL;
    g_autoptr(GBytes) text = read_manifest(tree, path, &root);
    g_autoptr(UwGoModFile) file = NULL;
    if (text != NULL) {
        const UwSpan whole = {0, g_bytes_get_size(text)};
        g_autoptr(GBytes) head =
            g_bytes_new_from_bytes(text, 0, uw_text_find(text, whole, "\nrequire").start);
        file = uw_go_mod_file_read(head);
    }
    if (file != NULL && file->module == NULL) {
        uw_go_mod_file_free(file);
        file = uw_go_mod_file_read(text);
    }
    g_autofree char *folder = g_path_get_dirname(uw_path_below(root, path) ?: path);
    const bool is_top = strcmp(folder, ".") == 0;
    return g_strconcat(file != NULL && file->module != NULL ? file->module : root,
                       is_top ? "" : "/", is_top ? "" : folder, suffix, NULL);
}

static char *local_file(const UwImport *import, G_GNUC_UNUSED bool *is_guess)
{
    if (g_strv_contains(UW_STRV(UW_GO_OWN_PACKAGE, UW_GO_OWN_PACKAGE UW_GO_TEST_SUFFIX),
                        import->specifier))
        return package_path(import->tree, import->path,
                            import->specifier + strlen(UW_GO_OWN_PACKAGE));
    return g_strdup(import->specifier);
}

/* A module's path is its address: a host, an owner, a repository, a folder and a major. */
static void read_homes(GHashTable *files, GPtrArray *urls)
{
    GBytes *manifest = g_hash_table_lookup(files, "go.mod");
    g_autofree char *text = manifest != NULL ? uw_text_dup(manifest) : g_strdup("");
    g_autoptr(GRegex) pattern =
        g_regex_new("^module\\s+\"?([^/\\s]+/[^/\\s]+/[^/\\s\"]+)([^\\s\"]*?)(/v\\d+)?\"?(\\s|$)",
                    G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (g_regex_match(pattern, text, 0, &match))
        g_ptr_array_add(urls,
                        g_match_info_expand_references(match, "https://\\1/tree/HEAD\\2", NULL));
}

static char *unit(UwTree *tree, const char *path, GBytes *text)
{
    size_t start = 0;
    g_autofree char *name = read_clause(text, &start);
    const bool is_external =
        g_str_has_suffix(name, UW_GO_TEST_SUFFIX) && g_str_has_suffix(path, "_test.go");
    return package_path(tree, path, is_external ? UW_GO_TEST_SUFFIX : "");
}

static const UwFormatter formatters[] = {
    {NULL, UW_STRV(".go"), "\"$(go env GOROOT)/bin/gofmt\""},
    {0},
};

const UwLanguageOps uw_go_language = {
    .is_surface_file = uw_go_is_surface_file,
    .unpack = uw_go_unpack,
    .read_homes = read_homes,
    .read_surface = uw_go_read_surface,
    .classify = classify,
    .import_name = import_name,
    .mentions = mentions,
    .guess_imports = guess_imports,
    .parse = parse,
    .lower = uw_go_lower_file,
    .module_key = module_key,
    .local_file = local_file,
    .unit = unit,
    .formatters = formatters,
    .imports = &uw_go_imports,
    .order_imports = uw_go_order_imports,
    .has_static_types = true,
    .implements_implicitly = true,
    .universal_members = (const char *const[]){NULL},
    .reserved_words = (const char *const[]){NULL}, /* no exported name is one */
    .ambient_members = uw_go_standard_methods,
};
