/* Which files hold release notes, by their paths. */
#pragma once

#include "notice/notes.h"

typedef enum {
    UW_NOTES_NONE,
    UW_NOTES_LOG,   /* lists the changes of one release or of many */
    UW_NOTES_GUIDE, /* tells how to move on */
} UwNotesRole;

UwNotesRole uw_notes_role(const char *path);
/* Of "2.0.0-notes.rst" or "migrating-v1-to-v2.md"; else NULL. The caller owns it. */
char *uw_notes_path_version(const UwVersioning *versioning, const char *path);
bool uw_notes_range_has(const UwNotesRange *range, const char *version);
