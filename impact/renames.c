#include "impact/renames.h"

#include "notice/notes.h"

#include <string.h>

#define CHAIN_LIMIT 8

typedef struct {
    UwDiff *diff;
    const UwValue *value;
    const UwRenameQuery *query;
    GPtrArray *successors; /* names that the target defines */
    const UwRename *first; /* the first note that is about the member */
    const UwRename *proof; /* the one that leads to the first successor */
    GHashTable *seen;
} Search;

static const char *last_part(const char *name)
{
    const char *dot = strrchr(name, '.');
    return dot != NULL ? dot + 1 : name;
}

/* Whether `word` is the part of `name` before its last, but for letter case and punctuation. */
static bool is_qualifier(const char *name, const char *word)
{
    const char *end = last_part(name) - 1, *start = end;
    while (start > name && start[-1] != '.')
        start--;
    for (; start < end || *word != '\0'; word++)
        if (*word == '\0' ||
            (g_ascii_isalnum(*word) &&
             (start == end || g_ascii_tolower(*start++) != g_ascii_tolower(*word))))
            return false;
    return true;
}

/* "Client.get" says nothing of any other `get`. */
static bool fits_owner(const Search *search, const char *name)
{
    if (strchr(name, '.') == NULL)
        return true;
    g_autoptr(GString) plain = g_string_new(name);
    g_string_replace(plain, ".prototype.", ".", 1);
    const char *package = strrchr(search->diff->import_name, '/');
    package = package != NULL ? package + 1 : search->diff->import_name;
    return is_qualifier(plain->str, search->query->owner) ||
           is_qualifier(plain->str,
                        search->value->is_module ? package : last_part(search->value->label));
}

static bool is_in_range(const UwDiff *diff, const UwRename *rename)
{
    const UwVersioning *versioning = diff->ecosystem->versioning;
    return rename->version == NULL || (versioning->compare(diff->from, rename->version) < 0 &&
                                       versioning->compare(rename->version, diff->to) <= 0);
}

static bool is_name(const char *text)
{
    for (const char *c = text; *c != '\0'; c++)
        if (!g_ascii_isalnum(*c) && *c != '_' && *c != '$')
            return false;
    return *text != '\0' && !g_ascii_isdigit(*text);
}

/* One release may rename what an earlier one renamed. `start` is the note that began the chain. */
static void follow(Search *search, const char *name, const UwRename *start, unsigned depth)
{
    UW_EACH (const UwRename, rename, search->diff->renames) {
        const char *next = last_part(rename->new_name);
        if (strcmp(last_part(rename->old_name), name) != 0 || !is_name(next) ||
            !is_in_range(search->diff, rename) || !fits_owner(search, rename->old_name) ||
            !fits_owner(search, rename->new_name) || !g_hash_table_add(search->seen, (void *)next))
            continue;
        search->first = search->first != NULL ? search->first : rename;
        if (uw_view_find(search->value->new, search->query->role, next).view != NULL) {
            g_ptr_array_add(search->successors, (void *)next);
            search->proof = search->proof != NULL ? search->proof : start != NULL ? start : rename;
        } else if (depth < CHAIN_LIMIT) {
            follow(search, next, start != NULL ? start : rename, depth + 1);
        }
    }
}

void uw_renames_apply(UwDiff *diff, const UwValue *value, const UwRenameQuery *query, UwRule *rule)
{
    g_autoptr(GPtrArray) successors = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    Search search = {diff, value, query, successors, .seen = seen};
    follow(&search, query->name, NULL, 0);
    if (search.first == NULL)
        return;
    rule->quote = uw_quote_copy(search.proof != NULL ? &search.proof->quote : &search.first->quote);
    if (successors->len == 0) {
        rule->declined = g_strdup_printf("%s does not define `%s` there", diff->to,
                                         last_part(search.first->new_name));
    } else if (successors->len > 1) {
        g_autofree char *names = uw_strings_join(successors, "` and `");
        rule->declined = g_strdup_printf("the notes name both `%s`", names);
        rule->needs_choice = true;
    } else {
        rule->replacement = g_strdup(successors->pdata[0]);
        if (rule->kind == UW_RULE_UNDECLARED)
            rule->declined = g_strdup_printf("%s may still have `%s`", diff->to, query->name);
    }
}
