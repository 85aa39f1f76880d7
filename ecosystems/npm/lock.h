/* One view of every manager's lockfile: the packages in it, and which of them a project gets. */
#pragma once

#include "core/gaps.h"
#include "core/inventory.h"
#include "core/syntax/node.h"
#include "core/tree.h"

/* The strings belong to the lock. */
typedef struct {
    const char *name;
    const char *version; /* NULL unless it comes from a registry */
    UwOrigin origin;
    UwSpan span;   /* of the version, in the first entry that has it */
    bool declared; /* for the caller: a manifest has accounted for it */
} UwNpmLocked;

typedef enum {
    UW_NPM_LOCK_HOISTED,     /* a project also gets what the folders above it have */
    UW_NPM_LOCK_PER_PROJECT, /* each project lists its own */
    UW_NPM_LOCK_BY_RANGE,    /* NAME@RANGE resolves alike everywhere */
} UwNpmLockLayout;

typedef struct {
    const char *manager; /* static */
    UwNpmLockLayout layout;
    GPtrArray *packages;  /* UwNpmLocked, each once, in the file's order */
    GHashTable *projects; /* the folders that it covers, relative to its own; Yarn 1 names none */
    GHashTable *slots;    /* FOLDER/node_modules/NAME, or NAME@RANGE, to UwNpmLocked */
    GHashTable *by_name;  /* to a GPtrArray of UwNpmLocked */
    GHashTable *by_identity;
    GStringChunk *strings;
    char *first_unreadable; /* of the entries that name no version */
    unsigned unreadable;
} UwNpmLock;

typedef struct {
    const char *file;
    const char *manager;
    bool (*read)(UwNpmLock *lock, GBytes *text, GError **error);
} UwNpmLockFormat;

/* Where a folder has several lockfiles, the first counts. Ends with {0}. */
extern const UwNpmLockFormat uw_npm_lock_formats[];
/* NULL if the path is no lockfile's. */
const UwNpmLockFormat *uw_npm_lock_format(const char *path);

/* NULL, and a gap, if the lockfile cannot be read. */
UwNpmLock *uw_npm_lock_read(UwTree *tree, const char *path, UwGaps *gaps);
/* What the project in `folder`, relative to the lockfile's, gets for `"key": "spec"`, or NULL. */
UwNpmLocked *uw_npm_lock_find(const UwNpmLock *lock, const char *folder, const char *key,
                              const char *spec);
void uw_npm_lock_free(UwNpmLock *lock);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UwNpmLock, uw_npm_lock_free)

/* For the readers. All copy their strings. */
/* Returns NULL, and counts the entry as unreadable, for a registry's package with no version.
 * `around` is a stretch of the file that holds the version. */
UwNpmLocked *uw_npm_lock_add(UwNpmLock *lock, const char *name, const char *version,
                             UwOrigin origin, UwSpan around);
/* Both pass over a NULL `locked`. */
void uw_npm_lock_set_slot(UwNpmLock *lock, const char *slot, UwNpmLocked *locked);
void uw_npm_lock_install(UwNpmLock *lock, const char *folder, const char *key, UwNpmLocked *locked);
void uw_npm_lock_add_project(UwNpmLock *lock, const char *folder);

bool uw_npm_lock_read_npm(UwNpmLock *lock, GBytes *text, GError **error);
bool uw_npm_lock_read_pnpm(UwNpmLock *lock, GBytes *text, GError **error);
bool uw_npm_lock_read_yarn(UwNpmLock *lock, GBytes *text, GError **error);
bool uw_npm_lock_read_bun(UwNpmLock *lock, GBytes *text, GError **error);
/* The JSON of bun.lock, which has trailing commas. */
UwDocument *uw_npm_lock_parse_bun(GBytes *text, GError **error);
