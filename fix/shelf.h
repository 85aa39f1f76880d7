/* Folders in the cache that outlast a process: the managers' downloads, and baselines' packages.
 * Each gets there and leaves by one rename, and is locked while a process uses it, so neither a
 * second process nor a kill shows half of one. */
#pragma once

#include "core/sandbox/layer.h"
#include "core/settings.h"

typedef struct UwShelved UwShelved;

/* The download cache of that name, made if need be. */
UwShelved *uw_shelf_open_downloads(const UwSettings *settings, const char *name, GError **error);
/* Moves a bottom layer that nothing stands on to the shelf, for a day, and frees it. NULL, with the
 * layer left as it is, if the key is taken. */
UwShelved *uw_shelf_put_baseline(const UwSettings *settings, const char *key, UwLayer *layer);
/* NULL if there is none, or it is too old, or any of its files has changed. */
UwShelved *uw_shelf_find_baseline(const UwSettings *settings, const char *key,
                                  const UwScratch *scratch);
/* Removes what is too old, and then the least recently used until the rest fits. Leaves what is in
 * use. */
void uw_shelf_prune(const UwSettings *settings, const UwScratch *scratch);

/* Borrowed, as are the next. A baseline's is only ever to be stacked on. */
const UwLayer *uw_shelved_layer(const UwShelved *shelved);
const char *uw_shelved_files(const UwShelved *shelved);
/* Leaves it on the shelf. */
void uw_shelved_free(UwShelved *shelved);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UwShelved, uw_shelved_free)
