#include "ecosystems/npm/inventory.h"

#include "core/base/path.h"
#include "ecosystems/npm/npm.h"
#include "ecosystems/npm/overrides.h"
#include "ecosystems/npm/range.h"
#include "ecosystems/npm/settings.h"
#include "ecosystems/npm/spec.h"

#include <string.h>

/* One install: a top folder with its lockfile, and the projects that it serves. */
typedef struct {
    const UwReading *reading;
    const UwNpmProject *top;
    UwNpmSettings *settings;
    UwNpmOverrides *overrides;
    GHashTable *members; /* package name to UwNpmProject */
    char *floor;         /* the top's, for members that name none */
} Install;

/* One manifest while it is read. */
typedef struct {
    const Install *install;
    const UwNpmProject *project;
    UwWorkspace *workspace;
    const char *folder;  /* relative to the top */
    GHashTable *settled; /* the keys that the lockfile agrees on */
    GPtrArray *doubted;  /* the keys that it does not, borrowed */
} Manifest;

static char *floor_of(const UwNpmProject *project)
{
    const char *range =
        uw_node_text(uw_node_at(uw_npm_file_root(&project->manifest), "engines", "node"));
    return range != NULL ? uw_npm_range_lowest(range) : NULL;
}

/* For the lockfile alone where `project` is NULL. */
static UwWorkspace *add_workspace(const Install *install, const UwNpmProject *project)
{
    const UwNpmProject *top = install->top;
    UwWorkspace *workspace =
        uw_inventory_add_workspace(install->reading->inventory, &uw_ecosystem_npm,
                                   project != NULL ? project->manifest.path : top->lockfile);
    uw_set_string(&workspace->root, top->folder);
    workspace->manager = top->manager;
    workspace->lockfile = g_strdup(top->lockfile);
    workspace->minimum_age = install->settings->minimum_age;
    workspace->lists_transitive = top->lock != NULL;
    workspace->sources = g_ptr_array_ref(install->settings->all);
    if (project != NULL) {
        workspace->name = g_strdup(uw_node_get_text(uw_npm_file_root(&project->manifest), "name"));
        workspace->floor = floor_of(project);
    }
    if (workspace->floor == NULL)
        workspace->floor = g_strdup(install->floor);
    return workspace;
}

static const GPtrArray *overrides_of(const Install *install, const char *key)
{
    return g_hash_table_lookup(install->overrides->by_key, key);
}

/* The range that an override holds every copy of the package to. The caller owns it. */
static char *limit_of(const Install *install, const UwDependency *dependency)
{
    const char *key = dependency->alias != NULL ? dependency->alias : dependency->name;
    const UwNpmOverride *general = g_hash_table_lookup(install->overrides->general, key);
    if (general == NULL)
        return NULL;
    /* One that refers to a dependency or a catalog moves with it, and is no range. */
    g_auto(UwNpmSpec) spec = uw_npm_spec_parse(general->spec.node->text);
    g_autoptr(GArray) range = uw_npm_range_parse(spec.range);
    return range != NULL && strcmp(spec.name != NULL ? spec.name : key, dependency->name) == 0
               ? g_steal_pointer(&spec.range)
               : NULL;
}

static void set_origin(const Install *install, UwDependency *dependency, UwOrigin origin)
{
    dependency->origin = origin;
    if (origin != UW_ORIGIN_REGISTRY)
        return;
    dependency->sources =
        g_ptr_array_ref(uw_npm_settings_sources(install->settings, dependency->name));
    dependency->limit = limit_of(install, dependency);
}

/* Where the range stands in the file. Escapes before it would shift it, and leave it unwritten. */
static UwPlace place_of(const UwNpmWritten *written, const UwNpmSpec *spec)
{
    UwSpan span = written->node->span;
    bool verbatim = span.end - span.start == strlen(written->node->text);
    span.start =
        spec->patched || (spec->offset > 0 && !verbatim) ? span.end : span.start + spec->offset;
    return (UwPlace){g_strdup(written->path), span};
}

static UwDependency *add_declared(const Install *install, const UwWorkspace *workspace,
                                  const char *key, const UwNpmWritten *written,
                                  const UwNpmSpec *spec)
{
    const char *name = spec->name != NULL ? spec->name : key;
    UwDependency *dependency =
        uw_inventory_add_dependency(install->reading->inventory, workspace, name);
    dependency->alias = strcmp(name, key) != 0 ? g_strndup(key, uw_npm_name_length(key)) : NULL;
    dependency->range = g_strdup(spec->range);
    dependency->place = place_of(written, spec);
    dependency->direct = true;
    dependency->follows = spec->patched;
    return dependency;
}

/* As the managers judge it: a dist-tag takes any version, and `*` a pre-release too. */
static bool accepts(const char *range, const char *version)
{
    return *range == '\0' || strcmp(range, "*") == 0 ||
           uw_npm_range_admits(range, version) != UW_RANGE_EXCLUDES;
}

static void claim(UwDependency *dependency, UwNpmLocked *locked)
{
    dependency->version = g_strdup(locked->version);
    locked->declared = true;
}

static UwNpmLocked *find_locked(const Manifest *manifest, const char *key, const char *text,
                                const UwNpmSpec *spec)
{
    const Install *install = manifest->install;
    const UwNpmLock *lock = install->top->lock;
    if (lock == NULL)
        return NULL;
    UwNpmLocked *locked = uw_npm_lock_find(lock, manifest->folder, key, text);
    if (locked == NULL && spec->patched)
        locked = uw_npm_lock_find(lock, manifest->folder, key, spec->range);
    /* Yarn 2 and later record only what a resolution puts in the range's place. */
    const UwNpmOverride *general = g_hash_table_lookup(install->overrides->general, key);
    const UwNpmOverride *override = general ? general : uw_each_at(overrides_of(install, key), 0);
    if (locked == NULL && override != NULL)
        locked = uw_npm_lock_find(lock, manifest->folder, key, override->spec.node->text);
    return locked;
}

/* Every manager but pnpm links a member whose version the range admits. */
static bool names_member(const Install *install, const UwDependency *dependency)
{
    const UwNpmProject *member = g_hash_table_lookup(install->members, dependency->name);
    if (member == NULL || strcmp(install->top->manager, "pnpm") == 0)
        return false;
    const char *version = uw_node_get_text(uw_npm_file_root(&member->manifest), "version");
    return accepts(dependency->range, version != NULL ? version : "");
}

/* Gives a dependency on a range its origin and version. False if the lockfile has none for it. */
static bool settle(const Install *install, UwDependency *dependency, const char *key,
                   UwNpmLocked *locked)
{
    bool overridden = overrides_of(install, key) != NULL;
    if (locked == NULL && names_member(install, dependency)) {
        set_origin(install, dependency, UW_ORIGIN_WORKSPACE);
        return true;
    }
    if (locked != NULL && locked->origin != UW_ORIGIN_REGISTRY) {
        set_origin(install, dependency, locked->origin);
        locked->declared = true;
        return true;
    }
    set_origin(install, dependency, UW_ORIGIN_REGISTRY);
    bool same = locked != NULL && strcmp(locked->name, dependency->name) == 0;
    if (same && (overridden || accepts(dependency->range, locked->version))) {
        claim(dependency, locked);
        return true;
    }
    /* An override may put another package in its place, or drop it. */
    dependency->follows |=
        overridden && (locked != NULL || dependency->limit == NULL) && install->top->lock != NULL;
    return overridden && dependency->follows;
}

static void add_dependency(const Manifest *manifest, const char *section, const char *key,
                           const UwNpmWritten *written)
{
    const Install *install = manifest->install;
    g_auto(UwNpmSpec) spec = uw_npm_spec_parse(written->node->text);
    /* Yarn 1 also takes an alias in the key. */
    const char *aliased = key + uw_npm_name_length(key);
    if (spec.name == NULL && g_str_has_prefix(aliased, "@npm:"))
        spec.name = g_strdup(aliased + strlen("@npm:"));
    UwDependency *dependency = add_declared(install, manifest->workspace, key, written, &spec);
    UwNpmLocked *locked = find_locked(manifest, key, written->node->text, &spec);
    dependency->section = g_intern_static_string(section);
    if (spec.origin != UW_ORIGIN_REGISTRY) {
        set_origin(install, dependency, spec.origin);
        if (locked != NULL && locked->origin != UW_ORIGIN_REGISTRY)
            locked->declared = true;
        return;
    }
    bool peer = strcmp(section, "peerDependencies") == 0;
    bool settled = settle(install, dependency, key, locked);
    dependency->follows |= peer;
    if (settled && !peer)
        g_hash_table_add(manifest->settled, (void *)key);
    /* Nothing installs the development tools of a package that is only linked. */
    if (settled || (manifest->project->linked && strcmp(section, "devDependencies") == 0))
        return;
    if (install->top->lock == NULL)
        dependency->version = uw_npm_range_pin(dependency->range);
    bool may_be_absent = peer || manifest->project->linked || (locked == NULL && *section == 'o');
    if (!may_be_absent)
        g_ptr_array_add(manifest->doubted, (void *)key);
}

/* Its overrides and catalogs are then unknown, and what follows from that is no further gap. */
static bool is_broken(const UwNpmProject *top)
{
    return top->manifest.broken || top->shared.broken;
}

static void read_section(const Manifest *manifest, const char *section)
{
    UwGaps *gaps = manifest->install->reading->gaps;
    const char *path = manifest->project->manifest.path;
    const UwNode *map = uw_node_get(uw_npm_file_root(&manifest->project->manifest), section);
    if (map != NULL && map->kind != UW_NODE_MAP && (map->text != NULL || map->count > 0)) {
        uw_gaps_add(gaps, path, "`%s` is not an object; make it one, of names and ranges", section);
        return;
    }
    g_autoptr(GHashTable) last = uw_node_index(map);
    UW_NODE_EACH (node, map) {
        if (g_hash_table_lookup(last, node->key) != node || g_str_has_prefix(node->key, "//"))
            continue; /* a repeated key, or a comment */
        if (node->kind != UW_NODE_STRING) {
            uw_gaps_add(gaps, path, "the range of `%s` is not a string; make it one", node->key);
            continue;
        }
        UwNpmWritten own = {path, node};
        const UwNpmWritten *written =
            uw_npm_overrides_follow(manifest->install->overrides, node->key, &own);
        if (written != NULL)
            add_dependency(manifest, section, node->key, written);
        else if (!is_broken(manifest->install->top))
            uw_gaps_add(gaps, path, "`%s` refers to `%s`, which has no entry for it; add one",
                        node->key, node->text);
    }
}

static void report_stale(const Manifest *manifest)
{
    const UwNpmProject *top = manifest->install->top;
    const char *first = NULL;
    unsigned count = 0;
    UW_EACH (const char, key, manifest->doubted)
        if (!g_hash_table_contains(manifest->settled, key) && count++ == 0)
            first = key;
    if (count == 0 || top->lock == NULL || is_broken(top))
        return;
    g_autofree char *more = count > 1 ? g_strdup_printf(" and %u more", count - 1) : g_strdup("");
    uw_gaps_add(manifest->install->reading->gaps, top->lockfile,
                "it does not hold what %s asks for `%s`%s; run `%.*s install` and commit it",
                manifest->project->manifest.path, first, more, (int)strcspn(top->manager, "-"),
                top->manager);
}

static UwWorkspace *read_manifest(const Install *install, const UwNpmProject *project)
{
    g_autoptr(GHashTable) settled = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) doubted = g_ptr_array_new();
    const char *folder =
        project == install->top ? "." : uw_path_below(install->top->folder, project->folder);
    Manifest manifest = {install, project, add_workspace(install, project),
                         folder,  settled, doubted};
    guint before = install->reading->inventory->dependencies->len;
    for (const char *const *section = uw_npm_sections; *section != NULL; section++)
        read_section(&manifest, *section);
    report_stale(&manifest);
    if (install->top->lockfile == NULL && install->reading->inventory->dependencies->len == before)
        manifest.workspace->lists_transitive = true;
    return manifest.workspace;
}

static UwNpmLocked *first_accepted(const UwNpmLock *lock, const char *name, const char *range)
{
    const GPtrArray *copies = g_hash_table_lookup(lock->by_name, name);
    UW_EACH (UwNpmLocked, locked, copies)
        if (locked->version != NULL && accepts(range, locked->version))
            return locked;
    return NULL;
}

/* An override is a declaration too, of the locked version that it admits. One that the lockfile has
 * no use for installs nothing. */
static void add_override(const Install *install, const UwWorkspace *workspace,
                         const UwNpmOverride *override)
{
    const char *text = override->spec.node->text;
    if (*text == '$' || strcmp(text, "-") == 0 || g_str_has_prefix(text, "catalog:"))
        return;
    g_auto(UwNpmSpec) spec = uw_npm_spec_parse(text);
    const UwNpmLock *lock = spec.origin == UW_ORIGIN_REGISTRY ? install->top->lock : NULL;
    UwNpmLocked *locked =
        lock != NULL ? first_accepted(lock, spec.name ? spec.name : override->key, spec.range)
                     : NULL;
    if (lock != NULL && locked == NULL)
        return;
    UwDependency *dependency =
        add_declared(install, workspace, override->key, &override->spec, &spec);
    uw_set_string(&dependency->manifest, override->spec.path);
    dependency->section = g_intern_static_string(override->section);
    dependency->follows = true;
    set_origin(install, dependency, spec.origin);
    if (locked != NULL)
        claim(dependency, locked);
    else
        dependency->version = uw_npm_range_pin(spec.range);
}

static void add_transitive(const Install *install, const UwWorkspace *workspace)
{
    UW_EACH (const UwNpmLocked, locked, install->top->lock->packages) {
        if (locked->declared || locked->origin == UW_ORIGIN_WORKSPACE)
            continue;
        UwDependency *dependency =
            uw_inventory_add_dependency(install->reading->inventory, workspace, locked->name);
        uw_set_string(&dependency->manifest, install->top->lockfile);
        dependency->version = g_strdup(locked->version);
        dependency->place = (UwPlace){g_strdup(install->top->lockfile), locked->span};
        set_origin(install, dependency, locked->origin);
    }
}

static void read_install(const UwReading *reading, const UwNpmProject *top, const UwNpmrc *user)
{
    g_autoptr(UwNpmSettings) settings =
        uw_npm_settings_read(reading, top->manager, user, top->folder);
    g_autoptr(UwNpmOverrides) overrides = uw_npm_overrides_read(top);
    g_autoptr(GHashTable) members = g_hash_table_new(g_str_hash, g_str_equal);
    g_autofree char *floor = floor_of(top);
    Install install = {reading, top, settings, overrides, members, floor};
    UW_EACH (UwNpmProject, member, top->members) {
        const char *name = uw_node_get_text(uw_npm_file_root(&member->manifest), "name");
        if (name != NULL && member != top && !member->linked)
            g_hash_table_insert(members, (void *)name, member);
    }
    const UwWorkspace *at_top = NULL;
    if (uw_each_at(top->members, 0) != top && top->lockfile != NULL)
        at_top = add_workspace(&install, NULL);
    UW_EACH (const UwNpmProject, member, top->members) {
        const UwWorkspace *workspace = read_manifest(&install, member);
        at_top = at_top != NULL ? at_top : workspace;
    }
    if (top->top == top)
        UW_EACH (const UwNpmOverride, override, overrides->overrides)
            add_override(&install, at_top, override);
    if (top->lock != NULL)
        add_transitive(&install, at_top);
}

/* A package.json that only marks a folder, as {"type": "module"} does, is no project. */
static bool is_marker(const UwNpmProject *project)
{
    const UwNode *manifest = uw_npm_file_root(&project->manifest);
    for (const char *const *section = uw_npm_sections; *section != NULL; section++)
        if (uw_node_get(manifest, *section) != NULL)
            return false;
    return project->members->len == 1 && manifest != NULL && strcmp(project->folder, ".") != 0 &&
           uw_node_get(manifest, "name") == NULL && uw_node_get(manifest, "scripts") == NULL;
}

void uw_npm_read(const UwReading *reading)
{
    g_autoptr(GPtrArray) projects =
        uw_npm_projects_find(reading->tree, reading->paths, reading->gaps);
    g_autoptr(GHashTable) users =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)uw_npmrc_free);
    UW_EACH (const UwNpmProject, project, projects) {
        if (project->lockfile == NULL && (project->members->len == 0 || is_marker(project)))
            continue;
        UwNpmrc *user = g_hash_table_lookup(users, project->manager);
        if (user == NULL) {
            user = uw_npm_settings_of_user(project->manager, reading->gaps);
            g_hash_table_insert(users, (void *)project->manager, user);
        }
        read_install(reading, project, user);
    }
}
