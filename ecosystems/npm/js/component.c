#include "ecosystems/npm/js/component.h"

#include <string.h>

bool uw_js_is_component(const char *path)
{
    return uw_js_has_suffix(path, UW_STRV(".vue", ".svelte", ".astro"));
}

/* Calls `found` with the first two groups of each match. */
static void each_match(GRegex **compiled, const char *pattern, GBytes *text,
                       void (*found)(UwSpan, UwSpan, void *), void *data)
{
    if (g_once_init_enter(compiled))
        g_once_init_leave(
            compiled,
            g_regex_new(pattern, G_REGEX_RAW | G_REGEX_DOTALL | G_REGEX_CASELESS, 0, NULL));
    size_t size = 0;
    const char *bytes = g_bytes_get_data(text, &size);
    g_autoptr(GMatchInfo) match = NULL;
    g_regex_match_full(*compiled, size > 0 ? bytes : "", (gssize)size, 0, 0, &match, NULL);
    for (; g_match_info_matches(match); g_match_info_next(match, NULL)) {
        int at[4] = {-1, -1, -1, -1};
        g_match_info_fetch_pos(match, 1, &at[0], &at[1]);
        g_match_info_fetch_pos(match, 2, &at[2], &at[3]);
        if (at[2] >= 0)
            found((UwSpan){at[0], at[1]}, (UwSpan){at[2], at[3]}, data);
    }
}

typedef struct {
    const char *text;
    char *scripts;
    bool has_jsx;
} Split;

static void keep_script(UwSpan attributes, UwSpan body, void *data)
{
    Split *split = data;
    g_autofree char *tag =
        g_strndup(split->text + attributes.start, attributes.end - attributes.start);
    if (strstr(tag, "json") != NULL || strstr(tag, "importmap") != NULL)
        return;
    split->has_jsx |= strstr(tag, "tsx") != NULL || strstr(tag, "jsx") != NULL;
    memcpy(split->scripts + body.start, split->text + body.start, body.end - body.start);
    split->scripts[body.start - 1] = split->scripts[body.start - 1] == '\n' ? '\n' : ';';
}

GBytes *uw_js_component_scripts(const char *path, GBytes *text, bool *has_jsx)
{
    size_t size = 0;
    Split split = {g_bytes_get_data(text, &size)};
    split.scripts = g_malloc(size + 1);
    for (size_t i = 0; i < size; i++)
        split.scripts[i] = split.text[i] == '\n' ? '\n' : ' ';
    static GRegex *script, *front_matter;
    each_match(&script,
               "<!--.*?(?:-->|\\z)|<script(?=[\\s>])((?:[^>\"']++|\"[^\"]*+\"|'[^']*+')*+)(?<!/)>"
               "((?:[^<]++|<(?!/script))*+)",
               text, keep_script, &split);
    if (g_str_has_suffix(path, ".astro"))
        each_match(&front_matter, "\\A(?:\\xef\\xbb\\xbf)?\\s*()---(.*?\\n)[ \\t]*---", text,
                   keep_script, &split);
    *has_jsx = split.has_jsx;
    return g_bytes_new_take(split.scripts, size);
}

/* `el-button`, `ElButton` and `$elButton` are one name to markup. The caller owns it. */
static char *plain_name(const char *name, size_t length)
{
    GString *plain = g_string_sized_new(length);
    for (size_t i = 0; i < length; i++)
        if (name[i] != '-' && name[i] != '$')
            g_string_append_c(plain, g_ascii_tolower(name[i]));
    return g_string_free(plain, false);
}

typedef struct {
    UwJsCode at;
    const char *markup;
    GHashTable *words;
} Markup;

static void note_word(UwSpan quote, UwSpan word, void *data)
{
    const Markup *markup = data;
    const char *start = markup->markup + word.start;
    g_autofree char *text = g_strndup(start, word.end - word.start);
    if (quote.end > quote.start) {
        uw_graph_escape(uw_graph_add(markup->at.graph, (UwTerm){UW_TERM_IMPORT, .name = text,
                                                                .detail = "import", .span = word}));
        return;
    }
    g_hash_table_add(markup->words, plain_name(text, strlen(text)));
    g_auto(GStrv) parts = g_strsplit(text, "-", -1); /* it may be a subtraction */
    for (char **part = parts; parts[1] != NULL && *part != NULL; part++)
        g_hash_table_add(markup->words, plain_name(*part, strlen(*part)));
}

void uw_js_lower_markup(UwJsCode at)
{
    bool has_jsx = false;
    g_autoptr(GBytes) scripts = uw_js_component_scripts(at.graph->path, at.syntax->text, &has_jsx);
    size_t size = 0;
    const char *code = g_bytes_get_data(scripts, &size);
    char *rest = uw_text_dup(at.syntax->text);
    for (size_t i = 0; i < size; i++)
        rest[i] = code[i] == rest[i] ? ' ' : rest[i];
    g_autoptr(GBytes) text = g_bytes_new_take(rest, size);
    g_autoptr(GHashTable) words = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    static GRegex *word;
    each_match(&word,
               "(?|import\\s*\\(\\s*([\"'])([^\"']++)|()([\\w$\\x80-\\xff][-\\w$\\x80-\\xff]*+))",
               text, note_word, &(Markup){at, rest, words});
    UW_EACH (UwTerm, term, at.graph->terms) {
        bool is_variable = term->kind == UW_TERM_FIELD && term->role == UW_ROLE_VALUE &&
                           (term->of == at.scope || term->of->of == at.scope);
        g_autofree char *name = is_variable ? plain_name(term->name, strlen(term->name)) : NULL;
        if (name != NULL && g_hash_table_contains(words, name)) {
            term->flags |= UW_TERM_PINNED;
            uw_graph_escape(term);
        }
    }
    uw_graph_escape(uw_term_find(at.graph->exports, UW_ROLE_VALUE, "default"));
}
