/* What a release promises beyond the shapes of its members: that a function is `const`, that a
 * struct can be compared, that one error inherits from another. A reader states each as a sentence
 * under a topic, and code that relies on a topic is hit when one of its sentences is gone. A named
 * shape does not inherit guarantees. */
#pragma once

#include "core/graph.h"

#define UW_GUARANTEE "_!"    /* starts the name of the member that holds one, in UW_ROLE_TYPE */
#define UW_TOPIC_CALL "call" /* every call relies on it */

/* A type member whose values are the words that may be passed as keys or symbols. A signature has
 * it if those are all that it reads; UW_MODULE_OWNERS has those of the whole release. */
#define UW_WORDS "_words"
/* The type of a literal that spells such words: in its `detail`, each after a space. */
#define UW_LITERAL_WORDS "words"

typedef struct {
    const char *topic;
    const char *text; /* completes "no longer guarantees: "; may be NULL with `shared` */
    /* NULL, or a value of the owner or of UW_MODULE_OWNERS, with which the guarantee lapses. */
    const char *subject;
    UwShapeId shared;  /* an object whose guarantees of that topic count too, with its bases' */
    bool is_on_demand; /* a value that goes out of sight is not taken to rely on it */
} UwGuarantee;

void uw_draft_guarantee(UwDraft *draft, UwShapeId owner, UwGuarantee guarantee);
/* The code at `span` of the graph of `value`, which may be NULL, relies on a topic. */
void uw_term_rely(UwTerm *value, const char *topic, UwSpan span);
