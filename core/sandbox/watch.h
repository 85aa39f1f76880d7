/* The limits of a sandbox, and the watchdog for those that the kernel keeps only per process. */
#pragma once

#include "core/base/macros.h"

#include <sys/types.h>

typedef struct {
    guint64 processes; /* threads count too */
    guint64 memory;    /* this and the rest in bytes */
    guint64 file_size;
    guint64 disk; /* all that the command can write to, together */
    guint64 output;
} UwLimits;

UwLimits uw_limits_default(void);

typedef struct {
    const UwLimits *limits;
    const GPtrArray *folders; /* the paths that the command can write to; not empty */
    guint64 free_at_start, free_when_measured;
    gint64 started;
    double cores;   /* in use since the start, on average */
    guint64 memory; /* the most that was seen */
} UwWatchdog;

/* Borrows both. */
UwWatchdog uw_watchdog_start(const UwLimits *limits, const GPtrArray *folders);
/* The name of a limit that the sandbox with this first process is past, or NULL. Static. */
const char *uw_watchdog_check(UwWatchdog *watch, pid_t first);
