/* The oldest Python that a project, or one of its requirements, is for. The caller owns every
 * string, and each may be NULL. */
#pragma once

#include "core/base/macros.h"

/* The oldest Python in a range. */
char *uw_pypi_floor_of(const char *range);
/* The range of Pythons that an environment marker is true for, if it plainly names one. */
char *uw_pypi_marker_pythons(const char *marker);
/* The floor of a requirement that is only for `pythons`, if it is not its project's `floor`. */
char *uw_pypi_floor_within(const char *floor, const char *pythons);
/* Whether a release's requires-python admits a floor. */
bool uw_pypi_supports_floor(const char *runtime, const char *floor);
