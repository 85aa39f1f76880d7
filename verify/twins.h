/* The two sides of one install, and their runs. Private to verify. */
#pragma once

#include "fix/checkout.h"
#include "verify/compare.h"

/* An installed checkout, with the runs made in it. */
typedef struct {
    const char *name; /* "before" or "after" */
    char *key;        /* a baseline's: what it was made from; NULL after the change */
    UwTree *tree;
    UwInventory *own; /* holds the checkout's workspace, which outlives the change it came with */
    UwCheckout *checkout;
    UwOutput *install;  /* NULL until it is installed */
    GHashTable *series; /* a list of commands to the GPtrArray of their UwRun */
    bool used;          /* a check has run since the install */
    gint64 recalled;    /* when its results were made, if it has run nothing itself; else 0 */
    bool claimed;       /* see uw_lanes_claim */
    unsigned users;     /* the UwTwins that borrow it */
} UwSide;

bool uw_side_installed(const UwSide *side);
void uw_side_free(UwSide *side);

/* What uw_twins_run fills in, as far as it gets. */
typedef struct {
    UwSide *before;       /* one of the next two */
    UwSide *live;         /* borrowed from the baselines; may be NULL */
    UwSide *recalled;     /* may be NULL */
    UwSide *after;        /* NULL unless the baseline installed */
    GPtrArray *redefined; /* the names of the checks' scripts that the change rewrites */
    GPtrArray *trials;    /* UwTrial, one for each check; empty unless both sides installed */
} UwTwins;

typedef struct {
    UwContext *context;
    const UwConfig *config;
    GPtrArray *baselines; /* UwSide; the latest for each install */
} UwTwinMaker;

/* Installs both sides, runs the plan's checks, and runs again what newly fails. Several lanes may
 * call it. The result is freed before the maker. */
UwTwins *uw_twins_run(UwTwinMaker *maker, const UwUpgrade *upgrade, const UwPlan *plan,
                      const UwWatch *watch, GError **error);
void uw_twins_free(UwTwins *twins);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UwTwins, uw_twins_free)
