/* Matching a package's versions against its records, which are merged by alias. */
#include "core/base/clock.h"
#include "notice/advisories/private.h"

#include <string.h>

typedef struct {
    UwTag tag;
    char *version; /* NULL is the very start */
} Event;

/* What one record says about one package. Texts are borrowed from its sheet. */
typedef struct Flaw Flaw;
struct Flaw {
    GPtrArray *names; /* its id, then its aliases */
    GPtrArray *symbols;
    const char *summary;
    UwRisk risk;
    gint64 published;
    GPtrArray *versions; /* sorted */
    GPtrArray *ranges;   /* GArray of Event, sorted */
    bool boundless;      /* known to apply, but not up to which version */
    Flaw *same_as;       /* towards the first flaw that shares a name */
    UwAdvisory *advisory;
};

static void clear_event(void *event)
{
    g_free(((Event *)event)->version);
}

static void free_flaw(void *data)
{
    Flaw *flaw = data;
    g_ptr_array_unref(flaw->names);
    g_ptr_array_unref(flaw->symbols);
    g_ptr_array_unref(flaw->versions);
    g_ptr_array_unref(flaw->ranges);
    g_free(flaw);
}

static Flaw *add_flaw(UwDossier *dossier, const char *id)
{
    Flaw *flaw = g_new(Flaw, 1);
    *flaw = (Flaw){.names = g_ptr_array_new(),
                   .symbols = g_ptr_array_new(),
                   .versions = uw_strings_new(),
                   .ranges = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref)};
    g_ptr_array_add(flaw->names, (char *)id);
    if (dossier->flaws == NULL)
        dossier->flaws = g_ptr_array_new_with_free_func(free_flaw);
    g_ptr_array_add(dossier->flaws, flaw);
    return flaw;
}

/* Records drop Go's `v`, and sometimes a version's last zeros. NULL if it stays unreadable. */
static char *respell(const UwVersioning *versioning, const char *version)
{
    for (const char *const *before = UW_STRV("", "v"); *before != NULL; before++)
        for (const char *const *after = UW_STRV("", ".0", ".0.0"); *after != NULL; after++) {
            g_autofree char *spelt = g_strconcat(*before, version, *after, NULL);
            if (versioning->is_valid(spelt))
                return g_steal_pointer(&spelt);
        }
    return NULL;
}

/* An unreadable bound widens the range: a needless warning is better than a missed one. */
static void add_event(const UwVersioning *versioning, GArray *range, UwTag tag, const char *text)
{
    bool opens = tag == UW_TAG_INTRODUCED || tag == UW_TAG_INTRODUCED_AFTER;
    bool is_start = opens && strcmp(text, "0") == 0;
    Event event = {tag, is_start ? NULL : respell(versioning, text)};
    if (opens && !is_start && event.version == NULL && range->len > 0)
        event.version = g_strdup(g_array_index(range, Event, range->len - 1).version);
    if (opens || event.version != NULL)
        g_array_append_val(range, event);
}

static int compare_events(const void *a, const void *b, void *versioning)
{
    const char *left = ((const Event *)a)->version;
    const char *right = ((const Event *)b)->version;
    return left == NULL || right == NULL ? (left != NULL) - (right != NULL)
                                         : ((const UwVersioning *)versioning)->compare(left, right);
}

static int compare_versions(const void *a, const void *b, void *versioning)
{
    const UwVersioning *order = versioning;
    return (order->spelling_matters ? strcmp : order->compare)(*(char *const *)a,
                                                               *(char *const *)b);
}

static void read_package_field(const UwVersioning *versioning, Flaw *flaw, const char *field)
{
    if (*field == UW_TAG_VERSION) {
        char *version = respell(versioning, field + 1);
        g_ptr_array_add(flaw->versions, version != NULL ? version : g_strdup(field + 1));
    } else if (*field == UW_TAG_SYMBOL) {
        g_ptr_array_add(flaw->symbols, (char *)field + 1);
    } else if (*field == UW_TAG_RANGE) {
        GArray *range = g_array_new(false, false, sizeof(Event));
        g_array_set_clear_func(range, clear_event);
        g_ptr_array_add(flaw->ranges, range);
    } else if (flaw->ranges->len > 0) {
        add_event(versioning, flaw->ranges->pdata[flaw->ranges->len - 1], *field, field + 1);
    }
}

static void read_record(UwDossier *dossier, UwRecord record)
{
    const UwVersioning *versioning = dossier->ecosystem->versioning;
    Flaw *flaw = add_flaw(dossier, record.start + 1);
    bool ours = false;
    UW_SHEET_EACH(field, record.start, record.end)
    {
        if (*field == UW_TAG_ID && field != record.start)
            break;
        if (*field == UW_TAG_ALIAS)
            g_ptr_array_add(flaw->names, (char *)field + 1);
        else if (*field == UW_TAG_SUMMARY)
            flaw->summary = field + 1;
        else if (*field == UW_TAG_RISK)
            flaw->risk = CLAMP(field[1] - '0', UW_RISK_UNKNOWN, UW_RISK_MALICIOUS);
        else if (*field == UW_TAG_PUBLISHED)
            flaw->published = uw_clock_parse(field + 1);
        else if (*field == UW_TAG_PACKAGE)
            ours = strcmp(field + 1, dossier->key) == 0;
        else if (ours)
            read_package_field(versioning, flaw, field);
    }
    g_ptr_array_sort_with_data(flaw->versions, compare_versions, (void *)versioning);
    UW_EACH (GArray, range, flaw->ranges)
        g_array_sort_with_data(range, compare_events, (void *)versioning);
}

static bool is_inside(const UwVersioning *versioning, const GArray *range, const char *version)
{
    bool inside = false;
    bool limited = false;
    bool below_a_limit = false;
    for (unsigned i = 0; i < range->len; i++) {
        const Event *event = &g_array_index(range, Event, i);
        int order = event->version != NULL ? versioning->compare(version, event->version) : 1;
        bool strict = event->tag == UW_TAG_LAST_AFFECTED || event->tag == UW_TAG_INTRODUCED_AFTER;
        if (event->tag == UW_TAG_LIMIT) {
            limited = true;
            below_a_limit |= order < 0;
        } else if (order > 0 || (order == 0 && !strict)) {
            inside = event->tag == UW_TAG_INTRODUCED || event->tag == UW_TAG_INTRODUCED_AFTER;
        }
    }
    return inside && (!limited || below_a_limit);
}

static bool affects(const UwVersioning *versioning, const Flaw *flaw, const char *version)
{
    for (size_t low = 0, high = flaw->versions->len; low < high;) {
        size_t middle = low + (high - low) / 2;
        int order = compare_versions(&flaw->versions->pdata[middle], &version, (void *)versioning);
        if (order == 0)
            return true;
        if (order < 0)
            low = middle + 1;
        else
            high = middle;
    }
    UW_EACH (const GArray, range, flaw->ranges)
        if (is_inside(versioning, range, version))
            return true;
    return flaw->boundless;
}

/* Where the API names a record that we could not read, or read differently, the API is believed,
 * and no version counts as its fix. */
static void believe_the_api(UwDossier *dossier, const char *id, const char *version)
{
    if (g_hash_table_contains(dossier->owner->withdrawn, id))
        return;
    Flaw *known = NULL;
    UW_EACH (Flaw, flaw, dossier->flaws) {
        if (strcmp(flaw->names->pdata[0], id) != 0)
            continue;
        if (affects(dossier->ecosystem->versioning, flaw, version))
            return;
        known = flaw;
    }
    (known != NULL ? known : add_flaw(dossier, id))->boundless = true;
    uw_gaps_add(dossier->owner->gaps, "OSV",
                "%s is said to affect %s %s, but its record does not show which version fixes that",
                id, dossier->name, version);
    dossier->failed = true;
}

static Flaw *first_of(Flaw *flaw)
{
    while (flaw->same_as != NULL)
        flaw = flaw->same_as;
    return flaw;
}

/* Of two records of one flaw, GitHub's names it. */
static bool is_better_id(const char *id, const char *other)
{
    bool reviewed = g_str_has_prefix(id, "GHSA-");
    return reviewed != g_str_has_prefix(other, "GHSA-") ? reviewed : strcmp(id, other) < 0;
}

static void merge_into(UwAdvisory *advisory, const Flaw *flaw)
{
    bool names_it = advisory->id == NULL || is_better_id(flaw->names->pdata[0], advisory->id);
    if (names_it)
        uw_set_string(&advisory->id, flaw->names->pdata[0]);
    if (flaw->summary != NULL && (names_it || advisory->summary == NULL))
        uw_set_string(&advisory->summary, flaw->summary);
    UW_EACH (const char, name, flaw->names)
        uw_strings_add_once(advisory->aliases, name);
    UW_EACH (const char, symbol, flaw->symbols)
        g_ptr_array_add(advisory->symbols, g_strdup(symbol));
    advisory->risk = MAX(advisory->risk, flaw->risk);
    if (flaw->published != 0 && (advisory->published == 0 || flaw->published < advisory->published))
        advisory->published = flaw->published;
}

static void merge_aliases(UwDossier *dossier)
{
    g_autoptr(GHashTable) named = g_hash_table_new(g_str_hash, g_str_equal);
    UW_EACH (Flaw, flaw, dossier->flaws)
        UW_EACH (char, name, flaw->names) {
            Flaw *other = g_hash_table_lookup(named, name);
            if (other != NULL && first_of(other) != first_of(flaw))
                first_of(flaw)->same_as = first_of(other);
            g_hash_table_insert(named, name, flaw);
        }
    UW_EACH (Flaw, flaw, dossier->flaws) {
        Flaw *first = first_of(flaw);
        if (first->advisory == NULL) {
            first->advisory = g_new(UwAdvisory, 1);
            *first->advisory =
                (UwAdvisory){.aliases = uw_strings_new(), .symbols = uw_strings_new()};
            g_ptr_array_add(dossier->owner->kept, first->advisory);
        }
        flaw->advisory = first->advisory;
        merge_into(flaw->advisory, flaw);
    }
    UW_EACH (const Flaw, flaw, dossier->flaws) {
        GPtrArray *aliases = flaw->advisory->aliases;
        unsigned own = 0;
        if (g_ptr_array_find_with_equal_func(aliases, flaw->advisory->id, g_str_equal, &own))
            g_ptr_array_remove_index(aliases, own);
        uw_strings_sort(aliases);
    }
}

void uw_dossier_settle(UwDossier *dossier)
{
    dossier->settled = true;
    g_clear_pointer(&dossier->flaws, g_ptr_array_unref);
    const GArray *records = g_hash_table_lookup(dossier->owner->records, dossier->key);
    for (unsigned i = 0; records != NULL && i < records->len; i++)
        read_record(dossier, g_array_index(records, UwRecord, i));
    for (unsigned i = 0; dossier->confirmed != NULL && i < dossier->confirmed->len; i += 2)
        believe_the_api(dossier, dossier->confirmed->pdata[i], dossier->confirmed->pdata[i + 1]);
    if (dossier->flaws != NULL)
        merge_aliases(dossier);
}

bool uw_dossier_is_settled(const UwDossier *dossier)
{
    return dossier->settled;
}

bool uw_dossier_is_complete(const UwDossier *dossier)
{
    return !dossier->failed && !dossier->owner->files_failed;
}

GPtrArray *uw_dossier_match(const UwDossier *dossier, const char *version)
{
    GPtrArray *found = NULL;
    UW_EACH (const Flaw, flaw, dossier->flaws) {
        if (!affects(dossier->ecosystem->versioning, flaw, version))
            continue;
        found = found != NULL ? found : g_ptr_array_new();
        if (!g_ptr_array_find(found, flaw->advisory, NULL))
            g_ptr_array_add(found, flaw->advisory);
    }
    if (found != NULL)
        g_ptr_array_sort(found, uw_advisory_compare);
    return found;
}
