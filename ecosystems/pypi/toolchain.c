#include "ecosystems/pypi/toolchain.h"

#include "core/base/embedded.h"
#include "core/base/files.h"
#include "core/base/json.h"
#include "core/base/process.h"
#include "core/base/url.h"
#include "ecosystems/pypi/install.h"
#include "ecosystems/pypi/range.h"
#include "ecosystems/pypi/version.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>

#define OLDEST_PYTHON ">=3.7"
#define SCRIPT_LIMIT (64 * UW_KIB)

/* Where a project names Pythons. With `series`, it names one, of which any patch will do. */
static const struct {
    const char *file, *pattern;
    bool series;
} requests[] = {
    {"pyproject.toml", "^requires-python *= *[\"']([^\"']+)"},
    {"pyproject.toml", "^\\[tool\\.poetry\\.dependencies\\](?:\\r?\\n(?!\\[).*)*?\\r?\\npython *= "
                       "*[\"']([^\"'|]+)[\"']"},
    {"setup.cfg", "^python_requires *= *(\\S[^\\r\\n#]*)"},
    {"setup.py", "\\bpython_requires *= *[\"']([^\"']+)[\"'] *[,)]"},
    {".python-version", "\\A(?:\\s|#.*+)*(?:c?python[-@]?)?(\\d\\.\\d+)", true},
    {"Pipfile", "^python(?:_full)?_version *= *[\"'](\\d\\.\\d+)", true},
};

/* The caller owns it. NULL if nothing matches. */
static char *capture(const char *pattern, const char *text)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(regex, text, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

char *uw_pypi_allowed_pythons(UwTree *tree, const UwWorkspace *workspace)
{
    g_autoptr(GPtrArray) ranges = uw_strings_new();
    for (size_t i = 0; i < G_N_ELEMENTS(requests); i++) {
        g_autofree char *text = uw_pypi_text_in(tree, workspace->path, requests[i].file);
        g_autofree char *found = capture(requests[i].pattern, text);
        if (found != NULL && uw_pypi_range_is_valid(found))
            g_ptr_array_add(ranges, requests[i].series ? g_strdup_printf("==%s.*", found)
                                                       : g_strdup(g_strstrip(found)));
    }
    return ranges->len > 0 ? uw_strings_join(ranges, ",") : NULL;
}

/* What describe.py says under `python`, of itself or of the distribution `tool`. Each is asked
 * once. Borrowed; NULL if there is no answer. */
static const json_t *describe(const char *python, const char *tool)
{
    static GMutex lock;
    static json_t *answers;
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&lock);
    g_autofree char *key = g_strjoin("\n", python, tool, NULL);
    answers = answers ?: json_object();
    if (json_object_get(answers, key) == NULL) {
        const char *script = uw_embedded("ecosystems/pypi/data/describe.py");
        g_autofree char *answer =
            uw_process_ask(UW_STRV(python, "-I", "-c", script, tool), NULL, NULL, NULL);
        json_object_set_new(answers, key, json_loads(answer ?: "", 0, NULL) ?: json_null());
    }
    const json_t *facts = json_object_get(answers, key);
    return uw_json_get(facts, "version") != NULL ? facts : NULL;
}

static void add_paths(UwSetup *setup, const json_t *facts)
{
    const json_t *paths = json_object_get(facts, "paths");
    for (size_t i = 0; i < json_array_size(paths); i++)
        uw_strings_add_once(setup->toolchain, json_string_value(json_array_get(paths, i)));
}

static void add_variable(UwSetup *setup, const char *name, const char *value)
{
    if (value != NULL)
        g_ptr_array_add(setup->environment, g_strconcat(name, "=", value, NULL));
}

static void add_matches(GPtrArray *paths, const char *folder, const char *pattern)
{
    g_autofree char *whole = folder != NULL ? g_build_filename(folder, pattern, NULL) : NULL;
    glob_t found = {0};
    if (whole != NULL && g_path_is_absolute(whole) && glob(whole, 0, NULL, &found) == 0)
        for (size_t i = 0; i < found.gl_pathc; i++)
            uw_strings_add_once(paths, found.gl_pathv[i]);
    globfree(&found);
}

static int newest_first(const void *a, const void *b)
{
    return strverscmp(strrchr(*(char *const *)b, '/'), strrchr(*(char *const *)a, '/'));
}

/* Every python3.N on PATH, and those that pyenv, asdf, mise or uv have installed. */
static GPtrArray *other_pythons(const char *usual_prefix)
{
    GPtrArray *paths = uw_strings_new();
    g_auto(GStrv) folders = g_strsplit(g_getenv("PATH") ?: "", ":", -1);
    for (char **folder = folders; *folder != NULL; folder++)
        if (!g_str_has_suffix(*folder, "/shims"))
            add_matches(paths, *folder, "python3.*[0-9]");
    g_autofree char *parent = g_path_get_dirname(usual_prefix);
    if (g_str_has_suffix(parent, "/versions") || g_str_has_suffix(parent, "/installs/python"))
        add_matches(paths, parent, "3.*/bin/python3.*[0-9]");
    add_matches(paths, g_getenv("PYENV_ROOT"), "versions/3.*/bin/python3.*[0-9]");
    add_matches(paths, g_get_home_dir(), ".pyenv/versions/3.*/bin/python3.*[0-9]");
    add_matches(paths, g_get_user_data_dir(), "uv/python/cpython-*/bin/python3.*[0-9]");
    g_ptr_array_sort(paths, newest_first);
    return paths;
}

static bool fits(const char *range, const json_t *facts)
{
    const char *version = uw_json_get(facts, "version");
    return version != NULL && uw_pypi_admits(OLDEST_PYTHON, version) == UW_RANGE_ADMITS &&
           uw_pypi_admits(range, version) != UW_RANGE_EXCLUDES;
}

/* NULL if none is within the range. */
static const json_t *python_within(const char *range, const json_t *usual)
{
    if (fits(range, usual))
        return usual;
    g_autoptr(GPtrArray) paths = other_pythons(uw_json_get(usual, "prefix"));
    UW_EACH (const char, path, paths) {
        const char *series = strrchr(path, '/') + strlen("/python");
        g_autofree char *late = g_strconcat(series, ".99", NULL);
        bool may_fit = uw_pypi_is_valid(late) && (uw_pypi_admits(range, late) == UW_RANGE_ADMITS ||
                                                  strstr(range, series) != NULL);
        if (may_fit && fits(range, describe(path, NULL)))
            return describe(path, NULL);
    }
    return NULL;
}

/* A compiled file is right only for the Python that its header names, if any. */
static const json_t *choose_python(UwTree *tree, const UwWorkspace *workspace, const json_t *usual)
{
    g_autofree char *allowed = uw_pypi_allowed_pythons(tree, workspace);
    g_autofree char *lockfile =
        uw_pypi_text_in(tree, ".", workspace->lockfile ?: workspace->manifest);
    g_autofree char *series = capture("^#.*by pip-compile with [Pp]ython (\\d\\.\\d+)", lockfile);
    g_autofree char *named = g_strdup_printf("==%s.*,%s", series ?: "", allowed ?: OLDEST_PYTHON);
    const json_t *chosen = series != NULL ? python_within(named, usual) : NULL;
    return chosen ?: python_within(allowed ?: "", usual) ?: usual;
}

bool uw_pypi_add_python(UwSetup *setup, UwTree *tree, const UwWorkspace *workspace,
                        const GPtrArray *registries, GError **error)
{
    const json_t *usual = describe("python3", NULL);
    const json_t *facts = usual != NULL ? choose_python(tree, workspace, usual) : NULL;
    if (!fits("", facts))
        return uw_fail(error, UW_ERROR_MISSING, "install Python 3.7 or later",
                       "`python3` is missing or too old");
    const char *python = uw_json_get(facts, "python");
    add_paths(setup, facts);
    uw_setup_add_tool(setup, "python", uw_json_get(facts, "version"));
    g_hash_table_insert(setup->programs, g_strdup("python"), g_strdup(python));
    g_hash_table_insert(setup->programs, g_strdup("python3"), g_strdup(python));
    add_variable(setup, "UV_PYTHON", python);
    add_variable(setup, "UPWRIGHT_PIP", uw_json_get(facts, "pip"));

    const json_t *knowing = uw_json_get(facts, "index") != NULL ? facts : usual;
    UW_EACH (const UwRegistry, registry, uw_json_get(knowing, "index") ? registries : NULL)
        if (uw_url_is_below(uw_json_get(knowing, "index"), registry->url))
            uw_strings_add_once(setup->hosts, uw_json_get(knowing, "files"));
    return true;
}

/* The real path of a program. A version manager's shim stands for one beside the usual Python. */
static char *find_program(const char *name)
{
    g_autofree char *found = g_find_program_in_path(name);
    const json_t *usual = describe("python3", NULL);
    if (found != NULL && usual != NULL && strstr(found, "/shims/") != NULL) {
        g_free(found);
        found = g_build_filename(uw_json_get(usual, "prefix"), "bin", name, NULL);
    }
    return found != NULL ? realpath(found, NULL) : NULL;
}

static char *add_binary(UwSetup *setup, const char *path)
{
    g_autofree char *answer = uw_process_ask(UW_STRV(path, "--version"), NULL, NULL, NULL);
    uw_strings_add_once(setup->toolchain, path);
    return capture("(\\d\\S*)", answer ?: "");
}

/* Installers put a long path to the interpreter on the second line, after `#!/bin/sh`. */
static char *add_script(UwSetup *setup, const char *path, const char *name, GBytes *bytes)
{
    g_autofree char *text = uw_text_dup(bytes);
    g_autofree char *python = capture(
        "\\A#!(?:/bin/sh\\n'''exec' [\"']?| *|/usr/bin/env +)([^\\s\"']*python[\\d.]*)", text);
    const bool is_piptools = strcmp(name, "pip-compile") == 0;
    const json_t *facts = python ? describe(python, is_piptools ? "pip_tools" : name) : NULL;
    if (facts == NULL)
        return NULL;
    add_paths(setup, facts);
    uw_strings_add_once(setup->toolchain, path);
    add_variable(setup, "PYTHONUSERBASE", uw_json_get(facts, "user_base"));
    if (strcmp(name, "poetry") == 0 && g_str_has_prefix(uw_json_get(facts, "version"), "1."))
        add_variable(setup, "UPWRIGHT_POETRY_1", "1");
    add_variable(setup, "UPWRIGHT_PIPTOOLS", is_piptools ? uw_json_get(facts, "folder") : NULL);
    return g_strdup(uw_json_get(facts, "version"));
}

bool uw_pypi_add_program(UwSetup *setup, const char *name, GError **error)
{
    if (g_hash_table_contains(setup->programs, name))
        return true;
    g_autofree char *path = find_program(name);
    g_autoptr(GBytes) script = path != NULL ? uw_file_read(path, SCRIPT_LIMIT, NULL) : NULL;
    g_autofree char *version = script != NULL ? add_script(setup, path, name, script)
                               : path != NULL ? add_binary(setup, path)
                                              : NULL;
    if (version == NULL)
        return uw_fail(error, UW_ERROR_MISSING, "install it with pipx, uv or pip",
                       path == NULL ? "%s is not installed"
                                    : "the `%s` on PATH is a wrapper that cannot be followed",
                       name);
    g_hash_table_insert(setup->programs, g_strdup(name), g_steal_pointer(&path));
    uw_setup_add_tool(setup, name, version);
    return true;
}
