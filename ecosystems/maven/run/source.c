/* What a file is to the checks, and the tokens of Java and Kotlin. */
#include "core/base/path.h"
#include "core/lexicon.h"
#include "ecosystems/maven/resolved.h"
#include "ecosystems/maven/run/checks.h"

#include <string.h>

/* The groups, in order: a comment, a literal, a name, punctuation, and anything else. */
#define TOKEN                                                                                      \
    "(//[^\\n]*+|/\\*(?:[^*]++|\\*(?!/))*+\\*/)|"                                                  \
    "(\"\"\"(?:[^\"]++|\"(?!\"\"))*+\"{3,}|\"(?:[^\"\\\\\\n]++|\\\\.)*+\"|'(?:[^'\\\\\\n]++|\\\\." \
    ")*+'|"                                                                                        \
    "\\d[\\w.]*+|(?:true|false|null|assert\\w*+|fail|verify\\w*+|should\\w*+|is[A-Z]\\w*+)\\b)|"   \
    "([\\w$\\x80-\\xff]++)|([(){}\\[\\];,.])|(\\S)"

/* The first row that matches decides. */
static const struct {
    const char *glob;
    UwRole role;
} roles[] = {
    {"**/" UW_MAVEN_RESOLVED, UW_ROLE_EXEMPT},
    {"**/*.gradle.kts", UW_ROLE_EXEMPT},
    {"**/junit-platform.properties", UW_ROLE_SETTINGS},
    {"**/testng*.xml", UW_ROLE_SETTINGS},
    {"**/.mvn/jvm.config", UW_ROLE_SETTINGS},
    {"**/src/*[tT]est*/resources/**", UW_ROLE_EXPECTATION},
};

static bool is_code(const char *path)
{
    return g_strv_contains(UW_STRV(".java", ".kt", ".groovy", ".scala", ".clj", ".aj"),
                           strrchr(path, '.') ?: "");
}

UwRole uw_jvm_role(const char *path)
{
    for (size_t i = 0; i < G_N_ELEMENTS(roles); i++)
        if (uw_path_matches(roles[i].glob, path))
            return roles[i].role;
    if (!is_code(path))
        return uw_role_by_rules(&(UwRoleRule){0}, path);
    return g_regex_match_simple("(^|/)src/\\w*[tT]est\\w*/|(^|/)tests?/|Tests?\\.\\w+$", path,
                                G_REGEX_RAW, 0)
               ? UW_ROLE_TEST
               : UW_ROLE_SOURCE;
}

static int matched_group(const GMatchInfo *match, int *start, int *end)
{
    const int group = g_match_info_get_match_count(match) - 1;
    g_match_info_fetch_pos(match, group, start, end);
    return group;
}

/* The tracer proves a line as a whole, so no token has to start a statement. */
GArray *uw_jvm_tokens(const char *path, GBytes *text, GError **error)
{
    static const UwTokenKind kinds[] = {
        [2] = UW_TOKEN_VALUE, UW_TOKEN_NAME, UW_TOKEN_PUNCTUATION, UW_TOKEN_OTHER};
    if (!g_str_has_suffix(path, ".java") && !g_str_has_suffix(path, ".kt"))
        return uw_fail_null(error, UW_ERROR_UNSUPPORTED, NULL, "it is neither Java nor Kotlin");
    g_autofree char *code = uw_text_dup(text);
    g_autoptr(UwLines) lines = uw_lines_new(text);
    g_autoptr(GRegex) pattern = g_regex_new(TOKEN, G_REGEX_RAW, 0, NULL);
    g_autoptr(GArray) tokens = g_array_new(false, false, sizeof(UwToken));
    g_autoptr(GMatchInfo) match = NULL;
    g_autoptr(GError) failure = NULL;
    unsigned import_line = 0;
    for (g_regex_match_full(pattern, code, (gssize)g_bytes_get_size(text),
                            (int)uw_text_mark_length(text), 0, &match, &failure);
         g_match_info_matches(match); g_match_info_next(match, &failure)) {
        int start = 0, end = 0;
        const int group = matched_group(match, &start, &end);
        const unsigned line = uw_lines_number(lines, start);
        if (g_str_has_prefix(code + start, "import "))
            import_line = line;
        /* A package is one token, so that `java` or `util` elsewhere is no use of the import. */
        UwToken *last = tokens->len > 0 ? &g_array_index(tokens, UwToken, tokens->len - 1) : NULL;
        if (line == import_line && last != NULL && last->span.end == (size_t)start &&
            (code[start] == '.' || code[end] == '.')) {
            last->span.end = end;
            continue;
        }
        const UwToken token = {{start, end}, line, kinds[group], line == import_line};
        if (group > 1)
            g_array_append_val(tokens, token);
        if (code[start] == ';')
            import_line = 0;
    }
    if (failure != NULL)
        return uw_fail_null(error, UW_ERROR_LIMIT, NULL, "a comment or a string is too long");
    return g_steal_pointer(&tokens);
}
