/* A command for the sandbox, and what came of it. */
#pragma once

#include "core/tree.h"

/* Where things are, as the command sees them. */
#define UW_SANDBOX_TREE "/repo"
#define UW_SANDBOX_HELPERS "/upwright/helpers" /* read-only */
#define UW_SANDBOX_CACHE "/upwright/cache"     /* for sealed commands only */
#define UW_SANDBOX_REPORTS "/upwright/reports" /* writable, and empty at every start */

typedef struct {
    const char *script;             /* for `sh -c` */
    const char *folder;             /* relative to the tree's top; NULL for the top */
    const char *const *environment; /* NAME=VALUE, on top of the toolchain's; may be NULL */
    UwTree *helpers;                /* may be NULL */
    int timeout_seconds;
} UwCommand;

/* All of it is untrusted. */
typedef struct {
    int exit; /* 128 + N after signal N */
    bool timed_out;
    char *limit;       /* the other limit that ended it, such as "disk"; NULL if none did */
    GBytes *log;       /* stdout and stderr as they came; past a limit, the start and the end */
    UwTree *reports;   /* the regular files left in UW_SANDBOX_REPORTS; never NULL */
    GPtrArray *denied; /* "HOST:PORT" strings that the proxy refused */
    char *unreachable; /* an allowed "HOST:PORT" that the proxy could not reach, and why; or NULL */
    double seconds;
    double cores;     /* how many it kept busy, on average; 0 if it was too brief to tell */
    guint64 memory;   /* the most that it was seen to hold, in bytes */
    bool had_company; /* another of this process's sandboxes ran meanwhile */
} UwOutput;

/* That of a command that passed, with a copy of `log`. */
UwOutput *uw_output_new(const char *log);
/* Whether the command ran to its end and exited 0. */
bool uw_output_passed(const UwOutput *output);
void uw_output_free(UwOutput *output);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UwOutput, uw_output_free)
