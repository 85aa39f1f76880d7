/* `go fix -inline`. */
#pragma once

#include "core/mender.h"

extern const UwMenderOps uw_go_mender;
