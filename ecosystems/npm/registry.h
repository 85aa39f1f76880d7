/* The npm registry protocol. */
#pragma once

#include "core/ecosystem.h"

extern const UwRegistryOps uw_npm_registry;
/* From a package's full document to what uw_package_unpack reads. */
extern const UwDigest uw_npm_releases_digest;
