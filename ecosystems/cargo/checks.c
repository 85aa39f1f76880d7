#include "ecosystems/cargo/checks.h"

#include "ecosystems/cargo/reach.h"
#include "ecosystems/cargo/reports.h"
#include "ecosystems/cargo/toolchain.h"

/* The members of a workspace share one lockfile and one build, so its top checks them all. */
static char *find(G_GNUC_UNUSED UwTree *tree, const UwWorkspace *workspace, UwCheckKind kind)
{
    static const char *const commands[UW_CHECK_KINDS] = {
        [UW_CHECK_BUILD] = "cargo build --workspace",
        [UW_CHECK_TEST] = "cargo test --workspace",
    };
    return g_str_equal(workspace->path, workspace->root) ? g_strdup(commands[kind]) : NULL;
}

/* Cargo itself refuses a `rust-version` that is too high. */
static char *allowed_tool(UwTree *tree, const UwWorkspace *workspace,
                          G_GNUC_UNUSED const char *tool)
{
    g_autofree char *channel = uw_cargo_channel(tree, workspace->root);
    return channel != NULL && g_ascii_isdigit(*channel) ? g_strconcat("=", channel, NULL) : NULL;
}

static UwTree *helpers(const UwWatch *watch)
{
    return uw_tracer_helpers(
        &uw_cargo_tracer, watch,
        UW_STRV("ecosystems/cargo/data/cargo.sh", "ecosystems/cargo/data/rustc-wrapper.sh"));
}

const UwCheckOps uw_cargo_checks = {
    .find = find,
    .allowed_tool = allowed_tool,
    .prelude = UW_TRACER_PRELUDE("cargo") "; export CARGO_NET_OFFLINE=true",
    .helpers = helpers,
    .read = uw_cargo_read_reports,
    .error_line = "^error(\\[\\w+\\])?: |^(ba)?sh: ",
    .refused_loopback = "ConnectionRefused|Connection refused",
    .unreachable_host = "failed to lookup address|Network is unreachable|NetworkUnreachable",
    .role = uw_cargo_role,
    .tokens = uw_cargo_tokens,
    .is_type_checked = uw_cargo_is_type_checked,
    .example = "^[ \\t]*//[/!].*?\\K\\bassert\\w*![^;`]*+",
};
