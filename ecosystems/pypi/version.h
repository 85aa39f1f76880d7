/* Versions as PEP 440 spells and orders them. */
#pragma once

#include "core/base/macros.h"

/* Part of the parsed text. `start` is NULL where the part is absent. */
typedef struct {
    const char *start;
    size_t length;
} UwPypiSlice;

typedef enum {
    UW_PYPI_ALPHA,
    UW_PYPI_BETA,
    UW_PYPI_CANDIDATE,
    UW_PYPI_FINAL
} UwPypiPhase;

/* Borrows the text that it was parsed from. Numbers stay digits, so they may be of any size. */
typedef struct {
    UwPypiSlice epoch, release, pre, post, dev, local;
    UwPypiPhase phase;
    size_t parts; /* of `release` */
} UwPypiVersion;

/* Reads the version that `text` starts with. Returns its end, or NULL if there is none. */
const char *uw_pypi_version_scan(const char *text, UwPypiVersion *version);
/* Reads a whole text, which may be NULL. */
bool uw_pypi_version_parse(const char *text, UwPypiVersion *version);
/* Compares the epochs and the first `parts` numbers, of which missing ones are zero. */
int uw_pypi_version_compare_release(const UwPypiVersion *a, const UwPypiVersion *b, size_t parts);
/* Compares all but the local labels. */
int uw_pypi_version_compare_public(const UwPypiVersion *a, const UwPypiVersion *b);
int uw_pypi_version_compare(const UwPypiVersion *a, const UwPypiVersion *b);
bool uw_pypi_version_is_prerelease(const UwPypiVersion *version);
/* How many numbers there are up to the first that is not zero, or else in all. */
size_t uw_pypi_version_significant_parts(const UwPypiVersion *version);

/* For UwVersioning. */
bool uw_pypi_is_valid(const char *version);
int uw_pypi_compare(const char *a, const char *b);
bool uw_pypi_is_stable(const char *version);
bool uw_pypi_is_breaking(const char *from, const char *to);
bool uw_pypi_succeeds(const char *from, const char *to);
