/* Cargo's sparse index protocol. */
#pragma once

#include "core/ecosystem.h"

extern const UwRegistryOps uw_cargo_registry;

/* Gives each release its address. `downloads` is the `dl` of the index's config.json. */
void uw_cargo_set_archives(UwPackage *package, GBytes *downloads, const char *name);
