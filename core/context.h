/* What every stage works with: the operator's settings, the cache and the network. */
#pragma once

#include "core/base/http.h"
#include "core/settings.h"

typedef struct {
    UwSettings *settings;
    UwStore *store;
    UwHttp *http;
    GHashTable *registries; /* private to core/registry.c */
} UwContext;

/* Takes ownership of `settings`, which must not change afterwards. */
UwContext *uw_context_new(UwSettings *settings);
/* Now, or the moment given with --as-of. */
gint64 uw_context_now(const UwContext *context);
void uw_context_free(UwContext *context);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UwContext, uw_context_free)
