/* The cache: one SQLite file that several processes share. Nothing in it is irreplaceable, so a
 * store that cannot be opened, read or written only makes Upwright slower. One thread at a time. */
#pragma once

#include "core/base/error.h"

typedef struct UwStore UwStore;

/* Opens `path` on first use. */
UwStore *uw_store_new(const char *path);
/* The value, or NULL. `stored`, which may be NULL, gets the moment it was put. */
GBytes *uw_store_get(UwStore *store, const char *key, gint64 *stored);
/* A key starts with its kind and that kind's format version, as in "surface/1/HASH". Writes are
 * gathered, and reach other processes at the next flush. */
void uw_store_put(UwStore *store, const char *key, GBytes *value);
void uw_store_flush(UwStore *store);
/* Flushes. */
void uw_store_free(UwStore *store);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UwStore, uw_store_free)
