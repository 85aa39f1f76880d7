/* Files and folders on this machine. */
#pragma once

#include "core/base/error.h"

/* A file descriptor that `g_auto(UwFd)` closes. */
typedef int UwFd;
void uw_fd_close(UwFd *fd);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(UwFd, uw_fd_close)

/* Reads a regular file of at most `limit` bytes. An absent one is UW_ERROR_MISSING. */
GBytes *uw_file_read(const char *path, size_t limit, GError **error);
/* The same, from an open file. `name` is for messages. */
GBytes *uw_file_read_fd(int fd, const char *name, size_t limit, GError **error);
/* Opens `relative` below the open folder `folder` with open()'s `flags`, never leaving it. With
 * `follow`, links that stay inside are followed; without it, any link is refused. */
int uw_file_open_below(int folder, const char *relative, int flags, bool follow, GError **error);
/* Replaces the file in one step, making its folders first. */
bool uw_file_write(const char *path, GBytes *content, GError **error);
/* Writes all of `content` to an open file. */
bool uw_file_write_fd(int fd, GBytes *content, GError **error);
/* Removes a folder with all in it, whatever the modes, and follows no link. */
bool uw_folder_remove(const char *path, GError **error);
