#include "ecosystems/npm/registry.h"

#include "core/base/clock.h"
#include "core/base/process.h"
#include "core/semver.h"
#include "core/syntax/json.h"
#include "ecosystems/npm/spec.h"

#include <string.h>

#define SHA1_BYTES 20

static const UwJsonFilter dist_filter[] = {{"tarball"}, {"integrity"}, {"shasum"}, {0}};
static const UwJsonFilter release_filter[] = {
    {"dist", dist_filter}, {"engines"}, {"deprecated"}, {"peerDependencies"}, {0},
};
static const UwJsonFilter versions_filter[] = {{"*", release_filter}, {0}};
static const UwJsonFilter document_filter[] = {
    {"versions", versions_filter}, {"time"}, {"dist-tags"}, {"repository"}, {0},
};

/* Releases from before 2017 have only a SHA-1, in hexadecimal. */
static char *integrity_from_shasum(const char *shasum)
{
    guchar bytes[SHA1_BYTES];
    if (shasum == NULL || strlen(shasum) != 2 * sizeof bytes)
        return NULL;
    for (size_t i = 0; i < sizeof bytes; i++) {
        int high = g_ascii_xdigit_value(shasum[2 * i]);
        int low = g_ascii_xdigit_value(shasum[2 * i + 1]);
        if (high < 0 || low < 0)
            return NULL;
        bytes[i] = (guchar)(high << 4 | low);
    }
    g_autofree char *encoded = g_base64_encode(bytes, sizeof bytes);
    return g_strconcat("sha1-", encoded, NULL);
}

static const char *keep_integrity(UwPackage *package, const UwNode *dist)
{
    const char *listed = uw_node_get_text(dist, "integrity");
    if (listed != NULL && *listed != '\0' && strchr(listed, ' ') == NULL)
        return listed;
    /* The field may list several hashes. */
    const char *strongest = listed != NULL ? strstr(listed, "sha512-") : NULL;
    g_autofree char *one = strongest != NULL
                               ? g_strndup(strongest, strcspn(strongest, " "))
                               : integrity_from_shasum(uw_node_get_text(dist, "shasum"));
    return uw_package_keep(package, one);
}

/* A map from names to ranges or versions, as lines of "NAME VALUE". */
static const char *keep_lines(UwPackage *package, const UwNode *map)
{
    if (uw_node_first(map) == NULL)
        return NULL;
    g_autoptr(GString) lines = g_string_new(NULL);
    UW_NODE_EACH (pair, map) {
        const char *value = uw_node_text(pair);
        if (pair->key == NULL || value == NULL || !uw_npm_name_is_valid(pair->key) ||
            strchr(value, '\n') != NULL)
            continue;
        g_string_append(lines, lines->len > 0 ? "\n" : "");
        g_string_append_c(g_string_append(lines, pair->key), ' ');
        g_string_append(lines, *value != '\0' ? value : "*");
    }
    return uw_package_keep(package, lines->str);
}

/* An empty message takes a deprecation back. */
static const char *deprecation_of(const UwNode *release)
{
    const UwNode *node = uw_node_get(release, "deprecated");
    const char *message = uw_node_is_true(node) ? "no reason given" : uw_node_text(node);
    return message != NULL && *message != '\0' ? message : NULL;
}

/* The release borrows from the document, which outlives the packing. */
static void add_release(UwPackage *package, const UwNode *node, GHashTable *times)
{
    const UwNode *dist = uw_node_get(node, "dist");
    const char *time = uw_node_text(g_hash_table_lookup(times, node->key));
    const char *deprecation = deprecation_of(node);
    g_autofree char *withdrawn =
        deprecation != NULL ? g_strconcat("deprecated: ", deprecation, NULL) : NULL;
    *uw_package_add(package, NULL) = (UwRelease){
        .version = node->key,
        .published = time != NULL ? uw_clock_parse(time) : 0,
        .withdrawn = uw_package_keep(package, withdrawn),
        .runtime = uw_node_text(uw_node_at(node, "engines", "node")),
        .archive = uw_node_get_text(dist, "tarball"),
        .integrity = keep_integrity(package, dist),
        .peers = keep_lines(package, uw_node_get(node, "peerDependencies")),
    };
}

/* npm has no field for a successor, so it is taken from the message where that is unmistakable: a
 * plain word counts only in quotes, before "instead" or as the last of a sentence. */
static char *successor_in(const char *message)
{
    static const char pattern[] =
        "(?i:\\b(?:renamed(?: to| as)?|moved to|replaced (?:by|with)|superseded by|in favou?r of|"
        "(?:migrate|switch) to|(?<!not |n't |longer )use)):? (?:the )?"
        "(?|[`'\"]((?:@[\\w.-]+/)?[a-z][a-z0-9_.-]*)[`'\"]"
        "|(@[\\w.-]+/[\\w.-]*\\w)"
        "|(?!v\\d|(?:it|this|that|them|latest|native)\\b)([a-z][a-z0-9_-]*)"
        "(?= instead| package|\\.?$|\\. ))";
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(regex, message, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

/* A deprecated `latest` alone may be one bad release. It speaks for the package when it names a
 * successor, or when no older release is left. */
static void describe_deprecation(UwPackage *package, const UwNode *versions)
{
    const char *message =
        package->latest != NULL ? deprecation_of(uw_node_get(versions, package->latest)) : NULL;
    if (message == NULL)
        return;
    g_autofree char *successor = successor_in(message);
    for (size_t i = 0; successor == NULL && i < package->releases->len; i++) {
        const UwRelease *release = uw_package_at(package, i);
        if (release->withdrawn == NULL && uw_semver_is_stable(release->version) &&
            uw_semver_compare(release->version, package->latest) < 0)
            return;
    }
    package->deprecated = message;
    package->successor = uw_package_keep(package, successor);
}

static const char *repository_of(const UwNode *root)
{
    const UwNode *node = uw_node_get(root, "repository");
    const char *url = uw_node_text(uw_node_is(node, UW_NODE_MAP) ? uw_node_get(node, "url") : node);
    return url != NULL && g_str_has_prefix(url, "git+") ? url + strlen("git+") : url;
}

static GBytes *digest_releases(const UwReply *reply, GError **error)
{
    g_autoptr(UwDocument) document = uw_json_read_only(reply->body, document_filter, error);
    if (document == NULL) {
        g_prefix_error(error, "the registry's answer is no package document: ");
        return NULL;
    }
    const UwNode *root = document->root;
    const UwNode *versions = uw_node_get(root, "versions");
    g_autoptr(GHashTable) times = uw_node_index(uw_node_get(root, "time"));
    g_autoptr(UwPackage) package = uw_package_new();
    UW_NODE_EACH (node, versions)
        if (node->key != NULL && node->kind == UW_NODE_MAP && uw_semver_is_valid(node->key))
            add_release(package, node, times);
    if (package->releases->len == 0 && g_hash_table_contains(times, "unpublished"))
        return uw_fail_null(error, UW_ERROR_MISSING, NULL, "the package was unpublished");
    if (package->releases->len == 0)
        return uw_fail_null(error, UW_ERROR_MALFORMED, "check that the address is an npm registry",
                            "the registry's answer lists no versions");
    const char *latest = uw_node_text(uw_node_at(root, "dist-tags", "latest"));
    package->latest = latest != NULL && uw_semver_is_valid(latest) ? latest : NULL;
    package->tags = keep_lines(package, uw_node_get(root, "dist-tags"));
    package->repository = repository_of(root);
    describe_deprecation(package, versions);
    return uw_package_pack(package);
}

const UwDigest uw_npm_releases_digest = {"npm-releases/1", digest_releases};

static bool look_up(const UwRegistryQuery *query, UwPackage *package, GError **error)
{
    if (!uw_npm_name_is_valid(query->name))
        return uw_fail(error, UW_ERROR_MALFORMED, NULL, "`%s` is not a valid npm package name",
                       query->name);
    g_autoptr(GString) path = g_string_new(query->name);
    g_string_replace(path, "/", "%2f", 1);
    /* Only the full document has dates. */
    UwRequest request = {
        .url = path->str, .accept = "application/json", .digest = &uw_npm_releases_digest};
    const UwReply *reply = uw_registry_ask(query->asker, query->registry, request);
    if (reply == NULL)
        return false;
    if (reply->error != NULL) {
        g_propagate_error(error, g_error_copy(reply->error));
        return false;
    }
    if (!uw_package_unpack(package, reply->body, error))
        return false;
    if (g_strcmp0(package->successor, query->name) == 0)
        package->successor = NULL;
    return true;
}

static char *ask_manager(const char *const *environment, GError **error)
{
    for (const char *const *manager = UW_STRV("npm", "pnpm", "yarn"); *manager; manager++) {
        g_autofree char *program = g_find_program_in_path(*manager);
        if (program != NULL)
            return uw_process_ask(UW_STRV(*manager, "config", "get", "registry"), NULL, environment,
                                  error);
    }
    return uw_fail_null(error, UW_ERROR_MISSING, "install npm, or set `registry` in ~/.npmrc",
                        "no setting names an npm registry, and npm is not installed");
}

static char *default_url(GError **error)
{
    return ask_manager(UW_STRV("npm_config_update_notifier=false"), error);
}

/* npm passes over empty variables, and refuses to read one file as both of its settings. */
static char *public_url(GError **error)
{
    return ask_manager(UW_STRV("npm_config_update_notifier=false", "npm_config_registry=",
                               "NPM_CONFIG_REGISTRY=", "NPM_CONFIG_USERCONFIG=",
                               "NPM_CONFIG_GLOBALCONFIG=", "npm_config_userconfig=/dev/null",
                               "npm_config_globalconfig=/nonexistent"),
                       error);
}

const UwRegistryOps uw_npm_registry = {
    .default_url = default_url,
    .public_url = public_url,
    .look_up = look_up,
};
