#include "ecosystems/npm/managers/yarn_lock.h"

#include "ecosystems/npm/managers/npm_lock.h"
#include "ecosystems/npm/managers/override.h"
#include "ecosystems/npm/range.h"
#include "ecosystems/npm/spec.h"

#include <string.h>

typedef struct {
    unsigned first, end; /* its lines */
    GStrv descriptors;   /* NAME@RANGE */
    char *version;
} Entry;

typedef struct {
    GStrv lines; /* without their endings */
    GPtrArray *entries;
    GHashTable *by_descriptor;
    bool is_berry;
} Lock;

static void free_entry(void *data)
{
    Entry *entry = data;
    g_strfreev(entry->descriptors);
    g_free(entry->version);
    g_free(entry);
}

static void clear_lock(Lock *lock)
{
    g_strfreev(lock->lines);
    g_hash_table_unref(lock->by_descriptor);
    g_ptr_array_unref(lock->entries);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Lock, clear_lock)

/* Blanks out quotes and a final colon. */
static char *bare(char *text)
{
    if (g_str_has_suffix(text, ":"))
        text[strlen(text) - 1] = '\0';
    return g_strstrip(g_strdelimit(text, "\"", ' '));
}

static Lock read_lock(GBytes *bytes)
{
    g_autofree char *text = uw_text_dup(bytes);
    Lock lock = {g_strsplit(text + uw_text_mark_length(bytes), "\n", -1),
                 g_ptr_array_new_with_free_func(free_entry),
                 g_hash_table_new(g_str_hash, g_str_equal)};
    Entry *entry = NULL;
    for (unsigned i = 0; lock.lines[i] != NULL; i++) {
        const char *line = g_strchomp(lock.lines[i]);
        lock.is_berry |= strcmp(line, "__metadata:") == 0;
        /* YAML writes a very long key after `? `, and starts its value with a colon. */
        if (strchr(" #:", *line) == NULL) {
            entry = g_memdup2(&(Entry){i, i, g_strsplit(line + (*line == '?'), ",", -1)},
                              sizeof *entry);
            g_ptr_array_add(lock.entries, entry);
            for (char **each = entry->descriptors; *each != NULL; each++)
                g_hash_table_insert(lock.by_descriptor, bare(*each), entry);
        } else if (entry != NULL && entry->version == NULL && *line != '\0' &&
                   g_str_has_prefix(line + 1, " version")) {
            const char *value = line + strlen("  version");
            entry->version = bare(g_strdup(value + (*value == ':')));
        }
        if (entry != NULL)
            entry->end = i + 1;
    }
    return lock;
}

/* An entry's line that asks for a forced package, and gets `from`. */
typedef struct {
    const Entry *entry;
    unsigned line;
    char *head; /* the line up to the range, with its opening quote */
    char *range;
} Need;

static void clear_need(void *data)
{
    Need *need = data;
    g_free(need->head);
    g_free(need->range);
}

static void add_need(GArray *needs, const Lock *lock, Need need, const UwForce *force)
{
    const char *line = lock->lines[need.line];
    const size_t length = strlen("    ") + strcspn(line + strlen("    "), " ");
    g_autofree char *key = bare(g_strndup(line, length));
    g_autofree char *text = bare(g_strdup(line + length));
    g_auto(UwNpmSpec) spec = uw_npm_spec_parse(text);
    if (spec.origin != UW_ORIGIN_REGISTRY || spec.patched ||
        strcmp(spec.name ?: key, force->name) != 0)
        return;
    g_autofree char *plain = g_strconcat(key, "@", text, NULL);
    g_autofree char *explicit = g_strconcat(key, "@npm:", text, NULL);
    const Entry *target = g_hash_table_lookup(lock->by_descriptor, plain)
                              ?: g_hash_table_lookup(lock->by_descriptor, explicit);
    if (target == NULL || g_strcmp0(target->version, force->from) != 0)
        return;
    need.head = g_strdup_printf("%.*s \"%.*s", (int)length, line, (int)spec.offset, text);
    need.range = g_steal_pointer(&spec.range);
    g_array_append_val(needs, need);
}

static GArray *list_needs(const Lock *lock, const UwForce *force)
{
    GArray *needs = g_array_new(false, false, sizeof(Need));
    g_array_set_clear_func(needs, clear_need);
    UW_EACH (const Entry, entry, lock->entries) {
        bool in_needs = false;
        const bool is_own = strstr(lock->lines[entry->first], "@workspace:") != NULL;
        for (unsigned i = entry->first; i < entry->end && !is_own; i++) {
            const char *line = lock->lines[i];
            if (!g_str_has_prefix(line, "    "))
                in_needs =
                    g_strv_contains(UW_STRV("  dependencies:", "  optionalDependencies:"), line);
            else if (in_needs && strstr(line, force->name) != NULL)
                add_need(needs, lock, (Need){entry, i}, force);
        }
    }
    return needs;
}

GPtrArray *uw_npm_yarn_parents(GBytes *lockfile, const UwForce *force)
{
    g_auto(Lock) lock = read_lock(lockfile);
    g_autoptr(GArray) needs = list_needs(&lock, force);
    GPtrArray *parents = uw_npm_parents_new();
    for (unsigned i = 0; i < needs->len; i++) {
        const Need *need = &g_array_index(needs, Need, i);
        const char *descriptor = need->entry->descriptors[0] ?: "";
        g_autofree char *name = g_strndup(descriptor, uw_npm_name_length(descriptor));
        uw_npm_parents_add(parents, name, need->entry->version, need->range);
    }
    return parents;
}

static GBytes *join(const Lock *lock)
{
    char *text = g_strjoinv("\n", lock->lines);
    return g_bytes_new_take(text, strlen(text));
}

/* Yarn trusts a lockfile's record of what each package needs. */
GBytes *uw_npm_yarn_force(GBytes *draft, const GArray *forces)
{
    g_auto(Lock) lock = read_lock(draft);
    bool moves = false;
    for (unsigned i = 0; i < forces->len; i++) {
        const UwForce *force = &g_array_index(forces, UwForce, i);
        g_autoptr(GArray) needs = list_needs(&lock, force);
        for (unsigned j = 0; j < needs->len; j++) {
            const Need *need = &g_array_index(needs, Need, j);
            g_autofree char *narrowed = uw_npm_lock_narrow(need->range, force->to);
            if (narrowed == NULL || uw_npm_range_admits(need->range, force->to) != UW_RANGE_ADMITS)
                continue;
            g_free(lock.lines[need->line]);
            lock.lines[need->line] = g_strconcat(need->head, narrowed, "\"", NULL);
            moves = true;
        }
    }
    return moves ? join(&lock) : NULL;
}

static char *released(const char *descriptor)
{
    if (strstr(descriptor, UW_NPM_NARROWED) == NULL)
        return NULL;
    g_autofree char *quoted = g_strconcat("\"", descriptor, "\"", NULL);
    g_autoptr(GBytes) marked = uw_text_bytes(quoted);
    g_autoptr(GBytes) plain = uw_npm_lock_release(marked);
    return bare(uw_text_dup(plain));
}

/* `claimed` gives the entry that each released descriptor now belongs to. */
static void rewrite_entry(const Lock *lock, const Entry *entry, GHashTable *claimed)
{
    g_autoptr(GPtrArray) kept = uw_strings_new();
    bool differs = false;
    for (char **each = entry->descriptors; *each != NULL; each++) {
        g_autofree char *plain = released(*each);
        const Entry *owner = g_hash_table_lookup(claimed, plain ?: *each);
        differs |= owner != NULL;
        if (owner == NULL || owner == entry)
            uw_strings_add_once(kept, plain ?: *each);
    }
    char **header = &lock->lines[entry->first];
    if (!differs)
        return;
    g_autofree char *list = uw_strings_join(kept, lock->is_berry ? ", " : "\", \"");
    char *line = g_strdup_printf(**header == '?' ? "? \"%s\"" : "\"%s\":", list);
    g_free(*header);
    *header = line;
    for (unsigned i = entry->first; kept->len == 0 && i < entry->end; i++)
        *lock->lines[i] = '\0';
}

GBytes *uw_npm_yarn_release(GBytes *written)
{
    g_auto(Lock) lock = read_lock(written);
    g_autoptr(GHashTable) claimed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    UW_EACH (Entry, entry, lock.entries)
        for (char **each = entry->descriptors; *each != NULL; each++) {
            char *plain = released(*each);
            if (plain != NULL)
                g_hash_table_insert(claimed, plain, entry);
        }
    UW_EACH (const Entry, entry, lock.entries)
        rewrite_entry(&lock, entry, claimed);
    /* Yarn 3 writes a range without quotes where it can, and the released one may need them. */
    for (char **line = lock.lines; *line != NULL; line++) {
        const char *colon = g_str_has_prefix(*line, "    ") ? strstr(*line, ": ") : NULL;
        if (colon == NULL || colon[2] == '"' || strstr(colon, UW_NPM_NARROWED) == NULL)
            continue;
        g_autofree char *plain = *line;
        *line = g_strdup_printf("%.*s: \"%s\"", (int)(colon - plain), plain, colon + 2);
    }
    g_autoptr(GBytes) text = join(&lock);
    return uw_npm_lock_release(text);
}
