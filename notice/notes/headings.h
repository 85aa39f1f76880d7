/* What a heading, a line or a file's name says of a release. The caller owns each result, which is
 * NULL where it says nothing. */
#pragma once

#include "core/versioning.h"
#include "notice/notes/words.h"

/* "1.2.3", "name@1.2.3", "name/v1.2.3", and "v2", "2.0" or "2.x" filled up with zeros. */
char *uw_word_version(const UwVersioning *versioning, const UwWord *word);
/* The first version that is not the one migrated from. With `leads`, only one that comes first. */
char *uw_heading_version(const UwVersioning *versioning, const GArray *words, bool leads);
/* The same, for a guide's title, where a mere number is one: "Rack 3 Upgrade Guide". */
char *uw_title_version(const UwVersioning *versioning, const GArray *words);
/* "1.2.0", "v1.2.0 (2020-01-02)" or "Version 1.2.0: ...", but not "2.0 removed this". */
char *uw_line_version(const UwVersioning *versioning, const GArray *words);
/* As "2020-01-02". */
char *uw_heading_date(const char *text);
/* The fragment by which a forge's page leads to a heading. */
char *uw_heading_anchor(const char *text);
