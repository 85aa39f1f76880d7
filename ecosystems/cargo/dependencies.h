/* From a manifest's declarations and the lockfile to the inventory's dependencies. */
#pragma once

#include "ecosystems/cargo/config.h"
#include "ecosystems/cargo/lockfile.h"

/* A workspace's top, or a package that is in none: what shares one lockfile. */
typedef struct {
    const UwReading *reading;
    UwWorkspace *workspace;
    const UwNode *manifest; /* NULL if it is absent or broken */
    UwCargoLock *lock;      /* may be NULL */
    UwCargoConfig *config;
    GPtrArray *members;    /* UwWorkspace, borrowed; the top is the first */
    GHashTable *shared;    /* [workspace.dependencies] by key */
    GHashTable *inherited; /* those of its nodes that a member uses */
    GHashTable *patches;   /* a package's name to its node in [patch] or [replace] */
} UwCargoRoot;

/* Fills in and frees the root's three tables. */
void uw_cargo_dependencies_begin(UwCargoRoot *root);
void uw_cargo_dependencies_end(UwCargoRoot *root);

void uw_cargo_add_declared(UwCargoRoot *root, const UwWorkspace *member, const UwNode *manifest);
/* After every member: shared declarations that none inherits, patches, and what is only locked. */
void uw_cargo_add_remaining(UwCargoRoot *root);
