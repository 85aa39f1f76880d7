/* What stands to the right of a dependency's name: a range, a tag, an alias, a path or a URL. */
#pragma once

#include "core/inventory.h"

typedef struct {
    UwOrigin origin;
    char *name;  /* the package that an alias (`npm:NAME@RANGE`) stands for; else NULL */
    char *range; /* or dist-tag; for other origins, the whole text without credentials */
    /* Where `range` starts in the text. Yarn's `patch:` ties a range to a patch file, so that the
     * range cannot be changed by itself. */
    size_t offset;
    bool patched;
} UwNpmSpec;

UwNpmSpec uw_npm_spec_parse(const char *text);
void uw_npm_spec_clear(UwNpmSpec *spec);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(UwNpmSpec, uw_npm_spec_clear)

UwOrigin uw_npm_spec_origin(const char *text);
/* The folder that a spec of UW_ORIGIN_PATH names, relative to its manifest. Borrowed from it. */
const char *uw_npm_spec_path(const char *text);

/* The version in a URL of the form that registries give the package's archives,
 * NAME/-/NAME-VERSION.tgz; NULL for any other text. The caller owns it. */
char *uw_npm_archive_version(const char *name, const char *url);

/* The length of NAME in "NAME@ANYTHING" or "NAME". */
size_t uw_npm_name_length(const char *descriptor);
/* Whether a registry could have a package of this name. */
bool uw_npm_name_is_valid(const char *name);
