/* The upgrade itself: two trees that differ by a change's manifests and lockfiles. */
#pragma once

#include "core/change.h"
#include "core/config.h"
#include "core/context.h"
#include "core/gaps.h"
#include "core/site.h"

/* A package whose version differs between the sides. The strings are owned. */
typedef struct {
    const UwWorkspace *workspace; /* one that uses it, in `before_inventory` */
    char *name;
    char *from, *to; /* as installed; `from` is NULL for one that is new */
    bool breaking;
} UwUpgraded;

typedef struct {
    /* Where the repository has no lockfile, both hold one that was made so that they resolve
     * alike. `after` takes further edits with uw_tree_put. */
    UwTree *before, *after;
    GPtrArray *scratch; /* the paths of such lockfiles, which go into no commit */
    UwInventory *before_inventory, *after_inventory;
    GPtrArray *tops;     /* UwWorkspace of `before_inventory`: where the manager runs */
    GPtrArray *upgraded; /* UwUpgraded: a change's moves; between commits, direct ones if any */
    GPtrArray *edits;    /* UwEdit */
    GPtrArray *remarks;  /* strings: what a reviewer should know, such as what else moved */
    GPtrArray *denied;   /* "HOST:PORT" strings */
    /* The repository's own faults, as a sentence and the manager's last words. At most one is set,
     * and `after` then holds the best attempt. */
    char *baseline_failure; /* the baseline does not resolve, or holds a malicious version */
    /* The change does not resolve, lacks the target, keeps a vulnerable copy or gains a malicious
     * one. */
    char *failure;
} UwUpgrade;

/* Edits the manifests as text, has the manager regenerate the lockfiles in the sandbox, and reads
 * both back. A fault outside the repository is an error, never a failure. */
UwUpgrade *uw_upgrade_make(UwContext *context, UwTree *tree, const UwConfig *config,
                           const UwChange *change, UwGaps *gaps, GError **error);
/* The same record for two commits that someone else made. */
UwUpgrade *uw_upgrade_between(UwContext *context, UwTree *base, UwTree *head,
                              const UwConfig *config, UwGaps *gaps, GError **error);
void uw_upgrade_free(UwUpgrade *upgrade);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UwUpgrade, uw_upgrade_free)
