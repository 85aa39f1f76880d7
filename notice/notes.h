/* Release notes as data. Pure, so that it can run in the confined child that reads an archive. */
#pragma once

#include "core/site.h"
#include "core/versioning.h"

/* Only so much of a file is read: its newest releases, as changelogs are ordered. */
#define UW_NOTES_MAX_BYTES (8 * UW_MIB)

/* A note's statement that one name became another. Both are plain dotted identifiers, as the note
 * writes them without call brackets: "alias", "Client.get". All strings are owned. */
typedef struct {
    char *old_name, *new_name;
    char *version; /* the release that it is filed under; NULL where no heading names one */
    UwQuote quote;
} UwRename;

/* Whether a file of a package's archive is a changelog or a migration guide. */
bool uw_notes_is_file(const char *path);
/* A list that owns its UwRename elements. */
GPtrArray *uw_renames_new(void);
/* Adds each rename that the text states. `source` ends in the file's name, which tells Markdown
 * from plain text. A quote is on one line, and its source is "SOURCE:LINE". */
void uw_notes_read_renames(GBytes *text, const char *source, const UwVersioning *versioning,
                           GPtrArray *renames);
