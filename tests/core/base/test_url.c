#include "core/base/url.h"
#include "tests/support/test.h"

static const struct Case {
    const char *name, *url, *origin, *stripped, *authorization;
    bool loopback;
} cases[] = {
    {"/url/plain", "https://a.example/b%2fc", "https://a.example:443", "https://a.example/b%2fc"},
    {"/url/capitals", "HTTP://A.Example:81", "http://a.example:81", "HTTP://A.Example:81"},
    {"/url/login", "https://u:p%40@a.example/b", "https://a.example:443", "https://a.example/b",
     "Basic dTpwQA=="},
    {"/url/token-alone", "https://t@a.example/", "https://a.example:443", "https://a.example/",
     "Basic dDo="},
    {"/url/undecodable-login", "https://t%0A@a.example/", "https://a.example:443",
     "https://a.example/"},
    {"/url/host-as-user", "http://127.0.0.1@a.example/", "http://a.example:80", "http://a.example/",
     "Basic MTI3LjAuMC4xOg=="},
    {"/url/address-as-label", "http://127.0.0.1.example", "http://127.0.0.1.example:80",
     "http://127.0.0.1.example"},
    {"/url/loopback", "http://127.0.0.2:9", "http://127.0.0.2:9", "http://127.0.0.2:9", NULL, true},
    {"/url/loopback-six", "http://[::1]", "http://[::1]:80", "http://[::1]", NULL, true},
    {"/url/other-scheme", "file:///a"},
    {"/url/no-scheme", "a.example/b"},
    {"/url/line-break", "https://a.example/\r\nb"},
    {"/url/empty", ""},
    {"/url/null"},
};

static void check_case(const void *data)
{
    const struct Case *c = data;
    g_autofree char *origin = uw_url_origin(c->url);
    g_autofree char *authorization = NULL;
    g_autofree char *stripped = uw_url_strip_credentials(c->url, &authorization);
    g_assert_cmpstr(origin, ==, c->origin);
    g_assert_cmpstr(stripped, ==, c->stripped);
    g_assert_cmpstr(authorization, ==, c->authorization);
    g_assert_cmpint(uw_url_is_loopback(c->url), ==, c->loopback);
}

static const struct Below {
    const char *name, *url;
    bool below;
} belows[] = {
    {"/url/below/itself", "https://A.example:443/team/", true},
    {"/url/below/deeper", "https://a.example/team/@b%2fc", true},
    {"/url/below/longer-name", "https://a.example/teams", false},
    {"/url/below/dots", "https://a.example/team/../other", false},
    {"/url/below/encoded-dots", "https://a.example/team/%2e%2E/other", false},
    {"/url/below/encoded-slash", "https://a.example/team/..%2fother", false},
    {"/url/below/other-scheme", "http://a.example:443/team", false},
    {"/url/below/other-port", "https://a.example:444/team", false},
    {"/url/below/other-host", "https://a.example.b.example/team", false},
};

static void check_below(const void *data)
{
    const struct Below *c = data;
    g_assert_cmpint(uw_url_is_below("https://a.example/team", c->url), ==, c->below);
}

static const struct Link {
    const char *name, *link, *expected;
} links[] = {
    {"/url/resolve/sibling", "d", "https://a.example/b/d"},
    {"/url/resolve/up", "../d#e", "https://a.example/d#e"},
    {"/url/resolve/top", "/d", "https://a.example/d"},
    {"/url/resolve/query", "?page=2", "https://a.example/b/c?page=2"},
    {"/url/resolve/other-host", "//d.example/e", "https://d.example/e"},
    {"/url/resolve/other-scheme", "file:///d"},
};

static void check_link(const void *data)
{
    const struct Link *c = data;
    g_autofree char *url = uw_url_resolve("https://a.example/b/c?page=1", c->link);
    g_assert_cmpstr(url, ==, c->expected);
}

static void test_join_has_one_slash(void)
{
    for (int slashes = 0; slashes < 4; slashes++) {
        g_autofree char *url = uw_url_join(slashes & 1 ? "http://a.example/" : "http://a.example",
                                           slashes & 2 ? "/b" : "b");
        g_assert_cmpstr(url, ==, "http://a.example/b");
    }
}

int main(int argc, char **argv)
{
    uw_test_init(&argc, &argv);
    UW_TEST_ADD(cases, check_case);
    UW_TEST_ADD(belows, check_below);
    UW_TEST_ADD(links, check_link);
    g_test_add_func("/url/join-has-one-slash", test_join_has_one_slash);
    return g_test_run();
}
