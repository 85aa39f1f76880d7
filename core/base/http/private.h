/* The parts of the HTTP client: the schedule (client.c), one exchange with a server (transfer.c),
 * and the cache (cache.c). */
#pragma once

#include "core/base/http.h"

#include <curl/curl.h>

/* What lets a cached reply be used again. */
typedef struct {
    char *etag;
    char *last_modified;
    gint64 max_age; /* negative: it may not be stored */
} UwValidity;

/* A request, from being sent until its reply is delivered. */
typedef struct {
    UwRequest request; /* owns its strings and bytes; the address changes with redirects */
    char *key;
    char *origin;
    UwReply *reply;
    UwReply *cached; /* to be revalidated */
    UwValidity validity;

    CURL *handle;
    struct curl_slist *headers;
    GByteArray *received;
    size_t *buffered; /* by all the transfers under way */
    size_t exceeded;  /* the limit of size that ended the transfer */
    bool gzipped;     /* for a digest, the body still is */
    unsigned failures, redirects;
    gint64 retry_after; /* seconds, as the server asked */
} UwExchange;

typedef enum {
    UW_TRANSFER_ANSWERED,   /* `reply` is set, perhaps with an error */
    UW_TRANSFER_REDIRECTED, /* the request has a new address */
    UW_TRANSFER_FAILED,     /* `reply` has an error that may pass */
    UW_TRANSFER_HOPELESS,   /* `reply` has an error that is not worth another try */
} UwTransferEnd;

/* Sets `handle`. */
void uw_transfer_prepare(UwExchange *exchange, int timeout_seconds);
/* Frees `handle`, which is in no multi handle any more. */
UwTransferEnd uw_transfer_finish(UwExchange *exchange, CURLcode result, int timeout_seconds);
/* Undoes the gzip of a body that is for a digest, or sets the reply's error. From any thread. */
bool uw_transfer_inflate(UwExchange *exchange);

UwReply *uw_reply_new(const char *url);
/* Sets the error that the reply's status stands for, if any. */
void uw_reply_judge(UwReply *reply);

/* Sets the exchange's `validity`. NULL if there is none. */
UwReply *uw_http_cache_get(UwStore *store, UwExchange *exchange);
void uw_http_cache_put(UwStore *store, const UwExchange *exchange);
bool uw_http_cache_is_fresh(const UwRequest *request, const UwReply *reply,
                            const UwValidity *validity);
