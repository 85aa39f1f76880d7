#include "core/base/interrupt.h"

#include <errno.h>
#include <signal.h>
#include <stdint.h>
#include <sys/eventfd.h>
#include <unistd.h>

static volatile sig_atomic_t arrived;
static int event = -1;

static void on_signal(int number)
{
    int saved = errno;
    const uint64_t one = 1;
    arrived = number;
    G_GNUC_UNUSED ssize_t written = write(event, &one, sizeof one);
    errno = saved;
}

void uw_interrupt_catch(void)
{
    event = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    const struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART};
    const int signals[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < G_N_ELEMENTS(signals); i++) {
        struct sigaction inherited;
        sigaction(signals[i], NULL, &inherited);
        if (signals[i] != SIGHUP || inherited.sa_handler != SIG_IGN) /* nohup */
            sigaction(signals[i], &action, NULL);
    }
}

int uw_interrupt_signal(void)
{
    return arrived;
}

int uw_interrupt_fd(void)
{
    return event;
}

bool uw_interrupt_check(GError **error)
{
    return arrived == 0 || uw_fail(error, UW_ERROR_INTERRUPTED, NULL, "interrupted");
}
