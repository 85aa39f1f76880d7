/* Where the parts of a text are after an edit that somebody else made. */
#pragma once

#include "core/base/text.h"

typedef struct UwShift UwShift;

/* Compares the texts word by word. */
UwShift *uw_shift_new(GBytes *old, GBytes *new);
/* A span of the old text, in the new one. An end that lies in what changed takes in all of that
 * change; what was inserted just outside the span stays outside. */
UwSpan uw_shift_span(const UwShift *shift, UwSpan span);
void uw_shift_free(UwShift *shift);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UwShift, uw_shift_free)
