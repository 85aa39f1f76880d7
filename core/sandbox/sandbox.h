/* Running untrusted commands. docs/security.md says what they can and cannot reach. */
#pragma once

#include "core/context.h"
#include "core/sandbox/command.h"
#include "core/sandbox/layer.h"
#include "core/sandbox/proxy.h"
#include "core/sandbox/system.h"

typedef struct {
    UwScratch *scratch;
    UwLimits limits;
    bool overlays;
} UwSandbox;

/* A command and all that it may touch. Everything is borrowed, and all but `tree` may be NULL. */
typedef struct {
    UwCommand command;
    const UwLayer *tree;
    const UwLayer *input;       /* mounted at /upwright/input */
    const GPtrArray *toolchain; /* real paths of this machine, read-only under the same names */
    GHashTable *programs;       /* a name on PATH to the path that it stands for */
    GHashTable *files;          /* an absolute path to the GBytes that stand there, read-only */
    const char *cache;          /* a folder of this machine, writable at UW_SANDBOX_CACHE */
    const UwNetwork *network;
    /* The script must be `exec PROGRAM`, and the kernel lets that start no other: what the program
     * reads is out of reach of any script, whatever its settings say. */
    bool sealed;
} UwJob;

/* Its folders are below the cache folder. It copies until `overlays` is set: see probe.h. */
UwSandbox *uw_sandbox_new(UwContext *context, GError **error);
/* Returns once every process of the command is gone. A command that fails is an output. */
UwOutput *uw_sandbox_run(UwSandbox *sandbox, const UwJob *job, GError **error);
/* For a command of our own, whose failure is an error that starts with `what`. */
bool uw_sandbox_do(UwSandbox *sandbox, const UwJob *job, const char *what, GError **error);
/* A layer that starts with the files of `below`, and leaves that as it is. Freed before it. */
UwLayer *uw_sandbox_stack(UwSandbox *sandbox, const UwLayer *below, GError **error);
/* After its layers. */
void uw_sandbox_free(UwSandbox *sandbox);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UwSandbox, uw_sandbox_free)
