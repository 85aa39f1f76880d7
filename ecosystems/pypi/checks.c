#include "ecosystems/pypi/checks.h"

#include "core/base/embedded.h"
#include "core/base/path.h"
#include "core/syntax/toml.h"
#include "ecosystems/pypi/install.h"
#include "ecosystems/pypi/reach.h"
#include "ecosystems/pypi/recipes.h"
#include "ecosystems/pypi/reports.h"
#include "ecosystems/pypi/toolchain.h"

#include <string.h>

#define TEST_FILE "(^|/)(test[^/]*|[^/]*_test)\\.py$"
#define MOST_SAMPLED 20 /* test files that are looked into for their style */
#define RUNS_TESTS "^(?!.*(tox|nox|\\{|\\$))(.*[ /])?(pytest|unittest|manage\\.py test)\\b"
/* With all up to the next heading. */
#define CHECK_SETTINGS                                                       \
    "^\\[\\[?(tool[.:])?(pytest|mypy|pyright|ruff|flake8|coverage)\\b.*\\n?" \
    "(?:(?!\\[\\[?[\\w\"]).+\\n?|\\n)*+"

static bool matches(const char *pattern, const char *text)
{
    return text != NULL && g_regex_match_simple(pattern, text, G_REGEX_RAW | G_REGEX_MULTILINE, 0);
}

static bool has_file(UwTree *tree, const UwWorkspace *workspace, const char *name)
{
    g_autofree char *path = uw_path_join(workspace->path, name);
    return uw_tree_has(tree, path);
}

/* A tool's own file, or the rest of a shared one from its heading on; else NULL. The caller owns
 * it. */
static char *settings_of(UwTree *tree, const UwWorkspace *workspace, const char *tool,
                         const char *const *own_files)
{
    for (; *own_files != NULL; own_files++)
        if (has_file(tree, workspace, *own_files))
            return uw_pypi_text_in(tree, workspace->path, *own_files);
    g_autofree char *pattern = g_strdup_printf("(?m)^\\[(tool[.:])?%s\\b.*(\\n(?!\\[).*)*+", tool);
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    for (const char *const *file = UW_STRV("pyproject.toml", "setup.cfg", "tox.ini"); *file;
         file++) {
        g_autofree char *text = uw_pypi_text_in(tree, workspace->path, *file);
        g_autoptr(GMatchInfo) match = NULL;
        if (g_regex_match(regex, text, 0, &match))
            return g_match_info_fetch(match, 0);
    }
    return NULL;
}

/* Their paths below the workspace. Borrowed from the tree. */
static GPtrArray *test_files(UwTree *tree, const UwWorkspace *workspace)
{
    GPtrArray *files = g_ptr_array_new();
    g_autoptr(GRegex) regex = g_regex_new(TEST_FILE, G_REGEX_RAW, 0, NULL);
    UW_EACH (const char, path, uw_tree_paths(tree)) {
        const char *below = uw_path_below(workspace->path, path);
        if (below != NULL && g_regex_match(regex, below, 0, NULL))
            g_ptr_array_add(files, (void *)below);
    }
    return files;
}

bool uw_pypi_uses_pytest(UwTree *tree, const UwWorkspace *workspace)
{
    g_autoptr(GPtrArray) files = test_files(tree, workspace);
    g_autofree char *settings = settings_of(tree, workspace, "pytest", UW_STRV("pytest.ini"));
    g_autofree char *recipe = uw_pypi_test_recipe(tree, workspace);
    if (settings != NULL || matches("-m pytest ", recipe) ||
        (files->len > 0 && uw_pypi_requires(tree, workspace, "pytest(-\\w+)?")))
        return true;
    for (unsigned i = 0; i < MIN(files->len, MOST_SAMPLED); i++) {
        g_autofree char *text = uw_pypi_text_in(tree, workspace->path, files->pdata[i]);
        if (matches("^((import|from) pytest\\b|(async )?def test|class Test\\w*:)", text))
            return true;
    }
    return false;
}

/* The task called `test`, if it is a plain command that starts a known runner. */
static char *test_task(UwTree *tree, const UwWorkspace *workspace)
{
    g_autoptr(GBytes) text = uw_tree_read(tree, workspace->manifest, UW_MANIFEST_LIMIT, NULL);
    bool is_toml = matches("(\\.toml|Pipfile)$", workspace->manifest);
    g_autoptr(UwDocument) manifest = text != NULL && is_toml ? uw_toml_read(text, NULL) : NULL;
    const char *const *const tables[] = {
        UW_STRV("scripts"),
        UW_STRV("tool", "pdm", "scripts"),
        UW_STRV("tool", "poe", "tasks"),
        UW_STRV("tool", "taskipy", "tasks"),
    };
    for (size_t i = 0; manifest != NULL && i < G_N_ELEMENTS(tables); i++) {
        const UwNode *task = uw_node_get(uw_node_follow(manifest->root, tables[i]), "test");
        const char *command =
            uw_node_text(task) ?: uw_node_get_text(task, "cmd") ?: uw_node_get_text(task, "shell");
        if (matches(RUNS_TESTS, command) && uw_node_get(task, "env") == NULL)
            return g_strdup(command);
    }
    return NULL;
}

/* unittest looks into a folder only if that is a package. */
static char *unittest_command(UwTree *tree, const UwWorkspace *workspace)
{
    g_autoptr(GPtrArray) files = test_files(tree, workspace);
    UW_EACH (const char, path, files) {
        g_autofree char *folder = g_strndup(path, strcspn(path, "/"));
        g_autofree char *marker = g_strconcat(folder, "/__init__.py", NULL);
        if (matches("^tests?$", folder) && !has_file(tree, workspace, marker))
            return g_strconcat("python -m unittest discover -s ", folder, NULL);
    }
    return files->len > 0 ? g_strdup("python -m unittest") : NULL;
}

/* One file that cannot be imported must not keep every test from running. The tests of a project
 * further down need that project's packages. */
static char *pytest_command(UwTree *tree, const UwWorkspace *workspace)
{
    GString *command = g_string_new(UW_PYPI_PYTEST);
    g_autoptr(GPtrArray) files = test_files(tree, workspace);
    g_autofree char *last = NULL;
    UW_EACH (const char, path, files) {
        g_autofree char *folder = g_strndup(path, strcspn(path, "/"));
        g_autofree char *manifest = g_strconcat(folder, "/pyproject.toml", NULL);
        if (g_strcmp0(folder, last) != 0 && !matches("\\A(tests?|src)\\z|[^\\w.-]", folder) &&
            has_file(tree, workspace, manifest))
            g_string_append_printf(command, " --ignore=%s", folder);
        uw_set_string(&last, folder);
    }
    return g_string_free(command, false);
}

static char *find_test(UwTree *tree, const UwWorkspace *workspace)
{
    char *task = test_task(tree, workspace);
    if (task != NULL)
        return task;
    g_autofree char *recipe = uw_pypi_test_recipe(tree, workspace);
    if (recipe != NULL && strcmp(recipe, UW_PYPI_PYTEST) != 0)
        return g_steal_pointer(&recipe);
    if (uw_pypi_uses_pytest(tree, workspace))
        return pytest_command(tree, workspace);
    g_autofree char *manage = uw_pypi_text_in(tree, workspace->path, "manage.py");
    return strstr(manage, "django") != NULL ? g_strdup("python manage.py test")
                                            : unittest_command(tree, workspace);
}

/* The project's own package, where that can be told from the rest. The caller owns it. */
static char *source_folder(UwTree *tree, const UwWorkspace *workspace)
{
    g_autofree char *package = g_strdelimit(g_strdup(workspace->name ?: "-"), "-", '_');
    g_autofree char *flat = g_strconcat(package, "/__init__.py", NULL);
    g_autofree char *nested = g_strconcat("src/", flat, NULL);
    if (has_file(tree, workspace, nested))
        return g_strdup("src");
    return g_strdup(has_file(tree, workspace, flat) && matches("\\A\\w+\\z", package) ? package
                                                                                      : ".");
}

/* A tool is a check only where the project both installs and configures it. */
static const struct {
    UwCheckKind kind;
    const char *name;
    const char *const *files;
    const char *command;
    const char *scope; /* settings that name its files, which it must otherwise be given */
} tools[] = {
    {UW_CHECK_TYPECHECK, "mypy", UW_STRV("mypy.ini", ".mypy.ini"), "mypy",
     "^(files|packages|modules) *="},
    {UW_CHECK_TYPECHECK, "pyright", UW_STRV("pyrightconfig.json"), "pyright"},
    {UW_CHECK_LINT, "ruff", UW_STRV("ruff.toml", ".ruff.toml"), "ruff check --no-fix --no-cache ."},
    {UW_CHECK_LINT, "flake8", UW_STRV(".flake8"), "flake8 --extend-exclude=.venv"},
};

static char *find(UwTree *tree, const UwWorkspace *workspace, UwCheckKind kind)
{
    if (kind == UW_CHECK_TEST)
        return find_test(tree, workspace);
    for (size_t i = 0; i < G_N_ELEMENTS(tools); i++) {
        g_autofree char *settings =
            tools[i].kind == kind ? settings_of(tree, workspace, tools[i].name, tools[i].files)
                                  : NULL;
        if (settings == NULL || !uw_pypi_requires(tree, workspace, tools[i].name))
            continue;
        bool needs_files = tools[i].scope != NULL && !matches(tools[i].scope, settings);
        g_autofree char *folder = needs_files ? source_folder(tree, workspace) : NULL;
        return g_strjoin(" ", tools[i].command, folder, NULL);
    }
    return NULL;
}

/* The checks' sections of a manifest, each ending in one blank line. The caller owns it. */
static char *check_settings(const GRegex *regex, const char *text)
{
    GString *all = g_string_new(NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *section = g_match_info_fetch(match, 0);
        g_string_append_printf(all, "%s\n\n", g_strchomp(section));
    }
    return g_string_free(all, false);
}

/* The commands are the base's already, but the manifests also hold their settings. */
static void pin(UwTree *before, UwTree *after, const UwWorkspace *workspace,
                G_GNUC_UNUSED const char *command, GPtrArray *redefined)
{
    g_autoptr(GRegex) regex = g_regex_new(CHECK_SETTINGS, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    for (const char *const *name = UW_STRV("pyproject.toml", "setup.cfg"); *name != NULL; name++) {
        g_autofree char *old = uw_pypi_text_in(before, workspace->path, *name);
        g_autofree char *new = uw_pypi_text_in(after, workspace->path, *name);
        g_autofree char *was = check_settings(regex, old);
        g_autofree char *is = check_settings(regex, new);
        if (strcmp(was, is) == 0)
            continue;
        g_autofree char *path = uw_path_join(workspace->path, *name);
        g_autofree char *rest = g_regex_replace_literal(regex, new, -1, 0, "", 0, NULL);
        g_autofree char *whole = g_strconcat(rest, "\n", was, NULL);
        g_autoptr(GBytes) restored = uw_text_bytes(whole);
        g_autofree char *label = g_strconcat("the checks' settings in ", path, NULL);
        uw_tree_put(after, path, restored);
        uw_strings_add_once(redefined, label);
    }
}

static char *allowed_tool(UwTree *tree, const UwWorkspace *workspace, const char *tool)
{
    return strcmp(tool, "python") == 0 ? uw_pypi_allowed_pythons(tree, workspace) : NULL;
}

static UwTree *helpers(const UwWatch *watch)
{
    UwTree *tree = uw_tree_new(NULL);
    for (const char *const *name = UW_STRV("upwright_hook.py", "upwright_reach.py"); *name;
         name++) {
        g_autofree char *path = g_strconcat("ecosystems/pypi/data/", *name, NULL);
        g_autoptr(GBytes) text = uw_text_bytes(uw_embedded(path));
        uw_tree_put(tree, *name, text);
    }
    g_autoptr(GBytes) wants = uw_pypi_wants(watch);
    uw_tree_put(tree, "upwright_wants.py", wants);
    return tree;
}

const UwCheckOps uw_pypi_checks = {
    .find = find,
    .pin = pin,
    .allowed_tool = allowed_tool,
    /* A .pth file reaches every process of the environment, whatever variables a command sets. */
    .prelude = "for site in \"$VIRTUAL_ENV\"/lib/*/site-packages; do [ ! -d \"$site\" ] || "
               "printf '" UW_SANDBOX_HELPERS "\\nimport upwright_hook\\n' >\"$site/upwright.pth\"; "
               "done; export UV_NO_SYNC=1 MYPY_CACHE_DIR=/tmp/mypy",
    .helpers = helpers,
    .read = uw_pypi_read_reports,
    /* pip first says only that a subprocess failed. */
    .error_line = "^(E)? *[\\w.]*(Error|Exception): |^ *(ERROR|error): (?!subprocess-exited)|"
                  ": error: | - error: |^ *\\xc3\\x97 (?!.*did not run successfully)|"
                  "^(ba)?sh: |: No module named ",
    .refused_loopback = "ConnectionRefusedError|Connection refused|Connect call failed",
    .unreachable_host = "failure in name resolution|Name or service not known|NameResolutionError|"
                        "Network is unreachable",
    .role = uw_pypi_role,
    .tokens = uw_pypi_tokens,
    .is_type_checked = uw_pypi_is_type_checked,
    .example = "^[ \\t]*>>> .*\\n([ \\t]*\\.\\.\\..*\\n)*+\\K"
               "((?![ \\t]*(>>>|\"\"\"|'''|\\r?\\n)).+\\n)++",
};
