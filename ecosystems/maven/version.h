/* Maven's order of versions, and the ranges of Maven and Gradle. */
#pragma once

#include "core/versioning.h"

#define UW_MAVEN_VERSION_LIMIT 200

extern const UwVersioning uw_maven_versioning;

bool uw_maven_version_is_valid(const char *version);
int uw_maven_version_compare(const char *a, const char *b);

/* What the words of a version mean (qualifier.c). */
bool uw_maven_version_is_stable(const char *version);
bool uw_maven_version_succeeds(const char *from, const char *to);

/* Bracket ranges, Gradle's `1.+`, the words for "newest", and a bare version, which admits only
 * itself (range.c). */
UwRangeAnswer uw_maven_range_admits(const char *range, const char *version);
char *uw_maven_range_lowest(const char *range);
/* The one version that `range` stands for, or NULL. The caller owns it. */
char *uw_maven_range_pin(const char *range);
