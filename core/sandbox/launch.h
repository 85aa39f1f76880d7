/* One bubblewrap process: its arguments and descriptors, its start and its end. */
#pragma once

#include "core/base/error.h"
#include "core/sandbox/watch.h"

typedef struct UwLaunch UwLaunch;

UwLaunch *uw_launch_new(void);
/* Adds options for bubblewrap. */
#define uw_launch_add(launch, ...) uw_launch_add_all((launch), UW_STRV(__VA_ARGS__))
void uw_launch_add_all(UwLaunch *launch, const char *const *arguments);
/* Adds `option FD`, where the descriptor reads `content`, which never touches a disk. */
void uw_launch_add_data(UwLaunch *launch, const char *option, GBytes *content);
/* The name under which bubblewrap finds a path of this machine, even one in a folder that only
 * root can enter. Borrowed. */
const char *uw_launch_reach(UwLaunch *launch, const char *path);

/* Returns once the sandbox is set up, with `script` held back until uw_launch_release. Fails with
 * UW_ERROR_SANDBOX, in bubblewrap's words. */
bool uw_launch_start(UwLaunch *launch, const char *script, const char *folder,
                     const UwLimits *limits, GError **error);
/* A socket that listens on `port` inside the sandbox, or -1. The caller owns it. */
int uw_launch_listen(UwLaunch *launch, guint16 port, GError **error);
void uw_launch_release(UwLaunch *launch);
/* The sandbox's first process, as this machine numbers it. */
pid_t uw_launch_pid(const UwLaunch *launch);
/* Reads the script's stdout and stderr, and never blocks. Borrowed. */
int uw_launch_log_fd(const UwLaunch *launch);
/* Becomes readable when the script has ended. Borrowed. */
int uw_launch_end_fd(const UwLaunch *launch);
/* Kills what is left and waits until it is gone. Returns the script's exit status. */
int uw_launch_finish(UwLaunch *launch);
/* Finishes it, if need be. */
void uw_launch_free(UwLaunch *launch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UwLaunch, uw_launch_free)
