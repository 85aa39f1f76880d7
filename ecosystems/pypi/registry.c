#include "ecosystems/pypi/registry.h"

#include "core/base/process.h"
#include "ecosystems/pypi/requirement.h"
#include "ecosystems/pypi/simple.h"
#include "ecosystems/pypi/version.h"

#include <string.h>

#define ACCEPTED                                                                       \
    "application/vnd.pypi.simple.v1+json, application/vnd.pypi.simple.v1+html;q=0.2, " \
    "text/html;q=0.1"
#define METADATA_LIMIT (16 * UW_MIB)
#define MOST_AHEAD 64

static bool look_up(const UwRegistryQuery *query, UwPackage *package, GError **error)
{
    if (!uw_pypi_is_name(query->name))
        return uw_fail(error, UW_ERROR_MISSING, NULL, "not a valid name for a Python package");
    g_autofree char *name = uw_pypi_canonical_name(query->name);
    g_autofree char *path = g_strconcat(name, "/", NULL);
    const UwReply *reply = uw_registry_ask(
        query->asker, query->registry,
        (UwRequest){.url = path, .accept = ACCEPTED, .digest = &uw_pypi_page_digest});
    if (reply == NULL)
        return false;
    if (reply->error != NULL) {
        g_propagate_error(error, g_error_copy(reply->error));
        return false;
    }
    return uw_package_unpack(package, reply->body, error);
}

/* Adds "NAME RANGE" for a requirement that always holds and rules something out. */
static void add_peer(GString *peers, const char *text)
{
    UwPypiRequirement parsed;
    if (!uw_pypi_requirement_parse(text, &parsed) || parsed.conditional ||
        parsed.range.start == parsed.range.end)
        return;
    g_autofree char *written =
        g_strndup(text + parsed.name.start, parsed.name.end - parsed.name.start);
    g_autofree char *name = uw_pypi_canonical_name(written);
    g_string_append_printf(peers, "%s %.*s\n", name, (int)(parsed.range.end - parsed.range.start),
                           text + parsed.range.start);
}

/* An environment holds one version of each package, so every requirement is a peer. */
static GBytes *digest_metadata(const UwReply *reply, GError **error)
{
    g_autofree char *text = uw_text_dup(reply->body);
    g_autoptr(GString) peers = g_string_new(NULL);
    bool recognised = false;
    for (char *rest = text, *line; (line = strsep(&rest, "\n")) && *line && *line != '\r';) {
        const char *key = strsep(&line, ":");
        recognised = recognised || g_ascii_strcasecmp(key, "Metadata-Version") == 0;
        if (line != NULL && g_ascii_strcasecmp(key, "Requires-Dist") == 0)
            add_peer(peers, line);
    }
    if (!recognised)
        return uw_fail_null(error, UW_ERROR_MALFORMED, NULL, "the answer is no package's metadata");
    return uw_text_bytes(peers->str);
}

/* The release's metadata or, where there is none, its archive's headers. */
static const UwReply *ask_details(const UwRegistryQuery *query, const UwRelease *release)
{
    static const UwDigest digest = {"pypi-metadata/1", digest_metadata};
    bool has_metadata = release->peers != NULL;
    const char *archive = release->archive;
    int end = (int)strcspn(archive, "?#");
    g_autofree char *url =
        g_strdup_printf("%.*s%s%s", end, archive, has_metadata ? ".metadata" : "", archive + end);
    return uw_registry_ask(query->asker, release->registry,
                           (UwRequest){.url = url,
                                       .head_only = !has_metadata,
                                       .limit = has_metadata ? METADATA_LIMIT : 0,
                                       .caching = UW_CACHE_FOREVER,
                                       .digest = has_metadata ? &digest : NULL});
}

/* Where newer releases were passed over one by one, more will be: asking for as many again keeps
 * the number of rounds logarithmic. */
static void ask_ahead(const UwRegistryQuery *query, UwPackage *package, const UwRelease *release)
{
    size_t at = (size_t)(release - uw_package_at(package, 0)), passed = 0;
    for (size_t i = at + 1; i < package->releases->len && i <= at + MOST_AHEAD; i++)
        passed += !uw_package_at(package, i)->undescribed;
    for (; passed > 1 && at > 0; passed--) {
        const UwRelease *older = uw_package_at(package, --at);
        if (uw_pypi_compare(older->version, query->version) < 0)
            break;
        if (older->undescribed)
            ask_details(query, older);
    }
}

/* An index in HTML gives no dates. When a file last changed is no earlier than its upload. */
static bool describe(const UwRegistryQuery *query, UwPackage *package, UwRelease *release,
                     GError **error)
{
    const UwReply *reply = ask_details(query, release);
    /* Mirrors copy the page's promise of metadata without keeping it. */
    if (reply != NULL && release->peers != NULL && uw_error_is(reply->error, UW_ERROR_MISSING)) {
        release->peers = NULL;
        if (release->published != 0)
            return true;
        reply = ask_details(query, release);
    }
    if (reply == NULL) {
        ask_ahead(query, package, release);
        return false;
    }
    /* Where only HEAD fails, the date stays unknown, which the cooldown reports. */
    if (reply->error != NULL && release->peers != NULL) {
        g_propagate_error(error, g_error_copy(reply->error));
        return false;
    }
    g_autofree char *peers = reply->error == NULL ? uw_text_dup(reply->body) : NULL;
    release->peers = uw_package_keep(package, peers);
    if (release->published == 0 && reply->error == NULL)
        release->published = reply->last_modified;
    return true;
}

/* The address that follows `--index-url` in what a manager printed, or NULL. */
static char *find_address(const char *output)
{
    const char *option = strstr(output, "--index-url ");
    const char *address = option != NULL ? strstr(option, "http") : NULL;
    return address != NULL ? g_strndup(address, strcspn(address, ") \r\n")) : NULL;
}

/* The user's settings are read elsewhere: this is the address built into the manager. */
static char *default_url(GError **error)
{
    const char *const *commands[] = {
        UW_STRV("pip", "install", "--help"),
        UW_STRV("pip3", "install", "--help"),
        UW_STRV("python3", "-m", "pip", "install", "--help"),
        UW_STRV("uv", "pip", "compile", "--no-config", "--offline", "--no-header",
                "--emit-index-url", "-"),
    };
    const char *const *environment =
        UW_STRV("COLUMNS=1000", "NO_COLOR=1", "PIP_CONFIG_FILE=/dev/null",
                "PIP_INDEX_URL=", "UV_INDEX_URL=", "UV_DEFAULT_INDEX=");
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        g_autofree char *output = uw_process_ask(commands[i], NULL, environment, NULL);
        char *address = output != NULL ? find_address(output) : NULL;
        if (address != NULL)
            return address;
    }
    return uw_fail_null(error, UW_ERROR_MISSING, "install pip, or set PIP_INDEX_URL",
                        "neither pip nor uv could be asked for the default index");
}

const UwRegistryOps uw_pypi_registry = {
    .default_url = default_url,
    .look_up = look_up,
    .describe = describe,
    .merges_sources = true,
};
