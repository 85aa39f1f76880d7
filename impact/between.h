/* The releases between the installed one and the target, where a name that is gone may have been
 * deprecated. They are read only when asked for, and only a few. */
#pragma once

#include "impact/renames.h"
#include "impact/search.h"

/* Borrows the search, and copies the request, which has no files. */
UwBetween *uw_between_new(const UwSearch *search, const UwSurfaceRequest *request);
void uw_between_free(UwBetween *between);

typedef struct {
    UwFound found;       /* the member, with a mark */
    const char *version; /* that has it so; NULL if none was found */
    bool is_unsure;      /* a release could not be read, or several things have that name */
} UwSighting;

/* Looks for a member of `value`. Everything returned belongs to `between` or to the diff. */
UwSighting uw_between_look(UwBetween *between, UwDiff *diff, const UwValue *value,
                           const UwRenameQuery *query);
