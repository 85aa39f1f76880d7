/* A Go project's checks, and their reports. */
#pragma once

#include "core/checks.h"

extern const UwCheckOps uw_go_checks;
