#include "ecosystems/npm/globs.h"

#include "core/base/path.h"

#include <string.h>

#define MOST_EXPANSIONS 256
#define LONGEST_PATTERN 4096

/* Each table goes from the folders that stand before a pattern's first wildcard to the patterns.
 * A folder is tried only against those above it, so thousands of members stay cheap. */
struct UwNpmGlobs {
    GHashTable *included, *excluded;
};

static void add_pattern(GHashTable *table, const char *pattern)
{
    char *clean = uw_path_join(".", pattern);
    if (clean == NULL)
        return;
    size_t plain = strcspn(clean, "*?[\\");
    while (clean[plain] != '\0' && clean[plain] != '/' && plain > 0)
        plain--;
    g_autofree char *head = g_strndup(clean, plain);
    GPtrArray *patterns = g_hash_table_lookup(table, head);
    if (patterns == NULL) {
        patterns = uw_strings_new();
        g_hash_table_insert(table, g_steal_pointer(&head), patterns);
    }
    g_ptr_array_add(patterns, clean);
}

/* Adds `{a,b}` as `a` and `b`, innermost first. */
static void add_expanded(GHashTable *table, const char *pattern)
{
    g_autoptr(GPtrArray) queue = uw_strings_new();
    g_ptr_array_add(queue, g_strdup(pattern));
    UW_EACH (const char, text, queue) {
        const char *close = strchr(text, '}');
        const char *open = close != NULL ? memrchr(text, '{', (size_t)(close - text)) : NULL;
        if (open == NULL || queue->len > MOST_EXPANSIONS) {
            add_pattern(table, text);
            continue;
        }
        for (const char *choice = open + 1; choice <= close; choice += strcspn(choice, ",}") + 1)
            g_ptr_array_add(queue, g_strdup_printf("%.*s%.*s%s", (int)(open - text), text,
                                                   (int)strcspn(choice, ",}"), choice, close + 1));
    }
}

static GHashTable *new_table(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                 (GDestroyNotify)g_ptr_array_unref);
}

UwNpmGlobs *uw_npm_globs_new(const UwNode *patterns)
{
    UwNpmGlobs *globs = g_new(UwNpmGlobs, 1);
    *globs = (UwNpmGlobs){new_table(), new_table()};
    UW_NODE_EACH (node, patterns) {
        const char *pattern = uw_node_text(node);
        if (pattern != NULL && strlen(pattern) <= LONGEST_PATTERN)
            add_expanded(*pattern == '!' ? globs->excluded : globs->included,
                         pattern + (*pattern == '!'));
    }
    return globs;
}

static bool table_matches(GHashTable *table, const char *folder)
{
    size_t length = strlen(folder);
    for (size_t end = 0; end <= length && g_hash_table_size(table) > 0; end++) {
        if (end > 0 && end < length && folder[end] != '/')
            continue;
        g_autofree char *head = g_strndup(folder, end);
        const GPtrArray *patterns = g_hash_table_lookup(table, head);
        UW_EACH (const char, pattern, patterns)
            if (uw_path_matches(pattern, folder))
                return true;
    }
    return false;
}

bool uw_npm_globs_match(const UwNpmGlobs *globs, const char *folder)
{
    return table_matches(globs->included, folder) && !table_matches(globs->excluded, folder);
}

void uw_npm_globs_free(UwNpmGlobs *globs)
{
    g_hash_table_unref(globs->included);
    g_hash_table_unref(globs->excluded);
    g_free(globs);
}
