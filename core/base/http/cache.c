#include "core/base/clock.h"
#include "core/base/http/private.h"

#include <string.h>

/* However long a server allows, a list of versions is checked again after this. */
#define LONGEST_FRESH UW_HOUR
/* Servers rarely say how long "not found" holds, and look-ups probe for much that is absent. */
#define MISSING_FRESH (5 * UW_MINUTE)

/* A stored reply is this, then its texts, each ending in NUL, then the body. */
typedef struct {
    gint64 status, last_modified, max_age, fetched;
} Header;

char *uw_request_key(const UwRequest *request)
{
    g_autofree char *body =
        request->json ? g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, request->json) : NULL;
    return g_strjoin("\n", request->url, request->accept ? request->accept : "",
                     request->digest ? request->digest->name : "",
                     request->authorization ? "authorized" : "", request->head_only ? "HEAD" : body,
                     NULL);
}

/* Hashed, since some registries put a token in their address. */
static char *store_key(const char *key)
{
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, key, -1);
    return g_strconcat("http/2/", hash, NULL);
}

UwReply *uw_http_cache_get(UwStore *store, UwExchange *exchange)
{
    UwValidity *validity = &exchange->validity;
    g_autofree char *name = store_key(exchange->key);
    g_autoptr(GBytes) value = uw_store_get(store, name, NULL);
    Header header;
    if (value == NULL || g_bytes_get_size(value) < sizeof header)
        return NULL;
    size_t size = 0;
    const char *data = g_bytes_get_data(value, &size);
    memcpy(&header, data, sizeof header);

    g_autoptr(UwReply) reply = uw_reply_new(NULL);
    char **texts[] = {&reply->url, &reply->content_type, &reply->next_url, &validity->etag,
                      &validity->last_modified};
    size_t at = sizeof header;
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        size_t length = strnlen(data + at, size - at);
        if (length == size - at)
            return NULL;
        *texts[i] = length > 0 ? g_strdup(data + at) : NULL;
        at += length + 1;
    }
    if (reply->url == NULL)
        reply->url = g_strdup(exchange->request.url);
    reply->status = header.status;
    reply->last_modified = header.last_modified;
    reply->fetched = header.fetched;
    reply->body = g_bytes_new_from_bytes(value, at, size - at);
    validity->max_age = header.max_age;
    uw_reply_judge(reply);
    return g_steal_pointer(&reply);
}

void uw_http_cache_put(UwStore *store, const UwExchange *exchange)
{
    const UwReply *reply = exchange->reply;
    const UwValidity *validity = &exchange->validity;
    const Header header = {reply->status, reply->last_modified, validity->max_age, reply->fetched};
    /* The address that was asked for stays out of the value as it does out of the key. */
    const char *texts[] = {exchange->redirects > 0 ? reply->url : NULL, reply->content_type,
                           reply->next_url, validity->etag, validity->last_modified};
    GString *out = g_string_new_len((const char *)&header, sizeof header);
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_string_append_c(g_string_append(out, texts[i] != NULL ? texts[i] : ""), '\0');
    size_t used = out->len;
    size_t size = 0;
    const char *body = reply->body != NULL ? g_bytes_get_data(reply->body, &size) : NULL;
    char *whole = g_realloc(g_string_free(out, false), used + size);
    if (size > 0)
        memcpy(whole + used, body, size);
    g_autoptr(GBytes) value = g_bytes_new_take(whole, used + size);
    g_autofree char *name = store_key(exchange->key);
    uw_store_put(store, name, value);
}

bool uw_http_cache_is_fresh(const UwRequest *request, const UwReply *reply,
                            const UwValidity *validity)
{
    gint64 age = uw_clock_now() - reply->fetched;
    if (reply->error != NULL)
        return age >= 0 && age < MISSING_FRESH;
    return request->caching == UW_CACHE_FOREVER ||
           (age >= 0 && age < MAX(request->fresh_seconds, MIN(validity->max_age, LONGEST_FRESH)));
}
