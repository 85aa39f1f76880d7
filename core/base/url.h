/* URLs. Every result is the caller's, and NULL where the text is no http or https URL. */
#pragma once

#include "core/base/macros.h"

/* In lower case. */
char *uw_url_host(const char *url);
/* "scheme://host:port", with the port always spelt out. */
char *uw_url_origin(const char *url);
bool uw_url_is_loopback(const char *url);
/* Whether `url` has the origin of `base` and lies at or below its path. */
bool uw_url_is_below(const char *base, const char *url);
/* `url` without its user and password, which go to `authorization`, if that is not NULL, as the
 * value of a Basic header; NULL is left there when there are none. */
char *uw_url_strip_credentials(const char *url, char **authorization);
/* The value of a Basic header. */
char *uw_url_basic_authorization(const char *user, const char *password);
/* `base` and `path` with one slash between them. */
char *uw_url_join(const char *base, const char *path);
/* A link as a browser would resolve it. */
char *uw_url_resolve(const char *base, const char *link);
