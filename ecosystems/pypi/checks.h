/* A Python project's checks. */
#pragma once

#include "core/checks.h"

extern const UwCheckOps uw_pypi_checks;

/* Whether the workspace's tests are for pytest rather than for unittest alone. */
bool uw_pypi_uses_pytest(UwTree *tree, const UwWorkspace *workspace);
