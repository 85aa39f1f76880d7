/* Release notes as data. Pure, so that it can run in the confined child that reads an archive. */
#pragma once

#include "core/site.h"
#include "core/versioning.h"

/* A note's statement that one name became another. Both are plain dotted identifiers, as the note
 * writes them without call brackets: "alias", "Client.get". All strings are owned. */
typedef struct {
    char *old_name, *new_name;
    char *version; /* the release that it is filed under; NULL in a migration guide without one */
    UwQuote quote;
} UwRename;

/* Whether a file of a package's archive is a changelog or a migration guide. */
bool uw_notes_is_file(const char *path);
/* A list that owns its UwRename elements. */
GPtrArray *uw_renames_new(void);
/* Adds each rename that the text states. A quote's source is "SOURCE:LINE". */
void uw_notes_read_renames(GBytes *text, const char *source, const UwVersioning *versioning,
                           GPtrArray *renames);
