/* Has one project's package manager write its lockfile, in the sandbox. */
#pragma once

#include "fix/rig.h"
#include "fix/upgrade.h"

typedef struct {
    UwContext *context;
    UwRig *rig;
    UwUpgrade *upgrade;
    char *lockfile; /* its path, whether or not the repository has it */
    /* Nothing published after `latest` is taken, nor after `preferred` unless nothing else fits.
     * Both are 0 for no bound. */
    gint64 preferred, latest;
    const GArray *targets; /* for UwResolving; borrowed, and NULL but during an upgrade's run */
    char *complaint;       /* why the last run wrote nothing; NULL if it did */
    bool is_beyond;        /* that was for want of a host or a program that the sandbox withholds */
} UwLocker;

/* Borrows `top`, which is at its own `root`, and `upgrade`, to whose lists it adds. */
UwLocker *uw_locker_new(UwContext *context, UwTree *tree, const UwWorkspace *top,
                        UwUpgrade *upgrade, GError **error);
/* Brings the lockfile of `tree` into line with its manifests, or else sets `complaint`. Only a
 * fault outside the repository is an error. */
bool uw_locker_run(UwLocker *locker, UwTree *tree, GError **error);
/* The same, for a lockfile that another run starts from, and that obeys each UwForce. */
bool uw_locker_draft(UwLocker *locker, UwTree *tree, const GArray *forces, GError **error);
/* Where the upgrade's `before` has no lockfile, gives it a scratch one, grown from the one in
 * `seed` if that has any. Sets `baseline_failure` if it does not resolve. */
bool uw_locker_settle_baseline(UwLocker *locker, UwTree *seed, GError **error);
/* After a run on the after side has complained, sets `failure`, or `baseline_failure` if the
 * baseline does no better. */
bool uw_locker_blame(UwLocker *locker, GError **error);
void uw_locker_free(UwLocker *locker);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UwLocker, uw_locker_free)

/* Gives `to` the lockfile of `from`, if that has one. */
void uw_locker_copy(const UwLocker *locker, UwTree *from, UwTree *to);
