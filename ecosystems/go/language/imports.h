/* Go's imports, and their order: see `order_imports` in core/language.h. */
#pragma once

#include "core/imports.h"

extern const UwImportOps uw_go_imports;

GBytes *uw_go_order_imports(const UwSyntax *syntax, const GPtrArray *paths);
