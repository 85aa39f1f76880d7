#include "core/base/terminal.h"

#include "core/base/text.h"

#include <sys/ioctl.h>
#include <unistd.h>

G_LOCK_DEFINE_STATIC(progress);
static struct {
    bool enabled;
    char *step; /* on the terminal now */
    gint64 started, drawn;
} progress;

static bool is_terminal(FILE *stream)
{
    return isatty(fileno(stream)) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

static bool wants_colour(FILE *stream)
{
    const char *no_colour = g_getenv("NO_COLOR");
    return (no_colour == NULL || *no_colour == '\0') && is_terminal(stream);
}

void uw_print(FILE *stream, UwStyle style, const char *format, ...)
{
    static const char *const codes[] = {
        [UW_STYLE_BOLD] = "1",      [UW_STYLE_DIM] = "2",      [UW_STYLE_RED] = "1;31",
        [UW_STYLE_YELLOW] = "1;33", [UW_STYLE_GREEN] = "1;32", [UW_STYLE_CYAN] = "36",
    };
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *raw = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *text = uw_text_printable(raw);
    uw_progress_clear();
    if (stream == stderr)
        fflush(stdout);
    if (style != UW_STYLE_PLAIN && wants_colour(stream))
        fprintf(stream, "\033[%sm%s\033[0m", codes[style], text);
    else
        fputs(text, stream);
}

void uw_print_error(const GError *error)
{
    uw_print(stderr, UW_STYLE_RED, "error:");
    uw_print(stderr, UW_STYLE_PLAIN, " %s\n", error->message);
    if (uw_error_hint(error) == NULL)
        return;
    uw_print(stderr, UW_STYLE_CYAN, "hint:");
    uw_print(stderr, UW_STYLE_PLAIN, " %s\n", uw_error_hint(error));
}

static void draw_progress(void)
{
    static const char *const frames[] = {"⠋", "⠙", "⠹", "⠸", "⠼", "⠴", "⠦", "⠧", "⠇", "⠏"};
    struct winsize size = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
    g_autofree char *step =
        uw_text_one_line(progress.step, size.ws_col > 20 ? size.ws_col - 12 : 68);
    progress.drawn = g_get_monotonic_time();
    gint64 tenths = (progress.drawn - progress.started) / (G_USEC_PER_SEC / 10);
    fprintf(stderr, "\r\033[K%s %s", frames[(size_t)tenths % G_N_ELEMENTS(frames)], step);
    if (tenths >= 10)
        fprintf(stderr, " (%d s)", (int)(tenths / 10));
}

void uw_progress(const char *format, ...)
{
    if (!progress.enabled)
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *step = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (!is_terminal(stderr)) {
        uw_print(stderr, UW_STYLE_PLAIN, "%s\n", step);
        return;
    }
    fflush(stdout);
    G_LOCK(progress);
    g_free(progress.step);
    progress.step = g_steal_pointer(&step);
    progress.started = g_get_monotonic_time();
    draw_progress();
    G_UNLOCK(progress);
}

void uw_progress_tick(void)
{
    G_LOCK(progress);
    if (progress.step != NULL && g_get_monotonic_time() - progress.drawn >= G_USEC_PER_SEC / 10)
        draw_progress();
    G_UNLOCK(progress);
}

void uw_progress_clear(void)
{
    G_LOCK(progress);
    if (progress.step != NULL)
        fputs("\r\033[K", stderr);
    g_clear_pointer(&progress.step, g_free);
    G_UNLOCK(progress);
}

void uw_progress_enable(void)
{
    progress.enabled = true;
}
