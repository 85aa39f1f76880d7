#include "core/syntax/toml.h"
#include "tests/support/documents.h"
#include "tests/support/test.h"

#include <string.h>

static const struct Case {
    const char *name, *text, *expected; /* the tree, or how the message starts */
} cases[] = {
    {"/toml/empty", "", "{}"},
    {"/toml/only-comments", "# a\n\n  # b", "{}"},
    {"/toml/scalars", "a = 1\nb = -1.5e3\nc = true\nd = 2024-01-02T03:04:05Z",
     "{a:1,b:-1.5e3,c:true,d:<2024-01-02T03:04:05Z>}"},
    {"/toml/strings", "a = \"x\\\"\\u00e9\\x41\\\\\"\nb = 'c:\\n#'\nc = \"\"\nd = ''",
     "{a:<x\"\303\251A\\>,b:<c:\\n#>,c:<>,d:<>}"},
    {"/toml/long-strings", "a = \"\"\"\nx \\  \n  y\"\"\"\"\nb = '''\r\n[z]\r\n'''\nc = ''''''",
     "{a:<x y\">,b:<[z]\n>,c:<>}"},
    {"/toml/dotted-keys", "a.b.c = 1\na . 'b'.\"d.e\" = 2\n1.2 = 3", "{a:{b:{c:1,d.e:2}},1:{2:3}}"},
    {"/toml/tables", "[a.b]\nx = 1\n[a] # c\ny = 2\n  [a.c]", "{a:{b:{x:1},y:2,c:{}}}"},
    {"/toml/lists-of-tables", "[[p]]\nn = 1\n[p.d]\nx = 1\n[[p]]\n[p.d]\n[[p.f]]",
     "{p:[{n:1,d:{x:1}},{d:{},f:[{}]}]}"},
    {"/toml/arrays", "a = [ # c\n 1, [2], {b = []},\n]", "{a:[1,[2],{b:[]}]}"},
    {"/toml/long-inline-table", "a = {\r\n b = 1, # c\r\n d = [\n2,\n],\n}\ne = 3",
     "{a:{b:1,d:[2]},e:3}"},
    {"/toml/mark-and-crlf", "\357\273\277[a]\r\nb = 'c' # d\r\n\r\n", "{a:{b:<c>}}"},
    {"/toml/key-twice", "a = 1\n'a' = 2", "line 2: not valid TOML (`a` is defined twice)"},
    {"/toml/table-twice", "[a]\n[b]\n[a]", "line 3: "},
    {"/toml/header-for-dotted-table", "a.b = 1\n[a]", "line 2: "},
    {"/toml/inline-table-is-closed", "a = {b = 1}\na.c = 2", "line 2: "},
    {"/toml/array-is-closed", "a = []\n[[a]]", "line 2: "},
    {"/toml/unknown-escape", "\na = \"\\q\"", "line 2: "},
    {"/toml/surrogate", "a = \"\\ud800\"", "line 1: "},
    {"/toml/open-string", "a = 1\nb = \"c\nd = 2", "line 2: "},
    {"/toml/open-bracket", "a = 1\nb = [1,\nc = 2", "line 2: "},
    {"/toml/conflict-marker", "[a]\nb = 1\n<<<<<<< HEAD\nc = 2\n", "line 3: "},
    {"/toml/no-value", "[a]\nb = 1\nc =\n", "line 3: "},
    {"/toml/not-utf-8", "\na = '\377'", "line 2: not valid TOML (it is not UTF-8)"},
};

static UwDocument *read_text(const char *text, GError **error)
{
    g_autoptr(GBytes) bytes = g_bytes_new(text, strlen(text));
    return uw_toml_read(bytes, error);
}

static void check_case(const void *data)
{
    const struct Case *c = data;
    uw_test_parse(uw_toml_read, c->text, c->expected);
}

static void test_spans_across_pieces(void)
{
    g_autoptr(GString) text = g_string_new("\357\273\277");
    for (int i = 0; i < 3000; i++)
        g_string_append_printf(text, "[[p]]\r\nn = '\303\251'\r\nv = { a = \"%d\" }\r\n", i);
    g_autoptr(UwDocument) document = read_text(text->str, NULL);
    const UwNode *packages = uw_node_get(document->root, "p");
    g_assert_cmpuint(packages->count, ==, 3000);
    UW_NODE_EACH (package, packages) {
        const UwNode *node = uw_node_at(package, "v", "a");
        g_assert_cmpmem(text->str + node->span.start, node->span.end - node->span.start, node->text,
                        strlen(node->text));
        g_assert_cmpuint(package->span.end, ==, node->span.end + 3);
    }
}

static void test_nesting_limit(void)
{
    for (const char *const *step = UW_STRV("a={", "a."); *step != NULL; step++) {
        g_autoptr(GString) text = g_string_new(NULL);
        for (int i = 0; i < 20000; i++)
            g_string_append(text, *step);
        g_autoptr(GError) error = NULL;
        g_assert_null(read_text(g_string_append(text, "a=1")->str, &error));
        g_assert_true(uw_error_is(error, UW_ERROR_LIMIT));
    }
}

static void test_damage(void)
{
    static const char bytes[] = "\"'\\[]{}.,=#\n\r a1";
    g_autoptr(GRand) random = uw_test_random();
    for (int round = 0; round < 5000; round++) {
        g_autoptr(GString) text = g_string_new(cases[round % G_N_ELEMENTS(cases)].text);
        for (int edit = 0; edit < 2; edit++)
            g_string_insert_c(text, g_rand_int_range(random, 0, (int)text->len + 1),
                              bytes[g_rand_int_range(random, 0, sizeof bytes - 1)]);
        g_string_truncate(text, (size_t)g_rand_int_range(random, 1, 3 * (int)text->len));
        g_autoptr(GError) error = NULL;
        g_autoptr(UwDocument) document = read_text(text->str, &error);
        g_assert_true(document != NULL ? error == NULL : g_str_has_prefix(error->message, "line "));
    }
}

int main(int argc, char **argv)
{
    uw_test_init(&argc, &argv);
    UW_TEST_ADD(cases, check_case);
    g_test_add_func("/toml/spans-across-pieces", test_spans_across_pieces);
    g_test_add_func("/toml/nesting-limit", test_nesting_limit);
    g_test_add_func("/toml/damage", test_damage);
    return g_test_run();
}
