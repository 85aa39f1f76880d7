#include "fix/shelf.h"

#include "core/base/clock.h"
#include "core/base/files.h"
#include "core/base/text.h"

#include <fcntl.h>
#include <fts.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>

#define PASSABLE 0711 /* for the sandbox's user */
#define MOST_TRIES 3

/* What a folder holds. Only FILES is ever mounted. */
#define FILES "files"
#define USED "used" /* its time is when the folder's age starts */
#define SIZE "size"
#define STAMP "stamp"

typedef struct {
    const char *folder;
    gint64 kept_for;
} Kind;

static const Kind downloads = {"packages", 30 * UW_DAY};
static const Kind baselines = {"baselines", UW_DAY};

struct UwShelved {
    UwLayer layer;
    char *files;
    UwFd lock;
};

/* -1 also if it left the shelf while we waited. */
static int lock_folder(const char *path, int how)
{
    g_auto(UwFd) fd = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    struct stat held;
    struct stat there;
    bool locked = fd >= 0 && flock(fd, how) == 0 && fstat(fd, &held) == 0 &&
                  stat(path, &there) == 0 && held.st_ino == there.st_ino;
    return locked ? g_steal_fd(&fd) : -1;
}

static UwShelved *new_shelved(const char *path, int lock)
{
    const UwShelved shelved = {{g_strdup(path)}, g_build_filename(path, FILES, NULL), lock};
    return g_memdup2(&shelved, sizeof shelved);
}

/* Makes the kind's folder. The caller owns the path. */
static char *place_of(const UwSettings *settings, const Kind *kind, const char *name)
{
    g_autofree char *parent = g_build_filename(settings->cache_folder, kind->folder, NULL);
    g_mkdir_with_parents(parent, PASSABLE);
    g_autofree char *real = realpath(parent, NULL);
    return g_build_filename(real ?: parent, name, NULL);
}

static bool write_note(const char *folder, const char *name, const char *text)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL);
}

/* The caller owns it. Empty if there is none. */
static char *read_note(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autoptr(GBytes) text = uw_file_read(path, UW_KIB, NULL);
    return text != NULL ? uw_text_dup(text) : g_strdup("");
}

/* 0 if there is none. */
static gint64 time_of_note(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    struct stat status;
    return stat(path, &status) == 0 ? status.st_mtime : 0;
}

static bool is_too_old(const Kind *kind, const char *path)
{
    return ABS(uw_clock_now() - time_of_note(path, USED)) > kind->kept_for;
}

/* Through the scratch folder, which the next process sweeps if this one is killed. */
static bool evict(const char *path, const UwScratch *scratch)
{
    g_auto(UwFd) lock = lock_folder(path, LOCK_EX | LOCK_NB);
    g_autofree char *bin = lock >= 0 ? uw_scratch_folder(scratch, NULL) : NULL;
    return bin != NULL && rename(path, bin) == 0 && uw_folder_remove(bin, NULL);
}

UwShelved *uw_shelf_open_downloads(const UwSettings *settings, const char *name, GError **error)
{
    g_autofree char *path = place_of(settings, &downloads, name);
    for (int tries = 0; tries < MOST_TRIES; tries++) {
        int lock = g_mkdir_with_parents(path, PASSABLE) == 0 ? lock_folder(path, LOCK_SH) : -1;
        if (lock >= 0) {
            write_note(path, USED, "");
            return new_shelved(path, lock);
        }
    }
    uw_fail_errno(error, "cannot create %s", path);
    return NULL;
}

/* Changes with any file that is added, removed or written, as by a tool that cleans caches. */
static char *stamp_of(const char *folder)
{
    g_autofree char *files = g_build_filename(folder, FILES, NULL);
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    FTS *walk = fts_open((char *const[]){files, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
    if (walk == NULL)
        return NULL;
    const FTSENT *entry = NULL;
    while ((entry = fts_read(walk)) != NULL && entry->fts_info != FTS_NS &&
           entry->fts_info != FTS_ERR && entry->fts_info != FTS_DNR) {
        const struct stat *status = entry->fts_statp;
        const gint64 facts[] = {(gint64)status->st_ino, status->st_size, status->st_ctim.tv_sec,
                                status->st_ctim.tv_nsec};
        g_checksum_update(sum, (const guchar *)facts, sizeof facts);
    }
    const bool whole = entry == NULL;
    fts_close(walk);
    return whole ? g_strdup(g_checksum_get_string(sum)) : NULL;
}

UwShelved *uw_shelf_put_baseline(const UwSettings *settings, const char *key, UwLayer *layer)
{
    g_autofree char *path = place_of(settings, &baselines, key);
    g_autofree char *stamp = stamp_of(layer->folder);
    g_auto(UwFd) lock = lock_folder(layer->folder, LOCK_SH);
    if (stamp == NULL || lock < 0 || !write_note(layer->folder, STAMP, stamp) ||
        !write_note(layer->folder, USED, "") || rename(layer->folder, path) != 0)
        return NULL;
    uw_layer_free(layer);
    return new_shelved(path, g_steal_fd(&lock));
}

UwShelved *uw_shelf_find_baseline(const UwSettings *settings, const char *key,
                                  const UwScratch *scratch)
{
    g_autofree char *path = place_of(settings, &baselines, key);
    g_auto(UwFd) lock = lock_folder(path, LOCK_SH);
    if (lock < 0)
        return NULL;
    g_autofree char *was = read_note(path, STAMP);
    g_autofree char *is = is_too_old(&baselines, path) ? NULL : stamp_of(path);
    if (g_strcmp0(was, is) == 0)
        return new_shelved(path, g_steal_fd(&lock));
    uw_fd_close(&lock);
    evict(path, scratch);
    return NULL;
}

/* A walk is slow, so a folder that may have grown is measured again only after an hour. */
static guint64 size_of(const char *path)
{
    const gint64 measured = time_of_note(path, SIZE);
    if (measured > time_of_note(path, USED) + UW_HOUR || uw_clock_now() - measured < UW_HOUR) {
        g_autofree char *known = read_note(path, SIZE);
        return g_ascii_strtoull(known, NULL, 10);
    }
    const guint64 size = uw_scratch_measure(path);
    g_autofree char *text = g_strdup_printf("%" G_GUINT64_FORMAT, size);
    write_note(path, SIZE, text);
    return size;
}

typedef struct {
    char *path;
    gint64 used;
    guint64 size;
} Entry;

static void clear_entry(void *entry)
{
    g_free(((Entry *)entry)->path);
}

static int oldest_first(const void *left, const void *right)
{
    const Entry *a = left;
    const Entry *b = right;
    return (a->used > b->used) - (a->used < b->used);
}

static void list_survivors(const UwSettings *settings, const Kind *kind, const UwScratch *scratch,
                           GArray *entries)
{
    g_autofree char *parent = place_of(settings, kind, NULL);
    g_autoptr(GDir) names = g_dir_open(parent, 0, NULL);
    for (const char *name; names != NULL && (name = g_dir_read_name(names)) != NULL;) {
        g_autofree char *path = g_build_filename(parent, name, NULL);
        if (is_too_old(kind, path) && evict(path, scratch))
            continue;
        const Entry entry = {g_strdup(path), time_of_note(path, USED), size_of(path)};
        g_array_append_val(entries, entry);
    }
}

void uw_shelf_prune(const UwSettings *settings, const UwScratch *scratch)
{
    g_autoptr(GArray) entries = g_array_new(false, false, sizeof(Entry));
    g_array_set_clear_func(entries, clear_entry);
    list_survivors(settings, &baselines, scratch, entries);
    list_survivors(settings, &downloads, scratch, entries);
    g_array_sort(entries, oldest_first);
    guint64 total = 0;
    for (unsigned i = 0; i < entries->len; i++)
        total += g_array_index(entries, Entry, i).size;
    for (unsigned i = 0; i < entries->len && total > settings->cache_limit; i++)
        if (evict(g_array_index(entries, Entry, i).path, scratch))
            total -= g_array_index(entries, Entry, i).size;
}

const UwLayer *uw_shelved_layer(const UwShelved *shelved)
{
    return &shelved->layer;
}

const char *uw_shelved_files(const UwShelved *shelved)
{
    return shelved->files;
}

void uw_shelved_free(UwShelved *shelved)
{
    if (shelved == NULL)
        return;
    uw_fd_close(&shelved->lock);
    g_free(shelved->layer.folder);
    g_free(shelved->files);
    g_free(shelved);
}
