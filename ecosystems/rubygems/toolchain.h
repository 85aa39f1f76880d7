/* Which installed Ruby and Bundler a project runs with. */
#pragma once

#include "core/manager.h"

/* Adds them to `setup`, with a note for each that is not the one asked for. Either version may be
 * NULL. */
bool uw_gem_find_toolchain(UwSetup *setup, const char *ruby, const char *bundler, GError **error);
