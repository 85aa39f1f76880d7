#include "ecosystems/cargo/registry.h"
#include "tests/support/test.h"

static const struct Archive {
    const char *name, *downloads, *expected;
} archives[] = {
    {"/archive/plain", "https://dl.example/v1", "https://dl.example/v1/Argz/1.2.3/download"},
    {"/archive/final-slash", "https://dl.example/", "https://dl.example/Argz/1.2.3/download"},
    {"/archive/markers", "https://dl.example/{prefix}/{lowerprefix}/{crate}-{version}.crate",
     "https://dl.example/Ar/gz/ar/gz/Argz-1.2.3.crate"},
    {"/archive/checksum", "https://dl.example/{sha256-checksum}", "https://dl.example/00ff10"},
};

static void check_archive(const void *data)
{
    const struct Archive *c = data;
    g_autoptr(UwPackage) package = uw_package_new();
    UwRelease *release = uw_package_add(package, "1.2.3");
    release->integrity = "sha256-AP8Q";
    g_autoptr(GBytes) downloads = uw_text_bytes(c->downloads);
    uw_cargo_set_archives(package, downloads, "Argz");
    g_assert_cmpstr(release->archive, ==, c->expected);
}

/* `made` is the folder that a stand-in for `cargo` leaves in its home. */
static const struct Default {
    const char *name, *made, *expected;
} defaults[] = {
    {"/default/sparse", "registry/index/my-index.example-0123abcd", "https://my-index.example"},
    {"/default/git", "registry/index/git.example-0123abcd/.git"},
    {"/default/none", "registry"},
};

static void check_default(const void *data)
{
    const struct Default *c = data;
    g_autofree char *folder = uw_test_folder();
    g_autofree char *program = g_build_filename(folder, "cargo", NULL);
    g_autofree char *script =
        g_strdup_printf("#!/bin/sh\n/bin/mkdir -p \"$CARGO_HOME/%s\"\n", c->made);
    g_assert_true(
        g_file_set_contents_full(program, script, -1, G_FILE_SET_CONTENTS_NONE, 0700, NULL));
    g_setenv("PATH", folder, true);
    g_autoptr(GError) error = NULL;
    g_autofree char *url = uw_cargo_registry.default_url(&error);
    g_assert_cmpstr(url, ==, c->expected);
    g_assert_true(url != NULL || uw_error_is(error, UW_ERROR_UNSUPPORTED));
}

int main(int argc, char **argv)
{
    uw_test_init(&argc, &argv);
    UW_TEST_ADD(archives, check_archive);
    UW_TEST_ADD(defaults, check_default);
    return g_test_run();
}
