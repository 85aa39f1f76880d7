#include "core/sandbox/filter.h"

#include "core/base/files.h"

#include <errno.h>
#include <sched.h>
#include <seccomp.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/socket.h>

typedef struct {
    int call;
    int answer;               /* an errno */
    struct scmp_arg_cmp when; /* always, if its `op` is zero */
} Rule;

#define LOW_WORD 0xffffffffU /* the kernel ignores the rest of an int argument */

static const int forbidden[] = {
    SCMP_SYS(acct),
    SCMP_SYS(add_key),
    SCMP_SYS(bpf),
    SCMP_SYS(chroot),
    SCMP_SYS(keyctl),
    SCMP_SYS(mount),
    SCMP_SYS(open_by_handle_at),
    SCMP_SYS(perf_event_open),
    SCMP_SYS(pidfd_getfd),
    SCMP_SYS(pivot_root),
    SCMP_SYS(process_vm_readv),
    SCMP_SYS(process_vm_writev),
    SCMP_SYS(ptrace),
    SCMP_SYS(quotactl),
    SCMP_SYS(request_key),
    SCMP_SYS(setns),
    SCMP_SYS(syslog),
    SCMP_SYS(umount2),
    SCMP_SYS(unshare),
    SCMP_SYS(userfaultfd),
};

static const Rule rules[] = {
    /* ENOSYS makes a library fall back on an older call, whose arguments a filter can read. */
    {SCMP_SYS(clone3), ENOSYS},
    {SCMP_SYS(fsopen), ENOSYS},
    {SCMP_SYS(fspick), ENOSYS},
    {SCMP_SYS(io_uring_setup), ENOSYS},
    {SCMP_SYS(mount_setattr), ENOSYS},
    {SCMP_SYS(move_mount), ENOSYS},
    {SCMP_SYS(open_tree), ENOSYS},
    {SCMP_SYS(clone), EPERM, {0, SCMP_CMP_MASKED_EQ, CLONE_NEWUSER, CLONE_NEWUSER}},
    {SCMP_SYS(ioctl), EPERM, {1, SCMP_CMP_MASKED_EQ, LOW_WORD, TIOCSTI}},
    {SCMP_SYS(ioctl), EPERM, {1, SCMP_CMP_MASKED_EQ, LOW_WORD, TIOCLINUX}},
    /* Some later families, such as VSOCK, belong to no network namespace. */
    {SCMP_SYS(socket), EAFNOSUPPORT, {0, SCMP_CMP_GT, AF_NETLINK}},
};

static const Rule seal[] = {
    {SCMP_SYS(clone), EPERM, {0, SCMP_CMP_MASKED_EQ, CLONE_THREAD, 0}},
    {SCMP_SYS(fork), EPERM},
    {SCMP_SYS(vfork), EPERM},
};

static bool add_rules(scmp_filter_ctx filter, const Rule *rows, size_t count)
{
    for (const Rule *rule = rows; rule < rows + count; rule++)
        if (seccomp_rule_add_array(filter, SCMP_ACT_ERRNO((unsigned)rule->answer), rule->call,
                                   rule->when.op != 0, &rule->when) != 0)
            return false;
    return true;
}

GBytes *uw_filter_compile(bool sealed, GError **error)
{
    g_auto(UwFd) file = memfd_create("filter", MFD_CLOEXEC);
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
    bool ok = file >= 0 && filter != NULL;
    for (size_t i = 0; ok && i < G_N_ELEMENTS(forbidden); i++)
        ok = add_rules(filter, &(Rule){forbidden[i], EPERM}, 1);
    ok = ok && add_rules(filter, rules, G_N_ELEMENTS(rules)) &&
         (!sealed || add_rules(filter, seal, G_N_ELEMENTS(seal))) &&
         seccomp_export_bpf(filter, file) == 0;
    seccomp_release(filter);
    if (!ok)
        return uw_fail_null(error, UW_ERROR_SANDBOX, "use libseccomp 2.5 or later",
                            "cannot build the sandbox's system call filter");
    return uw_file_read_fd(file, "the filter", UW_MIB, error);
}
