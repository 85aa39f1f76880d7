#include "impact/release.h"

#include "core/base/archive.h"
#include "core/base/interrupt.h"
#include "core/sandbox/confine.h"
#include "notice/notes.h"
#include "notice/shipped.h"

#include <string.h>

#define BATCH 24              /* archives in memory at once */
#define CACHE_FORMAT "12"     /* raise it when a reader changes what it writes */
#define RESULT_TYPE "(ayaay)" /* the packed surface, the import names */

typedef struct {
    UwReleaseApi *api;
    const UwLanguageOps *language;
    GVariant *question; /* the child's input, but for the archive */
    char *key;
    GBytes *archive;
    UwConfined *child;
} Job;

static const UwEcosystem *child_ecosystem; /* set only in the child */

static bool is_wanted(const char *path)
{
    return child_ecosystem->language->is_surface_file(path) || uw_notes_is_file(path);
}

static GVariant *read_archive(GVariant *input, GError **error)
{
    const char *name = NULL;
    g_autofree const char **modules = NULL;
    gboolean ignore_declarations = false, has_notes = false;
    g_autoptr(GVariant) packed = NULL;
    g_variant_get(input, "((&s^a&aybb)@ay)", &name, &modules, &ignore_declarations, &has_notes,
                  &packed);
    child_ecosystem = uw_notes_ecosystem(name);
    const UwLanguageOps *language = child_ecosystem->language;
    g_autoptr(GBytes) archive = g_variant_get_data_as_bytes(packed);
    g_autoptr(GHashTable) files =
        language->unpack != NULL
            ? language->unpack(archive, is_wanted, error)
            : uw_archive_read(archive, language->archive_depth, is_wanted, error);
    g_autoptr(UwDraft) draft = uw_draft_new();
    g_autoptr(GPtrArray) names = uw_strings_new();
    if (files == NULL)
        return NULL;
    if (*modules == NULL && language->read_names != NULL)
        language->read_names(files, names);
    else if (!language->read_surface(&(UwSurfaceRequest){files, modules, ignore_declarations},
                                     draft, error))
        return NULL;
    uw_strings_sort(names);
    g_autoptr(GBytes) surface = uw_draft_pack(draft);
    return g_variant_new(
        "((@ay@aay)m@" UW_SHIPPED_TYPE ")",
        g_variant_new_from_bytes(G_VARIANT_TYPE_BYTESTRING, surface, true),
        g_variant_new_bytestring_array((const char *const *)names->pdata, names->len),
        has_notes ? uw_shipped_pick(language, files) : NULL);
}

static bool unpack(UwReleaseApi *api, GVariant *result, GError **error)
{
    g_autoptr(GVariant) packed = NULL;
    g_autofree const char **names = NULL;
    g_variant_get(result, "(@ay^a&ay)", &packed, &names);
    g_autoptr(GBytes) bytes = g_variant_get_data_as_bytes(packed);
    api->surface = uw_surface_unpack(bytes, error);
    if (api->surface == NULL)
        return false;
    api->names = uw_strings_new();
    for (const char **name = names; *name != NULL; name++)
        if (**name != '\0' && (name == names || strcmp(name[-1], *name) != 0))
            g_ptr_array_add(api->names, g_strdup(*name));
    return true;
}

/* Sets the job's key from the archive's hash, and looks it up. */
static bool recall(UwContext *context, Job *job, const char *hash)
{
    g_autofree char *question = g_compute_checksum_for_data(
        G_CHECKSUM_SHA256, g_variant_get_data(job->question), g_variant_get_size(job->question));
    job->key = g_strjoin("/", "surface", CACHE_FORMAT, UW_VERSION, hash, question, NULL);
    g_autoptr(GBytes) kept = uw_store_get(context->store, job->key, NULL);
    g_autoptr(GVariant) result =
        kept != NULL ? g_variant_new_from_bytes(G_VARIANT_TYPE(RESULT_TYPE), kept, false) : NULL;
    return result != NULL && unpack(job->api, result, NULL);
}

static void download(UwAsker *asker, void *data)
{
    UW_EACH (Job, job, (GPtrArray *)data)
        if (job->api->surface == NULL && job->archive == NULL && job->api->error == NULL)
            job->archive = job->language->download != NULL
                               ? job->language->download(asker, &job->api->query, &job->api->error)
                               : uw_registry_download(asker, job->api->release, &job->api->error);
}

static void start(UwContext *context, Job *job)
{
    g_autofree char *hash =
        job->key == NULL ? g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, job->archive) : NULL;
    if (hash != NULL && recall(context, job, hash))
        return;
    GVariant *archive = g_variant_new_from_bytes(G_VARIANT_TYPE_BYTESTRING, job->archive, true);
    job->child = uw_confined_start(read_archive,
                                   g_variant_new_tuple((GVariant *[]){job->question, archive}, 2),
                                   &job->api->error);
}

static void finish(UwContext *context, Job *job)
{
    g_autoptr(GVariant) both =
        uw_confined_finish(job->child, "(" RESULT_TYPE "m" UW_SHIPPED_TYPE ")", &job->api->error);
    g_autoptr(GVariant) result = NULL;
    g_autoptr(GVariant) shipped = NULL;
    if (both != NULL)
        g_variant_get(both, "(*m*)", &result, &shipped);
    if (shipped != NULL)
        uw_shipped_keep(context, job->api->release, shipped);
    if (result == NULL || !unpack(job->api, result, &job->api->error))
        return;
    g_autoptr(GBytes) bytes = g_variant_get_data_as_bytes(result);
    uw_store_put(context->store, job->key, bytes);
}

static void free_job(void *data)
{
    Job *job = data;
    g_variant_unref(job->question);
    g_free(job->key);
    g_clear_pointer(&job->archive, g_bytes_unref);
    uw_confined_free(job->child);
    g_free(job);
}

static void read_batch(UwContext *context, const UwEcosystem *ecosystem,
                       const UwSurfaceRequest *request, UwReleaseApi *apis, size_t count)
{
    g_autoptr(GPtrArray) jobs = g_ptr_array_new_with_free_func(free_job);
    for (UwReleaseApi *api = apis; api < apis + count; api++) {
        Job *job = g_new0(Job, 1);
        g_ptr_array_add(jobs, job);
        job->api = api;
        job->language = ecosystem->language;
        api->query.release = api->release;
        api->query.modules = request->modules;
        job->question =
            g_variant_ref_sink(g_variant_new("(s^aaybb)", ecosystem->name, request->modules,
                                             request->ignore_declarations, api->has_notes));
        /* A strong hash from the registry spares the download. */
        const char *hash = api->release->integrity != NULL ? api->release->integrity : "";
        if (g_str_has_prefix(hash, "sha512-") || g_str_has_prefix(hash, "sha256-"))
            recall(context, job, hash);
    }
    g_autoptr(UwAsker) asker = uw_asker_new(context->http);
    uw_asker_start(asker, download, jobs);
    uw_http_wait(context->http);
    size_t width = MAX(g_get_num_processors(), 2);
    for (size_t i = 0; i < jobs->len + width; i++) {
        Job *oldest = i >= width ? jobs->pdata[i - width] : NULL, *next = uw_each_at(jobs, i);
        if (oldest != NULL && oldest->child != NULL)
            finish(context, oldest);
        if (next != NULL && next->archive != NULL)
            start(context, next);
    }
}

void uw_releases_read(UwContext *context, const UwEcosystem *ecosystem,
                      const UwSurfaceRequest *request, UwReleaseApi *apis, size_t count)
{
    for (size_t i = 0; i < count && uw_interrupt_check(NULL); i += BATCH)
        read_batch(context, ecosystem, request, apis + i, MIN(BATCH, count - i));
}

static void download_only(UwAsker *asker, void *releases)
{
    UW_EACH (const UwRelease, release, (GPtrArray *)releases)
        g_bytes_unref(uw_registry_download(asker, release, NULL));
}

void uw_releases_download(UwContext *context, const GPtrArray *releases)
{
    g_autoptr(GBytes) nothing = g_bytes_new_static("", 1);
    for (size_t i = 0; i < releases->len && uw_interrupt_check(NULL);) {
        g_autoptr(GPtrArray) batch = g_ptr_array_new();
        for (; i < releases->len && batch->len < BATCH; i++) {
            const UwRelease *release = releases->pdata[i];
            /* Reading an archive back from the cache would cost more than its cached surface. */
            g_autofree char *hash = g_compute_checksum_for_string(
                G_CHECKSUM_SHA256, release->archive != NULL ? release->archive : "", -1);
            g_autofree char *key = g_strconcat("downloaded/1/", hash, NULL);
            g_autoptr(GBytes) mark = uw_store_get(context->store, key, NULL);
            if (mark != NULL)
                continue;
            uw_store_put(context->store, key, nothing);
            g_ptr_array_add(batch, (void *)release);
        }
        g_autoptr(UwAsker) asker = uw_asker_new(context->http);
        uw_asker_start(asker, download_only, batch);
        uw_http_wait(context->http);
    }
}

void uw_release_api_clear(UwReleaseApi *api)
{
    g_clear_pointer(&api->surface, uw_surface_free);
    g_clear_pointer(&api->names, g_ptr_array_unref);
    g_clear_error(&api->error);
}
