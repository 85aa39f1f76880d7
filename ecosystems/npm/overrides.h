/* What a monorepo's top decides for all of its projects: overrides, resolutions and catalogs. */
#pragma once

#include "ecosystems/npm/projects.h"

/* A spec where it is written. Both are borrowed from a project. */
typedef struct {
    const char *path;
    const UwNode *node; /* has a text */
} UwNpmWritten;

typedef struct {
    char *key; /* the name that dependents ask for */
    UwNpmWritten spec;
    const char *section; /* "overrides" or "resolutions" */
    bool general;        /* not only below some parent, or for some versions */
} UwNpmOverride;

typedef struct {
    GPtrArray *overrides; /* UwNpmOverride */
    GHashTable *by_key;   /* to a GPtrArray of them */
    GHashTable *general;  /* a key to its general one */
    GHashTable *catalogs;
} UwNpmOverrides;

/* Only those that the top's manager obeys. Borrows from `top`. */
UwNpmOverrides *uw_npm_overrides_read(const UwNpmProject *top);
/* Follows a `catalog:` spec, and returns any other as it is. NULL if the catalog lacks the key. */
const UwNpmWritten *uw_npm_overrides_follow(const UwNpmOverrides *overrides, const char *key,
                                            const UwNpmWritten *spec);
void uw_npm_overrides_free(UwNpmOverrides *overrides);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UwNpmOverrides, uw_npm_overrides_free)
