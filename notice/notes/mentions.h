/* The sentences that say a name works differently or is gone. Each may become a site that has to be
 * proved, so an addition or an ordinary fix is none. */
#pragma once

#include "notice/notes/place.h"

/* What is known of a paragraph from around it. */
typedef struct {
    bool is_filed_as_break, is_filed_as_fix;
    bool lists_removals; /* a bare name is one that was removed */
    bool breaks;         /* by its words */
} UwSetting;

void uw_mentions_read(const UwNotesPlace *place, const UwBlock *block, const GArray *words,
                      const UwSetting *setting);
