/* Which words of a note may stand for names. */
#pragma once

#include "notice/notes.h"
#include "notice/notes/words.h"

typedef enum {
    UW_CLAIM_IMPLIED,   /* "is now", an arrow: the same words also describe values and types */
    UW_CLAIM_SUCCESSOR, /* "use b instead" */
    UW_CLAIM_RENAME,    /* the note says "rename" */
    UW_CLAIM_MOVE,      /* the new word is a home, with or without the name */
} UwClaim;

/* The words are borrowed, and not yet known to be names. */
typedef struct {
    const UwWord *old_word, *new_word;
    UwClaim claim;
    UwSpan quote;
    const UwWord *owner;  /* of the old name; may be NULL */
    UwRenameKind subject; /* what the note calls the old name */
} UwStatement;

typedef struct {
    char *dotted;    /* NULL if the word is no name */
    char *arguments; /* what stands between its call brackets; NULL without them */
    bool is_key;     /* it is spelt as one: "a=", "a:", ":a" */
} UwName;

/* Whether the word is in backticks, or is spelt as no English word is: `aB`, `a_b`, `a.b`, `a()`.
 */
bool uw_word_is_code_like(const UwWord *word);
UwName uw_name_read(const UwWord *word, UwClaim claim);
void uw_name_clear(UwName *name);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(UwName, uw_name_clear)
/* Fills in the kind and the names, unless the words are not two different names. */
bool uw_names_read(const UwStatement *statement, UwRename *rename);
