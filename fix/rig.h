/* A sandbox fitted out for one project's package manager. */
#pragma once

#include "core/manager.h"
#include "core/sandbox/sandbox.h"
#include "fix/shelf.h"

typedef struct {
    const UwWorkspace *workspace;
    const UwManager *manager;
    UwSandbox *sandbox;
    UwSetup *setup;
    UwNetwork network;
    GPtrArray *secrets; /* the registries' credentials, as strings */
    const UwSettings *settings;
    UwShelved *cache;
    int cores; /* that its commands are given among the lanes; 1 at first */
} UwRig;

/* Borrows `workspace`, which is at its own `root`. */
UwRig *uw_rig_new(UwContext *context, UwTree *tree, const UwWorkspace *workspace, GError **error);

/* A hash of all that decides what its commands do with `tree`, as far as that can be known: the
 * files, the registries, the toolchain, this machine's programs and Upwright itself. NULL for a
 * tree with no lockfile. The caller owns it. */
char *uw_rig_digest(const UwRig *rig, UwTree *tree);

/* A new bottom layer with the files of `tree`. */
UwLayer *uw_rig_lay_out(UwRig *rig, UwTree *tree, GError **error);

typedef enum {
    UW_REACH_NOTHING,
    UW_REACH_REGISTRIES, /* without credentials */
    UW_REACH_SEALED,     /* the manager alone, with credentials and the shared cache */
} UwReach;

UwOutput *uw_rig_run(UwRig *rig, const UwLayer *layer, const UwCommand *command, UwReach reach,
                     GError **error);
/* Runs a script that needs the registries, in the project's root. Where one is down, tries once
 * more, and then fails with UW_ERROR_NETWORK. */
UwOutput *uw_rig_fetch(UwRig *rig, const UwLayer *layer, const char *script, UwReach reach,
                       int timeout_seconds, GError **error);
/* Whether a command failed, and its log has one of the manager's patterns. */
bool uw_rig_failed_with(const UwOutput *output, const char *pattern);
/* Why a command failed, in the manager's words. The caller owns it. */
char *uw_rig_complaint(const UwRig *rig, const UwOutput *output);
/* Whether the text holds a credential. */
bool uw_rig_leaks(const UwRig *rig, GBytes *text);
/* After its layers. */
void uw_rig_free(UwRig *rig);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UwRig, uw_rig_free)
