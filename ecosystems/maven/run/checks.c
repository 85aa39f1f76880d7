#include "ecosystems/maven/run/checks.h"

#include "ecosystems/maven/run/manager.h"
#include "ecosystems/maven/run/toolchain.h"

#include <string.h>

/* The top runs the whole build. Tests compile what they need, so only a build without any gets a
 * check of its own for that. Maven would skip the modules after one with a failed test. */
static char *find(UwTree *tree, const UwWorkspace *workspace, UwCheckKind kind)
{
    if (strcmp(workspace->path, workspace->root) != 0 ||
        kind != (uw_jvm_has_tests(tree, workspace) ? UW_CHECK_TEST : UW_CHECK_BUILD))
        return NULL;
    if (strcmp(workspace->manager, "gradle") == 0)
        return g_strconcat("gradle --continue ", uw_gradle_task(tree, workspace), NULL);
    return g_strdup(kind == UW_CHECK_TEST ? "mvn --fail-at-end -Dmaven.test.failure.ignore test"
                                          : "mvn --fail-at-end compile");
}

static char *allowed_tool(UwTree *tree, const UwWorkspace *workspace, const char *tool)
{
    g_autofree char *wanted = uw_jvm_wanted(tree, workspace, tool);
    const guint64 major = wanted != NULL ? g_ascii_strtoull(wanted, NULL, 10) : 0;
    if (major == 0)
        return NULL;
    return g_strdup_printf("%" G_GUINT64_FORMAT ".+", major);
}

/* Which files a compiler saw is not recorded. */
static bool is_type_checked(G_GNUC_UNUSED GBytes *text, G_GNUC_UNUSED UwSpan span)
{
    return false;
}

const UwCheckOps uw_maven_checks = {
    .find = find,
    .allowed_tool = allowed_tool,
    .prelude = ". " UW_SANDBOX_HELPERS "/checks-prepare.sh",
    .helpers = uw_jvm_helpers,
    .read = uw_jvm_read_reports,
    .error_line = "^\\[(ERROR|FATAL)\\] (Failed to execute|Plugin |Non-resolvable|.*forked VM)|"
                  "^ *> (Could not|Process |Compilation |Cannot )|^Execution failed for |"
                  "^A problem occurred |^e: |: error: |^(ba)?sh: ",
    .refused_loopback = "ConnectException: .*Connection refused|"
                        "(localhost|127\\.0\\.0\\.1)\\S* (failed: Connection )?refused",
    .unreachable_host = "UnknownHostException|Network is unreachable",
    .role = uw_jvm_role,
    .tokens = uw_jvm_tokens,
    .is_type_checked = is_type_checked,
};
