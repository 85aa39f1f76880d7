#include "notice/notes/headings.h"

#include <stdlib.h>
#include <string.h>

#define MAX_VERSION_BYTES 64
#define MAX_DATED_BYTES 1024

static char *complete(const UwVersioning *versioning, const char *numbers)
{
    g_autoptr(GString) version = g_string_new("v");
    g_string_append(version, numbers);
    while (g_str_has_suffix(version->str, ".x") || g_str_has_suffix(version->str, ".X"))
        g_string_truncate(version, version->len - 2);
    for (int zeros = 0; zeros <= 2; zeros++, g_string_append(version, ".0"))
        if (versioning->is_valid(version->str + 1))
            return g_strdup(version->str + 1);
        else if (versioning->is_valid(version->str))
            return g_strdup(version->str);
    return NULL;
}

char *uw_word_version(const UwVersioning *versioning, const UwWord *word)
{
    if (word->length > MAX_VERSION_BYTES)
        return NULL;
    g_autofree char *text = g_strndup(word->text, word->length);
    const char *at = text + word->length;
    while (at > text && at[-1] != '@' && (at[-1] != '/' || *at != 'v'))
        at--;
    bool has_v = g_ascii_tolower(*at) == 'v';
    if (!g_ascii_isdigit(at[has_v]) || (!has_v && strchr(at, '.') == NULL))
        return NULL;
    return complete(versioning, at + has_v);
}

static size_t skip_to_version(const GArray *words)
{
    size_t at = 0;
    while (at < words->len && uw_word_is(uw_words_at(words, at), "#|-|+|=*|version|release|<*"))
        at++;
    return at;
}

static bool is_origin(const GArray *words, size_t at)
{
    size_t before = at - 1 - uw_word_is(uw_words_at(words, at - 1), "version");
    bool is_named = !uw_word_is(uw_words_at(words, before), "to|" UW_ARROWS);
    return uw_word_is(uw_words_at(words, before), "from") ||
           (is_named && uw_word_is(uw_words_at(words, before - 1), "from")) ||
           uw_word_is(uw_words_at(words, at + 1), "to|" UW_ARROWS);
}

char *uw_heading_version(const UwVersioning *versioning, const GArray *words, bool leads)
{
    size_t end = leads ? skip_to_version(words) + 1 : words->len;
    for (size_t i = 0; i < end; i++) {
        char *version =
            is_origin(words, i) ? NULL : uw_word_version(versioning, uw_words_at(words, i));
        if (version != NULL)
            return version;
    }
    return NULL;
}

char *uw_title_version(const UwVersioning *versioning, const GArray *words)
{
    char *version = uw_heading_version(versioning, words, false);
    bool is_guide = uw_words_have(words, "upgrad*|migrat*|version");
    for (size_t i = 0; version == NULL && is_guide && i < words->len; i++) {
        const UwWord *word = uw_words_at(words, i);
        g_autofree char *text = word->length <= 2 ? g_strndup(word->text, word->length) : NULL;
        /* A first one numbers the heading. */
        if (text != NULL && i > 0 && text[strspn(text, "0123456789")] == '\0' &&
            !is_origin(words, i) && !uw_word_is(uw_words_at(words, i - 1), "step"))
            version = complete(versioning, text);
    }
    return version;
}

char *uw_line_version(const UwVersioning *versioning, const GArray *words)
{
    size_t at = skip_to_version(words);
    const UwWord *word = uw_words_at(words, at), *next = uw_words_at(words, at + 1);
    bool is_dependency = memchr(word->text, '@', word->length) != NULL ||
                         memchr(word->text, '/', word->length) != NULL;
    if (is_dependency || (next->kind != UW_WORD_MARK && !next->starts_line &&
                          g_ascii_islower(next->text[0]) && !uw_word_is(next, "released")))
        return NULL;
    return uw_word_version(versioning, word);
}

static int month_of(const char *name)
{
    static const char months[] = "janfebmaraprmayjunjulaugsepoctnovdec";
    for (size_t i = 0; i < 12; i++)
        if (g_ascii_strncasecmp(name, months + 3 * i, 3) == 0)
            return (int)i + 1;
    return (int)strtol(name, NULL, 10);
}

#define YEAR "(?<y>(?:19|20)\\d\\d)"
#define MONTH "(?<m>(?:jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)[a-z]*)\\.?"
#define DAY "(?<d>\\d\\d?)(?:st|nd|rd|th)?"

char *uw_heading_date(const char *text)
{
    static GRegex *pattern;
    if (g_once_init_enter(&pattern))
        g_once_init_leave(&pattern,
                          g_regex_new("(?<![a-z0-9])(?:" YEAR "[-/](?<m>\\d\\d?)[-/]" DAY "|" YEAR
                                      "[- ]" MONTH "[- ]" DAY "|" MONTH " +" DAY ",? +" YEAR "|" DAY
                                      "[- ](?:of )?" MONTH ",?[- ]" YEAR ")(?!\\d)",
                                      G_REGEX_RAW | G_REGEX_CASELESS | G_REGEX_DUPNAMES, 0, NULL));
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match_full(pattern, text, (gssize)strnlen(text, MAX_DATED_BYTES), 0, 0, &match,
                            NULL))
        return NULL;
    g_autofree char *year = g_match_info_fetch_named(match, "y");
    g_autofree char *month = g_match_info_fetch_named(match, "m");
    g_autofree char *day = g_match_info_fetch_named(match, "d");
    int y = (int)strtol(year, NULL, 10), m = month_of(month), d = (int)strtol(day, NULL, 10);
    return g_date_valid_dmy((GDateDay)d, m, (GDateYear)y) ? g_strdup_printf("%d-%02d-%02d", y, m, d)
                                                          : NULL;
}

char *uw_heading_anchor(const char *text)
{
    GString *anchor = g_string_new(NULL);
    for (const char *c = text; *c != '\0'; c++)
        if (*c == ']' && c[1] == '(')
            c += strcspn(c, ")") - 1;
        else if (g_ascii_isalnum(*c) || *c == '-' || *c == '_' || *c == ' ')
            g_string_append_c(anchor, *c == ' ' ? '-' : g_ascii_tolower(*c));
    return g_string_free(anchor, false);
}
