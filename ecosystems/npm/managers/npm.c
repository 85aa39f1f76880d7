#include "ecosystems/npm/managers/npm.h"

#include "core/base/clock.h"
#include "core/base/path.h"
#include "core/sandbox/command.h"
#include "core/syntax/json.h"
#include "ecosystems/npm/managers/common.h"
#include "ecosystems/npm/managers/npm_lock.h"
#include "ecosystems/npm/managers/override.h"
#include "ecosystems/npm/managers/setup.h"
#include "ecosystems/npm/range_edit.h"

#include <string.h>

/* The prefix keeps npm from looking for a project, and its settings, further up. */
#define SEALED(command)                                                                 \
    "exec npm " command " --ignore-scripts --prefix=\"$PWD\" --globalconfig=/dev/null " \
    "--cache=" UW_SANDBOX_CACHE " --logs-max=0"
#define RECORD "node_modules/.package-lock.json"
#define KEPT_RECORD UW_SANDBOX_TREE "/.git/npm-record"

static bool is_set(const UwNpmrc *user, const UwNpmrc *project, const char *key, const char *value)
{
    const UwNpmrcSetting *setting = uw_npmrc_choose(user, project, key);
    return setting != NULL && strcmp(setting->value, value) == 0;
}

static char *lockfile_path(UwTree *tree, const UwWorkspace *workspace)
{
    g_autofree char *shrinkwrap = uw_path_join(workspace->root, "npm-shrinkwrap.json");
    return uw_tree_has(tree, shrinkwrap) ? g_steal_pointer(&shrinkwrap)
                                         : uw_path_join(workspace->root, "package-lock.json");
}

char *uw_npm_prepare_script(UwTree *tree, const UwWorkspace *workspace)
{
    g_autoptr(GBytes) text = uw_tree_read(tree, workspace->manifest, UW_MANIFEST_LIMIT, NULL);
    g_autoptr(UwDocument) manifest = text != NULL ? uw_json_read(text, NULL) : NULL;
    g_autoptr(GPtrArray) steps = uw_strings_new();
    const UwNode *scripts = manifest != NULL ? uw_node_get(manifest->root, "scripts") : NULL;
    const char *const *events = uw_node_get(scripts, "prepare") != NULL
                                    ? UW_STRV("prepublish", "prepare") /* which runs its hooks */
                                    : UW_STRV("prepublish", "preprepare", "postprepare");
    for (; *events != NULL; events++)
        if (uw_node_get(scripts, *events) != NULL)
            g_ptr_array_add(steps, g_strconcat(workspace->manager, " run ", *events, NULL));
    return steps->len > 0 ? uw_strings_join(steps, " && ") : NULL;
}

static bool set_up(UwSetup *setup, UwTree *tree, const UwWorkspace *workspace,
                   const GPtrArray *registries, GError **error)
{
    g_autoptr(UwNpmrc) user = uw_npmrc_read_user(NULL);
    g_autoptr(UwNpmrc) project = uw_npmrc_read_project(tree, workspace->root, NULL);
    if (!uw_npm_find_toolchain(setup, tree, workspace, user, error) ||
        !uw_npm_pass_settings(setup, user, project, registries, NULL, error))
        return false;
    g_autofree char *npmrc = uw_path_join(workspace->root, ".npmrc");
    if (uw_tree_mode(tree, npmrc) != UW_MODE_ABSENT)
        g_hash_table_insert(setup->sealed_files, g_build_filename(UW_SANDBOX_TREE, npmrc, NULL),
                            uw_text_bytes(""));

    g_autofree char *lockfile = lockfile_path(tree, workspace);
    bool locked = uw_tree_has(tree, lockfile);
    setup->install = g_strdup(locked ? "npm ci" : "npm install --no-package-lock");
    setup->download = g_strdup(locked ? SEALED("ci") : SEALED("install --no-package-lock"));
    /* With version 1, each run asks about every package, so one fresh install is quicker. */
    g_autoptr(GBytes) text = uw_tree_read(tree, lockfile, UW_LOCKFILE_LIMIT, NULL);
    if (text != NULL && uw_npm_lock_version(text) > 1) {
        /* Only `ci` refuses a lockfile that the manifest has outgrown. npm 10 records even a dry
         * run as installed, and the install would then change nothing. */
        g_ptr_array_add(setup->update, g_strdup("exec cp -p " RECORD " " KEPT_RECORD));
        g_ptr_array_add(setup->update, g_strdup(SEALED("ci --dry-run --loglevel=error")));
        g_ptr_array_add(setup->update, g_strdup("exec cp -p " KEPT_RECORD " " RECORD));
        g_ptr_array_add(setup->update, g_strdup(SEALED("install --no-save")));
    }
    if (!is_set(user, project, "ignore-scripts", "true")) {
        setup->build = g_strdup("npm rebuild");
        setup->prepare = uw_npm_prepare_script(tree, workspace);
    }
    return true;
}

/* Only `update` looks for unmet ranges below a workspace. The caller owns the result. */
static char *resolving_verb(const UwResolving *resolving)
{
    g_autofree char *path = lockfile_path(resolving->tree, resolving->workspace);
    g_autoptr(GBytes) lockfile = uw_tree_read(resolving->tree, path, UW_LOCKFILE_LIMIT, NULL);
    g_autoptr(GPtrArray) names = lockfile != NULL ? uw_npm_lock_narrowed(lockfile) : NULL;
    if (names == NULL || names->len == 0)
        return g_strdup("install");
    g_ptr_array_insert(names, 0, g_strdup("update"));
    return uw_strings_join(names, " ");
}

static char *resolve(const UwResolving *resolving)
{
    UwTree *tree = resolving->tree;
    g_autofree char *verb = resolving_verb(resolving);
    GString *script = g_string_new(NULL);
    g_string_printf(script, SEALED("%s --package-lock-only --prefer-online"), verb);
    int version = resolving->original != NULL ? uw_npm_lock_version(resolving->original) : 0;
    /* npm 6 installed no peers, and its lockfile is not to gain them all now. */
    if (version == 1 && !uw_npm_lock_has_peers(resolving->original))
        g_string_append(script, " --legacy-peer-deps");
    /* Version 1 lacks what npm needs, which then asks the registry about every package. */
    if (resolving->is_draft && version < 2)
        version = 2;
    if (version != 0)
        g_string_append_printf(script, " --lockfile-version=%d", version);

    g_autoptr(UwNpmrc) user = uw_npmrc_read_user(NULL);
    g_autoptr(UwNpmrc) project = uw_npmrc_read_project(tree, resolving->workspace->root, NULL);
    const UwNpmrcSetting *theirs = uw_npmrc_choose(user, project, "before");
    gint64 bound = theirs != NULL ? uw_clock_parse(theirs->value) : 0;
    if (resolving->before != 0 && (bound == 0 || resolving->before < bound)) {
        g_autofree char *moment = uw_clock_format(resolving->before);
        g_string_append_printf(script, " --before=%s", moment);
    }
    return g_string_free(script, false);
}

/* npm is not given `omit-lockfile-registry-resolved`, because it would strip the address of every
 * package that the upgrade does not touch. */
static GBytes *restyle(const UwResolving *resolving, GBytes *written)
{
    if (resolving->original == NULL)
        return g_bytes_ref(written);
    g_autoptr(UwNpmrc) user = uw_npmrc_read_user(NULL);
    g_autoptr(UwNpmrc) project =
        uw_npmrc_read_project(resolving->tree, resolving->workspace->root, NULL);
    bool omit = is_set(user, project, "omit-lockfile-registry-resolved", "true");
    g_autoptr(GBytes) released = uw_npm_lock_release(written);
    return uw_npm_lock_restyle(resolving->original, released, !omit);
}

static bool override(UwTree *tree, const UwWorkspace *workspace, const UwForce *force)
{
    g_autofree char *path = lockfile_path(tree, workspace);
    g_autoptr(GPtrArray) parents =
        uw_npm_parents_to_override(uw_npm_lock_parents, tree, path, force);
    UW_EACH (const UwNpmParent, parent, parents)
        if (!uw_npm_set_in_manifest(tree, workspace->root,
                                    UW_STRV("overrides", parent->name, force->name), force->to))
            return false;
    return parents->len > 0;
}

static char *rewrite(const UwDependency *dependency, const char *written, const char *to, bool pin)
{
    g_autofree char *range = g_strcmp0(dependency->section, "peerDependencies") == 0
                                 ? uw_npm_range_widen(written, to)
                                 : uw_npm_range_raise(written, to);
    if (!pin)
        return g_steal_pointer(&range);
    if (!g_str_has_prefix(dependency->workspace->manager, "yarn"))
        return g_strdup(to);
    /* Yarn locks ranges, not packages, so its pin carries the range that is to be locked. */
    if (g_strcmp0(dependency->version, to) == 0)
        return g_strdup(written);
    return strcmp(range, to) != 0 ? uw_npm_lock_narrow(range, to) ?: g_strdup(to) : g_strdup(to);
}

static const UwManager npm = {
    .name = "npm",
    .programs = "node_modules/.bin",
    .settings = ".npmrc",
    .outage =
        "^npm (error|ERR!) code (E5\\d\\d|E40[138]|E429|ECONNRESET|ETIMEDOUT|E\\w+TIMEOUT|EPIPE|"
        "ERR_SOCKET_TIMEOUT|FETCH_ERROR|EPROTO|HPE_\\w+|\\w*CERT\\w*|UNABLE_TO_\\w+)$",
    .needs_unseal = "\\bspawn\\b.* EPERM",
    .too_young = "^npm (error|ERR!) code (ETARGET|ENOVERSIONS|ERESOLVE)$",
    .complaint = "^npm (?:error|ERR!) +(?!A complete log|Log files)(\\S.*)$",
    .set_up = set_up,
    .lockfile = lockfile_path,
    .resolve = resolve,
    .restyle = restyle,
    .force = uw_npm_lock_force,
    .is_installed = uw_npm_lock_is_installed,
    .needs_build = uw_npm_lock_needs_build,
    .holder = uw_npm_lock_holder,
    .override = override,
};

const UwManagerOps uw_npm_manager = {
    .managers = (const UwManager *const[]){&npm, &uw_npm_pnpm, &uw_npm_yarn, &uw_npm_berry,
                                           &uw_npm_bun, NULL},
    .rewrite = rewrite,
};
