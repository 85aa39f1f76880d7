/* Which words of a note may stand for the old and the new name of a symbol. */
#pragma once

#include "notice/notes/words.h"

typedef enum {
    UW_CLAIM_IMPLIED,   /* "is now", an arrow: the same words also describe values and types */
    UW_CLAIM_SUCCESSOR, /* "use b instead" */
    UW_CLAIM_RENAME,    /* the note says "rename" */
} UwClaim;

/* Whether the word is in backticks, or is spelt as no English word is: `aB`, `a_b`, `a.b`, `a()`.
 */
bool uw_word_is_code_like(const UwWord *word);
/* False unless the words are two different dotted identifiers. The caller owns both names. */
bool uw_names_read(const UwWord *old_word, const UwWord *new_word, UwClaim claim, char **old_name,
                   char **new_name);
