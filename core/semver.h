/* Semantic Versioning 2.0 precedence, which npm, Go, Cargo and OSV's SEMVER ranges share. */
#pragma once

#include "core/base/macros.h"

/* Borrows from the text it was parsed from. */
typedef struct {
    guint64 major, minor, patch;
    const char *pre; /* without the dash; NULL for a release */
    size_t pre_length;
} UwSemver;

/* MAJOR.MINOR.PATCH[-PRE][+BUILD], after an optional `v`. */
bool uw_semver_parse(const char *text, UwSemver *version);
int uw_semver_order(const UwSemver *a, const UwSemver *b);

/* The members of a UwVersioning. */
bool uw_semver_is_valid(const char *version);
int uw_semver_compare(const char *a, const char *b);
bool uw_semver_is_stable(const char *version);
/* The leftmost number that is not zero differs. */
bool uw_semver_is_breaking(const char *from, const char *to);
