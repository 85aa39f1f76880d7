#include "core/base/text.h"
#include "ecosystems/npm/registry.h"
#include "tests/support/documents.h"
#include "tests/support/test.h"

#define JSON(...) #__VA_ARGS__

static UwPackage *digest(GBytes *body, GError **error)
{
    g_autoptr(GBytes) packed = uw_npm_releases_digest.run(&(UwReply){.body = body}, error);
    if (packed == NULL)
        return NULL;
    UwPackage *package = uw_package_new();
    g_assert_true(uw_package_unpack(package, packed, NULL));
    return package;
}

/* clang-format off */
static const char document[] = JSON({
    "readme": "\"versions\": {",
    "dist-tags": {"latest": "1.0.0", "next": "2.0.0", "gone": "3.0.0"},
    "repository": {"url": "git+https://git.example/a.git"},
    "time": {"created": "x", "1.0.0": "2024-02-29T00:00:00.000Z", "3.0.0": "2024-03-01T00:00:00Z"},
    "versions": {
        "1.0.0": {"engines": {"node": ">=18"}, "deprecated": "",
                  "peerDependencies": {"b": "^1 || ^2", "@s/c": "", "no name": "1"},
                  "dist": {"tarball": "https://npm.example/a.tgz", "integrity": "sha1-A sha512-B"}},
        "2.0.0": {"engines": ["node"], "deprecated": true,
                  "dist": {"shasum": "da39a3ee5e6b4b0d3255bfef95601890afd80709"}},
        "nonsense": {}}});
/* clang-format on */

static void test_fields(void)
{
    g_autoptr(GBytes) body = uw_text_bytes(document);
    g_autoptr(UwPackage) package = digest(body, NULL);
    g_assert_cmpstr(package->latest, ==, "1.0.0");
    g_assert_cmpstr(package->repository, ==, "https://git.example/a.git");
    g_assert_cmpuint(package->releases->len, ==, 2);
    const UwRelease *first = uw_package_at(package, 0);
    g_assert_cmpint(first->published, ==, 1709164800);
    g_assert_null(first->withdrawn);
    g_assert_cmpstr(first->runtime, ==, ">=18");
    g_assert_cmpstr(first->peers, ==, "b ^1 || ^2\n@s/c *");
    g_assert_cmpstr(first->archive, ==, "https://npm.example/a.tgz");
    g_assert_cmpstr(first->integrity, ==, "sha512-B");
    const UwRelease *second = uw_package_at(package, 1);
    g_assert_true(uw_package_tagged(package, "next") == second);
    g_assert_null(uw_package_tagged(package, "nex"));
    g_assert_null(uw_package_tagged(package, "gone"));
    g_assert_cmpint(second->published, ==, 0);
    g_assert_cmpstr(second->withdrawn, ==, "deprecated: no reason given");
    g_assert_null(second->runtime);
    g_assert_cmpstr(second->integrity, ==, "sha1-2jmj7l5rSw0yVb/vlWAYkK/YBwk=");
}

static const struct Deprecation {
    const char *name, *message, *successor;
} deprecations[] = {
    {"/successor/renamed", "This package has been renamed to @s/b.", "@s/b"},
    {"/successor/quoted", "Please switch to `b.js` soon", "b.js"},
    {"/successor/instead", "Use b-c instead", "b-c"},
    {"/successor/a-version", "Use v2 instead"},
    {"/successor/a-warning", "Do not use this. It leaks memory."},
    {"/successor/a-built-in", "Use Array.prototype.flat() instead"},
};

/* Without a successor, a deprecated `latest` above a sound release is only a bad release. */
static void check_deprecation(const void *data)
{
    const struct Deprecation *c = data;
    g_autofree char *text =
        g_strdup_printf("{\"dist-tags\": {\"latest\": \"2.0.0\"},"
                        " \"versions\": {\"1.0.0\": {}, \"2.0.0\": {\"deprecated\": \"%s\"}}}",
                        c->message);
    g_autoptr(GBytes) body = uw_text_bytes(text);
    g_autoptr(UwPackage) package = digest(body, NULL);
    g_assert_cmpstr(package->successor, ==, c->successor);
    g_assert_cmpstr(package->deprecated, ==, c->successor != NULL ? c->message : NULL);
}

static const struct Refusal {
    const char *name, *text;
    UwErrorCode code;
} refusals[] = {
    {"/refuses/web-page", "<html>", UW_ERROR_MALFORMED},
    {"/refuses/error-object", "{\"error\": \"busy\"}", UW_ERROR_MALFORMED},
    {"/refuses/list-of-versions", "{\"versions\": [\"1.0.0\"]}", UW_ERROR_MALFORMED},
    {"/refuses/cut-off", "{\"versions\": {\"1.0.0\": {}}, \"readme\": \"a", UW_ERROR_MALFORMED},
    {"/refuses/unpublished", "{\"time\": {\"unpublished\": {}}}", UW_ERROR_MISSING},
};

static void check_refusal(const void *data)
{
    const struct Refusal *c = data;
    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) body = uw_text_bytes(c->text);
    g_assert_null(digest(body, &error));
    g_assert_error(error, UW_ERROR, (int)c->code);
}

static void test_damage_never_gives_an_empty_list(void)
{
    g_autoptr(GRand) random = uw_test_random();
    for (int round = 0; round < 3000; round++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(GBytes) body = uw_test_damage(random, document, "\"\\{}[],:1");
        g_autoptr(UwPackage) package = digest(body, &error);
        g_assert_true(package != NULL ? package->releases->len > 0 : error != NULL);
    }
}

int main(int argc, char **argv)
{
    uw_test_init(&argc, &argv);
    g_test_add_func("/fields", test_fields);
    UW_TEST_ADD(deprecations, check_deprecation);
    UW_TEST_ADD(refusals, check_refusal);
    g_test_add_func("/damage", test_damage_never_gives_an_empty_list);
    return g_test_run();
}
