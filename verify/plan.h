/* Which workspaces a change touches, and the checks that judge each. Private to verify. */
#pragma once

#include "core/checks.h"
#include "verify/verify.h"

typedef struct {
    const UwWorkspace *workspace;
    UwCheckKind kind;
    char *name; /* "test", or "test in packages/a" */
    char *command;
    int timeout_seconds;
    const GPtrArray *services; /* UwService, borrowed; may be NULL */
} UwCheck;

/* A changed workspace. Its lists borrow their elements. */
typedef struct {
    const UwWorkspace *workspace;
    GPtrArray *checks;   /* UwCheck: its own, and those of the workspaces that depend on it */
    GPtrArray *paths;    /* the files that changed or hold a site */
    GPtrArray *upgraded; /* UwUpgraded */
} UwUnit;

/* The work for one install. */
typedef struct {
    const UwWorkspace *top;
    const UwCheckOps *ops; /* NULL where verify does not cover the ecosystem */
    GPtrArray *checks;     /* UwCheck, in the order in which they run */
    GPtrArray *units;      /* UwUnit */
} UwPlan;

/* UwPlan, from the before side alone. `paths` are the files to account for. The result borrows
 * from `upgrade` and `paths`, and is empty for a repository with no workspace. */
GPtrArray *uw_plans_make(const UwUpgrade *upgrade, const UwConfig *config, const GPtrArray *paths);
/* The role of a file, which need not be below the workspace. Its ecosystem must have checks. */
UwRole uw_plan_role(const UwWorkspace *workspace, const char *path);
