/* The user's indexes, certificates and proxy, in the forms that the managers read. */
#pragma once

#include "core/manager.h"

bool uw_pypi_pass_settings(UwSetup *setup, const UwWorkspace *workspace,
                           const GPtrArray *registries, GError **error);
