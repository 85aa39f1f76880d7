/* Cargo, as a package manager. */
#pragma once

#include "core/manager.h"

extern const UwManagerOps uw_cargo_manager;
