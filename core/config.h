/* A repository's settings: upwright.yml. */
#pragma once

#include "core/tree.h"

/* A program that runs beside each check. Both commands are required. */
typedef struct {
    char *start;
    char *ready; /* exits with 0 once the service answers */
    int timeout_seconds;
} UwService;

/* Replaces the detected commands of one workspace, key by key. NULL or 0 leaves a key alone, and an
 * empty command turns that check off. */
typedef struct {
    char *workspace;
    char *install, *typecheck, *build, *lint, *test;
    int timeout_seconds;
    GPtrArray *services; /* UwService */
} UwVerifyConfig;

typedef struct {
    char *name;
    GPtrArray *patterns;
} UwGroup;

/* The lists of patterns hold strings. */
typedef struct {
    int cooldown_days;
    bool majors;      /* offer breaking upgrades */
    bool plain_bumps; /* offer upgrades that break nothing and fix no advisory */
    GPtrArray *allow, *deny;
    GPtrArray *groups; /* UwGroup */
    GPtrArray *ignore_paths;
    int pull_request_limit;
    GPtrArray *verify; /* UwVerifyConfig */
} UwConfig;

/* The defaults, if the tree has no such file or is NULL. */
UwConfig *uw_config_read(UwTree *tree, GError **error);
bool uw_config_ignores(const UwConfig *config, const char *path);
/* The entry for a workspace's folder, or NULL. Borrowed. */
const UwVerifyConfig *uw_config_verify(const UwConfig *config, const char *workspace);
/* That entry, added if need be. */
UwVerifyConfig *uw_config_edit_verify(UwConfig *config, const char *workspace);
void uw_config_free(UwConfig *config);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UwConfig, uw_config_free)
