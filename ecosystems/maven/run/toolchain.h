/* The JDK, Maven and Gradle of this machine, and which of them a repository asks for. */
#pragma once

#include "core/manager.h"

/* The version of "java", "maven" or "gradle" that the build's files name, or NULL. The caller owns
 * it. */
char *uw_jvm_wanted(UwTree *tree, const UwWorkspace *workspace, const char *tool);
/* Adds a JDK and the workspace's manager: the wanted ones where they are installed, and else those
 * on PATH. Returns the manager's folder, which the caller owns. */
char *uw_jvm_add_tools(UwSetup *setup, UwTree *tree, const UwWorkspace *workspace, GError **error);
