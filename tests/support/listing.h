/* Tables that say which inventory some files give. */
#pragma once

#include "tests/support/test.h"

typedef struct {
    const char *name;
    const char *const *files; /* paths and texts, in turn */
    /* A line for each dependency: its name, its version or `-`, what its span holds in <>, and then
     * whatever is not as usual. A workspace with a floor or another root adds a line too. */
    const char *expected;
    const char *gap; /* a pattern for the only gap, as "SOURCE: REASON"; NULL for none */
} UwListingCase;

/* Checks a UwListingCase as it is, and again with byte-order marks and CRLF. Then reads damaged
 * copies of its files, which must keep every span inside its file. */
void uw_test_check_listing(const void *data);
