#include "core/base/path.h"
#include "tests/support/documents.h"
#include "tests/support/test.h"

#include <string.h>

static const struct Join {
    const char *name, *folder, *relative, *expected;
} joins[] = {
    {"/path/join/top", ".", "", "."},
    {"/path/join/tidies", "a", "./b//c/", "a/b/c"},
    {"/path/join/sibling", "a/b", "../c", "a/c"},
    {"/path/join/up-to-the-top", "a", "..", "."},
    {"/path/join/dots-in-a-name", ".", "..a/...", "..a/..."},
    {"/path/join/leaves", "a", "../.."},
    {"/path/join/leaves-and-returns", "a", "../../a"},
    {"/path/join/absolute", "a", "/b"},
};

static void check_join(const void *data)
{
    const struct Join *c = data;
    g_autofree char *joined = uw_path_join(c->folder, c->relative);
    g_assert_cmpstr(joined, ==, c->expected);
}

static const struct Glob {
    const char *name, *glob, *path;
    bool matches;
} globs[] = {
    {"/path/glob/star", "a/*", "a/b", true},
    {"/path/glob/star-stays-in-its-part", "a/*", "a/b/c", false},
    {"/path/glob/set", "[a-c]?", "bz", true},
    {"/path/glob/no-parts", "a/**/b", "a/b", true},
    {"/path/glob/retries", "**/a/b", "a/a/b", true},
    {"/path/glob/whole-path", "**/a", "a/b", false},
    {"/path/glob/letter-case", "a", "A", false},
};

static void check_glob(const void *data)
{
    const struct Glob *c = data;
    g_assert_cmpint(uw_path_matches(c->glob, c->path), ==, c->matches);
}

static void test_name_and_below(void)
{
    g_assert_cmpstr(uw_path_name("a/b.c"), ==, "b.c");
    g_assert_cmpstr(uw_path_name("a"), ==, "a");
    g_assert_cmpstr(uw_path_below(".", "a/b"), ==, "a/b");
    g_assert_cmpstr(uw_path_below("a", "a/b/c"), ==, "b/c");
    g_assert_null(uw_path_below("a", "ab/c"));
    g_assert_null(uw_path_below("a", "a"));
}

static void test_join_agrees_with_glib(void)
{
    g_autoptr(GRand) random = uw_test_random();
    for (int round = 0; round < 2000; round++) {
        g_autofree char *relative = uw_test_compose(random, UW_STRV("a", ".", "../", "/"), 8);
        g_autofree char *joined = uw_path_join("x/y", relative);
        g_autofree char *whole = g_canonicalize_filename(relative, "/top/x/y");
        const char *inside = strcmp(whole, "/top") == 0 ? "." : uw_path_below("/top", whole);
        g_assert_cmpstr(joined, ==, inside);
    }
}

static bool matches_slowly(char **patterns, char **parts)
{
    if (*patterns == NULL)
        return *parts == NULL;
    if (strcmp(*patterns, "**") == 0)
        return matches_slowly(patterns + 1, parts) ||
               (*parts != NULL && matches_slowly(patterns, parts + 1));
    return *parts != NULL && g_pattern_match_simple(*patterns, *parts) &&
           matches_slowly(patterns + 1, parts + 1);
}

static void test_glob_agrees_with_backtracking(void)
{
    g_autoptr(GRand) random = uw_test_random();
    for (int round = 0; round < 3000; round++) {
        g_autofree char *glob = uw_test_compose(random, UW_STRV("/a", "/b", "/*", "/**"), 5);
        g_autofree char *path = uw_test_compose(random, UW_STRV("/a", "/b"), 6);
        g_auto(GStrv) patterns = g_strsplit(glob, "/", -1);
        g_auto(GStrv) parts = g_strsplit(path, "/", -1);
        g_assert_cmpint(uw_path_matches(glob, path), ==, matches_slowly(patterns, parts));
    }
}

int main(int argc, char **argv)
{
    uw_test_init(&argc, &argv);
    UW_TEST_ADD(joins, check_join);
    UW_TEST_ADD(globs, check_glob);
    g_test_add_func("/path/name-and-below", test_name_and_below);
    g_test_add_func("/path/join-agrees-with-glib", test_join_agrees_with_glib);
    g_test_add_func("/path/glob-agrees-with-backtracking", test_glob_agrees_with_backtracking);
    return g_test_run();
}
