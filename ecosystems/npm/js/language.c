/* JavaScript and TypeScript, as impact needs them. */
#include "ecosystems/npm/js/language.h"

#include "core/base/path.h"
#include "core/syntax/json.h"
#include "ecosystems/npm/js/component.h"
#include "ecosystems/npm/js/imports.h"
#include "ecosystems/npm/js/reader.h"

#include <stdlib.h>
#include <string.h>

#define EXTENSIONS ".ts", ".tsx", ".js", ".jsx", ".mjs", ".cjs", ".mts", ".cts"
#define SPECIFIER_LIMIT 300
#define INSTALLED "/node_modules/" /* a path into it loads a package too */
#define INSTALLED_LENGTH ((ptrdiff_t)sizeof INSTALLED - 1)

static bool is_surface_file(const char *path)
{
    return uw_js_is_declarations(path) || uw_js_has_suffix(path, UW_STRV(".js", ".mjs", ".cjs")) ||
           strcmp(uw_path_name(path), "package.json") == 0;
}

static void read_homes(GHashTable *files, GPtrArray *urls)
{
    GBytes *text = g_hash_table_lookup(files, "package.json");
    g_autoptr(UwDocument) manifest = text != NULL ? uw_json_read(text, NULL) : NULL;
    const UwNode *node = manifest != NULL ? uw_node_get(manifest->root, "repository") : NULL;
    const char *url = uw_node_text(uw_node_is(node, UW_NODE_MAP) ? uw_node_get(node, "url") : node);
    const char *folder = uw_node_get_text(node, "directory");
    if (url != NULL)
        g_ptr_array_add(urls, g_strconcat(url, folder ? "/tree/HEAD/" : NULL, folder, NULL));
}

static bool is_in_folder(const char *path, const char *const *folders)
{
    g_autofree char *rooted = g_strconcat("/", path, NULL);
    for (; *folders != NULL; folders++)
        if (strstr(rooted, *folders) != NULL)
            return true;
    return false;
}

static UwFileKind classify(const char *path, GBytes *text)
{
    size_t size = 0;
    const char *bytes = text != NULL ? g_bytes_get_data(text, &size) : NULL;
    if (is_in_folder(path, UW_STRV("/node_modules/", "/.yarn/", "/.pnp.")))
        return UW_FILE_OTHER;
    if (uw_js_has_suffix(path, UW_STRV(".mdx", ".coffee", ".marko")))
        return UW_FILE_UNSUPPORTED;
    if (uw_js_is_component(path))
        return UW_FILE_SOURCE;
    if (g_str_has_suffix(path, ".min.js"))
        return UW_FILE_GENERATED;
    if (uw_js_has_suffix(path, UW_STRV(EXTENSIONS))) {
        const char *mark = "\n//# sourceMappingURL=";
        size_t tail = MIN(size, SPECIFIER_LIMIT);
        bool is_built = size > 0 && memmem(bytes + size - tail, tail, mark, strlen(mark)) != NULL;
        return is_built ? UW_FILE_GENERATED : UW_FILE_SOURCE;
    }
    if (strchr(uw_path_name(path), '.') != NULL ||
        !is_in_folder(path, UW_STRV("/bin/", "/scripts/")))
        return UW_FILE_OTHER;
    bool is_script =
        size > 2 && memcmp(bytes, "#!", 2) == 0 && memmem(bytes, MIN(size, 80), "node", 4) != NULL;
    return text == NULL || is_script ? UW_FILE_SOURCE : UW_FILE_OTHER;
}

static UwSyntax *parse(const char *path, GBytes *text, GError **error)
{
    if (!uw_js_is_component(path))
        return uw_js_parse(path, text, error);
    bool has_jsx = false;
    g_autoptr(GBytes) scripts = uw_js_component_scripts(path, text, &has_jsx);
    UwSyntax *syntax = uw_js_parse(has_jsx ? ".tsx" : ".ts", scripts, error);
    if (syntax != NULL) {
        g_bytes_unref(syntax->text);
        syntax->text = g_bytes_ref(text);
    }
    return syntax;
}

static bool declares_globals(const char *package)
{
    return g_str_has_prefix(package, "@types/");
}

static bool is_quote(char c)
{
    return c == '"' || c == '\'' || c == '`';
}

static bool mentions(GBytes *text, const char *name)
{
    size_t size = 0, length = strlen(name);
    const char *start = g_bytes_get_data(text, &size);
    for (const char *at = start; size > 0 && (at = memmem(at, size - (at - start), name, length));
         at++)
        if (at > start && at + length < start + size &&
            (is_quote(at[-1]) ||
             (at - start > INSTALLED_LENGTH &&
              memcmp(at - INSTALLED_LENGTH, INSTALLED, INSTALLED_LENGTH) == 0)) &&
            (is_quote(at[length]) || at[length] == '/'))
            return true;
    return false;
}

/* Every string but for prose that follows `from`, `import`, a bracket or a comment. */
static void guess_imports(GBytes *text, GPtrArray *specifiers)
{
    size_t size = 0;
    const char *bytes = g_bytes_get_data(text, &size);
    for (size_t i = 1; i < size; i++) {
        if (!is_quote(bytes[i]))
            continue;
        size_t before = i, end = i + 1;
        while (before > 0 && g_ascii_isspace(bytes[before - 1]))
            before--;
        if (before == 0 || strchr("(mt/", bytes[before - 1]) == NULL)
            continue;
        while (end < size && end - i < SPECIFIER_LIMIT && !is_quote(bytes[end]) &&
               bytes[end] != '\n' && (bytes[end] != ' ' || bytes[i + 1] == '.'))
            end++;
        if (end < size && end > i + 1 && bytes[end] == bytes[i])
            g_ptr_array_add(specifiers, g_strndup(bytes + i + 1, end - i - 1));
    }
}

/* The text of the nearest file called `name`, from the folder of `path` upwards. */
static GBytes *read_nearest(UwTree *tree, const char *path, const char *name)
{
    g_autofree char *folder = g_strdup(path);
    while (strcmp(folder, ".") != 0) {
        g_autofree char *below = folder;
        folder = g_path_get_dirname(below);
        g_autofree char *file = uw_path_join(folder, name);
        if (uw_tree_has(tree, file))
            return uw_tree_read(tree, file, UW_MANIFEST_LIMIT, NULL);
    }
    return NULL;
}

/* Whether TypeScript turns the file's import statements into `require`. */
static bool compiles_to_require(const UwImport *import)
{
    if (!uw_js_has_suffix(import->path, UW_STRV(".ts", ".tsx")) ||
        uw_js_is_declarations(import->path))
        return g_str_has_suffix(import->path, ".cts");
    g_autoptr(GBytes) text = read_nearest(import->tree, import->path, "package.json");
    g_autoptr(UwDocument) manifest = text != NULL ? uw_json_read(text, NULL) : NULL;
    if (manifest != NULL && g_strcmp0(uw_node_get_text(manifest->root, "type"), "module") == 0)
        return false;
    g_autoptr(GBytes) config = read_nearest(import->tree, import->path, "tsconfig.json");
    g_autofree char *settings = config != NULL ? uw_text_dup(config) : NULL;
    return settings != NULL &&
           g_regex_match_simple("^(?:(?!//|/\\*).)*\"module\"\\s*:\\s*\"(?:commonjs|node)",
                                settings, G_REGEX_RAW | G_REGEX_CASELESS | G_REGEX_MULTILINE, 0);
}

static char *module_key(const UwImport *import, const char *name)
{
    const char *installed = g_strrstr(import->specifier, INSTALLED);
    g_autofree char *subpath =
        uw_js_subpath(installed != NULL ? installed + INSTALLED_LENGTH : import->specifier, name);
    if (subpath == NULL)
        return NULL;
    const char *mode = import->mode;
    if (strcmp(mode, "static") == 0)
        mode = compiles_to_require(import) ? "compiled" : "import";
    return g_strconcat(mode, " ", subpath, NULL);
}

static int compare_paths(const void *path, const void *entry)
{
    return strcmp(path, *(const char *const *)entry);
}

/* uw_tree_has would ask the disk for each spelling that is tried. */
static bool is_listed(const GPtrArray *paths, const char *path)
{
    return bsearch(path, paths->pdata, paths->len, sizeof(char *), compare_paths) != NULL;
}

static char *find_source(UwTree *tree, const char *folder, const char *relative)
{
    g_autofree char *path = uw_path_join(folder, relative);
    if (path == NULL)
        return NULL;
    /* TypeScript writes `a.js` for `a.ts`. */
    bool has_extension = uw_js_has_suffix(path, UW_STRV(EXTENSIONS));
    g_autofree char *stem =
        g_strndup(path, has_extension ? (size_t)(strrchr(path, '.') - path) : strlen(path));
    g_autofree char *index = uw_path_join(path, "index");
    const GPtrArray *paths = uw_tree_paths(tree);
    if ((has_extension || uw_js_is_component(path)) && is_listed(paths, path))
        return g_steal_pointer(&path);
    for (const char *const *start = UW_STRV(stem, index); *start != NULL; start++) {
        for (const char *const *ending = UW_STRV(EXTENSIONS, ".d.ts", ".vue"); *ending != NULL;
             ending++) {
            g_autofree char *file = g_strconcat(*start, *ending, NULL);
            if (is_listed(paths, file))
                return g_steal_pointer(&file);
        }
    }
    return NULL;
}

/* `@/a` and `~/a` are aliases that a bundler sets, nearly always for the project or its `src`. */
static char *local_file(const UwImport *import, bool *is_guess)
{
    const char *specifier = import->specifier;
    g_autofree char *folder = g_path_get_dirname(import->path);
    *is_guess = g_str_has_prefix(specifier, "@/") || g_str_has_prefix(specifier, "~/");
    if (!*is_guess)
        return *specifier == '.' ? find_source(import->tree, folder, specifier) : NULL;
    g_autofree char *in_source = g_strconcat("src", specifier + 1, NULL);
    for (;;) {
        g_autofree char *manifest = uw_path_join(folder, "package.json");
        if (strcmp(folder, ".") == 0 || is_listed(uw_tree_paths(import->tree), manifest))
            break;
        g_autofree char *below = folder;
        folder = g_path_get_dirname(below);
    }
    char *file = find_source(import->tree, folder, specifier + 2);
    return file != NULL ? file : find_source(import->tree, folder, in_source);
}

/* Any other alias is taken to end as the file's path does. */
static bool may_load(const char *specifier, const char *path)
{
    if (g_ascii_isalpha(*specifier) && strchr(specifier, '/') == NULL)
        return false;
    const char *last = uw_path_name(specifier + (strchr("#$@~", *specifier) != NULL));
    const char *name = uw_path_name(path);
    if (g_str_has_prefix(name, "index.") && name > path && !g_str_has_prefix(last, "index"))
        for (name--; name > path && name[-1] != '/';)
            name--;
    size_t length = strcspn(last, ".");
    return length > 0 && length == strcspn(name, "./") && strncmp(last, name, length) == 0;
}

static const struct {
    const char *const *names;
    const char *const *members;
} ambient_types[] = {
    {UW_STRV(""), UW_STRV("at", "catch", "charAt", "concat", "endsWith", "every", "filter",
                          "finally", "find", "flatMap", "forEach", "includes", "indexOf", "join",
                          "length", "map", "padEnd", "padStart", "reduce", "replace", "replaceAll",
                          "slice", "some", "sort", "split", "startsWith", "substring", "then",
                          "toFixed", "toLowerCase", "toUpperCase", "trim", "trimEnd", "trimStart")},
    {UW_STRV("Error"), UW_STRV("cause", "message", "name", "stack")},
    {UW_STRV("EventEmitter", "events", "node:events"),
     UW_STRV("addListener", "emit", "eventNames", "getMaxListeners", "listenerCount", "listeners",
             "off", "on", "once", "prependListener", "prependOnceListener", "rawListeners",
             "removeAllListeners", "removeListener", "setMaxListeners")},
    {UW_STRV("Promise"), UW_STRV("catch", "finally", "then")},
};

static const char *const *ambient_members(const char *type)
{
    for (size_t i = 0; i < G_N_ELEMENTS(ambient_types); i++)
        if (g_strv_contains(ambient_types[i].names, type))
            return ambient_types[i].members;
    return NULL;
}

static const UwFormatter formatters[] = {
    {"prettier", UW_STRV(EXTENSIONS, ".vue"), "prettier --stdin-filepath \"$file\""},
    {"@biomejs/biome", UW_STRV(EXTENSIONS), "biome format --stdin-file-path \"$file\""},
    {0},
};

const UwLanguageOps uw_npm_language = {
    .archive_depth = 1,
    .is_surface_file = is_surface_file,
    .read_homes = read_homes,
    .read_surface = uw_js_read_surface,
    .classify = classify,
    .import_name = uw_js_import_name,
    .declares_globals = declares_globals,
    .mentions = mentions,
    .guess_imports = guess_imports,
    .parse = parse,
    .formatters = formatters,
    .imports = &uw_js_imports,
    .lower = uw_js_lower_file,
    .module_key = module_key,
    .local_file = local_file,
    .may_load = may_load,
    .default_export = "default",
    .universal_members = UW_STRV("apply", "bind", "call", "constructor", "hasOwnProperty",
                                 "prototype", "toString", "valueOf"),
    .reserved_words = UW_STRV(
        "arguments", "await", "break", "case", "catch", "class", "const", "continue", "debugger",
        "default", "delete", "do", "else", "enum", "eval", "export", "exports", "extends", "false",
        "finally", "for", "function", "if", "implements", "import", "in", "instanceof", "interface",
        "let", "module", "new", "null", "package", "private", "protected", "public", "require",
        "return", "static", "super", "switch", "this", "throw", "true", "try", "typeof",
        "undefined", "var", "void", "while", "with", "yield"),
    .ambient_members = ambient_members,
};
