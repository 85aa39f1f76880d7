/* Whether this machine can run the sandbox. */
#pragma once

#include "core/context.h"

typedef struct {
    char *bubblewrap_version;
    bool overlays; /* without them, sides are copied */
} UwSandboxFacts;

/* Starts a real sandbox, once for each process. Fails with UW_ERROR_SANDBOX and a hint that says
 * how to mend the machine. Borrowed. */
const UwSandboxFacts *uw_sandbox_probe(UwContext *context, GError **error);
