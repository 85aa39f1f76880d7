#include "core/sandbox/child.h"

#include "core/base/files.h"
#include "core/sandbox/scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/nsfs.h>
#include <netinet/in.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysinfo.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

static void require(bool done, const char *what)
{
    if (done)
        return;
    const char *why = strerrordesc_np(errno);
    const struct iovec parts[] = {
        {(char *)what, strlen(what)}, {": ", 2}, {(char *)why, strlen(why)}};
    G_GNUC_UNUSED ssize_t written = writev(STDERR_FILENO, parts, G_N_ELEMENTS(parts));
    _exit(1);
}

/* The C library's wrappers would signal threads that this process does not have. */
static bool leave_root(void)
{
    const long id = UW_SANDBOX_UID;
    return geteuid() != 0 ||
           (syscall(SYS_setgroups, 0, NULL) == 0 && syscall(SYS_setresgid, id, id, id) == 0 &&
            syscall(SYS_setresuid, id, id, id) == 0);
}

/* `trees` has room for a descriptor per path. All are taken before the stage covers any. */
static bool stage(const UwChild *child, int *trees)
{
    if (child->hidden->len == 0)
        return true;
    if (unshare(CLONE_NEWNS) != 0 || mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) != 0)
        return false;
    for (unsigned i = 0; i < child->hidden->len; i++)
        trees[i] = open_tree(AT_FDCWD, child->hidden->pdata[i], OPEN_TREE_CLONE | AT_RECURSIVE);
    if (mount("tmpfs", UW_CHILD_STAGE, "tmpfs", MS_NOSUID | MS_NODEV, "mode=0755") != 0)
        return false;
    for (unsigned i = 0; i < child->hidden->len; i++) {
        const char *place = child->staged->pdata[i];
        struct stat status;
        if (fstat(trees[i], &status) != 0 ||
            (S_ISDIR(status.st_mode) ? mkdir(place, 0755) : mknod(place, S_IFREG, 0)) != 0 ||
            move_mount(trees[i], "", AT_FDCWD, place, MOVE_MOUNT_F_EMPTY_PATH) != 0)
            return false;
    }
    return true;
}

static bool lower_limit(int resource, rlim_t most)
{
    struct rlimit limit;
    if (getrlimit(resource, &limit) != 0)
        return false;
    limit.rlim_cur = limit.rlim_max = MIN(limit.rlim_max, most);
    return setrlimit(resource, &limit) == 0;
}

static bool set_limits(const UwLimits *limits)
{
    /* The kernel counts the user's processes outside the sandbox too. It is the backstop, so it
     * stands above where the watchdog steps in and names the limit. */
    struct sysinfo machine = {0};
    sysinfo(&machine);
    return lower_limit(RLIMIT_NPROC, 2 * limits->processes + machine.procs) &&
           lower_limit(RLIMIT_DATA, 2 * limits->memory) &&
           lower_limit(RLIMIT_FSIZE, limits->file_size) && lower_limit(RLIMIT_CORE, 0);
}

/* Best effort: when the machine runs out of memory, the sandbox goes first. */
static void volunteer_for_oom(void)
{
    g_auto(UwFd) score = open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC);
    G_GNUC_UNUSED ssize_t written = write(score, "1000", 4);
}

static bool pass_only(const GArray *files)
{
    bool ok = close_range(STDERR_FILENO + 1, ~0U, CLOSE_RANGE_CLOEXEC) == 0;
    for (unsigned i = 0; ok && i < files->len; i++)
        ok = fcntl(g_array_index(files, int, i), F_SETFD, 0) == 0;
    return ok;
}

static void reset_signals(void)
{
    for (int number = 1; number < NSIG; number++)
        sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
}

pid_t uw_child_start(const UwChild *child)
{
    g_autofree int *trees = g_new(int, child->hidden->len);
    pid_t parent = getpid();
    pid_t pid = fork();
    if (pid != 0)
        return pid;

    setsid(); /* Ctrl-C is for us to hear: we end the sandbox in good order */
    reset_signals();
    umask(022);
    require(dup2(child->input, STDIN_FILENO) >= 0 && dup2(child->output, STDOUT_FILENO) >= 0 &&
                dup2(child->output, STDERR_FILENO) >= 0 && chdir("/") == 0,
            "cannot redirect");
    require(stage(child, trees), "cannot mount a private folder");
    volunteer_for_oom();
    require(pass_only(child->files), "cannot close descriptors (Linux 5.11 is needed)");
    require(leave_root(), "cannot become an unprivileged user");
    require(set_limits(child->limits), "cannot set limits");
    require(prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == parent, "cannot follow Upwright");
    execve(child->argv[0], (char *const *)child->argv, (char *const[]){NULL});
    require(false, "cannot run bubblewrap");
    return -1;
}

/* Every address in the sandbox is a loopback one. Where it can, one socket takes both families. */
static int listen_on(guint16 port)
{
    const struct sockaddr_in6 six = {.sin6_family = AF_INET6, .sin6_port = htons(port)};
    const struct sockaddr_in four = {.sin_family = AF_INET, .sin_port = htons(port)};
    const int type = SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK;
    g_auto(UwFd) fd = socket(AF_INET6, type, 0);
    bool both = fd >= 0;
    if (!both)
        fd = socket(AF_INET, type, 0);
    int bound = both ? bind(fd, (const struct sockaddr *)&six, sizeof six)
                     : bind(fd, (const struct sockaddr *)&four, sizeof four);
    return bound == 0 && listen(fd, SOMAXCONN) == 0 ? g_steal_fd(&fd) : -1;
}

static bool listen_inside(const char *namespace, guint16 port, int slot)
{
    g_auto(UwFd) network = leave_root() ? open(namespace, O_RDONLY | O_CLOEXEC) : -1;
    g_auto(UwFd) owner = network >= 0 ? ioctl(network, NS_GET_USERNS) : -1;
    if (owner < 0 || setns(owner, CLONE_NEWUSER) != 0 || setns(network, CLONE_NEWNET) != 0)
        return false;
    g_auto(UwFd) listener = listen_on(port);
    return listener >= 0 && dup3(listener, slot, O_CLOEXEC) >= 0;
}

int uw_child_listen(pid_t member, guint16 port)
{
    /* A socket stays in the namespace where it was made. A child that shares our descriptors goes
     * there and makes one, so no program of ours has to run inside. */
    g_autofree char *namespace = g_strdup_printf("/proc/%d/ns/net", member);
    g_auto(UwFd) slot = open("/", O_PATH | O_CLOEXEC);
    pid_t pid = slot >= 0 ? (pid_t)syscall(SYS_clone, CLONE_FILES | SIGCHLD, 0, 0, 0, 0) : -1;
    if (pid == 0)
        syscall(SYS_exit, listen_inside(namespace, port, slot) ? 0 : errno);
    int status = 0;
    if (pid < 0 || waitpid(pid, &status, 0) < 0)
        return -1;
    errno = WIFEXITED(status) ? WEXITSTATUS(status) : EINTR;
    return status == 0 ? g_steal_fd(&slot) : -1;
}
