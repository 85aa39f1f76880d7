#include "core/base/store.h"

#include "core/base/clock.h"

#include <glib/gstdio.h>
#include <sqlite3.h>

#define KEPT_FOR (30 * UW_DAY)
#define PENDING_LIMIT (16 * UW_MIB)
#define BUSY_MILLISECONDS 5000

G_DEFINE_AUTOPTR_CLEANUP_FUNC(sqlite3_stmt, sqlite3_finalize)

struct UwStore {
    char *path;
    sqlite3 *database;
    sqlite3_stmt *select;
    bool looked; /* for an existing file */
    GHashTable *pending;
    size_t pending_bytes;
};

UwStore *uw_store_new(const char *path)
{
    UwStore *store = g_new0(UwStore, 1);
    store->path = g_strdup(path);
    store->pending =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_bytes_unref);
    return store;
}

/* Closes the file, and deletes it if it is damaged, so that the next write starts afresh. */
static void give_up(UwStore *store, int status)
{
    g_clear_pointer(&store->select, sqlite3_finalize);
    g_clear_pointer(&store->database, sqlite3_close_v2);
    if (status != SQLITE_CORRUPT && status != SQLITE_NOTADB)
        return;
    for (const char *const *suffix = UW_STRV("", "-wal", "-shm"); *suffix != NULL; suffix++) {
        g_autofree char *file = g_strconcat(store->path, *suffix, NULL);
        g_unlink(file);
    }
}

static void open_database(UwStore *store, int flags)
{
    static const char schema[] =
        "PRAGMA synchronous = OFF; PRAGMA journal_mode = WAL;"
        "CREATE TABLE IF NOT EXISTS cache (key TEXT PRIMARY KEY, stored INTEGER, value BLOB);"
        "CREATE INDEX IF NOT EXISTS cache_by_age ON cache (stored);";
    int status = sqlite3_open_v2(store->path, &store->database,
                                 SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX | flags, NULL);
    if (status == SQLITE_OK) {
        sqlite3_busy_timeout(store->database, BUSY_MILLISECONDS);
        status = sqlite3_exec(store->database, schema, NULL, NULL, NULL);
    }
    if (status == SQLITE_OK)
        status =
            sqlite3_prepare_v2(store->database, "SELECT stored, value FROM cache WHERE key = ?", -1,
                               &store->select, NULL);
    if (status != SQLITE_OK)
        give_up(store, status);
}

GBytes *uw_store_get(UwStore *store, const char *key, gint64 *stored)
{
    GBytes *value = g_hash_table_lookup(store->pending, key);
    if (value != NULL) {
        if (stored != NULL)
            *stored = uw_clock_now();
        return g_bytes_ref(value);
    }
    if (store->database == NULL && !store->looked)
        open_database(store, 0);
    store->looked = true;
    if (store->database == NULL)
        return NULL;
    sqlite3_bind_text(store->select, 1, key, -1, SQLITE_STATIC);
    int status = sqlite3_step(store->select);
    if (status == SQLITE_ROW) {
        if (stored != NULL)
            *stored = sqlite3_column_int64(store->select, 0);
        const void *data = sqlite3_column_blob(store->select, 1);
        value = g_bytes_new(data, (size_t)sqlite3_column_bytes(store->select, 1));
    }
    sqlite3_reset(store->select);
    if (status != SQLITE_ROW && status != SQLITE_DONE)
        give_up(store, status);
    return value;
}

void uw_store_put(UwStore *store, const char *key, GBytes *value)
{
    g_hash_table_replace(store->pending, g_strdup(key), g_bytes_ref(value));
    store->pending_bytes += g_bytes_get_size(value);
    if (store->pending_bytes > PENDING_LIMIT)
        uw_store_flush(store);
}

static int write_pending(UwStore *store)
{
    gint64 now = uw_clock_now();
    g_autofree char *begin = g_strdup_printf(
        "BEGIN IMMEDIATE; DELETE FROM cache WHERE stored < %" G_GINT64_FORMAT, now - KEPT_FOR);
    g_autoptr(sqlite3_stmt) insert = NULL;
    int status = sqlite3_exec(store->database, begin, NULL, NULL, NULL);
    if (status == SQLITE_OK)
        status = sqlite3_prepare_v2(store->database, "REPLACE INTO cache VALUES (?, ?, ?)", -1,
                                    &insert, NULL);
    GHashTableIter entries;
    void *key = NULL;
    void *value = NULL;
    g_hash_table_iter_init(&entries, store->pending);
    while (status == SQLITE_OK && g_hash_table_iter_next(&entries, &key, &value)) {
        sqlite3_bind_text(insert, 1, key, -1, SQLITE_STATIC);
        sqlite3_bind_int64(insert, 2, now);
        if (sqlite3_bind_blob64(insert, 3, g_bytes_get_data(value, NULL), g_bytes_get_size(value),
                                SQLITE_STATIC) == SQLITE_OK)
            sqlite3_step(insert);
        status = sqlite3_reset(insert);
    }
    return status == SQLITE_OK ? sqlite3_exec(store->database, "COMMIT", NULL, NULL, NULL) : status;
}

void uw_store_flush(UwStore *store)
{
    if (g_hash_table_size(store->pending) == 0)
        return;
    if (store->database == NULL) {
        g_autofree char *folder = g_path_get_dirname(store->path);
        g_mkdir_with_parents(folder, 0700);
        open_database(store, SQLITE_OPEN_CREATE);
    }
    int status = store->database != NULL ? write_pending(store) : SQLITE_OK;
    if (status != SQLITE_OK)
        give_up(store, status);
    g_hash_table_remove_all(store->pending);
    store->pending_bytes = 0;
}

void uw_store_free(UwStore *store)
{
    uw_store_flush(store);
    give_up(store, SQLITE_OK);
    g_hash_table_unref(store->pending);
    g_free(store->path);
    g_free(store);
}
