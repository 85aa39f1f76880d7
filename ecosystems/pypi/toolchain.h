/* The Python that a project asks for, and the managers, as this machine has them installed. */
#pragma once

#include "core/manager.h"

/* The range of Pythons that the project's files allow, or NULL. The caller owns it. */
char *uw_pypi_allowed_pythons(UwTree *tree, const UwWorkspace *workspace);
/* Adds an installed Python within that range, or else the usual one. */
bool uw_pypi_add_python(UwSetup *setup, UwTree *tree, const UwWorkspace *workspace,
                        const GPtrArray *registries, GError **error);
/* Adds the program `name`. Fails with UW_ERROR_MISSING. */
bool uw_pypi_add_program(UwSetup *setup, const char *name, GError **error);
