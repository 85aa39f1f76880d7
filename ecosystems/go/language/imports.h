/* Go's imports, and their order: see `order_imports` in core/language.h. */
#pragma once

#include "core/imports.h"

extern const UwImportOps uw_go_imports;

GBytes *uw_go_order_imports(const UwSyntax *syntax, const GPtrArray *paths);
/* See `tidy` in core/mender.h. Drops the imports that lost their last use, and sorts new ones. */
GBytes *uw_go_tidy_imports(const UwSyntax *old, const UwSyntax *new);
