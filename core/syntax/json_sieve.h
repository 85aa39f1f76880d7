/* Finds the members of a JSON text that a filter drops, so that the parser never sees them. That
 * takes only the ends of strings and the brackets, and is several times faster than parsing. */
#pragma once

#include "core/syntax/json.h"

/* The UwSpan to leave out of `data`, in order. What remains is valid if the whole was. It stops at
 * anything unexpected, which so stays for the parser to report. The caller owns the array. */
GArray *uw_json_sieve(const char *data, UwSpan whole, const UwJsonFilter *filter);
