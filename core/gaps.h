/* What a command could not check (gaps, which change the exit code) and what it did not set out to
 * check (notes, which do not). */
#pragma once

#include "core/base/error.h"

typedef struct {
    char *source; /* a file, a package or a service */
    char *reason;
} UwRemark;

typedef struct {
    GPtrArray *gaps, *notes; /* UwRemark; each stands once */
    GHashTable *seen;
} UwGaps;

UwGaps *uw_gaps_new(void);
void uw_gaps_add(UwGaps *gaps, const char *source, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* The reason is the error's message and hint. */
void uw_gaps_add_error(UwGaps *gaps, const char *source, const GError *error);
void uw_gaps_note(UwGaps *gaps, const char *source, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* Copies everything in `other`. */
void uw_gaps_merge(UwGaps *gaps, const UwGaps *other);
void uw_gaps_free(UwGaps *gaps);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UwGaps, uw_gaps_free)
