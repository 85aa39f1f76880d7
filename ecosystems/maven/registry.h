/* The protocol of Maven repositories. */
#pragma once

#include "core/ecosystem.h"

extern const UwRegistryOps uw_maven_registry;

/* A published file whose name ends in `suffix`, such as ".pom", from the first of `sources` that
 * has it. Borrowed from the asker. NULL with no error while that is waiting. */
GBytes *uw_maven_fetch_file(const UwReading *reading, const GPtrArray *sources, const char *name,
                            const char *version, const char *suffix, GError **error);
