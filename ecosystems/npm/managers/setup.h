/* The toolchain and the settings that npm gets in the sandbox. */
#pragma once

#include "core/manager.h"
#include "ecosystems/npm/npmrc.h"

#define UW_NPM_CA_FILE "/upwright/npm/ca.pem" /* where the user has a `cafile` */

typedef bool (*UwNpmKeyFunc)(const char *key);

/* The `node` and `npm` on PATH, or the installed ones that the project asks for. */
bool uw_npm_find_toolchain(UwSetup *setup, UwTree *tree, const UwWorkspace *workspace,
                           const UwNpmrc *user, GError **error);
/* The harmless settings of the user's, for every command. For sealed ones, also the harmless
 * settings of the project's, in place of its .npmrc, and the credentials. `also` knows
 * another manager's harmless keys, and may be NULL. */
bool uw_npm_pass_settings(UwSetup *setup, const UwNpmrc *user, const UwNpmrc *project,
                          const GPtrArray *registries, UwNpmKeyFunc also, GError **error);
