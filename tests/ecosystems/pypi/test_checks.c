#include "ecosystems/pypi/checks.h"
#include "ecosystems/pypi/holder.h"
#include "ecosystems/pypi/inventory.h"
#include "tests/support/test.h"

#define PYTEST "python -m pytest --continue-on-collection-errors"

static const struct Case {
    const char *name;
    const char *const *files; /* paths and texts, in turn */
    UwCheckKind kind;
    const char *command;
} cases[] = {
    {"/none", UW_STRV("app.py", ""), UW_CHECK_TEST, NULL},
    {"/unittest", UW_STRV("tests/test_a.py", "import unittest\n"), UW_CHECK_TEST,
     "python -m unittest discover -s tests"},
    {"/django", UW_STRV("manage.py", "import django\n", "a/tests.py", ""), UW_CHECK_TEST,
     "python manage.py test"},
    {"/pytest/by-style", UW_STRV("a_test.py", "def test_a():\n"), UW_CHECK_TEST, PYTEST},
    {"/pytest/required", UW_STRV("test_a.py", "", "requirements/dev.txt", "PyTest==8\n"),
     UW_CHECK_TEST, PYTEST},
    {"/pytest/another-project",
     UW_STRV("tox.ini", "[pytest]\n", "b/pyproject.toml", "", "b/test_a.py", "", "b/test_b.py", ""),
     UW_CHECK_TEST, PYTEST " --ignore=b"},
    {"/task", UW_STRV("pyproject.toml", "[tool.pdm.scripts]\ntest = {cmd = 'pytest unit'}\n"),
     UW_CHECK_TEST, "pytest unit"},
    {"/task/tox", UW_STRV("pyproject.toml", "[tool.poe.tasks]\ntest = 'tox -e pytest'\n"),
     UW_CHECK_TEST, NULL},
    {"/tox",
     UW_STRV("tox.ini", "[testenv]\nsetenv =\n  A = {toxinidir}/b\n  COVERAGE_FILE = {envname}\n"
                        "commands =\n  pip install -e .\n  coverage run -p --source app -m pytest "
                        "--cov app -x \\\n   -m 'not slow' {posargs:unit}\n  coverage report\n"),
     UW_CHECK_TEST, "A=./b " PYTEST " -m 'not slow' unit"},
    {"/tox/own-runner",
     UW_STRV("tox.ini", "[testenv]\ncommands = {envpython} -Wd runtests.py {posargs}\n"),
     UW_CHECK_TEST, "python runtests.py"},
    {"/tox/option-of-a-plugin", UW_STRV("tox.ini", "[testenv]\ncommands = pytest --flakes\n"),
     UW_CHECK_TEST, NULL},
    {"/tox/factors", UW_STRV("tox.ini", "[testenv]\ncommands =\n  a: pytest a\n  pytest b\n"),
     UW_CHECK_TEST, NULL},
    {"/tox/elsewhere", UW_STRV("tox.ini", "[testenv]\nchangedir = a\ncommands = pytest b\n"),
     UW_CHECK_TEST, NULL},
    {"/make",
     UW_STRV("Makefile",
             "a:\n\tb\ntest: ## why\n\t@echo go\n\t@uv run pytest -v unit\n\nc:\n\td\n"),
     UW_CHECK_TEST, PYTEST " -v unit"},
    {"/make/prerequisite", UW_STRV("Makefile", "test: db\n\tpytest a\n"), UW_CHECK_TEST, NULL},
    {"/make/two-runners", UW_STRV("Makefile", "test:\n\tpytest a\n\n\tpytest b"), UW_CHECK_TEST,
     NULL},
    {"/make/failure-ignored", UW_STRV("Makefile", "test:\n\tpytest a || true\n"), UW_CHECK_TEST,
     NULL},
    {"/mypy/own-package",
     UW_STRV("setup.cfg", "[mypy]\n", "requirements.txt", "mypy\n", "my_app/__init__.py", ""),
     UW_CHECK_TYPECHECK, "mypy my_app"},
    {"/mypy/not-installed", UW_STRV("mypy.ini", "", "requirements.txt", "mypy-extensions==1\n"),
     UW_CHECK_TYPECHECK, NULL},
    {"/pyright", UW_STRV("pyproject.toml", "dev = ['pyright>=1']\n[tool.pyright]\n"),
     UW_CHECK_TYPECHECK, "pyright"},
    {"/ruff/not-configured", UW_STRV("requirements.txt", "ruff\n"), UW_CHECK_LINT, NULL},
};

/* As written, and with a byte-order mark and CRLF. */
static void check_case(const void *data)
{
    const struct Case *c = data;
    for (int windows = 0; windows < 2; windows++) {
        g_autoptr(UwTree) tree = uw_tree_new(NULL);
        for (const char *const *file = c->files; *file != NULL; file += 2) {
            g_autoptr(GString) text = g_string_new(windows ? "\xef\xbb\xbf" : "");
            g_string_replace(g_string_append(text, file[1]), "\n", windows ? "\r\n" : "\n", 0);
            g_autoptr(GBytes) bytes = uw_text_bytes(text->str);
            uw_tree_put(tree, file[0], bytes);
        }
        g_autoptr(UwInventory) inventory = uw_inventory_new();
        UwWorkspace *workspace =
            uw_inventory_add_workspace(inventory, &uw_ecosystem_pypi, "pyproject.toml");
        workspace->name = g_strdup("my-app");
        g_autofree char *command = uw_pypi_checks.find(tree, workspace, c->kind);
        g_assert_cmpstr(command, ==, c->command);
    }
}

static void test_pyright_errors(void)
{
    g_autoptr(UwTree) nothing = uw_tree_new(NULL);
    g_autoptr(GBytes) log = uw_text_bytes(
        "/repo/a/b.py\n  /repo/a/b.py:3:7 - error: \"x\" is not defined (reportUndefinedVariable)\n"
        "  /repo/a/b.py:4:1 - warning: unused\n1 error, 1 warning, 0 informations\n");
    g_autoptr(UwReport) report = uw_report_new();
    uw_pypi_checks.read(&(UwOutput){.exit = 1, .log = log, .reports = nothing}, nothing, report);
    g_assert_cmpuint(report->errors->len, ==, 1);
    const UwCompilerError *error = report->errors->pdata[0];
    g_assert_cmpstr(error->file, ==, "a/b.py");
    g_assert_cmpuint(error->line, ==, 3);
}

#define UV_LIST "[tool.uv]\noverride-dependencies = "
#define PDM_TABLE "[tool.pdm.resolution.overrides]"

static const struct Override {
    const char *name, *manager, *before, *after;
} overrides[] = {
    {"/override/uv/after-a-subtable", "uv", "[tool.uv.sources]\na = 1",
     "[tool.uv.sources]\na = 1\n\n" UV_LIST "[\"a-b~=1.2\"]\n"},
    {"/override/uv/windows", "uv", "\xef\xbb\xbf[tool.uv] # why\r\na = 1\r\n",
     "\xef\xbb\xbf[tool.uv] # why\r\noverride-dependencies = [\"a-b~=1.2\"]\r\na = 1\r\n"},
    {"/override/uv/empty", "uv", UV_LIST "[]\n", UV_LIST "[\"a-b~=1.2\"]\n"},
    {"/override/uv/one-line", "uv", UV_LIST "['c']\n", UV_LIST "[\"a-b~=1.2\", 'c']\n"},
    {"/override/uv/lines", "uv", UV_LIST "[\n\t'c',\n]\n",
     UV_LIST "[\n\t\"a-b~=1.2\",\n\t'c',\n]\n"},
    {"/override/uv/the-projects-own-stands", "uv", UV_LIST "['A_b<1']\n"},
    {"/override/pdm", "pdm", PDM_TABLE "\nc = '1'\n", PDM_TABLE "\na-b = \"~=1.2\"\nc = '1'\n"},
    {"/override/poetry-has-none", "poetry", "[tool.poetry]\n"},
};

static void check_override(const void *data)
{
    const struct Override *row = data;
    g_autoptr(UwTree) tree = uw_test_tree("pyproject.toml", row->before);
    const UwWorkspace workspace = {.manifest = "pyproject.toml", .manager = row->manager};
    g_assert_cmpint(uw_pypi_override(tree, &workspace, &(UwForce){"a-b", "1.0", "1.2"}), ==,
                    row->after != NULL);
    g_autoptr(GBytes) bytes = uw_tree_read(tree, "pyproject.toml", UW_MIB, NULL);
    g_autofree char *text = uw_text_dup(bytes);
    g_assert_cmpstr(text, ==, row->after ?: row->before);
}

int main(int argc, char **argv)
{
    uw_test_init(&argc, &argv);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        g_test_add_data_func(cases[i].name, &cases[i], check_case);
    UW_TEST_ADD(overrides, check_override);
    g_test_add_func("/pyright-errors", test_pyright_errors);
    return g_test_run();
}
