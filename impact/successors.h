/* What may take the place of a name, by rank: deprecation marks, release notes, and then a name
 * that it was an alias of. impact/renames.h judges the answer. */
#pragma once

#include "impact/renames.h"

typedef struct {
    GPtrArray *names;      /* strings that the target defines there, from the best source */
    const char *home;      /* of the first, if it is in another module. The diff's. */
    UwQuote quote;         /* that leads to the first; else of whatever spoke of the name */
    const char *objection; /* why what was said gives no name; may be NULL. The diff's. */
} UwSuccessors;

UwSuccessors uw_successors_find(UwDiff *diff, const UwValue *value, const UwRenameQuery *query);
void uw_successors_clear(UwSuccessors *successors);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(UwSuccessors, uw_successors_clear)

/* The mark of a member, or else one that each way to call it has; may be NULL. */
const UwMember *uw_found_mark(const UwDiff *diff, UwFound found);
/* What says that a member is only another name for something; may be NULL. */
const UwMember *uw_view_synonym(const UwView *owner, const char *name);
/* Whether it is a function, a class or a type. Two constants may be equal by chance. */
bool uw_view_has_identity(const UwView *view, UwMemberRole role);
