/* Ruby source as verify sees it, and what the tracer in data/reach.rb is to watch. */
#pragma once

#include "core/checks.h"

/* The members of a UwCheckOps. */
UwRole uw_gem_role(const char *path);
GArray *uw_gem_tokens(const char *path, GBytes *text, GError **error);
UwTree *uw_gem_helpers(const UwWatch *watch);
