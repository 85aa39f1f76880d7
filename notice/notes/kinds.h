/* How grave a change is, by its heading and by its own words. */
#pragma once

#include "notice/notes.h"
#include "notice/notes/words.h"

/* False, leaving `kind` alone, if the heading does not tell. */
bool uw_heading_kind(const GArray *words, UwNoteKind *kind);
/* Whether the words say that something breaks, wherever they are filed. */
bool uw_words_break(const GArray *words, bool is_filed_as_fix);
/* Whether they say so outright: "BREAKING", "feat!:", "backwards incompatible". */
bool uw_words_announce_break(const GArray *words);
/* For a change that does not break, and whose heading does not tell. */
UwNoteKind uw_words_kind(const GArray *words);
/* Whether they are about the package's own tests, documents, tools or dependencies. */
bool uw_words_are_inward(const GArray *words);
