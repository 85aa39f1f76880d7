#include "ecosystems/rubygems/manager.h"

#include "core/base/embedded.h"
#include "core/base/path.h"
#include "core/sandbox/command.h"
#include "core/sandbox/system.h"
#include "ecosystems/rubygems/bundle.h"
#include "ecosystems/rubygems/toolchain.h"
#include "ecosystems/rubygems/version.h"

#include <string.h>

#define FILES "/upwright/bundler/"
#define CLAUSE "(~>|[<>!]?=|[<>])?\\s*(\\d[\\w.-]*)"

static const char *const *const fixed = UW_STRV(
    /* In the checkout, where checks find it, and in a folder that no tool of a project reads. */
    "BUNDLE_PATH=" UW_SANDBOX_TREE "/.git/bundle", "BUNDLE_FROZEN=true", "BUNDLE_RETRY=1",
    "BUNDLE_DISABLE_VERSION_CHECK=true", "BUNDLE_USER_CONFIG=" FILES "config");

char *uw_gem_lockfile_path(G_GNUC_UNUSED UwTree *tree, const UwWorkspace *workspace)
{
    const bool is_new_style = g_str_has_prefix(uw_path_name(workspace->manifest), "gems.");
    return uw_path_join(workspace->root, is_new_style ? "gems.locked" : "Gemfile.lock");
}

static bool pass_settings(UwSetup *setup, const GPtrArray *registries, GError **error)
{
    g_autoptr(UwGaps) told_by_the_scan = uw_gaps_new();
    g_autoptr(UwBundlerSettings) settings = uw_bundler_settings_load(told_by_the_scan);
    g_autofree char *mirrors = uw_bundler_mirrors(settings, registries, setup->gates);
    uw_setup_add_file(setup, FILES "config", mirrors);
    g_autoptr(GString) authorities = g_string_new(NULL);
    uw_certificates_append(authorities, g_getenv("SSL_CERT_FILE"), NULL); /* as Ruby ignores it */
    UW_EACH (const UwRegistry, registry, registries)
        if (!uw_certificates_append(authorities, registry->ca_file, error))
            return false;
    if (authorities->len > 0) {
        uw_setup_add_file(setup, FILES "ca.pem", authorities->str);
        g_ptr_array_add(setup->environment, g_strdup("SSL_CERT_FILE=" FILES "ca.pem"));
    }
    for (const char *const *variable = fixed; *variable != NULL; variable++)
        g_ptr_array_add(setup->environment, g_strdup(*variable));
    uw_setup_use_proxy_variables(setup);
    return true;
}

static bool set_up(UwSetup *setup, UwTree *tree, const UwWorkspace *workspace,
                   const GPtrArray *registries, GError **error)
{
    if (!g_strv_contains(UW_STRV("Gemfile", "gems.rb"), uw_path_name(workspace->manifest)))
        return uw_fail(error, UW_ERROR_UNSUPPORTED,
                       "commit a Gemfile with a `source` and `gemspec`",
                       "Bundler needs a Gemfile, and %s has none", workspace->manifest);
    g_autoptr(UwGemLock) lock = uw_gem_lock_open(tree, workspace->lockfile);
    g_autofree char *ruby =
        uw_bundle_ruby_version(tree, workspace->root) ?: g_strdup(lock != NULL ? lock->ruby : NULL);
    if (!uw_gem_find_toolchain(setup, ruby, lock != NULL ? lock->bundler : NULL, error) ||
        !pass_settings(setup, registries, error))
        return false;
    g_autofree char *gemfile = g_canonicalize_filename(workspace->manifest, UW_SANDBOX_TREE);
    g_ptr_array_add(setup->environment, g_strconcat("BUNDLE_GEMFILE=", gemfile, NULL));
    uw_setup_add_file(setup, FILES "lock.rb", uw_embedded("ecosystems/rubygems/data/lock.rb"));
    uw_setup_add_file(setup, FILES "install.rb",
                      uw_embedded("ecosystems/rubygems/data/install.rb"));
    setup->ignores_before = true; /* where the index has no dates */
    setup->install = g_strdup("bundle install");
    setup->download = g_strdup("exec ruby " FILES "install.rb");
    g_ptr_array_add(setup->update, g_strdup("exec ruby " FILES "install.rb update"));
    return true;
}

static GPtrArray *companions(UwTree *tree, const UwWorkspace *workspace)
{
    GPtrArray *paths = uw_strings_new();
    g_autofree char *cache = uw_path_join(workspace->root, "vendor/cache");
    UW_EACH (const char, path, uw_tree_paths(tree))
        if (paths->len == 0 && uw_path_below(cache, path) != NULL)
            g_ptr_array_add(paths, g_strconcat(cache, "/", NULL));
    return paths;
}

static bool can_move(G_GNUC_UNUSED UwTree *tree, G_GNUC_UNUSED const UwWorkspace *workspace,
                     const UwMove *move, GError **error)
{
    return !g_str_equal(move->name, "bundler") ||
           uw_fail(error, UW_ERROR_UNSUPPORTED, "run `bundle update --bundler`",
                   "Bundler is part of the toolchain, which Upwright does not change");
}

static char *resolve(const UwResolving *resolving)
{
    GString *script = g_string_new(NULL);
    g_string_printf(script, "exec ruby " FILES "lock.rb %" G_GINT64_FORMAT, resolving->before);
    for (unsigned i = 0; resolving->targets != NULL && i < resolving->targets->len; i++) {
        const UwForce *target = &g_array_index(resolving->targets, UwForce, i);
        g_autofree char *name = g_shell_quote(target->name);
        g_autofree char *version = g_shell_quote(target->to);
        g_string_append_printf(script, " %s %s", name, version);
    }
    return g_string_free(script, false);
}

static char *holder(GBytes *lockfile, const UwForce *force)
{
    g_autoptr(UwGemLock) lock = uw_gem_lock_read(lockfile);
    UW_EACH (const UwLockedGem, gem, lock->gems)
        UW_EACH (const UwGemNeed, need, gem->needs)
            if (g_str_equal(need->name, force->name) && need->range != NULL &&
                uw_gem_versioning.admits(need->range, force->to) == UW_RANGE_EXCLUDES)
                return g_strdup_printf("`%s` %s needs %s", gem->name, gem->version, need->range);
    return NULL;
}

static bool admits(const char *sign, const char *version, const char *to)
{
    g_autofree char *clause = g_strconcat(sign, " ", version, NULL);
    return uw_gem_versioning.admits(clause, to) != UW_RANGE_EXCLUDES;
}

/* `version` with as many parts as `model`. */
static char *shaped_like(const char *model, const char *version)
{
    g_auto(GStrv) models = g_strsplit(model, ".", -1);
    g_auto(GStrv) parts = g_strsplit(version, ".", -1);
    GString *shaped = g_string_new(NULL);
    for (unsigned i = 0; models[i] != NULL && g_ascii_isdigit(*models[i]); i++)
        g_string_append_printf(shaped, "%s%s", i > 0 ? "." : "",
                               i < g_strv_length(parts) ? parts[i] : "0");
    return g_string_free(shaped, false);
}

/* An application's `~>` follows the version. A gem's would shut out users, so it stays if it can.
 */
static char *move_clause(const char *sign, const char *version, const char *to, bool is_gem)
{
    const bool is_pessimistic = g_str_equal(sign, "~>");
    if (admits(sign, version, to) && (is_gem || !is_pessimistic))
        return g_strdup(version);
    g_autofree char *next_major =
        g_strdup_printf("%" G_GUINT64_FORMAT, g_ascii_strtoull(to, NULL, 10) + 1);
    if (g_str_equal(sign, "<"))
        return shaped_like(version, next_major);
    g_autofree char *shaped = shaped_like(version, to);
    return g_strdup(is_pessimistic && admits(sign, shaped, to) ? shaped : to);
}

/* A version that a variable holds has its sign elsewhere, as in "~> #{rails}". */
static char *sign_in(const char *range, const char *version)
{
    g_autofree char *escaped = g_regex_escape_string(version, -1);
    g_autofree char *pattern = g_strconcat("([~<>!=]+)\\s*", escaped, NULL);
    g_auto(GStrv) parts = g_regex_split_simple(pattern, range ?: "", G_REGEX_RAW, 0);
    return g_strdup(g_strv_length(parts) > 1 ? parts[1] : "=");
}

static char *rewrite(const UwDependency *dependency, const char *written, const char *to,
                     G_GNUC_UNUSED bool pin)
{
    g_autoptr(GRegex) clause = g_regex_new(CLAUSE, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    GString *moved = g_string_new(NULL);
    int copied = 0;
    for (g_regex_match(clause, written, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *own = g_match_info_fetch(match, 1);
        g_autofree char *version = g_match_info_fetch(match, 2);
        g_autofree char *sign = *own != '\0' ? g_strdup(own) : sign_in(dependency->range, version);
        g_autofree char *new =
            move_clause(sign, version, to, g_str_has_suffix(dependency->manifest, ".gemspec"));
        int start = 0, end = 0;
        g_match_info_fetch_pos(match, 2, &start, &end);
        g_string_append(g_string_append_len(moved, written + copied, start - copied), new);
        copied = end;
    }
    return g_string_free(g_string_append(moved, written + copied), false);
}

static const UwManager bundler = {
    .name = "bundler",
    .settings = ".bundle/config",
    .unsealed = true,
    .outage = "Could not (fetch specs from|reach host|download gem from|verify the SSL)|"
              "Authentication is required for|Bad username or password|Network error while|"
              "Access token could not be|Net::HTTP(Server|Service|BadGateway|Internal|TooMany)|"
              "bad response [A-Za-z ]*(5\\d\\d|40[13]|429)",
    .needs_unseal = "Git error: command `git (clone|fetch)",
    .too_young = "^upwright: younger versions were left out",
    .complaint =
        "^(?!Fetching |Resolving |Using |Installing |Retrying |upwright: |fatal: not a git)"
        "\\s*(\\w.*)$",
    .set_up = set_up,
    .lockfile = uw_gem_lockfile_path,
    .companions = companions,
    .can_move = can_move,
    .resolve = resolve,
    .holder = holder,
    .version_command = UW_STRV("bundle", "--version"),
    .install_hint = "install Ruby and Bundler",
};

const UwManagerOps uw_gem_manager = {
    .managers = (const UwManager *const[]){&bundler, NULL},
    .rewrite = rewrite,
};
