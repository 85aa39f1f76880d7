/* From published releases to their surfaces: download, read in a confined child, cache. */
#pragma once

#include "core/language.h"

typedef struct {
    const UwRelease *release;
    bool has_notes; /* keep its notes for uw_notes_find */

    UwArchiveQuery query; /* for a language that has `download`; without release and modules */

    /* Filled in: a surface, or else an error. */
    UwSurface *surface;
    GPtrArray *names; /* from the language's `read_names`, if no module was asked for */
    GError *error;
} UwReleaseApi;

/* Reads the releases at the same time. `request` has no files. */
void uw_releases_read(UwContext *context, const UwEcosystem *ecosystem,
                      const UwSurfaceRequest *request, UwReleaseApi *apis, size_t count);
/* Brings the archives of many UwRelease into the cache, ahead of their use. */
void uw_releases_download(UwContext *context, const GPtrArray *releases);
/* Frees what was filled in. */
void uw_release_api_clear(UwReleaseApi *api);
