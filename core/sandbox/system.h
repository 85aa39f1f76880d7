/* What every sandbox has of this machine, and nothing else of it. */
#pragma once

#include "core/sandbox/launch.h"

#define UW_SANDBOX_HOME "/home/sandbox"
#define UW_SANDBOX_PROGRAMS "/upwright/bin" /* first on PATH */
#define UW_SANDBOX_PATH UW_SANDBOX_PROGRAMS ":/usr/local/bin:/usr/bin:/bin"

/* The namespaces, the system's programs and libraries, /etc, /tmp and the environment. */
void uw_system_mount(UwLaunch *launch, const UwLimits *limits);
/* Whether a real path is in the sandbox already. */
bool uw_system_has(const char *path);
