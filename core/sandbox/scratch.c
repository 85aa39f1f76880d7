#include "core/sandbox/scratch.h"

#include "core/base/files.h"
#include "core/base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define PASSABLE 0711 /* the sandbox's user must get through, and nobody needs a listing */
#define LEAST_FILE_COST 4096

static int lock_folder(const char *path, int how)
{
    int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd >= 0 && flock(fd, how) != 0)
        uw_fd_close(&fd);
    return fd;
}

static void sweep(const char *parent)
{
    g_autoptr(GDir) entries = g_dir_open(parent, 0, NULL);
    for (const char *name; entries != NULL && (name = g_dir_read_name(entries)) != NULL;) {
        g_autofree char *path = g_build_filename(parent, name, NULL);
        g_auto(UwFd) abandoned = lock_folder(path, LOCK_EX | LOCK_NB);
        if (abandoned >= 0)
            uw_folder_remove(path, NULL);
    }
}

UwScratch *uw_scratch_new(const char *parent, GError **error)
{
    /* Held until the new folder has its own lock, so that no sweep takes it for abandoned. */
    g_auto(UwFd) turn =
        g_mkdir_with_parents(parent, PASSABLE) == 0 ? lock_folder(parent, LOCK_EX) : -1;
    g_autofree char *real = turn >= 0 ? realpath(parent, NULL) : NULL;
    if (real != NULL)
        sweep(real);
    g_autofree char *path = real != NULL ? g_build_filename(real, "XXXXXX", NULL) : NULL;
    int lock = path != NULL && g_mkdtemp_full(path, PASSABLE) ? lock_folder(path, LOCK_EX) : -1;
    if (lock < 0)
        return uw_fail_null(error, UW_ERROR_SANDBOX, "set UPWRIGHT_HOME to a folder you can write",
                            "cannot create a folder in %s: %s", parent, g_strerror(errno));
    UwScratch *scratch = g_new(UwScratch, 1);
    *scratch = (UwScratch){g_steal_pointer(&path), lock};
    return scratch;
}

static bool give(const char *path, GError **error)
{
    if (geteuid() != 0 || lchown(path, UW_SANDBOX_UID, UW_SANDBOX_UID) == 0)
        return true;
    return uw_fail(error, UW_ERROR_SANDBOX, "run Upwright as an ordinary user",
                   "cannot give %s to the sandbox's user: %s", path, g_strerror(errno));
}

char *uw_scratch_folder(const UwScratch *scratch, GError **error)
{
    g_autofree char *path = g_build_filename(scratch->path, "XXXXXX", NULL);
    if (g_mkdtemp(path) == NULL) {
        uw_fail_errno(error, "cannot create a folder in %s", scratch->path);
        return NULL;
    }
    return give(path, error) ? g_steal_pointer(&path) : NULL;
}

void uw_scratch_free(UwScratch *scratch)
{
    uw_folder_remove(scratch->path, NULL); /* or else the next sweep does */
    uw_fd_close(&scratch->lock);
    g_free(scratch->path);
    g_free(scratch);
}

bool uw_scratch_make(const char *path, GError **error)
{
    g_autofree char *parent = g_path_get_dirname(path);
    if (g_mkdir_with_parents(parent, PASSABLE) != 0 || (mkdir(path, 0700) != 0 && errno != EEXIST))
        return uw_fail_errno(error, "cannot create %s", path);
    return give(path, error);
}

static FTS *open_walk(const char *path)
{
    return fts_open((char *const[]){(char *)path, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
}

bool uw_scratch_hand_over(const char *path, GError **error)
{
    if (geteuid() != 0)
        return true;
    FTS *walk = open_walk(path);
    if (walk == NULL)
        return uw_fail_errno(error, "cannot read %s", path);
    bool ok = true;
    for (const FTSENT *entry; ok && (entry = fts_read(walk)) != NULL;)
        ok = entry->fts_info == FTS_D || give(entry->fts_path, error);
    fts_close(walk);
    return ok;
}

guint64 uw_scratch_measure(const char *path)
{
    FTS *walk = open_walk(path);
    if (walk == NULL)
        return 0;
    guint64 total = 0;
    for (const FTSENT *entry; (entry = fts_read(walk)) != NULL;)
        if (entry->fts_info != FTS_DP && entry->fts_info != FTS_NS && entry->fts_info != FTS_ERR)
            total += (guint64)MAX(entry->fts_statp->st_blocks * 512, LEAST_FILE_COST);
    fts_close(walk);
    return total;
}
