/* Keeps a search within its memory. A search loads files round by round. One that does not fit is
 * cut into walks, each of which takes a slice of each round's files, with a flow of its own.
 * Together they follow every chain of files. A walk knows less than the whole, which can only add
 * doubts. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    unsigned start, end, count; /* this walk takes [start, end) of the round's files */
    unsigned files;             /* that it loaded */
    size_t terms, cap;          /* what they hold, and may hold; no cap is 0 */
} UwSlice;

typedef struct {
    GArray *rounds; /* UwSlice */
    unsigned depth; /* how many of them this walk has begun */
    size_t terms;   /* of this walk */
    size_t all_terms;
    bool overflowed; /* this walk is given up, and is tried again with less */
} UwSlices;

UwSlices uw_slices_new(void);
/* Begins the next round, of `count` files. Borrowed until the one after. */
UwSlice *uw_slices_begin(UwSlices *slices, unsigned count);
/* Whether the round may load another file. */
bool uw_slices_admit(UwSlices *slices, const UwSlice *slice);
void uw_slices_count(UwSlices *slices, UwSlice *slice, size_t terms);
/* Moves on to the next walk; false after the last. */
bool uw_slices_advance(UwSlices *slices);
void uw_slices_clear(UwSlices *slices);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(UwSlices, uw_slices_clear)
