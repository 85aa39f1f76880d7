/* A release's archive, checked against the hash that the registry gave. */
#include "core/ecosystem.h"

#include <string.h>

#define ARCHIVE_LIMIT (256 * UW_MIB)

/* `integrity` lists hashes, separated by spaces. The strongest that we know decides. */
static bool matches(GBytes *archive, const char *integrity)
{
    static const struct {
        const char *prefix;
        GChecksumType type;
    } hashes[] = {
        {"sha512-", G_CHECKSUM_SHA512},
        {"sha384-", G_CHECKSUM_SHA384},
        {"sha256-", G_CHECKSUM_SHA256},
        {"sha1-", G_CHECKSUM_SHA1},
    };
    for (size_t i = 0; integrity != NULL && i < G_N_ELEMENTS(hashes); i++) {
        if (strstr(integrity, hashes[i].prefix) == NULL)
            continue;
        g_autoptr(GChecksum) sum = g_checksum_new(hashes[i].type);
        g_checksum_update(sum, g_bytes_get_data(archive, NULL), (gssize)g_bytes_get_size(archive));
        guint8 digest[64];
        size_t length = sizeof digest;
        g_checksum_get_digest(sum, digest, &length);
        g_autofree char *encoded = g_base64_encode(digest, length);
        g_autofree char *expected = g_strconcat(hashes[i].prefix, encoded, NULL);
        return strstr(integrity, expected) != NULL;
    }
    return true;
}

GBytes *uw_registry_download(UwAsker *asker, const UwRelease *release, GError **error)
{
    if (release->archive == NULL)
        return uw_fail_null(error, UW_ERROR_MISSING, NULL, "the registry names no archive of %s",
                            release->version);
    UwRequest request = {.url = release->archive, .limit = ARCHIVE_LIMIT};
    /* What is cached for good may be a bad download, so a mismatch asks the server once more. */
    const UwCaching tries[] = {UW_CACHE_FOREVER, UW_CACHE_REPLACE};
    for (size_t i = 0; i < G_N_ELEMENTS(tries); i++) {
        request.caching = tries[i];
        const UwReply *reply = uw_registry_ask(asker, release->registry, request);
        if (reply != NULL && reply->error != NULL)
            g_propagate_error(error, g_error_copy(reply->error));
        if (reply == NULL || reply->error != NULL)
            return NULL;
        if (matches(reply->body, release->integrity))
            return g_bytes_ref(reply->body);
    }
    return uw_fail_null(error, UW_ERROR_MALFORMED, "check the registry or its mirror",
                        "the archive of %s does not match the registry's hash", release->version);
}
