/* Rust source, as the evidence needs it. */
#pragma once

#include "core/trace/tracer.h"

extern const UwTracer uw_cargo_tracer;

/* The members of a UwCheckOps. */
UwRole uw_cargo_role(const char *path);
GArray *uw_cargo_tokens(const char *path, GBytes *text, GError **error);
bool uw_cargo_is_type_checked(GBytes *text, UwSpan span);
