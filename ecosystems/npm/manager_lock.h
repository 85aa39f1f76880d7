/* What an upgrade does to package-lock.json and package.json besides running npm. */
#pragma once

#include "core/manager.h"

/* 1, 2 or 3; 0 if it does not say. */
int uw_npm_lock_version(GBytes *lockfile);
/* `written` with the byte-order mark, line endings, indentation and ending of `original`. Without
 * `new_hosts`, it gains no `resolved` address at a host that `original` does not name. */
GBytes *uw_npm_lock_restyle(GBytes *original, GBytes *written, bool new_hosts);
/* Members of UwManager. */
bool uw_npm_lock_force(UwTree *scratch, const UwWorkspace *workspace, const GArray *forces,
                       GError **error);
char *uw_npm_lock_holder(GBytes *lockfile, const UwForce *force);
