/* The crates through which code can get another crate's values. */
#pragma once

#include "core/language.h"

/* As UwLanguageOps.find_carriers. */
void uw_rust_find_carriers(UwTree *tree, const UwInventory *inventory, const UwMove *move,
                           GPtrArray *names);
