/* Serving a gate. Each request is made anew, so that nothing but its path and a few headers comes
 * from the sandbox, and nothing but a few headers and a successful body goes back. */
#include "core/base/text.h"
#include "core/base/url.h"
#include "core/sandbox/wire.h"

#include <string.h>

#define PAGE_LIMIT (64 * UW_MIB)
#define REQUEST_LINE "^(GET|HEAD) (/[!\"$-~]*) HTTP/1\\.1$"
#define PASSED_UP "^(?i:accept|if-none-match|if-modified-since|user-agent):[ -~]*$"

static const char *const passed_down[] = {
    "Content-Type", "ETag",        "Last-Modified",   "Cache-Control",
    "Digest",       "Repr-Digest", "X-Checksum-Sha1", "Retry-After",
};

typedef struct curl_slist Headers;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Headers, curl_slist_free_all)

typedef struct {
    UwWire *wire;
    CURL *curl;
    int client;
    const char *url;
    bool is_head, may_be_packed; /* the latter: curl undoes a Content-Encoding */
    bool has_begun;              /* the head has been sent */
    bool is_chunked;
    GByteArray *page; /* the body, where it is held back for its links */
} Exchange;

static const char *header(const Exchange *exchange, const char *name)
{
    struct curl_header *found = NULL;
    return curl_easy_header(exchange->curl, name, 0, CURLH_HEADER, -1, &found) == CURLHE_OK
               ? found->value
               : NULL;
}

static long status_of(const Exchange *exchange)
{
    long status = 0;
    curl_easy_getinfo(exchange->curl, CURLINFO_RESPONSE_CODE, &status);
    return status;
}

static bool has_body(const Exchange *exchange)
{
    return !exchange->is_head && status_of(exchange) == 200;
}

static void add_header(GString *head, const char *name, const char *value)
{
    if (value != NULL)
        g_string_append_printf(head, "\r\n%s: %s", name, value);
}

/* A redirect is the client's to follow, so another host is reached as any other is. */
static bool begin(Exchange *exchange)
{
    const UwNetwork *network = exchange->wire->network;
    g_autoptr(GString) head = g_string_new(NULL);
    g_string_printf(head, "%ld From the registry", status_of(exchange));
    for (size_t i = 0; i < G_N_ELEMENTS(passed_down); i++)
        add_header(head, passed_down[i], header(exchange, passed_down[i]));
    g_autofree char *target = uw_url_resolve(exchange->url, header(exchange, "Location"));
    g_autofree char *location = uw_gates_inward(network->gates, target);
    add_header(head, "Location", location);
    if (has_body(exchange) && !exchange->may_be_packed)
        add_header(head, "Content-Encoding", header(exchange, "Content-Encoding"));
    const char *type = header(exchange, "Content-Type");
    if (network->pages != NULL && type != NULL &&
        g_regex_match_simple(network->pages, type, G_REGEX_RAW | G_REGEX_CASELESS, 0))
        exchange->page = g_byte_array_new();
    const char *length = header(exchange, "Content-Length");
    exchange->is_chunked = has_body(exchange) &&
                           (length == NULL || exchange->page != NULL || exchange->may_be_packed ||
                            header(exchange, "Transfer-Encoding") != NULL);
    if (exchange->is_chunked)
        add_header(head, "Transfer-Encoding", "chunked");
    else
        add_header(head, "Content-Length", has_body(exchange) || exchange->is_head ? length : "0");
    exchange->has_begun = true;
    return uw_wire_answer(exchange->wire, exchange->client, head->str);
}

/* An empty one ends the body. */
static bool send_chunk(const Exchange *exchange, const char *data, size_t size)
{
    if (!exchange->is_chunked)
        return uw_wire_send(exchange->wire, exchange->client, data, size);
    g_autoptr(GString) chunk = g_string_sized_new(size + 32);
    g_string_printf(chunk, "%zx\r\n", size);
    g_string_append(g_string_append_len(chunk, data, (gssize)size), "\r\n");
    return uw_wire_send(exchange->wire, exchange->client, chunk->str, chunk->len);
}

static size_t on_data(char *data, G_GNUC_UNUSED size_t one, size_t size, void *user)
{
    Exchange *exchange = user;
    if (size == 0 || !has_body(exchange))
        return size;
    if (!exchange->has_begun && !begin(exchange))
        return 0;
    if (exchange->page == NULL)
        return send_chunk(exchange, data, size) ? size : 0;
    g_byte_array_append(exchange->page, (const guint8 *)data, (unsigned)size);
    return exchange->page->len <= PAGE_LIMIT ? size : 0;
}

static bool end(Exchange *exchange)
{
    if (!exchange->has_begun && !begin(exchange))
        return false;
    if (exchange->page != NULL && exchange->page->len > 0) {
        g_autoptr(GBytes) page = g_bytes_new_static(exchange->page->data, exchange->page->len);
        g_autoptr(GBytes) linked = uw_gates_relink(exchange->wire->network->gates, page);
        if (!send_chunk(exchange, g_bytes_get_data(linked, NULL), g_bytes_get_size(linked)))
            return false;
    }
    return send_chunk(exchange, "", 0);
}

static Headers *headers_for(char **lines, const char *credential)
{
    Headers *headers = NULL;
    for (char **line = lines + 1; *line != NULL; line++)
        if (g_regex_match_simple(PASSED_UP, *line, G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0))
            headers = curl_slist_append(headers, *line);
    g_autofree char *line = g_strconcat("Authorization: ", credential, NULL);
    return credential != NULL ? curl_slist_append(headers, line) : headers;
}

/* Returns whether the connection can take another request. */
static bool forward(UwWire *wire, CURL *curl, const UwGate *gate, int client, char **lines)
{
    g_auto(GStrv) words =
        g_regex_split_simple(REQUEST_LINE, lines[0], G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0);
    if (g_strv_length(words) < 3) {
        uw_wire_answer(wire, client, "405 The sandbox may only read\r\nConnection: close");
        return false;
    }
    const char *credential = uw_gate_credential(gate, words[2]);
    g_autofree char *url = g_strconcat(gate->origin, words[2], NULL);
    g_autoptr(Headers) headers = headers_for(lines, credential);
    Exchange exchange = {wire, curl, client, url, g_str_equal(words[1], "HEAD")};
    exchange.may_be_packed = !exchange.is_head && g_str_has_suffix(url, "/");
    uw_wire_aim(wire, curl, url);
    if (gate->ca_file != NULL)
        curl_easy_setopt(curl, CURLOPT_CAINFO, gate->ca_file);
    curl_easy_setopt(curl, exchange.is_head ? CURLOPT_NOBODY : CURLOPT_HTTPGET, 1L);
    curl_easy_setopt(curl, CURLOPT_ACCEPT_ENCODING, exchange.may_be_packed ? "" : NULL);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, on_data);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, &exchange);
    const CURLcode result = curl_easy_perform(curl);
    const bool goes_on = result == CURLE_OK && end(&exchange);
    g_autoptr(GByteArray) page = exchange.page;
    /* Or else a manager might take a public package for the private one of that name. */
    if (result == CURLE_OK && status_of(&exchange) == 401 && credential != NULL)
        uw_wire_fail(wire, gate->origin, "it refused the credential");
    else if (page != NULL && page->len > PAGE_LIMIT)
        uw_wire_fail(wire, gate->origin, "a page has more than 64 MiB");
    else if (result != CURLE_OK && result != CURLE_ABORTED_BY_CALLBACK && !exchange.has_begun)
        uw_wire_fail(wire, gate->origin, curl_easy_strerror(result));
    if (!exchange.has_begun)
        uw_wire_answer(wire, client, "502 Bad Gateway\r\nConnection: close");
    return goes_on;
}

void uw_wire_forward(UwWire *wire, CURL *curl, const UwGate *gate, int client)
{
    g_autoptr(GString) request = g_string_new(NULL);
    for (size_t length; (length = uw_wire_read_head(wire, client, request)) > 0;) {
        g_autofree char *head = g_strndup(request->str, length);
        g_auto(GStrv) lines = g_strsplit(head, "\r\n", -1);
        g_string_erase(request, 0, (gssize)length);
        if (!forward(wire, curl, gate, client, lines) || strcasestr(head, "\nConnection: close"))
            return;
    }
}
