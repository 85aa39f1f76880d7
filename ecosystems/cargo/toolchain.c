#include "ecosystems/cargo/toolchain.h"

#include "core/base/path.h"
#include "core/base/process.h"
#include "core/syntax/toml.h"

#include <stdlib.h>
#include <string.h>

static const char *const *const programs =
    UW_STRV("cargo", "rustc", "rustdoc", "cargo-clippy", "clippy-driver", "cargo-fmt", "rustfmt");

/* The older form of the file is the channel alone. */
static char *read_channel(GBytes *text)
{
    g_autoptr(UwDocument) document = uw_toml_read(text, NULL);
    g_autofree char *whole = uw_text_dup(text);
    const char *channel = document != NULL
                              ? uw_node_text(uw_node_at(document->root, "toolchain", "channel"))
                              : g_strstrip(whole + uw_text_mark_length(text));
    return g_regex_match_simple("\\A\\w[\\w.-]*\\z", channel ?: "", G_REGEX_RAW, 0)
               ? g_strdup(channel)
               : NULL;
}

char *uw_cargo_channel(UwTree *tree, const char *folder)
{
    g_autofree char *at = g_strdup(folder);
    while (at != NULL) {
        for (const char *const *name = UW_STRV("rust-toolchain", "rust-toolchain.toml");
             *name != NULL; name++) {
            g_autofree char *path = uw_path_join(at, *name);
            g_autoptr(GBytes) text = uw_tree_read(tree, path, UW_MIB, NULL);
            if (text != NULL)
                return read_channel(text);
        }
        g_autofree char *below = g_steal_pointer(&at);
        at = uw_path_join(below, "..");
    }
    return NULL;
}

/* The full name of an installed toolchain of that channel, or NULL. Asking rustup for the channel
 * itself might install it. */
static char *find_installed(const char *channel)
{
    g_autofree char *list =
        uw_process_ask(UW_STRV("rustup", "toolchain", "list"), NULL, NULL, NULL);
    g_autofree char *escaped = g_regex_escape_string(channel, -1);
    g_autofree char *pattern = g_strdup_printf("^(%s(?:\\.\\d+)?-[a-z]\\S*)", escaped);
    g_auto(GStrv) parts = g_regex_split_simple(pattern, list ?: "", G_REGEX_MULTILINE, 0);
    return g_strv_length(parts) > 1 ? g_strdup(parts[1]) : NULL;
}

/* Never the whole prefix, which may be a home folder. */
static bool add_programs(UwSetup *setup, const char *sysroot, GError **error)
{
    for (const char *const *name = programs; *name != NULL; name++) {
        g_autofree char *path = g_build_filename(sysroot, "bin", *name, NULL);
        g_autofree char *real = realpath(path, NULL);
        if (real == NULL)
            continue;
        uw_strings_add_once(setup->toolchain, real);
        g_hash_table_insert(setup->programs, g_strdup(*name), g_steal_pointer(&real));
    }
    for (const char *const *name = UW_STRV("lib", "libexec"); *name != NULL; name++) {
        g_autofree char *path = g_build_filename(sysroot, *name, NULL);
        if (g_file_test(path, G_FILE_TEST_IS_DIR))
            uw_strings_add_once(setup->toolchain, path);
    }
    return g_hash_table_contains(setup->programs, "cargo") ||
           uw_fail(error, UW_ERROR_MISSING, "install Rust with rustup",
                   "the Rust toolchain in %s has no `cargo`", sysroot);
}

bool uw_cargo_find_toolchain(UwSetup *setup, UwTree *tree, const char *folder, GError **error)
{
    g_autofree char *channel = uw_cargo_channel(tree, folder);
    g_autofree char *installed = channel != NULL ? find_installed(channel) : NULL;
    g_autofree char *choice = installed ? g_strconcat("RUSTUP_TOOLCHAIN=", installed, NULL) : NULL;
    g_autofree char *answer = uw_process_ask(UW_STRV("rustc", "--print", "sysroot"), NULL,
                                             UW_STRV("RUSTUP_AUTO_INSTALL=0", choice), error);
    if (answer == NULL)
        return false;
    g_autofree char *sysroot = realpath(answer, NULL);
    if (!add_programs(setup, sysroot ?: answer, error))
        return false;
    const char *rustc = g_hash_table_lookup(setup->programs, "rustc") ?: "rustc";
    g_autofree char *said = uw_process_ask(UW_STRV(rustc, "--version"), NULL, NULL, error);
    if (said == NULL)
        return false;
    char *version = said + strcspn(said, "0123456789");
    version[strcspn(version, " ")] = '\0';
    uw_setup_add_tool(setup, "rustc", version);
    if (channel != NULL && installed == NULL && !g_str_has_prefix(version, channel))
        g_ptr_array_add(
            setup->notes,
            g_strdup_printf("The project asks for the Rust toolchain `%s`, which rustup "
                            "has not installed, so Rust %s ran.",
                            channel, version));
    return true;
}
