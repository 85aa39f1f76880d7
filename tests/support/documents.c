#include "tests/support/documents.h"

#include <string.h>

static void show(GString *out, const UwNode *node)
{
    if (node->key != NULL)
        g_string_append_printf(out, "%s:", node->key);
    if (node->kind != UW_NODE_MAP && node->kind != UW_NODE_LIST) {
        g_string_append_printf(out, node->kind == UW_NODE_STRING ? "<%s>" : "%s",
                               node->text != NULL ? node->text : "null");
        return;
    }
    g_string_append_c(out, node->kind == UW_NODE_MAP ? '{' : '[');
    UW_NODE_EACH (child, node) {
        show(out, child);
        g_string_append(out, child->next != NULL ? "," : "");
    }
    g_string_append_c(out, node->kind == UW_NODE_MAP ? '}' : ']');
}

char *uw_test_show_node(const UwNode *node)
{
    GString *out = g_string_new(NULL);
    show(out, node);
    return g_string_free(out, false);
}

void uw_test_parse(UwTestParser parse, const char *text, const char *expected)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) bytes = uw_text_bytes(text);
    g_autoptr(UwDocument) document = parse(bytes, &error);
    g_autofree char *shown = document != NULL ? uw_test_show_node(document->root)
                                              : g_strndup(error->message, strlen(expected));
    g_assert_cmpstr(shown, ==, expected);
}

GBytes *uw_test_damage(GRand *random, const char *text, const char *bytes)
{
    g_autoptr(GString) out = g_string_new(text);
    for (int edits = g_rand_int_range(random, 1, 4); edits > 0; edits--) {
        int at = g_rand_int_range(random, 0, (int)out->len + 1);
        int run = g_rand_int_range(random, 1, 9);
        if (g_rand_boolean(random))
            g_string_insert_c(out, at, bytes[g_rand_int_range(random, 0, (int)strlen(bytes))]);
        else
            g_string_erase(out, at, MIN(run, (int)out->len - at));
    }
    g_string_truncate(out, (size_t)g_rand_int_range(random, 0, 5 * (int)out->len + 1));
    return g_bytes_new(out->str, out->len);
}

static void check_spans(const UwNode *node, size_t size)
{
    g_assert_cmpuint(node->span.start, <=, node->span.end);
    g_assert_cmpuint(node->span.end, <=, size);
    UW_NODE_EACH (child, node)
        check_spans(child, size);
}

void uw_test_parse_damaged(UwTestParser parse, GRand *random, const char *text, const char *bytes)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) damaged = uw_test_damage(random, text, bytes);
    g_autoptr(UwDocument) document = parse(damaged, &error);
    if (document != NULL)
        check_spans(document->root, g_bytes_get_size(damaged));
    g_assert_true(document != NULL ? error == NULL : g_str_has_prefix(error->message, "line "));
}

char *uw_test_compose(GRand *random, const char *const *pieces, int most)
{
    GString *out = g_string_new(NULL);
    int choices = (int)g_strv_length((char **)pieces);
    for (int count = g_rand_int_range(random, 0, most + 1); count > 0; count--)
        g_string_append(out, pieces[g_rand_int_range(random, 0, choices)]);
    return g_string_free(out, false);
}
