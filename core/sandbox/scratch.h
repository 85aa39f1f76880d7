/* The folders that sandboxes write to, and the user that owns them. */
#pragma once

#include "core/base/error.h"

/* What root becomes before it starts a sandbox. Debian reserves this id and gives it to nobody. */
#define UW_SANDBOX_UID 65533

typedef struct {
    char *path;
    int lock; /* tells other processes that the folder is in use */
} UwScratch;

/* A new folder below `parent`. Removes those that dead processes left there. */
UwScratch *uw_scratch_new(const char *parent, GError **error);
/* A new empty folder inside it, which the sandbox's user owns. The caller owns the string. */
char *uw_scratch_folder(const UwScratch *scratch, GError **error);
/* Removes it, with all in it. */
void uw_scratch_free(UwScratch *scratch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UwScratch, uw_scratch_free)

/* Makes a folder for the sandbox's user, with its parents, unless it is there. */
bool uw_scratch_make(const char *path, GError **error);
/* Hands a folder that we filled to the sandbox's user. */
bool uw_scratch_hand_over(const char *path, GError **error);
/* The disk space that a folder takes, as far as it can be read. */
guint64 uw_scratch_measure(const char *path);
