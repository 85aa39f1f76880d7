/* From go.mod and go.work files to the inventory. */
#pragma once

#include "core/ecosystem.h"

bool uw_go_is_manifest(const char *path);
void uw_go_read(const UwReading *reading);
