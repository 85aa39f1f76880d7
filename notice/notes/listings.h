/* Renames that code shows: a diff, a listing with "before" and "after" in it, or two listings. */
#pragma once

#include "notice/notes/place.h"

/* For the block of code at `index`, which may be the second of two. */
void uw_listings_read(const UwNotesPlace *place, const GArray *blocks, size_t index);
