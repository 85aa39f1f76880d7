/* Whatever the text, a Markdown reader finds nothing but code in it. */
#include "pr/markdown.h"
#include "tests/support/test.h"

#include <cmark-gfm.h>

static char *random_text(GRand *random)
{
    static const char *const pieces[] = {"`",    "```", " ",    "\n", "\r\n", "@all",
                                         "#1",   "<b>", "**",   "\\", "~~~",  "[a](b)",
                                         "\xff", "é",   "\n\n", "|"};
    GString *text = g_string_new(NULL);
    for (int count = g_rand_int_range(random, 0, 12); count > 0; count--)
        g_string_append(text, pieces[g_rand_int_range(random, 0, G_N_ELEMENTS(pieces))]);
    return g_string_free(text, false);
}

static void test_outside_text_stays_code(void)
{
    g_autoptr(GRand) random = uw_test_random();
    for (int round = 0; round < 3000; round++) {
        g_autofree char *text = random_text(random);
        g_autoptr(GString) out = g_string_new("a ");
        uw_markdown_code(out, text);
        uw_markdown_block(g_string_append(out, " b\n\n"), text);
        g_string_append(out, "end\n");

        cmark_node *document = cmark_parse_document(out->str, out->len, 0);
        cmark_node *span =
            cmark_node_next(cmark_node_first_child(cmark_node_first_child(document)));
        cmark_node *block = cmark_node_next(cmark_node_first_child(document));
        g_assert_cmpint(cmark_node_get_type(span), ==, CMARK_NODE_CODE);
        g_assert_cmpstr(cmark_node_get_literal(cmark_node_next(span)), ==, " b");
        g_assert_cmpint(cmark_node_get_type(block), ==, CMARK_NODE_CODE_BLOCK);
        g_assert_cmpstr(cmark_node_get_literal(cmark_node_first_child(cmark_node_next(block))), ==,
                        "end");
        cmark_node_free(document);
    }
}

int main(int argc, char **argv)
{
    uw_test_init(&argc, &argv);
    g_test_add_func("/outside-text-stays-code", test_outside_text_stays_code);
    return g_test_run();
}
