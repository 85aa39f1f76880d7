#include "core/base/store.h"

#include "core/base/clock.h"
#include "core/base/files.h"
#include "core/base/terminal.h"

#include <fcntl.h>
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
    bool warned;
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

/* Where two processes turn a new file to WAL at once, SQLite fails one without waiting. */
static int lay_out(sqlite3 *database)
{
    static const char schema[] =
        "PRAGMA synchronous = OFF; PRAGMA page_size = 16384; PRAGMA journal_mode = WAL;"
        "CREATE TABLE IF NOT EXISTS entries (key TEXT PRIMARY KEY, stored "
        "INTEGER, sum INTEGER, value BLOB);"
        "CREATE INDEX IF NOT EXISTS entries_by_age ON entries (stored);";
    gint64 deadline = g_get_monotonic_time() + BUSY_MILLISECONDS * G_TIME_SPAN_MILLISECOND;
    sqlite3_busy_timeout(database, BUSY_MILLISECONDS);
    int status = SQLITE_OK;
    while ((status = sqlite3_exec(database, schema, NULL, NULL, NULL)) == SQLITE_BUSY &&
           g_get_monotonic_time() < deadline)
        g_usleep(5 * G_TIME_SPAN_MILLISECOND);
    return status;
}

static int open_database(UwStore *store)
{
    int status = sqlite3_open_v2(store->path, &store->database,
                                 SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL);
    if (status == SQLITE_OK)
        status = lay_out(store->database);
    if (status == SQLITE_OK)
        status = sqlite3_prepare_v2(store->database,
                                    "SELECT stored, value, sum FROM entries WHERE key = ?", -1,
                                    &store->select, NULL);
    if (status != SQLITE_OK)
        give_up(store, status);
    return status;
}

/* The file holds what private registries said, so it is the user's alone. */
static int create_database(UwStore *store)
{
    g_autofree char *folder = g_path_get_dirname(store->path);
    g_mkdir_with_parents(folder, 0700);
    int fd = g_open(store->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    uw_fd_close(&fd);
    return open_database(store);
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
        open_database(store);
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
        /* SQLite does not notice damage inside a value, and a changed answer would be believed. */
        if (g_bytes_hash(value) != sqlite3_column_int64(store->select, 2))
            g_clear_pointer(&value, g_bytes_unref);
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
        "BEGIN IMMEDIATE; DELETE FROM entries WHERE stored < %" G_GINT64_FORMAT, now - KEPT_FOR);
    g_autoptr(sqlite3_stmt) insert = NULL;
    int status = sqlite3_exec(store->database, begin, NULL, NULL, NULL);
    if (status == SQLITE_OK)
        status = sqlite3_prepare_v2(store->database, "REPLACE INTO entries VALUES (?, ?, ?, ?)", -1,
                                    &insert, NULL);
    GHashTableIter entries;
    void *key = NULL;
    void *value = NULL;
    g_hash_table_iter_init(&entries, store->pending);
    while (status == SQLITE_OK && g_hash_table_iter_next(&entries, &key, &value)) {
        sqlite3_bind_text(insert, 1, key, -1, SQLITE_STATIC);
        sqlite3_bind_int64(insert, 2, now);
        sqlite3_bind_int64(insert, 3, g_bytes_hash(value));
        if (sqlite3_bind_blob64(insert, 4, g_bytes_get_data(value, NULL), g_bytes_get_size(value),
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
    int status = store->database != NULL ? SQLITE_OK : create_database(store);
    if (status == SQLITE_OK && (status = write_pending(store)) != SQLITE_OK)
        give_up(store, status);
    if (status != SQLITE_OK && !store->warned) {
        uw_print(stderr, UW_STYLE_YELLOW, "warning: ");
        uw_print(stderr, UW_STYLE_PLAIN,
                 "the cache %s cannot be written (%s); set UPWRIGHT_HOME to keep it elsewhere\n",
                 store->path, sqlite3_errstr(status));
        store->warned = true;
    }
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
