#include "core/sandbox/confine.h"
#include "tests/support/test.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

static GVariant *double_it(GVariant *input, GError **error G_GNUC_UNUSED)
{
    return g_variant_new_int32(g_variant_get_int32(input) * 2);
}

static GVariant *count_reachable(GVariant *input G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)
{
    return g_variant_new_int32((getenv("UPWRIGHT_TEST_SECRET") != NULL) +
                               (open(UW_SOURCE_DIR "/LICENSE", O_RDONLY) >= 0) +
                               (socket(AF_INET, SOCK_STREAM, 0) >= 0) + (fork() >= 0));
}

static GVariant *refuse(GVariant *input G_GNUC_UNUSED, GError **error)
{
    return uw_fail_null(error, UW_ERROR_MALFORMED, NULL, "no good");
}

static GVariant *crash(GVariant *input G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)
{
    __builtin_trap();
}

static GVariant *misanswer(GVariant *input G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)
{
    return g_variant_new_string("text");
}

static const struct Case {
    const char *name;
    UwConfinedFunc function;
    int result;
    const char *error;
} cases[] = {
    {"/confine/computes", double_it, 42},
    {"/confine/has-no-secret-file-socket-or-process", count_reachable, 0},
    {"/confine/passes-on-an-error", refuse, .error = "no good"},
    {"/confine/survives-a-crash", crash, .error = "the confined reader crashed"},
    {"/confine/checks-the-type", misanswer, .error = "the confined reader gave nonsense"},
};

static void check_case(const void *data)
{
    const struct Case *c = data;
    g_setenv("UPWRIGHT_TEST_SECRET", "1", true);
    g_autoptr(GError) error = NULL;
    g_autoptr(UwConfined) child = uw_confined_start(c->function, g_variant_new_int32(21), &error);
    g_assert_no_error(error);
    g_autoptr(GVariant) result = uw_confined_finish(child, "i", &error);
    if (c->error != NULL) {
        g_assert_true(g_str_has_prefix(error->message, c->error));
        return;
    }
    g_assert_no_error(error);
    g_assert_cmpint(g_variant_get_int32(result), ==, c->result);
}

UW_TEST_MAIN(cases, check_case)
