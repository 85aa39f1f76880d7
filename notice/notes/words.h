/* A paragraph of release notes as words, with inline markup left out and offsets kept. */
#pragma once

#include "core/base/text.h"

#define UW_ARROWS "->|-->|=>|→|➔|⇒"

typedef enum {
    UW_WORD_PLAIN,
    UW_WORD_CODE, /* what stands between backticks */
    UW_WORD_MARK, /* one punctuation character, or an arrow */
} UwWordKind;

/* Borrows from the text that it was read from. */
typedef struct {
    const char *text;
    size_t length;
    UwSpan span; /* with its backticks */
    UwWordKind kind;
    bool starts_line;
} UwWord;

/* The UwWord elements of a part of `text`. The caller owns the array. */
GArray *uw_words_read(const char *text, UwSpan span);
/* Borrowed. Outside the array it is a full stop, so that no caller checks bounds. */
const UwWord *uw_words_at(const GArray *words, size_t index);
/* Whether it is one of "these|choices", in any letter case. A choice that ends in `*` is a prefix.
 * Code is never a choice. */
bool uw_word_is(const UwWord *word, const char *choices);
bool uw_words_have(const GArray *words, const char *choices);
/* Generated notes put a commit's hash before or after its subject. */
bool uw_word_is_commit(const UwWord *word);
