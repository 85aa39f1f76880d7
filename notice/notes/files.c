#include "notice/notes/files.h"

#include "core/base/path.h"
#include "notice/notes/blocks.h"
#include "notice/notes/headings.h"

#include <string.h>

#define LOGS "changelog*|changes|history|news|releases|releasenotes|whatsnew"
#define GUIDES "migrat*|upgrad*|breaking"
#define FOREIGN                                                                                \
    "node_modules|vendor|third_party|test|tests|testdata|fixtures|__fixtures__|spec|example*|" \
    "i18n|locale*|translation*|versioned_docs|templates|zh*|ja|ko|fr|de|es|ru|pt|pt-br|.*|blog"

static bool is(const char *text, size_t length, const char *choices)
{
    return uw_word_is(&(UwWord){.text = text, .length = length}, choices);
}

/* The name without its extension, with spaces between its words. Dots stay in numbers. */
static char *spell_out(const char *path)
{
    char *name = g_strdelimit(g_strdup(uw_path_name(path)), "-_", ' ');
    if (strrchr(name, '.') != NULL)
        *strrchr(name, '.') = '\0';
    for (char *c = name; *c != '\0'; c++)
        if (*c == '.' && !g_ascii_isdigit(c[1]) && c[1] != 'x')
            *c = ' ';
    return name;
}

static UwNotesRole role_of(const char *name)
{
    g_autofree char *spaced = g_strdelimit(g_strdup(name), "-_", ' ');
    g_autoptr(GArray) words = uw_words_read(spaced, (UwSpan){0, strlen(spaced)});
    if (uw_words_have(words, "template|zh|cn|ja|ko|fr|de|es|ru|pt"))
        return UW_NOTES_NONE;
    if (uw_words_have(words, GUIDES))
        return UW_NOTES_GUIDE;
    return uw_words_have(words, LOGS) ||
                   (uw_words_have(words, "release|change") && uw_words_have(words, "notes|log"))
               ? UW_NOTES_LOG
               : UW_NOTES_NONE;
}

UwNotesRole uw_notes_role(const char *path)
{
    if (uw_format_of(path) == UW_FORMAT_NONE)
        return UW_NOTES_NONE;
    g_autofree char *name = spell_out(path);
    UwNotesRole role = role_of(name);
    bool is_numbered = g_ascii_isdigit(name[*name == 'v']) && (*name == 'v' || strchr(name, '.'));
    if (role != UW_NOTES_NONE || !is_numbered)
        return role;
    /* "docs/releases/2.0.md" */
    g_autofree char *folder = g_path_get_dirname(path);
    const char *parent = uw_path_name(folder);
    return is(parent, strlen(parent), "release") ? UW_NOTES_LOG : role_of(parent);
}

bool uw_notes_is_file(const char *path)
{
    if (uw_notes_role(path) == UW_NOTES_NONE)
        return false;
    for (const char *slash = NULL; (slash = strchr(path, '/')) != NULL; path = slash + 1)
        if (is(path, (size_t)(slash - path), FOREIGN))
            return false;
    return true;
}

char *uw_notes_path_version(const UwVersioning *versioning, const char *path)
{
    g_autofree char *name = spell_out(path);
    /* "migration-guide-5-0" */
    for (char *c = name + (*name != '\0'); *c != '\0'; c++)
        if (*c == ' ' && g_ascii_isdigit(c[-1]) && g_ascii_isdigit(c[1]))
            *c = '.';
    g_autoptr(GArray) words = uw_words_read(name, (UwSpan){0, strlen(name)});
    return uw_title_version(versioning, words);
}

bool uw_notes_range_has(const UwNotesRange *range, const char *version)
{
    return (range->from == NULL || range->versioning->compare(range->from, version) < 0) &&
           (range->to == NULL || range->versioning->compare(version, range->to) <= 0);
}
