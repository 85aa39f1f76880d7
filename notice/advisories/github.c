/* GitHub's advisory database, asked by package name so that its answer covers every version. */
#include "core/base/url.h"
#include "notice/advisories/private.h"

#include <string.h>

#define NAMES_BYTES 6000 /* servers refuse addresses of 8 KiB */
#define PAGE_LIMIT 200
#define SOURCE "GitHub advisories"

typedef struct {
    UwAdvisories *advisories;
    GPtrArray *dossiers;
    unsigned page;
} Listing;

static GBytes *digest_page(const UwReply *reply, GError **error)
{
    return uw_advisories_digest(uw_sheet_add_github, reply, error);
}

static void on_page(UwReply *reply, void *data);

static void send_for_page(Listing *listing, const char *url)
{
    static const UwDigest digest = {"github-advisories/2", digest_page};
    const UwContext *context = listing->advisories->context;
    const char *token = context->settings->github_token;
    g_autofree char *authorization = token != NULL ? g_strconcat("Bearer ", token, NULL) : NULL;
    const UwRequest request = {.url = url,
                               .accept = "application/vnd.github+json",
                               .authorization = authorization,
                               .limit = 64 * UW_MIB,
                               .fresh_seconds = uw_advisories_freshness(listing->advisories),
                               .digest = &digest};
    uw_http_send(context->http, &request, on_page, listing);
}

static void on_page(UwReply *reply, void *data)
{
    Listing *listing = data;
    g_autoptr(GError) error = reply->error != NULL ? g_error_copy(reply->error) : NULL;
    if (error == NULL)
        uw_advisories_take(listing->advisories, reply->body);
    if (error == NULL && reply->next_url != NULL) {
        g_autofree char *origin = uw_url_origin(listing->advisories->context->settings->github_url);
        if (++listing->page < PAGE_LIMIT && uw_url_is_below(origin, reply->next_url)) {
            send_for_page(listing, reply->next_url);
            return;
        }
        uw_fail(&error, UW_ERROR_REFUSED, NULL, "its pages lead to another server, or never end");
    }
    if (error != NULL)
        uw_advisories_fail(listing->advisories, SOURCE, listing->dossiers, error);
    g_ptr_array_unref(listing->dossiers);
    g_free(listing);
}

static void list(UwAdvisories *advisories, GPtrArray *dossiers, const char *names)
{
    const UwEcosystem *ecosystem = ((const UwDossier *)dossiers->pdata[0])->ecosystem;
    for (const char *const *type = UW_STRV("reviewed", "malware"); *type != NULL; type++) {
        g_autofree char *path =
            g_strdup_printf("advisories?ecosystem=%s&type=%s&per_page=100&affects=%s",
                            ecosystem->github_name, *type, names);
        g_autofree char *url = uw_url_join(advisories->context->settings->github_url, path);
        Listing *listing = g_new(Listing, 1);
        *listing = (Listing){advisories, g_ptr_array_ref(dossiers)};
        send_for_page(listing, url);
    }
}

void uw_github_ask(UwAdvisories *advisories, const GPtrArray *dossiers)
{
    for (unsigned next = 0; next < dossiers->len;) {
        g_autoptr(GPtrArray) some = g_ptr_array_new();
        g_autoptr(GString) names = g_string_new(NULL);
        for (; next < dossiers->len && names->len < NAMES_BYTES && some->len < 1000; next++) {
            UwDossier *dossier = dossiers->pdata[next];
            if (dossier->asked_by_name)
                continue;
            dossier->asked_by_name = true;
            g_string_append(names, some->len > 0 ? "," : "");
            g_string_append_uri_escaped(names, dossier->name, NULL, false);
            g_ptr_array_add(some, dossier);
        }
        if (some->len > 0)
            list(advisories, some, names->str);
    }
}
