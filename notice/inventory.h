/* Reading a tree's manifests and lockfiles. */
#pragma once

#include "core/config.h"
#include "core/ecosystem.h"

/* Gets each ecosystem's inventory, with its gaps, as soon as it is read, and may take from it. */
typedef void (*UwInventoryFunc)(UwInventory *part, const UwGaps *gaps, void *data);

/* Reads every ecosystem, or `only` that one, and returns when the network is idle. */
void uw_inventory_read_each(UwContext *context, UwTree *tree, const UwConfig *config,
                            const UwEcosystem *only, UwGaps *gaps, UwInventoryFunc found,
                            void *data);
/* The same, gathered. */
UwInventory *uw_inventory_read(UwContext *context, UwTree *tree, const UwConfig *config,
                               const UwEcosystem *only, UwGaps *gaps);

/* Borrows from the dependency. `version` may be NULL. */
UwLookUp uw_inventory_query(const UwDependency *dependency, const char *version);
/* Whether a registry package's name must go to no public service. */
bool uw_inventory_is_private(UwContext *context, const UwDependency *dependency);
/* The part of that which its sources decide. */
bool uw_inventory_has_login(UwContext *context, const UwDependency *dependency);
