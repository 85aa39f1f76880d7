/* rustc's machine-applicable suggestions. */
#pragma once

#include "core/mender.h"

extern const UwMenderOps uw_cargo_mender;
