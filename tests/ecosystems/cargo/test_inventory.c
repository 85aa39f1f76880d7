#include "notice/inventory.h"
#include "tests/support/test.h"

#include <string.h>

extern const UwEcosystem uw_ecosystem_cargo;

#define PACKAGE(name) "[package]\nname = '" name "'\n"
#define APP PACKAGE("app") "[dependencies]\n"
#define LOCAL(name, needs) \
    "[[package]]\nname = '" name "'\nversion = '0.1.0'\ndependencies = [" needs "]\n"
#define FROM(name, version, source) \
    "[[package]]\nname = '" name "'\nversion = '" version "'\nsource = '" source "'\n"
/* The default registry's name and index are told by their shape. */
#define DEFAULT_NAME "crates-xx"
#define LOCKED(name, version) \
    FROM(name, version, "registry+https://github.com/rust-lang/example-index")

/* A line of `expected` is "MANIFEST SECTION [ALIAS=]NAME[@VERSION] [RANGE] [ORIGIN or URL]". */
static const struct Case {
    const char *name;
    const char *const *files;
    const char *expected, *gap;
} cases[] = {
    {"/inventory/forms",
     UW_STRV("Cargo.toml",
             APP "a = '1'\nb = { version = \"=2.0.1\" }\nc.version = '3'\n"
                 "new = { package = 'old', version = '4' }\n[dev-dependencies.d]\nversion = '5'\n"
                 "[target.'cfg(unix)'.build-dependencies]\ne = '6'\n"),
     "Cargo.toml dependencies a 1\nCargo.toml dependencies b@2.0.1 =2.0.1\nCargo.toml dependencies "
     "c 3\n"
     "Cargo.toml dependencies new=old 4\nCargo.toml dev d 5\nCargo.toml build e 6\n"},
    {"/inventory/mark-and-crlf",
     UW_STRV("Cargo.toml", "\xEF\xBB\xBF[package]\r\n[dependencies]\r\n\ta = '1' # é\r\nb = '2'"),
     "Cargo.toml dependencies a 1\nCargo.toml dependencies b 2\n"},
    {"/inventory/path-and-git",
     UW_STRV("Cargo.toml",
             APP "a = { path = '../a', version = '1' }\nb = { git = 'https://git.example/b' }\n"),
     "Cargo.toml dependencies a 1 path\nCargo.toml dependencies b git\n"},
    {"/inventory/several-locked-versions",
     UW_STRV("Cargo.toml", APP "a = '>=1'\n", "Cargo.lock",
             LOCAL("app", "'a 1.2.0'") LOCKED("a", "1.2.0") LOCKED("a", "2.0.0")),
     "Cargo.toml dependencies a@1.2.0 >=1\nCargo.lock - a@2.0.0\n"},
    {"/inventory/one-name-in-two-registries",
     UW_STRV("Cargo.toml",
             APP "a = '1'\nours = { package = 'a', version = '1', registry = 'ours' }\n",
             "Cargo.lock",
             LOCAL("app", "'a 1.0.0', 'a 1.5.0'") LOCKED("a", "1.0.0")
                 FROM("a", "1.5.0", "sparse+https://ours.example/")),
     "Cargo.toml dependencies a@1.0.0 1\nCargo.toml dependencies ours=a@1.5.0 1 "
     "https://ours.example/\n"},
    {"/inventory/workspace",
     UW_STRV("Cargo.toml",
             "[workspace]\nmembers = ['m/*']\n[workspace.dependencies]\na = '1'\nspare = '2'\n",
             "m/x/Cargo.toml", PACKAGE("x") "[dependencies]\na.workspace = true\ny.path = '../y'\n",
             "m/y/Cargo.toml", PACKAGE("y") "[dev-dependencies]\na = { workspace = true }\n",
             "Cargo.lock", LOCAL("x", "'a', 'y'") LOCAL("y", "'a'") LOCKED("a", "1.1.0")),
     "m/x/Cargo.toml dependencies a@1.1.0 1\nm/x/Cargo.toml dependencies y@0.1.0 workspace\n"
     "m/y/Cargo.toml dev a@1.1.0 1\nCargo.toml workspace spare 2\n"},
    {"/inventory/excluded-and-unlisted-stand-alone",
     UW_STRV("Cargo.toml", APP "a = '1'\n[workspace]\nmembers = ['m/*']\nexclude = ['m/x']\n",
             "m/x/Cargo.toml", PACKAGE("x") "[dependencies]\na = '1'\n", "fixture/Cargo.toml",
             PACKAGE("y") "[dependencies]\na = '2'\n", "Cargo.lock",
             LOCAL("app", "'a'") LOCKED("a", "1.1.0")),
     "Cargo.toml dependencies a@1.1.0 1\nfixture/Cargo.toml dependencies a 2\nm/x/Cargo.toml "
     "dependencies a 1\n"},
    {"/inventory/patched",
     UW_STRV("Cargo.toml",
             APP "a = '1'\n[patch." DEFAULT_NAME "]\na.git = 'https://git.example/a'\n",
             "Cargo.lock", LOCAL("app", "'a'") FROM("a", "1.0.0", "git+https://git.example/a#abc")),
     "Cargo.toml dependencies a@1.0.0 1 git\nCargo.toml patch a@1.0.0 git\n"},
    {"/inventory/patched-without-lockfile",
     UW_STRV("Cargo.toml", APP "a = '1'\n[patch." DEFAULT_NAME "]\na.path = 'a'\n"),
     "Cargo.toml dependencies a 1 path\nCargo.toml patch a path\n"},
    {"/inventory/vendored",
     UW_STRV("Cargo.toml", APP "a = '1'\n", "v/a/Cargo.toml", APP "b = '1'\n",
             "v/a/.cargo-checksum.json", "{}", ".cargo/config.toml",
             "[source." DEFAULT_NAME "]\nreplace-with = 'v'\n[source.v]\ndirectory = 'v'\n"),
     "Cargo.toml dependencies a 1\n"},
    {"/inventory/nearest-settings-win",
     UW_STRV("x/Cargo.toml", APP "a = '1'\n", ".cargo/config.toml",
             "[source." DEFAULT_NAME
             "]\nreplace-with = 'm'\n[registries.m]\nindex = 'sparse+https://far.example/'\n",
             "x/.cargo/config", "[registries.m]\nindex = 'sparse+https://near.example/'\n"),
     "x/Cargo.toml dependencies a 1 https://near.example/\n"},

    {"/gap/broken-manifest", UW_STRV("a/Cargo.toml", "[package", "b/Cargo.toml", APP "a = '1'\n"),
     "b/Cargo.toml dependencies a 1\n", "a/Cargo.toml: *"},
    {"/gap/empty-manifest", UW_STRV("Cargo.toml", ""), "", "Cargo.toml: has neither*"},
    {"/gap/bad-requirement", UW_STRV("Cargo.toml", APP "a = 'latest'\nb = '1'\n"),
     "Cargo.toml dependencies b 1\n", "Cargo.toml: *`a`*cannot read*"},
    {"/gap/number-for-requirement", UW_STRV("Cargo.toml", APP "a = 1.2\n"), "",
     "Cargo.toml: *`a`*"},
    {"/gap/nothing-to-inherit", UW_STRV("Cargo.toml", APP "a.workspace = true\n"), "",
     "Cargo.toml: `a` is inherited*"},
    {"/gap/absent-member", UW_STRV("Cargo.toml", "[workspace]\nmembers = ['gone']\n"), "",
     "Cargo.toml: the member `gone`*"},
    {"/gap/unknown-registry",
     UW_STRV("Cargo.toml", APP "a = { version = '1', registry = 'ours' }\n"),
     "Cargo.toml dependencies a 1 \n", "Cargo.toml: *registry `ours`*"},
    {"/gap/replacement-cycle",
     UW_STRV("Cargo.toml", APP "a = '1'\n", ".cargo/config.toml",
             "[source." DEFAULT_NAME "]\nreplace-with = 'm'\n[source.m]\nreplace-with = 'm'\n"),
     "Cargo.toml dependencies a 1 \n", ".cargo/config.toml: *cycle*"},
    {"/gap/stale-lockfile",
     UW_STRV("Cargo.toml", APP "a = '2'\n", "Cargo.lock", LOCAL("app", "'a'") LOCKED("a", "1.0.0")),
     "Cargo.toml dependencies a 2\nCargo.lock - a@1.0.0\n", "Cargo.lock: locks no version of `a`*"},
    {"/gap/lockfile-cut-short",
     UW_STRV("Cargo.toml", APP "a = '1'\n", "Cargo.lock",
             LOCAL("app", "'a'") LOCKED("a", "1.0.0") "dependencies = ['b']\n"),
     "Cargo.toml dependencies a@1.0.0 1\n", "Cargo.lock: `a` needs `b`*"},
    {"/gap/future-lockfile", UW_STRV("Cargo.toml", APP "a = '1'\n", "Cargo.lock", "version = 9\n"),
     "Cargo.toml dependencies a 1\n", "Cargo.lock: *version 9*"},
};

static void describe(GString *out, UwTree *tree, const UwDependency *dependency)
{
    g_string_append_printf(out, "%s %s ", dependency->manifest,
                           dependency->direct ? dependency->section : "-");
    if (dependency->alias != NULL)
        g_string_append_printf(out, "%s=", dependency->alias);
    g_string_append(out, dependency->name);
    if (dependency->version != NULL)
        g_string_append_printf(out, "@%s", dependency->version);
    if (dependency->range != NULL) {
        g_autofree char *text = uw_test_read(tree, dependency->place.path);
        UwSpan span = dependency->place.span;
        g_assert_cmpmem(text + span.start, span.end - span.start, dependency->range,
                        strlen(dependency->range));
        g_string_append_printf(out, " %s", dependency->range);
    }
    const char *from = dependency->origin != UW_ORIGIN_REGISTRY
                           ? uw_origin_name(dependency->origin)
                           : ((const UwSource *)dependency->sources->pdata[0])->url;
    if (from != NULL)
        g_string_append_printf(out, " %s", from);
    g_string_append_c(out, '\n');
}

static char *summarise(UwContext *context, UwTree *tree, UwGaps *gaps)
{
    g_autoptr(UwConfig) config = uw_config_read(NULL, NULL);
    g_autoptr(UwInventory) inventory =
        uw_inventory_read(context, tree, config, &uw_ecosystem_cargo, gaps);
    GString *out = g_string_new(NULL);
    UW_EACH (const UwDependency, dependency, inventory->dependencies)
        describe(out, tree, dependency);
    return g_string_free(out, false);
}

static void check_case(const void *data)
{
    const struct Case *c = data;
    g_autoptr(UwContext) context = uw_test_context();
    g_autoptr(UwTree) tree = uw_test_tree_of(c->files);
    g_autoptr(UwGaps) gaps = uw_gaps_new();
    g_autofree char *summary = summarise(context, tree, gaps);
    g_assert_cmpstr(summary, ==, c->expected);
    UW_EACH (const UwRemark, gap, gaps->gaps) {
        g_autofree char *said = g_strconcat(gap->source, ": ", gap->reason, NULL);
        if (c->gap == NULL || !g_pattern_match_simple(c->gap, said))
            g_assert_cmpstr(said, ==, c->gap);
    }
    g_assert_cmpuint(gaps->gaps->len, ==, c->gap != NULL);
}

/* Valid TOML with any kind of value under Cargo's keys: nothing crashes, and spans stay true. */
static void test_any_shape(void)
{
    static const char *const keys[] = {
        "package",  "workspace",  "dependencies", "target", "patch",      "replace",
        "members",  "exclude",    "version",      "path",   "name",       "source",
        "registry", "registries", "replace-with", "root",   DEFAULT_NAME,
    };
    static const char *const values[] = {
        "'1'",
        "'m'",
        "'..'",
        "true",
        "3",
        "[]",
        "['m']",
        "[{}]",
        "[['1']]",
        "{}",
        "[{name = 'm', version = '1.0.0', dependencies = [1, {}]}]"};
    g_autoptr(GRand) random = uw_test_random();
    g_autoptr(UwContext) context = uw_test_context();
    for (int turn = 0; turn < 600; turn++) {
        g_autoptr(UwTree) tree = uw_tree_new(NULL);
        const char *const *paths =
            UW_STRV("Cargo.toml", "m/Cargo.toml", "Cargo.lock", ".cargo/config");
        for (const char *const *path = paths; *path != NULL; path++) {
            GString *text = g_string_new(NULL);
            for (size_t top = 0; top < G_N_ELEMENTS(keys); top++) {
                g_string_append(text, keys[top]);
                for (int depth = g_rand_int_range(random, 0, 4); depth > 0; depth--)
                    g_string_append_printf(text, ".%s",
                                           keys[g_rand_int_range(random, 0, G_N_ELEMENTS(keys))]);
                g_string_append_printf(text, " = %s\n",
                                       values[g_rand_int_range(random, 0, G_N_ELEMENTS(values))]);
            }
            g_autoptr(GBytes) bytes = g_string_free_to_bytes(text);
            uw_tree_put(tree, *path, bytes);
        }
        g_autoptr(UwGaps) gaps = uw_gaps_new();
        g_free(summarise(context, tree, gaps));
    }
}

int main(int argc, char **argv)
{
    uw_test_init(&argc, &argv);
    g_unsetenv("CARGO_HOME");
    UW_TEST_ADD(cases, check_case);
    g_test_add_func("/property/any-shape", test_any_shape);
    return g_test_run();
}
