/* Finding pnpm, Yarn and Bun among what is installed. Nothing is downloaded. */
#pragma once

#include "core/manager.h"

typedef struct {
    char *version;
    char *path;   /* a native program, or a script for Node.js */
    char *folder; /* what the sandbox needs of this machine; NULL for a file of the repository */
    bool is_native;
} UwNpmProgram;

/* The version that `packageManager` names for `command`, or NULL. The caller owns it. */
char *uw_npm_pinned_version(UwTree *tree, const char *folder, const char *command);
/* Among those on PATH and in Corepack's cache with a major version from `lowest` to `highest`: the
 * pinned one, else one of its major version, else the first. UW_ERROR_MISSING if there is none. */
UwNpmProgram *uw_npm_program_find(UwTree *tree, const UwWorkspace *workspace, const char *command,
                                  int lowest, int highest, GError **error);
bool uw_npm_program_is_at_least(const UwNpmProgram *program, const char *version);
/* Puts it on the sandbox's PATH as `command`. `preamble` is shell text that starts no process. */
void uw_npm_program_add(UwSetup *setup, const UwNpmProgram *program, UwTree *tree,
                        const UwWorkspace *workspace, const char *command, const char *preamble);
void uw_npm_program_free(UwNpmProgram *program);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UwNpmProgram, uw_npm_program_free)
