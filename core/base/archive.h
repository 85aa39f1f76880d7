/* Tar and zip archives, read in memory. A stranger's archive is read only in a confined child
 * (core/sandbox/confine.h). */
#pragma once

#include "core/base/error.h"

#define UW_ARCHIVE_FILE_LIMIT ((size_t)500000)
#define UW_ARCHIVE_KEPT_LIMIT (512 * UW_MIB)
#define UW_ARCHIVE_UNPACKED_LIMIT (4096 * UW_MIB)

/* Each regular file's path, without its first `strip` folders, to its GBytes. A file that `wanted`
 * turns down is listed as empty. Links, and paths that leave the top, are left out; of two files
 * with one path the later stands, as it would on disk. The caller owns the table. */
GHashTable *uw_archive_read(GBytes *archive, unsigned strip, bool (*wanted)(const char *path),
                            GError **error);

/* What one file in gzip holds. The caller owns it. */
GBytes *uw_archive_inflate(GBytes *packed, GError **error);

typedef bool (*UwArchiveFunc)(const char *path, GBytes *content, void *data, GError **error);
/* The same files one at a time, for an archive too large to hold. Stops when `visit` fails. */
bool uw_archive_each(GBytes *archive, unsigned strip, bool (*wanted)(const char *path),
                     UwArchiveFunc visit, void *data, GError **error);
