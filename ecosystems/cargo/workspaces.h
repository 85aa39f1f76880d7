/* Which manifests form a workspace and share a lockfile. */
#pragma once

#include "core/ecosystem.h"

/* The members of a UwEcosystem. */
bool uw_cargo_is_manifest(const char *path);
void uw_cargo_read(const UwReading *reading);
