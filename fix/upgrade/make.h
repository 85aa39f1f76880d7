/* One attempt at a change. force.c makes further ones where a vulnerable copy will not move. */
#pragma once

#include "core/manager.h"
#include "fix/upgrade.h"

/* What all attempts share. Borrowed. */
typedef struct {
    UwContext *context;
    UwTree *tree;
    const UwConfig *config;
} UwUpgrading;

/* A transitive copy that stayed where it was. Borrowed. */
typedef struct {
    const UwWorkspace *top;
    UwForce force;
} UwStuck;

/* `overridden` holds the UwStuck that get an override, and may be NULL. */
UwUpgrade *uw_upgrade_attempt(const UwUpgrading *job, const UwChange *change,
                              const GArray *overridden, UwGaps *gaps, GError **error);
