#include "ecosystems/rubygems/toolchain.h"

#include "core/base/process.h"
#include "core/sandbox/system.h"
#include "ecosystems/rubygems/version.h"

#include <stdlib.h>

#define BUNDLE_PROGRAM "/upwright/bundler/bundle"
#define BUNDLE_SOURCE                                                                              \
    "#!/usr/bin/env ruby\nload Gem.activate_bin_path('bundler', 'bundle', ENV['BUNDLER_VERSION'] " \
    "|| '>= 0')\n"

/* Prints a line for each Fact. */
static const char question[] =
    "all = Gem::Specification.find_all_by_name('bundler');"
    "one = all.find { |it| it.version.to_s == ARGV[0] } || all.max_by(&:version);"
    "puts RUBY_VERSION, Gem.ruby, RbConfig::CONFIG['prefix'];"
    "puts one.version, one.full_gem_path, one.loaded_from, one.base_dir if one";

typedef enum {
    RUBY_VERSION,
    RUBY_PROGRAM,
    RUBY_PREFIX,
    BUNDLER_VERSION,
    BUNDLER_GEM,
    BUNDLER_SPECIFICATION,
    BUNDLER_STORE,
    FACTS,
} Fact;

/* "3.2" is any 3.2.x. */
static bool is_release_of(const char *version, const char *wanted)
{
    g_autofree char *series = g_strconcat(wanted, ".", NULL);
    return g_str_equal(version, wanted) || g_str_has_prefix(version, series);
}

/* The newest such Ruby where the version managers put theirs, or NULL. The caller owns the path. */
static char *find_ruby(const char *wanted)
{
    const char *const *folders =
        UW_STRV(".rbenv/versions", ".asdf/installs/ruby", ".local/share/mise/installs/ruby",
                ".rubies", ".rvm/rubies");
    g_autofree char *best = NULL;
    char *found = NULL;
    for (const char *const *below = folders; *below != NULL; below++) {
        g_autofree char *folder = g_build_filename(g_get_home_dir(), *below, NULL);
        g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
        for (const char *name; listing != NULL && (name = g_dir_read_name(listing)) != NULL;) {
            g_autofree char *version = uw_gem_ruby_version(name);
            g_autofree char *program = g_build_filename(folder, name, "bin", "ruby", NULL);
            if (version == NULL || !is_release_of(version, wanted) ||
                (best != NULL && uw_gem_versioning.compare(version, best) <= 0) ||
                !g_file_test(program, G_FILE_TEST_IS_EXECUTABLE))
                continue;
            uw_set_string(&best, version);
            uw_set_string(&found, program);
        }
    }
    return found;
}

static void mount(UwSetup *setup, const char *folder, const char *below)
{
    g_autofree char *path = g_build_filename(folder, below, NULL);
    g_autofree char *real = realpath(path, NULL);
    if (real != NULL && !uw_system_has(real))
        uw_strings_add_once(setup->toolchain, real);
}

static void add_tool(UwSetup *setup, const char *name, const char *version, const char *wanted)
{
    uw_setup_add_tool(setup, name, version);
    if (wanted != NULL && !is_release_of(version, wanted))
        g_ptr_array_add(
            setup->notes,
            g_strdup_printf("The project asks for %s %s, which is not installed, so %s %s ran.",
                            name, wanted, name, version));
}

bool uw_gem_find_toolchain(UwSetup *setup, const char *ruby, const char *bundler, GError **error)
{
    g_autofree char *program = ruby != NULL ? find_ruby(ruby) : NULL;
    g_autofree char *answer =
        uw_process_ask(UW_STRV(program ?: "ruby", "-e", question, "--", bundler ?: ""), NULL,
                       UW_STRV("RUBYOPT="), error);
    if (answer == NULL)
        return false;
    g_auto(GStrv) facts = g_strsplit(answer, "\n", -1);
    if (g_strv_length(facts) != FACTS ||
        uw_gem_versioning.compare(facts[BUNDLER_VERSION], "2.2") < 0)
        return uw_fail(error, UW_ERROR_MISSING, "run `gem install bundler`",
                       "%s has no Bundler 2.2 or later", program ?: "ruby");
    /* Not the whole prefix, whose etc/ may hold a gemrc with a password. */
    for (const char *const *below = UW_STRV("bin", "lib", "include"); *below != NULL; below++)
        mount(setup, facts[RUBY_PREFIX], *below);
    mount(setup, facts[BUNDLER_GEM], NULL);
    mount(setup, facts[BUNDLER_SPECIFICATION], NULL);
    g_hash_table_insert(setup->programs, g_strdup("ruby"), g_strdup(facts[RUBY_PROGRAM]));
    uw_setup_add_file(setup, BUNDLE_PROGRAM, BUNDLE_SOURCE);
    g_hash_table_insert(setup->programs, g_strdup("bundle"), g_strdup(BUNDLE_PROGRAM));
    g_autofree char *store = realpath(facts[BUNDLER_STORE], NULL);
    g_ptr_array_add(setup->environment, g_strconcat("GEM_PATH=", store ?: "", ":", NULL));
    /* Or else Bundler would download the lockfile's version of itself. */
    g_ptr_array_add(setup->environment,
                    g_strconcat("BUNDLER_VERSION=", facts[BUNDLER_VERSION], NULL));
    add_tool(setup, "ruby", facts[RUBY_VERSION], ruby);
    add_tool(setup, "bundler", facts[BUNDLER_VERSION], bundler);
    return true;
}
