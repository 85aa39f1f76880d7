/* Asking an index. */
#pragma once

#include "core/ecosystem.h"

extern const UwRegistryOps uw_pypi_registry;
