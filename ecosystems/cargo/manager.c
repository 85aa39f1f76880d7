#include "ecosystems/cargo/manager.h"

#include "core/base/clock.h"
#include "core/base/embedded.h"
#include "core/base/path.h"
#include "core/semver.h"
#include "ecosystems/cargo/lockfile.h"
#include "ecosystems/cargo/setup.h"
#include "ecosystems/cargo/toolchain.h"
#include "ecosystems/cargo/versions.h"

#define SCRIPT UW_CARGO_FOLDER "/manager.sh"
#define LOCKFILE "Cargo.lock"

static bool set_up(UwSetup *setup, UwTree *tree, const UwWorkspace *workspace,
                   const GPtrArray *registries, GError **error)
{
    if (!uw_cargo_find_toolchain(setup, tree, workspace->root, error) ||
        !uw_cargo_pass_settings(setup, tree, workspace->root, registries, error))
        return false;
    uw_setup_add_file(setup, SCRIPT, uw_embedded("ecosystems/cargo/data/manager.sh"));
    setup->install = g_strdup("cargo fetch --locked");
    setup->download = g_strdup(". " SCRIPT "; download");
    /* Archives are named for their versions, so the baseline's are merely unused. */
    g_ptr_array_add(setup->update, g_strdup(setup->download));
    return true;
}

static char *lockfile_path(G_GNUC_UNUSED UwTree *tree, const UwWorkspace *workspace)
{
    return uw_path_join(workspace->root, LOCKFILE);
}

static bool can_move(UwTree *tree, const UwWorkspace *workspace, G_GNUC_UNUSED const UwMove *move,
                     GError **error)
{
    return !uw_cargo_is_vendored(tree, workspace->root) ||
           uw_fail(error, UW_ERROR_UNSUPPORTED,
                   "upgrade by hand, run `cargo vendor` and commit; `upwright verify` checks that",
                   "%s takes its crates from a vendored folder, which Upwright does not rewrite",
                   workspace->manifest);
}

static char *resolve(const UwResolving *resolving)
{
    g_autofree char *before = resolving->before != 0 ? uw_clock_format(resolving->before) : NULL;
    GString *script = g_string_new(NULL);
    g_string_printf(script, ". " SCRIPT "; resolve '%s'", before ?: "");
    for (unsigned i = 0; resolving->targets != NULL && i < resolving->targets->len; i++) {
        const UwForce *target = &g_array_index(resolving->targets, UwForce, i);
        for (const char *const *word =
                 UW_STRV(target->name, target->from ?: target->to, target->to);
             *word != NULL; word++) {
            g_autofree char *quoted = g_shell_quote(*word);
            g_string_append_printf(script, " %s", quoted);
        }
    }
    return g_string_free(script, false);
}

/* The lockfile has no requirements. Nearly all of them admit every compatible version, and no
 * other. Where a run shows that one is narrower, it may be any parent's. */
static char *holder(GBytes *lockfile, const UwForce *force)
{
    const bool is_breaking = uw_semver_is_breaking(force->from, force->to);
    if (!is_breaking && force->failure == NULL)
        return NULL;
    g_autoptr(UwTree) tree = uw_tree_new(NULL);
    g_autoptr(UwGaps) gaps = uw_gaps_new();
    uw_tree_put(tree, LOCKFILE, lockfile);
    const UwReading reading = {tree, .gaps = gaps};
    g_auto(UwCargoFiles) files = uw_cargo_files_init(&reading);
    g_autoptr(UwCargoLock) lock = uw_cargo_lock_read(&files, LOCKFILE);
    const UwCargoLocked *held = NULL;
    UW_EACH (const UwCargoLocked, package, uw_cargo_lock_named(lock, force->name))
        held = g_str_equal(package->version, force->from) ? package : held;
    g_autoptr(GPtrArray) suspects = uw_strings_new();
    UW_EACH (const UwCargoLocked, parent, held != NULL ? lock->packages : NULL) {
        g_autoptr(GHashTable) references = uw_cargo_lock_references(parent);
        if (parent->source == NULL || !uw_cargo_lock_is_referenced(references, held))
            continue;
        if (is_breaking)
            return g_strdup_printf("`%s` %s needs a version that is compatible with %s",
                                   parent->name, parent->version, force->from);
        g_ptr_array_add(suspects, g_strdup_printf("`%s` %s", parent->name, parent->version));
    }
    g_autofree char *names = uw_strings_join(suspects, " or ");
    return suspects->len > 0 ? g_strdup_printf("%s rules out %s", names, force->to) : NULL;
}

static char *rewrite(G_GNUC_UNUSED const UwDependency *dependency, const char *written,
                     const char *to, bool pin)
{
    return pin ? g_strconcat("=", to, NULL) : uw_cargo_raise(written, to);
}

static const UwManager cargo = {
    .name = "cargo",
    .settings = ".cargo/config.toml",
    .runs_no_code = true,
    .outage = "successful HTTP response from .* got (5\\d\\d|40[13]|429)|"
              "^ +\\[\\d+\\] (?!.*response 403)|no token found for|token rejected for",
    .needs_unseal = "(?!)",
    .too_young = "^error: only versions that are too young",
    .complaint = "^(?!\\s*(?:Updating|Locking|Adding|Removing|Download\\w+|Caused by:|warning:|"
                 "note:|Blocking))\\s*(?:error: )?(\\S.*)$",
    .referral = "failed to download from `([^`]+)`",
    .set_up = set_up,
    .lockfile = lockfile_path,
    .can_move = can_move,
    .resolve = resolve,
    .holder = holder,
    .install_hint = "install Rust with rustup",
};

const UwManagerOps uw_cargo_manager = {
    .managers = (const UwManager *const[]){&cargo, NULL},
    .rewrite = rewrite,
};
