#include "core/context.h"

#include "core/base/clock.h"

UwContext *uw_context_new(UwSettings *settings)
{
    g_autofree char *path = g_build_filename(settings->cache_folder, "cache.sqlite", NULL);
    const UwHttpOptions options = {
        .allowed_hosts = (const char *const *)settings->allowed_hosts,
        .offline = settings->offline,
        .timeout_seconds = settings->timeout_seconds,
    };
    UwContext *context = g_new(UwContext, 1);
    *context = (UwContext){.settings = settings, .store = uw_store_new(path)};
    context->http = uw_http_new(context->store, &options);
    return context;
}

gint64 uw_context_now(const UwContext *context)
{
    return context->settings->as_of != 0 ? context->settings->as_of : uw_clock_now();
}

void uw_context_free(UwContext *context)
{
    g_clear_pointer(&context->registries, g_hash_table_unref);
    uw_http_free(context->http);
    uw_store_free(context->store);
    uw_settings_free(context->settings);
    g_free(context);
}
