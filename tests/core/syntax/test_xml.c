#include "core/syntax/xml.h"
#include "tests/support/test.h"

#include <string.h>

static const struct Case {
    const char *name, *xml;
    const char *text;   /* of <v>; NULL where reading fails */
    const char *stored; /* what its span covers, or part of the message */
} cases[] = {
    {"/xml/plain", "<p><v>1.0</v></p>", "1.0", "1.0"},
    {"/xml/blanks", "<p>\r\n<v a='>' >\r\n\t1.0\r\n</v ></p>", "1.0", "1.0"},
    {"/xml/mark", "\xef\xbb\xbf<?xml version='1.0'?><p><n>é</n><v>1.0</v></p>", "1.0", "1.0"},
    {"/xml/comments", "<p><v><!-- 0.9 --> 1.0 <!-- 2 --></v></p>", "1.0", "1.0"},
    {"/xml/section", "<p><v> <![CDATA[ 1<0 ]]> </v></p>", "1<0", "1<0"},
    {"/xml/split", "<p><v>1<!-- -->.0</v></p>", "1.0", ""},
    {"/xml/split-by-section", "<p><v>1<![CDATA[.0]]></v></p>", "1.0", ""},
    {"/xml/empty", "<p><v/></p>", "", ""},
    {"/xml/characters", "<p><v>&oslash;&amp;&#49;</v></p>", "ø&1", "&oslash;&amp;&#49;"},
    {"/xml/prefixes", "<m:p xmlns:m='m' xsi:x='y'><m:v>1</m:v></m:p>", "1", "1"},
    {"/xml/doctype", "<!DOCTYPE p SYSTEM 'absent.dtd'><p><v>1</v></p>", "1", "1"},
    {"/xml/entity", "<!DOCTYPE p [<!ENTITY e SYSTEM 'absent'>]><p>&e;</p>", NULL, "an entity"},
    {"/xml/undefined", "<!DOCTYPE p SYSTEM 'absent.dtd'><p>&e;</p>", NULL, "not defined"},
    {"/xml/unclosed", "<p>\n<v>1</p>", NULL, "line 2"},
    {"/xml/nothing", "", NULL, "line 1"},
    {"/xml/not-utf-8", "<p>\xe9</p>", NULL, "UTF-8"},
    {"/xml/unknown-encoding", "<?xml version='1.0' encoding='x-y'?><p/>", NULL, "x-y"},
};

static void check_case(const void *data)
{
    const struct Case *c = data;
    g_autoptr(GBytes) text = uw_text_bytes(c->xml);
    g_autoptr(GError) error = NULL;
    g_autoptr(UwDocument) document = uw_xml_read(text, &error);
    if (c->text == NULL) {
        g_assert_null(document);
        g_assert_nonnull(strstr(error->message, c->stored));
        return;
    }
    g_assert_no_error(error);
    const UwNode *node = uw_node_get(document->root, "v");
    g_assert_cmpstr(node->text, ==, c->text);
    g_assert_cmpmem(c->xml + node->span.start, node->span.end - node->span.start, c->stored,
                    strlen(c->stored));
}

static void test_attributes(void)
{
    g_autoptr(GBytes) text = uw_text_bytes("<p><v n='a&amp;b'>1</v><w/><v n='c'/></p>");
    g_autoptr(UwDocument) document = uw_xml_read(text, NULL);
    g_autoptr(GString) names = g_string_new(NULL);
    UW_XML_EACH (node, document->root, "v")
        g_string_append(names, uw_xml_get_text(node, "@n"));
    g_assert_cmpstr(names->str, ==, "a&bc");
}

/* Long enough to cross many of the parser's buffers. */
static void test_encodings(void)
{
    for (const char *const *name = UW_STRV("UTF-8", "ISO-8859-1", "windows-1252", "UTF-16");
         *name != NULL; name++) {
        g_autoptr(GString) xml = g_string_new(NULL);
        g_string_printf(xml, "<?xml version='1.0' encoding='%s'?><p>", *name);
        for (int i = 0; i < 2000; i++)
            g_string_append_printf(xml, "<n>Ångström</n>\r\n<v> <!-- é --> %d </v>", i);
        g_string_append(xml, "</p>");
        size_t length = 0;
        char *stored = g_convert(xml->str, -1, *name, "UTF-8", NULL, &length, NULL);
        g_autoptr(GBytes) text = g_bytes_new_take(stored, length);
        g_autoptr(UwDocument) document = uw_xml_read(text, NULL);
        g_assert_cmpstr(uw_xml_get_text(document->root, "n"), ==, "Ångström");
        UW_XML_EACH (node, document->root, "v") {
            g_autofree char *found =
                g_convert(stored + node->span.start, node->span.end - node->span.start, "UTF-8",
                          *name, NULL, NULL, NULL);
            g_assert_cmpstr(found, ==, node->text);
        }
    }
}

static void check_limit(const char *head, const char *before, const char *after)
{
    g_autoptr(GString) xml = g_string_new(head);
    for (int i = 0; i < 100000; i++)
        g_string_append_printf(xml, "%s%d%s", before, i, after);
    g_autoptr(GBytes) text = uw_text_bytes(xml->str);
    g_autoptr(GError) error = NULL;
    g_assert_null(uw_xml_read(text, &error));
    g_assert_error(error, UW_ERROR, UW_ERROR_LIMIT);
}

static void test_limits(void)
{
    check_limit("", "<a", ">");
    check_limit("<p", " a", "=''");
    check_limit("<p", " xmlns:a", "='x'");
}

int main(int argc, char **argv)
{
    uw_test_init(&argc, &argv);
    UW_TEST_ADD(cases, check_case);
    g_test_add_func("/xml/attributes", test_attributes);
    g_test_add_func("/xml/encodings", test_encodings);
    g_test_add_func("/xml/limits", test_limits);
    return g_test_run();
}
