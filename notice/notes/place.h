/* Where in a file its reader is, for those that record what is stated there. */
#pragma once

#include "notice/notes.h"
#include "notice/notes/blocks.h"
#include "notice/notes/names.h"

#include <stdint.h>

typedef struct {
    UwNotes *notes;
    const UwNotesFile *file;
    const UwVersioning *versioning;
    char *version; /* may be NULL */
    char *anchor;  /* of the section; may be NULL */
} UwNotesPlace;

/* The caller owns these three. The link may be NULL. */
char *uw_place_source(const UwNotesPlace *place, unsigned line);
char *uw_place_link(const UwNotesPlace *place, unsigned line);
UwQuote uw_place_quote(const UwNotesPlace *place, const UwBlock *block, UwSpan span);
/* Adds the rename, if the words are names. */
void uw_place_add_rename(const UwNotesPlace *place, const UwBlock *block,
                         const UwStatement *statement);
/* On one line, however the file wraps it. The caller owns it. */
char *uw_notes_unwrap(const char *text, UwSpan span);
