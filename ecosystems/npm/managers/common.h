/* What pnpm, Yarn and Bun have in common. */
#pragma once

#include "core/manager.h"
#include "core/sandbox/command.h"
#include "core/syntax/node.h"
#include "ecosystems/npm/npmrc.h"

extern const UwManager uw_npm_pnpm, uw_npm_yarn, uw_npm_berry, uw_npm_bun;

/* Starts a script, and sets $cache. A project that is run unsealed has no shared one. */
#define UW_NPM_WITH_CACHE "cache=" UW_SANDBOX_CACHE "; [ -d $cache ] || cache=/tmp/cache; "

typedef struct {
    UwNpmrc *user, *project;
} UwNpmLayers;

/* The manager's own files, in npm's keys. */
UwNpmLayers uw_npm_layers_read(UwTree *tree, const UwWorkspace *workspace);
/* The value that counts, or NULL. Borrowed. */
const char *uw_npm_layers_get(const UwNpmLayers *layers, const char *key);
void uw_npm_layers_clear(UwNpmLayers *layers);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(UwNpmLayers, uw_npm_layers_clear)

/* The paths of the tree's files of this name in the project's root and above it. */
GPtrArray *uw_npm_settings_paths(UwTree *tree, const UwWorkspace *workspace, const char *name);
/* Has sealed commands see `text` in place of one of the tree's files. */
void uw_npm_cover(UwSetup *setup, UwTree *tree, const char *path, const char *text);
/* The same for each file of this name. Also sets the variables that they use to nothing, since
 * Yarn stops at one that is unset. */
void uw_npm_cover_all(UwSetup *setup, UwTree *tree, const UwWorkspace *workspace, const char *name,
                      const char *text);
void uw_npm_blank_variables(UwSetup *setup, const char *text);
/* Unseals the project, unless it is already. */
void uw_npm_unseal(UwSetup *setup, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* For a manager that sends a registry's credential to whichever address a lockfile gives. */
void uw_npm_unseal_for_strangers(UwSetup *setup, const UwNpmLayers *layers,
                                 const GPtrArray *registries);
/* Sets `variable` to the general registry, in place of the manager's own default. */
void uw_npm_name_registry(UwSetup *setup, const GPtrArray *registries, const char *variable);

/* How long ago `before` was, in whole units. */
gint64 uw_npm_age(const UwResolving *resolving, gint64 unit);
/* `written` with the byte-order mark and the line endings of the original. */
GBytes *uw_npm_keep_endings(const UwResolving *resolving, GBytes *written);
/* A YAML file of the tree; empty if there is none, and NULL if it cannot be read. */
UwDocument *uw_npm_read_yaml(UwTree *tree, const char *path);
