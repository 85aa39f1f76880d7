/* Reads Gemfile.lock and gems.locked. */
#pragma once

#include "core/inventory.h"
#include "core/tree.h"

typedef struct {
    const char *name;
    const char *range; /* NULL admits every version */
} UwGemNeed;

/* One GEM, GIT or PATH section. */
typedef struct {
    UwOrigin origin;
    GPtrArray *remotes; /* strings; old lockfiles put several in one section */
} UwGemSource;

/* One version of a gem, once for all of its platforms. */
typedef struct {
    const char *name;
    const char *version;
    const UwGemSource *source;
    GPtrArray *needs; /* UwGemNeed */
    UwSpan span;      /* of the version, for the first of its platforms */
} UwLockedGem;

/* Owns all that it points to. */
typedef struct {
    GPtrArray *sources;  /* UwGemSource */
    GPtrArray *gems;     /* UwLockedGem */
    GHashTable *by_name; /* to the first UwLockedGem of that name */
    GPtrArray *needs;    /* UwGemNeed: what the Gemfile asked for when it was locked */
    const char *ruby;    /* the version that it was locked with; may be NULL */
    const char *bundler; /* likewise */
    /* The first thing that could not be read, and why; NULL if the file is whole. */
    char *problem;
    GStringChunk *strings;
} UwGemLock;

UwGemLock *uw_gem_lock_read(GBytes *text);
/* NULL if `path` is NULL, or the tree has no such file. */
UwGemLock *uw_gem_lock_open(UwTree *tree, const char *path);
void uw_gem_lock_free(UwGemLock *lock);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UwGemLock, uw_gem_lock_free)
