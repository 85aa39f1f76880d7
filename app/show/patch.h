/* The rules' edits as a unified diff. */
#pragma once

#include "core/site.h"
#include "core/tree.h"

/* Of the files that `edits` name, byte for byte. The caller owns it. */
GString *uw_show_patch_text(UwTree *before, UwTree *after, const GPtrArray *edits, GError **error);
/* The diff on stdout, and on stderr the decisions and the number of sites that are left. */
void uw_show_patch(const GString *patch, const GPtrArray *sites, const GPtrArray *edits);
