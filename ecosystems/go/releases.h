/* A module's releases, with those of its later major versions, as a proxy's documents give them. */
#pragma once

#include "core/ecosystem.h"

/* The members of a UwRegistryOps. */
bool uw_go_look_up(const UwRegistryQuery *query, UwPackage *package, GError **error);
bool uw_go_describe(const UwRegistryQuery *query, UwPackage *package, UwRelease *release,
                    GError **error);
