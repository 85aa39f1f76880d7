#include "core/sandbox/gate.h"

#include "core/base/text.h"
#include "core/base/url.h"

#include <string.h>

#define FIRST_PORT 31280
/* JSON may escape a slash. */
#define LINK "(https?):(?:\\\\?/){2}(?:[^/\\\\@\\s\"'<>]*+@)?([\\w.:\\[\\]-]++)"

static void free_gate(UwGate *gate)
{
    g_free(gate->origin);
    g_free(gate->address);
    g_hash_table_unref(gate->credentials);
    g_free(gate->ca_file);
    g_free(gate);
}

GPtrArray *uw_gates_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)free_gate);
}

/* Of a valid URL. */
static size_t origin_length(const char *url)
{
    const char *host = strstr(url, "//");
    host = host != NULL ? host + 2 : url;
    return (size_t)(host - url) + strcspn(host, "/?#");
}

static guint16 free_port(const GPtrArray *gates, const GPtrArray *taken)
{
    const UwGate *last = uw_each_at(gates, gates->len - 1);
    for (guint16 port = last != NULL ? last->port + 1 : FIRST_PORT;; port++) {
        g_autofree char *suffix = g_strdup_printf(":%u", port);
        bool is_taken = false;
        UW_EACH (const char, url, taken)
            is_taken |= strstr(url, suffix) != NULL;
        if (!is_taken)
            return port;
    }
}

const UwGate *uw_gates_find(const GPtrArray *gates, const char *url)
{
    g_autofree char *wanted = uw_url_origin(url);
    UW_EACH (const UwGate, gate, gates) {
        g_autofree char *origin = uw_url_origin(gate->origin);
        if (g_strcmp0(origin, wanted) == 0)
            return gate;
    }
    return NULL;
}

void uw_gates_add(GPtrArray *gates, const char *url, const char *authorization, const char *ca_file,
                  const GPtrArray *taken)
{
    UwGate *gate = (UwGate *)uw_gates_find(gates, url);
    if (gate == NULL) {
        const guint16 port = free_port(gates, taken);
        gate = g_new(UwGate, 1);
        *gate = (UwGate){g_strndup(url, origin_length(url)),
                         g_strdup_printf("http://127.0.0.1:%u", port), port,
                         g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
        g_ptr_array_add(gates, gate);
    }
    if (!g_hash_table_contains(gate->credentials, url) && strpbrk(authorization, "\r\n") == NULL)
        g_hash_table_insert(gate->credentials, g_strdup(url), g_strdup(authorization));
    gate->ca_file = gate->ca_file ?: g_strdup(ca_file);
}

char *uw_gates_inward(const GPtrArray *gates, const char *url)
{
    g_autofree char *bare = uw_url_strip_credentials(url, NULL);
    const UwGate *gate = uw_gates_find(gates, bare);
    return gate != NULL ? g_strconcat(gate->address, bare + origin_length(bare), NULL)
                        : g_steal_pointer(&bare);
}

/* In one pass, and beyond any NUL. Takes `text`. */
static GBytes *replace_all(GBytes *text, const char *old, const char *new)
{
    g_autoptr(GBytes) owned = text;
    size_t size = 0;
    const char *at = g_bytes_get_data(owned, &size) ?: "";
    const char *end = at + size;
    GString *out = g_string_sized_new(size);
    for (const char *found; (found = memmem(at, (size_t)(end - at), old, strlen(old))) != NULL;
         at = found + strlen(old))
        g_string_append(g_string_append_len(out, at, found - at), new);
    return g_string_free_to_bytes(g_string_append_len(out, at, end - at));
}

GBytes *uw_gates_outward(const GPtrArray *gates, GBytes *text)
{
    GBytes *out = g_bytes_ref(text);
    UW_EACH (const UwGate, gate, gates)
        out = replace_all(out, gate->address, gate->origin);
    return out;
}

const char *uw_gate_credential(const UwGate *gate, const char *path)
{
    /* Servers differ in what climbs a folder: some take `..;`, a backslash, or decode twice. */
    g_autofree char *decoded = g_uri_unescape_segment(path, strchr(path, '?'), NULL);
    if (decoded == NULL || strstr(decoded, "/..") != NULL || strpbrk(decoded, "\\%") != NULL)
        return NULL;
    g_autofree char *url = g_strconcat(gate->origin, path, NULL);
    const char *narrowest = NULL;
    GHashTableIter each;
    g_hash_table_iter_init(&each, gate->credentials);
    for (void *base; g_hash_table_iter_next(&each, &base, NULL);)
        if (uw_url_is_below(base, url) && (narrowest == NULL || uw_url_is_below(narrowest, base)))
            narrowest = base;
    return narrowest != NULL ? g_hash_table_lookup(gate->credentials, narrowest) : NULL;
}

static gboolean relink(const GMatchInfo *match, GString *out, void *gates)
{
    g_autofree char *scheme = g_match_info_fetch(match, 1);
    g_autofree char *host = g_match_info_fetch(match, 2);
    g_autofree char *origin = g_strconcat(scheme, "://", host, NULL);
    const UwGate *gate = uw_gates_find(gates, origin);
    g_string_append(out, gate != NULL ? gate->address : origin);
    return false;
}

GBytes *uw_gates_relink(const GPtrArray *gates, GBytes *text)
{
    g_autoptr(GRegex) link = g_regex_new(LINK, G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL);
    g_autofree char *old = uw_text_dup(text);
    g_autofree char *new = g_regex_replace_eval(link, old, -1, 0, 0, relink, (void *)gates, NULL);
    return uw_text_bytes(new ?: "");
}
