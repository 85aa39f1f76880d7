/* The system calls that a sandbox may not make. */
#pragma once

#include "core/base/error.h"

/* A BPF program for bubblewrap. A `sealed` process may start threads, but no other process. */
GBytes *uw_filter_compile(bool sealed, GError **error);
