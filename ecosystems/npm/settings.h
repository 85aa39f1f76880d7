/* The registries, credentials and minimum release age that a manager would use in a folder. */
#pragma once

#include "core/ecosystem.h"
#include "ecosystems/npm/npmrc.h"

typedef struct {
    GPtrArray *all;      /* UwSource: every registry that is named */
    GPtrArray *unscoped; /* UwSource */
    GPtrArray *scoped;   /* UwSource, for a scope with no registry of its own */
    GHashTable *scopes;  /* "@scope" to its sources */
    gint64 minimum_age;
} UwNpmSettings;

/* `user` is from uw_npm_settings_of_user, for the same manager. */
UwNpmSettings *uw_npm_settings_read(const UwReading *reading, const char *manager,
                                    const UwNpmrc *user, const char *folder);
/* Where a package is looked up. Borrowed. */
GPtrArray *uw_npm_settings_sources(const UwNpmSettings *settings, const char *name);
void uw_npm_settings_free(UwNpmSettings *settings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UwNpmSettings, uw_npm_settings_free)

/* All the files that a manager reads, translated into npm's keys. */
UwNpmrc *uw_npm_settings_of_user(const char *manager, UwGaps *gaps);
UwNpmrc *uw_npm_settings_of_project(const char *manager, UwTree *tree, const char *folder,
                                    UwGaps *gaps);
/* "//host/path/", as the keys of credentials start; NULL for no URL. The caller owns it. */
char *uw_npm_settings_address(const char *url);
