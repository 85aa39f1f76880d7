/* Loads the files that a search needs: those that import the package, and then those that its
 * values lead into, round by round.
 *
 * A round takes only as many files as memory allows, so a large search is several walks, each
 * with a flow of its own. Together they follow every chain of files. A walk knows less than the
 * whole, which can only add doubts. */
#pragma once

#include "impact/flow.h"
#include "impact/search.h"

typedef struct {
    UwTerm *term;
    char *key; /* of a module of the package, or the path of a file; NULL if it is computed */
    UwEffect step;
} UwImported;

typedef struct {
    const UwSearch *search;
    const UwLanguageOps *language;
    UwFlow *flow;
    GArray *slices; /* from uw_slices_new */

    /* Set by uw_spread_start. */
    GHashTable *graphs;  /* each path that was tried, to its UwGraph or to NULL */
    GPtrArray *imports;  /* UwImported, of the package */
    GPtrArray *waiting;  /* UwImported, of files that are not loaded */
    GHashTable *holders; /* the graphs whose exports hold something of the package's */
    GHashTable *units;   /* each unit's name to what is known of it */
    GHashTable *callees; /* the paths that were wanted for their functions */
    size_t terms;
    unsigned round;
} UwSpread;

/* Which of each round's files a walk takes. The caller owns it. */
GArray *uw_slices_new(void);
/* Moves on to the next walk; false after the last. */
bool uw_slices_advance(GArray *slices);

/* Loads the files that import the package. */
void uw_spread_start(UwSpread *spread);
/* Loads further files for as long as the package's values lead into them. */
void uw_spread_follow(UwSpread *spread);
/* One last round, of the files that spell any of a set of words. */
void uw_spread_load(UwSpread *spread, GHashTable *words);
void uw_spread_clear(UwSpread *spread);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(UwSpread, uw_spread_clear)
