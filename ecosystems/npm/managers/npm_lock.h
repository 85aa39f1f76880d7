/* What an upgrade does to package-lock.json besides running npm. */
#pragma once

#include "core/manager.h"

/* A narrowed range is the one version, this, and the range that it was in hexadecimal: an
 * alternative that no package meets. */
#define UW_NPM_NARROWED " || 0.0.0-upwright-"

/* NULL if the range is too long. The caller owns it. */
char *uw_npm_lock_narrow(const char *range, const char *version);
/* A UwNpmParentsFunc. */
GPtrArray *uw_npm_lock_parents(GBytes *lockfile, const UwForce *force);
/* 1, 2 or 3; 0 if it does not say. */
int uw_npm_lock_version(GBytes *lockfile);
/* Whether any package is there only as another's peer. */
bool uw_npm_lock_has_peers(GBytes *lockfile);
/* `written` with the byte-order mark, line endings, indentation and ending of `original`. Without
 * `new_hosts`, it gains no `resolved` address at a host that `original` does not name. */
GBytes *uw_npm_lock_restyle(GBytes *original, GBytes *written, bool new_hosts);
/* The names whose ranges uw_npm_lock_force narrowed, each safe as a word of a command. */
GPtrArray *uw_npm_lock_narrowed(GBytes *lockfile);
/* The lockfile with the ranges that uw_npm_lock_force narrowed as they were. */
GBytes *uw_npm_lock_release(GBytes *lockfile);
/* Members of UwManager. */
GBytes *uw_npm_lock_force(GBytes *draft, const GArray *forces);
bool uw_npm_lock_is_installed(GBytes *lockfile, const UwLayer *layer, const char *root);
bool uw_npm_lock_needs_build(GBytes *lockfile, const UwLayer *layer, const char *root);
char *uw_npm_lock_holder(GBytes *lockfile, const UwForce *force);
