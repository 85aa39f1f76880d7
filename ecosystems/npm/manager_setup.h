/* The toolchain and the settings that npm gets in the sandbox. */
#pragma once

#include "core/manager.h"
#include "ecosystems/npm/npmrc.h"

/* The `node` and `npm` on PATH. */
bool uw_npm_find_toolchain(UwSetup *setup, const UwNpmrc *user, GError **error);
/* The harmless settings of the user's, for every command. For sealed ones, also the harmless
 * settings of the project's, in place of its .npmrc, and the credentials. */
bool uw_npm_pass_settings(UwSetup *setup, const UwNpmrc *user, const UwNpmrc *project,
                          const GPtrArray *registries, GError **error);
