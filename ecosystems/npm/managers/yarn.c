/* Yarn 1, and Yarn 3 and later, which are known as Berry. */
#include "core/base/clock.h"
#include "core/base/json.h"
#include "core/base/path.h"
#include "core/base/process.h"
#include "core/base/url.h"
#include "core/sandbox/system.h"
#include "ecosystems/npm/managers/common.h"
#include "ecosystems/npm/managers/npm.h"
#include "ecosystems/npm/managers/override.h"
#include "ecosystems/npm/managers/program.h"
#include "ecosystems/npm/managers/setup.h"
#include "ecosystems/npm/managers/yarn_lock.h"

#include <string.h>

#define CLASSIC(arguments)                                               \
    UW_NPM_WITH_CACHE                                                    \
    "exec yarn install --ignore-scripts --ignore-engines --no-progress " \
    "--non-interactive --cache-folder $cache --mutex file:$cache/.mutex " arguments
#define BERRY UW_NPM_WITH_CACHE "export YARN_GLOBAL_FOLDER=$cache; "
#define BERRY_FILE ".yarnrc.yml"
#define FIRST_WITH_AGE "4.10.0"

static char *lockfile_path(G_GNUC_UNUSED UwTree *tree, const UwWorkspace *workspace)
{
    return uw_path_join(workspace->root, "yarn.lock");
}

static GBytes *restyle(const UwResolving *resolving, GBytes *written)
{
    g_autoptr(GBytes) released = uw_npm_yarn_release(written);
    return uw_npm_keep_endings(resolving, released);
}

static char *holder(GBytes *lockfile, const UwForce *force)
{
    return uw_npm_parents_holder(uw_npm_yarn_parents, lockfile, force);
}

static bool override(UwTree *tree, const UwWorkspace *workspace, const UwForce *force)
{
    g_autofree char *path = lockfile_path(tree, workspace);
    g_autoptr(GPtrArray) parents =
        uw_npm_parents_to_override(uw_npm_yarn_parents, tree, path, force);
    const char *anywhere = strcmp(workspace->manager, "yarn") == 0 ? "**/" : "";
    UW_EACH (const UwNpmParent, parent, parents) {
        g_autofree char *key = g_strconcat(anywhere, parent->name, "/", force->name, NULL);
        if (!uw_npm_set_in_manifest(tree, workspace->root, UW_STRV("resolutions", key), force->to))
            return false;
    }
    return parents->len > 0;
}

/* Lockfiles name Yarn's own default registry, whatever the settings are now. */
static void admit_default(UwSetup *setup, const UwNpmProgram *program)
{
    char *url = uw_process_ask(UW_STRV("env", "-i", "HOME=/nonexistent", "YARN_CACHE_FOLDER=/tmp",
                                       g_hash_table_lookup(setup->programs, "node"), program->path,
                                       "config", "get", "registry", "--no-default-rc"),
                               NULL, NULL, NULL);
    if (url != NULL)
        g_ptr_array_add(setup->hosts, url);
}

static bool is_classic_setting(const char *key)
{
    return g_strv_contains(
        UW_STRV("always-auth", "ignore-optional", "workspaces-nohoist-experimental"), key);
}

static bool set_up_classic(UwSetup *setup, UwTree *tree, const UwWorkspace *workspace,
                           const GPtrArray *registries, GError **error)
{
    g_auto(UwNpmLayers) layers = uw_npm_layers_read(tree, workspace);
    uw_npmrc_set(layers.user, UW_NPMRC_ENVIRONMENT, "always-auth", "true");
    g_autoptr(UwNpmProgram) program = uw_npm_program_find(tree, workspace, "yarn", 1, 1, error);
    if (program == NULL || !uw_npm_find_toolchain(setup, tree, workspace, layers.user, error) ||
        !uw_npm_pass_settings(setup, layers.user, layers.project, registries, is_classic_setting,
                              error))
        return false;
    uw_npm_program_add(setup, program, tree, workspace, "yarn",
                       "export YARN_IGNORE_PATH=1 SKIP_YARN_COREPACK_CHECK=1 "
                       "YARN_DISABLE_SELF_UPDATE_CHECK=true");
    admit_default(setup, program);
    if (uw_npm_layers_get(&layers, "registry") != NULL)
        uw_npm_name_registry(setup, registries, "YARN_REGISTRY");
    uw_npm_cover_all(setup, tree, workspace, ".npmrc", "");
    uw_npm_cover_all(setup, tree, workspace, ".yarnrc", "");
    setup->ignores_before = true;

    setup->install = g_strdup("yarn install --frozen-lockfile");
    /* No update: Yarn 1 takes two files of one size and time for the same, and the time is only
     * when it unpacked them. */
    setup->download = g_strdup(CLASSIC("--frozen-lockfile"));
    /* Yarn 1 cannot run the scripts by themselves, and npm reads the same layout. */
    if (g_strcmp0(uw_npm_layers_get(&layers, "ignore-scripts"), "true") != 0) {
        setup->build = g_strdup("npm rebuild --no-bin-links");
        setup->prepare = uw_npm_prepare_script(tree, workspace);
    }
    return true;
}

/* Yarn 1 cannot stop at the lockfile, but with `--production` it copies less. Without `--force` it
 * would leave a draft as it is. */
static char *resolve_classic(G_GNUC_UNUSED const UwResolving *resolving)
{
    return g_strdup(CLASSIC("--production --force --ignore-platform"));
}

const UwManager uw_npm_yarn = {
    .name = "yarn",
    .programs = "node_modules/.bin",
    .settings = ".npmrc",
    /* Yarn 1 reports a refused credential as a package that it cannot find. */
    .outage = "^error .*(Request failed \\\\?\"(5\\d\\d|40[138]|429)|ECONNRESET|ETIMEDOUT|"
              "ESOCKETTIMEDOUT|certificate|malformed response|Couldn't find package)",
    .needs_unseal = "\\bspawn\\b.* EPERM",
    .too_young = "(*FAIL)",
    .complaint = "^error (.*?)( required by \"[^\"]*-upwright-.*)?$",
    .set_up = set_up_classic,
    .lockfile = lockfile_path,
    .resolve = resolve_classic,
    .restyle = restyle,
    .force = uw_npm_yarn_force,
    .holder = holder,
    .override = override,
    .install_hint = "run `npm install -g yarn`",
};

/* None of these runs a program, names a file outside or weakens a connection. */
static const char *const harmless[] = {
    "approvedGitRepositories",
    "catalog",
    "catalogs",
    "changesetBaseRefs",
    "changesetIgnorePatterns",
    "checksumBehavior",
    "compressionLevel",
    "defaultSemverRangePrefix",
    "enableColors",
    "enableGlobalCache",
    "enableHardenedMode",
    "enableImmutableInstalls",
    "enableInlineBuilds",
    "enableScripts",
    "enableTelemetry",
    "enableTransparentWorkspaces",
    "httpTimeout",
    "logFilters",
    "nmHoistingLimits",
    "nmMode",
    "nmSelfReferences",
    "nodeLinker",
    "npmAlwaysAuth",
    "npmAuthIdent",
    "npmAuthToken",
    "npmMinimalAgeGate",
    "npmPreapprovedPackages",
    "npmPublishAccess",
    "npmPublishRegistry",
    "npmRegistries",
    "npmRegistryServer",
    "npmScopes",
    "packageExtensions",
    "pnpEnableEsmLoader",
    "pnpFallbackMode",
    "pnpMode",
    "preferInteractive",
    "supportedArchitectures",
    "unsafeHttpWhitelist",
    "yarnPath",
    NULL,
};

/* The release that the repository carries, or NULL. */
static UwNpmProgram *own_release(UwTree *tree, const UwWorkspace *workspace)
{
    g_autofree char *settings = uw_path_join(workspace->root, BERRY_FILE);
    g_autoptr(UwDocument) document = uw_npm_read_yaml(tree, settings);
    const char *named = document != NULL ? uw_node_get_text(document->root, "yarnPath") : NULL;
    g_autofree char *path = named != NULL ? uw_path_join(workspace->root, named) : NULL;
    if (path == NULL || !uw_tree_has(tree, path))
        return NULL;
    g_auto(GStrv) parts =
        g_regex_split_simple("-(\\d+\\.\\d+\\.\\d+)\\.c?js$", path, G_REGEX_RAW, 0);
    char *version = g_strv_length(parts) > 1 ? g_strdup(parts[1])
                                             : uw_npm_pinned_version(tree, workspace->root, "yarn");
    const UwNpmProgram program = {version ?: g_strdup("3.0.0"),
                                  g_build_filename(UW_SANDBOX_TREE, path, NULL)};
    return g_memdup2(&program, sizeof program);
}

/* The repository's release is its own code, so an installed one of that version goes first. */
static UwNpmProgram *find_berry(UwTree *tree, const UwWorkspace *workspace, GError **error)
{
    g_autoptr(UwNpmProgram) own = own_release(tree, workspace);
    g_autoptr(UwNpmProgram) installed =
        uw_npm_program_find(tree, workspace, "yarn", 3, G_MAXINT, own == NULL ? error : NULL);
    if (own == NULL || (installed != NULL && strcmp(installed->version, own->version) == 0))
        return g_steal_pointer(&installed);
    if (!uw_npm_program_is_at_least(own, "3.0.0"))
        return uw_fail_null(error, UW_ERROR_UNSUPPORTED, "run `yarn set version stable`",
                            "Yarn %s cannot write a lockfile without installing", own->version);
    return g_steal_pointer(&own);
}

/* A committed credential that is only a variable would hide the user's. */
static void check_berry_file(UwSetup *setup, UwTree *tree, const char *path)
{
    g_autoptr(UwDocument) document = uw_npm_read_yaml(tree, path);
    g_autoptr(GBytes) bytes = uw_tree_read(tree, path, UW_NPMRC_LIMIT, NULL);
    if (document == NULL || bytes == NULL) {
        uw_npm_unseal(setup, "%s cannot be read", path);
        return;
    }
    UW_NODE_EACH (setting, document->root)
        if (!g_strv_contains(harmless, setting->key ?: ""))
            uw_npm_unseal(setup, "%s sets `%s`", path, setting->key ?: "");
    g_autofree char *text = uw_text_dup(bytes);
    g_autoptr(GRegex) login = g_regex_new("^( *)npmAuth(Token|Ident): *[\"']?\\$\\{.*",
                                          G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_autofree char *rest = g_regex_replace(login, text, -1, 0, "", 0, NULL);
    uw_npm_blank_variables(setup, text);
    /* A cover would also hide an upgrade's edit of a catalog. */
    if (uw_node_get(document->root, "npmRegistries") != NULL && strstr(text, "catalog") == NULL)
        uw_npm_cover(setup, tree, path, rest ?: "");
}

static json_t *berry_scopes(const UwNpmLayers *layers)
{
    json_t *scopes = json_object();
    UW_EACH (const UwNpmrcSetting, setting, layers->user->settings) {
        g_autofree char *url = uw_url_strip_credentials(setting->value, NULL);
        g_autofree char *scope = g_strndup(setting->key, strcspn(setting->key, ":"));
        if (url != NULL && *scope == '@')
            json_object_set_new(scopes, scope + 1, json_pack("{ss}", "npmRegistryServer", url));
    }
    return scopes;
}

static void write_user_file(UwSetup *setup, const UwNpmLayers *layers, const GPtrArray *registries)
{
    json_t *plain = json_array();
    g_autoptr(json_t) logins = json_object();
    UW_EACH (const UwRegistry, registry, registries) {
        g_autofree char *host = uw_url_host(registry->url);
        if (g_str_has_prefix(registry->url, "http:"))
            json_array_append_new(plain, uw_json_string(host));
        const char *header = registry->authorization;
        if (header != NULL && strchr(header, ' ') != NULL)
            json_object_set_new(
                logins, registry->url,
                json_pack("{ss sb}",
                          g_str_has_prefix(header, "Basic ") ? "npmAuthIdent" : "npmAuthToken",
                          strchr(header, ' ') + 1, "npmAlwaysAuth", true));
    }
    g_autoptr(json_t) file =
        json_pack("{so so}", "unsafeHttpWhitelist", plain, "npmScopes", berry_scopes(layers));
    g_hash_table_insert(setup->files, g_strdup(UW_SANDBOX_HOME "/" BERRY_FILE),
                        uw_json_dump(file, true));
    json_object_set(file, "npmRegistries", logins);
    g_hash_table_insert(setup->sealed_files, g_strdup(UW_SANDBOX_HOME "/" BERRY_FILE),
                        uw_json_dump(file, true));
}

/* With a global cache, Plug'n'Play would load packages from a folder that checks do not have. */
static const char berry_preamble[] =
    "export YARN_IGNORE_PATH=1 YARN_ENABLE_GLOBAL_CACHE=0 YARN_ENABLE_TELEMETRY=0 "
    "YARN_HTTP_RETRY=1\n"
    "export YARN_ENABLE_COLORS=0 YARN_ENABLE_HYPERLINKS=0\n"
    "[ -z \"$https_proxy\" ] || export YARN_HTTPS_PROXY=$https_proxy YARN_HTTP_PROXY=$https_proxy\n"
    "[ ! -f " UW_NPM_CA_FILE " ] || export NODE_EXTRA_CA_CERTS=" UW_NPM_CA_FILE;

static bool set_up_berry(UwSetup *setup, UwTree *tree, const UwWorkspace *workspace,
                         const GPtrArray *registries, GError **error)
{
    g_auto(UwNpmLayers) layers = uw_npm_layers_read(tree, workspace);
    g_autoptr(UwNpmProgram) program = find_berry(tree, workspace, error);
    if (program == NULL || !uw_npm_find_toolchain(setup, tree, workspace, layers.user, error) ||
        !uw_npm_pass_settings(setup, layers.user, layers.project, registries, NULL, error))
        return false;
    uw_npm_program_add(setup, program, tree, workspace, "yarn", berry_preamble);
    uw_npm_name_registry(setup, registries, "YARN_NPM_REGISTRY_SERVER");
    write_user_file(setup, &layers, registries);
    if (program->folder == NULL)
        uw_npm_unseal(setup, "only the repository's own copy of Yarn is version %s",
                      program->version);
    g_autoptr(GPtrArray) paths = uw_npm_settings_paths(tree, workspace, BERRY_FILE);
    UW_EACH (const char, path, paths)
        check_berry_file(setup, tree, path);
    uw_npm_unseal_for_strangers(setup, &layers, registries);
    setup->ignores_before = !uw_npm_program_is_at_least(program, FIRST_WITH_AGE);

    setup->install = g_strdup("yarn install --immutable");
    setup->download = g_strdup(BERRY "exec yarn install --immutable --mode=skip-build");
    g_ptr_array_add(setup->update, g_strdup(setup->download));
    setup->build = g_strdup("yarn install --immutable");
    return true;
}

/* The empty lockfile keeps Yarn from looking for a project further up. It fails on a `file:`
 * package that is in its mirror and not in the project's cache. */
static char *resolve_berry(const UwResolving *resolving)
{
    g_autoptr(UwNpmProgram) program = find_berry(resolving->tree, resolving->workspace, NULL);
    GString *script = g_string_new(BERRY "export YARN_ENABLE_MIRROR=0; : >>yarn.lock; ");
    if (resolving->before != 0 && program && uw_npm_program_is_at_least(program, FIRST_WITH_AGE))
        g_string_append_printf(script, "export YARN_NPM_MINIMAL_AGE_GATE=%" G_GINT64_FORMAT "; ",
                               uw_npm_age(resolving, UW_MINUTE));
    g_string_append(script, "exec yarn install --no-immutable --mode=update-lockfile");
    return g_string_free(script, false);
}

const UwManager uw_npm_berry = {
    .name = "yarn-berry",
    .programs = "node_modules/.bin",
    .settings = BERRY_FILE,
    .outage = "Response Code: (5\\d\\d|40[38]|429)|YN0041|YN0033|RequestError|TimeoutError|"
              "YN0001: .*(SyntaxError|ParseError|JSON)",
    .needs_unseal = "\\bspawn\\b.* EPERM",
    .too_young = "YN0082|YN0016|quarantined",
    .complaint = "YN00(?!00|13|85|86|02|60|73)\\d\\d: (?:\\S+ )?(.*)$",
    .set_up = set_up_berry,
    .lockfile = lockfile_path,
    .resolve = resolve_berry,
    .restyle = restyle,
    .force = uw_npm_yarn_force,
    .holder = holder,
    .override = override,
    .version_command = UW_STRV("sh", "-c", "yarn --version | grep -v '^1[.]'"),
    .install_hint = "commit Yarn's release with `yarnPath`, or install it with Corepack,",
};
