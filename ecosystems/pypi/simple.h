/* The Simple Repository API, as JSON (PEP 691) and as HTML (PEP 503). */
#pragma once

#include "core/ecosystem.h"

extern const UwRegistryOps uw_pypi_registry;
/* From a project's page to its releases, packed. */
extern const UwDigest uw_pypi_page_digest;
