/* Upwright's own requests: all at once over one libcurl multi handle, with the allow-list, bounded
 * retries, limits of size and time, and the cache. */
#pragma once

#include "core/base/store.h"

typedef struct UwHttp UwHttp;

/* Counted, and read-only once delivered. */
typedef struct {
    /* NULL only for a 2xx. 404, 410 and 451 are UW_ERROR_MISSING. Never holds a credential. */
    GError *error;
    long status;  /* 0 if there was no answer */
    GBytes *body; /* what the digest made of it, if there is one; NULL with an error */
    char *url;    /* after redirects, without credentials */
    char *content_type;
    char *next_url;       /* from the Link header */
    gint64 last_modified; /* from the header; 0 if absent */
    gint64 fetched;       /* when the server last confirmed it */
} UwReply;

UwReply *uw_reply_ref(UwReply *reply);
void uw_reply_unref(UwReply *reply);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UwReply, uw_reply_unref)

/* Cuts a successful reply down to what is needed, once, before it is cached. */
typedef struct {
    const char *name; /* part of the cache key, with a version: "npm-releases/1" */
    /* Pure, and may run on another thread. Fails on nonsense, which is then not cached. */
    GBytes *(*run)(const UwReply *reply, GError **error);
} UwDigest;

typedef enum {
    UW_CACHE_REVALIDATE, /* kept for as long as the server allows, then checked by its validators */
    UW_CACHE_FOREVER,    /* the address names content that never changes */
    UW_CACHE_REPLACE,    /* ask the server, and keep its answer in place of the cached one */
    UW_CACHE_NEVER,
} UwCaching;

/* Copied when sent. Only `url` is required. */
typedef struct {
    const char *url;
    const char *accept;
    const char *authorization; /* the header's value; never follows a redirect to another origin */
    const char *ca_file;
    GBytes *json;   /* makes it a POST */
    size_t limit;   /* of the body once decompressed; 0 means 256 MiB */
    bool head_only; /* the body stays empty */
    UwCaching caching;
    int fresh_seconds; /* a cached answer this young is used, whatever the server said */
    const UwDigest *digest;
    bool is_optional; /* not retried, nor sent for a while to a server that failed such a one */
} UwRequest;

/* Equal for requests that have the same answer. Holds no credential. The caller owns it. */
char *uw_request_key(const UwRequest *request);

typedef struct {
    const char *const *allowed_hosts; /* NULL allows all */
    bool offline;                     /* answer from the cache, however old */
    int timeout_seconds;              /* without an answer or any progress */
} UwHttpOptions;

typedef void (*UwReplyFunc)(UwReply *reply, void *data);

/* Borrows `store` and what `options` points to. */
UwHttp *uw_http_new(UwStore *store, const UwHttpOptions *options);
/* `done` is called exactly once, from uw_http_wait, and may send more. It borrows the reply. Equal
 * requests under way at the same time are made once. */
void uw_http_send(UwHttp *http, const UwRequest *request, UwReplyFunc done, void *data);
/* Returns when nothing is under way. After an interrupt, every request fails at once. */
void uw_http_wait(UwHttp *http);
/* Whether any request so far has needed the network. */
bool uw_http_went_out(const UwHttp *http);
/* When the oldest answer given offline was fetched; 0 if there was none. */
gint64 uw_http_oldest_answer(const UwHttp *http);
void uw_http_free(UwHttp *http);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UwHttp, uw_http_free)
