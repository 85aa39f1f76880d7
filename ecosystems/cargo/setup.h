/* The settings that Cargo gets in the sandbox. None of them names a program. */
#pragma once

#include "core/manager.h"

/* Where sealed commands run, out of sight of the repository's own settings. */
#define UW_CARGO_FOLDER "/upwright/cargo"

bool uw_cargo_pass_settings(UwSetup *setup, UwTree *tree, const char *root,
                            const GPtrArray *registries, GError **error);
/* Whether settings put a folder in place of a registry. */
bool uw_cargo_is_vendored(UwTree *tree, const char *root);
