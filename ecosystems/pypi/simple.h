/* A project's page in the Simple Repository API, as JSON (PEP 691) and as HTML (PEP 503). */
#pragma once

#include "core/ecosystem.h"

/* The `peers` of an undescribed release whose metadata the index serves (PEP 658). */
#define UW_PYPI_PEERS_TO_COME "\n"

/* From the page to its releases, packed. */
extern const UwDigest uw_pypi_page_digest;
