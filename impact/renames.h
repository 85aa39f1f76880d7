/* The gate for renames: a release note proposes one, and the two surfaces must bear it out. */
#pragma once

#include "impact/diff.h"

/* A member that the installed release declares and the target does not. */
typedef struct {
    UwMemberRole role;
    const char *name;
    const char *owner; /* the type that declared it; may be empty */
} UwRenameQuery;

/* Gives `rule` the quote of a note about that member of `value`, and the replacement if that is
 * proved, or else the reason that it is not. */
void uw_renames_apply(UwDiff *diff, const UwValue *value, const UwRenameQuery *query, UwRule *rule);
