#include "core/base/text.h"
#include "core/sandbox/gate.h"
#include "tests/support/test.h"

#define GATE "http://127.0.0.1:31281"

static GPtrArray *open_gates(void)
{
    g_autoptr(GPtrArray) taken = uw_strings_new();
    uw_strings_add_once(taken, "http://127.0.0.1:31280/simple");
    GPtrArray *gates = uw_gates_new();
    uw_gates_add(gates, "https://corp.example/a", "wide", NULL, taken);
    uw_gates_add(gates, "https://CORP.example:443/a/b", "narrow", NULL, taken);
    return gates;
}

static const struct Row {
    const char *name, *given, *wanted;
} paths[] =
    {
        {"/credential/below", "/a/x?y=%2F..", "wide"},
        {"/credential/narrowest", "/a/b/x%2B1", "narrow"},
        {"/credential/not-a-sibling", "/ab/x"},
        {"/credential/not-above", "/a/../x"},
        {"/credential/not-encoded-twice", "/a/%252e%252e/x"},
        {"/credential/not-by-backslash", "/a/..%5Cx"},
},
  links[] = {
      {"/link/html", "<a href=\"https://me:pw@corp.example:443/f\">", "<a href=\"" GATE "/f\">"},
      {"/link/json", "\"https:\\/\\/corp.example\\/f\"", "\"" GATE "\\/f\""},
      {"/link/another-host", "https://me:pw@corp.example.example/f",
       "https://corp.example.example/f"},
      {"/link/another-port", "https://corp.example:8/f", "https://corp.example:8/f"},
};

static void check_path(const void *data)
{
    const struct Row *row = data;
    g_autoptr(GPtrArray) gates = open_gates();
    g_assert_cmpuint(gates->len, ==, 1);
    g_assert_cmpstr(uw_gate_credential(gates->pdata[0], row->given), ==, row->wanted);
}

static void check_link(const void *data)
{
    const struct Row *row = data;
    g_autoptr(GPtrArray) gates = open_gates();
    g_autoptr(GBytes) page = uw_text_bytes(row->given);
    g_autoptr(GBytes) linked = uw_gates_relink(gates, page);
    g_autofree char *text = uw_text_dup(linked);
    g_assert_cmpstr(text, ==, row->wanted);
}

static void test_there_and_back(void)
{
    g_autoptr(GPtrArray) gates = open_gates();
    g_autofree char *inside = uw_gates_inward(gates, "https://me:pw@corp.example/a/f");
    g_assert_cmpstr(inside, ==, GATE "/a/f");
    g_autoptr(GBytes) lockfile = uw_text_bytes(inside);
    g_autoptr(GBytes) outside = uw_gates_outward(gates, lockfile);
    g_autofree char *text = uw_text_dup(outside);
    g_assert_cmpstr(text, ==, "https://corp.example/a/f");
}

int main(int argc, char **argv)
{
    uw_test_init(&argc, &argv);
    UW_TEST_ADD(paths, check_path);
    UW_TEST_ADD(links, check_link);
    g_test_add_func("/there-and-back", test_there_and_back);
    return g_test_run();
}
