/* Paths inside a repository: relative, with `/`, and "." for the top. */
#pragma once

#include "core/base/macros.h"

/* `folder/relative` with `.` and `..` resolved. NULL if `relative` is absolute or leaves the top.
 * The caller owns the result. */
char *uw_path_join(const char *folder, const char *relative);
/* The last part of `path`. Borrowed from it. */
const char *uw_path_name(const char *path);
/* In any letter case; `extension` starts with its dot. */
bool uw_path_has_extension(const char *path, const char *extension);
/* What follows `folder` in `path`, or NULL if `path` is not below it. Borrowed from `path`. */
const char *uw_path_below(const char *folder, const char *path);
/* Matches a whole path: `*`, `?` and `[a-z]` stay within one part, and `**` spans any number. */
bool uw_path_matches(const char *glob, const char *path);
