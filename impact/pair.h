/* The two releases of a move, read alike, and the diff over them. */
#pragma once

#include "impact/diff.h"
#include "impact/linker.h"
#include "impact/release.h"
#include "impact/search.h"
#include "notice/notes.h"

typedef struct {
    const UwSearch *search;
    UwLinker *linker;
    UwReleaseApi apis[2];
    UwNotes *notes;
    UwBetween *between; /* once they are read */
    UwDiff diff;        /* has its surfaces once they are read */
} UwPair;

/* Borrows the search. What cannot be read goes to its finding. */
UwPair *uw_pair_new(const UwSearch *search);
/* Reads the modules with those keys: by their declarations only if both releases have them. */
bool uw_pair_read(UwPair *pair, const char *const *keys);
void uw_pair_free(UwPair *pair);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UwPair, uw_pair_free)
