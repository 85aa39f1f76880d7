/* The gate for renames: impact/successors.h proposes one, and the two surfaces must bear it out.
 * impact/fit.h then judges each call. */
#pragma once

#include "impact/diff.h"

/* A member that the installed release declares, and that the target lacks or deprecates. */
typedef struct {
    UwMemberRole role;
    const char *name;
    const char *owner;       /* the type that declared it; may be empty */
    bool is_key;             /* the code supplies it */
    bool remains;            /* the target has it, and it works */
    const GArray *overloads; /* UwSignature of the target's, if only those are meant; or NULL */
    bool needs_words;        /* being an alias does not name a successor */
} UwRenameQuery;

/* Gives `rule` the quote that names a successor of that member of `value`, and the replacement if
 * that is proved, or else the reason that it is not. */
void uw_renames_apply(UwDiff *diff, const UwValue *value, const UwRenameQuery *query, UwRule *rule);
/* The rule for a member that the target newly marks, or NULL. Where the uses are to be compared
 * with its successor, that becomes `member->new`. */
const UwRule *uw_renames_retire(UwDiff *diff, const UwValue *value, UwRenameQuery query,
                                UwValue *member);
/* What the `replacement` of a rule for a member of `value` stands for, in its home if it has one.
 */
UwFound uw_renames_successor(UwDiff *diff, const UwValue *value, UwMemberRole role,
                             const UwRule *rule);
/* For a rule that moves a member to `moved`. If that is deprecated, goes on to its successor.
 * Returns what the rule leads to. */
const UwView *uw_renames_follow_move(UwDiff *diff, const UwValue *value, UwRenameQuery query,
                                     const UwView *moved, UwRule *rule);
/* Whether a plain value gave way to a function, so that a new name alone would not call it. */
bool uw_renames_became_function(UwDiff *diff, const UwValue *owner, const UwValue *member);
/* A public member of `old` that `new` lacks, or NULL. Borrowed. */
const char *uw_renames_lost_member(const UwView *old, const UwView *new);
