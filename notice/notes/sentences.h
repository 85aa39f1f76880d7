/* The sentences that state a rename. A missed one costs an edit; a wrong one could cause one. */
#pragma once

#include "notice/notes/names.h"

/* Words that may stand around a name. */
#define UW_KEYS "option|options|parameter|parameters|param|argument|arguments|arg|keyword|kwarg"
#define UW_MODULES "module|submodule|package|crate|import|namespace"
#define UW_KINDS                                                                                   \
    UW_KEYS                                                                                        \
    "|" UW_MODULES                                                                                 \
    "|function|functions|fn|fns|method|methods|class|classes|property|prop|export|type|interface|" \
    "constant|enum|field|hook|helper|api|attribute|component|decorator|annotation|alias|"          \
    "getter|constructor|utility|macro|trait|struct|variant|exception|setting"
#define UW_MODIFIERS                                                                           \
    "the|a|an|new|old|deprecated|legacy|existing|exported|named|static|public|equivalent|top-" \
    "level|instance|main|config|configuration|previously|" UW_KINDS

/* What the heading or the lead-in above a paragraph announces. */
typedef enum {
    UW_LISTS_ANYTHING,
    UW_LISTS_RENAMES,  /* "`a` to `b`" is a statement */
    UW_LISTS_REMOVALS, /* "`a`: use `b`" is */
} UwListing;

/* The UwStatement elements of a paragraph. The caller owns the array. */
GArray *uw_sentences_read(const GArray *words, UwListing listing);
/* Whether a heading or a lead-in takes back, or only considers, what is listed under it. */
bool uw_sentences_deny(const GArray *words);
