/* What the advisories and the registries say of the versions that an upgrade would install. */
#pragma once

#include "fix/upgrade/make.h"

/* Sets `failure` if the after side gains a malicious version, or one that an advisory of `change`
 * affects. `change` may be NULL. True if it found a malicious one. */
bool uw_screen_new(UwUpgrade *upgrade, UwContext *context, const UwChange *change, UwGaps *gaps);
/* Sets `baseline_failure` if one of the upgrade's installs holds a malicious version before it. */
void uw_screen_baseline(UwUpgrade *upgrade, UwContext *context, UwGaps *gaps);

/* Whether nothing but an advisory could hold a routine upgrade of `dependency` back from
 * `release`. Waits for the release's description. */
bool uw_release_is_routine(const UwUpgrading *job, const UwDependency *dependency,
                           const UwLookUp *query, UwPackage *package, UwRelease *release);
