/* From the projects of a tree to its inventory. */
#pragma once

#include "core/ecosystem.h"

extern const UwEcosystem uw_ecosystem_pypi;

void uw_pypi_read(const UwReading *reading);
