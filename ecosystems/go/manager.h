/* The go command, as a package manager. */
#pragma once

#include "core/manager.h"

extern const UwManagerOps uw_go_manager;
