#include "core/base/error.h"

#include <errno.h>

typedef struct {
    char *hint;
} UwErrorPrivate;

static void uw_error_private_init(UwErrorPrivate *priv)
{
    priv->hint = NULL;
}

static void uw_error_private_copy(const UwErrorPrivate *from, UwErrorPrivate *to)
{
    to->hint = g_strdup(from->hint);
}

static void uw_error_private_clear(UwErrorPrivate *priv)
{
    g_free(priv->hint);
}

G_DEFINE_EXTENDED_ERROR(UwError, uw_error)

G_GNUC_PRINTF(4, 0)
static void set_error(GError **error, UwErrorCode code, const char *hint, const char *format,
                      va_list arguments)
{
    if (error == NULL)
        return;
    GError *made = g_error_new_valist(UW_ERROR, (int)code, format, arguments);
    uw_error_get_private(made)->hint = g_strdup(hint);
    g_propagate_error(error, made);
}

bool uw_fail(GError **error, UwErrorCode code, const char *hint, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    set_error(error, code, hint, format, arguments);
    va_end(arguments);
    return false;
}

void *uw_fail_null(GError **error, UwErrorCode code, const char *hint, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    set_error(error, code, hint, format, arguments);
    va_end(arguments);
    return NULL;
}

bool uw_fail_errno(GError **error, const char *format, ...)
{
    int number = errno;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *what = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    UwErrorCode code = number == ENOENT || number == ENOTDIR ? UW_ERROR_MISSING : UW_ERROR_SYSTEM;
    const char *hint = number == ENOSPC   ? "free some disk space and try again"
                       : number == EACCES ? "check its permissions"
                                          : NULL;
    return uw_fail(error, code, hint, "%s: %s", what, g_strerror(number));
}

const char *uw_error_hint(const GError *error)
{
    return error->domain == UW_ERROR ? uw_error_get_private(error)->hint : NULL;
}

bool uw_error_is(const GError *error, UwErrorCode code)
{
    return g_error_matches(error, UW_ERROR, (int)code);
}
