#include "ecosystems/pypi/python/archive.h"

#include "core/base/archive.h"
#include "core/base/path.h"
#include "ecosystems/pypi/python/syntax.h"
#include "ecosystems/pypi/requirement.h"

#include <string.h>

/* What a source archive holds beside the modules that it installs. */
#define NOT_INSTALLED                                                                             \
    UW_STRV("benchmarks", "conftest", "doc", "docs", "example", "examples", "noxfile", "scripts", \
            "setup", "tasks", "test", "testing", "tests", "tools", "versioneer")

bool uw_py_is_surface_file(const char *path)
{
    return g_str_has_suffix(path, ".py") || g_str_has_suffix(path, ".pyi") ||
           g_strv_contains(UW_STRV("METADATA", "PKG-INFO", "top_level.txt"), uw_path_name(path));
}

static bool is_native(const char *path)
{
    const char *dot = strrchr(path, '.');
    return dot != NULL && g_strv_contains(UW_STRV(".so", ".pyd", ".pyx", ".pyc"), dot) &&
           strstr(path, "__pycache__/") == NULL;
}

/* `path` without the folders that a wheel's installer, or a build, takes off. Borrowed from it. */
static const char *installed_path(GHashTable *archive, const char *path, bool is_wheel)
{
    const char *below = strchr(path, '/');
    if (below == NULL)
        return path;
    if (is_wheel) {
        bool is_moved =
            g_str_has_prefix(below, "/purelib/") || g_str_has_prefix(below, "/platlib/");
        bool is_data = below - path > 5 && g_str_has_prefix(below - 5, ".data/");
        return is_moved && is_data ? below + strlen("/purelib/") : path;
    }
    const char *inner = strchr(++below, '/');
    g_autofree char *folder = inner != NULL ? g_strndup(below, inner - below) : NULL;
    if (folder == NULL || !g_strv_contains(UW_STRV("src", "lib", "lib3", "python"), folder))
        return below;
    g_autofree char *marker = g_strdup_printf("%.*s/__init__.py", (int)(inner - path), path);
    return g_hash_table_contains(archive, marker) ? below : inner + 1;
}

static void add_file(GHashTable *files, const char *path, GBytes *content)
{
    g_autoptr(GString) name = g_string_new(path);
    g_string_replace(name, "-stubs/", "/", 1);
    const char *base = uw_path_name(name->str);
    if (is_native(path))
        g_string_append(g_string_truncate(name, base - name->str + strcspn(base, ".")), ".so");
    g_autofree char *module = uw_py_module_at(name->str);
    for (const char *slash = name->str; module != NULL && (slash = strchr(slash, '/')); slash++)
        g_hash_table_insert(files, g_strndup(name->str, slash + 1 - name->str), g_bytes_new("", 0));
    g_hash_table_insert(files, g_strdup(name->str), g_bytes_ref(content));
}

GHashTable *uw_py_unpack(GBytes *archive, bool (*wanted)(const char *path), GError **error)
{
    g_autoptr(GHashTable) stored = uw_archive_read(archive, 0, wanted, error);
    if (stored == NULL)
        return NULL;
    g_autoptr(GList) paths = g_list_sort(g_hash_table_get_keys(stored), (GCompareFunc)strcmp);
    bool is_wheel = false;
    for (const GList *path = paths; path != NULL; path = path->next)
        is_wheel |= uw_path_matches("*.dist-info/METADATA", path->data);
    GHashTable *files =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_bytes_unref);
    for (const GList *each = paths; each != NULL; each = each->next) {
        const char *path = installed_path(stored, each->data, is_wheel);
        g_autofree char *top = g_strndup(path, strcspn(path, "./"));
        if (uw_path_matches(is_wheel ? "*.dist-info/METADATA" : "PKG-INFO", path))
            path = "METADATA";
        else if (!is_wheel && uw_path_matches("**/*.egg-info/top_level.txt", path))
            path = "top_level.txt";
        else if (!is_wheel && uw_py_is_surface_file(path) && g_strv_contains(NOT_INSTALLED, top))
            continue;
        add_file(files, path, g_hash_table_lookup(stored, each->data));
    }
    return files;
}

char *uw_py_module_at(const char *path)
{
    const char *const *ending =
        UW_STRV("/__init__.py", "/__init__.pyi", "/__init__.so", ".py", ".pyi", ".so", "/");
    while (*ending != NULL && !g_str_has_suffix(path, *ending))
        ending++;
    g_autofree char *name = *ending ? g_strndup(path, strlen(path) - strlen(*ending)) : NULL;
    if (name == NULL || strchr(name, '.') != NULL || !uw_py_is_dotted(g_strdelimit(name, "/", '.')))
        return NULL;
    return g_steal_pointer(&name);
}

/* The values of a header of the metadata. The caller owns the list. */
static GPtrArray *read_header(GHashTable *files, const char *header)
{
    GPtrArray *values = uw_strings_new();
    GBytes *metadata = g_hash_table_lookup(files, "METADATA");
    g_autofree char *text = metadata != NULL ? uw_text_dup(metadata) : NULL;
    for (char *rest = text, *line; (line = strsep(&rest, "\n")) && *line && *line != '\r';)
        if (g_ascii_strcasecmp(strsep(&line, ":"), header) == 0 && line != NULL)
            g_ptr_array_add(values, g_strdup(g_strstrip(line)));
    return values;
}

static bool is_package(GHashTable *files, const char *path, size_t length)
{
    g_autofree char *code = g_strdup_printf("%.*s/__init__.py", (int)length, path);
    g_autofree char *stub = g_strconcat(code, "i", NULL);
    return g_hash_table_contains(files, code) || g_hash_table_contains(files, stub);
}

void uw_py_read_homes(GHashTable *files, GPtrArray *urls)
{
    GBytes *metadata = g_hash_table_lookup(files, "METADATA");
    g_autofree char *text = metadata != NULL ? uw_text_dup(metadata) : NULL;
    for (char *rest = text, *line; (line = strsep(&rest, "\n")) && *line && *line != '\r';) {
        char *url = strstr(line, "http");
        g_autofree char *label = url != NULL ? g_ascii_strdown(line, url - line) : g_strdup("");
        bool is_source = strstr(label, "source") != NULL || strstr(label, "repo") != NULL;
        if (g_str_has_prefix(label, "project-url:") || g_str_has_prefix(label, "home-page:"))
            g_ptr_array_insert(urls, is_source ? 0 : -1, g_strchomp(g_strdup(url)));
    }
}

void uw_py_read_names(GHashTable *files, GPtrArray *names)
{
    g_autoptr(GHashTable) found = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GList) paths = g_hash_table_get_keys(files);
    for (const GList *path = paths; path != NULL; path = path->next) {
        char *name = g_str_has_suffix(path->data, "/") ? NULL : uw_py_module_at(path->data);
        char *dot = name != NULL ? strchr(name, '.') : NULL;
        while (dot != NULL && !is_package(files, path->data, dot - name))
            dot = strchr(dot + 1, '.');
        if (dot != NULL)
            *dot = '\0';
        if (name != NULL)
            g_hash_table_add(found, name);
    }
    /* A build may put modules elsewhere, or make them. */
    GBytes *listed = g_hash_table_lookup(files, "top_level.txt");
    g_autofree char *text = listed != NULL ? uw_text_dup(listed) : NULL;
    for (char *rest = text, *line; (line = strsep(&rest, "\r\n")) != NULL;) {
        g_autofree char *folder = g_strconcat(line, "/", NULL);
        if (uw_py_is_dotted(line) && !g_hash_table_contains(files, folder))
            g_hash_table_add(found, g_strdup(line));
    }
    g_autoptr(GList) sorted = g_list_sort(g_hash_table_get_keys(found), (GCompareFunc)strcmp);
    for (const GList *name = sorted; name != NULL; name = name->next)
        g_ptr_array_add(names, g_strdup(name->data));
}

GHashTable *uw_py_read_requirements(GHashTable *files)
{
    GHashTable *requirements = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GPtrArray) lines = read_header(files, "Requires-Dist");
    UW_EACH (const char, line, lines) {
        UwPypiRequirement parsed;
        if (!uw_pypi_requirement_parse(line, &parsed) || parsed.conditional)
            continue;
        g_autofree char *written =
            g_strndup(line + parsed.name.start, parsed.name.end - parsed.name.start);
        char *name = uw_pypi_canonical_name(written);
        g_autofree char *range =
            g_strndup(line + parsed.range.start, parsed.range.end - parsed.range.start);
        char *requirement = g_strconcat(name, " ", *range != '\0' ? range : ">=0", NULL);
        g_hash_table_insert(requirements, g_strdelimit(name, "-", '_'), requirement);
    }
    return requirements;
}
