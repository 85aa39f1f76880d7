/* Follows places through a change of layout: blanks, brackets, commas, quotes and the imports. */
#pragma once

#include "core/site.h"
#include "fix/edit/source.h"

/* Moves the `moved` of the sites, and the lines of the edits, that are in the file at `path`.
 * False, with nothing moved, if the two differ in more than layout. */
bool uw_layout_follow(const char *path, UwSourceFile *before, UwSourceFile *after,
                      const GPtrArray *sites, const GPtrArray *edits);
