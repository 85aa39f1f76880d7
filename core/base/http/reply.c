#include "core/base/http/private.h"
#include "core/base/url.h"

UwReply *uw_reply_new(const char *url)
{
    UwReply *reply = g_atomic_rc_box_new0(UwReply);
    reply->url = g_strdup(url);
    return reply;
}

void uw_reply_judge(UwReply *reply)
{
    long status = reply->status;
    if (status >= 200 && status < 300)
        return;
    g_clear_pointer(&reply->body, g_bytes_unref);
    g_autofree char *origin = uw_url_origin(reply->url);
    bool missing = status == 404 || status == 410 || status == 451;
    const char *hint = status == 401 || status == 403   ? "check the credentials for it"
                       : status == 429 || status >= 500 ? "try again later"
                                                        : NULL;
    uw_fail(&reply->error, missing ? UW_ERROR_MISSING : UW_ERROR_NETWORK, hint,
            "%s answered with HTTP status %ld", origin, status);
}

UwReply *uw_reply_ref(UwReply *reply)
{
    return g_atomic_rc_box_acquire(reply);
}

static void clear_reply(void *data)
{
    UwReply *reply = data;
    g_clear_error(&reply->error);
    g_clear_pointer(&reply->body, g_bytes_unref);
    g_free(reply->url);
    g_free(reply->content_type);
    g_free(reply->next_url);
}

void uw_reply_unref(UwReply *reply)
{
    g_atomic_rc_box_release_full(reply, clear_reply);
}
