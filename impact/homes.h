/* Where something has gone. A home is a module or a namespace, as code spells it in full. A whole
 * release is read only once something is missed. Everything returned belongs to the diff. */
#pragma once

#include "impact/diff.h"
#include "impact/search.h"

/* Borrows the search; with NULL, no further module is read. Free it after the diff's viewer. */
UwHomes *uw_homes_new(const UwSearch *search);
void uw_homes_free(UwHomes *homes);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UwHomes, uw_homes_free)

/* The installed release's name for `owner`; NULL unless that is a module or a namespace. */
const char *uw_homes_name(UwDiff *diff, const UwValue *owner);
/* The target's `home`, as it loads beside `owner`; NULL if it is not public, or `owner` is no home.
 * A member of it can be a rule's `replacement`, after uw_homes_assign. */
const UwView *uw_homes_view(UwDiff *diff, const UwValue *owner, const char *home);
/* Sets the `home` of a rule for a member of `owner`, with all that the editor needs of it. */
void uw_homes_assign(UwDiff *diff, const UwValue *owner, const char *home, UwRule *rule);

/* For a member of `owner` that the target lacks: gives `rule` its one new home, or the reason that
 * there are several. Returns what to compare its uses with, or NULL. */
const UwView *uw_homes_seek(UwDiff *diff, const UwValue *owner, UwMemberRole role, const char *name,
                            UwRule *rule);
/* The step to a module that the target lacks. */
UwEffect uw_homes_seek_module(UwDiff *diff, const char *key, const UwValue *gone);
/* The one named export that stands for what was the default export of `module`, or the
 * module itself; NULL if there is none. */
const char *uw_homes_named_default(UwDiff *diff, const UwValue *module);
/* Whether two spellings of a type are the same, but for classes that have moved to another package.
 */
bool uw_homes_same_type(const UwDiff *diff, const char *a, const char *b);
