/* Every ecosystem. The build lists `uw_ecosystem_NAME` of each ecosystems/NAME/NAME.c. */
#pragma once

#include "core/ecosystem.h"

/* By name, and NULL-terminated. */
extern const UwEcosystem *const uw_ecosystems[];
