/* Loads the files that a search needs: those that import the package, and then those that its
 * values lead into, round by round. */
#pragma once

#include "impact/flow.h"
#include "impact/search.h"
#include "impact/slices.h"

typedef struct {
    UwTerm *term;
    char *key; /* of a module of the package, or the path of a file; NULL if it is computed */
    UwEffect step;
} UwImported;

typedef struct {
    const UwSearch *search;
    const UwLanguageOps *language;
    UwFlow *flow;
    UwSlices *slices;

    /* Set by uw_spread_start. */
    GHashTable *graphs;  /* each path that was tried, to its UwGraph or to NULL */
    GPtrArray *imports;  /* UwImported, of the package */
    GPtrArray *waiting;  /* UwImported, of files that are not loaded */
    GHashTable *holders; /* the graphs whose exports hold something of the package's */
    GHashTable *units;   /* each unit's name to what is known of it */
    GHashTable *callees; /* the paths that were wanted for their functions */
} UwSpread;

/* Loads the files that import the package. */
void uw_spread_start(UwSpread *spread);
/* Loads further files for as long as the package's values lead into them. */
void uw_spread_follow(UwSpread *spread);
/* One last round, of the files that spell any of a set of words. */
void uw_spread_load(UwSpread *spread, GHashTable *words);
void uw_spread_clear(UwSpread *spread);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(UwSpread, uw_spread_clear)
