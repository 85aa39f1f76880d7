/* Finds which Gemfiles, lockfiles and gemspecs belong together, and reads them. */
#pragma once

#include "core/ecosystem.h"

bool uw_gem_is_manifest(const char *path);
void uw_gem_read(const UwReading *reading);
