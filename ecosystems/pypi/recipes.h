/* The test command that tox.ini or a Makefile gives. */
#pragma once

#include "core/inventory.h"
#include "core/tree.h"

#define UW_PYPI_PYTEST "python -m pytest --continue-on-collection-errors"

/* NULL unless it is one plain command that starts a known runner, and needs nothing that only tox
 * or make would install or expand. The caller owns it. */
char *uw_pypi_test_recipe(UwTree *tree, const UwWorkspace *workspace);
