/* Runs one of Upwright's own functions on a stranger's bytes, in a child that can only compute.
 * The child is this program started afresh, with no environment and no open file but its input and
 * output, so it holds no credential. seccomp denies it files, sockets and processes, and its memory
 * and time are limited. */
#pragma once

#include "core/base/error.h"

#define UW_CONFINED_MEMORY_MIB 3072
#define UW_CONFINED_SECONDS 120

/* Pure: sees nothing of the parent but `input`. Returns a floating or owned value. */
typedef GVariant *(*UwConfinedFunc)(GVariant *input, GError **error);
typedef struct UwConfined UwConfined;

/* Consumes a floating `input`. Several children may run at once. */
UwConfined *uw_confined_start(UwConfinedFunc function, GVariant *input, GError **error);
/* Waits for the result, which has the given type and is otherwise untrusted. The function's error
 * is passed on, and a crash or a limit is an error too. The caller owns the result. */
GVariant *uw_confined_finish(UwConfined *child, const char *type, GError **error);
/* Kills the child if it still runs. */
void uw_confined_free(UwConfined *child);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UwConfined, uw_confined_free)
