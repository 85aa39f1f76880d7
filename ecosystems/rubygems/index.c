#include "ecosystems/rubygems/index.h"

#include "core/base/clock.h"
#include "core/syntax/json.h"
#include "ecosystems/rubygems/version.h"

#include <string.h>

#define DOCUMENT_LIMIT (64 * UW_MIB)
#define NOT_AN_INDEX "check that the source is a gem server with a compact index"
#define SHA256_LENGTH 32

static bool is_safe_in_url(const char *name)
{
    for (const char *at = name; *at != '\0'; at++)
        if (!g_ascii_isalnum(*at) && strchr("._-", *at) == NULL)
            return false;
    return name[strspn(name, ".")] != '\0';
}

static const char *keep_integrity(UwPackage *package, const char *hex)
{
    guchar digest[SHA256_LENGTH];
    if (strlen(hex) != 2 * sizeof digest || hex[strspn(hex, "0123456789abcdefABCDEF")] != '\0')
        return NULL;
    for (size_t i = 0; i < sizeof digest; i++)
        digest[i] = g_ascii_xdigit_value(hex[2 * i]) * 16 + g_ascii_xdigit_value(hex[2 * i + 1]);
    g_autofree char *encoded = g_base64_encode(digest, sizeof digest);
    g_autofree char *integrity = g_strconcat("sha256-", encoded, NULL);
    return uw_package_keep(package, integrity);
}

/* From `NAME:REQ&REQ,...`. A bundle has one version of each gem, so every dependency is a peer. */
static const char *keep_peers(UwPackage *package, char *dependencies)
{
    if (dependencies == NULL || *dependencies == '\0')
        return NULL;
    g_strdelimit(dependencies, ",", '\n');
    g_strdelimit(dependencies, ":", ' ');
    return uw_package_keep(package, g_strdelimit(dependencies, "&", ','));
}

static void read_facts(UwPackage *package, UwRelease *release, char *facts)
{
    while (facts != NULL) {
        char *value = strsep(&facts, ",");
        const char *key = strsep(&value, ":");
        if (value == NULL)
            continue;
        if (strcmp(key, "checksum") == 0)
            release->integrity = keep_integrity(package, value);
        else if (strcmp(key, "ruby") == 0)
            release->runtime = uw_package_keep(package, g_strdelimit(value, "&", ','));
        else if (strcmp(key, "created_at") == 0)
            release->published = uw_clock_parse(value);
    }
}

/* `VERSION[-PLATFORM] DEPENDENCIES|FACTS`, as a release whose `archive` holds the platform. */
static bool read_build(UwPackage *builds, char *line)
{
    char *platform = strsep(&line, " ");
    const char *version = strsep(&platform, "-");
    if (!uw_gem_versioning.is_valid(version) || (platform != NULL && !is_safe_in_url(platform)))
        return false;
    UwRelease *build = uw_package_add(builds, version);
    build->archive = uw_package_keep(builds, platform);
    build->peers = keep_peers(builds, strsep(&line, "|"));
    read_facts(builds, build, line);
    return true;
}

static GBytes *digest_info(const UwReply *reply, GError **error)
{
    g_autofree char *text = uw_text_dup(reply->body);
    g_autoptr(UwPackage) package = uw_package_new();
    bool in_body = false;
    bool is_index = strlen(text) == g_bytes_get_size(reply->body);
    for (char *rest = text + uw_text_mark_length(reply->body); rest != NULL && is_index;) {
        char *line = g_strchomp(strsep(&rest, "\n"));
        if (!in_body)
            in_body = strcmp(line, "---") == 0;
        else if (*line != '\0')
            is_index = read_build(package, line);
    }
    if (!in_body || !is_index)
        return uw_fail_null(error, UW_ERROR_MALFORMED, NOT_AN_INDEX,
                            "the answer is not a list of a gem's versions");
    return uw_package_pack(package);
}

static GBytes *digest_dates(const UwReply *reply, GError **error)
{
    const UwJsonFilter *filter =
        UW_JSON_KEEP({"number"}, {"created_at"}, {"metadata", UW_JSON_KEEP({"source_code_uri"})});
    g_autoptr(UwDocument) document = uw_json_read_only(reply->body, filter, NULL);
    if (document == NULL || !uw_node_is(document->root, UW_NODE_LIST))
        return uw_fail_null(error, UW_ERROR_MALFORMED, "check the gem server",
                            "the answer is not a list of a gem's release dates");
    g_autoptr(UwPackage) package = uw_package_new();
    UW_NODE_EACH (entry, document->root) {
        const char *number = uw_node_get_text(entry, "number");
        const char *created = uw_node_get_text(entry, "created_at");
        if (number != NULL && created != NULL)
            uw_package_add(package, number)->published = uw_clock_parse(created);
        if (package->repository == NULL)
            package->repository = uw_package_keep(
                package, uw_node_text(uw_node_at(entry, "metadata", "source_code_uri")));
    }
    return uw_package_pack(package);
}

static const UwReply *ask(const UwRegistryQuery *query, const char *before, const char *after,
                          const UwDigest *digest)
{
    g_autofree char *path = g_strconcat(before, query->name, after, NULL);
    return uw_registry_ask(query->asker, query->registry,
                           (UwRequest){.url = path, .limit = DOCUMENT_LIMIT, .digest = digest});
}

static bool unpack_reply(const UwReply *reply, UwPackage *package, GError **error)
{
    if (reply != NULL && reply->error != NULL)
        g_propagate_error(error, g_error_copy(reply->error));
    return reply != NULL && reply->error == NULL && uw_package_unpack(package, reply->body, error);
}

/* The platforms that the version in use is built for, where it has no plain build. With no
 * version in use, and no plain build at all, every platform. */
static GHashTable *platforms_in_use(const UwRegistryQuery *query, const UwPackage *builds)
{
    bool is_listed = false;
    for (unsigned i = 0; i < builds->releases->len; i++)
        is_listed |= g_strcmp0(uw_package_at(builds, i)->version, query->version) == 0;
    GHashTable *platforms = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned i = 0; i < builds->releases->len; i++) {
        const UwRelease *build = uw_package_at(builds, i);
        if (is_listed && strcmp(build->version, query->version) != 0)
            continue;
        if (build->archive == NULL) {
            g_hash_table_remove_all(platforms);
            break;
        }
        g_hash_table_add(platforms, (char *)build->archive);
    }
    return platforms;
}

/* The plain build speaks for a version, or else the first that fits. But each platform's archive is
 * code of its own, so the youngest sets the age. */
static void merge_build(const UwRegistryQuery *query, UwPackage *package, UwRelease *release,
                        const UwRelease *build, bool fits)
{
    const char *platform = build->archive;
    gint64 youngest = MAX(release->published, build->published);
    if (release->archive == NULL || platform == NULL || (fits && release->withdrawn != NULL)) {
        g_autofree char *archive = g_strconcat(query->registry->url, "/gems/", query->name, "-",
                                               build->version, platform != NULL ? "-" : "",
                                               platform != NULL ? platform : "", ".gem", NULL);
        *release = *build;
        release->archive = uw_package_keep(package, archive);
        release->withdrawn = fits ? NULL : "built only for other platforms";
    }
    release->published = youngest;
    release->undescribed = youngest == 0;
}

bool uw_gem_look_up(const UwRegistryQuery *query, UwPackage *package, GError **error)
{
    static const UwDigest digest = {"rubygems-info/1", digest_info};
    if (!is_safe_in_url(query->name))
        return uw_fail(error, UW_ERROR_MALFORMED, "correct it where it is declared",
                       "this is not a valid name for a gem");
    const UwReply *reply = ask(query, "info/", "", &digest);
    g_autoptr(UwPackage) builds = uw_package_new();
    if (!unpack_reply(reply, builds, error))
        return false;
    g_ptr_array_add(package->held_bytes, g_bytes_ref(reply->body));
    g_autoptr(GHashTable) platforms = platforms_in_use(query, builds);
    g_autoptr(GHashTable) numbers = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned i = 0; i < builds->releases->len; i++) {
        const UwRelease *build = uw_package_at(builds, i);
        size_t number = GPOINTER_TO_SIZE(g_hash_table_lookup(numbers, build->version));
        if (number == 0) {
            number = g_array_set_size(package->releases, package->releases->len + 1)->len;
            g_hash_table_insert(numbers, (char *)build->version, GSIZE_TO_POINTER(number));
        }
        merge_build(query, package, uw_package_at(package, number - 1), build,
                    build->archive == NULL || g_hash_table_contains(platforms, build->archive));
    }
    return builds->releases->len > 0 ||
           uw_fail(error, UW_ERROR_MISSING, "check the gem's name; every version may be yanked",
                   "the source lists no version of it");
}

/* Few private servers have this API, so a refusal leaves the date unknown. */
static bool lacks_api(const UwReply *reply)
{
    return reply->error != NULL &&
           (uw_error_is(reply->error, UW_ERROR_MISSING) || reply->status == 400 ||
            reply->status == 401 || reply->status == 403 || reply->status == 405 ||
            reply->status == 501);
}

bool uw_gem_describe(const UwRegistryQuery *query, UwPackage *package, UwRelease *release,
                     GError **error)
{
    static const UwDigest digest = {"rubygems-dates/1", digest_dates};
    const UwReply *reply = ask(query, "api/v1/versions/", ".json", &digest);
    g_autoptr(UwPackage) dated = uw_package_new();
    if (reply == NULL || (!lacks_api(reply) && !unpack_reply(reply, dated, error)))
        return false;
    for (unsigned i = 0; i < dated->releases->len; i++)
        if (strcmp(uw_package_at(dated, i)->version, release->version) == 0)
            release->published = MAX(release->published, uw_package_at(dated, i)->published);
    if (package->repository == NULL)
        package->repository = uw_package_keep(package, dated->repository);
    release->undescribed = false;
    return true;
}
