/* The checks of a Ruby project, and what RSpec and minitest report. */
#pragma once

#include "core/checks.h"

extern const UwCheckOps uw_gem_checks;
