#include "ecosystems/maven/jvm/language.h"

#include "ecosystems/maven/jvm/classpath.h"
#include "ecosystems/maven/jvm/imports.h"
#include "ecosystems/maven/jvm/lower.h"
#include "ecosystems/maven/jvm/names.h"
#include "ecosystems/maven/jvm/reader.h"

#include <string.h>

static bool is_surface_file(G_GNUC_UNUSED const char *path)
{
    return false; /* the classes stay in their jars */
}

static bool is_kotlin(const char *path)
{
    return g_str_has_suffix(path, ".kt");
}

/* Whether the build wrote the file. Below `src`, such names are those of packages. */
static bool is_output(const char *path)
{
    g_autofree char *whole = g_strconcat("/", path, NULL);
    char *source = strstr(whole, "/src/");
    if (source != NULL)
        source[1] = '\0';
    return strstr(whole, "/target/generated-") != NULL || strstr(whole, "/build/generated") != NULL;
}

/* Whether a framework may load the classes that the file names. A build's own files name those of
 * another class path. */
static bool is_settings(const char *path)
{
    const char *ending = strrchr(path, '.') ?: "";
    return strstr(path, "META-INF/") != NULL ||
           (g_strv_contains(UW_STRV(".xml", ".properties", ".yml", ".yaml", ".conf", ".kts"),
                            ending) &&
            !g_str_has_suffix(path, "pom.xml") && !g_str_has_suffix(path, ".gradle.kts"));
}

static UwFileKind classify(const char *path, GBytes *text)
{
    if (is_settings(path)) {
        size_t size = 0;
        const void *bytes = text != NULL ? g_bytes_get_data(text, &size) : NULL;
        bool is_binary = size > 0 && memchr(bytes, '\0', MIN(size, UW_KIB)) != NULL;
        return is_binary || is_output(path) ? UW_FILE_OTHER : UW_FILE_SOURCE;
    }
    if (g_str_has_suffix(path, ".java") || is_kotlin(path))
        return is_output(path) ? UW_FILE_GENERATED : UW_FILE_SOURCE;
    const char *const *others = UW_STRV(".scala", ".groovy", ".clj", ".aj", ".jsp", ".xtend");
    for (; *others != NULL; others++)
        if (g_str_has_suffix(path, *others))
            return UW_FILE_UNSUPPORTED;
    return UW_FILE_OTHER;
}

static bool is_letter(char c)
{
    return g_ascii_isalnum(c) || c == '_' || c == '$' || (guchar)c >= 0x80;
}

/* Reads the dotted name at `at`, in which blanks may stand around the dots, and returns its end. */
static const char *read_name(const char *at, const char *end, GString *name)
{
    for (g_string_truncate(name, 0);; g_string_append_c(name, '.')) {
        for (; at < end && (is_letter(*at) || *at == '`'); at++)
            if (*at != '`')
                g_string_append_c(name, *at);
        const char *next = at;
        while (next < end && g_ascii_isspace(*next))
            next++;
        if (next == end || *next != '.')
            return at;
        while (++next < end && g_ascii_isspace(*next))
            continue;
        at = next;
    }
}

static void add_package(GHashTable *packages, GString *name)
{
    size_t length = uw_jvm_package_length(name->str);
    const char *dot = strrchr(name->str, '.');
    /* Where no class follows, the last part is a wildcard or a function. */
    if (length == name->len && dot != NULL)
        g_hash_table_add(packages, g_strndup(name->str, dot - name->str));
    if (dot != NULL)
        g_hash_table_add(packages, g_strndup(name->str, length));
}

static void guess_imports(GBytes *text, GPtrArray *specifiers)
{
    size_t size = 0;
    const char *at = g_bytes_get_data(text, &size), *end = size > 0 ? at + size : at;
    g_autoptr(GHashTable) packages = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GString) name = g_string_new(NULL);
    for (bool names_own = false; at < end;) {
        if (!is_letter(*at)) {
            at++;
            continue;
        }
        const char *start = at;
        at = read_name(at, end, name);
        /* A sentence may end just before the name. */
        for (const char *part = start; part < at && part < start + UW_KIB; part++)
            if (g_ascii_isspace(*part) && part[-1] == '.') {
                at = part;
                break;
            }
        if (g_ascii_islower(*name->str))
            add_package(packages, name);
        if (names_own)
            g_hash_table_add(packages, g_strdup(name->str));
        names_own = strcmp(name->str, "package") == 0;
    }
    GHashTableIter each;
    g_hash_table_iter_init(&each, packages);
    for (void *package = NULL; g_hash_table_iter_next(&each, &package, NULL);)
        g_ptr_array_add(specifiers, g_strdup(package));
}

/* The name after the first `package` that is in no comment or string. */
static char *unit(G_GNUC_UNUSED UwTree *tree, const char *path, GBytes *text)
{
    if (is_settings(path))
        return g_strdup(path);
    g_autofree char *whole = uw_text_dup(text);
    const char *at = whole + uw_text_mark_length(text), *end = at + strlen(at);
    g_autoptr(GString) name = g_string_new(NULL);
    for (bool is_next = false; at < end && *at != '{';) {
        const char *closing = g_str_has_prefix(at, "/*")   ? "*/"
                              : g_str_has_prefix(at, "//") ? "\n"
                              : *at == '"'                 ? "\""
                                                           : NULL;
        if (closing != NULL) {
            at = strstr(at + strlen(closing), closing);
            at = at != NULL ? at + strlen(closing) : end;
        } else if (!is_letter(*at) && *at != '`') {
            at++;
        } else {
            at = read_name(at, end, name);
            if (is_next)
                return g_strdup(name->str);
            is_next = strcmp(name->str, "package") == 0;
        }
    }
    return g_strdup("");
}

static UwSyntax *parse(const char *path, GBytes *text, GError **error)
{
    if (is_settings(path)) {
        g_autoptr(GBytes) nothing = uw_text_bytes("\n");
        UwSyntax *syntax = uw_syntax_parse(tree_sitter_java(), nothing, error);
        if (syntax != NULL) {
            g_bytes_unref(syntax->text);
            syntax->text = g_bytes_ref(text); /* it is searched, and has no tree */
        }
        return syntax;
    }
    return uw_syntax_parse(is_kotlin(path) ? tree_sitter_kotlin() : tree_sitter_java(), text,
                           error);
}

/* Each "a.b.C" counts as a string that may name a class. */
static void lower_settings(const UwSyntax *syntax, UwGraph *graph)
{
    g_autofree char *text = uw_text_dup(syntax->text);
    for (char *at = text, *start = text; *at != '\0'; start = at += *at != '\0') {
        while (is_letter(*at) || *at == '.')
            at++;
        g_autofree char *name = g_strndup(start, at - start);
        size_t length = uw_jvm_package_length(name);
        if (name[length] == '\0')
            continue;
        name[length + 1 + strcspn(name + length + 1, ".")] = '\0';
        uw_graph_add(graph, (UwTerm){UW_TERM_IMPORT, .flags = UW_TERM_GUESSED, .name = name,
                                     .detail = "", .span = {start - text, at - text}});
    }
}

static void lower(const UwSyntax *syntax, UwGraph *graph)
{
    (is_settings(graph->path) ? lower_settings
     : is_kotlin(graph->path) ? uw_kotlin_lower
                              : uw_java_lower)(syntax, graph);
}

static char *module_key(const UwImport *import, const char *name)
{
    size_t length = strlen(name);
    if (strncmp(import->specifier, name, length) != 0 ||
        uw_jvm_package_length(import->specifier) != length)
        return NULL;
    return g_strconcat(import->mode, import->specifier, NULL);
}

static char *local_file(const UwImport *import, G_GNUC_UNUSED bool *is_guess)
{
    return g_strdup(import->specifier);
}

static bool declares_globals(const char *package)
{
    return g_str_has_prefix(package, "org.jetbrains.kotlin:kotlin-stdlib");
}

const UwLanguageOps uw_jvm_language = {
    .download = uw_jvm_download,
    .is_surface_file = is_surface_file,
    .unpack = uw_jars_unpack,
    .read_names = uw_jvm_read_names,
    .read_surface = uw_jvm_read_surface,
    .classify = classify,
    .declares_globals = declares_globals,
    .guess_imports = guess_imports,
    .parse = parse,
    .imports = &uw_jvm_imports,
    .lower = lower,
    .module_key = module_key,
    .local_file = local_file,
    .unit = unit,
    .has_static_types = true,
    .has_classes = true,
    .universal_members = uw_jvm_universal,
    .reserved_words = UW_STRV("class", "default", "fun", "import", "in", "interface", "is", "new",
                              "object", "package", "this", "val", "var", "when"),
    .ambient_members = uw_jvm_runtime_members,
};
