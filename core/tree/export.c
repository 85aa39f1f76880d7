/* Writing a tree into a folder. */
#include "core/base/files.h"
#include "core/base/interrupt.h"
#include "core/base/path.h"
#include "core/base/text.h"
#include "core/tree/private.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Makes each part in turn, and follows no link that the tree itself has put there. */
static int open_folder(int top, const char *path, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(path, "/", -1);
    int folder = dup(top);
    for (char **part = parts; *part != NULL && folder >= 0; part++) {
        g_auto(UwFd) parent = folder;
        mkdirat(parent, *part, 0755);
        folder = uw_file_open_below(parent, *part, O_RDONLY | O_DIRECTORY, false, error);
    }
    return folder;
}

static bool write_entry(UwTree *tree, const char *path, int folder, GError **error)
{
    const char *name = uw_path_name(path);
    UwMode mode = uw_tree_mode(tree, path);
    if (mode == UW_MODE_SUBMODULE)
        return mkdirat(folder, name, 0755) == 0 || uw_fail_errno(error, "cannot create %s", path);
    g_autoptr(GBytes) content = uw_tree_read_entry(tree, path, G_MAXSIZE, error);
    if (content == NULL)
        return false;
    if (mode == UW_MODE_LINK) {
        g_autofree char *target = uw_text_dup(content);
        return symlinkat(target, folder, name) == 0 || uw_fail_errno(error, "cannot link %s", path);
    }
    g_auto(UwFd) fd = uw_file_open_below(folder, name, O_WRONLY | O_CREAT | O_EXCL, false, error);
    return fd >= 0 && uw_file_write_fd(fd, content, error) &&
           (fchmod(fd, mode & 0777) == 0 || uw_fail_errno(error, "cannot write %s", path));
}

bool uw_tree_export(UwTree *tree, const char *folder, GError **error)
{
    g_auto(UwFd) top = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (top < 0)
        return uw_fail_errno(error, "cannot open %s", folder);
    g_auto(UwFd) parent = -1;
    g_autofree char *parent_path = NULL;
    const GPtrArray *paths = uw_tree_paths(tree);
    UW_EACH (const char, path, paths) {
        g_autofree char *wanted = g_path_get_dirname(path);
        if (g_strcmp0(wanted, parent_path) != 0) {
            uw_fd_close(&parent);
            parent = open_folder(top, wanted, error);
            g_free(parent_path);
            parent_path = g_steal_pointer(&wanted);
        }
        if (parent < 0 || !uw_interrupt_check(error) || !write_entry(tree, path, parent, error))
            return false;
    }
    return true;
}
