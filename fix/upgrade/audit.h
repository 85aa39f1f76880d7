/* Holding what the package manager wrote against what the change set out to do. */
#pragma once

#include "fix/upgrade/locker.h"

/* The UwForce for each version of a moved package that must leave one install: the vulnerable
 * ones, and those that only a lockfile names. They borrow from `change`. The caller owns it. */
GArray *uw_audit_forces(const UwChange *change, const UwWorkspace *top);
/* A UwForce for each of the moves in the install of `top`. The caller owns the array. */
GArray *uw_audit_targets(const UwChange *change, const UwWorkspace *top);
/* Once the inventories are read back: fills in `upgraded` and `remarks` for the locker's install,
 * and `failure` if a target is not there or a vulnerable copy is. */
void uw_audit_install(const UwLocker *locker, const UwChange *change);
