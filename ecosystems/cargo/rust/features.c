#include "ecosystems/cargo/rust/features.h"

#include "ecosystems/cargo/rust/syntax.h"

#include <string.h>

char *uw_rust_library_name(const UwNode *manifest)
{
    const char *name = uw_node_text(uw_node_at(manifest, "lib", "name"));
    name = name != NULL ? name : uw_node_text(uw_node_at(manifest, "package", "name"));
    return name != NULL ? g_strdelimit(g_strdup(name), "-", '_') : NULL;
}

static void add_tables(const UwNode *owner, GPtrArray *entries)
{
    UW_NODE_EACH (table, owner)
        if (table->key != NULL && g_str_has_suffix(table->key, "dependencies"))
            UW_NODE_EACH (entry, uw_node_is(table, UW_NODE_MAP) ? table : NULL)
                g_ptr_array_add(entries, (void *)entry);
}

void uw_rust_dependencies(const UwNode *manifest, GPtrArray *entries)
{
    add_tables(manifest, entries);
    UW_NODE_EACH (target, uw_node_get(manifest, "target"))
        add_tables(target, entries);
}

bool uw_rust_same_name(const char *a, const char *b)
{
    for (; *a != '\0'; a++, b++)
        if ((*a == '-' ? '_' : *a) != (*b == '-' ? '_' : *b))
            return false;
    return *b == '\0';
}

GPtrArray *uw_rust_features(const UwNode *manifest)
{
    GPtrArray *names = g_ptr_array_new();
    g_autoptr(GHashTable) hidden = g_hash_table_new(g_str_hash, g_str_equal);
    UW_NODE_EACH (feature, uw_node_get(manifest, "features")) {
        if (feature->key != NULL)
            g_ptr_array_add(names, (void *)feature->key);
        UW_NODE_EACH (part, feature)
            if (part->text != NULL && g_str_has_prefix(part->text, "dep:"))
                g_hash_table_add(hidden, (void *)(part->text + strlen("dep:")));
    }
    g_autoptr(GPtrArray) entries = g_ptr_array_new();
    uw_rust_dependencies(manifest, entries);
    UW_EACH (const UwNode, entry, entries)
        if (uw_node_is_true(uw_node_get(entry, "optional")) &&
            !g_hash_table_contains(hidden, entry->key))
            g_ptr_array_add(names, (void *)entry->key);
    return names;
}

GHashTable *uw_rust_enable(const UwNode *manifest, const char *const *asked)
{
    GHashTable *enabled = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) table = uw_node_index(uw_node_get(manifest, "features"));
    g_autoptr(GPtrArray) pending =
        g_strv_contains(asked, "*") ? uw_rust_features(manifest) : g_ptr_array_new();
    for (const char *const *name = asked; *name != NULL; name++)
        g_ptr_array_add(pending, (void *)*name);
    UW_EACH (const char, name, pending) {
        size_t length = strcspn(name, "?/");
        if (!g_hash_table_add(enabled, g_strdup(name)))
            continue;
        g_autofree char *own = g_strndup(name, length);
        if (name[length] == '/' && !g_hash_table_add(enabled, g_strdup(own)))
            continue;
        UW_NODE_EACH (part, name[length] != '?' ? g_hash_table_lookup(table, own) : NULL)
            if (part->text != NULL)
                g_ptr_array_add(pending, (void *)part->text);
    }
    return enabled;
}

typedef struct {
    const char *at;
    GHashTable *enabled;
    const char *feature;
} Condition;

static UwCfg judge(Condition *condition, unsigned depth);

static UwCfg judge_list(Condition *condition, const char *word, unsigned depth)
{
    bool is_any = strcmp(word, "any") == 0;
    UwCfg result = is_any ? UW_CFG_NEVER : UW_CFG_ON;
    for (const char *last = NULL; last != condition->at;) {
        last = condition->at += strspn(condition->at, " \t\r\n,");
        UwCfg part =
            uw_rust_is_letter(*last) || *last == '$' ? judge(condition, depth + 1) : result;
        result = is_any ? MIN(result, part) : MAX(result, part);
    }
    if (*condition->at != ')')
        return UW_CFG_MAYBE;
    condition->at++;
    if (strcmp(word, "not") != 0 || result == UW_CFG_MAYBE)
        return result;
    return result == UW_CFG_ON ? UW_CFG_NEVER : UW_CFG_ON;
}

static UwCfg judge(Condition *condition, unsigned depth)
{
    const char *start = condition->at += strspn(condition->at, " \t\r\n");
    while (uw_rust_is_letter(*condition->at) || *condition->at == '$')
        condition->at++;
    g_autofree char *word = g_strndup(start, condition->at - start);
    condition->at += strspn(condition->at, " \t\r\n=");
    if (*condition->at == '(' && depth < UW_RUST_SEGMENT_LIMIT) {
        condition->at++;
        return judge_list(condition, word, depth);
    }
    if (*condition->at != '"')
        return g_strv_contains(UW_STRV("test", "doc", "docsrs", "doctest", "loom", "miri"), word)
                   ? UW_CFG_NEVER
                   : UW_CFG_MAYBE;
    size_t length = strcspn(++condition->at, "\"");
    g_autofree char *value = g_strndup(condition->at, length);
    condition->at += length + (condition->at[length] == '"');
    if (strcmp(word, "feature") != 0)
        return UW_CFG_MAYBE;
    if (g_hash_table_contains(condition->enabled, value))
        return g_hash_table_contains(condition->enabled, "*") ? UW_CFG_MAYBE : UW_CFG_ON;
    condition->feature = condition->feature != NULL ? condition->feature : g_intern_string(value);
    return UW_CFG_OFF;
}

UwCfg uw_rust_cfg(const char *text, GHashTable *enabled, const char **feature)
{
    Condition condition = {text, enabled};
    UwCfg result = judge(&condition, 0);
    if (result == UW_CFG_OFF)
        *feature = condition.feature;
    return result;
}
