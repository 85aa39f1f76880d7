/* Go source, as the evidence needs it. */
#pragma once

#include "core/trace/tracer.h"

extern const UwTracer uw_go_tracer;

/* The members of a UwCheckOps. */
UwRole uw_go_role(const char *path);
GArray *uw_go_tokens(const char *path, GBytes *text, GError **error);
