#include "core/shift.h"
#include "tests/support/test.h"

#include <string.h>

/* Brackets mark the span on each side. */
static const struct Case {
    const char *name, *old, *new;
} cases[] = {
    {"/shift/same", "a [b] c", "a [b] c"},
    {"/shift/lines-added-above", "a\n[b]\n", "x\ny\na\n[b]\n"},
    {"/shift/between-two-edits", "one([two], three)", "first([two], third)"},
    {"/shift/renamed", "p.[Old](1)", "p.[Newer](1)"},
    {"/shift/insertions-stay-outside", "f([x])", "f(&[x]?)"},
    {"/shift/removed", "a,[b];", "a,[];"},
    {"/shift/empty-span", "a;[]b", "long;[]b"},
    {"/shift/emptied", "[a]", "[]"},
};

static GBytes *unmark(const char *marked, UwSpan *span)
{
    *span = (UwSpan){strcspn(marked, "["), strcspn(marked, "]") - 1};
    g_auto(GStrv) parts = g_strsplit_set(marked, "[]", -1);
    g_autofree char *text = g_strjoinv("", parts);
    return uw_text_bytes(text);
}

static void check_case(const void *data)
{
    const struct Case *c = data;
    UwSpan from = {0}, to = {0};
    g_autoptr(GBytes) old = unmark(c->old, &from);
    g_autoptr(GBytes) new = unmark(c->new, &to);
    g_autoptr(UwShift) shift = uw_shift_new(old, new);
    g_assert_cmpuint(uw_shift_span(shift, from).start, ==, to.start);
    g_assert_cmpuint(uw_shift_span(shift, from).end, ==, to.end);
}

UW_TEST_MAIN(cases, check_case)
