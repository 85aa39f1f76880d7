/* Values of a package that code gets from another dependency, and so uses without naming it. */
#pragma once

#include "impact/search.h"

/* Adds a doubt for each file that imports a dependency which needs the package, and that spells a
 * member which the upgrade breaks. */
void uw_carriers_check(const UwSearch *search);
