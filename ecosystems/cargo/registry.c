#include "ecosystems/cargo/registry.h"

#include "core/base/clock.h"
#include "core/base/files.h"
#include "core/base/process.h"
#include "core/semver.h"
#include "core/syntax/json.h"
#include "ecosystems/cargo/config.h"
#include "ecosystems/cargo/versions.h"

#include <string.h>

#define MAX_NAME_BYTES 64
#define SHA256_BYTES ((size_t)32)
#define NOT_AN_INDEX "check that the address is that of a sparse index"

static const UwJsonFilter dependency_fields[] = {
    {"name"}, {"package"}, {"req"}, {"kind"}, {"optional"}, {0},
};
static const UwJsonFilter release_fields[] = {
    {"name"},    {"vers"},         {"cksum"}, {"yanked"},
    {"pubtime"}, {"rust_version"}, {"v"},     {"deps", dependency_fields},
    {0},
};

static const char *keep_integrity(UwPackage *package, const char *hex)
{
    guchar hash[SHA256_BYTES];
    if (hex == NULL || strlen(hex) != 2 * SHA256_BYTES ||
        strspn(hex, "0123456789abcdefABCDEF") != 2 * SHA256_BYTES)
        return NULL;
    for (size_t i = 0; i < SHA256_BYTES; i++)
        hash[i] =
            (guchar)(g_ascii_xdigit_value(hex[2 * i]) << 4 | g_ascii_xdigit_value(hex[2 * i + 1]));
    g_autofree char *encoded = g_base64_encode(hash, sizeof hash);
    g_autofree char *integrity = g_strconcat("sha256-", encoded, NULL);
    return uw_package_keep(package, integrity);
}

/* The crates of one release train pin each other at their own version. */
static bool is_of_train(const char *version, const char *range)
{
    g_autofree char *pinned = *range == '=' ? uw_cargo_pinned(range) : NULL;
    return pinned != NULL && uw_semver_compare(pinned, version) == 0;
}

/* A crate that is named after one that it needs, as `tool_extras` after `tool`, works on its types.
 */
static bool is_extended(const char *crate, const UwNode *dependency, const char *name)
{
    return crate != NULL && g_str_has_prefix(crate, name) &&
           strspn(crate + strlen(name), "-_") > 0 &&
           !uw_node_is_true(uw_node_get(dependency, "optional"));
}

/* Any other dependency binds nothing in the project: Cargo can hold several majors of a crate. */
static const char *keep_peers(UwPackage *package, const UwNode *line, const char *version)
{
    g_autoptr(GString) peers = g_string_new(NULL);
    UW_NODE_EACH (dependency, uw_node_get(line, "deps")) {
        const char *range = uw_node_get_text(dependency, "req");
        const char *renamed = uw_node_get_text(dependency, "package");
        const char *name = renamed != NULL ? renamed : uw_node_get_text(dependency, "name");
        if (name == NULL || range == NULL ||
            g_strcmp0(uw_node_get_text(dependency, "kind"), "dev") == 0)
            continue;
        if (is_of_train(version, range) ||
            is_extended(uw_node_get_text(line, "name"), dependency, name))
            g_string_append_printf(peers, "%s %s\n", name, range);
    }
    return peers->len > 0 ? uw_package_keep(package, peers->str) : NULL;
}

/* An index file has one object on each line; as one list, they are parsed in one go. */
static GBytes *as_list(GBytes *lines)
{
    size_t size = 0;
    const char *text = g_bytes_get_data(lines, &size);
    GString *list = g_string_append_c(g_string_sized_new(size + 2), '[');
    for (size_t at = uw_text_mark_length(lines); at < size; at++) {
        if (g_ascii_isspace(text[at]))
            continue;
        const char *newline = memchr(text + at, '\n', size - at);
        size_t end = newline != NULL ? (size_t)(newline - text) : size;
        g_string_append(list, list->len > 1 ? ",\n" : "");
        g_string_append_len(list, text + at, (gssize)(end - at));
        at = end;
    }
    return g_string_free_to_bytes(g_string_append_c(list, ']'));
}

static GBytes *digest_releases(const UwReply *reply, GError **error)
{
    g_autoptr(GBytes) list = as_list(reply->body);
    g_autoptr(UwDocument) document = uw_json_read_only(list, release_fields, error);
    if (document == NULL)
        return NULL;
    g_autoptr(UwPackage) package = uw_package_new();
    UW_NODE_EACH (line, document->root) {
        const char *format = uw_node_get_text(line, "v");
        if (format != NULL && g_ascii_strtoull(format, NULL, 10) > 2)
            continue; /* Cargo cannot use it either */
        const char *version = uw_node_get_text(line, "vers");
        if (version == NULL)
            return uw_fail_null(error, UW_ERROR_MALFORMED, NOT_AN_INDEX,
                                "a line of the index names no version");
        const char *published = uw_node_get_text(line, "pubtime");
        UwRelease *release = uw_package_add(package, version);
        release->published = published != NULL ? uw_clock_parse(published) : 0;
        release->withdrawn = uw_node_is_true(uw_node_get(line, "yanked")) ? "yanked" : NULL;
        release->runtime = uw_package_keep(package, uw_node_get_text(line, "rust_version"));
        release->integrity = keep_integrity(package, uw_node_get_text(line, "cksum"));
        release->peers = keep_peers(package, line, version);
    }
    if (package->releases->len == 0)
        return uw_fail_null(error, UW_ERROR_MALFORMED, NOT_AN_INDEX, "the index lists no release");
    return uw_package_pack(package);
}

static GBytes *digest_config(const UwReply *reply, GError **error)
{
    g_autoptr(UwDocument) document = uw_json_read(reply->body, error);
    if (document == NULL)
        return NULL;
    const char *downloads = uw_node_get_text(document->root, "dl");
    if (downloads == NULL || strlen(downloads) > 2 * UW_KIB)
        return uw_fail_null(error, UW_ERROR_MALFORMED, NOT_AN_INDEX,
                            "config.json gives no download address");
    return uw_text_bytes(downloads);
}

static const UwDigest releases_digest = {"cargo-releases/2", digest_releases};
static const UwDigest config_digest = {"cargo-config/1", digest_config};

static bool is_name(const char *name)
{
    size_t length = strspn(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_");
    return length > 0 && length <= MAX_NAME_BYTES && name[length] == '\0';
}

/* The index's folders for a name: "1", "2", "3/a" or "ab/cd". */
static char *prefix_of(const char *name)
{
    size_t length = strlen(name);
    return length < 3    ? g_strdup_printf("%zu", length)
           : length == 3 ? g_strdup_printf("3/%c", name[0])
                         : g_strdup_printf("%.2s/%.2s", name, name + 2);
}

/* The download address, with only the markers for a release left in it. */
static GString *archive_pattern(GBytes *downloads, const char *name)
{
    g_autofree char *text = uw_text_dup(downloads);
    g_autofree char *prefix = prefix_of(name);
    g_autofree char *lower = g_ascii_strdown(prefix, -1);
    GString *pattern = g_string_new(text);
    if (strchr(text, '{') == NULL)
        g_string_append(pattern, &"/{crate}/{version}/download"[g_str_has_suffix(text, "/")]);
    g_string_replace(pattern, "{crate}", name, 0);
    g_string_replace(pattern, "{prefix}", prefix, 0);
    g_string_replace(pattern, "{lowerprefix}", lower, 0);
    return pattern;
}

static void fill_in_checksum(GString *url, const char *integrity)
{
    if (integrity == NULL || strstr(url->str, "{sha256-checksum}") == NULL)
        return;
    size_t size = 0;
    g_autofree guchar *hash = g_base64_decode(integrity + strlen("sha256-"), &size);
    g_autoptr(GString) hex = g_string_new(NULL);
    for (size_t i = 0; i < size; i++)
        g_string_append_printf(hex, "%02x", hash[i]);
    g_string_replace(url, "{sha256-checksum}", hex->str, 0);
}

void uw_cargo_set_archives(UwPackage *package, GBytes *downloads, const char *name)
{
    g_autoptr(GString) pattern = archive_pattern(downloads, name);
    g_autoptr(GString) url = g_string_new(NULL);
    for (size_t i = 0; i < package->releases->len; i++) {
        UwRelease *release = uw_package_at(package, i);
        g_string_replace(g_string_assign(url, pattern->str), "{version}", release->version, 0);
        fill_in_checksum(url, release->integrity);
        release->archive = uw_package_keep(package, url->str);
    }
}

static bool pass_on(const UwReply *reply, GError **error)
{
    if (reply->status == 401)
        return uw_fail(error, UW_ERROR_NETWORK,
                       "give the registry's index and its token in your own Cargo settings, or in "
                       "CARGO_REGISTRIES_NAME_INDEX and _TOKEN",
                       "%s", reply->error->message);
    g_propagate_error(error, g_error_copy(reply->error));
    return false;
}

static bool look_up(const UwRegistryQuery *query, UwPackage *package, GError **error)
{
    if (g_str_has_suffix(query->registry->url, UW_CARGO_GIT_INDEX))
        return uw_fail(error, UW_ERROR_UNSUPPORTED,
                       "give Cargo the registry's sparse index (`sparse+https://...`)",
                       "the registry's index is a git repository, which Upwright does not read");
    if (!is_name(query->name))
        return uw_fail(error, UW_ERROR_MALFORMED, "correct it in Cargo.toml",
                       "`%s` is no valid name for a crate", query->name);
    g_autofree char *lower = g_ascii_strdown(query->name, -1);
    g_autofree char *prefix = prefix_of(lower);
    g_autofree char *path = g_strconcat(prefix, "/", lower, NULL);
    const UwReply *config = uw_registry_ask(
        query->asker, query->registry, (UwRequest){.url = "config.json", .digest = &config_digest});
    const UwReply *index = uw_registry_ask(query->asker, query->registry,
                                           (UwRequest){.url = path, .digest = &releases_digest});
    if (config == NULL || index == NULL)
        return false;
    if (config->error != NULL && uw_error_is(config->error, UW_ERROR_MISSING))
        return uw_fail(error, UW_ERROR_MALFORMED, NOT_AN_INDEX, "the registry has no config.json");
    if (config->error != NULL || index->error != NULL)
        return pass_on(config->error != NULL ? config : index, error);
    if (!uw_package_unpack(package, index->body, error))
        return false;
    uw_cargo_set_archives(package, config->body, query->name);
    return true;
}

/* Cargo prints its default nowhere. It does name the folder of each index that it has read
 * HOST-HASH, so it is made to resolve one small crate with a home that has no settings. */
static char *find_default(const char *folder, GError **error)
{
    g_autoptr(GBytes) project = uw_text_bytes("[package]\nname = 'probe'\nversion = '0.0.0'\n"
                                              "[lib]\npath = 'lib.rs'\n[workspace]\n"
                                              "[dependencies]\ncfg-if = '1'\n");
    g_autofree char *manifest = g_build_filename(folder, "Cargo.toml", NULL);
    g_autofree char *home = g_strconcat("CARGO_HOME=", folder, NULL);
    if (!uw_file_write(manifest, project, error))
        return NULL;
    g_autofree char *said =
        uw_process_ask(UW_STRV("cargo", "generate-lockfile", "--manifest-path", manifest), NULL,
                       UW_STRV(home), error);
    if (said == NULL)
        return NULL;
    g_autofree char *indexes = g_build_filename(folder, "registry", "index", NULL);
    g_autoptr(GDir) listing = g_dir_open(indexes, 0, NULL);
    const char *name = listing != NULL ? g_dir_read_name(listing) : NULL;
    g_autofree char *clone = name != NULL ? g_build_filename(indexes, name, ".git", NULL) : NULL;
    if (name == NULL || strchr(name, '-') == NULL || g_file_test(clone, G_FILE_TEST_EXISTS))
        return uw_fail_null(error, UW_ERROR_UNSUPPORTED, NULL,
                            "this `cargo` uses no sparse index (1.70 and later do)");
    return g_strdup_printf("https://%.*s", (int)(strrchr(name, '-') - name), name);
}

static char *default_url(GError **error)
{
    g_autofree char *folder = g_dir_make_tmp("upwright-cargo-XXXXXX", error);
    if (folder == NULL)
        return NULL;
    char *url = find_default(folder, error);
    uw_folder_remove(folder, NULL);
    return url;
}

const UwRegistryOps uw_cargo_registry = {
    .default_url = default_url,
    .default_url_goes_out = true,
    .look_up = look_up,
};
