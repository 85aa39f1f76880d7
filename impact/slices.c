#include "impact/slices.h"

#define TERM_BUDGET 1000000 /* of one walk: about 300,000 lines, and 400 MB */

UwSlices uw_slices_new(void)
{
    return (UwSlices){g_array_new(false, true, sizeof(UwSlice))};
}

static UwSlice *round_at(const UwSlices *slices, unsigned index)
{
    return &g_array_index(slices->rounds, UwSlice, index);
}

UwSlice *uw_slices_begin(UwSlices *slices, unsigned count)
{
    if (slices->depth == slices->rounds->len)
        g_array_set_size(slices->rounds, slices->depth + 1);
    UwSlice *slice = round_at(slices, slices->depth++);
    *slice = (UwSlice){slice->start, slice->start, count, .cap = slice->cap};
    return slice;
}

/* The round whose slice is best halved; NULL if none can be. */
static UwSlice *find_largest(const UwSlices *slices)
{
    UwSlice *largest = NULL;
    for (unsigned i = 0; i < slices->depth; i++)
        if (round_at(slices, i)->files > 1 &&
            (largest == NULL || round_at(slices, i)->terms > largest->terms))
            largest = round_at(slices, i);
    return largest;
}

bool uw_slices_admit(UwSlices *slices, const UwSlice *slice)
{
    if (slice->cap > 0 && slice->terms >= slice->cap)
        return false;
    slices->overflowed |= slices->terms > TERM_BUDGET && find_largest(slices) != NULL;
    return !slices->overflowed;
}

void uw_slices_count(UwSlices *slices, UwSlice *slice, size_t terms)
{
    slice->files++;
    slice->terms += terms;
    slices->terms += terms;
    slices->all_terms += terms;
}

bool uw_slices_advance(UwSlices *slices)
{
    UwSlice *changed = slices->overflowed ? find_largest(slices) : NULL;
    if (changed != NULL)
        changed->cap = MAX(MIN(changed->terms, changed->cap > 0 ? changed->cap : G_MAXSIZE) / 2, 1);
    for (unsigned i = slices->depth; changed == NULL && i-- > 0;) {
        if (round_at(slices, i)->end < round_at(slices, i)->count) {
            changed = round_at(slices, i);
            changed->start = changed->end;
        }
    }
    for (unsigned i = 0; changed != NULL && i < slices->rounds->len; i++)
        if (round_at(slices, i) > changed)
            round_at(slices, i)->start = 0;
    *slices = (UwSlices){slices->rounds, .all_terms = slices->all_terms};
    return changed != NULL;
}

void uw_slices_clear(UwSlices *slices)
{
    g_clear_pointer(&slices->rounds, g_array_unref);
}
