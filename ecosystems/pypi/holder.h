/* A transitive package that will not move: who holds it back, and how to overrule that. */
#pragma once

#include "core/manager.h"

/* As UwManager.holder and UwManager.override. Only uv and PDM have overrides: for the others, a
 * pin or a constraint that contradicts a parent's range is a conflict. */
char *uw_pypi_holder(GBytes *lockfile, const UwForce *force);
bool uw_pypi_override(UwTree *tree, const UwWorkspace *workspace, const UwForce *force);
