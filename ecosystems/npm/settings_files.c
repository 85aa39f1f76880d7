/* Each manager's own settings files, translated into npm's keys. */
#include "core/base/path.h"
#include "core/syntax/toml.h"
#include "core/syntax/yaml.h"
#include "ecosystems/npm/settings.h"

#include <string.h>

typedef bool (*Translator)(UwNpmrc *npmrc, UwNpmrcLayer layer, GBytes *text, GError **error);

typedef struct {
    UwNpmrc *npmrc;
    UwNpmrcLayer layer;
} Target;

static void set(Target target, const char *key, const char *value)
{
    uw_npmrc_set(target.npmrc, target.layer, key, value);
}

static void set_registry(Target target, const char *scope, const char *url)
{
    g_autofree char *key = scope == NULL
                               ? g_strdup("registry")
                               : g_strconcat(*scope != '@' ? "@" : "", scope, ":registry", NULL);
    set(target, key, url);
}

/* `login` is USER:PASSWORD, plain or already in Base64. A NULL `url` leaves them without an
 * address, which ties them to the general registry of the same settings. */
static void set_credentials(Target target, const char *url, const char *token, const char *login)
{
    g_autofree char *expanded = url != NULL ? uw_npmrc_expand(url, target.layer) : NULL;
    g_autofree char *whole =
        expanded != NULL ? g_strconcat(*expanded == '/' ? "https:" : "", expanded, NULL) : NULL;
    g_autofree char *address = whole != NULL ? uw_npm_settings_address(whole) : NULL;
    if (url != NULL && address == NULL)
        return;
    g_autofree char *prefix = address != NULL ? g_strconcat(address, ":", NULL) : g_strdup("");
    g_autofree char *token_key = g_strconcat(prefix, "_authToken", NULL);
    set(target, token_key, token);
    g_autofree char *plain = login != NULL ? uw_npmrc_expand(login, target.layer) : NULL;
    if (plain == NULL || strstr(plain, "${") != NULL)
        return;
    g_autofree char *encoded = strchr(plain, ':') != NULL
                                   ? g_base64_encode((const guchar *)plain, strlen(plain))
                                   : g_strdup(plain);
    g_autofree char *login_key = g_strconcat(prefix, "_auth", NULL);
    set(target, login_key, encoded);
}

/* Yarn 1: lines of KEY VALUE, either of which may be quoted. */
static bool read_yarnrc(UwNpmrc *npmrc, UwNpmrcLayer layer, GBytes *text, GError **error)
{
    g_autofree char *copy = uw_text_dup(text);
    if (strlen(copy) != g_bytes_get_size(text))
        return uw_fail(error, UW_ERROR_MALFORMED, "save it as UTF-8", "it looks like UTF-16");
    char *rest = copy + uw_text_mark_length(text);
    while (rest != NULL) {
        g_auto(GStrv) words = NULL;
        int count = 0;
        if (!g_shell_parse_argv(strsep(&rest, "\r\n"), &count, &words, NULL) || count != 2)
            continue;
        if (g_str_has_suffix(words[0], ":"))
            words[0][strlen(words[0]) - 1] = '\0';
        uw_npmrc_set(npmrc, layer, words[0], words[1]);
    }
    return true;
}

static void set_berry_credentials(Target target, const char *url, const UwNode *node)
{
    set_credentials(target, url, uw_node_get_text(node, "npmAuthToken"),
                    uw_node_get_text(node, "npmAuthIdent"));
}

static bool read_berry(UwNpmrc *npmrc, UwNpmrcLayer layer, GBytes *text, GError **error)
{
    g_autoptr(UwDocument) document = uw_yaml_read(text, error);
    if (document == NULL)
        return false;
    Target target = {npmrc, layer};
    const UwNode *root = document->root;
    set_registry(target, NULL, uw_node_get_text(root, "npmRegistryServer"));
    set_berry_credentials(target, NULL, root);
    set(target, "npm-minimal-age-gate", uw_node_get_text(root, "npmMinimalAgeGate"));
    set(target, "cafile", uw_node_get_text(root, "httpsCaFilePath"));
    UW_NODE_EACH (registry, uw_node_get(root, "npmRegistries"))
        if (registry->key != NULL)
            set_berry_credentials(target, registry->key, registry);
    UW_NODE_EACH (scope, uw_node_get(root, "npmScopes")) {
        const char *url = uw_node_get_text(scope, "npmRegistryServer");
        if (scope->key == NULL || url == NULL)
            continue;
        set_registry(target, scope->key, url);
        set_berry_credentials(target, url, scope);
    }
    return true;
}

static bool read_pnpm(UwNpmrc *npmrc, UwNpmrcLayer layer, GBytes *text, GError **error)
{
    g_autoptr(UwDocument) document = uw_yaml_read(text, error);
    if (document == NULL)
        return false;
    Target target = {npmrc, layer};
    set_registry(target, NULL, uw_node_get_text(document->root, "registry"));
    set(target, "minimum-release-age", uw_node_get_text(document->root, "minimumReleaseAge"));
    UW_NODE_EACH (scope, uw_node_get(document->root, "registries"))
        if (scope->key != NULL)
            set_registry(target, *scope->key == '@' ? scope->key : NULL, uw_node_text(scope));
    return true;
}

/* Bun writes a variable as a whole value, `$NAME`. The caller owns the result. */
static char *bun_text(const UwNode *node)
{
    const char *text = uw_node_text(node);
    return text != NULL && text[0] == '$' && text[1] != '{' ? g_strdup_printf("${%s}", text + 1)
                                                            : g_strdup(text);
}

/* A URL, or a table with one. */
static void set_bun_registry(Target target, const char *scope, const UwNode *node)
{
    g_autofree char *url =
        bun_text(uw_node_is(node, UW_NODE_MAP) ? uw_node_get(node, "url") : node);
    g_autofree char *token = bun_text(uw_node_get(node, "token"));
    g_autofree char *user = bun_text(uw_node_get(node, "username"));
    g_autofree char *password = bun_text(uw_node_get(node, "password"));
    g_autofree char *login = user && password ? g_strconcat(user, ":", password, NULL) : NULL;
    set_registry(target, scope, url);
    if (url != NULL || scope == NULL)
        set_credentials(target, url, token, login);
}

static bool read_bunfig(UwNpmrc *npmrc, UwNpmrcLayer layer, GBytes *text, GError **error)
{
    g_autoptr(UwDocument) document = uw_toml_read(text, error);
    if (document == NULL)
        return false;
    Target target = {npmrc, layer};
    const UwNode *install = uw_node_get(document->root, "install");
    set_bun_registry(target, NULL, uw_node_get(install, "registry"));
    UW_NODE_EACH (scope, uw_node_get(install, "scopes"))
        if (scope->key != NULL)
            set_bun_registry(target, scope->key, scope);
    const char *age = uw_node_get_text(install, "minimumReleaseAge");
    g_autoptr(GString) digits = g_string_new(age);
    g_string_replace(digits, "_", "", 0);
    set(target, "bun-minimum-release-age", age != NULL ? digits->str : NULL);
    set(target, "cafile", uw_node_get_text(install, "cafile"));
    return true;
}

typedef enum {
    IN_HOME,
    IN_CONFIG,
    IN_PROJECT,
    IN_PROJECT_AND_ABOVE,
} Place;

/* Within a manager, a later row overrides an earlier one. */
static const struct {
    const char *manager;
    Place place;
    const char *file;
    Translator read;
} files[] = {
    {"npm", IN_PROJECT, ".npmrc", uw_npmrc_parse},
    {"pnpm", IN_CONFIG, "pnpm/rc", uw_npmrc_parse},
    {"pnpm", IN_CONFIG, "pnpm/auth.ini", uw_npmrc_parse},
    {"pnpm", IN_CONFIG, "pnpm/config.yaml", read_pnpm},
    {"pnpm", IN_PROJECT, ".npmrc", uw_npmrc_parse},
    {"pnpm", IN_PROJECT, "pnpm-workspace.yaml", read_pnpm},
    {"yarn", IN_HOME, ".yarnrc", read_yarnrc},
    {"yarn", IN_PROJECT_AND_ABOVE, ".yarnrc", read_yarnrc},
    {"yarn", IN_PROJECT_AND_ABOVE, ".npmrc", uw_npmrc_parse},
    {"yarn-berry", IN_HOME, ".yarnrc.yml", read_berry},
    {"yarn-berry", IN_PROJECT_AND_ABOVE, ".yarnrc.yml", read_berry},
    {"bun", IN_HOME, ".bunfig.toml", read_bunfig},
    {"bun", IN_CONFIG, ".bunfig.toml", read_bunfig},
    {"bun", IN_PROJECT, ".npmrc", uw_npmrc_parse},
    {"bun", IN_PROJECT, "bunfig.toml", read_bunfig},
};

static const struct {
    const char *manager, *variable, *key;
} variables[] = {
    {"pnpm", "pnpm_config_registry", "registry"},
    {"pnpm", "pnpm_config_minimum_release_age", "minimum-release-age"},
    {"yarn", "YARN_REGISTRY", "registry"},
    {"yarn-berry", "YARN_NPM_REGISTRY_SERVER", "registry"},
    {"yarn-berry", "YARN_NPM_AUTH_TOKEN", "_authToken"},
    {"yarn-berry", "YARN_NPM_MINIMAL_AGE_GATE", "npm-minimal-age-gate"},
    {"bun", "BUN_CONFIG_REGISTRY", "registry"},
    {"bun", "BUN_CONFIG_TOKEN", "_authToken"},
};

static void add_file(Target target, Translator read, UwTree *tree, const char *path, UwGaps *gaps)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) text = uw_npmrc_load(tree, path, gaps);
    if (text != NULL && !read(target.npmrc, target.layer, text, &error))
        uw_gaps_add_error(gaps, path, error);
}

UwNpmrc *uw_npm_settings_of_user(const char *manager, UwGaps *gaps)
{
    /* Yarn 2 and later read none of npm's settings. */
    UwNpmrc *npmrc = strcmp(manager, "yarn-berry") == 0 ? uw_npmrc_new() : uw_npmrc_read_user(gaps);
    /* Yarn 1 writes its default registry into its own file, and lets npm's outrank it. */
    Target target = {npmrc, strcmp(manager, "yarn") == 0 ? UW_NPMRC_GLOBAL : UW_NPMRC_USER};
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        if (files[i].place > IN_CONFIG || strcmp(files[i].manager, manager) != 0)
            continue;
        const char *folder = files[i].place == IN_HOME ? g_get_home_dir() : g_get_user_config_dir();
        g_autofree char *path = g_build_filename(folder, files[i].file, NULL);
        add_file(target, files[i].read, NULL, path, gaps);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(variables); i++) {
        const char *value = g_getenv(variables[i].variable);
        if (value != NULL && *value != '\0' && strcmp(variables[i].manager, manager) == 0)
            uw_npmrc_set(npmrc, UW_NPMRC_ENVIRONMENT, variables[i].key, value);
    }
    return npmrc;
}

UwNpmrc *uw_npm_settings_of_project(const char *manager, UwTree *tree, const char *folder,
                                    UwGaps *gaps)
{
    Target target = {uw_npmrc_new(), UW_NPMRC_PROJECT};
    size_t length = strcmp(folder, ".") != 0 ? strlen(folder) : 0;
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        if (files[i].place < IN_PROJECT || strcmp(files[i].manager, manager) != 0)
            continue;
        for (size_t end = files[i].place == IN_PROJECT ? length : 0; end <= length; end++) {
            if (end > 0 && end < length && folder[end] != '/')
                continue;
            g_autofree char *above = g_strndup(folder, end);
            g_autofree char *path = uw_path_join(above, files[i].file);
            add_file(target, files[i].read, tree, path, gaps);
        }
    }
    return target.npmrc;
}
