#include "core/base/text.h"
#include "tests/support/documents.h"
#include "tests/support/test.h"

#include <string.h>

static const struct Case {
    const char *name, *text, *printable, *line; /* the line is of four characters at most */
} cases[] = {
    {"/text/plain", "é😀ab", "é😀ab", "é😀ab"},
    {"/text/cut-between-characters", "ééééé", "ééééé", "éééé…"},
    {"/text/line-ends", "\ta\r\nb\n", "\ta\nb\n", "a b"},
    {"/text/lone-return", "a\rb", "a\uFFFDb", "a\uFFFDb"},
    {"/text/escape", "\033[2J", "\uFFFD[2J", "\uFFFD[2J"},
    {"/text/eight-bit-escape", "\302\233", "\uFFFD", "\uFFFD"},
    {"/text/reordering", "\342\200\256\342\200\254\342\200\217", "\uFFFD\uFFFD\uFFFD",
     "\uFFFD\uFFFD\uFFFD"},
    {"/text/not-utf-8", "a\377", "a\uFFFD", "a\uFFFD"},
};

static void check_case(const void *data)
{
    const struct Case *c = data;
    g_autofree char *printable = uw_text_printable(c->text);
    g_autofree char *line = uw_text_one_line(c->text, 4);
    g_assert_cmpstr(printable, ==, c->printable);
    g_assert_cmpstr(line, ==, c->line);
}

static void test_positions_and_lines(void)
{
    g_autoptr(GRand) random = uw_test_random();
    for (int round = 0; round < 200; round++) {
        g_autoptr(GString) text = g_string_new(round % 2 ? "\357\273\277" : "");
        UwSpan spans[5];
        unsigned count = 1 + (unsigned)round % G_N_ELEMENTS(spans);
        for (unsigned i = 0; i < count; i++) {
            g_autofree char *line = uw_test_compose(random, UW_STRV("a", "\t", "é", "😀"), 3);
            g_string_append(text, i == 0 ? "" : g_rand_boolean(random) ? "\r\n" : "\n");
            spans[i] = (UwSpan){text->len, text->len + strlen(line)};
            g_string_append(text, line);
        }
        g_autoptr(GBytes) bytes = uw_text_bytes(text->str);
        g_autoptr(UwLines) lines = uw_lines_new(bytes);
        for (unsigned i = 0; i < count; i++) {
            UwSpan span = uw_lines_span(lines, i + 1);
            g_assert_cmpmem(&span, sizeof span, &spans[i], sizeof span);
            UwPosition end = uw_lines_position(lines, span.end);
            g_assert_cmpuint(end.line, ==, i + 1);
            g_assert_cmpint(end.column - 1, ==,
                            g_utf8_strlen(text->str + span.start, span.end - span.start));
        }
        g_assert_cmpuint(uw_lines_span(lines, count + 1).start, ==, text->len);
        g_assert_cmpuint(uw_lines_position(lines, G_MAXSIZE).line, ==, count);
    }
}

static void test_copy_keeps_offsets(void)
{
    g_autoptr(GBytes) bytes = g_bytes_new("a\0b", 3);
    g_autofree char *copy = uw_text_dup(bytes);
    g_assert_cmpmem(copy, 4, "a\0b", 4);
}

static void test_lists(void)
{
    g_autoptr(GPtrArray) strings = uw_strings_new();
    for (const char *const *each = UW_STRV("b?", "@A/*", "b?"); *each != NULL; each++)
        uw_strings_add_once(strings, *each);
    uw_strings_sort(strings);
    g_autofree char *joined = uw_strings_join(strings, ", ");
    g_assert_cmpstr(joined, ==, "@A/*, b?");
    g_assert_true(uw_strings_has(strings, "b?"));
    g_assert_false(uw_strings_has(strings, "bx") || uw_strings_has(NULL, "a"));
}

int main(int argc, char **argv)
{
    uw_test_init(&argc, &argv);
    UW_TEST_ADD(cases, check_case);
    g_test_add_func("/text/positions-and-lines", test_positions_and_lines);
    g_test_add_func("/text/copy-keeps-offsets", test_copy_keeps_offsets);
    g_test_add_func("/text/lists", test_lists);
    return g_test_run();
}
