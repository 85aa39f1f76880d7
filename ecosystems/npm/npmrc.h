/* npm's settings, in layers. The user's and the project's are kept apart, because a repository is
 * not trusted with the user's variables or credentials. */
#pragma once

#include "core/gaps.h"
#include "core/tree.h"

#define UW_NPMRC_LIMIT UW_MIB

/* A later layer overrides an earlier one. */
typedef enum {
    UW_NPMRC_GLOBAL,
    UW_NPMRC_USER,
    UW_NPMRC_PROJECT,
    UW_NPMRC_ENVIRONMENT,
} UwNpmrcLayer;

typedef struct {
    UwNpmrcLayer layer;
    char *key;   /* "registry", "@scope:registry", "//host/path/:_authToken", "ca[]" */
    char *value; /* without quotes; `${NAME}` is expanded in every layer but the project's */
} UwNpmrcSetting;

typedef struct {
    GPtrArray *settings; /* UwNpmrcSetting, as read: overridden ones are still here */
    GHashTable *winners; /* key to the UwNpmrcSetting that counts */
} UwNpmrc;

/* In both, a file that is there but cannot be read goes to `gaps`, which may be NULL. */
/* The global file, the user's file, and the npm_config_* variables. May hold credentials. */
UwNpmrc *uw_npmrc_read_user(UwGaps *gaps);
/* The .npmrc in a folder of the tree; empty if there is none. */
UwNpmrc *uw_npmrc_read_project(UwTree *tree, const char *folder, UwGaps *gaps);

/* Borrowed; NULL if the key is not set. */
const char *uw_npmrc_get(const UwNpmrc *npmrc, const char *key);
/* The setting that the manager obeys, given both. Borrowed; NULL if neither has the key. */
const UwNpmrcSetting *uw_npmrc_choose(const UwNpmrc *user, const UwNpmrc *project, const char *key);

/* For other managers' files, which are translated into npm's keys. */
UwNpmrc *uw_npmrc_new(void);
/* Copies both strings. A NULL value sets nothing. */
void uw_npmrc_set(UwNpmrc *npmrc, UwNpmrcLayer layer, const char *key, const char *value);
/* Adds the lines of a file in npm's own syntax. */
bool uw_npmrc_parse(UwNpmrc *npmrc, UwNpmrcLayer layer, GBytes *text, GError **error);
/* `text` with its variables expanded, as far as the layer may read them. The caller owns it. */
char *uw_npmrc_expand(const char *text, UwNpmrcLayer layer);
/* A settings file of the tree, or of this machine for a NULL tree. NULL if it is absent, or if it
 * cannot be read, which goes to `gaps`. */
GBytes *uw_npmrc_load(UwTree *tree, const char *path, UwGaps *gaps);

void uw_npmrc_free(UwNpmrc *npmrc);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UwNpmrc, uw_npmrc_free)
