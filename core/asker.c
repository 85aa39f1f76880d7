#include "core/asker.h"

typedef struct {
    UwAsker *asker;
    UwReply *reply;
} Question;

struct UwAsker {
    UwHttp *http;
    GHashTable *questions; /* by key */
    unsigned unanswered;
    UwStep step;
    void *data;
};

static void free_question(void *data)
{
    Question *question = data;
    g_clear_pointer(&question->reply, uw_reply_unref);
    g_free(question);
}

UwAsker *uw_asker_new(UwHttp *http)
{
    UwAsker *asker = g_new(UwAsker, 1);
    *asker = (UwAsker){http, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_question)};
    return asker;
}

static void on_reply(UwReply *reply, void *data)
{
    Question *question = data;
    UwAsker *asker = question->asker;
    question->reply = uw_reply_ref(reply);
    if (--asker->unanswered == 0)
        asker->step(asker, asker->data);
}

const UwReply *uw_ask(UwAsker *asker, const UwRequest *request)
{
    g_autofree char *plain = uw_request_key(request);
    g_autofree char *key =
        g_strconcat(plain, request->caching == UW_CACHE_REPLACE ? "\nagain" : "", NULL);
    Question *question = g_hash_table_lookup(asker->questions, key);
    if (question == NULL) {
        question = g_new(Question, 1);
        *question = (Question){asker};
        g_hash_table_insert(asker->questions, g_steal_pointer(&key), question);
        asker->unanswered++;
        uw_http_send(asker->http, request, on_reply, question);
    }
    return question->reply;
}

bool uw_asker_is_waiting(const UwAsker *asker)
{
    return asker->unanswered > 0;
}

void uw_asker_start(UwAsker *asker, UwStep step, void *data)
{
    asker->step = step;
    asker->data = data;
    step(asker, data);
}

void uw_asker_free(UwAsker *asker)
{
    g_hash_table_unref(asker->questions);
    g_free(asker);
}
