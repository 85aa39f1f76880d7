/* Gem::Version's order and Gem::Requirement's syntax. A range is clauses joined by commas. */
#pragma once

#include "core/versioning.h"

extern const UwVersioning uw_gem_versioning;

/* The version that an `=` clause of the range names, or NULL. The caller owns it. */
char *uw_gem_range_pin(const char *range);
bool uw_gem_range_is_valid(const char *range);
/* The version of Ruby that the text of a .ruby-version, .tool-versions or mise.toml names, without
 * its patch level; NULL for none, or for another engine's. The caller owns it. */
char *uw_gem_ruby_version(const char *text);
