/* Keeps the dossiers, and sends each to the sources that may see it. */
#include "notice/advisories/private.h"

#include "core/base/clock.h"

#include <string.h>

#define REUSED_FOR (5 * UW_MINUTE)

static void free_dossier(void *data)
{
    UwDossier *dossier = data;
    g_free(dossier->name);
    g_free(dossier->key);
    g_ptr_array_unref(dossier->versions);
    g_clear_pointer(&dossier->confirmed, g_ptr_array_unref);
    g_clear_pointer(&dossier->flaws, g_ptr_array_unref);
    g_free(dossier);
}

static void free_advisory(void *data)
{
    UwAdvisory *advisory = data;
    g_free(advisory->id);
    g_ptr_array_unref(advisory->aliases);
    g_ptr_array_unref(advisory->symbols);
    g_free(advisory->summary);
    g_free(advisory);
}

UwAdvisories *uw_advisories_new(UwContext *context, UwGaps *gaps, UwSuspectFunc suspect, void *data)
{
    UwAdvisories *advisories = g_new(UwAdvisories, 1);
    *advisories = (UwAdvisories){
        .context = context,
        .gaps = gaps,
        .suspect = suspect,
        .data = data,
        .dossiers = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_dossier),
        .queue = g_ptr_array_new(),
        .unsettled = g_ptr_array_new(),
        .sheets = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref),
        .records =
            g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_array_unref),
        .withdrawn = g_hash_table_new(g_str_hash, g_str_equal),
        .requested = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .kept = g_ptr_array_new_with_free_func(free_advisory),
    };
    return advisories;
}

UwDossier *uw_advisories_watch(UwAdvisories *advisories, const UwEcosystem *ecosystem,
                               const char *name, const char *version, bool is_private)
{
    g_autofree char *key = uw_sheet_key(ecosystem, name);
    UwDossier *dossier = g_hash_table_lookup(advisories->dossiers, key);
    if (dossier == NULL) {
        dossier = g_new(UwDossier, 1);
        *dossier =
            (UwDossier){advisories,       ecosystem,      g_strdup(name), g_steal_pointer(&key),
                        uw_strings_new(), .settled = true};
        g_hash_table_insert(advisories->dossiers, dossier->key, dossier);
    }
    dossier->is_private |= is_private;
    if (version != NULL ? uw_strings_has(dossier->versions, version) : dossier->wants_all)
        return dossier;
    if (version != NULL)
        g_ptr_array_add(dossier->versions, g_strdup(version));
    dossier->wants_all |= version == NULL;
    if (!dossier->queued)
        g_ptr_array_add(advisories->queue, dossier);
    if (dossier->settled)
        g_ptr_array_add(advisories->unsettled, dossier);
    dossier->queued = true;
    dossier->settled = false;
    return dossier;
}

static bool is_url(const char *place)
{
    return g_str_has_prefix(place, "https://") || g_str_has_prefix(place, "http://");
}

static void ask_sources(UwAdvisories *advisories, const GPtrArray *open, const GPtrArray *private)
{
    const UwSettings *settings = advisories->context->settings;
    if (settings->osv == NULL) {
        uw_gaps_note(advisories->gaps, "OSV", "UPWRIGHT_OSV_URL is off, so %s",
                     settings->github_url != NULL && private->len == 0
                         ? "only GitHub's advisories were checked"
                     : settings->github_url != NULL
                         ? "private packages were not checked for advisories"
                         : "advisories were not checked");
    } else if (!is_url(settings->osv)) {
        if (!advisories->read_files)
            uw_osv_read_files(advisories, settings->osv);
        advisories->read_files = true;
    } else {
        uw_osv_ask(advisories, open);
        if (private->len > 0)
            uw_osv_ask_export(advisories, private);
    }
    if (settings->github_url != NULL)
        uw_github_ask(advisories, open);
}

void uw_advisories_ask(UwAdvisories *advisories)
{
    while (advisories->queue->len > 0) {
        g_autoptr(GPtrArray) queue = advisories->queue;
        advisories->queue = g_ptr_array_new();
        g_autoptr(GPtrArray) open = g_ptr_array_new();
        g_autoptr(GPtrArray) private = g_ptr_array_new();
        const UwEcosystem *ecosystem = ((UwDossier *)queue->pdata[0])->ecosystem;
        UW_EACH (UwDossier, dossier, queue) {
            dossier->queued = dossier->ecosystem != ecosystem;
            g_ptr_array_add(dossier->queued       ? advisories->queue
                            : dossier->is_private ? private
                                                  : open,
                            dossier);
        }
        ask_sources(advisories, open, private);
    }
}

void uw_advisories_settle(UwAdvisories *advisories)
{
    uw_advisories_ask(advisories);
    uw_http_wait(advisories->context->http);
    UW_EACH (UwDossier, dossier, advisories->unsettled)
        uw_dossier_settle(dossier);
    g_ptr_array_set_size(advisories->unsettled, 0);
}

void uw_advisories_take(UwAdvisories *advisories, GBytes *sheet)
{
    size_t size = 0;
    const char *start = g_bytes_get_data(sheet, &size);
    if (size == 0 || start[size - 1] != '\0')
        return;
    g_ptr_array_add(advisories->sheets, g_bytes_ref(sheet));
    UwRecord record = {start, start + size};
    UW_SHEET_EACH(field, start, record.end)
    {
        if (*field == UW_TAG_ID)
            record.start = field;
        if (*field == UW_TAG_WITHDRAWN)
            g_hash_table_add(advisories->withdrawn, (char *)record.start + 1);
        if (*field != UW_TAG_PACKAGE)
            continue;
        GArray *records = g_hash_table_lookup(advisories->records, field + 1);
        if (records == NULL) {
            records = g_array_sized_new(false, false, sizeof record, 1);
            g_hash_table_insert(advisories->records, (char *)field + 1, records);
        }
        if (records->len == 0 ||
            g_array_index(records, UwRecord, records->len - 1).start != record.start)
            g_array_append_val(records, record);
    }
}

void uw_advisories_fail(UwAdvisories *advisories, const char *source, const GPtrArray *dossiers,
                        const GError *error)
{
    g_autoptr(GError) told = g_error_copy(error);
    g_prefix_error(&told, "advisories could not be checked: ");
    uw_gaps_add_error(advisories->gaps, source, told);
    UW_EACH (UwDossier, dossier, dossiers)
        dossier->failed = true;
}

GBytes *uw_advisories_digest(bool (*add)(GString *, GBytes *, GError **), const UwReply *reply,
                             GError **error)
{
    g_autoptr(GString) sheet = g_string_new(NULL);
    return add(sheet, reply->body, error) ? g_string_free_to_bytes(g_steal_pointer(&sheet)) : NULL;
}

/* A scan that needs the network anyway loses no time by asking afresh. */
int uw_advisories_freshness(const UwAdvisories *advisories)
{
    return uw_http_went_out(advisories->context->http) ? 0 : REUSED_FOR;
}

void uw_advisories_free(UwAdvisories *advisories)
{
    g_hash_table_unref(advisories->dossiers);
    g_ptr_array_unref(advisories->queue);
    g_ptr_array_unref(advisories->unsettled);
    g_hash_table_unref(advisories->records);
    g_hash_table_unref(advisories->withdrawn);
    g_ptr_array_unref(advisories->sheets);
    g_hash_table_unref(advisories->requested);
    g_ptr_array_unref(advisories->kept);
    g_free(advisories);
}

int uw_advisory_compare(const void *a, const void *b)
{
    const UwAdvisory *left = *(const UwAdvisory *const *)a;
    const UwAdvisory *right = *(const UwAdvisory *const *)b;
    return left->risk != right->risk ? (int)right->risk - (int)left->risk
                                     : strcmp(left->id, right->id);
}

bool uw_advisories_hold(const GPtrArray *advisories, const UwAdvisory *advisory)
{
    UW_EACH (const UwAdvisory, each, advisories)
        if (each == advisory || strcmp(each->id, advisory->id) == 0)
            return true;
    return false;
}
