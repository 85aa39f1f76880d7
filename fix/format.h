/* Keeps edited files as clean as the repository's formatters found them. */
#pragma once

#include "fix/upgrade.h"

/* Runs them in the sandbox on each file that a rule has edited, and takes a result only if it
 * differs in layout alone. `sites` (UwSite) and the upgrade's edits follow it. A formatter that
 * cannot be run leaves the files as they are, with a note. */
void uw_format_edits(UwContext *context, UwUpgrade *upgrade, const GPtrArray *sites, UwGaps *gaps);
