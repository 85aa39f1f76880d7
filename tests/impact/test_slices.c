#include "impact/slices.h"
#include "tests/support/test.h"

#define ROUNDS 3

static const struct Case {
    const char *name;
    unsigned files[ROUNDS];
    size_t terms[ROUNDS]; /* of each file */
    unsigned most_walks;
} cases[] = {
    {"/slices/what-fits-is-one-walk", {20, 20, 20}, {1000, 1000, 1000}, 1},
    {"/slices/many-importers", {40, 2, 2}, {100000, 1000, 1000}, 10},
    {"/slices/a-hub", {1, 40, 2}, {1000, 100000, 1000}, 10},
    {"/slices/all-are-large", {6, 6, 6}, {200000, 200000, 200000}, 216},
    {"/slices/one-file-past-the-budget", {2, 1, 2}, {5000000, 5000000, 5000000}, 4},
};

/* Every chain of one file from each round must be in some walk that was not given up. */
static void check_case(const void *data)
{
    const struct Case *c = data;
    g_auto(UwSlices) slices = uw_slices_new();
    g_autoptr(GHashTable) chains = g_hash_table_new(NULL, NULL);
    unsigned walks = 0;
    do {
        UwSlice taken[ROUNDS] = {0};
        for (unsigned i = 0; i < ROUNDS && !slices.overflowed; i++) {
            UwSlice *slice = uw_slices_begin(&slices, c->files[i]);
            for (; slice->end < slice->count && uw_slices_admit(&slices, slice); slice->end++)
                uw_slices_count(&slices, slice, c->terms[i]);
            taken[i] = *slice;
        }
        walks += !slices.overflowed;
        for (unsigned a = taken[0].start; !slices.overflowed && a < taken[0].end; a++)
            for (unsigned b = taken[1].start; b < taken[1].end; b++)
                for (unsigned d = taken[2].start; d < taken[2].end; d++)
                    g_hash_table_add(chains, GUINT_TO_POINTER(a << 16 | b << 8 | d));
    } while (uw_slices_advance(&slices));
    g_assert_cmpuint(g_hash_table_size(chains), ==, c->files[0] * c->files[1] * c->files[2]);
    g_assert_cmpuint(walks, <=, c->most_walks);
}

UW_TEST_MAIN(cases, check_case)
