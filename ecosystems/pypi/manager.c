#include "ecosystems/pypi/manager.h"

#include "core/base/embedded.h"
#include "core/base/path.h"
#include "core/sandbox/command.h"
#include "core/sandbox/system.h"
#include "ecosystems/pypi/formats.h"
#include "ecosystems/pypi/holder.h"
#include "ecosystems/pypi/install.h"
#include "ecosystems/pypi/manager_settings.h"
#include "ecosystems/pypi/range.h"
#include "ecosystems/pypi/toolchain.h"

#include <string.h>

#define FOLDER "/upwright/python/"
#define DRIVER "python3 -I " FOLDER "driver.py "
#define VENV "python3 -m venv --clear --without-pip .venv && "

static const char *const driver_files[] = {
    "driver.py", "driver_locks.py", "driver_pip.py", "driver_shared.py", "gates.py",
};

static char *lockfile_path(G_GNUC_UNUSED UwTree *tree, const UwWorkspace *workspace)
{
    const char *installer = uw_pypi_installer(workspace);
    g_autofree char *own = g_strconcat(installer, ".lock", NULL);
    return uw_path_join(workspace->root, strcmp(installer, "pip") == 0      ? UW_PYPI_RESOLUTION
                                         : strcmp(installer, "pipenv") == 0 ? "Pipfile.lock"
                                                                            : own);
}

static GPtrArray *companions(UwTree *tree, const UwWorkspace *workspace)
{
    return uw_pypi_lists_of(tree, workspace->root);
}

static json_t *describe_job(UwTree *tree, const UwWorkspace *workspace)
{
    json_t *job = uw_pypi_describe_install(tree, workspace);
    g_autofree char *lockfile = lockfile_path(tree, workspace);
    json_object_update_new(job, json_pack("{ss ss}", "manager", uw_pypi_installer(workspace),
                                          "lockfile", uw_path_name(lockfile)));
    return job;
}

/* `command`, with an option for each extra or group that the checks need. The caller owns it. */
static char *with_groups(UwTree *tree, const UwWorkspace *workspace, const char *command,
                         const char *for_extra, const char *for_group)
{
    GString *whole = g_string_new(command);
    g_autoptr(GPtrArray) extras = uw_pypi_check_groups(tree, workspace, true);
    g_autoptr(GPtrArray) groups = uw_pypi_check_groups(tree, workspace, false);
    UW_EACH (const char, name, extras)
        g_string_append_printf(whole, " %s %s", for_extra, name);
    UW_EACH (const char, name, for_group != NULL ? groups : NULL)
        g_string_append_printf(whole, " %s %s", for_group, name);
    return g_string_free(whole, false);
}

/* pip and uv can take wheels alone, which runs no code, so only their installs are shared. */
static void write_commands(UwSetup *setup, UwTree *tree, const UwWorkspace *workspace, json_t *job)
{
    const char *installer = uw_pypi_installer(workspace);
    if (strcmp(installer, "pip") == 0) {
        setup->install = g_strdup(DRIVER "download build");
        setup->download = g_strdup(DRIVER "download");
        setup->build = g_strdup(DRIVER "build");
        g_ptr_array_add(setup->update, g_strdup(DRIVER "update download"));
    } else if (strcmp(installer, "uv") == 0) {
        g_autofree char *sync =
            with_groups(tree, workspace, "uv sync --all-packages", "--extra", "--group");
        g_autofree char *wheels =
            g_strconcat(sync, " --frozen --no-install-workspace --no-build", NULL);
        setup->install = g_strconcat(sync, " --locked", NULL);
        setup->download = g_strconcat("rm -rf .venv && ", wheels, NULL);
        setup->build = g_strdup(setup->install);
        json_object_set_new(job, "sync", json_string(wheels));
        g_ptr_array_add(setup->update, g_strdup(DRIVER "update resync"));
    } else {
        setup->install = strcmp(installer, "poetry") == 0
                             ? with_groups(tree, workspace, "poetry install", "--extras", "--with")
                         : strcmp(installer, "pdm") == 0
                             ? g_strdup("pdm install --check")
                             : g_strdup("pipenv install --deploy --dev");
        setup->download = g_strconcat(VENV, setup->install, NULL);
        if (strcmp(installer, "poetry") == 0)
            g_ptr_array_add(setup->update,
                            g_strconcat(DRIVER "update shed && ", setup->install, " --sync", NULL));
        else if (strcmp(installer, "pdm") == 0)
            g_ptr_array_add(
                setup->update,
                g_strdup(DRIVER "update shed && pdm lock --check && pdm sync --clean-unselected"));
    }
}

static void add_file(UwSetup *setup, const char *folder, const char *name, const char *text)
{
    g_autofree char *path = g_strconcat(folder, name, NULL);
    uw_setup_add_file(setup, path, text);
}

/* One that is missing matters only if its file must be written again, and the driver says so. */
static void add_compilers(UwSetup *setup, UwTree *tree, const UwWorkspace *workspace)
{
    g_autoptr(GPtrArray) lists = uw_pypi_lists_of(tree, workspace->root);
    UW_EACH (const char, path, lists) {
        g_autofree char *text = uw_pypi_text_in(tree, ".", path);
        if (uw_pypi_compiler_named(text) != NULL)
            uw_pypi_add_program(setup, uw_pypi_compiler_named(text), NULL);
    }
}

/* Each manager then starts by way of gates.py, which also gets into the processes below it. */
static void lead_to_gates(UwSetup *setup)
{
    uw_setup_name_gates(setup);
    add_file(setup, FOLDER, "hook/sitecustomize.py", uw_embedded("ecosystems/pypi/data/gates.py"));
    for (const char *const *name = UW_STRV("uv", "poetry", "pdm", "pipenv"); *name; name++) {
        const char *real = g_hash_table_lookup(setup->programs, *name);
        if (real == NULL)
            continue;
        g_autofree char *quoted = g_shell_quote(real);
        g_autofree char *script = g_strdup_printf("#!/bin/sh\nexec " UW_SANDBOX_PROGRAMS
                                                  "/python3 -I " FOLDER "gates.py %s %s \"$@\"\n",
                                                  *name, quoted);
        add_file(setup, UW_SANDBOX_PROGRAMS "/", *name, script);
        g_hash_table_remove(setup->programs, *name);
    }
}

static bool set_up(UwSetup *setup, UwTree *tree, const UwWorkspace *workspace,
                   const GPtrArray *registries, GError **error)
{
    const char *installer = uw_pypi_installer(workspace);
    const bool is_pip = strcmp(installer, "pip") == 0;
    if (g_str_has_prefix(uw_path_name(workspace->lockfile ?: workspace->manifest), "pylock."))
        return uw_fail(error, UW_ERROR_UNSUPPORTED, "make this upgrade by hand",
                       "Upwright cannot write %s", workspace->lockfile ?: workspace->manifest);
    if (!uw_pypi_add_python(setup, tree, workspace, registries, error) ||
        (!is_pip && !uw_pypi_add_program(setup, installer, error)) ||
        !uw_pypi_pass_settings(setup, workspace, registries, error))
        return false;
    add_compilers(setup, tree, workspace);
    if (setup->gates->len > 0)
        lead_to_gates(setup);
    g_autofree char *environment = uw_path_join(workspace->root, ".venv");
    g_ptr_array_add(setup->environment,
                    g_strconcat("VIRTUAL_ENV=" UW_SANDBOX_TREE "/", environment, NULL));

    g_autoptr(json_t) job = describe_job(tree, workspace);
    json_t *indexes = json_array();
    UW_EACH (const UwRegistry, registry, registries)
        json_array_append_new(indexes, uw_json_string(registry->url));
    json_object_set_new(job, "indexes", indexes);
    write_commands(setup, tree, workspace, job);
    g_autofree char *text = json_dumps(job, JSON_COMPACT);
    add_file(setup, FOLDER, "job.json", text);
    for (size_t i = 0; i < G_N_ELEMENTS(driver_files); i++) {
        g_autofree char *path = g_strconcat("ecosystems/pypi/data/", driver_files[i], NULL);
        add_file(setup, FOLDER, driver_files[i], uw_embedded(path));
    }
    /* For an `install` command in upwright.yml. */
    for (const char *const *name = UW_STRV("/pip", "/pip3"); *name != NULL; name++)
        add_file(setup, UW_SANDBOX_PROGRAMS, *name,
                 "#!/bin/sh\nexec " UW_SANDBOX_PROGRAMS "/" DRIVER "pip \"$@\"\n");
    return true;
}

static char *resolve(const UwResolving *resolving)
{
    g_autoptr(json_t) job = describe_job(resolving->tree, resolving->workspace);
    json_t *targets = json_object();
    json_t *origins = json_object();
    for (unsigned i = 0; resolving->targets != NULL && i < resolving->targets->len; i++) {
        const UwForce *target = &g_array_index(resolving->targets, UwForce, i);
        json_object_set_new(targets, target->name, uw_json_string(target->to));
        json_object_set_new(origins, target->name, uw_json_string(target->from));
    }
    json_object_update_new(job, json_pack("{so so sI}", "targets", targets, "origins", origins,
                                          "before", (json_int_t)resolving->before));
    g_autofree char *text = json_dumps(job, JSON_COMPACT);
    g_autofree char *quoted = g_shell_quote(text);
    return g_strconcat("exec " DRIVER "lock ", quoted, NULL);
}

static char *rewrite(G_GNUC_UNUSED const UwDependency *dependency, const char *written,
                     const char *to, G_GNUC_UNUSED bool pin)
{
    return uw_pypi_range_raise(written, to);
}

#define MANAGER(program, ...)                                                                   \
    &(const UwManager)                                                                          \
    {                                                                                           \
        .name = (program), .programs = ".venv/bin", .settings = ".python-version",              \
        .unsealed = true, .outage = OUTAGE, .needs_unseal = BEYOND, .too_young = TOO_YOUNG,     \
        .complaint = COMPLAINT, .set_up = set_up, .lockfile = lockfile_path,                    \
        .companions = companions, .resolve = resolve, .holder = uw_pypi_holder,                 \
        .override = uw_pypi_override, .index_path = "/\\+?simple$", .index_pages = "html|json", \
        __VA_ARGS__                                                                             \
    }
#define OUTAGE                                                                               \
    "the index gave no page|too many 5\\d\\d error|HTTP error (5\\d\\d|40[138]|429)|"        \
    "\\b(5\\d\\d Server|(40[138]|429) Client) Error|HTTP status (server error|client error " \
    "\\((40[138]|429))|Read timed out|CERTIFICATE_VERIFY_FAILED|invalid peer certificate|"   \
    "\\(401 Unauthorized\\)|Server error '5\\d\\d|Authorization error"
#define BEYOND "Upwright cannot go on|--no-build|[Bb]uilding source distributions.* disabled"
#define TOO_YOUNG "^error: no version.* is old enough|No matching distribution|ResolutionImpossible"
#define COMPLAINT                                                                              \
    "^ *(?!ERROR: Ignored the|error: subprocess-exited)"                                       \
    "((?:ERROR|error|\\[?\\w*(?:Error|Exception|Failure)\\]?|cause|Caused by): .*|Because .*|" \
    "(?:\\xc3\\x97|\\xe2\\x95\\xb0) .*|.*\\b(?:depends on|requested) .*|- .* requires .*)$"

const UwManagerOps uw_pypi_manager = {
    .managers =
        (const UwManager *const[]){
            MANAGER("pip", .version_command = UW_STRV("python3", "-m", "pip", "--version")),
            MANAGER("pip-compile", .install_hint = "install pip-tools"),
            MANAGER("uv"),
            MANAGER("poetry"),
            MANAGER("pdm"),
            MANAGER("pipenv"),
            NULL,
        },
    .rewrite = rewrite,
};
