/* Byte-range edits to one text. Bytes outside the ranges are never touched. */
#pragma once

#include "core/base/error.h"
#include "core/base/text.h"

typedef struct UwPatch UwPatch;

UwPatch *uw_patch_new(GBytes *text);
/* Copies `replacement`. Spans are of the original text. Repeating an edit changes nothing. */
void uw_patch_replace(UwPatch *patch, UwSpan span, const char *replacement);
/* The same, for a replacement that may hold NUL. Keeps a reference to it. */
void uw_patch_replace_bytes(UwPatch *patch, UwSpan span, GBytes *replacement);
/* The edited text. Fails if two edits overlap, or one lies outside the text. */
GBytes *uw_patch_apply(UwPatch *patch, GError **error);
void uw_patch_free(UwPatch *patch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UwPatch, uw_patch_free)
