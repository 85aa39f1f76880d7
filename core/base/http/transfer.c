#include "core/base/clock.h"
#include "core/base/http/private.h"
#include "core/base/url.h"

#include <libdeflate.h>
#include <string.h>

#define DEFAULT_LIMIT (256 * UW_MIB)
/* How far all the transfers under way may together pass the limit of one. */
#define LIMIT_OF_ALL_BEYOND (768 * UW_MIB)
#define REDIRECT_LIMIT 8
#define SLOWEST_BYTES_PER_SECOND 1024L
#define LONGEST_IN_TIMEOUTS 30L

static size_t limit_of(const UwExchange *exchange)
{
    return exchange->request.limit != 0 ? exchange->request.limit : DEFAULT_LIMIT;
}

static size_t on_data(char *data, G_GNUC_UNUSED size_t one, size_t size, void *user)
{
    UwExchange *exchange = user;
    size_t limit = limit_of(exchange);
    size_t limit_of_all = LIMIT_OF_ALL_BEYOND + limit;
    exchange->exceeded = exchange->received->len + size > limit      ? limit
                         : *exchange->buffered + size > limit_of_all ? limit_of_all
                                                                     : 0;
    if (exchange->exceeded != 0)
        return 0;
    *exchange->buffered += size;
    g_byte_array_append(exchange->received, (const guint8 *)data, (unsigned)size);
    return size;
}

static void add_header(UwExchange *exchange, const char *name, const char *value)
{
    if (value == NULL || strpbrk(value, "\r\n") != NULL)
        return;
    g_autofree char *line = g_strconcat(name, ": ", value, NULL);
    exchange->headers = curl_slist_append(exchange->headers, line);
}

void uw_transfer_prepare(UwExchange *exchange, int timeout_seconds)
{
    const UwRequest *request = &exchange->request;
    CURL *handle = exchange->handle = curl_easy_init();
    exchange->received = g_byte_array_new();
    add_header(exchange, "Accept", request->accept);
    add_header(exchange, "Authorization", request->authorization);
    if (exchange->cached != NULL) {
        add_header(exchange, "If-None-Match", exchange->validity.etag);
        add_header(exchange, "If-Modified-Since", exchange->validity.last_modified);
    }
    if (request->json != NULL) {
        add_header(exchange, "Content-Type", "application/json");
        exchange->headers = curl_slist_append(exchange->headers, "Expect:");
        curl_easy_setopt(handle, CURLOPT_POSTFIELDSIZE, (long)g_bytes_get_size(request->json));
        curl_easy_setopt(handle, CURLOPT_POSTFIELDS, g_bytes_get_data(request->json, NULL));
    }
    if (request->head_only)
        curl_easy_setopt(handle, CURLOPT_NOBODY, 1L);
    else
        curl_easy_setopt(handle, CURLOPT_MAXFILESIZE_LARGE, (curl_off_t)limit_of(exchange));
    if (request->ca_file != NULL)
        curl_easy_setopt(handle, CURLOPT_CAINFO, request->ca_file);
    if (uw_url_is_loopback(request->url))
        curl_easy_setopt(handle, CURLOPT_PROXY, "");
    curl_easy_setopt(handle, CURLOPT_URL, request->url);
    curl_easy_setopt(handle, CURLOPT_HTTPHEADER, exchange->headers);
    curl_easy_setopt(handle, CURLOPT_USERAGENT, "upwright/" UW_VERSION);
    /* A digest inflates its own input, so that no request waits behind that work. */
    curl_easy_setopt(handle, CURLOPT_ACCEPT_ENCODING, request->digest != NULL ? "gzip" : "");
    curl_easy_setopt(handle, CURLOPT_HTTP_CONTENT_DECODING, (long)(request->digest == NULL));
    /* Over TLS, wait to share one HTTP/2 connection rather than open many. */
    curl_easy_setopt(handle, CURLOPT_PIPEWAIT, (long)g_str_has_prefix(exchange->origin, "https:"));
    curl_easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(handle, CURLOPT_CONNECTTIMEOUT, (long)timeout_seconds);
    curl_easy_setopt(handle, CURLOPT_LOW_SPEED_TIME, (long)timeout_seconds);
    curl_easy_setopt(handle, CURLOPT_LOW_SPEED_LIMIT, SLOWEST_BYTES_PER_SECOND);
    curl_easy_setopt(handle, CURLOPT_TIMEOUT, LONGEST_IN_TIMEOUTS * timeout_seconds);
    curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, on_data);
    curl_easy_setopt(handle, CURLOPT_WRITEDATA, exchange);
}

/* Borrowed until the next call. */
static const char *header(const UwExchange *exchange, const char *name)
{
    struct curl_header *found = NULL;
    CURLHcode status = curl_easy_header(exchange->handle, name, 0, CURLH_HEADER, -1, &found);
    return status == CURLHE_OK ? found->value : NULL;
}

static gint64 read_max_age(const UwExchange *exchange)
{
    const char *value = header(exchange, "Cache-Control");
    g_autofree char *control = g_ascii_strdown(value != NULL ? value : "", -1);
    if (strstr(control, "no-store") != NULL)
        return -1;
    const char *max_age = strstr(control, "max-age=");
    if (max_age == NULL || strstr(control, "no-cache") != NULL)
        return 0;
    return MAX(g_ascii_strtoll(max_age + strlen("max-age="), NULL, 10), 0);
}

static char *read_next_url(const UwExchange *exchange)
{
    const char *links = header(exchange, "Link");
    const char *next = links != NULL ? strstr(links, "rel=\"next\"") : NULL;
    const char *start = next != NULL ? memrchr(links, '<', (size_t)(next - links)) : NULL;
    if (start == NULL)
        return NULL;
    g_autofree char *link = g_strndup(start + 1, strcspn(start + 1, ">"));
    return uw_url_resolve(exchange->request.url, link);
}

static void read_answer(UwExchange *exchange)
{
    UwReply *reply = exchange->reply;
    UwValidity *validity = &exchange->validity;
    g_free(validity->etag);
    g_free(validity->last_modified);
    validity->etag = g_strdup(header(exchange, "ETag"));
    validity->last_modified = g_strdup(header(exchange, "Last-Modified"));
    validity->max_age = read_max_age(exchange);
    if (validity->last_modified != NULL)
        reply->last_modified = MAX(curl_getdate(validity->last_modified, NULL), 0);
    reply->content_type = g_strdup(header(exchange, "Content-Type"));
    reply->next_url = read_next_url(exchange);
    const char *encoding = header(exchange, "Content-Encoding");
    exchange->gzipped = encoding != NULL && strcasestr(encoding, "gzip") != NULL;
    reply->body = g_byte_array_free_to_bytes(g_steal_pointer(&exchange->received));
}

static UwTransferEnd follow(UwExchange *exchange, const char *location)
{
    UwRequest *request = &exchange->request;
    g_autofree char *url = uw_url_strip_credentials(location, NULL);
    g_autofree char *origin = uw_url_origin(url);
    bool downgrades = origin != NULL && g_str_has_prefix(exchange->origin, "https:") &&
                      !g_str_has_prefix(origin, "https:");
    if (origin == NULL || downgrades || ++exchange->redirects > REDIRECT_LIMIT) {
        uw_fail(&exchange->reply->error, UW_ERROR_NETWORK, NULL, "%s redirects %s",
                exchange->origin,
                origin == NULL || downgrades ? "to an unsafe address" : "without end");
        return UW_TRANSFER_ANSWERED;
    }
    if (strcmp(origin, exchange->origin) != 0)
        g_free((char *)g_steal_pointer(&request->authorization));
    g_free((char *)request->url);
    request->url = g_steal_pointer(&url);
    return UW_TRANSFER_REDIRECTED;
}

static bool fail_too_large(const UwExchange *exchange, size_t limit)
{
    g_autofree char *most = g_format_size_full(limit, G_FORMAT_SIZE_IEC_UNITS);
    return uw_fail(&exchange->reply->error, UW_ERROR_LIMIT, NULL,
                   "%s sent more than the limit of %s", exchange->origin, most);
}

bool uw_transfer_inflate(UwExchange *exchange)
{
    UwReply *reply = exchange->reply;
    size_t packed = 0;
    const char *data = g_bytes_get_data(reply->body, &packed);
    guint32 size = 0; /* gzip ends with it, and libdeflate holds it to its word */
    if (!exchange->gzipped || packed < sizeof size)
        return true;
    memcpy(&size, data + packed - sizeof size, sizeof size);
    size = GUINT32_FROM_LE(size);
    if (size > limit_of(exchange))
        return fail_too_large(exchange, limit_of(exchange));
    g_autofree char *text = g_malloc(MAX(size, 1));
    struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
    bool whole = libdeflate_gzip_decompress(inflater, data, packed, text, size, NULL) == 0;
    libdeflate_free_decompressor(inflater);
    if (!whole)
        return uw_fail(&reply->error, UW_ERROR_MALFORMED, NULL, "%s sent damaged gzip",
                       exchange->origin);
    g_bytes_unref(reply->body);
    reply->body = g_bytes_new_take(g_steal_pointer(&text), size);
    return true;
}

static UwTransferEnd explain_failure(UwExchange *exchange, CURLcode result, int timeout_seconds)
{
    GError **error = &exchange->reply->error;
    size_t exceeded = result == CURLE_FILESIZE_EXCEEDED ? limit_of(exchange) : exchange->exceeded;
    if (exceeded != 0) {
        fail_too_large(exchange, exceeded);
        return UW_TRANSFER_HOPELESS;
    }
    if (result == CURLE_OPERATION_TIMEDOUT) {
        uw_fail(error, UW_ERROR_NETWORK, "try again later, or raise UPWRIGHT_TIMEOUT",
                "%s timed out: no progress for %d s", exchange->origin, timeout_seconds);
        return UW_TRANSFER_HOPELESS;
    }
    bool untrusted = result == CURLE_PEER_FAILED_VERIFICATION || result == CURLE_SSL_CACERT_BADFILE;
    uw_fail(error, UW_ERROR_NETWORK,
            untrusted ? "give its certificate as `caFile` in Upwright's config file"
                      : "check the address and the network",
            "%s cannot be reached (%s)", exchange->origin, curl_easy_strerror(result));
    return untrusted ? UW_TRANSFER_HOPELESS : UW_TRANSFER_FAILED;
}

static UwTransferEnd read_result(UwExchange *exchange, CURLcode result, int timeout_seconds)
{
    g_clear_pointer(&exchange->reply, uw_reply_unref);
    UwReply *reply = exchange->reply = uw_reply_new(exchange->request.url);
    reply->fetched = uw_clock_now();
    exchange->retry_after = 0;
    if (result != CURLE_OK)
        return explain_failure(exchange, result, timeout_seconds);

    curl_easy_getinfo(exchange->handle, CURLINFO_RESPONSE_CODE, &reply->status);
    const char *location = NULL;
    curl_easy_getinfo(exchange->handle, CURLINFO_REDIRECT_URL, &location);
    if (reply->status == 304 && exchange->cached != NULL) {
        exchange->cached->fetched = reply->fetched;
        uw_reply_unref(exchange->reply);
        exchange->reply = uw_reply_ref(exchange->cached);
        return UW_TRANSFER_ANSWERED;
    }
    if (location != NULL)
        return follow(exchange, location);
    curl_off_t wait = 0;
    curl_easy_getinfo(exchange->handle, CURLINFO_RETRY_AFTER, &wait);
    exchange->retry_after = wait;
    long status = reply->status;
    bool may_pass = status == 408 || status == 429 || status >= 500 || (status == 403 && wait > 0);
    if (!may_pass)
        read_answer(exchange);
    uw_reply_judge(reply);
    return may_pass ? UW_TRANSFER_FAILED : UW_TRANSFER_ANSWERED;
}

UwTransferEnd uw_transfer_finish(UwExchange *exchange, CURLcode result, int timeout_seconds)
{
    *exchange->buffered -= exchange->received->len;
    UwTransferEnd end = read_result(exchange, result, timeout_seconds);
    g_clear_pointer(&exchange->handle, curl_easy_cleanup);
    g_clear_pointer(&exchange->headers, curl_slist_free_all);
    g_clear_pointer(&exchange->received, g_byte_array_unref);
    return end;
}
