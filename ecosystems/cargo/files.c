#include "ecosystems/cargo/files.h"

#include "core/base/files.h"
#include "core/syntax/toml.h"

static void free_document(void *document)
{
    if (document != NULL)
        uw_document_free(document);
}

UwCargoFiles uw_cargo_files_init(const UwReading *reading)
{
    return (UwCargoFiles){reading,
                          g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_document)};
}

static UwDocument *read_document(const UwReading *reading, const char *path)
{
    g_autoptr(GError) error = NULL;
    size_t limit = g_str_has_suffix(path, ".lock") ? UW_LOCKFILE_LIMIT : UW_MANIFEST_LIMIT;
    g_autoptr(GBytes) text = g_path_is_absolute(path)
                                 ? uw_file_read(path, limit, &error)
                                 : uw_tree_read(reading->tree, path, limit, &error);
    UwDocument *document = text != NULL ? uw_toml_read(text, &error) : NULL;
    if (document != NULL)
        return document;
    /* A link that leads nowhere is in the tree, and yet missing. */
    if (!uw_error_is(error, UW_ERROR_MISSING) ||
        (!g_path_is_absolute(path) && uw_tree_has(reading->tree, path)))
        uw_gaps_add_error(reading->gaps, path, error);
    return NULL;
}

const UwNode *uw_cargo_files_get(UwCargoFiles *files, const char *path)
{
    UwDocument *document = NULL;
    if (!g_hash_table_lookup_extended(files->documents, path, NULL, (void **)&document)) {
        document = read_document(files->reading, path);
        g_hash_table_insert(files->documents, g_strdup(path), document);
    }
    return document != NULL ? document->root : NULL;
}

void uw_cargo_files_clear(UwCargoFiles *files)
{
    g_hash_table_unref(files->documents);
}
