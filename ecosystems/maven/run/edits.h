/* The edits to build files that UwManager and UwManagerOps describe. */
#pragma once

#include "core/manager.h"

char *uw_maven_rewrite(const UwDependency *dependency, const char *written, const char *to,
                       bool pin);
bool uw_maven_override(UwTree *tree, const UwWorkspace *workspace, const UwForce *force);
bool uw_gradle_override(UwTree *tree, const UwWorkspace *workspace, const UwForce *force);
