#include "core/sandbox/sandbox.h"

#include "core/base/interrupt.h"
#include "core/base/terminal.h"
#include "core/base/text.h"
#include "core/sandbox/filter.h"

#include <poll.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#define TICK_MILLISECONDS 200
#define DEFAULT_SECONDS 600
#define LOG_END_LIMIT (8 * UW_MIB) /* of the start, and again of the end */

UwSandbox *uw_sandbox_new(UwContext *context, GError **error)
{
    g_autofree char *parent = g_build_filename(context->settings->cache_folder, "sandboxes", NULL);
    UwScratch *scratch = uw_scratch_new(parent, error);
    if (scratch == NULL)
        return NULL;
    return g_memdup2(&(UwSandbox){scratch, uw_limits_default()}, sizeof(UwSandbox));
}

void uw_sandbox_free(UwSandbox *sandbox)
{
    uw_scratch_free(sandbox->scratch);
    g_free(sandbox);
}

typedef struct {
    GString *kept;
    guint64 total;
} Log;

/* Keeps the first and the last LOG_END_LIMIT bytes. */
static void drop_middle(Log *log)
{
    g_string_erase(log->kept, LOG_END_LIMIT, (gssize)(log->kept->len - 2 * LOG_END_LIMIT));
}

/* What read() returned. */
static ssize_t read_log(Log *log, int fd)
{
    char buffer[64 * UW_KIB];
    ssize_t size = read(fd, buffer, sizeof buffer);
    if (size <= 0)
        return size;
    log->total += (guint64)size;
    g_string_append_len(log->kept, buffer, size);
    if (log->kept->len > 3 * LOG_END_LIMIT)
        drop_middle(log);
    return size;
}

static GBytes *finish_log(Log *log, int fd)
{
    while (read_log(log, fd) > 0)
        continue;
    if (log->total > 2 * LOG_END_LIMIT) {
        drop_middle(log);
        g_string_insert(log->kept, LOG_END_LIMIT, "\n[output left out]\n");
    }
    return g_string_free_to_bytes(log->kept);
}

/* Until the script ends, a limit is passed or the user interrupts. */
static void supervise(UwLaunch *launch, UwWatchdog *watch, int seconds, UwOutput *output)
{
    Log log = {g_string_new(NULL)};
    struct pollfd waits[] = {
        {uw_launch_log_fd(launch), POLLIN},
        {uw_launch_end_fd(launch), POLLIN},
        {uw_interrupt_fd(), POLLIN},
    };
    const gint64 start = g_get_monotonic_time();
    const char *limit = NULL;
    uw_launch_release(launch);
    for (gint64 checked = start; limit == NULL && !output->timed_out;) {
        bool ready = poll(waits, G_N_ELEMENTS(waits), TICK_MILLISECONDS / 2) > 0;
        gint64 now = g_get_monotonic_time();
        output->seconds = (double)(now - start) / G_USEC_PER_SEC;
        if (ready && (waits[1].revents != 0 || waits[2].revents != 0))
            break;
        if (ready && read_log(&log, waits[0].fd) == 0)
            waits[0].fd = -1;
        output->timed_out = output->seconds >= seconds;
        if (log.total > watch->limits->output) {
            limit = "output";
        } else if (now - checked >= TICK_MILLISECONDS * G_TIME_SPAN_MILLISECOND) {
            uw_progress_tick();
            limit = uw_watchdog_check(watch, uw_launch_pid(launch));
            checked = g_get_monotonic_time();
        }
    }
    output->exit = uw_launch_finish(launch);
    output->cores = watch->cores;
    output->memory = watch->memory;
    output->limit = g_strdup(limit == NULL && output->exit == 128 + SIGXFSZ ? "file size" : limit);
    output->log = finish_log(&log, uw_launch_log_fd(launch));
}

static void add_toolchain(UwLaunch *launch, const UwJob *job)
{
    UW_EACH (const char, path, job->toolchain)
        if (!uw_system_has(path))
            uw_launch_add(launch, "--ro-bind", uw_launch_reach(launch, path), path);
    if (job->programs == NULL)
        return;
    GHashTableIter each;
    g_hash_table_iter_init(&each, job->programs);
    for (void *name, *target; g_hash_table_iter_next(&each, &name, &target);) {
        g_autofree char *link = g_build_filename(UW_SANDBOX_PROGRAMS, name, NULL);
        uw_launch_add(launch, "--symlink", target, link);
    }
}

static void add_files(UwLaunch *launch, GHashTable *files)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, files);
    for (void *path, *content; g_hash_table_iter_next(&each, &path, &content);) {
        if (g_bytes_get_size(content) > 2 && memcmp(g_bytes_get_data(content, NULL), "#!", 2) == 0)
            uw_launch_add(launch, "--perms", "0755");
        uw_launch_add_data(launch, "--ro-bind-data", content);
        uw_launch_add(launch, path);
    }
}

static void add_environment(UwLaunch *launch, const UwCommand *command)
{
    for (const char *const *row = command->environment; row != NULL && *row != NULL; row++) {
        g_auto(GStrv) parts = g_strsplit(*row, "=", 2);
        if (g_strv_length(parts) == 2)
            uw_launch_add(launch, "--setenv", parts[0], parts[1]);
    }
}

static bool describe(UwLaunch *launch, const UwSandbox *sandbox, const UwJob *job,
                     const UwLayer *helpers, const UwLayer *reports, GError **error)
{
    g_autoptr(GBytes) filter = uw_filter_compile(job->sealed, error);
    if (filter == NULL || (job->cache != NULL && !uw_scratch_make(job->cache, error)))
        return false;
    uw_system_mount(launch, &sandbox->limits);
    add_toolchain(launch, job);
    uw_layer_mount(job->tree, launch, UW_SANDBOX_TREE);
    uw_layer_mount(reports, launch, UW_SANDBOX_REPORTS);
    if (job->input != NULL)
        uw_layer_mount(job->input, launch, "/upwright/input");
    if (helpers != NULL) {
        uw_layer_mount(helpers, launch, UW_SANDBOX_HELPERS);
        uw_launch_add(launch, "--remount-ro", UW_SANDBOX_HELPERS);
    }
    if (job->cache != NULL)
        uw_launch_add(launch, "--bind", uw_launch_reach(launch, job->cache), UW_SANDBOX_CACHE);
    if (job->files != NULL)
        add_files(launch, job->files);
    /* It holds the credentials, and a project can have a manager copy a folder as a package. */
    if (job->sealed)
        uw_launch_add(launch, "--chmod", "0300", UW_SANDBOX_HOME);
    uw_launch_add(launch, "--remount-ro", "/dev", "--remount-ro", "/");
    uw_launch_add_data(launch, "--seccomp", filter);
    add_environment(launch, &job->command);
    return true;
}

UwOutput *uw_sandbox_run(UwSandbox *sandbox, const UwJob *job, GError **error)
{
    const UwCommand *command = &job->command;
    g_autoptr(UwLayer) reports =
        uw_interrupt_check(error) ? uw_layer_new(sandbox->scratch, NULL, NULL, error) : NULL;
    if (reports == NULL)
        return NULL;
    g_autoptr(UwLayer) helpers = NULL;
    if (command->helpers != NULL &&
        (helpers = uw_layer_new(sandbox->scratch, command->helpers, NULL, error)) == NULL)
        return NULL;
    g_autoptr(UwLaunch) launch = uw_launch_new();
    if (!describe(launch, sandbox, job, helpers, reports, error))
        return NULL;
    g_autoptr(UwProxy) proxy = job->network != NULL ? uw_proxy_new(job->network, launch) : NULL;
    g_autofree char *folder = g_canonicalize_filename(command->folder ?: ".", UW_SANDBOX_TREE);
    if (!uw_launch_start(launch, command->script, folder, &sandbox->limits, error) ||
        (proxy != NULL && !uw_proxy_start(proxy, launch, error)))
        return NULL;

    g_autoptr(GPtrArray) writable = g_ptr_array_new();
    g_ptr_array_add(writable, job->tree->folder);
    g_ptr_array_add(writable, reports->folder);
    UwWatchdog watch = uw_watchdog_start(&sandbox->limits, writable);
    g_autoptr(UwOutput) output = g_new0(UwOutput, 1);
    output->denied = uw_strings_new();
    supervise(launch, &watch, command->timeout_seconds ?: DEFAULT_SECONDS, output);
    if (proxy != NULL)
        uw_proxy_finish(proxy, output);
    output->reports = uw_layer_collect(reports);
    if (output->reports == NULL) {
        output->reports = uw_tree_new(NULL);
        output->limit = output->limit ?: g_strdup("reports");
    }
    return uw_interrupt_check(error) ? g_steal_pointer(&output) : NULL;
}

bool uw_sandbox_do(UwSandbox *sandbox, const UwJob *job, const char *what, GError **error)
{
    g_autoptr(UwOutput) output = uw_sandbox_run(sandbox, job, error);
    if (output == NULL || uw_output_passed(output))
        return output != NULL;
    g_autofree char *log = uw_text_dup(output->log);
    g_autofree char *said = uw_text_one_line(g_strstrip(log), 300);
    return uw_fail(error, UW_ERROR_SYSTEM, "check that the disk has room", "%s: %s", what, said);
}

UwLayer *uw_sandbox_stack(UwSandbox *sandbox, const UwLayer *below, GError **error)
{
    g_autoptr(UwLayer) layer =
        uw_layer_new(sandbox->scratch, NULL, sandbox->overlays ? below : NULL, error);
    /* The files are untrusted, so even the copy is made inside. */
    const UwJob copy = {{"cp -a --reflink=auto /upwright/input/. ."}, layer, below};
    if (layer == NULL ||
        (!sandbox->overlays && !uw_sandbox_do(sandbox, &copy, "cannot copy the files", error)))
        return NULL;
    return g_steal_pointer(&layer);
}
