/* npm, as a package manager that Upwright runs. */
#pragma once

#include "core/manager.h"

extern const UwManagerOps uw_npm_manager;
