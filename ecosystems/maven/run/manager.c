#include "ecosystems/maven/run/manager.h"

#include "core/base/embedded.h"
#include "core/base/path.h"
#include "core/sandbox/system.h"
#include "ecosystems/maven/resolved.h"
#include "ecosystems/maven/run/edits.h"
#include "ecosystems/maven/run/toolchain.h"
#include "ecosystems/maven/settings.h"

#include <stdlib.h>
#include <string.h>

#define SCRIPTS "/upwright/jvm/"
#define CHECKSUMS "gradle/verification-metadata.xml"
#define NEVER "(?!)"

static const char *const scripts[] = {
    "Lister.java", "gradle-resolve.sh", "gradle.sh", "init.gradle",
    "install.sh",  "maven-resolve.sh",  "mvn.sh",
};

static void add_file(UwSetup *setup, const char *path, const char *text)
{
    g_hash_table_insert(setup->files, g_strdup(path), uw_text_bytes(text));
}

/* Takes `install`. An after side starts from the baseline's downloads, which never change. */
static void add_common(UwSetup *setup, const char *home, const char *program, char *install)
{
    for (size_t i = 0; i < G_N_ELEMENTS(scripts); i++) {
        g_autofree char *source = g_strconcat("ecosystems/maven/data/", scripts[i], NULL);
        g_autofree char *path = g_strconcat(SCRIPTS, scripts[i], NULL);
        add_file(setup, path, uw_embedded(source));
    }
    g_hash_table_insert(setup->programs, g_strdup(program),
                        g_strconcat(SCRIPTS, program, ".sh", NULL));
    g_ptr_array_add(setup->environment, g_strconcat("UPWRIGHT_JVM_TOOL=", home, NULL));
    g_ptr_array_add(setup->environment, g_strdup("UPWRIGHT_JVM_STORE=" UW_JVM_STORE));
    g_ptr_array_add(setup->environment, g_strdup("UPWRIGHT_JVM_LIST=" UW_MAVEN_RESOLVED));
    uw_setup_use_proxy_variables(setup);
    setup->download = install;
    g_ptr_array_add(setup->update, g_strdup(install));
}

static bool set_up_maven(UwSetup *setup, UwTree *tree, const UwWorkspace *workspace,
                         G_GNUC_UNUSED const GPtrArray *registries, GError **error)
{
    g_autofree char *home = uw_jvm_add_tools(setup, tree, workspace, error);
    g_autofree char *settings =
        home != NULL ? uw_maven_public_settings(tree, setup->gates, error) : NULL;
    if (settings == NULL)
        return false;
    add_common(setup, home, "mvn", g_strdup(SCRIPTS "install.sh maven"));
    setup->install = g_strdup("mvn test -DskipTests");
    add_file(setup, SCRIPTS "settings.xml", settings);
    /* The installation's own may hold credentials, in a folder that every sandbox has. */
    g_autofree char *own = g_build_filename(home, "conf/settings.xml", NULL);
    g_autofree char *real = realpath(own, NULL);
    if (real != NULL && uw_system_has(real))
        add_file(setup, real, settings);
    return true;
}

bool uw_jvm_has_tests(UwTree *tree, const UwWorkspace *top)
{
    g_autoptr(GRegex) pattern = g_regex_new(
        "(^|/)(src/\\w*[tT]est|tests?)/.*\\.(java|kt|groovy|scala)$", G_REGEX_RAW, 0, NULL);
    UW_EACH (const char, path, uw_tree_paths(tree)) {
        const char *below = uw_path_below(top->root, path);
        if (below != NULL && g_regex_match(pattern, below, 0, NULL))
            return true;
    }
    return false;
}

const char *uw_gradle_task(UwTree *tree, const UwWorkspace *top)
{
    return uw_jvm_has_tests(tree, top) ? "test" : "assemble";
}

static bool set_up_gradle(UwSetup *setup, UwTree *tree, const UwWorkspace *workspace,
                          const GPtrArray *registries, GError **error)
{
    UW_EACH (const char, path, uw_tree_paths(tree))
        if (strstr(path, "gradle/dependency-locks/") && uw_path_below(workspace->root, path))
            return uw_fail(error, UW_ERROR_UNSUPPORTED, "run `gradle dependencies --write-locks`",
                           "%s is a lockfile of a kind that Gradle no longer writes", path);
    g_autofree char *home = uw_jvm_add_tools(setup, tree, workspace, error);
    if (home == NULL)
        return false;
    const char *task = uw_gradle_task(tree, workspace);
    add_common(setup, home, "gradle", g_strconcat(SCRIPTS "install.sh gradle ", task, NULL));
    setup->install = g_strdup("gradle testClasses");
    uw_setup_name_gates(setup);
    for (unsigned i = 0; i < registries->len; i++) {
        const UwSource *source = workspace->sources->pdata[i];
        const UwRegistry *registry = registries->pdata[i];
        if (source->kind == UW_SOURCE_USER)
            g_ptr_array_add(setup->environment,
                            g_strconcat("UPWRIGHT_JVM_MIRROR=", registry->url, NULL));
    }
    return true;
}

static char *resolved_path(G_GNUC_UNUSED UwTree *tree, const UwWorkspace *workspace)
{
    return uw_path_join(workspace->root, UW_MAVEN_RESOLVED);
}

static char *resolve_maven(G_GNUC_UNUSED const UwResolving *resolving)
{
    return g_strdup(SCRIPTS "maven-resolve.sh");
}

static GPtrArray *gradle_lockfiles(UwTree *tree, const UwWorkspace *workspace)
{
    GPtrArray *paths = uw_strings_new();
    UW_EACH (const char, path, uw_tree_paths(tree))
        if (g_str_has_suffix(path, "gradle.lockfile") && uw_path_below(workspace->root, path))
            g_ptr_array_add(paths, g_strdup(path));
    return paths;
}

static GPtrArray *gradle_companions(UwTree *tree, const UwWorkspace *workspace)
{
    GPtrArray *paths = gradle_lockfiles(tree, workspace);
    g_autofree char *checksums = uw_path_join(workspace->root, CHECKSUMS);
    if (uw_tree_has(tree, checksums))
        uw_strings_add_once(paths, checksums);
    return paths;
}

/* New files get checksums of the kinds that the others have. */
static void ask_for_checksums(GString *script, UwTree *tree, const UwWorkspace *workspace)
{
    g_autofree char *path = uw_path_join(workspace->root, CHECKSUMS);
    g_autoptr(GBytes) bytes = uw_tree_read(tree, path, UW_LOCKFILE_LIMIT, NULL);
    if (bytes == NULL)
        return;
    g_autofree char *text = uw_text_dup(bytes);
    g_autoptr(GPtrArray) kinds = uw_strings_new();
    for (const char *const *tag = UW_STRV("<md5", "<sha1", "<sha256", "<sha512"); *tag; tag++)
        if (strstr(text, *tag) != NULL)
            uw_strings_add_once(kinds, *tag + 1);
    g_autofree char *list = uw_strings_join(kinds, ",");
    g_string_append_printf(script, " --write-verification-metadata %s", *list ? list : "sha256");
}

static char *resolve_gradle(const UwResolving *resolving)
{
    g_autoptr(GPtrArray) lockfiles = gradle_lockfiles(resolving->tree, resolving->workspace);
    g_autoptr(GPtrArray) names = uw_strings_new();
    for (unsigned i = 0; resolving->targets != NULL && i < resolving->targets->len; i++)
        uw_strings_add_once(names, g_array_index(resolving->targets, UwForce, i).name);
    g_autofree char *list = uw_strings_join(names, ",");
    g_autofree char *quoted = g_shell_quote(list);
    GString *script = g_string_new(SCRIPTS "gradle-resolve.sh");
    if (lockfiles->len > 0 && names->len > 0)
        g_string_append_printf(script, " --update-locks %s", quoted);
    if (names->len > 0)
        ask_for_checksums(script, resolving->tree, resolving->workspace);
    return g_string_free(script, false);
}

/* What the checks must load for a parent or a BOM is what differs from the baseline. */
static GBytes *add_baseline(const UwResolving *resolving, GBytes *written)
{
    if (resolving->original == NULL)
        return g_bytes_ref(written);
    g_autofree char *own = uw_text_dup(written);
    g_autofree char *baseline = uw_text_dup(resolving->original);
    g_autofree char *both = g_strconcat(own, UW_MAVEN_BASELINE, baseline, NULL);
    return uw_text_bytes(both);
}

static bool can_move(G_GNUC_UNUSED UwTree *tree, const UwWorkspace *workspace, const UwMove *move,
                     GError **error)
{
    UW_EACH (const UwDependency, dependency, move->dependencies)
        if (dependency->direct && !dependency->follows)
            return true;
    return move->vulnerable->len > 0 ||
           uw_fail(error, UW_ERROR_UNSUPPORTED,
                   "upgrade what brings it in, or declare its version; Upwright writes an override "
                   "only for an advisory",
                   "%s gives `%s` no version of its own, and %s takes the one that a dependency, a "
                   "parent or a BOM asks for",
                   workspace->manifest, move->name, workspace->manager);
}

static char *holder(GBytes *lockfile, const UwForce *force)
{
    g_autoptr(GPtrArray) resolved = uw_maven_resolved_parse(lockfile);
    UW_EACH (const UwMavenResolved, one, resolved)
        if (one->parent != NULL && strcmp(one->name, force->name) == 0 &&
            strcmp(one->version, force->from) == 0)
            return g_strdup_printf("`%s` %s brings %s", one->parent, one->parent_version,
                                   one->version);
    return NULL;
}

static const UwManager maven = {
    .name = "maven",
    .settings = ".mvn/maven.config",
    .unsealed = true,
    .outage = "^\\[(ERROR|FATAL)\\].*Could not transfer (artifact|metadata)(?!.*Blocked mirror)",
    .needs_unseal = NEVER,
    .too_young = NEVER,
    .complaint = "^\\[(?:ERROR|FATAL)\\] +(?!To see the full|Re-run Maven|For more information|"
                 "\\[Help \\d|After correcting|mvn <)(\\S.*)$",
    .set_up = set_up_maven,
    .lockfile = resolved_path,
    .can_move = can_move,
    .resolve = resolve_maven,
    .restyle = add_baseline,
    .holder = holder,
    .override = uw_maven_override,
    .version_command = UW_STRV("mvn", "--batch-mode", "--quiet", "--version"),
};

static const UwManager gradle = {
    .name = "gradle",
    .settings = "gradle.properties",
    .unsealed = true,
    .outage = "> Could not (GET|HEAD) '",
    .needs_unseal = NEVER,
    .too_young = NEVER,
    .complaint = "(?:^\\* What went wrong:\\n|^ *> (?!Task |Run with |Get more help|Configure "
                 "project))(\\S.*)$",
    .set_up = set_up_gradle,
    .lockfile = resolved_path,
    .companions = gradle_companions,
    .can_move = can_move,
    .resolve = resolve_gradle,
    .restyle = add_baseline,
    .holder = holder,
    .override = uw_gradle_override,
};

const UwManagerOps uw_maven_manager = {
    .managers = (const UwManager *const[]){&maven, &gradle, NULL},
    .rewrite = uw_maven_rewrite,
};
