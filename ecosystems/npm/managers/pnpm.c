#include "core/base/clock.h"
#include "core/base/path.h"
#include "core/syntax/json.h"
#include "core/syntax/yaml.h"
#include "ecosystems/npm/managers/common.h"
#include "ecosystems/npm/managers/override.h"
#include "ecosystems/npm/managers/program.h"
#include "ecosystems/npm/managers/setup.h"

#include <string.h>

#define SHARED "pnpm-workspace.yaml"
#define FIRST_WITH_AGE "10.16.0"
/* Scripts have no shared store, and pnpm 9 insists on the one that it recorded. They have no
 * credentials either, with which pnpm 12 would check the lockfile once more. */
#define REBUILD                                                                  \
    "sed -i 's|" UW_SANDBOX_CACHE "/|/tmp/cache/|' node_modules/.modules.yaml; " \
    "pnpm_config_trust_lockfile=true pnpm rebuild --pending --recursive "        \
    "--store-dir=/tmp/cache/store"

/* These decide what is installed. None runs a program or names a host or a file outside. */
static const char *const harmless[] = {
    "allow-builds",
    "allow-non-applied-patches",
    "allow-unused-patches",
    "allowed-deprecated-versions",
    "audit-config",
    "audit-level",
    "auto-install-peers",
    "block-exotic-subdeps",
    "catalog",
    "catalog-mode",
    "catalogs",
    "cleanup-unused-catalogs",
    "dangerously-allow-all-builds",
    "dedupe-direct-deps",
    "dedupe-injected-deps",
    "dedupe-peer-dependents",
    "dedupe-peers",
    "disallow-workspace-cycles",
    "enable-pre-post-scripts",
    "engine-strict",
    "exclude-links-from-lockfile",
    "hoist",
    "hoist-pattern",
    "hoist-workspace-packages",
    "ignore-compatibility-db",
    "ignore-scripts",
    "ignore-workspace-cycles",
    "ignore-workspace-root-check",
    "ignored-built-dependencies",
    "ignored-optional-dependencies",
    "include-workspace-root",
    "inject-workspace-packages",
    "link-workspace-packages",
    "lockfile-include-tarball-url",
    "manage-package-manager-versions",
    "minimum-release-age",
    "minimum-release-age-exclude",
    "minimum-release-age-strict",
    "never-built-dependencies",
    "node-linker",
    "only-built-dependencies",
    "overrides",
    "package-extensions",
    "package-manager-strict",
    "packages",
    "patched-dependencies",
    "peer-dependency-rules",
    "peers-suffix-max-length",
    "prefer-workspace-packages",
    "public-hoist-pattern",
    "registries",
    "registry",
    "resolution-mode",
    "resolve-peers-from-workspace-root",
    "save-exact",
    "save-prefix",
    "save-workspace-protocol",
    "shamefully-hoist",
    "shared-workspace-lockfile",
    "shell-emulator",
    "strict-dep-builds",
    "strict-peer-dependencies",
    "supported-architectures",
    "trust-policy",
    "trust-policy-exclude",
    "trust-policy-ignore-after",
    "update-config",
    "update-notifier",
    "verify-deps-before-run",
    NULL,
};

/* pnpm is not to fetch another pnpm, nor to install again before a check. pnpm 11 renamed the
 * variables. */
static const char *const fixed_settings[] = {
    "manage_package_manager_versions=false",
    "package_manager_strict=false",
    "pm_on_fail=ignore",
    "verify_deps_before_run=false",
    "update_notifier=false",
    "fetch_retry_mintimeout=100",
    "fetch_retry_maxtimeout=1000",
    NULL,
};

static char *lockfile_path(G_GNUC_UNUSED UwTree *tree, const UwWorkspace *workspace)
{
    return uw_path_join(workspace->root, "pnpm-lock.yaml");
}

/* Any other major version would write the whole lockfile anew. */
static UwNpmProgram *find_program(UwTree *tree, const UwWorkspace *workspace, GError **error)
{
    g_autofree char *path = lockfile_path(tree, workspace);
    g_autoptr(GBytes) bytes = uw_tree_read(tree, path, UW_LOCKFILE_LIMIT, NULL);
    g_autofree char *text = bytes != NULL ? uw_text_dup(bytes) : g_strdup("");
    const char *line = strstr(text, "lockfileVersion:");
    const char *format = line != NULL ? strpbrk(line, G_CSET_DIGITS) : NULL;
    const int lowest = format == NULL || *format == '5' ? 7 : *format == '6' ? 8 : 9;
    return uw_npm_program_find(tree, workspace, "pnpm", lowest,
                               format != NULL && lowest < 9 ? lowest : G_MAXINT, error);
}

static bool is_harmless(const char *key)
{
    g_autoptr(GString) dashed = g_string_new(NULL);
    for (const char *at = key ?: ""; *at != '\0' && *at != '['; at++) {
        if (g_ascii_isupper(*at))
            g_string_append_c(dashed, '-');
        g_string_append_c(dashed, g_ascii_tolower(*at));
    }
    return g_strv_contains(harmless, dashed->str);
}

static UwDocument *read_manifest(UwTree *tree, const UwWorkspace *workspace)
{
    g_autoptr(GBytes) text = uw_tree_read(tree, workspace->manifest, UW_MANIFEST_LIMIT, NULL);
    return (text != NULL ? uw_json_read(text, NULL) : NULL) ?: uw_document_new();
}

static void check_settings(UwSetup *setup, const UwNode *settings, const char *path)
{
    UW_NODE_EACH (setting, settings)
        if (!is_harmless(setting->key))
            uw_npm_unseal(setup, "%s sets `%s`", path, setting->key ?: "");
}

/* A pnpmfile is the repository's code, and it shapes the lockfile. */
static void check_seal(UwSetup *setup, UwTree *tree, const UwWorkspace *workspace,
                       const UwNpmLayers *layers)
{
    for (const char *const *name = UW_STRV(".pnpmfile.cjs", ".pnpmfile.mjs"); *name; name++) {
        g_autofree char *path = uw_path_join(workspace->root, *name);
        if (uw_tree_has(tree, path) || uw_npmrc_get(layers->project, "pnpmfile") != NULL)
            uw_npm_unseal(setup, "the project has a pnpmfile");
    }
    g_autofree char *path = uw_path_join(workspace->root, SHARED);
    g_autoptr(UwDocument) shared = uw_npm_read_yaml(tree, path);
    if (shared == NULL)
        uw_npm_unseal(setup, "%s cannot be read", path);
    else
        check_settings(setup, shared->root, path);
    g_autoptr(UwDocument) manifest = read_manifest(tree, workspace);
    check_settings(setup, uw_node_get(manifest->root, "pnpm"), workspace->manifest);
}

/* Without a file of its own, pnpm would look for a monorepo further up. The caller owns it. */
static char *sealed(UwTree *tree, const UwWorkspace *workspace, const char *arguments)
{
    g_autoptr(GPtrArray) paths = uw_npm_settings_paths(tree, workspace, SHARED);
    g_autofree char *own = uw_path_join(workspace->root, SHARED);
    return g_strconcat(
        UW_NPM_WITH_CACHE "exec pnpm install --ignore-scripts --reporter=append-only "
                          "--store-dir=$cache/store --config.cache-dir=$cache/metadata "
                          "--config.package-import-method=copy ",
        arguments, paths->len > 0 && !uw_strings_has(paths, own) ? " --ignore-workspace" : "",
        NULL);
}

static bool set_up(UwSetup *setup, UwTree *tree, const UwWorkspace *workspace,
                   const GPtrArray *registries, GError **error)
{
    g_auto(UwNpmLayers) layers = uw_npm_layers_read(tree, workspace);
    g_autoptr(UwNpmProgram) program = find_program(tree, workspace, error);
    if (program == NULL || !uw_npm_find_toolchain(setup, tree, workspace, layers.user, error) ||
        !uw_npm_pass_settings(setup, layers.user, layers.project, registries, is_harmless, error))
        return false;
    uw_npm_program_add(setup, program, tree, workspace, "pnpm", "");
    const bool is_recent = uw_npm_program_is_at_least(program, "11.0.0");
    for (const char *const *each = fixed_settings; *each != NULL; each++)
        g_ptr_array_add(setup->environment,
                        g_strconcat(is_recent ? "pnpm_config_" : "npm_config_", *each, NULL));
    uw_npm_name_registry(setup, registries,
                         is_recent ? "pnpm_config_registry" : "npm_config_registry");
    uw_npm_cover_all(setup, tree, workspace, ".npmrc", "");
    check_seal(setup, tree, workspace, &layers);
    setup->ignores_before = !uw_npm_program_is_at_least(program, FIRST_WITH_AGE);

    setup->install = g_strdup("pnpm install --frozen-lockfile");
    setup->download = sealed(tree, workspace, "--frozen-lockfile");
    /* pnpm would keep a package that is no longer wanted for a week. pnpm 12 leaves more behind. */
    if (!is_recent && uw_npm_program_is_at_least(program, "8.0.0"))
        g_ptr_array_add(
            setup->update,
            sealed(tree, workspace, "--frozen-lockfile --config.modules-cache-max-age=0"));
    if (g_strcmp0(uw_npm_layers_get(&layers, "ignore-scripts"), "true") != 0)
        setup->build = g_strdup(REBUILD);
    return true;
}

static char *resolve(const UwResolving *resolving)
{
    g_autoptr(UwNpmProgram) program = find_program(resolving->tree, resolving->workspace, NULL);
    g_autoptr(GString) arguments = g_string_new("--lockfile-only --no-frozen-lockfile");
    if (resolving->before != 0 && program && uw_npm_program_is_at_least(program, FIRST_WITH_AGE))
        g_string_append_printf(arguments, " --config.minimum-release-age=%" G_GINT64_FORMAT,
                               uw_npm_age(resolving, UW_MINUTE));
    return sealed(resolving->tree, resolving->workspace, arguments->str);
}

/* A package's key is `/NAME/VERSION_PEERS`, `/NAME@VERSION(PEERS)` or `NAME@VERSION(PEERS)`. */
static GPtrArray *list_parents(GBytes *lockfile, const UwForce *force)
{
    GPtrArray *parents = uw_npm_parents_new();
    g_autoptr(UwDocument) document = uw_yaml_read(lockfile, NULL);
    const UwNode *root = document != NULL ? document->root : NULL;
    UW_NODE_EACH (entry, uw_node_get(root, "snapshots") ?: uw_node_get(root, "packages")) {
        for (const char *const *section = UW_STRV("dependencies", "optionalDependencies"); *section;
             section++) {
            const char *gets = uw_node_get_text(uw_node_get(entry, *section), force->name) ?: "";
            g_autofree char *version = g_strndup(gets, strcspn(gets, "(_"));
            if (entry->key == NULL || strcmp(version, force->from) != 0)
                continue;
            g_auto(GStrv) parts = g_regex_split_simple("^/?((?:@[^/]+/)?[^/@]+)[/@]([^(_]+)",
                                                       entry->key, G_REGEX_RAW, 0);
            if (g_strv_length(parts) > 2)
                uw_npm_parents_add(parents, parts[1], parts[2], NULL);
        }
    }
    return parents;
}

static char *holder(GBytes *lockfile, const UwForce *force)
{
    return uw_npm_parents_holder(list_parents, lockfile, force);
}

/* pnpm 11 reads overrides only in its own file, and pnpm 10 in whichever has some. */
static bool overrides_are_shared(UwTree *tree, const UwWorkspace *workspace, const char *path)
{
    g_autoptr(UwNpmProgram) program = find_program(tree, workspace, NULL);
    g_autoptr(UwDocument) shared = uw_npm_read_yaml(tree, path);
    return (program != NULL && uw_npm_program_is_at_least(program, "11.0.0")) ||
           (shared != NULL && uw_node_get(shared->root, "overrides") != NULL);
}

static bool override(UwTree *tree, const UwWorkspace *workspace, const UwForce *force)
{
    g_autofree char *lockfile = lockfile_path(tree, workspace);
    g_autofree char *path = uw_path_join(workspace->root, SHARED);
    g_autoptr(GPtrArray) parents = uw_npm_parents_to_override(list_parents, tree, lockfile, force);
    const bool is_shared = overrides_are_shared(tree, workspace, path);
    UW_EACH (const UwNpmParent, parent, parents) {
        g_autofree char *key =
            g_strconcat(parent->name, "@", parent->version, ">", force->name, NULL);
        if (is_shared ? !uw_npm_set_in_yaml(tree, path, "overrides", key, force->to)
                      : !uw_npm_set_in_manifest(tree, workspace->root,
                                                UW_STRV("pnpm", "overrides", key), force->to))
            return false;
    }
    return parents->len > 0;
}

const UwManager uw_npm_pnpm = {
    .name = "pnpm",
    .programs = "node_modules/.bin",
    .settings = ".npmrc",
    .outage =
        "ERR_PNPM_(FETCH_(5\\d\\d|40[138]|429)|META_FETCH_FAIL|BROKEN_METADATA_JSON)|"
        "\\b(ECONNRESET|ETIMEDOUT|ERR_SOCKET_TIMEOUT)\\b|HTTP status [^(]*\\((5\\d\\d|40[138]|429)",
    .needs_unseal = "\\bspawn\\b.* EPERM|Operation not permitted",
    .too_young = "ERR_PNPM_(NO_MATURE|NO_MATCHING|MISSING_TIME|MINIMUM_RELEASE_AGE)",
    .complaint = "(ERR_PNPM_.*|(?<=\\xc3\\x97 ).*)$",
    .set_up = set_up,
    .lockfile = lockfile_path,
    .resolve = resolve,
    .restyle = uw_npm_keep_endings,
    .holder = holder,
    .override = override,
    .forces_by_override = true,
    .install_hint = "run `npm install -g pnpm`",
};
