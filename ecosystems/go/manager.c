#include "ecosystems/go/manager.h"

#include "core/base/path.h"
#include "core/sandbox/command.h"
#include "ecosystems/go/module.h"
#include "ecosystems/go/setup.h"

#include <string.h>

/* Starts a sealed script. */
static GString *script_for(const UwGoProject *project)
{
    g_autofree char *packages = uw_go_project_packages(project);
    g_autofree char *quoted = g_shell_quote(packages);
    GString *script = g_string_new(NULL);
    g_string_printf(script, "packages=%s; . " UW_GO_SCRIPT "\n", quoted);
    return script;
}

static void add_word(GString *script, const char *word)
{
    g_autofree char *quoted = g_shell_quote(word);
    g_string_append_printf(script, " %s", quoted);
}

static bool has_file(UwTree *tree, const char *root, const char *relative)
{
    g_autofree char *path = uw_path_join(root, relative);
    return path != NULL && uw_tree_has(tree, path);
}

static bool check_layout(const UwGoProject *project, UwTree *tree, const char *root, GError **error)
{
    bool uses_root = false;
    UW_EACH (const UwGoMember, member, project->members) {
        uses_root |= g_str_equal(member->folder, ".");
        if (g_str_has_prefix(member->folder, "..") || strpbrk(member->folder, " \t\n") != NULL)
            return uw_fail(error, UW_ERROR_UNSUPPORTED, "make this upgrade by hand",
                           "go.work uses `%s`, which lies outside its folder or has a space",
                           member->folder);
    }
    if (project->work != NULL && !uses_root && has_file(tree, root, "go.mod"))
        return uw_fail(error, UW_ERROR_UNSUPPORTED, "add it with `go work use .`",
                       "the go.work in `%s` does not use the module beside it", root);
    return true;
}

static bool set_up(UwSetup *setup, UwTree *tree, const UwWorkspace *workspace,
                   const GPtrArray *registries, GError **error)
{
    g_autoptr(UwGoProject) project = uw_go_project_read(tree, workspace->root);
    if (!check_layout(project, tree, workspace->root, error) ||
        !uw_go_find_toolchain(setup, project, error) ||
        !uw_go_pass_settings(setup, workspace, registries, error))
        return false;
    g_autofree char *work = g_canonicalize_filename(workspace->root, UW_SANDBOX_TREE);
    g_ptr_array_add(setup->environment, project->work != NULL
                                            ? g_strdup_printf("GOWORK=%s/go.work", work)
                                            : g_strdup("GOWORK=off"));
    const bool is_vendored = has_file(tree, workspace->root, "vendor/modules.txt");
    setup->install = g_strdup(!is_vendored    ? "go mod download"
                              : project->work ? "go work vendor"
                                              : "go mod vendor");
    setup->download = g_string_free(g_string_append(script_for(project), "download"), false);
    /* Modules lie in folders named for their versions, so the baseline's are merely unused. */
    if (!is_vendored)
        g_ptr_array_add(setup->update, g_strdup(setup->download));
    return true;
}

static bool lists_all(const UwGoProject *project)
{
    UW_EACH (const UwGoMember, member, project->members)
        if (!uw_go_lists_all(member->file))
            return false;
    return true;
}

/* go.mod decides the versions, and go.sum only vouches for them. */
static char *lockfile_path(UwTree *tree, const UwWorkspace *workspace)
{
    g_autoptr(UwGoProject) project = uw_go_project_read(tree, workspace->root);
    return lists_all(project) ? g_strdup(workspace->manifest)
                              : uw_path_join(workspace->root, UW_GO_LISTING);
}

/* The files that the go command may rewrite, relative to the root. */
static GPtrArray *list_files(UwTree *tree, const char *root, const UwGoProject *project)
{
    GPtrArray *files = uw_strings_new();
    UW_EACH (const UwGoMember, member, project->members) {
        g_ptr_array_add(files, g_build_filename(member->folder, "go.mod", NULL));
        g_ptr_array_add(files, g_build_filename(member->folder, "go.sum", NULL));
    }
    g_ptr_array_add(files, g_strdup("go.work"));
    g_ptr_array_add(files, g_strdup("go.work.sum"));
    for (unsigned i = files->len; i-- > 0;)
        if (!has_file(tree, root, files->pdata[i]))
            g_ptr_array_remove_index(files, i);
    return files;
}

static GPtrArray *companions(UwTree *tree, const UwWorkspace *workspace)
{
    g_autoptr(UwGoProject) project = uw_go_project_read(tree, workspace->root);
    g_autoptr(GPtrArray) files = list_files(tree, workspace->root, project);
    GPtrArray *paths = uw_strings_new();
    UW_EACH (const char, file, files)
        g_ptr_array_add(paths, uw_path_join(workspace->root, file));
    g_autofree char *vendor = uw_path_join(workspace->root, "vendor");
    if (has_file(tree, workspace->root, "vendor/modules.txt"))
        g_ptr_array_add(paths, g_strconcat(vendor, "/", NULL));
    return paths;
}

/* The directive, other than a direct requirement, by which a file names a module; or NULL. */
static const char *other_mention(const UwGoModFile *file, const char *name)
{
    UW_EACH (const UwGoReplace, replace, file->replacements)
        if (g_str_equal(replace->old.path, name) || g_str_equal(replace->new.path, name))
            return "a `replace` line";
    UW_EACH (const char, tool, file->tools) {
        const UwGoModule *provider = uw_go_provider(file, tool);
        if (provider != NULL && g_str_equal(provider->path, name))
            return "a `tool` line";
    }
    return NULL;
}

static bool can_move(UwTree *tree, const UwWorkspace *workspace, const UwMove *move, GError **error)
{
    if (uw_move_new_name(move) == NULL)
        return true;
    g_autoptr(UwGoProject) project = uw_go_project_read(tree, workspace->root);
    const char *holder = project->work != NULL ? other_mention(project->work, move->name) : NULL;
    UW_EACH (const UwGoMember, member, project->members)
        holder = holder ?: other_mention(member->file, move->name);
    bool is_direct = false;
    UW_EACH (const UwDependency, dependency, move->dependencies)
        is_direct |= dependency->direct;
    if (holder == NULL && is_direct)
        return true;
    return uw_fail(error, UW_ERROR_UNSUPPORTED,
                   "make this upgrade by hand and commit it; `upwright verify` checks that",
                   "%s %s is the module `%s`, and %s names the old path", move->name, move->to,
                   uw_move_new_name(move), holder ?: "another module");
}

static bool is_replacement(const UwGoModFile *file, const char *name)
{
    UW_EACH (const UwGoReplace, replace, file != NULL ? file->replacements : NULL)
        if (g_str_equal(replace->new.path, name))
            return true;
    return false;
}

static bool is_required(const UwGoModFile *file, const char *name)
{
    UW_EACH (const UwGoRequire, require, file->requirements)
        if (g_str_equal(require->module.path, name))
            return true;
    return false;
}

static void skip_imports_of(GString *program, const char *module)
{
    g_autofree char *pattern = g_regex_escape_string(module, -1);
    g_string_append_printf(program, "\\#[\"`]%s[\"`/]#b\n", pattern);
}

/* Adds to a sed program that gives a member's imports the new path, but for those of other modules
 * below the old one. */
static void add_swap(GString *program, const UwGoModFile *file, const UwForce *target)
{
    skip_imports_of(program, target->new_name);
    if (uw_go_path_is_valid(file->module ?: "") &&
        uw_path_below(target->name, file->module) != NULL)
        skip_imports_of(program, file->module);
    UW_EACH (const UwGoRequire, require, file->requirements)
        if (uw_go_path_is_valid(require->module.path) &&
            uw_path_below(target->name, require->module.path) != NULL)
            skip_imports_of(program, require->module.path);
    g_autofree char *pattern = g_regex_escape_string(target->name, -1);
    g_string_append_printf(program, "s#([\"`])%s([\"`/])#\\1%s\\2#\n", pattern, target->new_name);
}

static bool is_direct(const UwGoModFile *file, const char *name)
{
    UW_EACH (const UwGoRequire, require, file->requirements)
        if (g_str_equal(require->module.path, name))
            return !require->indirect;
    return false;
}

/* The line that upgrades one member, if any target concerns it. A replacement has been edited
 * where it stands, and needs only its sums. */
static void add_upgrade(GString *script, const UwGoProject *project, const UwGoMember *member,
                        const GArray *targets)
{
    g_autoptr(GString) line = g_string_new("upgrade");
    add_word(line, member->folder);
    g_autoptr(GString) swaps = g_string_new(NULL);
    bool is_concerned = false;
    for (unsigned i = 0; i < targets->len; i++) {
        const UwForce *target = &g_array_index(targets, UwForce, i);
        const bool is_replaced = is_replacement(member->file, target->name) ||
                                 is_replacement(project->work, target->name);
        const bool is_named = is_required(member->file, target->name);
        const bool moves = !is_replaced && uw_go_path_is_valid(target->name) &&
                           uw_go_version_is_canonical(target->to) &&
                           (target->new_name != NULL ? is_direct(member->file, target->name)
                                                     : is_named || !uw_go_lists_all(member->file));
        g_autofree char *move =
            target->new_name != NULL
                ? g_strconcat(target->name, "=", target->new_name, "@@", target->to, NULL)
                : g_strjoin("@", target->name, is_named ? target->from : "", target->to, NULL);
        if (moves && target->new_name != NULL)
            add_swap(swaps, member->file, target);
        if (moves)
            add_word(line, move);
        is_concerned |= moves || is_replaced;
    }
    g_autofree char *quoted = g_shell_quote(swaps->str);
    if (is_concerned)
        g_string_append_printf(script, "swaps=%s\n%s\n", quoted, line->str);
}

/* Go takes the lowest versions that the target allows, which are all older than the target. So
 * the cooldown needs no bound. */
static char *resolve(const UwResolving *resolving)
{
    const char *root = resolving->workspace->root;
    g_autoptr(UwGoProject) project = uw_go_project_read(resolving->tree, root);
    g_autoptr(GPtrArray) files = list_files(resolving->tree, root, project);
    g_autoptr(GString) words = g_string_new(NULL);
    UW_EACH (const char, file, files)
        add_word(words, file);
    GString *script = script_for(project);
    g_string_append_printf(script, "start_resolving%s\n", words->str);
    UW_EACH (const UwGoMember, member, resolving->targets != NULL ? project->members : NULL)
        add_upgrade(script, project, member, resolving->targets);
    g_string_append(script, resolving->targets != NULL ? "finish_upgrade\n" : "go mod download\n");
    if (!lists_all(project))
        g_string_append(script, "list_modules " UW_GO_LISTING "\n");
    g_string_append_printf(script, "restyle%s\n", words->str);
    return g_string_free(script, false);
}

static char *rewrite(G_GNUC_UNUSED const UwDependency *dependency,
                     G_GNUC_UNUSED const char *written, const char *to, G_GNUC_UNUSED bool pin)
{
    return g_strdup(to);
}

static const UwManager go = {
    .name = "go",
    .settings = "go.work",
    .runs_no_code = true,
    .outage = "reading https?://\\S+: (5\\d\\d|40[13]|429) |Get \"http[^\"]+\": (?!Forbidden)|"
              "refusing to pass credentials",
    .needs_unseal = "GOVCS disallows",
    .too_young = "(?!)",
    .complaint = "^(?!go: (?:downloading|finding|upgraded|added|found) )\\s*(?:go: )?(\\S.*)$",
    /* The checksum database, and the store that a proxy redirects to for a large archive. */
    .referral = "Get \"(https://[^\"/]+/)(?:lookup/|tile/|[^\"]*\\.zip\\b)[^\"]*\": Forbidden",
    .set_up = set_up,
    .lockfile = lockfile_path,
    .companions = companions,
    .can_move = can_move,
    .resolve = resolve,
    .version_command = UW_STRV("go", "env", "GOVERSION"),
    .install_hint = "install Go",
};

const UwManagerOps uw_go_manager = {
    .managers = (const UwManager *const[]){&go, NULL},
    .rewrite = rewrite,
};
