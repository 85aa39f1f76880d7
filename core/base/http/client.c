#include "core/base/clock.h"
#include "core/base/http/private.h"
#include "core/base/interrupt.h"
#include "core/base/terminal.h"
#include "core/base/url.h"

#include <string.h>

/* One HTTP/2 connection carries 100, and seven servers still fit the usual 1,024 open files. */
#define TRANSFERS_PER_SERVER 96
#define TRIES 3
#define FIRST_RETRY_MICROSECONDS 200000
#define LONGEST_RETRY_AFTER 60
#define SHUNNED_SECONDS 300
/* After this many requests in a row have failed for good, the rest are not even tried. */
#define FAILURES_UNTIL_DOWN 8
#define THREADED_DIGEST_BYTES (128 * UW_KIB)
#define POLL_MILLISECONDS 100

typedef struct {
    UwReplyFunc done;
    void *data;
} Waiter;

typedef struct {
    GQueue queued; /* Job */
    unsigned active, failures;
    gint64 paused_until; /* it asked for that with Retry-After */
    GError *down;
} Server;

typedef struct {
    UwExchange exchange;
    char *identity; /* in UwHttp.jobs */
    GArray *waiters;
    Server *server;
    gint64 due;     /* of a retry */
    bool cacheable; /* the server has just given or confirmed the reply */
} Job;

struct UwHttp {
    UwStore *store;
    UwHttpOptions options;
    CURLM *multi;
    GHashTable *jobs;    /* all that are under way, by identity */
    GHashTable *servers; /* by origin */
    GHashTable *shunned; /* an origin to the monotonic second at which an optional request failed */
    GPtrArray *active, *resting;
    GAsyncQueue *finished;
    GThreadPool *digesters;
    size_t buffered;
    gint64 oldest_answer;
};

static void free_job(Job *job)
{
    UwExchange *exchange = &job->exchange;
    g_free((char *)exchange->request.url);
    g_free((char *)exchange->request.accept);
    g_free((char *)exchange->request.authorization);
    g_free((char *)exchange->request.ca_file);
    g_clear_pointer(&exchange->request.json, g_bytes_unref);
    g_free(exchange->key);
    g_free(exchange->origin);
    g_clear_pointer(&exchange->reply, uw_reply_unref);
    g_clear_pointer(&exchange->cached, uw_reply_unref);
    g_free(exchange->validity.etag);
    g_free(exchange->validity.last_modified);
    g_free(job->identity);
    g_array_unref(job->waiters);
    g_free(job);
}

static void free_server(void *data)
{
    Server *server = data;
    g_clear_error(&server->down);
    g_free(server);
}

UwHttp *uw_http_new(UwStore *store, const UwHttpOptions *options)
{
    UwHttp *http = g_new(UwHttp, 1);
    *http = (UwHttp){
        .store = store,
        .options = *options,
        .jobs = g_hash_table_new(g_str_hash, g_str_equal),
        .servers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_server),
        .shunned = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .active = g_ptr_array_new(),
        .resting = g_ptr_array_new(),
        .finished = g_async_queue_new(),
    };
    return http;
}

/* Takes ownership of `error`. */
static void fail(UwHttp *http, Job *job, GError *error)
{
    g_clear_pointer(&job->exchange.reply, uw_reply_unref);
    job->exchange.reply = uw_reply_new(job->exchange.request.url);
    job->exchange.reply->error = error;
    g_async_queue_push(http->finished, job);
}

static bool check_allowed(const UwHttp *http, const char *url, GError **error)
{
    if (url == NULL)
        return uw_fail(error, UW_ERROR_MALFORMED, "check the registry settings",
                       "an address is not a valid http or https URL");
    if (http->options.allowed_hosts == NULL)
        return true;
    g_autofree char *host = uw_url_host(url);
    return g_strv_contains(http->options.allowed_hosts, host) ||
           uw_fail(error, UW_ERROR_REFUSED, NULL, "%s is not in UPWRIGHT_ALLOW_HOSTS", host);
}

static void enqueue(UwHttp *http, Job *job)
{
    UwExchange *exchange = &job->exchange;
    GError *error = NULL;
    if (!check_allowed(http, exchange->request.url, &error)) {
        fail(http, job, error);
        return;
    }
    if (http->multi == NULL) {
        curl_global_init(CURL_GLOBAL_DEFAULT);
        http->multi = curl_multi_init();
        curl_multi_setopt(http->multi, CURLMOPT_MAXCONNECTS, 8L * TRANSFERS_PER_SERVER);
    }
    g_free(exchange->origin);
    exchange->origin = uw_url_origin(exchange->request.url);
    job->server = g_hash_table_lookup(http->servers, exchange->origin);
    if (job->server == NULL) {
        job->server = g_new0(Server, 1);
        g_hash_table_insert(http->servers, g_strdup(exchange->origin), job->server);
    }
    /* A retry goes first, so that a server is known to be down before the whole queue has tried. */
    (exchange->failures > 0 ? g_queue_push_head : g_queue_push_tail)(&job->server->queued, job);
}

static bool is_shunned(const UwHttp *http, const UwRequest *request)
{
    g_autofree char *origin = request->is_optional ? uw_url_origin(request->url) : NULL;
    void *since = NULL;
    return origin != NULL && g_hash_table_lookup_extended(http->shunned, origin, NULL, &since) &&
           g_get_monotonic_time() / G_USEC_PER_SEC - GPOINTER_TO_INT(since) < SHUNNED_SECONDS;
}

static void begin(UwHttp *http, Job *job)
{
    UwExchange *exchange = &job->exchange;
    if (exchange->request.caching <= UW_CACHE_FOREVER && exchange->request.url != NULL)
        exchange->cached = uw_http_cache_get(http->store, exchange);
    const UwReply *cached = exchange->cached;
    if (cached != NULL &&
        (http->options.offline ||
         uw_http_cache_is_fresh(&exchange->request, cached, &exchange->validity))) {
        if (http->options.offline && exchange->request.caching != UW_CACHE_FOREVER &&
            (http->oldest_answer == 0 || cached->fetched < http->oldest_answer))
            http->oldest_answer = cached->fetched;
        exchange->reply = g_steal_pointer(&exchange->cached);
        g_async_queue_push(http->finished, job);
    } else if (http->options.offline) {
        GError *error = NULL;
        uw_fail(&error, UW_ERROR_NETWORK, "run once without --offline", "it is not in the cache");
        fail(http, job, error);
    } else if (is_shunned(http, &exchange->request)) {
        GError *error = NULL;
        uw_fail(&error, UW_ERROR_NETWORK, "try again later", "its server has just failed");
        fail(http, job, error);
    } else {
        enqueue(http, job);
    }
}

void uw_http_send(UwHttp *http, const UwRequest *request, UwReplyFunc done, void *data)
{
    g_autofree char *from_url = NULL;
    g_autofree char *url = uw_url_strip_credentials(request->url, &from_url);
    UwRequest wanted = *request;
    wanted.url = url != NULL ? url : "";
    wanted.authorization = request->authorization != NULL ? request->authorization : from_url;
    g_autofree char *key = uw_request_key(&wanted);
    g_autofree char *identity = g_strconcat(key, "\n", wanted.authorization, NULL);
    const Waiter waiter = {done, data};
    Job *job = g_hash_table_lookup(http->jobs, identity);
    if (job != NULL) {
        g_array_append_val(job->waiters, waiter);
        return;
    }
    wanted.url = g_steal_pointer(&url);
    wanted.accept = g_strdup(wanted.accept);
    wanted.authorization = g_strdup(wanted.authorization);
    wanted.ca_file = g_strdup(wanted.ca_file);
    wanted.json = wanted.json != NULL ? g_bytes_ref(wanted.json) : NULL;
    job = g_new(Job, 1);
    *job = (Job){
        .exchange = {.request = wanted, .key = g_steal_pointer(&key), .buffered = &http->buffered},
        .identity = g_steal_pointer(&identity),
        .waiters = g_array_new(false, false, sizeof(Waiter)),
    };
    g_array_append_val(job->waiters, waiter);
    g_hash_table_insert(http->jobs, job->identity, job);
    begin(http, job);
}

static void start_queued(G_GNUC_UNUSED void *origin, void *value, void *data)
{
    Server *server = value;
    UwHttp *http = data;
    while (!g_queue_is_empty(&server->queued)) {
        GError *error = server->down != NULL ? g_error_copy(server->down) : NULL;
        if (error != NULL || !uw_interrupt_check(&error)) {
            fail(http, g_queue_pop_head(&server->queued), error);
            continue;
        }
        if (server->active == TRANSFERS_PER_SERVER || server->paused_until > g_get_monotonic_time())
            return;
        Job *job = g_queue_pop_head(&server->queued);
        uw_transfer_prepare(&job->exchange, http->options.timeout_seconds);
        curl_easy_setopt(job->exchange.handle, CURLOPT_PRIVATE, job);
        curl_multi_add_handle(http->multi, job->exchange.handle);
        g_ptr_array_add(http->active, job);
        server->active++;
    }
}

static void digest(void *data, void *owner)
{
    Job *job = data;
    UwHttp *http = owner;
    UwReply *reply = job->exchange.reply;
    bool inflated = uw_transfer_inflate(&job->exchange);
    GBytes *made = inflated ? job->exchange.request.digest->run(reply, &reply->error) : NULL;
    g_bytes_unref(reply->body);
    reply->body = made;
    job->cacheable &= made != NULL;
    if (inflated && made == NULL)
        g_prefix_error(&reply->error, "the answer of %s makes no sense: ", job->exchange.origin);
    g_async_queue_push(http->finished, job);
    curl_multi_wakeup(http->multi);
}

static void take_answer(UwHttp *http, Job *job)
{
    const UwExchange *exchange = &job->exchange;
    const UwReply *reply = exchange->reply;
    job->server->failures = 0;
    job->cacheable = exchange->request.caching != UW_CACHE_NEVER &&
                     exchange->validity.max_age >= 0 &&
                     (reply->error == NULL || uw_error_is(reply->error, UW_ERROR_MISSING));
    if (reply->error != NULL || exchange->request.digest == NULL || reply == exchange->cached) {
        g_async_queue_push(http->finished, job);
    } else if (g_bytes_get_size(reply->body) * (exchange->gzipped ? 8 : 1) <
               THREADED_DIGEST_BYTES) {
        digest(job, http);
    } else {
        if (http->digesters == NULL)
            http->digesters =
                g_thread_pool_new(digest, http, (int)MIN(g_get_num_processors(), 4), true, NULL);
        g_thread_pool_push(http->digesters, job, NULL);
    }
}

static void take_failure(UwHttp *http, Job *job, bool may_pass)
{
    UwExchange *exchange = &job->exchange;
    Server *server = job->server;
    gint64 now = g_get_monotonic_time();
    bool turned_away = exchange->retry_after > LONGEST_RETRY_AFTER;
    if (turned_away) {
        g_autofree char *wait = uw_clock_describe(exchange->retry_after);
        g_clear_error(&exchange->reply->error);
        uw_fail(&exchange->reply->error, UW_ERROR_NETWORK, "try again then",
                "%s answered with HTTP status %ld, and asks for a wait of %s", exchange->origin,
                exchange->reply->status, wait);
    } else if (may_pass && !exchange->request.is_optional && ++exchange->failures < TRIES) {
        job->due = now + ((gint64)FIRST_RETRY_MICROSECONDS << (2 * (exchange->failures - 1)));
        server->paused_until =
            MAX(server->paused_until, now + exchange->retry_after * G_USEC_PER_SEC);
        g_ptr_array_add(http->resting, job);
        return;
    }
    if (exchange->request.is_optional && (may_pass || exchange->reply->status == 0))
        g_hash_table_insert(http->shunned, g_strdup(exchange->origin),
                            GINT_TO_POINTER(now / G_USEC_PER_SEC));
    if ((++server->failures >= FAILURES_UNTIL_DOWN || turned_away) && server->down == NULL)
        server->down = g_error_copy(exchange->reply->error);
    g_async_queue_push(http->finished, job);
}

static void finish(UwHttp *http, Job *job, CURLcode result)
{
    curl_multi_remove_handle(http->multi, job->exchange.handle);
    g_ptr_array_remove_fast(http->active, job);
    job->server->active--;
    UwTransferEnd end = uw_transfer_finish(&job->exchange, result, http->options.timeout_seconds);
    if (end == UW_TRANSFER_ANSWERED)
        take_answer(http, job);
    else if (end == UW_TRANSFER_REDIRECTED)
        enqueue(http, job);
    else
        take_failure(http, job, end == UW_TRANSFER_FAILED);
}

/* Does what can be done without waiting. Returns whether any transfer ended. */
static bool pump(UwHttp *http)
{
    bool interrupted = uw_interrupt_signal() != 0;
    while (interrupted && http->active->len > 0)
        finish(http, http->active->pdata[0], CURLE_ABORTED_BY_CALLBACK);
    gint64 now = g_get_monotonic_time();
    for (unsigned i = http->resting->len; i-- > 0;)
        if (interrupted || ((Job *)http->resting->pdata[i])->due <= now)
            enqueue(http, g_ptr_array_steal_index_fast(http->resting, i));
    g_hash_table_foreach(http->servers, start_queued, http);
    int count = 0;
    curl_multi_perform(http->multi, &count);
    bool ended = false;
    for (const CURLMsg *message; (message = curl_multi_info_read(http->multi, &count)) != NULL;) {
        char *job = NULL;
        curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &job);
        finish(http, (Job *)(void *)job, message->data.result);
        ended = true;
    }
    return ended;
}

/* Returns whether there was anything to deliver. */
static bool deliver(UwHttp *http)
{
    bool any = false;
    for (Job *job; (job = g_async_queue_try_pop(http->finished)) != NULL; any = true) {
        const UwExchange *exchange = &job->exchange;
        g_hash_table_remove(http->jobs, job->identity);
        if (job->cacheable)
            uw_http_cache_put(http->store, exchange);
        for (unsigned i = 0; i < job->waiters->len; i++) {
            const Waiter *waiter = &g_array_index(job->waiters, Waiter, i);
            waiter->done(exchange->reply, waiter->data);
        }
        free_job(job);
    }
    return any;
}

void uw_http_wait(UwHttp *http)
{
    while (g_hash_table_size(http->jobs) > 0) {
        bool ended = http->multi != NULL && pump(http);
        if (deliver(http) || ended)
            continue;
        struct curl_waitfd interrupt = {uw_interrupt_fd(), CURL_WAIT_POLLIN};
        curl_multi_poll(http->multi, &interrupt, interrupt.fd >= 0, POLL_MILLISECONDS, NULL);
        uw_progress_tick();
    }
    /* No thread outlives the wait, so callers may fork; and a server gets another chance. */
    if (http->digesters != NULL)
        g_thread_pool_free(g_steal_pointer(&http->digesters), false, true);
    g_hash_table_remove_all(http->servers);
}

bool uw_http_went_out(const UwHttp *http)
{
    return http->multi != NULL;
}

gint64 uw_http_oldest_answer(const UwHttp *http)
{
    return http->oldest_answer;
}

void uw_http_free(UwHttp *http)
{
    g_clear_pointer(&http->multi, curl_multi_cleanup);
    g_hash_table_unref(http->jobs);
    g_hash_table_unref(http->servers);
    g_hash_table_unref(http->shunned);
    g_ptr_array_unref(http->active);
    g_ptr_array_unref(http->resting);
    g_async_queue_unref(http->finished);
    g_free(http);
}
