#include "core/patch.h"
#include "tests/support/documents.h"
#include "tests/support/test.h"

#include <string.h>

typedef struct {
    UwSpan span;
    const char *text;
} Edit;

static const struct Case {
    const char *name, *text;
    Edit edits[4];
    const char *expected; /* NULL if refused */
} cases[] = {
    {"/patch/no-edit", "a\r\n", {{{0}}}, "a\r\n"},
    {"/patch/empty-text", "", {{{0, 0}, "a"}}, "a"},
    {"/patch/adjacent", "abc", {{{1, 2}, ""}, {{0, 1}, "xx"}, {{3, 3}, "z"}}, "xxcz"},
    {"/patch/insert-before-replaced", "abc", {{{1, 2}, "y"}, {{1, 1}, "x"}}, "axyc"},
    {"/patch/repeated", "abc", {{{1, 2}, "x"}, {{1, 2}, "x"}}, "axc"},
    {"/patch/inserts-keep-their-order", "ab", {{{1, 1}, "y"}, {{1, 1}, "x"}}, "ayxb"},
    {"/patch/repeated-insert", "ab", {{{1, 1}, "x"}, {{1, 1}, "y"}, {{1, 1}, "x"}}, "axyb"},
    {"/patch/contradiction", "abc", {{{1, 2}, "x"}, {{1, 2}, "y"}}},
    {"/patch/overlap", "abc", {{{0, 2}, "x"}, {{1, 3}, "x"}}},
    {"/patch/insert-inside-replaced", "abc", {{{0, 2}, "x"}, {{1, 1}, "y"}}},
    {"/patch/past-the-end", "abc", {{{2, 4}, "x"}}},
    {"/patch/backwards", "abc", {{{2, 1}, "x"}}},
};

static void check_edits(const char *original, const Edit *edits, const char *expected)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) text = uw_text_bytes(original);
    g_autoptr(UwPatch) patch = uw_patch_new(text);
    for (const Edit *edit = edits; edit->text != NULL; edit++)
        uw_patch_replace(patch, edit->span, edit->text);
    g_autoptr(GBytes) edited = uw_patch_apply(patch, &error);
    g_autofree char *result = edited != NULL ? uw_text_dup(edited) : NULL;
    g_assert_cmpstr(result, ==, expected);
    g_assert_cmpint(uw_error_is(error, UW_ERROR_REFUSED), ==, expected == NULL);
}

static void check_case(const void *data)
{
    const struct Case *c = data;
    check_edits(c->text, c->edits, c->expected);
}

static void test_other_bytes_stay(void)
{
    g_autoptr(GRand) random = uw_test_random();
    for (int round = 0; round < 500; round++) {
        g_autoptr(GString) before = g_string_new(NULL);
        g_autoptr(GString) after = g_string_new(NULL);
        Edit edits[8] = {0};
        for (int i = 0; i + 1 < (int)G_N_ELEMENTS(edits); i++) {
            g_autofree char *kept = uw_test_compose(random, UW_STRV("\r\n", "\t", "é", "\377"), 3);
            const char *replacement = &"new"[g_rand_int_range(random, 0, 4)];
            size_t start = before->len + strlen(kept);
            g_string_append_printf(before, "%s%s", kept, &"old"[g_rand_int_range(random, 0, 3)]);
            g_string_append_printf(after, "%s%s", kept, replacement);
            int place = g_rand_int_range(random, 0, i + 1);
            edits[i] = edits[place];
            edits[place] = (Edit){{start, before->len}, replacement};
        }
        check_edits(before->str, edits, after->str);
    }
}

int main(int argc, char **argv)
{
    uw_test_init(&argc, &argv);
    UW_TEST_ADD(cases, check_case);
    g_test_add_func("/patch/other-bytes-stay", test_other_bytes_stay);
    return g_test_run();
}
