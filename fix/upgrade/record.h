/* Filling in a UwUpgrade, and finding things in its inventories. */
#pragma once

#include "fix/upgrade.h"

/* Its `before` takes edits over `base`. The other tree and the inventories are NULL. */
UwUpgrade *uw_upgrade_new(UwTree *base);
/* Copies the strings. */
void uw_upgrade_add(UwUpgrade *upgrade, const UwWorkspace *workspace, const char *name,
                    const char *from, const char *to);
/* Each remark stands once. */
void uw_upgrade_remark(UwUpgrade *upgrade, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Sets `failure`, unless the upgrade has failed already. */
void uw_upgrade_fail(UwUpgrade *upgrade, const char *format, ...) G_GNUC_PRINTF(2, 3);
bool uw_upgrade_has_failed(const UwUpgrade *upgrade);

/* Reads both inventories, of every ecosystem or `only` that one. What cannot be read of the
 * installs that `tops` (UwWorkspace) name goes to `gaps`. */
void uw_upgrade_read_back(UwUpgrade *upgrade, UwContext *context, const UwConfig *config,
                          const UwEcosystem *only, const GPtrArray *tops, UwGaps *gaps);
/* Remarks on the packages of an install that moved, other than those in `upgraded`. */
void uw_upgrade_remark_on_rest(UwUpgrade *upgrade, const UwWorkspace *top);

/* One UwDependency of `inventory` for each registry version that the installs of `tops` have, and
 * that they lack in `except`, which may be NULL. The caller owns the list. */
GPtrArray *uw_upgrade_list_versions(const GPtrArray *tops, const UwInventory *inventory,
                                    const UwInventory *except);
/* Whether a copy defeats a security move. The advisories were matched against the old copies only,
 * so a new one below the fix does too. */
bool uw_upgrade_is_unfixed(const UwUpgrade *upgrade, const UwMove *move,
                           const UwWorkspace *workspace, const char *version);

/* Whether one of `tops` (UwWorkspace) serves the workspace. */
bool uw_upgrade_is_among(const UwWorkspace *workspace, const GPtrArray *tops);
/* Whether one run of a package manager serves both. */
bool uw_upgrade_same_install(const UwWorkspace *a, const UwWorkspace *b);
/* The workspace of `inventory` that has the manifest of `like`, or NULL. Borrowed. */
const UwWorkspace *uw_upgrade_find_workspace(const UwInventory *inventory, const UwWorkspace *like);
/* The workspace of `inventory` at the root of `member`, or NULL. Borrowed. */
const UwWorkspace *uw_upgrade_find_top(const UwInventory *inventory, const UwWorkspace *member);
/* The direct dependencies, for uw_upgrade_find_declared. The caller owns the table. */
GHashTable *uw_upgrade_index(const UwInventory *inventory);
/* The same declaration as `like`, which is of another inventory; or NULL. Borrowed. */
const UwDependency *uw_upgrade_find_declared(GHashTable *index, const UwDependency *like);
