/* What Python source asks of the evidence. */
#pragma once

#include "core/checks.h"

/* For UwCheckOps. */
UwRole uw_pypi_role(const char *path);
GArray *uw_pypi_tokens(const char *path, GBytes *text, GError **error);
bool uw_pypi_is_type_checked(GBytes *text, UwSpan span);
/* The Python module that tells the hook what to watch. The caller owns it. */
GBytes *uw_pypi_wants(const UwWatch *watch);
