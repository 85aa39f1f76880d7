/* A Rust project's checks. */
#pragma once

#include "core/checks.h"

extern const UwCheckOps uw_cargo_checks;
