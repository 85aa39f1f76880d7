/* OSV records in bulk: a folder or zip of the operator's, or the export that is fetched so that
 * private packages can be matched without naming them. */
#include "core/base/files.h"
#include "core/base/path.h"
#include "core/base/url.h"
#include "notice/advisories/private.h"

#include <string.h>

#define ZIP_LIMIT (2048 * UW_MIB)
#define EXPORT_SOURCE "OSV export"

static bool is_zip(const char *path)
{
    return uw_path_has_extension(path, ".zip");
}

static void fail_files(UwAdvisories *advisories, const GError *error)
{
    uw_advisories_fail(advisories, "OSV", NULL, error);
    advisories->files_failed = true;
}

static void read_file(UwAdvisories *advisories, const char *path, bool zipped, GString *sheet)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) content = uw_file_read(path, ZIP_LIMIT, &error);
    if (content != NULL && (zipped ? uw_sheet_add_zip : uw_sheet_add_osv)(sheet, content, &error))
        return;
    if (content != NULL)
        g_prefix_error(&error, "%s: ", path);
    fail_files(advisories, error);
}

static void read_folder(UwAdvisories *advisories, const char *folder, GString *sheet)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GDir) listing = g_dir_open(folder, 0, &error);
    if (listing == NULL) {
        fail_files(advisories, error);
        return;
    }
    for (const char *name; (name = g_dir_read_name(listing)) != NULL;) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (*name == '.')
            continue;
        if (is_zip(name) || uw_path_has_extension(name, ".json"))
            read_file(advisories, path, is_zip(name), sheet);
        else if (g_file_test(path, G_FILE_TEST_IS_DIR))
            read_folder(advisories, path, sheet);
    }
}

void uw_osv_read_files(UwAdvisories *advisories, const char *path)
{
    g_autofree char *local = g_filename_from_uri(path, NULL, NULL);
    path = local != NULL ? local : path;
    GString *text = g_string_new(NULL);
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        read_folder(advisories, path, text);
    else
        read_file(advisories, path, !uw_path_has_extension(path, ".json"), text);
    g_autoptr(GBytes) sheet = g_string_free_to_bytes(text);
    uw_advisories_take(advisories, sheet);
    if (g_bytes_get_size(sheet) == 0 && !advisories->files_failed)
        uw_gaps_note(advisories->gaps, "OSV", "%s holds no records, so no advisory could match",
                     path);
}

typedef struct {
    UwAdvisories *advisories;
    const UwEcosystem *ecosystem;
    GPtrArray *dossiers;
} Export;

static GBytes *digest_zip(const UwReply *reply, GError **error)
{
    return uw_advisories_digest(uw_sheet_add_zip, reply, error);
}

static void send_for(Export *export, const char *path, const UwDigest *digest, UwReplyFunc done)
{
    const UwContext *context = export->advisories->context;
    g_autofree char *url = uw_url_join(context->settings->osv_export, path);
    const UwRequest request = {.url = url,
                               .limit = ZIP_LIMIT,
                               .fresh_seconds = uw_advisories_freshness(export->advisories),
                               .digest = digest};
    uw_http_send(context->http, &request, done, export);
}

static void finish(Export *export, const GError *error)
{
    if (error != NULL) {
        g_autoptr(GError) told = NULL;
        uw_fail(&told, UW_ERROR_NETWORK,
                "private packages are matched against it; set UPWRIGHT_OSV_EXPORT_URL to a mirror, "
                "or UPWRIGHT_OSV_URL to a copy on disk",
                "%s", error->message);
        uw_advisories_fail(export->advisories, EXPORT_SOURCE, export->dossiers, told);
    }
    g_ptr_array_unref(export->dossiers);
    g_free(export);
}

static void on_zip(UwReply *reply, void *data)
{
    Export *export = data;
    char *name = g_strconcat(EXPORT_SOURCE " ", export->ecosystem->name, NULL);
    if (reply->error != NULL)
        g_free(name);
    else if (g_hash_table_insert(export->advisories->requested, name, NULL))
        uw_advisories_take(export->advisories, reply->body);
    finish(export, reply->error);
}

static void send_for_zip(Export *export, const char *label)
{
    static const UwDigest digest = {"osv-export/2", digest_zip};
    g_autofree char *folder = g_uri_escape_string(label, NULL, false);
    g_autofree char *path = g_strconcat(folder, "/all.zip", NULL);
    send_for(export, path, &digest, on_zip);
}

static void on_labels(UwReply *reply, void *data)
{
    Export *export = data;
    g_autofree char *text = reply->error == NULL ? uw_text_dup(reply->body) : g_strdup("");
    g_auto(GStrv) labels = g_strsplit_set(text, "\r\n", -1);
    for (char **label = labels; *label != NULL; label++)
        if (g_pattern_match_simple(export->ecosystem->osv_name, *label)) {
            send_for_zip(export, *label);
            return;
        }
    g_autoptr(GError) error = NULL;
    uw_fail(&error, UW_ERROR_MISSING, NULL, "it lists no %s records", export->ecosystem->name);
    finish(export, reply->error != NULL ? reply->error : error);
}

void uw_osv_ask_export(UwAdvisories *advisories, const GPtrArray *dossiers)
{
    Export *export = g_new(Export, 1);
    *export = (Export){advisories, ((const UwDossier *)dossiers->pdata[0])->ecosystem,
                       g_ptr_array_copy((GPtrArray *)dossiers, NULL, NULL)};
    if (g_str_has_suffix(export->ecosystem->osv_name, "*"))
        send_for(export, "ecosystems.txt", NULL, on_labels);
    else
        send_for_zip(export, export->ecosystem->osv_name);
}
