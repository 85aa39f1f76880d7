/* The sentences that state a rename. A missed one costs an edit; a wrong one could cause one. */
#pragma once

#include "notice/notes/names.h"

typedef struct {
    const UwWord *old_word, *new_word; /* borrowed; not yet known to be names */
    UwClaim claim;
    UwSpan quote;
} UwStatement;

/* The UwStatement elements of a paragraph. The caller owns the array. In a list of renames,
 * "`a` to `b`" is one too. */
GArray *uw_sentences_read(const GArray *words, bool lists_renames);
/* Whether a heading or a lead-in takes back, or only considers, what is listed under it. */
bool uw_sentences_deny(const GArray *words);
