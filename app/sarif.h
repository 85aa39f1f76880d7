/* A scan as SARIF 2.1.0, for code-scanning dashboards. */
#pragma once

#include "app/session.h"

/* `impacts` is NULL, or holds a UwImpact for each change. A new reference. */
json_t *uw_sarif_log(const UwSession *session, const UwScan *scan, const GPtrArray *impacts);
