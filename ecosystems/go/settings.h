/* The go command's settings, from the environment and the user's go env file. A repository has no
 * way to set them. */
#pragma once

#include "core/base/error.h"
#include "core/inventory.h"

typedef struct {
    GPtrArray *proxies;    /* UwSource: GOPROXY, up to its first `direct` or `off` */
    GPtrArray *none;       /* an empty list, for the paths that go to no proxy */
    char *private_globs;   /* GOPRIVATE */
    char *unproxied_globs; /* GONOPROXY */
} UwGoSettings;

UwGoSettings *uw_go_settings_load(void);
/* One setting by its name; empty if it is unset. The caller owns it. */
char *uw_go_setting(const char *name);
bool uw_go_settings_is_private(const UwGoSettings *settings, const char *path);
/* Why no proxy may be asked for the module, or NULL if one may. Static. */
const char *uw_go_settings_why_unproxied(const UwGoSettings *settings, const char *path);
void uw_go_settings_free(UwGoSettings *settings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UwGoSettings, uw_go_settings_free)

/* The proxy that the installed go command uses when the user has set none. */
char *uw_go_default_url(GError **error);
