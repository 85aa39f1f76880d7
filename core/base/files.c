#include "core/base/files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

void uw_fd_close(UwFd *fd)
{
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
}

GBytes *uw_file_read_fd(int fd, const char *name, size_t limit, GError **error)
{
    struct stat status;
    if (fstat(fd, &status) != 0 || !S_ISREG(status.st_mode))
        return uw_fail_null(error, UW_ERROR_MALFORMED, NULL, "%s is not a regular file", name);
    size_t size = (size_t)status.st_size;
    if (size > limit) {
        g_autofree char *most = g_format_size_full(limit, G_FORMAT_SIZE_IEC_UNITS);
        return uw_fail_null(error, UW_ERROR_LIMIT, NULL, "%s is larger than the limit of %s", name,
                            most);
    }
    g_autofree char *data = g_malloc(size + 1);
    size_t done = 0;
    while (done < size) {
        ssize_t count = pread(fd, data + done, size - done, (off_t)done);
        if (count == 0)
            break;
        if (count < 0 && errno != EINTR) {
            uw_fail_errno(error, "cannot read %s", name);
            return NULL;
        }
        done += (size_t)MAX(count, 0);
    }
    data[done] = '\0';
    return g_bytes_new_take(g_steal_pointer(&data), done);
}

GBytes *uw_file_read(const char *path, size_t limit, GError **error)
{
    g_auto(UwFd) fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0) {
        uw_fail_errno(error, "cannot read %s", path);
        return NULL;
    }
    return uw_file_read_fd(fd, path, limit, error);
}

int uw_file_open_below(int folder, const char *relative, int flags, bool follow, GError **error)
{
    struct open_how how = {
        .flags = (unsigned)(flags | O_CLOEXEC | ((flags & O_PATH) != 0 ? 0 : O_NONBLOCK)),
        .mode = (flags & O_CREAT) != 0 ? 0644 : 0,
        .resolve = RESOLVE_BENEATH | (follow ? RESOLVE_NO_MAGICLINKS : RESOLVE_NO_SYMLINKS),
    };
    int fd = (int)syscall(SYS_openat2, folder, relative, &how, sizeof how);
    if (fd < 0 && (errno == EXDEV || errno == ELOOP))
        uw_fail(error, UW_ERROR_REFUSED, NULL, "%s is a link that Upwright does not follow",
                relative);
    else if (fd < 0)
        uw_fail_errno(error, "cannot open %s", relative);
    return fd;
}

bool uw_file_write(const char *path, GBytes *content, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(path);
    if (g_mkdir_with_parents(folder, 0755) != 0)
        return uw_fail_errno(error, "cannot create %s", folder);
    size_t size = 0;
    const char *data = g_bytes_get_data(content, &size);
    return g_file_set_contents_full(path, data, (gssize)size, G_FILE_SET_CONTENTS_CONSISTENT, 0644,
                                    error);
}

bool uw_file_write_fd(int fd, GBytes *content, GError **error)
{
    size_t size = 0;
    const char *data = g_bytes_get_data(content, &size);
    for (size_t done = 0; done < size;) {
        ssize_t count = write(fd, data + done, size - done);
        if (count < 0 && errno != EINTR)
            return uw_fail_errno(error, "cannot write");
        done += (size_t)MAX(count, 0);
    }
    return true;
}

/* Empties the open folder `top`. Folders nested in its folders are moved up into `top` rather than
 * entered, so that no depth of nesting can exhaust descriptors, stack or PATH_MAX. */
static bool empty_folder(int top, int folder, unsigned *moved)
{
    DIR *entries = fdopendir(openat(folder, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    if (entries == NULL)
        return false;
    bool ok = true;
    for (const struct dirent *entry; ok && (entry = readdir(entries)) != NULL;) {
        const char *name = entry->d_name;
        if (strcmp(name, ".") == 0 || strcmp(name, "..") == 0 || unlinkat(folder, name, 0) == 0 ||
            errno == ENOENT || unlinkat(folder, name, AT_REMOVEDIR) == 0)
            continue;
        fchmodat(folder, name, 0700, AT_SYMLINK_NOFOLLOW);
        if (folder != top) {
            do {
                g_autofree char *fresh = g_strdup_printf(".removing-%u", (*moved)++);
                ok = renameat2(folder, name, top, fresh, RENAME_NOREPLACE) == 0;
            } while (!ok && errno == EEXIST);
            continue;
        }
        g_auto(UwFd) inner = openat(top, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
        ok = inner >= 0 && empty_folder(top, inner, moved) && !unlinkat(top, name, AT_REMOVEDIR);
    }
    closedir(entries);
    return ok;
}

bool uw_folder_remove(const char *path, GError **error)
{
    fchmodat(AT_FDCWD, path, 0700, AT_SYMLINK_NOFOLLOW);
    g_auto(UwFd) top = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (top < 0)
        return errno == ENOENT || uw_fail_errno(error, "cannot remove %s", path);
    unsigned moved = 0;
    for (unsigned before = G_MAXUINT; before != moved;) {
        before = moved;
        if (!empty_folder(top, top, &moved))
            return uw_fail_errno(error, "cannot remove %s", path);
    }
    return rmdir(path) == 0 || uw_fail_errno(error, "cannot remove %s", path);
}
