/* The checks of a JavaScript project: its scripts, and the hook that watches them run. */
#pragma once

#include "core/checks.h"

extern const UwCheckOps uw_npm_checks;
