/* OSV's API: batches of questions, which name records, and then those records. */
#include "core/base/json.h"
#include "core/base/url.h"
#include "core/syntax/json.h"
#include "notice/advisories/private.h"

#include <string.h>

#define QUERIES_PER_BATCH 1000
#define PAGE_LIMIT 100

typedef struct {
    UwDossier *dossier;
    const char *version; /* the dossier's; NULL asks about every version */
    char *page_token;
} Query;

typedef struct {
    UwAdvisories *advisories;
    GArray *queries;
    unsigned page;
} Batch;

typedef struct {
    UwAdvisories *advisories;
    char *id;
    GPtrArray *dossiers; /* those that wait for it */
} Fetch;

/* In `requested`, a record under way maps to its Fetch, and afterwards to one of these. */
static char arrived, lost;

static void clear_query(void *query)
{
    g_free(((Query *)query)->page_token);
}

static GArray *new_queries(void)
{
    GArray *queries = g_array_new(false, false, sizeof(Query));
    g_array_set_clear_func(queries, clear_query);
    return queries;
}

static GBytes *digest_record(const UwReply *reply, GError **error)
{
    return uw_advisories_digest(uw_sheet_add_osv, reply, error);
}

static void on_record(UwReply *reply, void *data)
{
    g_autofree Fetch *fetch = data;
    g_autoptr(GPtrArray) dossiers = fetch->dossiers;
    if (reply->error != NULL)
        uw_advisories_fail(fetch->advisories, "OSV", dossiers, reply->error);
    else
        uw_advisories_take(fetch->advisories, reply->body);
    g_hash_table_insert(fetch->advisories->requested, fetch->id, reply->error ? &lost : &arrived);
}

static void fetch_record(UwDossier *dossier, const char *id, const char *modified)
{
    static const UwDigest digest = {"osv-record/2", digest_record};
    UwAdvisories *advisories = dossier->owner;
    void *state = g_hash_table_lookup(advisories->requested, id);
    dossier->failed |= state == &lost;
    if (state != NULL && state != &lost && state != &arrived)
        g_ptr_array_add(((Fetch *)state)->dossiers, dossier);
    if (state != NULL)
        return;
    Fetch *fetch = g_new(Fetch, 1);
    *fetch = (Fetch){advisories, g_strdup(id), g_ptr_array_new()};
    g_ptr_array_add(fetch->dossiers, dossier);
    g_hash_table_insert(advisories->requested, g_strdup(id), fetch);

    /* The fragment is never sent. It makes each edition of a record an address of its own. */
    g_autofree char *name = g_uri_escape_string(id, NULL, false);
    g_autofree char *edition = g_uri_escape_string(modified != NULL ? modified : "", NULL, false);
    g_autofree char *path = g_strconcat("v1/vulns/", name, "#", edition, NULL);
    g_autofree char *url = uw_url_join(advisories->context->settings->osv, path);
    const UwRequest request = {.url = url,
                               .caching = modified ? UW_CACHE_FOREVER : UW_CACHE_REVALIDATE,
                               .limit = 32 * UW_MIB,
                               .digest = &digest};
    uw_http_send(advisories->context->http, &request, on_record, fetch);
}

static bool is_sound_result(const UwNode *result)
{
    const UwNode *hits = uw_node_get(result, "vulns");
    if (!uw_node_is(result, UW_NODE_MAP) || uw_node_get(result, "error") != NULL ||
        (hits != NULL && hits->kind != UW_NODE_LIST && hits->kind != UW_NODE_NULL))
        return false;
    UW_NODE_EACH (hit, hits)
        if (uw_node_get_text(hit, "id") == NULL)
            return false;
    return true;
}

/* Keeps nonsense out of the cache. */
static GBytes *digest_results(const UwReply *reply, GError **error)
{
    g_autoptr(UwDocument) document = uw_json_read(reply->body, error);
    if (document == NULL)
        return NULL;
    const UwNode *results = uw_node_get(document->root, "results");
    bool sound = uw_node_is(results, UW_NODE_LIST);
    UW_NODE_EACH (result, results)
        sound = sound && is_sound_result(result);
    return sound ? g_bytes_ref(reply->body)
                 : uw_fail_null(error, UW_ERROR_MALFORMED, NULL, "it is no list of `results`");
}

static void take_hits(const Query *query, const UwNode *hits)
{
    UwDossier *dossier = query->dossier;
    UwAdvisories *advisories = dossier->owner;
    UW_NODE_EACH (hit, hits) {
        const char *id = uw_node_get_text(hit, "id");
        fetch_record(dossier, id, uw_node_get_text(hit, "modified"));
        if (query->version == NULL)
            continue;
        if (dossier->confirmed == NULL) {
            dossier->confirmed = uw_strings_new();
            uw_advisories_watch(advisories, dossier->ecosystem, dossier->name, NULL, false);
            advisories->suspect(dossier, advisories->data);
        }
        g_ptr_array_add(dossier->confirmed, g_strdup(id));
        g_ptr_array_add(dossier->confirmed, g_strdup(query->version));
    }
}

static void send_batch(UwAdvisories *advisories, GArray *queries, unsigned page);

static bool take_results(const Batch *batch, const UwReply *reply, GError **error)
{
    g_autoptr(UwDocument) document = uw_json_read(reply->body, error);
    if (document == NULL)
        return false;
    const UwNode *results = uw_node_get(document->root, "results");
    if (results == NULL || results->count != batch->queries->len)
        return uw_fail(error, UW_ERROR_MALFORMED, NULL,
                       "the answer has not one result for each package that was asked about");
    g_autoptr(GArray) unfinished = new_queries();
    const Query *query = &g_array_index(batch->queries, Query, 0);
    UW_NODE_EACH (result, results) {
        take_hits(query, uw_node_get(result, "vulns"));
        const char *token = uw_node_get_text(result, "next_page_token");
        if (token != NULL && *token != '\0')
            g_array_append_vals(unfinished,
                                &(Query){query->dossier, query->version, g_strdup(token)}, 1);
        query++;
    }
    uw_advisories_ask(batch->advisories);
    if (unfinished->len > 0 && batch->page == PAGE_LIMIT)
        return uw_fail(error, UW_ERROR_LIMIT, NULL, "the answer has over %d pages", PAGE_LIMIT);
    send_batch(batch->advisories, g_steal_pointer(&unfinished), batch->page + 1);
    return true;
}

static void on_batch(UwReply *reply, void *data)
{
    g_autofree Batch *batch = data;
    g_autoptr(GArray) queries = batch->queries;
    g_autoptr(GError) error = NULL;
    if (reply->error == NULL && take_results(batch, reply, &error))
        return;
    uw_advisories_fail(batch->advisories, "OSV", NULL, error != NULL ? error : reply->error);
    for (unsigned i = 0; i < queries->len; i++)
        g_array_index(queries, Query, i).dossier->failed = true;
}

static json_t *spell_query(const Query *query)
{
    const UwEcosystem *ecosystem = query->dossier->ecosystem;
    json_t *package = NULL;
    if (g_str_has_suffix(ecosystem->osv_name, "*")) {
        g_autofree char *name = g_uri_escape_string(query->dossier->name, "/", false);
        g_autofree char *purl = g_strconcat("pkg:", ecosystem->purl_type, "/", name, NULL);
        package = json_pack("{ss}", "purl", purl);
    } else {
        package = json_pack("{ssso}", "ecosystem", ecosystem->osv_name, "name",
                            uw_json_string(query->dossier->name));
    }
    const char *version = query->version != NULL && ecosystem->osv_version != NULL
                              ? ecosystem->osv_version(query->version)
                              : query->version;
    return json_pack("{so so* ss*}", "package", package, "version",
                     version != NULL ? uw_json_string(version) : NULL, "page_token",
                     query->page_token);
}

/* Takes ownership of `queries`. */
static void send_batch(UwAdvisories *advisories, GArray *queries, unsigned page)
{
    static const UwDigest digest = {"osv-results/1", digest_results};
    if (queries->len == 0) {
        g_array_unref(queries);
        return;
    }
    json_t *list = json_array();
    for (unsigned i = 0; i < queries->len; i++)
        json_array_append_new(list, spell_query(&g_array_index(queries, Query, i)));
    g_autoptr(json_t) body = json_pack("{so}", "queries", list);
    g_autoptr(GBytes) text = uw_json_dump(body, false);
    g_autofree char *url = uw_url_join(advisories->context->settings->osv, "v1/querybatch");
    const UwRequest request = {.url = url,
                               .json = text,
                               .limit = 64 * UW_MIB,
                               .fresh_seconds = uw_advisories_freshness(advisories),
                               .digest = &digest};
    Batch *batch = g_new(Batch, 1);
    *batch = (Batch){advisories, queries, page};
    uw_http_send(advisories->context->http, &request, on_batch, batch);
}

static void add_query(GArray **queries, UwDossier *dossier, const char *version)
{
    g_array_append_vals(*queries, &(Query){dossier, version}, 1);
    if ((*queries)->len < QUERIES_PER_BATCH)
        return;
    send_batch(dossier->owner, *queries, 1);
    *queries = new_queries();
}

/* Questions about every version go apart: their long answers would hold up the others. */
void uw_osv_ask(UwAdvisories *advisories, const GPtrArray *dossiers)
{
    GArray *exact = new_queries();
    GArray *whole = new_queries();
    UW_EACH (UwDossier, dossier, dossiers) {
        while (dossier->versions_asked < dossier->versions->len)
            add_query(&exact, dossier, dossier->versions->pdata[dossier->versions_asked++]);
        if (dossier->wants_all && !dossier->asked_all)
            add_query(&whole, dossier, NULL);
        dossier->asked_all = dossier->wants_all;
    }
    send_batch(advisories, exact, 1);
    send_batch(advisories, whole, 1);
}
