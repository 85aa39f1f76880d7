/* Python, as impact needs it. */
#include "ecosystems/pypi/python/language.h"

#include "core/base/path.h"
#include "ecosystems/pypi/python/archive.h"
#include "ecosystems/pypi/python/imports.h"
#include "ecosystems/pypi/python/lower.h"
#include "ecosystems/pypi/python/modules.h"
#include "ecosystems/pypi/python/reader.h"

#include <string.h>

#define HEAD_BYTES 200
#define CONTAINER "__contains__", "__getitem__", "__iter__", "__len__"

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
    const char *name = uw_path_name(path), *ending = strrchr(name, '.');
    bool is_script = ending == NULL;
    bool is_source = !is_script && g_strv_contains(UW_STRV(".py", ".pyi", ".pyw", ".wsgi"), ending);
    bool is_dialect = !is_script && g_strv_contains(UW_STRV(".ipynb", ".pyx", ".pxd"), ending);
    if ((!is_script && !is_source && !is_dialect) ||
        is_in_folder(path, UW_STRV("/site-packages/", "/dist-packages/", "/.venv/", "/venv/bin/",
                                   "/.tox/", "/.nox/", "/.eggs/", "/__pypackages__/",
                                   "/.ipynb_checkpoints/")))
        return UW_FILE_OTHER;
    if (is_script && text != NULL) {
        UwSpan head = {0, MIN(g_bytes_get_size(text), HEAD_BYTES)};
        UwSpan mark = head.end > 0 ? uw_text_find(text, head, "#!") : head;
        if (mark.end == 0 || mark.start != uw_text_mark_length(text) ||
            (uw_text_find(text, head, "python").end == 0 &&
             uw_text_find(text, head, "uv run").end == 0))
            return UW_FILE_OTHER;
    }
    if (is_in_folder(path, UW_STRV("/_vendor/", "/_vendored/", "/vendored/", "/build/lib/")) ||
        g_str_has_suffix(name, "_pb2.py") || g_str_has_suffix(name, "_pb2.pyi") ||
        g_str_has_suffix(name, "_pb2_grpc.py"))
        return UW_FILE_GENERATED;
    return is_dialect ? UW_FILE_UNSUPPORTED : UW_FILE_SOURCE;
}

/* A pytest plugin's fixtures are used without an import. */
static bool declares_globals(const char *package)
{
    return g_ascii_strncasecmp(package, "pytest", strlen("pytest")) == 0 &&
           package[strlen("pytest")] != '\0';
}

static UwSyntax *parse(const char *path G_GNUC_UNUSED, GBytes *text, GError **error)
{
    return uw_syntax_parse(tree_sitter_python(), text, error);
}

static const char *const *const exception_members =
    UW_STRV("add_note", "args", "errno", "filename", "strerror", "with_traceback");

static const struct {
    const char *const *names;
    const char *const *members;
} ambient_types[] = {
    {UW_STRV(""),
     UW_STRV(CONTAINER, "__lt__", "capitalize", "endswith", "isdigit", "lower", "lstrip", "rsplit",
             "rstrip", "splitlines", "startswith", "strip", "upper")},
    {UW_STRV("Enum", "Flag"), UW_STRV("name", "value")},
    {UW_STRV("NamedTuple"),
     UW_STRV(CONTAINER, "__lt__", "_asdict", "_fields", "_make", "_replace", "count", "index")},
    {UW_STRV("dict", "Dict", "Mapping", "MutableMapping", "OrderedDict"),
     UW_STRV(CONTAINER, "__delitem__", "__setitem__", "clear", "copy", "fromkeys", "get", "items",
             "keys", "move_to_end", "pop", "popitem", "setdefault", "update", "values")},
};

static const char *const *ambient_members(const char *type)
{
    for (size_t i = 0; i < G_N_ELEMENTS(ambient_types); i++)
        if (g_strv_contains(ambient_types[i].names, type))
            return ambient_types[i].members;
    bool is_exception = g_str_has_suffix(type, "Error") || g_str_has_suffix(type, "Exception") ||
                        g_str_has_suffix(type, "Warning");
    return is_exception ? exception_members : NULL;
}

static const UwFormatter formatters[] = {
    {"isort", UW_STRV(".py", ".pyi"), "isort --quiet --filename \"$file\" -"},
    {"ruff", UW_STRV(".py", ".pyi"),
     "ruff check --quiet --no-cache --select I001 --fix-only --stdin-filename \"$file\""},
    {"ruff", UW_STRV(".py", ".pyi"), "ruff format --quiet --no-cache --stdin-filename \"$file\""},
    {"black", UW_STRV(".py", ".pyi"), "black --quiet --stdin-filename \"$file\" -"},
    {0},
};

const UwLanguageOps uw_pypi_language = {
    .is_surface_file = uw_py_is_surface_file,
    .unpack = uw_py_unpack,
    .read_names = uw_py_read_names,
    .read_homes = uw_py_read_homes,
    .read_surface = uw_py_read_surface,
    .classify = classify,
    .declares_globals = declares_globals,
    .mentions = uw_py_mentions,
    .guess_imports = uw_py_guess_imports,
    .parse = parse,
    .formatters = formatters,
    .imports = &uw_py_imports,
    .lower = uw_py_lower_file,
    .module_key = uw_py_module_key,
    .local_file = uw_py_local_file,
    .may_load = uw_py_may_load,
    .calls_classes = true,
    .compares_words = true,
    .drops_keywords = true,
    .universal_members = UW_STRV("__class__", "__dict__", "__doc__", "__eq__", "__file__",
                                 "__hash__", "__init__", "__module__", "__name__", "__ne__",
                                 "__new__", "__path__", "__qualname__", "__repr__", "__str__"),
    .reserved_words =
        UW_STRV("False", "None", "True", "and", "as", "assert", "async", "await", "break", "class",
                "continue", "def", "del", "elif", "else", "except", "finally", "for", "from",
                "global", "if", "import", "in", "is", "lambda", "nonlocal", "not", "or", "pass",
                "raise", "return", "try", "while", "with", "yield"),
    .ambient_members = ambient_members,
};
