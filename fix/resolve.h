/* Having the package managers list the transitive packages that no lockfile holds. */
#pragma once

#include "notice/scan.h"

/* uw_scan, as if each project had the lockfile that its manager writes in the sandbox. Where that
 * cannot be done, it is a gap. Nothing in the scan names such a lockfile. */
UwScan *uw_scan_resolved(UwContext *context, UwTree *tree, const UwConfig *config,
                         const UwFocus *focus, UwGaps *gaps, GError **error);
/* Scans what that function resolved for `earlier` once more, with no sandbox. */
UwScan *uw_scan_again(UwContext *context, const UwScan *earlier, const UwConfig *config,
                      const UwFocus *focus, UwGaps *gaps, GError **error);
