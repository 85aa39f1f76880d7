#include "core/sandbox/confine.h"

#include "core/base/files.h"
#include "core/base/interrupt.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <seccomp.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define CHILD_NAME "upwright-confined"
#define TRANSFER_LIMIT (1024 * UW_MIB)
#define REQUEST_TYPE "(xv)" /* the function's place in the program, and its input */
#define ANSWER_TYPE "(isv)" /* an error's code or -1, its message, and the result */
#define EXIT_UNCONFINED 125

struct UwConfined {
    pid_t pid; /* 0 once it is reaped */
    UwFd output;
};

static const int allowed_calls[] = {
    SCMP_SYS(brk),          SCMP_SYS(clock_gettime),  SCMP_SYS(exit),      SCMP_SYS(exit_group),
    SCMP_SYS(futex),        SCMP_SYS(getpid),         SCMP_SYS(getrandom), SCMP_SYS(gettid),
    SCMP_SYS(madvise),      SCMP_SYS(mmap),           SCMP_SYS(mprotect),  SCMP_SYS(mremap),
    SCMP_SYS(munmap),       SCMP_SYS(rt_sigprocmask), SCMP_SYS(write),     SCMP_SYS(sigaltstack),
    SCMP_SYS(rt_sigreturn),
};

/* Functions keep their distance from each other wherever the program is loaded. */
static intptr_t anchor(void)
{
    return (intptr_t)uw_confined_start;
}

static bool set_limit(int resource, rlim_t value)
{
    struct rlimit limit = {0};
    if (getrlimit(resource, &limit) != 0)
        return false;
    limit.rlim_cur = limit.rlim_max = MIN(value, limit.rlim_max);
    return setrlimit(resource, &limit) == 0;
}

static bool confine_self(void)
{
    /* AddressSanitizer reserves terabytes, and keeps the limit by its own option instead. */
#ifndef __SANITIZE_ADDRESS__
    if (!set_limit(RLIMIT_AS, UW_CONFINED_MEMORY_MIB * UW_MIB))
        return false;
#endif
    if (!set_limit(RLIMIT_CPU, UW_CONFINED_SECONDS) || !set_limit(RLIMIT_CORE, 0) ||
        prctl(PR_SET_PDEATHSIG, SIGKILL) != 0)
        return false;
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ERRNO(EPERM));
    bool ready = filter != NULL;
    for (size_t i = 0; ready && i < G_N_ELEMENTS(allowed_calls); i++)
        ready = seccomp_rule_add(filter, SCMP_ACT_ALLOW, allowed_calls[i], 0) == 0;
    ready = ready && seccomp_load(filter) == 0;
    seccomp_release(filter);
    return ready;
}

static bool write_value(int fd, GVariant *floating, GError **error)
{
    g_autoptr(GVariant) value = g_variant_ref_sink(floating);
    g_autoptr(GBytes) bytes = g_variant_get_data_as_bytes(value);
    return uw_file_write_fd(fd, bytes, error);
}

static int serve(void)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) bytes = uw_file_read_fd(STDIN_FILENO, "input", TRANSFER_LIMIT, NULL);
    if (bytes == NULL || close(STDIN_FILENO) != 0 || !confine_self())
        return EXIT_UNCONFINED;
    g_autoptr(GVariant) request =
        g_variant_new_from_bytes(G_VARIANT_TYPE(REQUEST_TYPE), bytes, true);
    g_autoptr(GVariant) input = NULL;
    gint64 distance = 0;
    g_variant_get(request, REQUEST_TYPE, &distance, &input);
    GVariant *result = ((UwConfinedFunc)(anchor() + distance))(input, &error);
    g_autofree char *message = g_utf8_make_valid(error != NULL ? error->message : "", -1);
    GVariant *answer = g_variant_new(ANSWER_TYPE, error != NULL ? error->code : -1, message,
                                     result != NULL ? result : g_variant_new("()"));
    return write_value(STDOUT_FILENO, answer, NULL) ? 0 : 1;
}

/* Before `main`, so that every program that links this file can be its own child. */
__attribute__((constructor)) static void serve_if_child(void)
{
    if (strcmp(program_invocation_name, CHILD_NAME) == 0)
        _exit(serve());
}

static int spawn(pid_t *pid, int input, int output)
{
    const char *const *environment = UW_STRV(
#ifdef __SANITIZE_ADDRESS__
        "ASAN_OPTIONS=detect_leaks=0:hard_rss_limit_mb=" G_STRINGIFY(UW_CONFINED_MEMORY_MIB),
#endif
        "LC_ALL=C");
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
    int failure = posix_spawn(pid, "/proc/self/exe", &actions, NULL,
                              (char *const *)UW_STRV(CHILD_NAME), (char *const *)environment);
    posix_spawn_file_actions_destroy(&actions);
    return failure;
}

static bool start(UwConfined *child, GVariant *request, GError **error)
{
    g_auto(UwFd) input = memfd_create("input", MFD_CLOEXEC);
    int ends[2] = {-1, -1};
    if (input < 0 || pipe2(ends, O_CLOEXEC) != 0)
        return uw_fail_errno(error, "cannot start the confined reader");
    g_auto(UwFd) writing = ends[1];
    child->output = ends[0];
    if (!write_value(input, request, error))
        return false;
    lseek(input, 0, SEEK_SET);
    errno = spawn(&child->pid, input, writing);
    return errno == 0 || uw_fail_errno(error, "cannot start the confined reader");
}

UwConfined *uw_confined_start(UwConfinedFunc function, GVariant *input, GError **error)
{
    g_autoptr(GVariant) request = g_variant_ref_sink(
        g_variant_new(REQUEST_TYPE, (gint64)((intptr_t)function - anchor()), input));
    g_autoptr(UwConfined) child = g_new(UwConfined, 1);
    *child = (UwConfined){.output = -1};
    return start(child, request, error) ? g_steal_pointer(&child) : NULL;
}

static GBytes *read_output(const UwConfined *child, GError **error)
{
    g_autoptr(GByteArray) output = g_byte_array_new();
    /* The child's own limit is on processor time; this one ends a child that sleeps. */
    gint64 deadline = g_get_monotonic_time() + 5 * UW_CONFINED_SECONDS * G_TIME_SPAN_SECOND;
    guint8 block[64 * UW_KIB];
    while (uw_interrupt_check(error)) {
        if (g_get_monotonic_time() > deadline || output->len > TRANSFER_LIMIT)
            return uw_fail_null(error, UW_ERROR_LIMIT, NULL, "the confined reader did not finish");
        struct pollfd watched[] = {{child->output, POLLIN}, {uw_interrupt_fd(), POLLIN}};
        if (poll(watched, G_N_ELEMENTS(watched), 1000) <= 0 || watched[0].revents == 0)
            continue;
        ssize_t length = read(child->output, block, sizeof block);
        if (length <= 0)
            return g_byte_array_free_to_bytes(g_steal_pointer(&output));
        g_byte_array_append(output, block, length);
    }
    return NULL;
}

static int reap(UwConfined *child)
{
    int status = 0;
    while (waitpid(child->pid, &status, 0) < 0 && errno == EINTR)
        continue;
    child->pid = 0;
    return status;
}

static bool check_status(int status, GError **error)
{
    if (WIFEXITED(status) && WEXITSTATUS(status) == EXIT_UNCONFINED)
        return uw_fail(error, UW_ERROR_SANDBOX, "run Upwright on a kernel that offers seccomp",
                       "the reader of archives could not be confined");
    return status == 0 ||
           uw_fail(error, UW_ERROR_LIMIT, NULL,
                   "the confined reader crashed, or went past its %d MiB or %d seconds",
                   UW_CONFINED_MEMORY_MIB, UW_CONFINED_SECONDS);
}

GVariant *uw_confined_finish(UwConfined *child, const char *type, GError **error)
{
    g_autoptr(GBytes) output = read_output(child, error);
    if (output == NULL || !check_status(reap(child), error))
        return NULL;
    g_autoptr(GVariant) answer =
        g_variant_new_from_bytes(G_VARIANT_TYPE(ANSWER_TYPE), output, false);
    g_autoptr(GVariant) result = NULL;
    const char *message = NULL;
    int code = 0;
    g_variant_get(answer, "(i&sv)", &code, &message, &result);
    if (code >= 0)
        return uw_fail_null(error, code == UW_ERROR_LIMIT ? UW_ERROR_LIMIT : UW_ERROR_MALFORMED,
                            NULL, "%s", message);
    if (!g_variant_is_of_type(result, G_VARIANT_TYPE(type)))
        return uw_fail_null(error, UW_ERROR_MALFORMED, NULL, "the confined reader gave nonsense");
    return g_steal_pointer(&result);
}

void uw_confined_free(UwConfined *child)
{
    if (child == NULL)
        return;
    if (child->pid > 0) {
        kill(child->pid, SIGKILL);
        reap(child);
    }
    uw_fd_close(&child->output);
    g_free(child);
}
