#include "core/sandbox/launch.h"

#include "core/base/files.h"
#include "core/base/json.h"
#include "core/base/text.h"
#include "core/sandbox/child.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define SET_UP_MILLISECONDS 60000

/* The shell says that it is there, and waits for our word. That tells a sandbox that could not
 * start from a script that failed, and no script runs if we died before the sandbox was tied to
 * our life. */
#define GATE \
    "echo >&0 && read -r go && cd \"$1\" && unset OLDPWD && exec /bin/sh -c \"$0\" </dev/null"

struct UwLaunch {
    GByteArray *arguments; /* each ends in NUL */
    GArray *files;         /* descriptors that bubblewrap inherits */
    GPtrArray *hidden, *staged;
    GError *error; /* the first from building */
    pid_t bubblewrap, first;
    UwFd bubblewrap_fd, first_fd, gate, log;
};

UwLaunch *uw_launch_new(void)
{
    UwLaunch *launch = g_new(UwLaunch, 1);
    *launch = (UwLaunch){
        .arguments = g_byte_array_new(),
        .files = g_array_new(false, false, sizeof(int)),
        .hidden = uw_strings_new(),
        .staged = uw_strings_new(),
        .bubblewrap_fd = -1,
        .first_fd = -1,
        .gate = -1,
        .log = -1,
    };
    g_array_set_clear_func(launch->files, (GDestroyNotify)uw_fd_close);
    return launch;
}

void uw_launch_add_all(UwLaunch *launch, const char *const *arguments)
{
    for (; *arguments != NULL; arguments++)
        g_byte_array_append(launch->arguments, (const guint8 *)*arguments, strlen(*arguments) + 1);
}

/* The descriptor belongs to the launch. */
static int keep_file(UwLaunch *launch, GBytes *content)
{
    if (launch->error != NULL)
        return -1;
    int fd = memfd_create("upwright", MFD_CLOEXEC);
    g_array_append_val(launch->files, fd);
    if (fd < 0)
        uw_fail_errno(&launch->error, "cannot create a file in memory");
    else if (content != NULL && uw_file_write_fd(fd, content, &launch->error))
        lseek(fd, 0, SEEK_SET);
    return fd;
}

static void add_descriptor(UwLaunch *launch, const char *option, int fd)
{
    g_autofree char *number = g_strdup_printf("%d", fd);
    uw_launch_add(launch, option, number);
}

void uw_launch_add_data(UwLaunch *launch, const char *option, GBytes *content)
{
    add_descriptor(launch, option, keep_file(launch, content));
}

static bool is_open_to_all(const char *path)
{
    g_autofree char *real = realpath(path, NULL);
    if (real == NULL || strcmp(real, path) != 0)
        return real == NULL; /* bubblewrap says what is missing */
    for (char *slash; (slash = strrchr(real, '/')) != real;) {
        *slash = '\0';
        struct stat status;
        if (stat(real, &status) != 0 || (status.st_mode & S_IXOTH) == 0)
            return false;
    }
    return !g_str_has_prefix(path, UW_CHILD_STAGE "/");
}

const char *uw_launch_reach(UwLaunch *launch, const char *path)
{
    if (geteuid() != 0 || is_open_to_all(path))
        return path;
    char *staged = g_strdup_printf(UW_CHILD_STAGE "/%u", launch->staged->len);
    g_ptr_array_add(launch->hidden, g_strdup(path));
    g_ptr_array_add(launch->staged, staged);
    return staged;
}

static const struct {
    const char *sign, *hint;
} remedies[] = {
    {"RTM_NEWADDR", "AppArmor restricts user namespaces: install apparmor-profiles and load its "
                    "`bwrap-userns-restrict` profile"},
    {"uid map", "AppArmor restricts user namespaces: install apparmor-profiles and load its "
                "`bwrap-userns-restrict` profile"},
    {"Unknown option", "install bubblewrap 0.8 or later"},
    {"private folder", "run Upwright as an ordinary user, or keep UPWRIGHT_HOME and the toolchain "
                       "in folders that every user can enter"},
    {"unprivileged user", "run Upwright as an ordinary user"},
    {"mount proc", "in a container, add `--security-opt systempaths=unconfined`"},
    {"", "allow user namespaces (sysctl user.max_user_namespaces and "
         "kernel.unprivileged_userns_clone); in a container, add `--security-opt "
         "seccomp=unconfined --security-opt apparmor=unconfined`"},
};

static bool explain_failure(UwLaunch *launch, GError **error)
{
    uw_launch_finish(launch);
    char said[1024] = "";
    if (read(launch->log, said, sizeof said - 1) <= 0)
        g_strlcpy(said, "bubblewrap gave no reason", sizeof said);
    size_t row = 0;
    while (strstr(said, remedies[row].sign) == NULL)
        row++;
    g_autofree char *line = uw_text_one_line(g_strstrip(said), 300);
    return uw_fail(error, UW_ERROR_SANDBOX, remedies[row].hint, "the sandbox cannot start: %s",
                   line);
}

static bool await_readable(int fd, int milliseconds)
{
    struct pollfd wait = {fd, POLLIN};
    int ready = 0;
    do
        ready = poll(&wait, 1, milliseconds);
    while (ready < 0 && errno == EINTR);
    return ready > 0;
}

static bool spawn(UwLaunch *launch, UwChild *child, GError **error)
{
    int gate[2];
    int log[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, gate) != 0)
        return uw_fail_errno(error, "cannot create a socket");
    launch->gate = gate[0];
    g_auto(UwFd) input = gate[1];
    if (pipe2(log, O_CLOEXEC) != 0)
        return uw_fail_errno(error, "cannot create a pipe");
    launch->log = log[0];
    g_auto(UwFd) output = log[1];
    fcntl(launch->log, F_SETFL, O_NONBLOCK);
    fchmod(output, 0666); /* so that another user can open /dev/stdout */
    child->input = input;
    child->output = output;

    /* bubblewrap exits before the sandbox's first process does, which is then ours to wait for. */
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    launch->bubblewrap = uw_child_start(child);
    if (launch->bubblewrap > 0)
        launch->bubblewrap_fd = (int)syscall(SYS_pidfd_open, launch->bubblewrap, 0);
    return launch->bubblewrap_fd >= 0 || uw_fail_errno(error, "cannot start bubblewrap");
}

bool uw_launch_start(UwLaunch *launch, const char *script, const char *folder,
                     const UwLimits *limits, GError **error)
{
    g_autofree char *program = g_find_program_in_path("bwrap");
    if (program == NULL)
        return uw_fail(error, UW_ERROR_SANDBOX, "install it: `apt-get install bubblewrap`",
                       "the sandbox cannot start: bubblewrap (`bwrap`) is not on PATH");
    int info = keep_file(launch, NULL);
    add_descriptor(launch, "--info-fd", info);
    g_autoptr(GBytes) arguments = g_bytes_new(launch->arguments->data, launch->arguments->len);
    g_autofree char *arguments_fd = g_strdup_printf("%d", keep_file(launch, arguments));
    if (launch->error != NULL) {
        g_propagate_error(error, g_steal_pointer(&launch->error));
        return false;
    }
    UwChild child = {
        .argv = UW_STRV(program, "--args", arguments_fd, "/bin/sh", "-c", GATE, script, folder),
        .files = launch->files,
        .hidden = launch->hidden,
        .staged = launch->staged,
        .limits = limits,
    };
    if (!spawn(launch, &child, error))
        return false;

    char word = 0;
    bool there =
        await_readable(launch->gate, SET_UP_MILLISECONDS) && recv(launch->gate, &word, 1, 0) == 1;
    g_autoptr(GBytes) told = uw_file_read_fd(info, "bubblewrap's report", UW_MIB, NULL);
    g_autoptr(json_t) report = uw_json_load(told);
    launch->first = (pid_t)json_integer_value(json_object_get(report, "child-pid"));
    launch->first_fd = (int)syscall(SYS_pidfd_open, launch->first, 0);
    return (there && launch->first_fd >= 0) || explain_failure(launch, error);
}

int uw_launch_listen(UwLaunch *launch, guint16 port, GError **error)
{
    int fd = uw_child_listen(launch->first, port);
    if (fd < 0)
        uw_fail(error, UW_ERROR_SANDBOX, "allow Upwright to enter the namespaces that it creates",
                "cannot open port %u in the sandbox: %s", port, g_strerror(errno));
    return fd;
}

void uw_launch_release(UwLaunch *launch)
{
    send(launch->gate, "\n", 1, MSG_NOSIGNAL);
}

pid_t uw_launch_pid(const UwLaunch *launch)
{
    return launch->first;
}

int uw_launch_log_fd(const UwLaunch *launch)
{
    return launch->log;
}

int uw_launch_end_fd(const UwLaunch *launch)
{
    return launch->bubblewrap_fd;
}

int uw_launch_finish(UwLaunch *launch)
{
    if (launch->bubblewrap <= 0)
        return -1;
    /* The first process ends only after the kernel has ended every other in its namespace. */
    if (launch->first_fd >= 0)
        syscall(SYS_pidfd_send_signal, launch->first_fd, SIGKILL, NULL, 0);
    else
        kill(launch->bubblewrap, SIGKILL);
    int status = 0;
    waitpid(launch->bubblewrap, &status, 0);
    launch->bubblewrap = 0;
    siginfo_t ended;
    if (launch->first_fd >= 0)
        waitid(P_PIDFD, (id_t)launch->first_fd, &ended, WEXITED);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

void uw_launch_free(UwLaunch *launch)
{
    uw_launch_finish(launch);
    uw_fd_close(&launch->bubblewrap_fd);
    uw_fd_close(&launch->first_fd);
    uw_fd_close(&launch->gate);
    uw_fd_close(&launch->log);
    g_clear_error(&launch->error);
    g_ptr_array_unref(launch->staged);
    g_ptr_array_unref(launch->hidden);
    g_array_unref(launch->files);
    g_byte_array_unref(launch->arguments);
    g_free(launch);
}
