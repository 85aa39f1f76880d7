/* What runs between a fork and an exec. The parent may have threads, so it is system calls only. */
#pragma once

#include "core/sandbox/watch.h"

/* Covered, in the child's own mount namespace, by a folder that holds the staged paths. */
#define UW_CHILD_STAGE "/dev/shm"

typedef struct {
    const char *const *argv;
    int input, output;
    const GArray *files;              /* the only other descriptors that it inherits */
    const GPtrArray *hidden, *staged; /* each hidden path is mounted at its staged one */
    const UwLimits *limits;
} UwChild;

/* Runs the program with no environment, never as root, and no longer than the calling thread
 * lives. Returns its pid, or -1 with errno. A later failure is written to `output`. */
pid_t uw_child_start(const UwChild *child);
/* A socket that listens on `port` in the network namespace of `member`, or -1 with errno. */
int uw_child_listen(pid_t member, guint16 port);
