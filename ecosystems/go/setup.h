/* What the go command needs in the sandbox: a toolchain, and the user's settings. */
#pragma once

#include "core/manager.h"
#include "ecosystems/go/project.h"

/* The shell functions that sealed scripts are made of. */
#define UW_GO_SCRIPT "/upwright/go/manager.sh"

/* The go on PATH, or the newer one that the project asks for if that is installed. */
bool uw_go_find_toolchain(UwSetup *setup, const UwGoProject *project, GError **error);
bool uw_go_pass_settings(UwSetup *setup, const UwWorkspace *workspace, const GPtrArray *registries,
                         GError **error);
