/* Lets the toolchain mend what the rules have left: see core/mender.h. */
#pragma once

#include "fix/upgrade.h"
#include "impact/impact.h"

/* After uw_rewrite_sites, and only where sites remain. Puts the edited files into `upgrade->after`,
 * adds to its edits, and keeps the sites in step. A tool that cannot run is a note. */
void uw_mend_sites(UwContext *context, const UwConfig *config, const UwChange *change,
                   UwImpact *impact, UwUpgrade *upgrade, UwGaps *gaps);
