/* A package's source repository, through GitHub's API. */
#pragma once

#include "core/context.h"
#include "notice/notes.h"

/* One text for the reader: a file's text, source, link, version and date. */
#define UW_TEXT_TYPE "(aysmsmsms)"

typedef struct {
    char *site;   /* "https://github.com"; NULL where the address is of no use */
    char *name;   /* "owner/name" */
    char *folder; /* of the package in a monorepo; "" at the top, or where it is not known */
} UwHome;

/* From an address as manifests spell it, if it is on github.com or where the API is. */
UwHome uw_home_read(const char *url, const UwSettings *settings);
/* Where a browser shows a file of the repository. The caller owns it. */
char *uw_home_link(const UwHome *home, const char *revision, const char *path);
void uw_home_clear(UwHome *home);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(UwHome, uw_home_clear)

typedef struct {
    UwContext *context;
    const UwHome *home;
    const char *package;
    UwNotesRange range;
} UwUpstream;

/* Adds the repository's changelog and guides at the release's tag to `files`, and its releases in
 * the range to `releases`, each as a UW_TEXT_TYPE. Fails where some could not be had. */
bool uw_upstream_read(const UwUpstream *upstream, GVariantBuilder *files, GVariantBuilder *releases,
                      GError **error);
