/* Names (PEP 503) and requirements (PEP 508, and the bare paths and URLs that pip also takes). */
#pragma once

#include "core/inventory.h"

#define UW_PYPI_REQUIREMENT_LIMIT (16 * UW_KIB)

/* The spans are within the parsed text. */
typedef struct {
    UwSpan name;  /* empty for a path or URL that names no package */
    UwSpan range; /* empty, after the name and extras, where none is written */
    UwOrigin origin;
    bool conditional; /* it has an environment marker */
} UwPypiRequirement;

/* Lower case, with each run of `-`, `_` and `.` as one `-`. The caller owns it. */
char *uw_pypi_canonical_name(const char *name);
bool uw_pypi_is_name(const char *name);
/* Whether a location is a path, a repository or another URL. */
UwOrigin uw_pypi_location_origin(const char *location);
bool uw_pypi_requirement_parse(const char *text, UwPypiRequirement *requirement);
