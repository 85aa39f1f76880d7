#include "core/syntax/yaml.h"
#include "tests/support/documents.h"
#include "tests/support/test.h"

#include <string.h>

static const struct Case {
    const char *name, *text, *expected; /* the tree, or how the message starts */
} cases[] = {
    {"/yaml/empty", "", "null"},
    {"/yaml/only-comments", "# a\n", "null"},
    {"/yaml/only-a-mark", "\357\273\277", "null"},
    {"/yaml/scalars", "[1.10, -2, 1.2.3, True, no, ~, '1', \"null\"]",
     "[1.10,-2,<1.2.3>,True,<no>,null,<1>,<null>]"},
    {"/yaml/blocks", "a:\n  - b: 1\n  - []\nc:\nd: |\n  x\n", "{a:[{b:1},[]],c:null,d:<x\n>}"},
    {"/yaml/aliases", "a: &x {b: 1}\nc: *x\nd: &y 2\ne: [*y, *y]", "{a:{b:1},c:{b:1},d:2,e:[2,2]}"},
    {"/yaml/mark-and-crlf", "\357\273\277a: b\r\n\r\nc: d\r\n", "{a:<b>,c:<d>}"},
    {"/yaml/last-document", "---\na: 1\n---\nb: 2\n", "{b:2}"},
    {"/yaml/closing-dashes", "---\na: 1\n---\n", "{a:1}"},
    {"/yaml/alias-of-itself", "a: &x\n  b: *x", "line 2: not valid YAML (an alias has no anchor"},
    {"/yaml/list-as-key", "a: 1\n[b]: 2", "line 2: not valid YAML (a key is not plain text)"},
    {"/yaml/tab", "a:\n\tb: 1", "line 2: not valid YAML"},
    {"/yaml/unquoted-scope", "a:\n  - @b/c", "line 2: not valid YAML"},
    {"/yaml/not-utf-8", "a: 1\nb: 2\nc: \351x\n", "line 3: not valid YAML"},
};

static void check_case(const void *data)
{
    const struct Case *c = data;
    uw_test_parse(uw_yaml_read, c->text, c->expected);
}

/* Each value is written as three pieces, and its span must be the middle one. */
static const char *const values[][3] = {
    {"", "^1.2.3", ""},       {"", "é 😀", " # é"},     {"'", "~1", "'"},
    {"\"", "", "\""},         {"'", "''a", "'"},       {"\"", "\\\\", "\""},
    {"&x ", "1.0", ""},       {"&x '", "1.0", "'"},    {"!!str \"", "a\\tb", "\""},
    {"\n  ", "a", "\n\n# 😀"}, {"", "[a, {b: é}]", ""},
};

static void test_spans(void)
{
    g_autoptr(GRand) random = uw_test_random();
    for (int round = 0; round < 300; round++) {
        g_autoptr(GString) text = g_string_new(round % 3 == 0 ? "\357\273\277" : "");
        UwSpan spans[8];
        for (size_t i = 0; i < G_N_ELEMENTS(spans); i++) {
            const char *const *value = values[g_rand_int(random) % G_N_ELEMENTS(values)];
            g_string_append_printf(text, "é%zu: %s", i, value[0]);
            spans[i] = (UwSpan){text->len, text->len + strlen(value[1])};
            g_string_append_printf(text, "%s%s%s", value[1], value[2], round % 2 ? "\r\n" : "\n");
        }
        g_autoptr(GBytes) bytes = uw_text_bytes(text->str);
        g_autoptr(UwDocument) document = uw_yaml_read(bytes, NULL);
        g_assert_cmpuint(document->root->count, ==, G_N_ELEMENTS(spans));
        const UwSpan *span = spans;
        UW_NODE_EACH (node, document->root) {
            g_assert_cmpuint(node->span.start, ==, span->start);
            g_assert_cmpuint(node->span.end, ==, span->end);
            span++;
        }
    }
}

static void test_nesting_limit(void)
{
    g_autofree char *text = g_strnfill(UW_MIB, '[');
    uw_test_parse(uw_yaml_read, text, "line 1: not valid YAML (nested more than 200 deep)");
}

static void test_aliases_are_not_copied(void)
{
    g_autoptr(GString) text = g_string_new("- &a0 x\n");
    for (int i = 0; i < 100; i++)
        g_string_append_printf(text, "- &a%d [*a%d, *a%d]\n", i + 1, i, i);
    g_autoptr(GBytes) bytes = uw_text_bytes(text->str);
    g_autoptr(UwDocument) document = uw_yaml_read(bytes, NULL);
    const UwNode *last = document->root->last;
    g_assert_true(last->first->first == last->last->first);
}

static void test_damage(void)
{
    g_autoptr(GRand) random = uw_test_random();
    for (size_t round = 0; round < 3000; round++)
        uw_test_parse_damaged(uw_yaml_read, random, cases[round % G_N_ELEMENTS(cases)].text,
                              "\"'\\[]{},:-&*!|#\n\r \303");
}

int main(int argc, char **argv)
{
    uw_test_init(&argc, &argv);
    UW_TEST_ADD(cases, check_case);
    g_test_add_func("/yaml/spans", test_spans);
    g_test_add_func("/yaml/nesting-limit", test_nesting_limit);
    g_test_add_func("/yaml/aliases-are-not-copied", test_aliases_are_not_copied);
    g_test_add_func("/yaml/damage", test_damage);
    return g_test_run();
}
