#include "core/sandbox/watch.h"

#include "core/sandbox/scratch.h"

#include <string.h>
#include <sys/statvfs.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#define GIB ((guint64)1024 * UW_MIB)
#define DISK_RESERVE (GIB / 2)

UwLimits uw_limits_default(void)
{
    struct sysinfo machine = {0};
    sysinfo(&machine);
    return (UwLimits){
        .processes = 4096,
        .memory = CLAMP((guint64)machine.totalram * machine.mem_unit / 4 * 3, GIB, 16 * GIB),
        .file_size = 4 * GIB,
        .disk = 16 * GIB,
        .output = 256 * UW_MIB,
    };
}

static guint64 free_space(const UwWatchdog *watch)
{
    struct statvfs disk;
    return statvfs(watch->folders->pdata[0], &disk) == 0 ? (guint64)disk.f_bavail * disk.f_frsize
                                                         : 0;
}

UwWatchdog uw_watchdog_start(const UwLimits *limits, const GPtrArray *folders)
{
    UwWatchdog watch = {limits, folders, .started = g_get_monotonic_time()};
    watch.free_at_start = watch.free_when_measured = free_space(&watch);
    return watch;
}

/* Walking the folders is slow, so it waits until the disk has filled noticeably. What a walk
 * cannot see, such as a deleted file that is still open, ends at the reserve. */
static bool is_past_disk(UwWatchdog *watch)
{
    guint64 left = free_space(watch);
    if (left < MIN(DISK_RESERVE, watch->free_at_start / 2))
        return true;
    watch->free_when_measured = MAX(watch->free_when_measured, left);
    if (watch->free_when_measured - left < watch->limits->disk / 16)
        return false;
    watch->free_when_measured = left;
    guint64 used = 0;
    UW_EACH (const char, folder, watch->folders)
        used += uw_scratch_measure(folder);
    return used > watch->limits->disk;
}

static guint64 status_field(const char *status, const char *label)
{
    const char *found = strstr(status, label);
    return found != NULL ? g_ascii_strtoull(found + strlen(label), NULL, 10) : 0;
}

/* A process's own processor time, and that of the children it has waited for. */
static guint64 clock_ticks(const char *proc, const char *name)
{
    enum {
        FIRST = 12,
        END = 16
    }; /* utime to cstime, counted from the end of the name */
    g_autofree char *path = g_build_filename(proc, name, "stat", NULL);
    g_autofree char *text = NULL;
    char *rest = g_file_get_contents(path, &text, NULL, NULL) ? strrchr(text, ')') : NULL;
    guint64 ticks = 0;
    for (int field = 0; field < END && rest != NULL; field++) {
        const char *value = strsep(&rest, " ");
        ticks += field >= FIRST ? g_ascii_strtoull(value, NULL, 10) : 0;
    }
    return ticks;
}

const char *uw_watchdog_check(UwWatchdog *watch, pid_t first)
{
    g_autofree char *proc = g_strdup_printf("/proc/%d/root/proc", first);
    g_autoptr(GDir) entries = g_dir_open(proc, 0, NULL);
    guint64 threads = 0;
    guint64 memory = 0;
    guint64 ticks = 0;
    for (const char *name; entries != NULL && (name = g_dir_read_name(entries)) != NULL;) {
        g_autofree char *path = g_build_filename(proc, name, "status", NULL);
        g_autofree char *status = NULL;
        if (!g_ascii_isdigit(name[0]) || !g_file_get_contents(path, &status, NULL, NULL))
            continue;
        ticks += clock_ticks(proc, name);
        threads += status_field(status, "\nThreads:");
        memory +=
            UW_KIB * (status_field(status, "\nRssAnon:") + status_field(status, "\nRssShmem:"));
    }
    const double seconds = (double)(g_get_monotonic_time() - watch->started) / G_USEC_PER_SEC;
    if (ticks > 0)
        watch->cores = (double)ticks / (double)sysconf(_SC_CLK_TCK) / seconds;
    watch->memory = MAX(watch->memory, memory);
    if (threads > watch->limits->processes)
        return "processes";
    if (memory > watch->limits->memory)
        return "memory";
    return is_past_disk(watch) ? "disk" : NULL;
}
