/* A gem's releases, from the compact index, and their dates from the older API where the index has
 * none. */
#pragma once

#include "core/ecosystem.h"

/* The members of a UwRegistryOps. */
bool uw_gem_look_up(const UwRegistryQuery *query, UwPackage *package, GError **error);
bool uw_gem_describe(const UwRegistryQuery *query, UwPackage *package, UwRelease *release,
                     GError **error);
