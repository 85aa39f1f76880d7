#include "ecosystems/rubygems/trains.h"

#include "ecosystems/rubygems/version.h"

#include <string.h>

/* Several gems of a train tend to ask for the same. */
#define LIMIT_LENGTH 200

/* `links` leads from each gem of a train towards the one that stands for it. NULL for no train. */
static UwLockedGem *head_of(GHashTable *links, UwLockedGem *gem)
{
    for (UwLockedGem *next; (next = g_hash_table_lookup(links, gem)) != gem;) {
        if (next == NULL)
            return NULL;
        next = g_hash_table_lookup(links, next);
        g_hash_table_insert(links, gem, next);
        gem = next;
    }
    return gem;
}

static void couple(GHashTable *links, UwLockedGem *a, UwLockedGem *b)
{
    UwLockedGem *head = head_of(links, a) != NULL ? head_of(links, a) : a;
    UwLockedGem *other = head_of(links, b) != NULL ? head_of(links, b) : b;
    g_hash_table_insert(links, head, head);
    g_hash_table_insert(links, other, head);
}

static GHashTable *find_trains(const UwGemLock *lock)
{
    GHashTable *links = g_hash_table_new(NULL, NULL);
    UW_EACH (UwLockedGem, gem, lock->gems)
        UW_EACH (const UwGemNeed, need, gem->needs) {
            g_autofree char *pin = uw_gem_range_pin(need->range);
            UwLockedGem *other = g_hash_table_lookup(lock->by_name, need->name);
            if (g_strcmp0(pin, gem->version) == 0 && other != NULL &&
                gem->source->origin == UW_ORIGIN_REGISTRY &&
                other->source->origin == UW_ORIGIN_REGISTRY)
                couple(links, gem, other);
        }
    return links;
}

/* A floor alone limits no upgrade. */
static void add_limit(UwDependency *dependency, const char *range)
{
    const char *before = dependency->limit != NULL ? dependency->limit : "";
    if (range == NULL || uw_gem_versioning.admits(range, "99999999999") != UW_RANGE_EXCLUDES ||
        strcmp(before, range) == 0 || strlen(before) > LIMIT_LENGTH)
        return;
    g_autofree char *both = g_strconcat(before, *before != '\0' ? ", " : "", range, NULL);
    uw_set_string(&dependency->limit, both);
}

void uw_gem_mark_trains(const UwGemLock *lock, const GPtrArray *dependencies, unsigned first)
{
    g_autoptr(GHashTable) links = find_trains(lock);
    g_autoptr(GHashTable) direct = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) declared = g_hash_table_new(NULL, NULL); /* the heads of such trains */
    for (unsigned i = first; i < dependencies->len; i++) {
        UwDependency *dependency = dependencies->pdata[i];
        UwLockedGem *gem = g_hash_table_lookup(lock->by_name, dependency->name);
        if (gem == NULL || g_strcmp0(gem->version, dependency->version) != 0)
            continue;
        UwLockedGem *head = head_of(links, gem);
        dependency->train = head != NULL ? g_strdup(head->name) : NULL;
        if (dependency->direct)
            g_hash_table_insert(direct, dependency->name, dependency);
        if (dependency->direct && head != NULL)
            g_hash_table_add(declared, head);
    }
    UW_EACH (UwLockedGem, gem, lock->gems) {
        if (g_hash_table_contains(direct, gem->name) ||
            !g_hash_table_contains(declared, head_of(links, gem)))
            continue;
        UW_EACH (const UwGemNeed, need, gem->needs) {
            UwDependency *needed = g_hash_table_lookup(direct, need->name);
            if (needed != NULL && needed->train == NULL)
                add_limit(needed, need->range);
        }
    }
}
