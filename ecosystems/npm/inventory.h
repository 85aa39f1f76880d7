/* From projects, lockfiles and settings to the inventory. */
#pragma once

#include "core/ecosystem.h"

void uw_npm_read(const UwReading *reading);
