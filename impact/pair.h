/* The two releases of a move, read alike, and the diff over them. */
#pragma once

#include "impact/diff.h"
#include "impact/linker.h"
#include "impact/release.h"
#include "impact/search.h"

typedef struct {
    const UwSearch *search;
    UwGaps *gaps;
    UwLinker *linker;
    UwReleaseApi apis[2];
    GPtrArray *names;
    UwDiff diff; /* has its surfaces once they are read */
} UwPair;

/* Borrows its arguments. What cannot be read goes to `gaps`. */
UwPair *uw_pair_new(const UwSearch *search, UwGaps *gaps);
/* The names that code imports the package by; NULL if they cannot be had. Borrowed. */
const GPtrArray *uw_pair_names(UwPair *pair);
/* Reads the modules with those keys: by their declarations only if both releases have them. */
bool uw_pair_read(UwPair *pair, const char *const *keys);
void uw_pair_free(UwPair *pair);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UwPair, uw_pair_free)
