#include "core/sandbox/system.h"

#include "core/base/text.h"

#include <string.h>

/* Not all of /usr: /usr/src often holds a container's project, and /usr/etc and /usr/local/etc a
 * package manager's settings. */
static const char *const folders[] = {
    "/usr/bin",
    "/usr/sbin",
    "/usr/lib",
    "/usr/lib64",
    "/usr/libexec",
    "/usr/include",
    "/usr/share",
    "/usr/local/bin",
    "/usr/local/lib",
    "/usr/local/libexec",
    "/usr/local/include",
    "/usr/local/share",
    "/bin",
    "/sbin",
    "/lib",
    "/lib64",
    "/etc/alternatives",
    "/etc/fonts",
    "/etc/ssl/certs",
};

static const char *const copied[] = {
    "/etc/ld.so.cache", "/etc/os-release", "/etc/protocols", "/etc/services", "/etc/mime.types",
};

static const struct {
    const char *path, *text;
} written[] = {
    {"/etc/passwd", "sandbox:x:1000:1000::" UW_SANDBOX_HOME ":/bin/sh\n"
                    "nobody:x:65534:65534::/nonexistent:/bin/false\n"},
    {"/etc/group", "sandbox:x:1000:\nnogroup:x:65534:\n"},
    {"/etc/hosts", "127.0.0.1 localhost sandbox\n::1 localhost\n"},
    {"/etc/nsswitch.conf", "passwd: files\ngroup: files\nhosts: files\n"},
};

static const struct {
    const char *name, *value;
} variables[] = {
    {"PATH", UW_SANDBOX_PATH},
    {"HOME", UW_SANDBOX_HOME},
    {"USER", "sandbox"},
    {"SHELL", "/bin/sh"},
    {"LANG", "C.UTF-8"},
    {"TZ", "UTC"},
    {"CI", "true"},
};

static void add_system_files(UwLaunch *launch)
{
    for (size_t i = 0; i < G_N_ELEMENTS(folders); i++) {
        g_autofree char *link = g_file_read_link(folders[i], NULL);
        uw_launch_add(launch, link != NULL ? "--symlink" : "--ro-bind-try",
                      link != NULL ? link : folders[i], folders[i]);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(copied); i++)
        uw_launch_add(launch, "--ro-bind-try", copied[i], copied[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(written); i++) {
        g_autoptr(GBytes) text = uw_text_bytes(written[i].text);
        uw_launch_add_data(launch, "--file", text);
        uw_launch_add(launch, written[i].path);
    }
}

void uw_system_mount(UwLaunch *launch, const UwLimits *limits)
{
    uw_launch_add(launch, "--unshare-all", "--unshare-user", "--disable-userns",
                  "--die-with-parent", "--new-session", "--cap-drop", "ALL", "--uid", "1000",
                  "--gid", "1000", "--hostname", "sandbox", "--clearenv", "--proc", "/proc",
                  "--dev", "/dev");
    add_system_files(launch);
    /* These live in memory, where the watchdog does not see them. */
    g_autofree char *size = g_strdup_printf("%" G_GUINT64_FORMAT, limits->memory / 8);
    uw_launch_add(launch, "--size", size, "--tmpfs", "/dev/shm", "--size", size, "--tmpfs", "/tmp",
                  "--size", size, "--tmpfs", UW_SANDBOX_HOME);
    for (size_t i = 0; i < G_N_ELEMENTS(variables); i++)
        uw_launch_add(launch, "--setenv", variables[i].name, variables[i].value);
}

bool uw_system_has(const char *path)
{
    for (size_t i = 0; i < G_N_ELEMENTS(folders); i++) {
        size_t length = strlen(folders[i]);
        if (strncmp(path, folders[i], length) == 0 && (path[length] == '/' || path[length] == '\0'))
            return true;
    }
    return false;
}
