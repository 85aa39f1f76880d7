#include "core/inventory.h"

static void free_source(void *data)
{
    UwSource *source = data;
    g_free(source->url);
    g_free(source->authorization);
    g_free(source->ca_file);
    g_free(source);
}

GPtrArray *uw_sources_new(void)
{
    return g_ptr_array_new_with_free_func(free_source);
}

UwSource *uw_sources_add(GPtrArray *sources, UwSourceKind kind, const char *url)
{
    UwSource *source = g_new(UwSource, 1);
    *source = (UwSource){.kind = kind, .url = g_strdup(url)};
    g_ptr_array_add(sources, source);
    return source;
}

static void free_workspace(void *data)
{
    UwWorkspace *workspace = data;
    g_free(workspace->manifest);
    g_free(workspace->path);
    g_free(workspace->root);
    g_free(workspace->name);
    g_free(workspace->lockfile);
    g_free(workspace->floor);
    g_clear_pointer(&workspace->sources, g_ptr_array_unref);
    g_free(workspace);
}

static void free_dependency(void *data)
{
    UwDependency *dependency = data;
    g_free(dependency->name);
    g_free(dependency->alias);
    g_free(dependency->version);
    g_free(dependency->range);
    g_free(dependency->manifest);
    g_free(dependency->place.path);
    g_free(dependency->limit);
    g_free(dependency->train);
    g_free(dependency->floor);
    g_clear_pointer(&dependency->excluded, g_ptr_array_unref);
    g_clear_pointer(&dependency->sources, g_ptr_array_unref);
    g_free(dependency);
}

UwInventory *uw_inventory_new(void)
{
    UwInventory *inventory = g_new(UwInventory, 1);
    inventory->workspaces = g_ptr_array_new_with_free_func(free_workspace);
    inventory->dependencies = g_ptr_array_new_with_free_func(free_dependency);
    return inventory;
}

UwWorkspace *uw_inventory_add_workspace(UwInventory *inventory, const UwEcosystem *ecosystem,
                                        const char *manifest)
{
    UwWorkspace *workspace = g_new(UwWorkspace, 1);
    *workspace = (UwWorkspace){
        .ecosystem = ecosystem,
        .manifest = g_strdup(manifest),
        .path = g_path_get_dirname(manifest),
        .root = g_path_get_dirname(manifest),
    };
    g_ptr_array_add(inventory->workspaces, workspace);
    return workspace;
}

UwDependency *uw_inventory_add_dependency(UwInventory *inventory, const UwWorkspace *workspace,
                                          const char *name)
{
    UwDependency *dependency = g_new(UwDependency, 1);
    *dependency = (UwDependency){
        .workspace = workspace,
        .name = g_strdup(name),
        .manifest = g_strdup(workspace->manifest),
    };
    g_ptr_array_add(inventory->dependencies, dependency);
    return dependency;
}

void uw_inventory_take(UwInventory *inventory, UwInventory *other)
{
    g_ptr_array_extend_and_steal(inventory->workspaces, g_ptr_array_ref(other->workspaces));
    g_ptr_array_extend_and_steal(inventory->dependencies, g_ptr_array_ref(other->dependencies));
}

void uw_inventory_free(UwInventory *inventory)
{
    g_ptr_array_unref(inventory->dependencies);
    g_ptr_array_unref(inventory->workspaces);
    g_free(inventory);
}

const char *uw_origin_name(UwOrigin origin)
{
    static const char *const names[] = {"registry", "path", "git", "workspace", "url"};
    return names[origin];
}

void uw_set_string(char **field, const char *value)
{
    char *copy = g_strdup(value);
    g_free(*field);
    *field = copy;
}
