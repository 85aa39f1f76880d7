/* What the kinds of tree share. */
#pragma once

#include "core/base/git.h"
#include "core/tree.h"

typedef struct {
    UwMode mode;     /* in a folder, UW_MODE_FILE also stands for an executable */
    GBytes *content; /* in memory */
    git_oid blob;    /* in a commit */
} UwTreeEntry;

struct UwTree {
    GHashTable *entries; /* path to UwTreeEntry */
    GPtrArray *paths;    /* made on demand */
    GMutex lock;
    UwTree *base;               /* of edits */
    int folder;                 /* of a folder; else -1 */
    GPtrArray *unlisted;        /* of a folder */
    git_repository *repository; /* of a commit */
    char *commit;
};

/* Takes ownership of `path`. The entry is borrowed. */
UwTreeEntry *uw_tree_add_entry(UwTree *tree, char *path, UwMode mode);
/* A file's bytes or a link's target, exactly at `path`. */
GBytes *uw_tree_read_entry(UwTree *tree, const char *path, size_t limit, GError **error);

UwMode uw_tree_folder_mode(const UwTree *tree, const char *path);
GBytes *uw_tree_folder_read(const UwTree *tree, const char *path, size_t limit, GError **error);
GBytes *uw_tree_commit_read(UwTree *tree, const UwTreeEntry *entry, const char *path,
                            GError **error);
