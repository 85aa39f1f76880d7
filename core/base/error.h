/* Errors: a cause, and a hint that names the remedy. */
#pragma once

#include "core/base/macros.h"

#define UW_ERROR (uw_error_quark())
GQuark uw_error_quark(void);

typedef enum {
    UW_ERROR_USAGE,       /* a wrong argument or setting */
    UW_ERROR_MALFORMED,   /* a file or reply that cannot be read */
    UW_ERROR_MISSING,     /* no such file, package, version or program */
    UW_ERROR_LIMIT,       /* too large, too deep or too slow */
    UW_ERROR_NETWORK,     /* a service is down, or says no */
    UW_ERROR_REFUSED,     /* our own policy forbids it */
    UW_ERROR_UNSUPPORTED, /* valid, but beyond what Upwright does */
    UW_ERROR_SANDBOX,     /* the sandbox cannot start */
    UW_ERROR_SYSTEM,      /* the operating system or a library failed */
    UW_ERROR_INTERRUPTED, /* the user asked us to stop */
} UwErrorCode;

/* Each sets `error`, which may be NULL, and returns false or NULL. `hint` may be NULL. */
bool uw_fail(GError **error, UwErrorCode code, const char *hint, const char *format, ...)
    G_GNUC_PRINTF(4, 5);
void *uw_fail_null(GError **error, UwErrorCode code, const char *hint, const char *format, ...)
    G_GNUC_PRINTF(4, 5);
/* As uw_fail, with the text of `errno` appended. */
bool uw_fail_errno(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Borrowed; NULL if the error has none. */
const char *uw_error_hint(const GError *error);
bool uw_error_is(const GError *error, UwErrorCode code);
