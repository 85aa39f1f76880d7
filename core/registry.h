/* From the registries that settings name to the addresses that Upwright asks, and the look-ups. */
#pragma once

#include "core/asker.h"
#include "core/context.h"
#include "core/inventory.h"
#include "core/package.h"

/* A source made ready for use. Belongs to the context. */
struct UwRegistry {
    char *url; /* without credentials or a final slash */
    char *authorization;
    char *ca_file;
};

/* Where Upwright's own look-ups go, UPWRIGHT_REGISTRY_* included. */
const UwRegistry *uw_registry_for_look_ups(UwContext *context, const UwEcosystem *ecosystem,
                                           const UwSource *source, GError **error);
/* Where the package manager goes. */
const UwRegistry *uw_registry_for_manager(UwContext *context, const UwEcosystem *ecosystem,
                                          const UwSource *source, GError **error);
/* Whether a private package's name may go to a source. Fails with UW_ERROR_MISSING for a public
 * one that is asked without a credential, and otherwise where nothing tells whether it is one. */
bool uw_registry_keeps_secrets(UwContext *context, const UwEcosystem *ecosystem,
                               const UwSource *source, GError **error);
/* uw_ask, where `request.url` is a path below the registry, or a whole URL. The registry's
 * credential goes along only to the registry's own origin. */
const UwReply *uw_registry_ask(UwAsker *asker, const UwRegistry *registry, UwRequest request);

typedef struct {
    const UwEcosystem *ecosystem;
    const char *name;
    const char *version;      /* the one in use, as a hint; may be NULL */
    const GPtrArray *sources; /* UwSource */
    bool is_private;          /* by the manager's own settings */
    const char *named;        /* see UwRegistryQuery */
} UwLookUp;

/* By the manager's settings or by `privatePackages`. */
bool uw_look_up_is_private(const UwSettings *settings, const UwLookUp *query);

/* For a step: asks the sources in turn. Returns NULL with no error while the asker is waiting. The
 * releases are valid versions, sorted, each once. */
UwPackage *uw_registry_look_up(UwContext *context, UwAsker *asker, const UwLookUp *query,
                               GError **error);
/* Fills in an undescribed release. False with no error while the asker is waiting. */
bool uw_registry_describe(UwAsker *asker, const UwLookUp *query, UwPackage *package,
                          UwRelease *release, GError **error);
/* uw_registry_look_up, waited for. */
UwPackage *uw_registry_fetch(UwContext *context, const UwLookUp *query, GError **error);
/* The release equal to `version`, or NULL. Borrowed. */
UwRelease *uw_registry_find(const UwEcosystem *ecosystem, const UwPackage *package,
                            const char *version);
/* For a step: the release's archive, checked against its integrity hash and cached for good.
 * Returns NULL with no error while the asker is waiting. */
GBytes *uw_registry_download(UwAsker *asker, const UwRelease *release, GError **error);
