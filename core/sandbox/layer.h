/* The files at UW_SANDBOX_TREE: a folder, or the changes to the layer below it. */
#pragma once

#include "core/sandbox/launch.h"
#include "core/sandbox/scratch.h"
#include "core/tree.h"

typedef struct UwLayer UwLayer;
struct UwLayer {
    char *folder;
    const UwLayer *below; /* borrowed, and no longer written to; NULL at the bottom */
};

/* Holds the files of `tree`, or none for NULL. With `below`, it is an overlay on that. */
UwLayer *uw_layer_new(const UwScratch *scratch, UwTree *tree, const UwLayer *below, GError **error);
/* Mounts it, writable, at `place`. */
void uw_layer_mount(const UwLayer *layer, UwLaunch *launch, const char *place);
/* A regular file as a command would see it, through no link. No command may be running on it. */
GBytes *uw_layer_read(const UwLayer *layer, const char *path, size_t limit, GError **error);
/* Every regular file of a bottom layer. NULL if there are too many, or they are too large. */
UwTree *uw_layer_collect(const UwLayer *layer);
/* Removes its files. */
void uw_layer_free(UwLayer *layer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UwLayer, uw_layer_free)
