#include "core/base/process.h"

#include "core/base/files.h"
#include "core/base/interrupt.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define TIME_LIMIT_SECONDS 60
#define ANSWER_LIMIT (16 * UW_MIB)

static void start_group(G_GNUC_UNUSED void *data)
{
    setpgid(0, 0);
}

static bool read_answer(int fd, const char *program, GString *answer, GError **error)
{
    gint64 deadline = g_get_monotonic_time() + (gint64)TIME_LIMIT_SECONDS * G_USEC_PER_SEC;
    while (uw_interrupt_check(error)) {
        gint64 left = (deadline - g_get_monotonic_time()) / 1000;
        if (left <= 0 || answer->len > ANSWER_LIMIT)
            return uw_fail(error, UW_ERROR_LIMIT, NULL, "`%s` did not finish its answer", program);
        struct pollfd watched[] = {{fd, POLLIN}, {uw_interrupt_fd(), POLLIN}};
        if (poll(watched, G_N_ELEMENTS(watched), (int)left) <= 0 || watched[0].revents == 0)
            continue;
        char buffer[16 * UW_KIB];
        ssize_t count = read(fd, buffer, sizeof buffer);
        if (count <= 0)
            return true;
        g_string_append_len(answer, buffer, count);
    }
    return false;
}

char *uw_process_ask(const char *const *argv, const char *folder, const char *const *environment,
                     GError **error)
{
    g_autofree char *program = g_find_program_in_path(argv[0]);
    if (program == NULL)
        return uw_fail_null(error, UW_ERROR_MISSING, NULL, "`%s` is not installed", argv[0]);
    g_auto(GStrv) variables = g_get_environ();
    for (; environment != NULL && *environment != NULL; environment++) {
        g_auto(GStrv) pair = g_strsplit(*environment, "=", 2);
        variables = g_environ_setenv(variables, pair[0], pair[1], true);
    }
    GPid child = 0;
    g_auto(UwFd) output = -1;
    GSpawnFlags flags =
        G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDERR_TO_DEV_NULL;
    if (!g_spawn_async_with_pipes(folder != NULL ? folder : "/", (char **)argv, variables, flags,
                                  start_group, NULL, &child, NULL, &output, NULL, error))
        return NULL;
    g_autoptr(GString) answer = g_string_new(NULL);
    bool answered = read_answer(output, argv[0], answer, error);
    if (!answered)
        kill(-child, SIGKILL);
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    if (!answered)
        return NULL;
    if (!WIFEXITED(status) || WEXITSTATUS(status) != 0) {
        g_autofree char *command = g_strjoinv(" ", (char **)argv);
        return uw_fail_null(error, UW_ERROR_SYSTEM, "run it to see why", "`%s` failed", command);
    }
    return g_strdup(g_strstrip(answer->str));
}
