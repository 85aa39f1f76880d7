/* Bundler's settings: the project's .bundle/config, then the environment, then the user's file. */
#pragma once

#include "core/gaps.h"
#include "core/inventory.h"
#include "core/tree.h"

typedef struct UwBundlerSettings UwBundlerSettings;

/* The user's own. A file that cannot be read goes to `gaps`. */
UwBundlerSettings *uw_bundler_settings_load(UwGaps *gaps);
/* Those of the project in `folder`, over `user`, which is borrowed. */
UwBundlerSettings *uw_bundler_settings_for_project(const UwBundlerSettings *user, UwTree *tree,
                                                   const char *folder, UwGaps *gaps);
/* Adds the source that Bundler would ask for `url`, which is NULL for the default registry: its
 * mirror if it has one, with the credential that is set for that address. */
void uw_bundler_add_source(const UwBundlerSettings *settings, GPtrArray *sources, const char *url);
/* The text of a settings file with the mirrors alone, and no credential. A gate is the mirror of
 * each UwRegistry behind it. The caller owns it. */
char *uw_bundler_mirrors(const UwBundlerSettings *settings, const GPtrArray *registries,
                         const GPtrArray *gates);
gint64 uw_bundler_cooldown_days(const UwBundlerSettings *settings);
void uw_bundler_settings_free(UwBundlerSettings *settings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UwBundlerSettings, uw_bundler_settings_free)

/* The first source of the installed `gem` command. */
char *uw_gem_default_url(GError **error);
char *uw_gem_public_url(GError **error);
