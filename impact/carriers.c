#include "impact/carriers.h"

#include "impact/pair.h"

#include <string.h>

static GPtrArray *find_users(const UwSearch *search)
{
    g_autoptr(GPtrArray) carriers = uw_strings_new();
    search->ecosystem->language->find_carriers(search->code->tree, search->inventory, search->move,
                                               carriers);
    GPtrArray *paths = g_ptr_array_new();
    UW_EACH (char, path, carriers->len > 0 ? search->code->paths : NULL) {
        bool is_source = false;
        g_autoptr(GBytes) text = uw_code_read(search->code, path, &is_source);
        if (text != NULL && uw_code_mentions(search->code, text, carriers))
            g_ptr_array_add(paths, path);
    }
    return paths;
}

/* Each ".member" that breaks, to its rule. */
static GHashTable *broken_members(UwDiff *diff)
{
    g_autoptr(GArray) differences = g_array_new(false, false, sizeof(UwDifference));
    g_autoptr(UwGaps) unseen = uw_gaps_new(); /* what is not seen has no name to look for */
    uw_diff_everything(diff, differences, unseen);
    GHashTable *broken = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned i = 0; i < differences->len; i++) {
        const UwRule *rule = g_array_index(differences, UwDifference, i).rule;
        char *member = strrchr(rule->symbol, '.');
        if (member != NULL && rule->severity == UW_SEVERITY_BREAKING &&
            !g_hash_table_contains(broken, member))
            g_hash_table_insert(broken, member, (void *)rule);
    }
    return broken;
}

static const UwRule *find_member(GBytes *bytes, GHashTable *broken)
{
    g_autofree char *text = uw_text_dup(bytes);
    const UwRule *rule = NULL;
    for (char *dot = text; rule == NULL && (dot = strchr(dot, '.')) != NULL; dot++) {
        char *end = dot + 1;
        while (uw_code_is_letter(*end))
            end++;
        const char after = *end;
        *end = '\0';
        rule = g_hash_table_lookup(broken, dot);
        *end = after;
    }
    return rule;
}

void uw_carriers_check(const UwSearch *search)
{
    if (search->ecosystem->language->find_carriers == NULL)
        return;
    g_autoptr(GPtrArray) paths = find_users(search);
    g_autoptr(UwPair) pair = paths->len > 0 ? uw_pair_new(search) : NULL;
    if (pair == NULL || !uw_pair_read(pair, UW_STRV("*")))
        return;
    g_autoptr(GHashTable) broken = broken_members(&pair->diff);
    UW_EACH (const char, path, g_hash_table_size(broken) > 0 ? paths : NULL) {
        bool is_source = false;
        g_autoptr(GBytes) text = uw_code_read(search->code, path, &is_source);
        const UwRule *rule = text != NULL ? find_member(text, broken) : NULL;
        if (rule != NULL)
            uw_gaps_add(search->finding->doubts, path,
                        "it may get values of `%s` from another dependency, and %s",
                        search->move->name, rule->message);
    }
}
