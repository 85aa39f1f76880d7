/* Reads the packages that a surface re-exports, when the repository's code leads there. */
#pragma once

#include "core/language.h"

typedef struct UwLinker UwLinker;

/* Borrows its arguments. `sources` are the upgraded package's. */
UwLinker *uw_linker_new(UwContext *context, const UwEcosystem *ecosystem,
                        const UwInventory *inventory, const GPtrArray *sources);
/* Tells it of a surface whose links it may be asked for. Borrows it. */
void uw_linker_expect(UwLinker *linker, const UwSurface *surface);
/* A UwLinkFunc over a linker. A range stands for the version that the repository has, or else for
 * its newest. */
const UwShape *uw_linker_link(const UwShape *foreign, void *data);
void uw_linker_free(UwLinker *linker);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UwLinker, uw_linker_free)
