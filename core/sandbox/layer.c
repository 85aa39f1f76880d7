#include "core/sandbox/layer.h"

#include "core/base/files.h"
#include "core/base/path.h"
#include "core/base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>

#define MOST_COLLECTED_FILES 50000
#define MOST_COLLECTED_BYTES (1024 * UW_MIB)

/* An overlay needs a work folder on the same mount as its files. */
#define FILES "/files"
#define WORK "/work"

UwLayer *uw_layer_new(const UwScratch *scratch, UwTree *tree, const UwLayer *below, GError **error)
{
    char *folder = uw_scratch_folder(scratch, error);
    if (folder == NULL)
        return NULL;
    g_autoptr(UwLayer) layer = g_memdup2(&(UwLayer){folder, below}, sizeof(UwLayer));
    g_autofree char *files = g_strconcat(folder, FILES, NULL);
    g_autofree char *work = g_strconcat(folder, WORK, NULL);
    if (!uw_scratch_make(files, error) || (below != NULL && !uw_scratch_make(work, error)))
        return NULL;
    if (tree != NULL && !(uw_tree_export(tree, files, error) && uw_scratch_hand_over(files, error)))
        return NULL;
    return g_steal_pointer(&layer);
}

static void add_lower(const UwLayer *layer, UwLaunch *launch)
{
    if (layer->below != NULL)
        add_lower(layer->below, launch);
    g_autofree char *files = g_strconcat(uw_launch_reach(launch, layer->folder), FILES, NULL);
    uw_launch_add(launch, "--overlay-src", files);
}

void uw_layer_mount(const UwLayer *layer, UwLaunch *launch, const char *place)
{
    const char *folder = uw_launch_reach(launch, layer->folder);
    g_autofree char *files = g_strconcat(folder, FILES, NULL);
    g_autofree char *work = g_strconcat(folder, WORK, NULL);
    if (layer->below == NULL) {
        uw_launch_add(launch, "--bind", files, place);
        return;
    }
    add_lower(layer->below, launch);
    uw_launch_add(launch, "--overlay", files, work, place);
}

static int open_files(const UwLayer *layer)
{
    g_autofree char *files = g_strconcat(layer->folder, FILES, NULL);
    return open(files, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

typedef enum {
    LOOK_BELOW,
    REMOVED,
    DECIDED_HERE
} Presence;

/* An overlay marks a removed file with a device, and a replaced folder with an attribute. */
static Presence find(int top, char **parts)
{
    Presence absent = LOOK_BELOW;
    g_auto(UwFd) folder = -1;
    for (int at = top;; at = folder, parts++) {
        struct stat status;
        if (fstatat(at, *parts, &status, AT_SYMLINK_NOFOLLOW) != 0)
            return errno == ENOENT ? absent : DECIDED_HERE;
        if (S_ISCHR(status.st_mode))
            return REMOVED;
        if (parts[1] == NULL || !S_ISDIR(status.st_mode))
            return DECIDED_HERE;
        int inner = openat(at, *parts, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
        uw_fd_close(&folder);
        folder = inner;
        char mark = 0;
        if (fgetxattr(folder, "user.overlay.opaque", &mark, 1) == 1 && mark == 'y')
            absent = REMOVED;
    }
}

static GBytes *read_below(int top, const char *path, size_t limit, GError **error)
{
    g_auto(UwFd) file = uw_file_open_below(top, path, O_RDONLY, false, error);
    return file >= 0 ? uw_file_read_fd(file, path, limit, error) : NULL;
}

GBytes *uw_layer_read(const UwLayer *layer, const char *path, size_t limit, GError **error)
{
    g_autofree char *clean = uw_path_join(".", path);
    if (clean == NULL)
        return uw_fail_null(error, UW_ERROR_REFUSED, NULL, "%s is outside the repository", path);
    g_auto(GStrv) parts = g_strsplit(clean, "/", -1);
    for (Presence presence = LOOK_BELOW; layer != NULL && presence == LOOK_BELOW;
         layer = layer->below) {
        g_auto(UwFd) top = open_files(layer);
        presence = find(top, parts);
        if (presence == DECIDED_HERE)
            return read_below(top, clean, limit, error);
    }
    return uw_fail_null(error, UW_ERROR_MISSING, NULL, "there is no %s", path);
}

UwTree *uw_layer_collect(const UwLayer *layer)
{
    g_autofree char *files = g_strconcat(layer->folder, FILES, NULL);
    g_auto(UwFd) top = open_files(layer);
    g_autoptr(UwTree) tree = uw_tree_new(NULL);
    FTS *walk = fts_open((char *const[]){files, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
    if (walk == NULL)
        return NULL;
    size_t count = 0;
    size_t room = MOST_COLLECTED_BYTES;
    const FTSENT *entry = NULL;
    while ((entry = fts_read(walk)) != NULL && ++count <= MOST_COLLECTED_FILES) {
        if (entry->fts_info != FTS_F)
            continue;
        const char *path = entry->fts_path + strlen(files) + 1;
        g_autoptr(GBytes) content = read_below(top, path, room, NULL);
        if (content == NULL)
            break;
        room -= g_bytes_get_size(content);
        uw_tree_put(tree, path, content);
    }
    bool whole = entry == NULL;
    fts_close(walk);
    return whole ? g_steal_pointer(&tree) : NULL;
}

void uw_layer_free(UwLayer *layer)
{
    uw_folder_remove(layer->folder, NULL); /* or else it goes with the scratch folder */
    g_free(layer->folder);
    g_free(layer);
}
