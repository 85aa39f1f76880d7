/* Asking a program of the operator's, such as a package manager, a question. Never for a
 * repository's or a package's code: that runs only in the sandbox. */
#pragma once

#include "core/base/error.h"

/* Runs `argv` from PATH in `folder`, or in "/" for NULL, where no repository's settings apply.
 * `environment` holds NAME=VALUE additions and may be NULL. Returns its stdout, trimmed. A program
 * that is not installed is UW_ERROR_MISSING; one that fails or takes over a minute is an error. */
char *uw_process_ask(const char *const *argv, const char *folder, const char *const *environment,
                     GError **error);
