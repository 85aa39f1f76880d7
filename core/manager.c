#include "core/manager.h"

#include "core/base/files.h"

#include <string.h>

#define CA_LIMIT (16 * UW_MIB)

const UwManager *uw_manager_for(const UwWorkspace *workspace, GError **error)
{
    const UwManagerOps *ops = workspace->ecosystem->manager;
    for (size_t i = 0; ops != NULL && ops->managers[i] != NULL; i++)
        if (g_strcmp0(ops->managers[i]->name, workspace->manager) == 0)
            return ops->managers[i];
    return uw_fail_null(error, UW_ERROR_UNSUPPORTED,
                        "make this upgrade by hand; `upwright scan` still covers the project",
                        "%s is managed by %s, which Upwright cannot run", workspace->manifest,
                        workspace->manager ?: workspace->ecosystem->name);
}

static void free_tool(void *data)
{
    UwTool *tool = data;
    g_free(tool->name);
    g_free(tool->version);
    g_free(tool);
}

static GHashTable *new_files(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_bytes_unref);
}

UwSetup *uw_setup_new(void)
{
    UwSetup *setup = g_new(UwSetup, 1);
    *setup = (UwSetup){
        .tools = g_ptr_array_new_with_free_func(free_tool),
        .toolchain = uw_strings_new(),
        .programs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
        .environment = uw_strings_new(),
        .files = new_files(),
        .sealed_files = new_files(),
        .hosts = uw_strings_new(),
        .gates = uw_gates_new(),
        .notes = uw_strings_new(),
        .update = uw_strings_new(),
    };
    return setup;
}

void uw_setup_add_tool(UwSetup *setup, const char *name, const char *version)
{
    const UwTool tool = {g_strdup(name), g_strdup(version)};
    g_ptr_array_add(setup->tools, g_memdup2(&tool, sizeof tool));
}

void uw_setup_add_file(UwSetup *setup, const char *path, const char *text)
{
    g_hash_table_insert(setup->files, g_strdup(path), uw_text_bytes(text));
    g_hash_table_insert(setup->sealed_files, g_strdup(path), uw_text_bytes(text));
}

void uw_setup_use_proxy_variables(UwSetup *setup)
{
    const char *secure = g_getenv("https_proxy") ?: g_getenv("HTTPS_PROXY");
    uw_set_string(&setup->upstream, secure ?: g_getenv("http_proxy") ?: g_getenv("HTTP_PROXY"));
    uw_set_string(&setup->no_upstream, g_getenv("no_proxy") ?: g_getenv("NO_PROXY"));
}

void uw_setup_name_gates(UwSetup *setup)
{
    GString *variable = g_string_new("UPWRIGHT_GATES=");
    UW_EACH (const UwGate, gate, setup->gates)
        g_string_append_printf(variable, "%s %s ", gate->origin, gate->address);
    g_ptr_array_add(setup->environment, g_string_free(variable, false));
}

bool uw_certificates_append(GString *all, const char *path, GError **error)
{
    if (path == NULL || *path == '\0')
        return true;
    g_autofree char *whole = g_str_has_prefix(path, "~/")
                                 ? g_build_filename(g_get_home_dir(), path + 2, NULL)
                                 : g_strdup(path);
    g_autoptr(GBytes) bytes = uw_file_read(whole, CA_LIMIT, error);
    if (bytes == NULL)
        return false;
    g_autofree char *text = uw_text_dup(bytes);
    const char *last = "-----END CERTIFICATE-----";
    const char *end = text;
    for (const char *start; (start = strstr(end, "-----BEGIN CERTIFICATE-----")) != NULL &&
                            (end = strstr(start, last)) != NULL;)
        g_string_append_printf(all, "%.*s%s\n", (int)(end - start), start, last);
    return true;
}

void uw_setup_free(UwSetup *setup)
{
    g_ptr_array_unref(setup->tools);
    g_ptr_array_unref(setup->toolchain);
    g_hash_table_unref(setup->programs);
    g_ptr_array_unref(setup->environment);
    g_hash_table_unref(setup->files);
    g_hash_table_unref(setup->sealed_files);
    g_free(setup->upstream);
    g_free(setup->no_upstream);
    g_ptr_array_unref(setup->hosts);
    g_ptr_array_unref(setup->gates);
    g_ptr_array_unref(setup->notes);
    g_free(setup->unsealed_because);
    g_free(setup->install);
    g_free(setup->download);
    g_ptr_array_unref(setup->update);
    g_free(setup->build);
    g_free(setup->prepare);
    g_free(setup);
}
