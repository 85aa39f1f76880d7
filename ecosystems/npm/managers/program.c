#include "ecosystems/npm/managers/program.h"

#include "core/base/files.h"
#include "core/base/json.h"
#include "core/base/path.h"
#include "core/base/process.h"
#include "core/sandbox/system.h"
#include "core/syntax/json.h"
#include "ecosystems/npm/range.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Where Corepack keeps a version's script, below its folder. */
static const char *const corepack_scripts[] = {"bin/pnpm.cjs", "bin/pnpm.mjs", "bin/yarn.js",
                                               "yarn.js", NULL};

char *uw_npm_pinned_version(UwTree *tree, const char *folder, const char *command)
{
    g_autofree char *path = uw_path_join(folder, "package.json");
    g_autoptr(GBytes) text = uw_tree_read(tree, path, UW_MANIFEST_LIMIT, NULL);
    g_autoptr(UwDocument) manifest = text != NULL ? uw_json_read(text, NULL) : NULL;
    const char *field = manifest ? uw_node_get_text(manifest->root, "packageManager") : NULL;
    g_auto(GStrv) parts = g_strsplit_set(field ?: "", "@+", 3);
    return g_strv_length(parts) > 1 && strcmp(parts[0], command) == 0 &&
                   uw_semver_is_valid(parts[1])
               ? g_strdup(parts[1])
               : NULL;
}

static void add(GPtrArray *found, const char *version, const char *path, const char *folder,
                bool is_native)
{
    if (version == NULL || !uw_semver_is_valid(version))
        return;
    const UwNpmProgram program = {g_strdup(version), g_strdup(path), g_strdup(folder), is_native};
    g_ptr_array_add(found, g_memdup2(&program, sizeof program));
}

static bool is_native(const char *path)
{
    g_auto(UwFd) file = open(path, O_RDONLY | O_CLOEXEC);
    char start[4];
    return file >= 0 && read(file, start, sizeof start) == sizeof start &&
           memcmp(start, "\177ELF", sizeof start) == 0;
}

/* A version manager's stand-in, Corepack's included, is passed over: it would want a home. */
static void add_from_path(GPtrArray *found, const char *folder, const char *name)
{
    g_autofree char *link = g_build_filename(folder, name, NULL);
    g_autofree char *path = g_path_is_absolute(link) ? realpath(link, NULL) : NULL;
    if (path != NULL && is_native(path)) {
        g_autofree char *version = uw_process_ask(UW_STRV(path, "--version"), NULL, NULL, NULL);
        add(found, version, path, path, true);
    }
    if (path == NULL || !g_regex_match_simple("/bin/(pnpm|yarn)(\\.[cm]?js)?$", path, 0, 0))
        return;
    g_autofree char *package = g_canonicalize_filename("../..", path);
    g_autofree char *file = g_build_filename(package, "package.json", NULL);
    g_autoptr(GBytes) text = uw_file_read(file, UW_MANIFEST_LIMIT, NULL);
    g_autoptr(json_t) manifest = uw_json_load(text);
    if (g_strv_contains(UW_STRV("pnpm", "yarn", "@yarnpkg/cli-dist"),
                        uw_json_get(manifest, "name") ?: ""))
        add(found, uw_json_get(manifest, "version"), path, package, false);
}

static void add_from_corepack(GPtrArray *found, const char *command)
{
    g_autofree char *usual = g_build_filename(g_get_user_cache_dir(), "node/corepack", NULL);
    g_autofree char *named =
        g_build_filename(g_getenv("COREPACK_HOME") ?: usual, "v1", command, NULL);
    g_autofree char *all = realpath(named, NULL);
    g_autoptr(GDir) listing = all != NULL ? g_dir_open(all, 0, NULL) : NULL;
    g_autoptr(GPtrArray) versions = uw_strings_new();
    for (const char *name; listing != NULL && (name = g_dir_read_name(listing)) != NULL;)
        g_ptr_array_add(versions, g_strdup(name));
    uw_strings_sort(versions);
    UW_EACH (const char, version, versions) {
        g_autofree char *folder = g_build_filename(all, version, NULL);
        for (const char *const *script = corepack_scripts; *script != NULL; script++) {
            g_autofree char *path = g_build_filename(folder, *script, NULL);
            if (g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
                add(found, version, path, folder, false);
                break;
            }
        }
    }
}

static gint64 major_of(const char *version)
{
    return version != NULL ? g_ascii_strtoll(version, NULL, 10) : -1;
}

static void *fail_missing(const char *command, const char *pinned, int lowest, int highest,
                          GError **error)
{
    const bool is_berry = strcmp(command, "yarn") == 0 && lowest > 1;
    const bool fits = major_of(pinned) >= lowest && major_of(pinned) <= highest;
    g_autofree char *major = g_strdup_printf("%d", highest < G_MAXINT ? highest : lowest);
    g_autofree char *hint =
        g_strdup_printf("run `npm install -g %s@%s`", is_berry ? "@yarnpkg/cli-dist" : command,
                        fits                 ? pinned
                        : highest < G_MAXINT ? major
                                             : "latest");
    return uw_fail_null(error, UW_ERROR_MISSING, hint, "%s %s%s is not installed", command, major,
                        highest < G_MAXINT ? "" : " or later");
}

UwNpmProgram *uw_npm_program_find(UwTree *tree, const UwWorkspace *workspace, const char *command,
                                  int lowest, int highest, GError **error)
{
    g_autoptr(GPtrArray) found =
        g_ptr_array_new_with_free_func((GDestroyNotify)uw_npm_program_free);
    g_auto(GStrv) folders = g_strsplit(g_getenv("PATH") ?: "", ":", -1);
    for (char **folder = folders; *folder != NULL; folder++) {
        add_from_path(found, *folder, command);
        if (strcmp(command, "yarn") == 0)
            add_from_path(found, *folder, "yarnpkg"); /* Debian's name */
    }
    add_from_corepack(found, command);

    g_autofree char *pinned = uw_npm_pinned_version(tree, workspace->root, command);
    unsigned best = 0;
    int best_score = 0;
    for (unsigned i = 0; i < found->len; i++) {
        const char *version = ((const UwNpmProgram *)found->pdata[i])->version;
        const int score = 1 + (major_of(version) == major_of(pinned)) + !g_strcmp0(version, pinned);
        if (major_of(version) >= lowest && major_of(version) <= highest && score > best_score) {
            best = i;
            best_score = score;
        }
    }
    return best_score > 0 ? g_ptr_array_steal_index(found, best)
                          : fail_missing(command, pinned, lowest, highest, error);
}

bool uw_npm_program_is_at_least(const UwNpmProgram *program, const char *version)
{
    return uw_npm_versioning.compare(program->version, version) >= 0;
}

void uw_npm_program_add(UwSetup *setup, const UwNpmProgram *program, UwTree *tree,
                        const UwWorkspace *workspace, const char *command, const char *preamble)
{
    if (program->folder != NULL)
        uw_strings_add_once(setup->toolchain, program->folder);
    g_autofree char *path = g_shell_quote(program->path);
    g_autofree char *script = g_strdup_printf("#!/bin/sh\n%s\nexec %s%s \"$@\"\n", preamble,
                                              program->is_native ? "" : "node ", path);
    GHashTable *const tables[] = {setup->files, setup->sealed_files};
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        g_hash_table_insert(tables[i], g_build_filename(UW_SANDBOX_PROGRAMS, command, NULL),
                            uw_text_bytes(script));
    uw_setup_add_tool(setup, command, program->version);
    g_autofree char *pinned = uw_npm_pinned_version(tree, workspace->root, command);
    if (pinned != NULL && strcmp(pinned, program->version) != 0)
        g_ptr_array_add(setup->notes,
                        g_strdup_printf("`packageManager` asks for %s %s, which is not installed, "
                                        "so %s was used",
                                        command, pinned, program->version));
}

void uw_npm_program_free(UwNpmProgram *program)
{
    g_free(program->version);
    g_free(program->path);
    g_free(program->folder);
    g_free(program);
}
