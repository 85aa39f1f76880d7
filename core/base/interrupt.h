/* Ctrl-C. A signal only raises a flag; every wait watches it, and unwinds with an error. */
#pragma once

#include "core/base/error.h"

/* Catches SIGINT, SIGTERM and SIGHUP from now on. */
void uw_interrupt_catch(void);
/* The signal that arrived, or 0. */
int uw_interrupt_signal(void);
/* Becomes and stays readable once a signal has arrived; -1, which poll() skips, until caught. */
int uw_interrupt_fd(void);
/* False, with UW_ERROR_INTERRUPTED, once a signal has arrived. */
bool uw_interrupt_check(GError **error);
