/* Packages with no code of their own. A starter counts by what it brings in. A parent or a BOM
 * counts by what has moved, since it is not recorded which of them decided a version. */
#include "core/base/path.h"
#include "ecosystems/maven/resolved.h"
#include "ecosystems/maven/run/checks.h"

#include <string.h>

/* The keys are "NAME@VERSION". */
typedef struct {
    const UwJvmStore *store;
    UwReport *report;
    GHashTable *needs; /* each library to the set of those that it brings in; "" is the build */
    GHashTable *old;   /* the same for the baseline */
} Graph;

/* The libraries with code that a package stands for. */
typedef struct {
    unsigned all, reached, moved, moved_and_reached;
} Tally;

static GHashTable *needs_of(GHashTable *needs, const char *id)
{
    if (!g_hash_table_contains(needs, id))
        g_hash_table_insert(needs, g_strdup(id),
                            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL));
    return g_hash_table_lookup(needs, id);
}

static GHashTable *read_needs(const char *list)
{
    GHashTable *needs =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_hash_table_unref);
    g_autoptr(GBytes) text = uw_text_bytes(list);
    g_autoptr(GPtrArray) resolved = uw_maven_resolved_parse(text);
    needs_of(needs, "");
    UW_EACH (const UwMavenResolved, one, resolved) {
        g_autofree char *id = g_strconcat(one->name, "@", one->version, NULL);
        g_autofree char *parent = g_strjoin("@", one->parent, one->parent_version, NULL);
        needs_of(needs, id);
        g_hash_table_add(needs_of(needs, parent), g_steal_pointer(&id));
    }
    return needs;
}

/* A jar with neither classes nor dependencies is there for its resources. */
static bool is_hollow(const Graph *graph, const char *id)
{
    GHashTable *needs = g_hash_table_lookup(graph->needs, id);
    if (g_hash_table_contains(graph->store->jars, id))
        return false;
    return g_hash_table_contains(graph->store->empty_jars, id)
               ? needs != NULL && g_hash_table_size(needs) > 0
               : g_hash_table_contains(graph->store->poms, id);
}

static void count(const Graph *graph, const char *id, Tally *tally)
{
    const bool has_moved = !g_hash_table_contains(graph->old, id);
    const bool is_reached = g_hash_table_contains(graph->report->loaded, id) ||
                            g_hash_table_contains(graph->report->read, id);
    tally->all++;
    tally->reached += is_reached;
    tally->moved += has_moved;
    tally->moved_and_reached += has_moved && is_reached;
}

static Tally tally_below(const Graph *graph, const char *id)
{
    Tally tally = {0};
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) queue = g_ptr_array_new();
    g_ptr_array_add(queue, (void *)id);
    UW_EACH (char, next, queue) {
        GHashTable *needs = g_hash_table_lookup(graph->needs, next);
        if (!g_hash_table_add(seen, next) || needs == NULL)
            continue;
        if (!is_hollow(graph, next)) {
            count(graph, next, &tally);
            continue;
        }
        GHashTableIter each;
        g_hash_table_iter_init(&each, needs);
        for (void *need; g_hash_table_iter_next(&each, &need, NULL);)
            g_ptr_array_add(queue, need);
    }
    return tally;
}

static bool has_unseen_move(Tally tally)
{
    return tally.moved > 0 && tally.moved_and_reached == 0;
}

/* Each declared library that moved must be reached, and one at least if any moved at all. */
static bool are_moves_reached(const Graph *graph)
{
    Tally whole = {0};
    GHashTable *declared = g_hash_table_lookup(graph->needs, "");
    GHashTableIter each;
    g_hash_table_iter_init(&each, graph->needs);
    for (void *id; g_hash_table_iter_next(&each, &id, NULL);) {
        if (g_hash_table_contains(declared, id) && has_unseen_move(tally_below(graph, id)))
            return false;
        if (*(char *)id != '\0' && !is_hollow(graph, id))
            count(graph, id, &whole);
    }
    return !has_unseen_move(whole);
}

static void credit(const Graph *graph, GHashTable *ids, bool moves_are_reached)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, ids);
    for (void *id; g_hash_table_iter_next(&each, &id, NULL);) {
        if (!is_hollow(graph, id) || strstr(id, ".gradle.plugin@") != NULL)
            continue;
        const Tally tally = tally_below(graph, id);
        if (tally.all > 0 ? tally.reached > 0 && !has_unseen_move(tally) : moves_are_reached)
            g_hash_table_add(graph->report->loaded, g_strdup(id));
    }
}

void uw_jvm_credit_hollow(const UwJvmStore *store, UwTree *tree, UwReport *report)
{
    g_autoptr(GString) now = g_string_new(NULL);
    g_autoptr(GString) before = g_string_new(NULL);
    bool is_compared = false;
    UW_EACH (const char, path, uw_tree_paths(tree)) {
        g_autoptr(GBytes) bytes = g_str_equal(uw_path_name(path), UW_MAVEN_RESOLVED)
                                      ? uw_tree_read(tree, path, UW_LOCKFILE_LIMIT, NULL)
                                      : NULL;
        g_autofree char *text = bytes != NULL ? uw_text_dup(bytes) : NULL;
        const char *mark = text != NULL ? strstr(text, UW_MAVEN_BASELINE) : NULL;
        if (mark == NULL)
            continue;
        g_string_append_len(now, text, mark - text);
        g_string_append(before, mark + strlen(UW_MAVEN_BASELINE));
        is_compared = true;
    }
    if (!is_compared)
        return;
    g_autoptr(GHashTable) needs = read_needs(now->str);
    g_autoptr(GHashTable) old = read_needs(before->str);
    const Graph graph = {store, report, needs, old};
    const bool moves_are_reached = are_moves_reached(&graph);
    credit(&graph, store->poms, moves_are_reached);
    credit(&graph, store->empty_jars, moves_are_reached);
}
