#include "core/base/json.h"
#include "core/syntax/json.h"
#include "tests/support/documents.h"
#include "tests/support/test.h"

#include <string.h>

static const struct Case {
    const char *name, *text, *expected; /* the tree, or how the message starts */
} cases[] = {
    {"/json/scalars", "[1.10, -2e3, true, false, null, \"\"]", "[1.10,-2e3,true,false,null,<>]"},
    {"/json/bare-number", "12", "12"},
    {"/json/nested", "{\"a\": {\"b\": [[], {}]}, \"\": 1}", "{a:{b:[[],{}]},:1}"},
    {"/json/escapes", "{\"\\u0061\\/\": \"\\\"\\\\\\t\\u00e9\\ud83d\\ude00\"}", "{a/:<\"\\\té😀>}"},
    {"/json/mark-and-crlf", "\357\273\277{\r\n\t\"a\": 1\r\n}\r\n\r\n", "{a:1}"},
    {"/json/key-twice", "{\"a\": 1, \"a\": 2}", "{a:1,a:2}"},
    {"/json/latin-1-in-a-string", "[\"Jos\351\"]", "[<Jos\351>]"},
    {"/json/empty", "", "line 1: not valid JSON (it is empty)"},
    {"/json/only-a-mark", "\357\273\277", "line 1: not valid JSON"},
    {"/json/trailing-comma", "{\n\"a\": 1,\n}", "line 3: not valid JSON"},
    {"/json/missing-comma", "{\n\"a\": 1\n\"b\": 2\n}", "line 3: not valid JSON"},
    {"/json/comment", "{\n// a\n}", "line 2: not valid JSON"},
    {"/json/conflict-marker", "{\n<<<<<<< HEAD\n}", "line 2: not valid JSON"},
    {"/json/cut-off", "{\n\"a\": [1,\n2", "line 3: not valid JSON"},
    {"/json/second-document", "{}\n{}", "line 2: not valid JSON"},
    {"/json/open-string-after-the-end", "{}\n\"a", "line 2: not valid JSON"},
    {"/json/open-word-after-the-end", "{}\ntr", "line 2: not valid JSON"},
    {"/json/web-page", "<html></html>", "line 1: not valid JSON"},
};

static void check_case(const void *data)
{
    const struct Case *c = data;
    uw_test_parse(uw_json_read, c->text, c->expected);
}

static const UwJsonFilter x_filter[] = {{"x"}, {0}};
static const UwJsonFilter any_filter[] = {{"*", x_filter}, {0}};
static const UwJsonFilter sample_filter[] = {{"all"}, {"some", any_filter}, {0}};

static UwDocument *read_filtered(GBytes *text, GError **error)
{
    return uw_json_read_only(text, sample_filter, error);
}

static const struct Case filtered[] = {
    {"/json/filter/keeps-whole", "{\"al\": 1, \"all\": {\"b\": [2]}, \"allx\": {\"all\": 3}}",
     "{all:{b:[2]}}"},
    {"/json/filter/any-key", "{\"some\": {\"p\": {\"x\": 1, \"y\": [{\"x\": 2}]}, \"q\": 3}}",
     "{some:{p:{x:1},q:3}}"},
    {"/json/filter/through-lists", "[{\"no\": 1}, 2, [{\"all\": 3, \"no\": []}, 4]]",
     "[{},2,[{all:3},4]]"},
    {"/json/filter/escaped-key", "{\"\\u0061ll\": 1}", "{all:1}"},
    {"/json/filter/brackets-in-dropped-strings", "{\"no\": [\"]}\\\"\", \"\\\\\"], \"all\": 1}",
     "{all:1}"},
    {"/json/filter/cut-off-in-a-dropped-value", "{\"all\": 1, \"no\": [\"a", "line 1: "},
    {"/json/filter/trailing-comma", "{\"no\": 1,\n}", "line 2: "},
    {"/json/filter/conflict-in-a-dropped-value", "{\"a\": 1,\n\"b\": {\n<<<<<<< HEAD\n}}",
     "line 3: "},
    {"/json/filter/dropped-brackets-must-pair", "{\"no\": [}, \"all\": 1}", "line 1: "},
};

static void check_filtered(const void *data)
{
    const struct Case *c = data;
    uw_test_parse(read_filtered, c->text, c->expected);
}

static char *random_text(GRand *random)
{
    return uw_test_compose(random, UW_STRV("a", "\"", "\\", "é", "😀", "\n", "]", "}", "0123456789"),
                           8);
}

static json_t *random_value(GRand *random, int depth)
{
    static const char *const literals[] = {"null", "true", "false", "-12", "0.5"};
    int kind = g_rand_int_range(random, 0, depth > 0 ? 5 : 2);
    g_autofree char *text = random_text(random);
    if (kind == 0)
        return json_loads(literals[g_rand_int(random) % G_N_ELEMENTS(literals)], JSON_DECODE_ANY,
                          NULL);
    if (kind == 1)
        return json_string(text);
    json_t *container = kind == 2 ? json_array() : json_object();
    for (int count = g_rand_int_range(random, 0, 5); count > 0; count--) {
        const char *key = UW_STRV("all", "some", "x", "no", "", "al")[g_rand_int(random) % 6];
        if (kind == 2)
            json_array_append_new(container, random_value(random, depth - 1));
        else
            json_object_set_new(container, key, random_value(random, depth - 1));
    }
    return container;
}

/* What `filter` leaves of `value`. */
static json_t *apply(json_t *value, const UwJsonFilter *filter)
{
    if (filter == NULL || !(json_is_array(value) || json_is_object(value)))
        return json_incref(value);
    json_t *kept = json_is_array(value) ? json_array() : json_object();
    size_t index = 0;
    const char *key = NULL;
    json_t *item = NULL;
    json_array_foreach (value, index, item)
        json_array_append_new(kept, apply(item, filter));
    json_object_foreach (value, key, item)
        for (const UwJsonFilter *row = filter; row->key != NULL; row++)
            if (g_pattern_match_simple(row->key, key))
                json_object_set_new(kept, key, apply(item, row->inside));
    return kept;
}

static void check_against(const char *text, const UwNode *node, const json_t *value)
{
    size_t quote = node->kind == UW_NODE_STRING;
    g_autoptr(json_t) spanned =
        json_loadb(text + node->span.start - quote, node->span.end - node->span.start + 2 * quote,
                   JSON_DECODE_ANY, NULL);
    g_assert_cmpint(json_typeof(spanned), ==, json_typeof(value));
    g_assert_true(node->text == NULL || json_equal(spanned, value));
    g_assert_cmpstr(quote ? node->text : NULL, ==, json_string_value(value));
    g_assert_cmpuint(node->count, ==, json_array_size(value) + json_object_size(value));
    size_t index = 0;
    UW_NODE_EACH (child, node)
        check_against(text, child,
                      child->key != NULL ? json_object_get(value, child->key)
                                         : json_array_get(value, index++));
}

static void test_values_and_spans_agree_with_jansson(void)
{
    static const size_t styles[] = {JSON_COMPACT, JSON_INDENT(2), JSON_ENSURE_ASCII};
    g_autoptr(GRand) random = uw_test_random();
    for (int round = 0; round < 1000; round++) {
        g_autoptr(json_t) value = random_value(random, 4);
        g_autofree char *dumped = json_dumps(value, JSON_ENCODE_ANY | styles[round % 3]);
        g_autofree char *text = g_strconcat(round % 2 ? "\357\273\277" : "", dumped, NULL);
        g_autoptr(GBytes) bytes = uw_text_bytes(text);
        g_autoptr(UwDocument) document = uw_json_read(bytes, NULL);
        check_against(text, document->root, value);
        g_autoptr(UwDocument) part = read_filtered(bytes, NULL);
        g_autoptr(json_t) kept = apply(value, sample_filter);
        check_against(text, part->root, kept);
    }
}

static void test_nesting_limit(void)
{
    g_autofree char *open = g_strnfill(UW_NESTING_LIMIT, '[');
    g_autofree char *close = g_strnfill(UW_NESTING_LIMIT, ']');
    g_autofree char *deepest = g_strconcat(open, close, NULL);
    g_autofree char *deeper = g_strconcat("{\"no\": ", deepest, "}", NULL);
    uw_test_parse(uw_json_read, deepest, deepest);
    uw_test_parse(uw_json_read, deeper, "line 1: nested more than 200 deep");
    uw_test_parse(read_filtered, deeper, "line 1: nested more than 200 deep");
}

static void test_utf_16_is_named(void)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) text = g_bytes_new("\377\376{\0}\0", 6);
    g_assert_null(uw_json_read(text, &error));
    g_assert_nonnull(strstr(uw_error_hint(error), "UTF-16"));
}

static void test_damage(void)
{
    static const char bytes[] = "\"\\[]{},:\n u1-";
    g_autoptr(GRand) random = uw_test_random();
    for (size_t round = 0; round < 5000; round++) {
        uw_test_parse_damaged(uw_json_read, random, cases[round % G_N_ELEMENTS(cases)].text, bytes);
        uw_test_parse_damaged(read_filtered, random, filtered[round % G_N_ELEMENTS(filtered)].text,
                              bytes);
    }
}

int main(int argc, char **argv)
{
    uw_test_init(&argc, &argv);
    UW_TEST_ADD(cases, check_case);
    UW_TEST_ADD(filtered, check_filtered);
    g_test_add_func("/json/agrees-with-jansson", test_values_and_spans_agree_with_jansson);
    g_test_add_func("/json/nesting-limit", test_nesting_limit);
    g_test_add_func("/json/utf-16-is-named", test_utf_16_is_named);
    g_test_add_func("/json/damage", test_damage);
    return g_test_run();
}
