#include "ecosystems/npm/managers/setup.h"

#include "core/base/files.h"
#include "core/base/json.h"
#include "core/base/process.h"
#include "core/base/url.h"
#include "core/sandbox/system.h"
#include "ecosystems/npm/managers/runtime.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>

#define USER_FILE UW_SANDBOX_HOME "/.npmrc"
#define EXTRA_CA_FILE "/upwright/npm/extra-ca.pem"

/* These decide what is installed. None runs a program, names a file or weakens a connection. */
static const char *const harmless[] = {
    "allow-directory",
    "allow-file",
    "allow-git",
    "allow-remote",
    "before",
    "bin-links",
    "engine-strict",
    "force",
    "format-package-lock",
    "global-style",
    "ignore-scripts",
    "include",
    "include[]",
    "install-links",
    "install-strategy",
    "legacy-bundling",
    "legacy-peer-deps",
    "omit",
    "omit[]",
    "prefer-dedupe",
    "replace-registry-host",
    "strict-peer-deps",
    "tag",
    NULL,
};
static const char *const users_only[] = {"ca", "ca[]", "strict-ssl", NULL};

/* npm would wait for over a minute between tries. */
static const char defaults[] = "audit=false\nfund=false\nupdate-notifier=false\nprogress=false\n"
                               "fetch-retries=2\nfetch-retry-mintimeout=100\n"
                               "fetch-retry-maxtimeout=1000\nfetch-timeout=120000\n";

/* A version manager's shim may stand on PATH; the real npm then lies beside the real node. */
static char *find_npm(const char *prefix, bool is_usual)
{
    g_autofree char *on_path = is_usual ? g_find_program_in_path("npm") : NULL;
    g_autofree char *real = on_path != NULL ? realpath(on_path, NULL) : NULL;
    g_autofree char *beside = g_build_filename(prefix, "lib/node_modules/npm", NULL);
    return real != NULL && g_str_has_suffix(real, "/bin/npm-cli.js")
               ? g_canonicalize_filename("../..", real)
               : realpath(beside, NULL);
}

static void add_if_there(UwSetup *setup, const char *folder, const char *relative)
{
    g_autofree char *path = g_build_filename(folder, relative, NULL);
    if (g_file_test(path, G_FILE_TEST_EXISTS))
        uw_strings_add_once(setup->toolchain, path);
}

/* Never the whole prefix, which may be a home folder, and whose etc/npmrc may hold a token. */
static void add_runtime(UwSetup *setup, const UwNpmrc *user, const char *node, const char *prefix)
{
    uw_strings_add_once(setup->toolchain, node);
    g_hash_table_insert(setup->programs, g_strdup("node"), g_strdup(node));
    g_autofree char *library = g_build_filename(prefix, "lib/libnode.so*", NULL);
    glob_t found;
    if (glob(library, 0, NULL, &found) == 0)
        add_if_there(setup, prefix, "lib");
    globfree(&found);

    /* Native add-ons need headers, which they would otherwise download. */
    const char *named = uw_npmrc_get(user, "nodedir");
    const char *folder = named != NULL && g_path_is_absolute(named) ? named : prefix;
    g_autofree char *header = g_build_filename(folder, "include/node/node.h", NULL);
    if (g_file_test(header, G_FILE_TEST_EXISTS)) {
        add_if_there(setup, folder, "include/node");
        g_ptr_array_add(setup->environment, g_strconcat("npm_config_nodedir=", folder, NULL));
    }
}

/* Its version and its real path. */
static GStrv ask_node(const char *program, GError **error)
{
    g_autofree char *answer =
        uw_process_ask(UW_STRV(program, "-p", "process.versions.node + ' ' + process.execPath"),
                       NULL, UW_STRV("NODE_OPTIONS=", "NODE_EXTRA_CA_CERTS="), error);
    if (answer == NULL)
        return NULL;
    g_auto(GStrv) facts = g_strsplit(answer, " ", 2);
    if (g_strv_length(facts) < 2 || !g_path_is_absolute(facts[1]))
        return uw_fail_null(error, UW_ERROR_MISSING, "install Node.js", "`%s` is not Node.js",
                            program);
    return g_steal_pointer(&facts);
}

bool uw_npm_find_toolchain(UwSetup *setup, UwTree *tree, const UwWorkspace *workspace,
                           const UwNpmrc *user, GError **error)
{
    g_auto(GStrv) usual = ask_node("node", error);
    if (usual == NULL)
        return false;
    g_autofree char *program = uw_npm_choose_node(setup, tree, workspace, usual[0]);
    g_auto(GStrv) chosen = program != NULL ? ask_node(program, error) : g_strdupv(usual);
    if (chosen == NULL)
        return false;
    const char *version = chosen[0];
    const char *node = chosen[1];
    g_autofree char *prefix = g_canonicalize_filename("../..", node);
    add_runtime(setup, user, node, prefix);
    uw_setup_add_tool(setup, "node", version);

    g_autofree char *npm = find_npm(prefix, program == NULL);
    g_autofree char *path = npm != NULL ? g_build_filename(npm, "package.json", NULL) : NULL;
    g_autoptr(GBytes) text = path != NULL ? uw_file_read(path, UW_MANIFEST_LIMIT, NULL) : NULL;
    g_autoptr(json_t) manifest = uw_json_load(text);
    const char *npm_version = uw_json_get(manifest, "version");
    if (npm_version == NULL || g_ascii_strtoll(npm_version, NULL, 10) < 8)
        return uw_fail(error, UW_ERROR_MISSING, "install npm 8 or later", "npm is %s",
                       npm_version != NULL ? "too old" : "not installed");
    uw_strings_add_once(setup->toolchain, npm);
    g_hash_table_insert(setup->programs, g_strdup("npm"),
                        g_strconcat(npm, "/bin/npm-cli.js", NULL));
    g_hash_table_insert(setup->programs, g_strdup("npx"),
                        g_strconcat(npm, "/bin/npx-cli.js", NULL));
    uw_setup_add_tool(setup, "npm", npm_version);
    return true;
}

static void add_line(GString *file, const char *key, const char *value)
{
    g_autoptr(json_t) string = uw_json_string(value);
    g_autofree char *quoted = json_dumps(string, JSON_ENCODE_ANY);
    g_string_append_printf(file, "%s=%s\n", key, quoted);
}

static bool names_registry(const char *key)
{
    return g_regex_match_simple("\\A(@[\\w.~-]+:)?registry\\z", key, G_REGEX_RAW, 0);
}

/* Adds what is safe of one layer; later lines win. */
static void add_layer(GString *file, const UwNpmrc *npmrc, UwNpmrcLayer layer, UwNpmKeyFunc also)
{
    UW_EACH (const UwNpmrcSetting, setting, npmrc->settings) {
        if (setting->layer != layer)
            continue;
        g_autofree char *url =
            names_registry(setting->key) ? uw_url_strip_credentials(setting->value, NULL) : NULL;
        if (url == NULL && names_registry(setting->key))
            continue;
        if (url != NULL || g_strv_contains(harmless, setting->key) ||
            (also != NULL && also(setting->key)) ||
            (layer != UW_NPMRC_PROJECT && g_strv_contains(users_only, setting->key)))
            add_line(file, setting->key, url ?: setting->value);
    }
}

static GString *settings_file(const UwNpmrc *user, const UwNpmrc *project, UwNpmKeyFunc also,
                              bool has_ca)
{
    GString *file = g_string_new(defaults);
    add_layer(file, user, UW_NPMRC_GLOBAL, also);
    add_layer(file, user, UW_NPMRC_USER, also);
    add_layer(file, project, UW_NPMRC_PROJECT, also);
    add_layer(file, user, UW_NPMRC_ENVIRONMENT, also);
    if (has_ca)
        add_line(file, "cafile", UW_NPM_CA_FILE);
    return file;
}

static void add_credential(GString *file, const UwRegistry *registry)
{
    const char *space = registry->authorization ? strchr(registry->authorization, ' ') : NULL;
    const char *address = strstr(registry->url, "//");
    if (space == NULL || address == NULL)
        return;
    bool basic = g_str_has_prefix(registry->authorization, "Basic ");
    g_autofree char *key = g_strconcat(address, basic ? "/:_auth" : "/:_authToken", NULL);
    g_autoptr(json_t) string = uw_json_string(key);
    g_autofree char *quoted = json_dumps(string, JSON_ENCODE_ANY);
    add_line(file, quoted, space + 1);
}

static void add_everywhere(UwSetup *setup, const char *path, const GString *text)
{
    g_hash_table_insert(setup->files, g_strdup(path), uw_text_bytes(text->str));
    g_hash_table_insert(setup->sealed_files, g_strdup(path), uw_text_bytes(text->str));
}

/* npm's `cafile` replaces the built-in authorities, and Node's variable adds to them. */
static bool add_authorities(UwSetup *setup, const char *cafile, const GPtrArray *registries,
                            GError **error)
{
    g_autoptr(GString) own = g_string_new(NULL);
    g_autoptr(GString) extra = g_string_new(NULL);
    if (!uw_certificates_append(own, cafile, error))
        return false;
    if (own->len == 0)
        uw_certificates_append(extra, g_getenv("NODE_EXTRA_CA_CERTS"),
                               NULL); /* as Node ignores it */
    UW_EACH (const UwRegistry, registry, registries)
        if (g_strcmp0(registry->ca_file, cafile) != 0 &&
            !uw_certificates_append(own->len > 0 ? own : extra, registry->ca_file, error))
            return false;
    if (own->len > 0)
        add_everywhere(setup, UW_NPM_CA_FILE, own);
    if (extra->len > 0) {
        add_everywhere(setup, EXTRA_CA_FILE, extra);
        g_ptr_array_add(setup->environment, g_strdup("NODE_EXTRA_CA_CERTS=" EXTRA_CA_FILE));
    }
    return true;
}

static char *first_set(const UwNpmrc *user, const char *const *keys, const char *const *variables)
{
    for (; *keys != NULL; keys++)
        if (uw_npmrc_get(user, *keys) != NULL &&
            !g_strv_contains(UW_STRV("", "null", "false"), uw_npmrc_get(user, *keys)))
            return g_strdup(uw_npmrc_get(user, *keys));
    for (; *variables != NULL; variables++)
        if (g_getenv(*variables) != NULL)
            return g_strdup(g_getenv(*variables));
    return NULL;
}

bool uw_npm_pass_settings(UwSetup *setup, const UwNpmrc *user, const UwNpmrc *project,
                          const GPtrArray *registries, UwNpmKeyFunc also, GError **error)
{
    if (!add_authorities(setup, uw_npmrc_get(user, "cafile"), registries, error))
        return false;
    g_autoptr(GString) file =
        settings_file(user, project, also, g_hash_table_contains(setup->files, UW_NPM_CA_FILE));
    add_everywhere(setup, USER_FILE, file);
    UW_EACH (const UwRegistry, registry, registries)
        add_credential(file, registry);
    g_hash_table_insert(setup->sealed_files, g_strdup(USER_FILE), uw_text_bytes(file->str));
    g_ptr_array_add(setup->environment, g_strdup("npm_config_userconfig=" USER_FILE));

    /* Only a variable outranks the project's file, which scripts do see. */
    const UwNpmrcSetting *general = uw_npmrc_choose(user, project, "registry");
    g_autofree char *url = general != NULL && general->layer == UW_NPMRC_ENVIRONMENT
                               ? uw_url_strip_credentials(general->value, NULL)
                               : NULL;
    if (url != NULL)
        g_ptr_array_add(setup->environment, g_strconcat("npm_config_registry=", url, NULL));

    setup->upstream = first_set(user, UW_STRV("https-proxy", "proxy"),
                                UW_STRV("https_proxy", "HTTPS_PROXY", "http_proxy", "HTTP_PROXY"));
    setup->no_upstream = first_set(user, UW_STRV("noproxy"), UW_STRV("no_proxy", "NO_PROXY"));
    return true;
}
