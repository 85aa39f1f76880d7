/* Cargo's settings as they apply in one folder: registries, source replacement and tokens. */
#pragma once

#include "ecosystems/cargo/files.h"

/* Ends the URL of a source whose index is a git repository, which cannot be looked up. */
#define UW_CARGO_GIT_INDEX "#git-index"

typedef struct UwCargoConfig UwCargoConfig;

/* Borrows `files`. */
UwCargoConfig *uw_cargo_config_new(UwCargoFiles *files, const char *folder);
/* The index of a registry that the settings name, or NULL. Borrowed. */
const char *uw_cargo_config_index(const UwCargoConfig *config, const char *registry);
/* Whether a registry's name in a manifest, which may be NULL, stands for the default one. */
bool uw_cargo_config_is_default(const UwCargoConfig *config, const char *registry);
/* A list of one UwSource, borrowed from `config`: where Cargo goes for an index, given as settings
 * or a lockfile spell it. NULL is the default registry's. */
GPtrArray *uw_cargo_config_sources(UwCargoConfig *config, const char *index);
/* Every source asked for so far. The caller owns the list. */
GPtrArray *uw_cargo_config_all_sources(const UwCargoConfig *config);
void uw_cargo_config_free(UwCargoConfig *config);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UwCargoConfig, uw_cargo_config_free)

/* Calls `visit` for the user's settings, with NULL for `folder`, and then for each file of the
 * repository's, the nearest last. */
void uw_cargo_config_each(const UwCargoConfig *config,
                          void (*visit)(const UwNode *settings, const char *folder, void *data),
                          void *data);

/* Whether an index, as settings or a lockfile spell it, is the default registry's. */
bool uw_cargo_is_default_index(const char *index);
