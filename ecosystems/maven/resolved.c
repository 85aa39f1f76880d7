#include "ecosystems/maven/resolved.h"

#include "core/base/path.h"
#include "ecosystems/maven/version.h"

#include <string.h>

/* All that shares one root. */
typedef struct {
    UwMavenReader *reader;
    UwWorkspace *top;
    GPtrArray *workspaces, *dependencies;
} Build;

static void free_resolved(void *data)
{
    UwMavenResolved *resolved = data;
    g_free(resolved->name);
    g_free(resolved->version);
    g_free(resolved->parent);
    g_free(resolved->parent_version);
    g_free(resolved->folder);
    g_free(resolved);
}

static bool split_id(const char *id, char **name, char **version)
{
    const char *colon = strrchr(id, ':');
    if (colon == NULL)
        return false;
    *name = g_strndup(id, colon - id);
    *version = g_strdup(colon + 1);
    return uw_maven_is_name(*name) && uw_maven_version_is_valid(*version);
}

GPtrArray *uw_maven_resolved_parse(GBytes *text)
{
    g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func(free_resolved);
    g_autofree char *copy = uw_text_dup(text);
    char *rest = strstr(copy, UW_MAVEN_BASELINE);
    if (rest != NULL)
        *rest = '\0';
    for (char *line = strtok_r(copy, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
        g_auto(GStrv) fields = g_strsplit(line, " ", 3);
        UwMavenResolved *one = g_new0(UwMavenResolved, 1);
        g_ptr_array_add(all, one);
        if (g_strv_length(fields) != 3 || !split_id(fields[0], &one->name, &one->version) ||
            (strcmp(fields[1], "-") != 0 &&
             !split_id(fields[1], &one->parent, &one->parent_version)))
            return NULL;
        one->folder = g_strdup(fields[2]);
    }
    return g_steal_pointer(&all);
}

static void add_sources(const Build *build, GPtrArray *all, GHashTable *seen,
                        const GPtrArray *sources)
{
    UW_EACH (const UwSource, source, sources) {
        if (!g_hash_table_add(seen, (void *)uw_maven_keep(build->reader, source->url ?: "")))
            continue;
        UwSource *copy = uw_sources_add(all, source->kind, source->url);
        copy->authorization = g_strdup(source->authorization);
        copy->is_public = source->is_public;
    }
}

static void pool_sources(const Build *build)
{
    GPtrArray *all = uw_sources_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    UW_EACH (const UwWorkspace, workspace, build->workspaces)
        add_sources(build, all, seen, workspace->sources);
    UW_EACH (const UwDependency, dependency, build->dependencies)
        add_sources(build, all, seen, dependency->sources);
    g_ptr_array_unref(build->top->sources);
    build->top->sources = all;
}

static const char *key_of(const Build *build, const char *name, const char *rest)
{
    return uw_maven_name(build->reader, name, rest);
}

/* A range gets the version that its module took, or else, as in a parent, that any module took. */
static void settle_ranges(const Build *build, const GPtrArray *resolved)
{
    GHashTable *taken = uw_maven_table(build->reader);
    UW_EACH (UwMavenResolved, one, resolved) {
        g_autofree char *folder = uw_path_join(build->top->root, one->folder);
        g_hash_table_insert(taken, (void *)key_of(build, one->name, folder ?: ""), one->version);
        g_hash_table_insert(taken, one->name, one->version);
    }
    UW_EACH (UwDependency, each, build->dependencies) {
        const char *version =
            g_hash_table_lookup(taken, key_of(build, each->name, each->workspace->path))
                ?: g_hash_table_lookup(taken, each->name);
        if (each->version == NULL && each->origin == UW_ORIGIN_REGISTRY && version != NULL &&
            (each->range == NULL || uw_maven_range_admits(each->range, version) == UW_RANGE_ADMITS))
            each->version = g_strdup(version);
    }
}

/* Where the build takes another version than it declares, both are listed. */
static void list_resolved(const Build *build, const char *path)
{
    UwMavenReader *reader = build->reader;
    GBytes *text = uw_maven_read_file(reader, path);
    GPtrArray *resolved =
        text ? uw_maven_own(reader, uw_maven_resolved_parse(text), g_ptr_array_unref) : NULL;
    if (resolved == NULL) {
        uw_gaps_add(reader->reading->gaps, build->top->manifest,
                    "%s listed a package without a usable name and version", build->top->manager);
        return;
    }
    settle_ranges(build, resolved);
    GHashTable *listed = uw_maven_table(reader);
    UW_EACH (const UwDependency, each, build->dependencies)
        if (each->version != NULL)
            g_hash_table_add(listed, (void *)key_of(build, each->name, each->version));
    UW_EACH (const UwMavenResolved, one, resolved) {
        if (!g_hash_table_add(listed, (void *)key_of(build, one->name, one->version)))
            continue;
        UwDependency *added =
            uw_inventory_add_dependency(reader->reading->inventory, build->top, one->name);
        uw_set_string(&added->manifest, path);
        added->version = g_strdup(one->version);
        added->sources = g_ptr_array_ref(build->top->sources);
    }
    UW_EACH (UwWorkspace, workspace, build->workspaces) {
        if (strcmp(workspace->manager, build->top->manager) != 0) {
            uw_gaps_add(reader->reading->gaps, workspace->manifest,
                        "it shares its folder with %s, and only that build is resolved and checked",
                        build->top->manifest);
            continue;
        }
        workspace->lists_transitive = true;
        workspace->lockfile = workspace->lockfile ?: g_strdup(path);
    }
}

void uw_maven_finish_builds(UwMavenReader *reader)
{
    const UwInventory *inventory = reader->reading->inventory;
    GHashTable *workspaces = uw_maven_table(reader), *dependencies = uw_maven_table(reader);
    UW_EACH (UwWorkspace, workspace, inventory->workspaces)
        uw_maven_file_under(reader, workspaces, workspace->root, workspace);
    UW_EACH (UwDependency, dependency, inventory->dependencies)
        uw_maven_file_under(reader, dependencies, dependency->workspace->root, dependency);
    GHashTable *finished = uw_maven_table(reader);
    UW_EACH (UwWorkspace, top, inventory->workspaces) {
        if (strcmp(top->path, top->root) != 0 || !g_hash_table_add(finished, top->root))
            continue;
        const Build build = {reader, top, g_hash_table_lookup(workspaces, top->root),
                             g_hash_table_lookup(dependencies, top->root)};
        pool_sources(&build);
        const char *path = uw_maven_take(reader, uw_path_join(top->root, UW_MAVEN_RESOLVED));
        if (uw_tree_has(reader->reading->tree, path))
            list_resolved(&build, path);
    }
}
