/* The documents of a module proxy. Each function is for a step (core/asker.h): while its document
 * has not arrived it returns NULL or false and sets no error. `path` must be valid. */
#pragma once

#include "core/ecosystem.h"
#include "ecosystems/go/modfile.h"

/* The tagged versions, in any order, as the releases of a package that the caller owns. */
UwPackage *uw_go_ask_list(const UwRegistryQuery *query, const char *path, GError **error);
/* One release with its date, and the module's repository. For a NULL `version`, what the proxy
 * takes for the latest. The caller owns it. */
UwPackage *uw_go_ask_info(const UwRegistryQuery *query, const char *path, const char *version,
                          GError **error);
/* A version's go.mod, which names a module. The caller owns it. */
UwGoModFile *uw_go_ask_mod(const UwRegistryQuery *query, const char *path, const char *version,
                           GError **error);
/* Sends for a version's info and go.mod, so that they share a round with whatever else is asked.
 * Returns whether both have arrived. */
bool uw_go_ask_ahead(const UwRegistryQuery *query, const char *path, const char *version);
/* The caller owns it. */
char *uw_go_archive_url(const UwRegistry *registry, const char *path, const char *version);
/* Whether a failed request for a list means that the proxy has no such module: for a path that
 * nobody published, proxies answer with any of several refusals. */
bool uw_go_list_is_absent(const UwRegistryQuery *query, const char *path);
