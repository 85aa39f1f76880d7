/* The cooldown, for a manager that cannot be told a date. */
#pragma once

#include "fix/upgrade/locker.h"
#include "fix/upgrade/make.h"

/* Moves each package that the after side gained, and that is too young, to an older version where
 * ranges allow. A remark names the rest. */
bool uw_cool_down(UwLocker *locker, const UwUpgrading *job, const UwChange *change, GError **error);
