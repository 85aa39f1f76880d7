/* What there is to prove in JavaScript and TypeScript files. See UwCheckOps for each function. */
#pragma once

#include "core/base/json.h"
#include "core/checks.h"

UwRole uw_npm_role(const char *path);
GArray *uw_npm_tokens(const char *path, GBytes *text, GError **error);
bool uw_npm_is_type_checked(GBytes *text, UwSpan span);
/* For the hook: each file's "text", and its "probes" as [number, line, column], both counted from
 * 0 and the column in UTF-16 units. The caller owns it. */
json_t *uw_npm_probes(const UwWatch *watch);
