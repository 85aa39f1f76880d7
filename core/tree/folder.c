/* A folder on disk as a tree. */
#include "core/base/files.h"
#include "core/base/text.h"
#include "core/tree/private.h"

#include <dirent.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    UwTree *tree;
    const char *top;
    GQueue folders; /* still to list, each as "" or "a/b/" */
    bool in_repository;
    bool asked_git;
    /* NULL where git ignores nothing. */
    git_repository *repository;
    git_index *index;
    char *prefix;
} Walk;

static bool has(int folder, const char *name)
{
    return faccessat(folder, name, F_OK, AT_SYMLINK_NOFOLLOW) == 0;
}

/* `path` ends in a slash if it is a folder. What git tracks is never ignored. */
static bool is_ignored(Walk *walk, const char *path)
{
    if (walk->index == NULL)
        return false;
    g_autofree char *whole = g_strconcat(walk->prefix, path, NULL);
    bool tracked = g_str_has_suffix(whole, "/")
                       ? git_index_find_prefix(NULL, walk->index, whole) == 0
                       : git_index_find(NULL, walk->index, whole) == 0;
    int ignored = 0;
    return !tracked && git_ignore_path_is_ignored(&ignored, walk->repository, whole) == 0 &&
           ignored;
}

static void ask_git(Walk *walk)
{
    if (walk->asked_git)
        return;
    walk->asked_git = true;
    walk->repository = uw_git_open(walk->top, &walk->prefix, NULL);
    if (walk->repository == NULL || git_repository_index(&walk->index, walk->repository) != 0)
        return;
    /* Whoever names an ignored folder wants it read. */
    if (*walk->prefix != '\0' && is_ignored(walk, ""))
        g_clear_pointer(&walk->index, git_index_free);
    else
        walk->in_repository = true;
}

static void add_item(Walk *walk, int folder, const char *parent, const struct dirent *item)
{
    struct stat status;
    unsigned type = item->d_type;
    if (type == DT_UNKNOWN && fstatat(folder, item->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0)
        type = IFTODT(status.st_mode);
    g_autofree char *path = g_strconcat(parent, item->d_name, type == DT_DIR ? "/" : "", NULL);
    if (is_ignored(walk, path))
        return;
    if (type == DT_DIR)
        g_queue_push_tail(&walk->folders, g_steal_pointer(&path));
    else if (type == DT_REG || type == DT_LNK)
        uw_tree_add_entry(walk->tree, g_steal_pointer(&path),
                          type == DT_LNK ? UW_MODE_LINK : UW_MODE_FILE);
}

static void list_folder(Walk *walk, const char *path)
{
    bool is_top = *path == '\0';
    g_auto(UwFd) folder = uw_file_open_below(walk->tree->folder, is_top ? "." : path,
                                             O_RDONLY | O_DIRECTORY, false, NULL);
    if (folder < 0) {
        g_ptr_array_add(walk->tree->unlisted, g_strdup(is_top ? "." : path));
        return;
    }
    if (!is_top && walk->in_repository && has(folder, ".git")) {
        uw_tree_add_entry(walk->tree, g_strndup(path, strlen(path) - 1), UW_MODE_SUBMODULE);
        return;
    }
    /* Virtual environments and build caches say what they are. */
    if (!is_top && (has(folder, "pyvenv.cfg") || has(folder, "CACHEDIR.TAG")))
        return;
    if (!walk->asked_git && has(folder, ".gitignore"))
        ask_git(walk);
    DIR *items = fdopendir(dup(folder));
    for (const struct dirent *item; items != NULL && (item = readdir(items)) != NULL;)
        if (!g_strv_contains(UW_STRV(".", "..", ".git", "node_modules"), item->d_name))
            add_item(walk, folder, path, item);
    if (items != NULL)
        closedir(items);
}

UwTree *uw_tree_open_folder(const char *path, GError **error)
{
    g_autoptr(UwTree) tree = uw_tree_new(NULL);
    tree->unlisted = uw_strings_new();
    tree->folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (tree->folder < 0) {
        uw_fail_errno(error, "cannot open the folder %s", path);
        return NULL;
    }
    Walk walk = {.tree = tree, .top = path, .in_repository = has(tree->folder, ".git")};
    if (!walk.in_repository)
        ask_git(&walk);
    g_queue_push_tail(&walk.folders, g_strdup(""));
    while (!g_queue_is_empty(&walk.folders)) {
        g_autofree char *folder = g_queue_pop_head(&walk.folders);
        list_folder(&walk, folder);
    }
    git_index_free(walk.index);
    git_repository_free(walk.repository);
    g_free(walk.prefix);
    return g_steal_pointer(&tree);
}

UwMode uw_tree_folder_mode(const UwTree *tree, const char *path)
{
    g_auto(UwFd) fd = uw_file_open_below(tree->folder, path, O_PATH | O_NOFOLLOW, true, NULL);
    struct stat status;
    if (fd < 0 || fstat(fd, &status) != 0)
        return UW_MODE_ABSENT;
    if (S_ISREG(status.st_mode))
        return (status.st_mode & S_IXUSR) != 0 ? UW_MODE_EXECUTABLE : UW_MODE_FILE;
    return S_ISLNK(status.st_mode) ? UW_MODE_LINK : UW_MODE_ABSENT;
}

GBytes *uw_tree_folder_read(const UwTree *tree, const char *path, size_t limit, GError **error)
{
    const UwTreeEntry *entry = g_hash_table_lookup(tree->entries, path);
    if (entry != NULL && entry->mode == UW_MODE_LINK) {
        char target[PATH_MAX];
        ssize_t length = readlinkat(tree->folder, path, target, sizeof target);
        if (length >= 0)
            return g_bytes_new(target, (size_t)length);
    }
    g_auto(UwFd) fd = uw_file_open_below(tree->folder, path, O_RDONLY, true, error);
    return fd >= 0 ? uw_file_read_fd(fd, path, limit, error) : NULL;
}
