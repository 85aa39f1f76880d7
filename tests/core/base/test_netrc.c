#include "core/base/netrc.h"
#include "core/base/url.h"
#include "tests/support/test.h"

static const struct Case {
    const char *name;
    const char *file;
    const char *login, *password; /* for https://a.example:8443/path; NULL for none */
} cases[] = {
    {"/netrc/one-line", "machine a.example login me password pw", "me", "pw"},
    {"/netrc/as-windows-saves-it",
     "\xEF\xBB\xBFmachine A.example\r\n\tlogin me\r\n\tpassword pw\r\n", "me", "pw"},
    {"/netrc/first-entry-wins",
     "machine b.example login b password b\nmachine a.example password 1 login me\n"
     "machine a.example login you password 2",
     "me", "1"},
    {"/netrc/own-port", "machine a.example:8443 login me password pw", "me", "pw"},
    {"/netrc/other-port", "machine a.example:443 login me password pw"},
    {"/netrc/quotes", "machine a.example login me password \"p \\\"w\"", "me", "p \"w"},
    {"/netrc/keyword-as-value", "machine a.example login default password #1", "default", "#1"},
    {"/netrc/default-is-not-used", "machine a.example\ndefault login me password pw"},
    {"/netrc/next-entry-is-not-used", "machine a.example\nmachine b.example login b password b"},
    {"/netrc/comment", "# machine a.example login me password pw"},
    {"/netrc/macro",
     "macdef init\nmachine a.example login x password x\n\nmachine a.example login me password pw",
     "me", "pw"},
    {"/netrc/cut-short", "machine a.example login me password"},
};

static void check_case(const void *data)
{
    const struct Case *c = data;
    g_autofree char *folder = uw_test_folder();
    g_autofree char *path = g_build_filename(folder, "netrc", NULL);
    g_assert_true(g_file_set_contents(path, c->file, -1, NULL));
    g_setenv("NETRC", path, true);
    g_autofree char *found = uw_netrc_authorization("https://a.example:8443/path");
    g_autofree char *expected =
        c->login != NULL ? uw_url_basic_authorization(c->login, c->password) : NULL;
    g_assert_cmpstr(found, ==, expected);
}

UW_TEST_MAIN(cases, check_case)
