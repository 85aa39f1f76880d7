/* Steering Yarn through yarn.lock, in which each range is tied to one version. */
#pragma once

#include "core/manager.h"

/* For UwManager.force. */
GBytes *uw_npm_yarn_force(GBytes *draft, const GArray *forces);
/* Ties each range that was narrowed, here or in a manifest, to the version that it was narrowed
 * to. Yarn's next run tidies the file. */
GBytes *uw_npm_yarn_release(GBytes *written);
/* A UwNpmParentsFunc. */
GPtrArray *uw_npm_yarn_parents(GBytes *lockfile, const UwForce *force);
