/* pip, pip-compile, uv, Poetry, PDM and Pipenv, for fix. */
#pragma once

#include "core/manager.h"

extern const UwManagerOps uw_pypi_manager;
