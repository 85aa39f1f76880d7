/* Building the records, and passing them out of a confined child. */
#pragma once

#include "notice/notes.h"

#define UW_NOTES_TYPE "(a(msmsa(usmssms))a(ussms(ssms))a(usmsmsms(ssms)))"

/* A new release at the list's end. Borrowed. Copies the strings, which may be NULL. */
UwNotedRelease *uw_notes_add_release(UwNotes *notes, const char *version, const char *date);
/* Orders the releases, and joins those of one version. */
void uw_notes_settle(UwNotes *notes, const UwVersioning *versioning);
/* Floating. */
GVariant *uw_notes_pack(const UwNotes *notes);
UwNotes *uw_notes_unpack(GVariant *packed);
