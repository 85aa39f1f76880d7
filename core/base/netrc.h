/* The user's .netrc, where several package managers look for a registry's password. */
#pragma once

#include "core/base/macros.h"

/* The value of a Basic header for the host of `url`, from the file that NETRC names or else from
 * ~/.netrc; NULL if it has none. The `default` entry is never used, since a repository may choose
 * the host. The caller owns the result. */
char *uw_netrc_authorization(const char *url);
