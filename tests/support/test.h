/* What the C tests share. */
#pragma once

#include "core/context.h"
#include "core/tree.h"

/* g_test_init, with a home and a cache of the test's own, and no way out of this machine. */
void uw_test_init(int *argc, char ***argv);

/* Runs `check(&row)` for each row of a table, under the row's `name`. */
#define UW_TEST_ADD(cases, check)                             \
    for (size_t row_ = 0; row_ < G_N_ELEMENTS(cases); row_++) \
    g_test_add_data_func((cases)[row_].name, &(cases)[row_], (check))

#define UW_TEST_MAIN(cases, check)  \
    int main(int argc, char **argv) \
    {                               \
        uw_test_init(&argc, &argv); \
        UW_TEST_ADD(cases, check);  \
        return g_test_run();        \
    }

/* A tree in memory: uw_test_tree("a.json", "{}", "b/c.js", "..."). */
#define uw_test_tree(...) uw_test_tree_of(UW_STRV(__VA_ARGS__))
UwTree *uw_test_tree_of(const char *const *paths_and_texts);
/* A file's text, which must be there. The caller owns it. */
char *uw_test_read(UwTree *tree, const char *path);
/* A context with the test's own cache, from the environment as it is now. */
UwContext *uw_test_context(void);
/* A new folder that is removed when the program ends. The caller owns the string. */
char *uw_test_folder(void);
/* A path in the public test data beside the checkout. If that is absent, marks the test as skipped
 * and returns NULL. The caller owns it. */
char *uw_test_data(const char *path);
/* Always the same sequence, so that a failure can be repeated. */
GRand *uw_test_random(void);
/* The lines of a table in that data, of which there are some; NULL as for uw_test_data. */
GStrv uw_test_rows(const char *path);
