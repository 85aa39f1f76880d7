/* JavaScript's packages, under npm, pnpm, Yarn and Bun. */
#pragma once

#include "core/ecosystem.h"

extern const UwEcosystem uw_ecosystem_npm;
