/* The gate and the editor: mends the sites whose replacement is proved. */
#pragma once

#include "impact/impact.h"

/* Puts the edited files into `tree` and adds a UwEdit to `edits` for each edit. A mended site is
 * marked `edited`, and one that had a replacement but was left gets `declined`. A file is edited
 * whole or not at all. */
void uw_rewrite_sites(UwTree *tree, const UwChange *change, UwImpact *impact, GPtrArray *edits);
