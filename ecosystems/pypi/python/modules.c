#include "ecosystems/pypi/python/modules.h"

#include "core/base/path.h"
#include "ecosystems/pypi/python/lower.h"
#include "ecosystems/pypi/python/reader.h"

#include <stdlib.h>
#include <string.h>

#define NAME_LIMIT 300

static bool is_letter(char c)
{
    return g_ascii_isalnum(c) || c == '_';
}

static bool has_word(GBytes *text, const char *word, size_t length)
{
    size_t size = 0;
    const char *start = g_bytes_get_data(text, &size);
    for (const char *at = start; size > 0 && (at = memmem(at, size - (at - start), word, length));
         at++)
        if ((at == start || !is_letter(at[-1]) || (at > start + 1 && at[-2] == '\\')) &&
            (at + length == start + size || !is_letter(at[length])))
            return true;
    return false;
}

/* The parts of `a.b` stand apart in `from a import b`. */
bool uw_py_mentions(GBytes *text, const char *name)
{
    size_t length = strcspn(name, ".");
    return has_word(text, name, length) &&
           (name[length] == '\0' || uw_py_mentions(text, name + length + 1));
}

/* Adds `a.b.c`, `a.b` and `a`. */
static void add_with_packages(GPtrArray *specifiers, char *name)
{
    g_ptr_array_add(specifiers, name);
    for (const char *dot = name + strspn(name, "."); (dot = strchr(dot, '.')) != NULL; dot++)
        g_ptr_array_add(specifiers, g_strndup(name, dot - name));
}

/* The names after an `import`, up to the end of its statement. Returns that end. */
static const char *guess_names(const char *at, const char *source, GPtrArray *specifiers)
{
    bool is_open = false;
    while (*at != '\0' && *at != ')' && *at != ';' && (*at != '\n' || is_open)) {
        size_t length = 0;
        while (is_letter(at[length]) || at[length] == '.')
            length++;
        if (length > 0 && length < NAME_LIMIT) {
            g_autofree char *name = g_strndup(at, length);
            add_with_packages(specifiers, uw_py_join(source, name));
        }
        is_open |= *at == '(';
        at += length > 0    ? length
              : *at == '#'  ? strcspn(at, "\n")
              : *at == '\\' ? 1 + strspn(at + 1, "\r\n")
                            : 1;
    }
    return at;
}

void uw_py_guess_imports(GBytes *text, GPtrArray *specifiers)
{
    g_autofree char *whole = uw_text_dup(text);
    for (const char *at = whole; (at = strstr(at, "import")) != NULL;) {
        const char *end = at, *after = at + strlen("import");
        while (end > whole && strchr(" \t\\\r\n", end[-1]) != NULL && at - end < NAME_LIMIT)
            end--;
        const char *start = end;
        while (start > whole && (is_letter(start[-1]) || start[-1] == '.') &&
               end - start < NAME_LIMIT)
            start--;
        const char *word = start;
        while (word > whole && (word[-1] == ' ' || word[-1] == '\t'))
            word--;
        bool is_from = word - whole >= 4 && g_str_has_prefix(word - 4, "from");
        g_autofree char *source = g_strndup(start, is_from ? end - start : 0);
        bool is_keyword = !is_letter(*after) && (at == whole || !is_letter(at[-1]));
        if (is_from && is_keyword)
            g_ptr_array_add(specifiers, g_strdup(source));
        at = is_keyword ? guess_names(after, source, specifiers) : after;
    }
    /* What is patched or loaded by name. */
    for (const char *at = whole; (at = strpbrk(at, "\"'")) != NULL; at++) {
        size_t length = 1;
        while (is_letter(at[length]) || at[length] == '.')
            length++;
        bool is_argument = at > whole && (at[-1] == '(' || memchr(at, '.', length) != NULL);
        bool is_file = length > 3 && memmem(at, length, ".py.", 4) != NULL;
        is_file |= length > 3 && g_str_has_prefix(at + length - 3, ".py");
        if (is_argument && !is_file && at[length] == *at && length > 1 && length < NAME_LIMIT &&
            (memchr(at, '.', length) != NULL ||
             (at - whole > 7 && g_str_has_prefix(at - 7, "module("))))
            add_with_packages(specifiers, g_strndup(at + 1, length - 1));
    }
    if (strstr(whole, "def test_") != NULL)
        g_ptr_array_add(specifiers, g_strdup("conftest"));
}

static bool is_within(const char *module, const char *package)
{
    return g_str_has_prefix(module, package) && strchr(".", module[strlen(package)]) != NULL;
}

/* A namespace package above the release's own is one of its modules too. */
char *uw_py_module_key(const UwImport *import, const char *name)
{
    if (!is_within(import->specifier, name) && !is_within(name, import->specifier))
        return NULL;
    return g_strconcat(import->mode != NULL ? UW_PY_STAR_KEY : "", import->specifier, NULL);
}

static int compare_paths(const void *path, const void *entry)
{
    return strcmp(path, *(const char *const *)entry);
}

/* The listed file that is `stem` in `folder` with one of the endings. The caller owns it. */
static char *find_file(UwTree *tree, const char *folder, const char *stem,
                       const char *const *endings)
{
    const GPtrArray *paths = uw_tree_paths(tree);
    bool is_top = strcmp(folder, ".") == 0;
    for (; *endings != NULL && paths->len > 0; endings++) {
        g_autofree char *file =
            g_strconcat(is_top ? "" : folder, is_top ? "" : "/", stem, *endings, NULL);
        if (bsearch(file, paths->pdata, paths->len, sizeof(char *), compare_paths) != NULL)
            return g_steal_pointer(&file);
    }
    return NULL;
}

static char *find_module(UwTree *tree, const char *folder, const char *stem)
{
    return *stem == '\0' ? find_file(tree, folder, "__init__", UW_STRV(".py"))
                         : find_file(tree, folder, stem, UW_STRV("/__init__.py", ".py"));
}

static void go_up(char **folder)
{
    g_autofree char *below = *folder;
    *folder = g_path_get_dirname(below);
}

/* An absolute name counts from a folder above the file that is no package, or from its `src`. */
char *uw_py_local_file(const UwImport *import, bool *is_guess G_GNUC_UNUSED)
{
    size_t dots = strspn(import->specifier, ".");
    g_autofree char *stem = g_strdelimit(g_strdup(import->specifier + dots), ".", '/');
    g_autofree char *folder = g_path_get_dirname(import->path);
    for (size_t i = 1; i < dots; i++)
        go_up(&folder);
    if (dots > 0 || *stem == '\0')
        return find_module(import->tree, folder, stem);
    for (;; go_up(&folder)) {
        bool is_top = strcmp(folder, ".") == 0, is_fixtures = strcmp(stem, "conftest") == 0;
        g_autofree char *marker =
            is_top || is_fixtures ? NULL : find_module(import->tree, folder, "");
        for (const char *const *root = UW_STRV("", "src/", "lib/"); marker == NULL && *root != NULL;
             root++) {
            g_autofree char *rooted = g_strconcat(*root, stem, NULL);
            char *file = find_module(import->tree, folder, rooted);
            if (file != NULL)
                return file;
        }
        if (is_top)
            return NULL;
    }
}

/* Any other folder may be on the path too, though it would hardly hide the standard library. */
bool uw_py_may_load(const char *specifier, const char *path)
{
    const char *name = uw_path_name(path);
    size_t end = strcmp(name, "__init__.py") == 0 && name > path
                     ? (size_t)(name - path - 1)
                     : strlen(path) - MIN(strlen(path), strlen(".py"));
    size_t length = strlen(specifier);
    if (length > end || length == 0 || (length < end && path[end - length - 1] != '/'))
        return false;
    for (size_t i = 0; i < length; i++)
        if (path[end - length + i] != (specifier[i] == '.' ? '/' : specifier[i]))
            return false;
    return !g_strv_contains(UW_STRV("abc", "asyncio", "collections", "conftest", "csv", "datetime",
                                    "email", "enum", "html", "http", "io", "json", "logging",
                                    "math", "os", "queue", "random", "string", "time", "types",
                                    "typing", "warnings", "xml"),
                            specifier);
}
