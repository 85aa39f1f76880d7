#include "core/base/path.h"
#include "core/syntax/toml.h"
#include "ecosystems/npm/lock.h"
#include "ecosystems/npm/managers/common.h"
#include "ecosystems/npm/managers/override.h"
#include "ecosystems/npm/managers/program.h"
#include "ecosystems/npm/managers/setup.h"
#include "ecosystems/npm/spec.h"

#include <string.h>

/* Bun cannot run the scripts by themselves. So the download fills a cache among the repository's
 * files, and a second install, without credentials, takes the packages from there. */
#define OWN_CACHE " --cache-dir=" UW_SANDBOX_TREE "/.git/bun"
#define FIRST_WITH_AGE "1.3.0"

static char *lockfile_path(G_GNUC_UNUSED UwTree *tree, const UwWorkspace *workspace)
{
    return uw_path_join(workspace->root, "bun.lock");
}

/* Of the project's own settings, only these bear on the lockfile. */
static char *safe_settings(UwTree *tree, const UwWorkspace *workspace)
{
    g_autofree char *path = uw_path_join(workspace->root, "bunfig.toml");
    g_autoptr(GBytes) text = uw_tree_read(tree, path, UW_NPMRC_LIMIT, NULL);
    g_autoptr(UwDocument) document = text != NULL ? uw_toml_read(text, NULL) : NULL;
    GString *file = g_string_new("[install]\n");
    UW_NODE_EACH (setting, document != NULL ? uw_node_get(document->root, "install") : NULL)
        if (setting->kind == UW_NODE_BOOLEAN &&
            g_strv_contains(UW_STRV("peer", "optional", "linkWorkspacePackages"),
                            setting->key ?: ""))
            g_string_append_printf(file, "%s = %s\n", setting->key, setting->text);
    return g_string_free(file, false);
}

static bool set_up(UwSetup *setup, UwTree *tree, const UwWorkspace *workspace,
                   const GPtrArray *registries, GError **error)
{
    if (workspace->lockfile != NULL && g_str_has_suffix(workspace->lockfile, ".lockb"))
        return uw_fail(error, UW_ERROR_UNSUPPORTED,
                       "run `bun install --save-text-lockfile --lockfile-only` and commit bun.lock",
                       "%s is binary", workspace->lockfile);
    g_auto(UwNpmLayers) layers = uw_npm_layers_read(tree, workspace);
    g_autoptr(UwNpmProgram) program =
        uw_npm_program_find(tree, workspace, "bun", 1, G_MAXINT, error);
    if (program == NULL || !uw_npm_find_toolchain(setup, tree, workspace, layers.user, error) ||
        !uw_npm_pass_settings(setup, layers.user, layers.project, registries, NULL, error))
        return false;
    uw_npm_program_add(setup, program, tree, workspace, "bun", "export DO_NOT_TRACK=1");
    g_hash_table_insert(setup->programs, g_strdup("bunx"), g_strdup(program->path));
    g_autofree char *settings = safe_settings(tree, workspace);
    uw_npm_cover_all(setup, tree, workspace, ".npmrc", "");
    uw_npm_cover_all(setup, tree, workspace, "bunfig.toml", settings);
    uw_npm_unseal_for_strangers(setup, &layers, registries);
    setup->ignores_before = !uw_npm_program_is_at_least(program, FIRST_WITH_AGE);

    setup->install = g_strdup("bun install --frozen-lockfile");
    setup->download = g_strdup("exec bun install --frozen-lockfile --ignore-scripts" OWN_CACHE);
    g_ptr_array_add(setup->update, g_strdup(setup->download));
    setup->build =
        g_strdup("rm -rf node_modules && bun install --frozen-lockfile --force" OWN_CACHE);
    return true;
}

static char *resolve(const UwResolving *resolving)
{
    g_autoptr(UwNpmProgram) program =
        uw_npm_program_find(resolving->tree, resolving->workspace, "bun", 1, G_MAXINT, NULL);
    GString *script =
        g_string_new(UW_NPM_WITH_CACHE "exec bun install --lockfile-only --no-cache "
                                       "--ignore-scripts --save-text-lockfile --cache-dir=$cache");
    if (resolving->before != 0 && program && uw_npm_program_is_at_least(program, FIRST_WITH_AGE))
        g_string_append_printf(script, " --minimum-release-age=%" G_GINT64_FORMAT,
                               uw_npm_age(resolving, 1));
    return g_string_free(script, false);
}

/* Bun leaves the address out only for its default registry. */
static gboolean blank_new_address(const GMatchInfo *match, GString *out, void *original)
{
    g_autofree char *whole = g_match_info_fetch(match, 0);
    g_autofree char *start = g_match_info_fetch(match, 1);
    g_string_append(out, strstr(original, start) != NULL ? whole : "");
    return false;
}

static GBytes *restyle(const UwResolving *resolving, GBytes *written)
{
    g_autofree char *old = resolving->original != NULL ? uw_text_dup(resolving->original) : NULL;
    g_autofree char *new = uw_text_dup(written);
    g_autoptr(GRegex) address =
        g_regex_new("(?<=\", \")(https?://[^/\"]++/)[^\"]*+(?=\", \\{)", G_REGEX_RAW, 0, NULL);
    g_autofree char *blanked =
        old != NULL && strstr(old, "\", \"\", {") != NULL
            ? g_regex_replace_eval(address, new, -1, 0, 0, blank_new_address, old, NULL)
            : NULL;
    g_autoptr(GBytes) text = uw_text_bytes(blanked ?: new);
    return uw_npm_keep_endings(resolving, text);
}

/* NAME@VERSION of what the package at the end of a chain of names gets for `name`. */
static const char *identity_seen(GHashTable *entries, const char *chain, const char *name)
{
    g_autofree char *above = g_strdup(chain);
    for (;;) {
        g_autofree char *key = g_strconcat(above, *above != '\0' ? "/" : "", name, NULL);
        const UwNode *entry = g_hash_table_lookup(entries, key);
        if (entry != NULL || *above == '\0')
            return uw_node_text(uw_node_first(entry));
        do
            *(strrchr(above, '/') ?: above) = '\0';
        while (*uw_path_name(above) == '@');
    }
}

/* `others` is set if the package has another version too. */
static GPtrArray *read_parents(GBytes *lockfile, const UwForce *force, bool *others)
{
    GPtrArray *parents = uw_npm_parents_new();
    g_autoptr(UwDocument) document = uw_npm_lock_parse_bun(lockfile, NULL);
    const UwNode *packages = document != NULL ? uw_node_get(document->root, "packages") : NULL;
    if (!uw_node_is(packages, UW_NODE_MAP))
        return parents;
    g_autoptr(GHashTable) entries = uw_node_index(packages);
    g_autofree char *wanted = g_strconcat(force->name, "@", force->from, NULL);
    UW_NODE_EACH (entry, packages) {
        const char *identity = uw_node_text(uw_node_first(entry)) ?: "";
        g_autofree char *name = g_strndup(identity, uw_npm_name_length(identity));
        const char *version = identity + strlen(name) + (identity[strlen(name)] == '@');
        *others |= strcmp(name, force->name) == 0 && strcmp(identity, wanted) != 0;
        UW_NODE_EACH (part, entry)
            UW_NODE_EACH (section, part) {
                const char *range = uw_node_get_text(section, force->name);
                if (range != NULL && g_str_has_suffix(section->key ?: "", "ependencies") &&
                    g_strcmp0(identity_seen(entries, entry->key, force->name), wanted) == 0)
                    uw_npm_parents_add(parents, name, version, range);
            }
    }
    return parents;
}

static GPtrArray *list_parents(GBytes *lockfile, const UwForce *force)
{
    return read_parents(lockfile, force, &(bool){false});
}

static char *holder(GBytes *lockfile, const UwForce *force)
{
    return uw_npm_parents_holder(list_parents, lockfile, force);
}

/* Only recent versions of Bun read an override below a parent, so that is the second choice. */
static bool override(UwTree *tree, const UwWorkspace *workspace, const UwForce *force)
{
    g_autofree char *path = lockfile_path(tree, workspace);
    g_autoptr(GBytes) lockfile = uw_tree_read(tree, path, UW_LOCKFILE_LIMIT, NULL);
    g_autoptr(GPtrArray) chosen = uw_npm_parents_to_override(list_parents, tree, path, force);
    if (chosen->len == 0)
        return false;
    bool others = false;
    g_autoptr(GPtrArray) all = read_parents(lockfile, force, &others);
    if (!others && (force->is_overridden || all->len == chosen->len))
        return uw_npm_set_in_manifest(tree, workspace->root, UW_STRV("overrides", force->name),
                                      force->to);
    UW_EACH (const UwNpmParent, parent, chosen)
        if (!uw_npm_set_in_manifest(tree, workspace->root,
                                    UW_STRV("overrides", parent->name, force->name), force->to))
            return false;
    return true;
}

const UwManager uw_npm_bun = {
    .name = "bun",
    .programs = "node_modules/.bin",
    .settings = ".npmrc",
    .outage = "^error: (GET \\S+ - (5\\d\\d|40[138]|429)|\\w+ (downloading|parsing) )",
    .needs_unseal = "\\bEPERM\\b|Operation not permitted|git (clone|fetch)",
    .too_young = "minimum.release.age|No version matching",
    .complaint = "^error: (.*)$",
    .set_up = set_up,
    .lockfile = lockfile_path,
    .resolve = resolve,
    .restyle = restyle,
    .holder = holder,
    .override = override,
    .forces_by_override = true,
    .install_hint = "run `npm install -g bun`",
};
