/* Maven and Gradle as package managers. Both run the repository's code as soon as they read its
 * build, so neither ever holds a credential or a shared cache. */
#pragma once

#include "core/manager.h"
#include "core/sandbox/command.h"

/* Their downloads. Only the checkout outlives a command, and no check looks into `.git`. */
#define UW_JVM_STORE UW_SANDBOX_TREE "/.git/upwright"

extern const UwManagerOps uw_maven_manager;

/* Gradle's task that runs the tests, or that only compiles where there are none. Static. */
const char *uw_gradle_task(UwTree *tree, const UwWorkspace *top);
/* Whether the build has a source set for tests. */
bool uw_jvm_has_tests(UwTree *tree, const UwWorkspace *top);
