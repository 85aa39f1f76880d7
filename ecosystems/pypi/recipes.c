#include "ecosystems/pypi/recipes.h"

#include "ecosystems/pypi/ini.h"
#include "ecosystems/pypi/install.h"

#include <string.h>

#define PYTHON "(?:python3?|\\{envpython\\}|\\$[({]PYTHON[)}])(?: -[bBI]+| -[WX] ?\\S+)*"
#define CONTINUED "\\\\\\r?\\n"
#define WORD "(?:[\\w./:,=@*+-]|\"[\\w .:-]*\"|'[\\w .:-]*')++"

/* Each match is replaced, in this order. What is left of a runner is how Upwright would start it.
 */
static const struct {
    const char *pattern, *replacement;
} rewrites[] = {
    {"\\{posargs(?::([^{}]*))?\\}", "\\1"},
    {"\\{toxinidir\\}|\\$[({]CURDIR[)}]", "."},
    {"^@?(?:(?:uv|poetry|pdm|pipenv) run )?", ""},
    {"^" PYTHON " ", "python "},
    {"^(?:python -m )?coverage run(?: --(?:source|rcfile|omit|include) \\S+| -[^m]\\S*)* ",
     "python "},
    {"^(?:python -m )?py\\.?test\\b", UW_PYPI_PYTEST},
    {"^django-admin ", "python -m django "},
    /* For plugins that only tox installs, or that would hide tests after a failure. */
    {" (?:--cov(?:-(?:report|config|fail-under))?|--junit-?xml|--maxfail|-n|--numprocesses)"
     "(?:=\\S*| (?!-)\\S+)?(?= |$)| (?:--cov-\\w+|--no-cov\\S*|-x|--exitfirst|--failfast)(?= |$)",
     ""},
};

#define PYTEST                                                                                   \
    UW_PYPI_PYTEST "(?: (?:-[vqsl]+|-r\\w+|-[mkWpco] ?" WORD "|"                                 \
                   "--(?:doctest|strict|ignore|deselect|tb|durations|verbose|showlocals|import-" \
                   "mode|color)[\\w-]*(?:=" WORD ")?|(?!-)" WORD "))*"
#define OTHERS                                                           \
    "python (?:-m unittest|-m django test|(?:[\\w./]*/)?(?:manage\\.py " \
    "test|run_?tests\\.py))(?: " WORD ")*"

static char *replace(const char *text, const char *pattern, const char *replacement)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    return g_regex_replace(regex, text, -1, 0, replacement, 0, NULL) ?: g_strdup("");
}

static bool matches(const char *pattern, const char *text)
{
    return g_regex_match_simple(pattern, text, G_REGEX_RAW, 0);
}

static char *plain_form(const char *line)
{
    char *command = replace(line, "\\s+", " ");
    for (size_t i = 0; i < G_N_ELEMENTS(rewrites); i++) {
        g_autofree char *old = g_strstrip(command);
        g_autofree char *new = replace(old, rewrites[i].pattern, rewrites[i].replacement);
        command = replace(new, " +", " ");
    }
    return g_strstrip(command);
}

static GStrv lines_of(const char *text)
{
    g_autofree char *joined = replace(text ?: "", CONTINUED, " ");
    return g_strsplit_set(joined, "\r\n", -1);
}

/* The one line that runs tests. Any other must be of no consequence to it. */
static char *only_runner(const char *text)
{
    g_auto(GStrv) lines = lines_of(text);
    g_autofree char *found = NULL;
    for (char **line = lines; *line != NULL; line++) {
        g_autofree char *command = plain_form(*line);
        if (matches("^(?:$|#|echo |(?:python -m )?(?:pip install -e \\.$|(?:coverage "
                    "(?!run)|flake8|ruff|mypy|black|isort)\\b))",
                    command))
            continue;
        if (found != NULL || !matches("^(?:" PYTEST "|" OTHERS ")$", command))
            return NULL;
        found = g_steal_pointer(&command);
    }
    return g_steal_pointer(&found);
}

/* Warnings and coverage change no result that Upwright should judge. NULL if a value is not plain.
 */
static char *variables_of(const char *setenv)
{
    g_auto(GStrv) lines = lines_of(setenv);
    g_autoptr(GString) variables = g_string_new(NULL);
    for (char **line = lines; *line != NULL; line++) {
        g_autofree char *rooted = replace(g_strstrip(*line), "\\{toxinidir\\}", ".");
        g_autofree char *pair = replace(rooted, "^(\\w+) *= *", "\\1=");
        if (matches("^(?:$|COVERAGE_|PYTHONWARNINGS=|PIP_)", pair))
            continue;
        if (!matches("^[A-Za-z_]\\w*=(?:" WORD ")?$", pair))
            return NULL;
        g_string_append_printf(variables, "%s ", pair);
    }
    return g_strdup(variables->str);
}

static char *from_tox(UwTree *tree, const UwWorkspace *workspace)
{
    g_autofree char *text = uw_pypi_text_in(tree, workspace->path, "tox.ini");
    g_autoptr(GBytes) bytes = uw_text_bytes(text);
    g_autoptr(UwDocument) document = uw_pypi_ini_read(bytes, NULL);
    const UwNode *section = document != NULL ? uw_node_get(document->root, "testenv") : NULL;
    for (const char *const *key = UW_STRV("changedir", "change_dir", "commands_pre"); *key; key++)
        if (uw_node_get(section, *key) != NULL)
            return NULL;
    g_autofree char *command = only_runner(uw_node_get_text(section, "commands"));
    g_autofree char *variables =
        variables_of(uw_node_get_text(section, "setenv") ?: uw_node_get_text(section, "set_env"));
    return command != NULL && variables != NULL ? g_strconcat(variables, command, NULL) : NULL;
}

/* A target with prerequisites, or a Makefile that exports variables, needs make itself. */
static char *from_makefile(UwTree *tree, const UwWorkspace *workspace)
{
    g_autofree char *text = uw_pypi_text_in(tree, workspace->path, "Makefile");
    g_autofree char *joined = replace(text, CONTINUED, " ");
    g_auto(GStrv) parts = g_regex_split_simple(
        "(?m)^tests?:[ \\t]*(?:#.*)?\\R((?:(?:[\\t#].*)?(?:\\R|\\z))*+)", joined, G_REGEX_RAW, 0);
    return g_strv_length(parts) > 1 && !matches("(?m)^export\\b", text) ? only_runner(parts[1])
                                                                        : NULL;
}

char *uw_pypi_test_recipe(UwTree *tree, const UwWorkspace *workspace)
{
    return from_tox(tree, workspace) ?: from_makefile(tree, workspace);
}
