/* Bundler. */
#pragma once

#include "core/manager.h"

extern const UwManagerOps uw_gem_manager;

/* The path of the workspace's lockfile, which need not exist. The caller owns it. */
char *uw_gem_lockfile_path(UwTree *tree, const UwWorkspace *workspace);
