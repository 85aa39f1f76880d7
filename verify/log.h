/* Reading a command's log. Private to verify. */
#pragma once

#include "core/base/text.h"

/* Text without colour codes. The caller owns it. */
char *uw_log_plain(const char *text);
/* The same, of a whole log. */
char *uw_log_text(GBytes *log);
bool uw_log_matches(const char *text, const char *pattern);
/* The first line that matches `pattern`, or else the last; short. The caller owns it. */
char *uw_log_error_line(GBytes *log, const char *pattern);
/* Its last few kilobytes. The caller owns it. */
char *uw_log_tail(GBytes *log);
