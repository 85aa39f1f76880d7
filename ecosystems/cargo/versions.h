/* Cargo's version requirements, and its `rust-version`. */
#pragma once

#include "core/versioning.h"

extern const UwVersioning uw_cargo_versioning;

/* The one version that "=1.2.3" admits; NULL for any other requirement. The caller owns it. */
char *uw_cargo_pinned(const char *requirement);
/* The requirement in its own style and to its own precision, with its floor at `to` and any ceiling
 * above that. The caller owns it. */
char *uw_cargo_raise(const char *requirement, const char *to);
/* Whether Rust `floor` is at least `needed`. Both may be cut short ("1.63"). True if either is
 * NULL or unreadable. */
bool uw_cargo_supports_floor(const char *needed, const char *floor);
