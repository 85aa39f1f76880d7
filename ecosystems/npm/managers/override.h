/* The packages that need a transitive one, and the overrides that overrule them. */
#pragma once

#include "core/manager.h"

typedef struct {
    char *name, *version;
    char *range; /* NULL where the lockfile does not say */
} UwNpmParent;

/* The UwNpmParent that get a package at `from`, by one manager's lockfile. The caller owns it. */
typedef GPtrArray *(*UwNpmParentsFunc)(GBytes *lockfile, const UwForce *force);

GPtrArray *uw_npm_parents_new(void);
/* Copies the strings. */
void uw_npm_parents_add(GPtrArray *parents, const char *name, const char *version,
                        const char *range);
/* For UwManager.holder. */
char *uw_npm_parents_holder(UwNpmParentsFunc list, GBytes *lockfile, const UwForce *force);
/* The UwNpmParent that an override is for: those that hold the package back, or where it only
 * steers a draft, those that do not. The caller owns the list. */
GPtrArray *uw_npm_parents_to_override(UwNpmParentsFunc list, UwTree *tree, const char *lockfile,
                                      const UwForce *force);

/* Each sets a string, making the objects that lead to it, in the file's own layout. False if
 * something else stands in the way. */
bool uw_npm_set_in_manifest(UwTree *tree, const char *folder, const char *const *keys,
                            const char *value);
bool uw_npm_set_in_yaml(UwTree *tree, const char *path, const char *section, const char *key,
                        const char *value);
