/* A scan, for a person. */
#pragma once

#include "app/session.h"

/* `impacts` is NULL, or holds a UwImpact for each change. */
void uw_show_scan(const UwSession *session, const UwScan *scan, const GPtrArray *impacts);
/* Only the line that sums it up. */
void uw_show_scan_tally(const UwSession *session, const UwScan *scan);
