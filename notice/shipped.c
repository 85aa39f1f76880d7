#include "notice/shipped.h"

#include "core/base/archive.h"
#include "core/sandbox/confine.h"
#include "ecosystems/ecosystems.h"
#include "notice/notes.h"

#include <string.h>

#define TOTAL_LIMIT (4 * UW_NOTES_MAX_BYTES)

static const UwLanguageOps *child_language; /* set only in the child */

const UwEcosystem *uw_notes_ecosystem(const char *name)
{
    const UwEcosystem *const *each = uw_ecosystems;
    while (strcmp((*each)->name, name) != 0)
        each++;
    return *each;
}

GVariant *uw_shipped_pick(const UwLanguageOps *language, GHashTable *files)
{
    GVariantBuilder texts, homes;
    g_variant_builder_init(&texts, G_VARIANT_TYPE("a(say)"));
    g_variant_builder_init(&homes, G_VARIANT_TYPE("as"));
    g_autoptr(GList) paths = g_list_sort(g_hash_table_get_keys(files), (GCompareFunc)strcmp);
    size_t total = 0;
    for (const GList *path = paths; path != NULL && total < TOTAL_LIMIT; path = path->next) {
        if (!uw_notes_is_file(path->data) || !g_utf8_validate(path->data, -1, NULL))
            continue;
        GBytes *whole = g_hash_table_lookup(files, path->data);
        /* One byte more tells the reader that the text is cut. */
        g_autoptr(GBytes) text =
            g_bytes_new_from_bytes(whole, 0, MIN(g_bytes_get_size(whole), UW_NOTES_MAX_BYTES + 1));
        total += g_bytes_get_size(text);
        g_variant_builder_add(&texts, "(s@ay)", path->data,
                              g_variant_new_from_bytes(G_VARIANT_TYPE_BYTESTRING, text, true));
    }
    g_autoptr(GPtrArray) urls = uw_strings_new();
    if (language->read_homes != NULL)
        language->read_homes(files, urls);
    UW_EACH (const char, url, urls)
        if (g_utf8_validate(url, -1, NULL))
            g_variant_builder_add(&homes, "s", url);
    return g_variant_new(UW_SHIPPED_TYPE, &texts, &homes);
}

static char *key_of(const UwRelease *release)
{
    g_autofree char *identity = g_strdup_printf("%s %s", release->archive ? release->archive : "",
                                                release->integrity ? release->integrity : "");
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, identity, -1);
    return g_strconcat("shipped-notes/1/" UW_VERSION "/", hash, NULL);
}

void uw_shipped_keep(UwContext *context, const UwRelease *release, GVariant *shipped)
{
    g_autofree char *key = key_of(release);
    g_autoptr(GBytes) bytes = g_variant_get_data_as_bytes(shipped);
    if (release->archive != NULL)
        uw_store_put(context->store, key, bytes);
}

static bool is_wanted(const char *path)
{
    return uw_notes_is_file(path) || child_language->is_surface_file(path);
}

static GVariant *read_archive(GVariant *input, GError **error)
{
    const char *name = NULL;
    g_autoptr(GVariant) packed = NULL;
    g_variant_get(input, "(&s@ay)", &name, &packed);
    const UwLanguageOps *language = child_language = uw_notes_ecosystem(name)->language;
    g_autoptr(GBytes) archive = g_variant_get_data_as_bytes(packed);
    /* Where a language downloads several files, the release's own is a plain archive. */
    g_autoptr(GHashTable) files =
        language->unpack != NULL && language->download == NULL
            ? language->unpack(archive, is_wanted, error)
            : uw_archive_read(archive, language->archive_depth, is_wanted, error);
    return files != NULL ? uw_shipped_pick(language, files) : NULL;
}

typedef struct {
    const UwRelease *release;
    GBytes *archive;
    GError **error;
} Download;

static void download(UwAsker *asker, void *data)
{
    Download *job = data;
    job->archive = uw_registry_download(asker, job->release, job->error);
}

GVariant *uw_shipped_get(UwContext *context, const UwEcosystem *ecosystem, const UwRelease *release,
                         GError **error)
{
    g_autofree char *key = key_of(release);
    g_autoptr(GBytes) kept = uw_store_get(context->store, key, NULL);
    if (kept != NULL)
        return g_variant_ref_sink(
            g_variant_new_from_bytes(G_VARIANT_TYPE(UW_SHIPPED_TYPE), kept, false));
    if (ecosystem->language == NULL)
        return uw_fail_null(error, UW_ERROR_UNSUPPORTED, NULL, "Upwright does not read %s archives",
                            ecosystem->name);
    Download job = {release, .error = error};
    g_autoptr(UwAsker) asker = uw_asker_new(context->http);
    uw_asker_start(asker, download, &job);
    uw_http_wait(context->http);
    g_autoptr(GBytes) archive = job.archive;
    if (archive == NULL)
        return NULL;
    GVariant *packed = g_variant_new_from_bytes(G_VARIANT_TYPE_BYTESTRING, archive, true);
    g_autoptr(UwConfined) child =
        uw_confined_start(read_archive, g_variant_new("(s@ay)", ecosystem->name, packed), error);
    GVariant *shipped = child != NULL ? uw_confined_finish(child, UW_SHIPPED_TYPE, error) : NULL;
    if (shipped != NULL)
        uw_shipped_keep(context, release, shipped);
    return shipped;
}
