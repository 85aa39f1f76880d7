/* The package managers that Upwright runs. */
#pragma once

#include "core/manager.h"

extern const UwManagerOps uw_npm_manager;

/* `npm rebuild` runs the install scripts of every package, the project's included. An install goes
 * on to these. NULL if the project has none. The caller owns it. */
char *uw_npm_prepare_script(UwTree *tree, const UwWorkspace *workspace);
