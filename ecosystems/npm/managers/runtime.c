#include "ecosystems/npm/managers/runtime.h"

#include "core/base/json.h"
#include "ecosystems/npm/managers/common.h"
#include "ecosystems/npm/range.h"

#include <string.h>

#define NUMBERS "v?(\\d+(?:\\.\\d+){0,2})(?!\\S)"

/* Group 1 is the version. A name such as `lts/iron` is no wish. */
static const struct {
    const char *file, *pattern;
} wishes[] = {
    {".nvmrc", "^\\h*" NUMBERS},
    {".node-version", "^\\h*" NUMBERS},
    {".tool-versions", "^node(?:js)?\\h+" NUMBERS},
    {"package.json", "\"volta\"\\s*:\\s*\\{[^}]*\"node\"\\s*:\\s*\"([\\d.]+)\""},
};

/* Below the home folder, each has a folder for each version. */
static const struct {
    const char *folder, *program;
} managers[] = {
    {".nvm/versions/node", "bin/node"},
    {".local/share/fnm/node-versions", "installation/bin/node"},
    {".volta/tools/image/node", "bin/node"},
    {".asdf/installs/nodejs", "bin/node"},
    {".local/share/mise/installs/node", "bin/node"},
    {".nodenv/versions", "bin/node"},
};

static char *pinned_version(UwTree *tree, const UwWorkspace *workspace)
{
    for (size_t i = 0; i < G_N_ELEMENTS(wishes); i++) {
        g_autoptr(GPtrArray) paths = uw_npm_settings_paths(tree, workspace, wishes[i].file);
        UW_EACH (const char, path, paths) {
            g_autoptr(GBytes) bytes = uw_tree_read(tree, path, UW_MANIFEST_LIMIT, NULL);
            if (bytes == NULL)
                continue;
            g_autofree char *text = uw_text_dup(bytes);
            g_auto(GStrv) parts =
                g_regex_split_simple(wishes[i].pattern, text + uw_text_mark_length(bytes),
                                     G_REGEX_RAW | G_REGEX_MULTILINE, 0);
            if (g_strv_length(parts) > 1)
                return g_strdup(parts[1]);
        }
    }
    return NULL;
}

static bool admits(const char *range, const char *version)
{
    return uw_npm_range_admits(range, version) == UW_RANGE_ADMITS;
}

static char *newest_installed(const char *range)
{
    g_autofree char *best = NULL;
    char *found = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(managers); i++) {
        g_autofree char *folder = g_build_filename(g_get_home_dir(), managers[i].folder, NULL);
        g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
        for (const char *name; listing != NULL && (name = g_dir_read_name(listing)) != NULL;) {
            const char *version = name + (*name == 'v');
            g_autofree char *program = g_build_filename(folder, name, managers[i].program, NULL);
            if (!uw_semver_is_valid(version) || !admits(range, version) ||
                (best != NULL && uw_npm_versioning.compare(version, best) <= 0) ||
                !g_file_test(program, G_FILE_TEST_IS_EXECUTABLE))
                continue;
            uw_set_string(&best, version);
            uw_set_string(&found, program);
        }
    }
    return found;
}

char *uw_npm_choose_node(UwSetup *setup, UwTree *tree, const UwWorkspace *workspace,
                         const char *usual)
{
    g_autofree char *pinned = pinned_version(tree, workspace);
    g_autofree char *major = pinned != NULL ? g_strndup(pinned, strcspn(pinned, ".")) : NULL;
    g_autoptr(GBytes) text = uw_tree_read(tree, workspace->manifest, UW_MANIFEST_LIMIT, NULL);
    g_autoptr(json_t) manifest = uw_json_load(text);
    const char *const ranges[] = {pinned, major,
                                  uw_json_get(json_object_get(manifest, "engines"), "node")};
    for (size_t i = 0; i < G_N_ELEMENTS(ranges); i++) {
        if (ranges[i] == NULL)
            continue;
        if (admits(ranges[i], usual))
            return NULL;
        char *program = newest_installed(ranges[i]);
        if (program != NULL)
            return program;
        if (i == 0)
            g_ptr_array_add(setup->notes,
                            g_strdup_printf("The project asks for Node.js %s, which is not "
                                            "installed, so another release ran.",
                                            pinned));
    }
    return NULL;
}
