#include "core/base/archive.h"

#include "core/base/path.h"

#include <archive.h>
#include <archive_entry.h>
#include <string.h>

typedef struct archive Reader;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Reader, archive_read_free)

typedef struct {
    size_t files, kept, unpacked;
} Totals;

static bool fail_damaged(Reader *reader, GError **error)
{
    const char *cause = archive_error_string(reader);
    return uw_fail(error, UW_ERROR_MALFORMED, NULL, "the archive is damaged: %s",
                   cause != NULL ? cause : "it ends early");
}

static bool check_totals(const Totals *totals, GError **error)
{
    if (totals->files > UW_ARCHIVE_FILE_LIMIT)
        return uw_fail(error, UW_ERROR_LIMIT, NULL, "the archive holds over %zu files",
                       UW_ARCHIVE_FILE_LIMIT);
    if (totals->kept > UW_ARCHIVE_KEPT_LIMIT || totals->unpacked > UW_ARCHIVE_UNPACKED_LIMIT)
        return uw_fail(error, UW_ERROR_LIMIT, NULL,
                       "the archive unpacks to over %zu MiB of source, or %zu MiB in all",
                       UW_ARCHIVE_KEPT_LIMIT / UW_MIB, UW_ARCHIVE_UNPACKED_LIMIT / UW_MIB);
    return true;
}

static char *entry_path(struct archive_entry *entry, unsigned strip)
{
    const char *path = archive_entry_pathname(entry);
    if (path == NULL || archive_entry_filetype(entry) != AE_IFREG)
        return NULL;
    g_autofree char *clean = uw_path_join(".", path);
    path = clean;
    for (; path != NULL && strip > 0; strip--) {
        path = strchr(path, '/');
        path = path != NULL ? path + 1 : NULL;
    }
    return g_strdup(path);
}

/* Counts what really comes out: a header's size may lie. */
static GBytes *read_entry(Reader *reader, bool keep, Totals *totals, GError **error)
{
    g_autoptr(GByteArray) content = g_byte_array_new();
    guint8 block[64 * UW_KIB];
    la_ssize_t length = 0;
    while ((length = archive_read_data(reader, block, sizeof block)) > 0) {
        totals->unpacked += length;
        totals->kept += keep ? length : 0;
        if (!check_totals(totals, error))
            return NULL;
        if (keep)
            g_byte_array_append(content, block, length);
    }
    if (length < 0) {
        fail_damaged(reader, error);
        return NULL;
    }
    return g_byte_array_free_to_bytes(g_steal_pointer(&content));
}

static bool keep_file(const char *path, GBytes *content, void *files, G_GNUC_UNUSED GError **error)
{
    g_hash_table_replace(files, g_strdup(path), g_bytes_ref(content));
    return true;
}

bool uw_archive_each(GBytes *archive, unsigned strip, bool (*wanted)(const char *path),
                     UwArchiveFunc visit, void *data, GError **error)
{
    g_autoptr(Reader) reader = archive_read_new();
    archive_read_support_filter_gzip(reader);
    archive_read_support_format_tar(reader);
    archive_read_support_format_zip(reader);
    Totals totals = {0};
    struct archive_entry *entry = NULL;
    int status = archive_read_open_memory(reader, g_bytes_get_data(archive, NULL),
                                          g_bytes_get_size(archive));
    while (status == ARCHIVE_OK || status == ARCHIVE_WARN) {
        status = archive_read_next_header(reader, &entry);
        if (status == ARCHIVE_EOF)
            return true;
        if (status != ARCHIVE_OK && status != ARCHIVE_WARN)
            break;
        totals.files++;
        if (!check_totals(&totals, error))
            return false;
        g_autofree char *path = entry_path(entry, strip);
        g_autoptr(GBytes) content =
            read_entry(reader, path != NULL && wanted(path), &totals, error);
        if (content == NULL || (path != NULL && !visit(path, content, data, error)))
            return false;
        /* What the visitor did not keep counts towards no limit. */
        totals.kept -= visit != keep_file ? g_bytes_get_size(content) : 0;
    }
    return fail_damaged(reader, error);
}

GHashTable *uw_archive_read(GBytes *archive, unsigned strip, bool (*wanted)(const char *path),
                            GError **error)
{
    g_autoptr(GHashTable) files =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_bytes_unref);
    bool read = uw_archive_each(archive, strip, wanted, keep_file, files, error);
    return read ? g_steal_pointer(&files) : NULL;
}

GBytes *uw_archive_inflate(GBytes *packed, GError **error)
{
    g_autoptr(Reader) reader = archive_read_new();
    archive_read_support_filter_gzip(reader);
    archive_read_support_format_raw(reader);
    struct archive_entry *entry = NULL;
    if (archive_read_open_memory(reader, g_bytes_get_data(packed, NULL),
                                 g_bytes_get_size(packed)) == ARCHIVE_OK &&
        archive_read_next_header(reader, &entry) == ARCHIVE_OK)
        return read_entry(reader, true, &(Totals){0}, error);
    fail_damaged(reader, error);
    return NULL;
}
