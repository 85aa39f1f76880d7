/* Finds the sites of one package's move, from one installed version. */
#pragma once

#include "core/change.h"
#include "impact/code.h"

typedef struct {
    UwContext *context;
    const UwEcosystem *ecosystem;
    const UwInventory *inventory;
    UwCode *code;
    const UwMove *move;
    const char *from;
    const char *import_name;
    const GPtrArray *sources; /* UwSource; may be NULL */
    const GPtrArray *paths;   /* of the files whose imports of that name load that version */
} UwSearch;

/* Adds sites, and to `doubts` a gap for each use that cannot be judged. What cannot be read goes to
 * the code's gaps. Returns whether the code refers to the package. */
bool uw_search_run(const UwSearch *search, GPtrArray *sites, UwGaps *doubts);
