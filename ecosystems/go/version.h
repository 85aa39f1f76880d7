/* The order of module versions: SemVer's, widened as the go command widens it, to the short forms
 * `v1` and `v1.2` and to numbers of any length. The `v` is optional, since OSV leaves it out. */
#pragma once

#include "core/versioning.h"

extern const UwVersioning uw_go_versioning;
