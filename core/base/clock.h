/* Moments, as seconds since 1970 in UTC. Zero stands for "unknown". */
#pragma once

#include "core/base/macros.h"

#define UW_MINUTE ((gint64)60)
#define UW_HOUR (60 * UW_MINUTE)
#define UW_DAY (24 * UW_HOUR)

gint64 uw_clock_now(void);
/* Reads an ISO 8601 date, or date and time (UTC unless it says otherwise). Zero if it is neither.
 */
gint64 uw_clock_parse(const char *text);
/* "2024-05-01T12:00:00Z". The caller owns it. */
char *uw_clock_format(gint64 moment);
/* A length of time in its largest whole unit, such as "3 days". The caller owns it. */
char *uw_clock_describe(gint64 seconds);
