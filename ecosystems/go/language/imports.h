/* Edits to a file's imports: see `spell_import` and `order_imports` in core/language.h. */
#pragma once

#include "core/syntax/source.h"

char *uw_go_spell_import(const char *written, const char *path, const char *name);
GBytes *uw_go_order_imports(const UwSyntax *syntax, const GPtrArray *paths);
