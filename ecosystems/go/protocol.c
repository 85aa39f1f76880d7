#include "ecosystems/go/protocol.h"

#include "core/base/clock.h"
#include "core/base/url.h"
#include "core/syntax/json.h"
#include "ecosystems/go/module.h"

#include <string.h>

#define DOCUMENT_LIMIT (16 * UW_MIB)
#define NOT_A_PROXY "check that GOPROXY names a Go module proxy"

static GBytes *digest_list(const UwReply *reply, GError **error)
{
    g_autofree char *text = uw_text_dup(reply->body);
    bool is_text = strlen(text) == g_bytes_get_size(reply->body);
    g_autoptr(UwPackage) package = uw_package_new();
    size_t lines = 0;
    size_t versions = 0;
    char *rest = NULL;
    for (char *line = strtok_r(text + uw_text_mark_length(reply->body), "\r\n", &rest);
         line != NULL; line = strtok_r(NULL, "\r\n", &rest)) {
        line += strspn(line, " \t");
        line[strcspn(line, " \t")] = '\0'; /* a date may follow */
        lines += *line != '\0';
        if (!uw_go_version_is_canonical(line))
            continue;
        versions++;
        if (!uw_go_version_is_pseudo(line))
            uw_package_add(package, line);
    }
    if (!is_text || versions * 2 < lines)
        return uw_fail_null(error, UW_ERROR_MALFORMED, NOT_A_PROXY,
                            "the answer is not a list of versions");
    return uw_package_pack(package);
}

static GBytes *digest_info(const UwReply *reply, GError **error)
{
    g_autoptr(UwDocument) document = uw_json_read(reply->body, NULL);
    const UwNode *info = document != NULL ? document->root : NULL;
    const char *version = uw_node_get_text(info, "Version");
    if (version == NULL || !uw_go_version_is_canonical(version))
        return uw_fail_null(error, UW_ERROR_MALFORMED, NOT_A_PROXY,
                            "the answer does not describe a version");
    g_autoptr(UwPackage) package = uw_package_new();
    package->repository = uw_package_keep(package, uw_node_text(uw_node_at(info, "Origin", "URL")));
    const char *time = uw_node_get_text(info, "Time");
    /* Go writes an unknown time as the year 1. */
    uw_package_add(package, version)->published = time != NULL ? MAX(uw_clock_parse(time), 0) : 0;
    return uw_package_pack(package);
}

/* Lines that cannot be read are passed over, as the go command does in a dependency's file. */
static GBytes *digest_mod(const UwReply *reply, GError **error)
{
    g_autoptr(UwGoModFile) file = uw_go_mod_file_read(reply->body);
    if (file->module == NULL)
        return uw_fail_null(error, UW_ERROR_MALFORMED, NOT_A_PROXY,
                            "the answer is not a go.mod file");
    return g_bytes_ref(reply->body);
}

typedef struct {
    const char *leaf; /* follows the version, if there is one */
    UwCaching caching;
    UwDigest digest;
} Document;

static const Document list = {"@v/list", UW_CACHE_REVALIDATE, {"go-list/1", digest_list}};
static const Document latest = {"@latest", UW_CACHE_REVALIDATE, {"go-info/1", digest_info}};
static const Document info = {".info", UW_CACHE_FOREVER, {"go-info/1", digest_info}};
static const Document mod = {".mod", UW_CACHE_FOREVER, {"go-mod/1", digest_mod}};

static char *address(const char *path, const char *version, const char *leaf)
{
    g_autofree char *plain = version != NULL ? g_strconcat(path, "/@v/", version, leaf, NULL)
                                             : g_strconcat(path, "/", leaf, NULL);
    return uw_go_escape(plain);
}

static const UwReply *ask(const UwRegistryQuery *query, const Document *document, const char *path,
                          const char *version)
{
    g_autofree char *url = address(path, version, document->leaf);
    return uw_registry_ask(query->asker, query->registry,
                           (UwRequest){.url = url,
                                       .limit = DOCUMENT_LIMIT,
                                       .caching = document->caching,
                                       .digest = &document->digest});
}

static GBytes *body_of(const UwReply *reply, GError **error)
{
    if (reply != NULL && reply->error != NULL)
        g_propagate_error(error, g_error_copy(reply->error));
    return reply != NULL ? reply->body : NULL;
}

static UwPackage *package_of(const UwReply *reply, GError **error)
{
    GBytes *body = body_of(reply, error);
    if (body == NULL)
        return NULL;
    g_autoptr(UwPackage) package = uw_package_new();
    return uw_package_unpack(package, body, error) ? g_steal_pointer(&package) : NULL;
}

UwPackage *uw_go_ask_list(const UwRegistryQuery *query, const char *path, GError **error)
{
    return package_of(ask(query, &list, path, NULL), error);
}

bool uw_go_list_is_absent(const UwRegistryQuery *query, const char *path)
{
    const UwReply *reply = ask(query, &list, path, NULL);
    if (reply == NULL || reply->error == NULL)
        return false;
    bool is_refusal =
        reply->status >= 400 && reply->status < 500 && reply->status != 408 && reply->status != 429;
    return is_refusal || uw_error_is(reply->error, UW_ERROR_MISSING);
}

UwPackage *uw_go_ask_info(const UwRegistryQuery *query, const char *path, const char *version,
                          GError **error)
{
    return package_of(ask(query, version != NULL ? &info : &latest, path, version), error);
}

UwGoModFile *uw_go_ask_mod(const UwRegistryQuery *query, const char *path, const char *version,
                           GError **error)
{
    GBytes *body = body_of(ask(query, &mod, path, version), error);
    return body != NULL ? uw_go_mod_file_read(body) : NULL;
}

bool uw_go_ask_ahead(const UwRegistryQuery *query, const char *path, const char *version)
{
    bool has_info = ask(query, &info, path, version) != NULL;
    return ask(query, &mod, path, version) != NULL && has_info;
}

char *uw_go_archive_url(const UwRegistry *registry, const char *path, const char *version)
{
    g_autofree char *relative = address(path, version, ".zip");
    return uw_url_join(registry->url, relative);
}
