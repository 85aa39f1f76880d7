#include "ecosystems/pypi/inventory.h"

#include "ecosystems/pypi/floor.h"
#include "ecosystems/pypi/layout.h"
#include "ecosystems/pypi/range.h"
#include "ecosystems/pypi/sources.h"
#include "ecosystems/pypi/user.h"
#include "ecosystems/pypi/version.h"

#include <string.h>

/* One project on its way into the inventory. */
typedef struct {
    UwPypiProject *project;
    const UwPypiProject *whole; /* what it is installed as part of; else the project itself */
    const GPtrArray *locks;
    UwWorkspace *workspace;
    UwPypiSources *sources;
    const char *first_stale; /* of the names that the lockfile disagrees about */
    unsigned stale;
} Listing;

static const GPtrArray *namesakes(const UwPypiProject *project, const char *name)
{
    return g_hash_table_lookup(project->by_name, name);
}

static bool admits(const char *range, const char *version)
{
    return range == NULL || uw_pypi_admits(range, version) != UW_RANGE_EXCLUDES;
}

static void add_with_role(GPtrArray *found, const UwPypiProject *project, const char *name,
                          UwPypiRole role)
{
    UW_EACH (UwPypiEntry, entry, namesakes(project, name))
        if (entry->role == role)
            g_ptr_array_add(found, entry);
}

/* The overrides for a name or, if it has none, its constraints. The caller owns the list. */
static GPtrArray *find_bounds(const Listing *listing, const char *name)
{
    GPtrArray *found = g_ptr_array_new();
    add_with_role(found, listing->whole, name, UW_PYPI_OVERRIDE);
    if (found->len > 0)
        return found;
    add_with_role(found, listing->whole, name, UW_PYPI_CONSTRAINT);
    UW_EACH (const UwPypiProject, file, listing->whole->bounds)
        UW_EACH (UwPypiEntry, entry, file != listing->project ? namesakes(file, name) : NULL)
            g_ptr_array_add(found, entry);
    return found;
}

static void add_limit(UwDependency *dependency, const char *range)
{
    g_autofree char *before = dependency->limit;
    dependency->limit = before != NULL ? g_strconcat(before, ",", range, NULL) : g_strdup(range);
}

/* Markers are not evaluated, and their ranges may contradict each other. So only one such range
 * counts: the first that fits the version in use. */
static void apply_bounds(UwDependency *dependency, const GPtrArray *bounds)
{
    bool chosen = false;
    UW_EACH (const UwPypiEntry, bound, bounds) {
        if (bound->range == NULL ||
            (bound->conditional && (chosen || !admits(bound->range, dependency->version))))
            continue;
        chosen = chosen || bound->conditional;
        add_limit(dependency, bound->range);
    }
}

static void apply_exclusions(UwDependency *dependency)
{
    g_autoptr(GPtrArray) versions = uw_pypi_exclusions(dependency->range ? dependency->range : "");
    UW_EACH (const char, version, versions) {
        if (g_str_has_suffix(version, "*")) {
            g_autofree char *range = g_strconcat("!=", version, NULL);
            add_limit(dependency, range);
            continue;
        }
        if (dependency->excluded == NULL)
            dependency->excluded = uw_strings_new();
        g_ptr_array_add(dependency->excluded, g_strdup(version));
    }
}

/* What the manifests say, apart from a requirement itself, about where a name comes from. */
static const UwPypiEntry *find_redirect(const Listing *listing, const char *name)
{
    const UwPypiEntry *redirect = g_hash_table_lookup(listing->project->redirects, name);
    if (redirect == NULL)
        redirect = g_hash_table_lookup(listing->whole->redirects, name);
    UW_EACH (const UwPypiEntry, claim, redirect == NULL ? listing->whole->claims : NULL)
        if (g_pattern_match_simple(claim->name, name))
            return claim;
    return redirect;
}

/* `pin` is the entry that gives the version and the origin, and may be `entry` itself. */
static UwDependency *add_dependency(const Listing *listing, const UwPypiEntry *entry,
                                    const UwPypiEntry *pin)
{
    UwDependency *dependency = uw_inventory_add_dependency(
        listing->project->reader->reading->inventory, listing->workspace, entry->name);
    uw_set_string(&dependency->manifest, entry->path);
    dependency->place = (UwPlace){g_strdup(entry->path), entry->span};
    dependency->section = entry->section != NULL ? g_intern_string(entry->section) : NULL;
    dependency->origin = pin->origin;
    if (dependency->origin != UW_ORIGIN_REGISTRY)
        return dependency;
    dependency->version = g_strdup(pin->version);
    const UwPypiProject *resolution = listing->project->resolution;
    UW_EACH (UwPypiEntry, resolved, resolution ? namesakes(resolution, entry->name) : NULL) {
        if (dependency->version == NULL && admits(entry->range, resolved->version))
            dependency->version = g_strdup(resolved->version);
        resolved->listed |= dependency->version != NULL &&
                            uw_pypi_compare(dependency->version, resolved->version) == 0;
    }
    const UwPypiEntry *redirect = find_redirect(listing, entry->name);
    const char *declared = entry->role != UW_PYPI_LOCKED ? entry->index : NULL;
    dependency->sources = g_ptr_array_ref(uw_pypi_sources_for(
        listing->sources, declared == NULL && redirect ? redirect->index : declared, pin->index));
    dependency->floor = uw_pypi_floor_within(listing->workspace->floor, entry->pythons);
    return dependency;
}

/* A lockfile may hold a version for each range of Pythons. The oldest goes with the floor, but
 * requirements with markers each get one of their own. */
static bool is_better_match(const UwPypiEntry *entry, const UwPypiEntry *locked,
                            const UwPypiEntry *best)
{
    if (best == NULL)
        return true;
    if (entry->conditional && locked->listed != best->listed)
        return best->listed;
    return uw_pypi_compare(locked->version, best->version) < 0;
}

static UwPypiEntry *find_locked(const Listing *listing, const UwPypiEntry *entry, const char *range)
{
    UwPypiEntry *best = NULL;
    UW_EACH (const UwPypiProject, lock, listing->locks) {
        UW_EACH (UwPypiEntry, locked, namesakes(lock, entry->name))
            if (admits(range, locked->version) && is_better_match(entry, locked, best))
                best = locked;
        if (best != NULL)
            break;
    }
    return best;
}

/* Whether the lockfile in use ought to hold a version that the requirement admits. Some managers
 * lock only for one platform or for some groups, and some never lock the installers. */
static bool must_be_locked(const Listing *listing, const UwPypiEntry *entry)
{
    const UwPypiProject *lock = uw_each_at(listing->locks, 0);
    if (lock == NULL || entry->conditional)
        return false;
    bool is_main = strcmp(entry->section, "dependencies") == 0;
    bool locks_all = !lock->compiled_from_project &&
                     strcmp(entry->path, listing->project->manifest) == 0 &&
                     g_strv_contains(UW_STRV("uv", "poetry", "pipenv"), lock->manager);
    if (namesakes(lock, entry->name) != NULL)
        return is_main || locks_all || strcmp(lock->manager, "pdm") == 0;
    return lock->is_complete && (is_main || locks_all) &&
           !g_strv_contains(UW_STRV("pip", "setuptools", "wheel", "distribute"), entry->name);
}

static const UwPypiEntry *first_pin(const UwPypiEntry *entry, const GPtrArray *others)
{
    UW_EACH (const UwPypiEntry, other, others)
        if (other->version != NULL &&
            (other->role == UW_PYPI_OVERRIDE || admits(entry->range, other->version)))
            return other;
    return NULL;
}

/* Without a lockfile, a constraint or another file of the same install may pin it. */
static const UwPypiEntry *find_pin(const Listing *listing, const UwPypiEntry *entry,
                                   const GPtrArray *bounds)
{
    const UwPypiEntry *pin = first_pin(entry, bounds);
    if (pin != NULL || entry->version != NULL || listing->whole->parts->len == 0)
        return pin != NULL ? pin : entry;
    pin = first_pin(entry, namesakes(listing->whole, entry->name));
    UW_EACH (const UwPypiProject, part, listing->whole->parts)
        if (pin == NULL)
            pin = first_pin(entry, namesakes(part, entry->name));
    return pin != NULL ? pin : entry;
}

/* Where a requirement comes from, if its manifests say that that is no index. */
static UwOrigin declared_origin(const Listing *listing, const UwPypiEntry *entry)
{
    const UwPypiEntry *redirect = find_redirect(listing, entry->name);
    if (entry->origin != UW_ORIGIN_REGISTRY)
        return entry->origin;
    if (g_strcmp0(entry->name, listing->project->name) == 0)
        return UW_ORIGIN_WORKSPACE; /* one extra that brings in another */
    return redirect != NULL ? redirect->origin : UW_ORIGIN_REGISTRY;
}

static void mark_local_copies(const Listing *listing, const char *name)
{
    UW_EACH (const UwPypiProject, lock, name != NULL ? listing->locks : NULL)
        UW_EACH (UwPypiEntry, locked, namesakes(lock, name))
            locked->listed |= locked->origin != UW_ORIGIN_REGISTRY;
}

static void list_required(Listing *listing, const UwPypiEntry *entry)
{
    const UwPypiEntry local = {.origin = declared_origin(listing, entry)};
    if (local.origin != UW_ORIGIN_REGISTRY) {
        mark_local_copies(listing, entry->name);
        add_dependency(listing, entry, &local)->direct = true;
        return;
    }
    g_autoptr(GPtrArray) bounds = find_bounds(listing, entry->name);
    const UwPypiEntry *first = uw_each_at(bounds, 0);
    bool overridden = first != NULL && first->role == UW_PYPI_OVERRIDE;
    UwPypiEntry *locked = find_locked(listing, entry, overridden ? NULL : entry->range);
    if (locked != NULL)
        locked->listed = true;
    else if (must_be_locked(listing, entry) && listing->stale++ == 0)
        listing->first_stale = entry->name;
    const UwPypiEntry *pin = locked != NULL ? locked : find_pin(listing, entry, bounds);
    if (overridden && first->origin != UW_ORIGIN_REGISTRY)
        pin = first;
    UwDependency *dependency = add_dependency(listing, entry, pin);
    dependency->direct = true;
    dependency->range = g_strdup(entry->range);
    apply_bounds(dependency, bounds);
    apply_exclusions(dependency);
    UW_EACH (UwPypiEntry, bound, bounds)
        bound->listed |= bound == pin && bound->role != UW_PYPI_REQUIRED;
}

static void list_transitive(const Listing *listing, const UwPypiEntry *entry)
{
    UwDependency *dependency = add_dependency(listing, entry, entry);
    UwSpan *span = &dependency->place.span;
    if (entry->range != NULL && entry->version != NULL &&
        span->end - span->start == strlen(entry->range) &&
        g_str_has_suffix(entry->range, entry->version))
        span->start = span->end - strlen(entry->version); /* without the `==` */
    g_autoptr(GPtrArray) bounds = find_bounds(listing, entry->name);
    g_ptr_array_remove(bounds, (void *)entry);
    apply_bounds(dependency, bounds);
}

static void list_declared(Listing *listing)
{
    UwPypiProject *project = listing->project;
    mark_local_copies(listing, project->name);
    UW_EACH (const UwPypiEntry, entry, project->entries)
        if (entry->role == UW_PYPI_REQUIRED)
            list_required(listing, entry);
    if (listing->stale == 0)
        return;
    g_autofree char *more = g_strdup_printf(" and %u more", listing->stale - 1);
    uw_gaps_add(project->reader->reading->gaps, listing->workspace->lockfile,
                "it does not hold what %s asks for `%s`%s; lock the project again and commit that",
                project->manifest, listing->first_stale, listing->stale > 1 ? more : "");
}

/* What is pinned although no manifest requires it. */
static void list_undeclared(const Listing *listing)
{
    const UwPypiProject *project = listing->project;
    UW_EACH (const UwPypiProject, lock, project->locks)
        UW_EACH (const UwPypiEntry, entry, lock->entries)
            if (!entry->listed)
                list_transitive(listing, entry);
    UW_EACH (const UwPypiEntry, entry, project->entries) {
        bool pins = entry->role != UW_PYPI_REQUIRED && entry->version && listing->locks->len == 0;
        if (!entry->listed && (entry->role == UW_PYPI_LOCKED || pins))
            list_transitive(listing, entry);
    }
}

/* What only pip's resolution names. The first workspace of the folder lists it. */
static void list_resolved(const Listing *listing)
{
    const UwPypiProject *resolution = listing->project->resolution;
    UW_EACH (const UwPypiEntry, entry, resolution != NULL ? resolution->entries : NULL)
        if (!entry->listed)
            list_transitive(listing, entry);
}

/* A file of constraints installs nothing. But where no file names it, it is given on the command
 * line, and its pins are all that says which versions are used. */
static void recast_constraints(UwPypiProject *project)
{
    UW_EACH (UwPypiEntry, entry, project->only_constrains ? project->entries : NULL) {
        entry->section = "constraints";
        if (project->is_bound || entry->version == NULL)
            entry->role = UW_PYPI_CONSTRAINT;
    }
}

static Listing *listing_new(UwPypiProject *project)
{
    const UwPypiProject *whole = project->top != NULL ? project->top : project;
    const GPtrArray *locks = project->locks->len > 0 ? project->locks : whole->locks;
    const UwPypiProject *lock = uw_each_at(locks, 0);
    UwPypiSources *sources = uw_pypi_sources_new(project);
    UwWorkspace *workspace = uw_inventory_add_workspace(project->reader->reading->inventory,
                                                        &uw_ecosystem_pypi, project->manifest);
    uw_set_string(&workspace->path, project->root);
    uw_set_string(&workspace->root, whole->members->len > 0 ? whole->root : project->root);
    workspace->name = g_strdup(project->name);
    workspace->manager = project->manager;
    workspace->lockfile = g_strdup(lock != NULL ? lock->manifest : NULL);
    workspace->floor = g_strdup(project->floor);
    workspace->minimum_age = uw_pypi_sources_minimum_age(sources);
    workspace->lists_transitive = lock != NULL || project->resolution != NULL ||
                                  project->is_complete || project->only_constrains ||
                                  project->entries->len == 0;
    workspace->sources = g_ptr_array_ref(uw_pypi_sources_all(sources));
    return g_memdup2(&(Listing){project, whole, locks, workspace, sources}, sizeof(Listing));
}

static void free_listing(void *data)
{
    uw_pypi_sources_free(((Listing *)data)->sources);
    g_free(data);
}

UwPypiReader uw_pypi_reader_start(const UwReading *reading)
{
    return (UwPypiReader){
        reading,
        g_string_chunk_new(16 * UW_KIB),
        g_ptr_array_new_with_free_func((GDestroyNotify)uw_pypi_project_free),
        g_ptr_array_new(),
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)uw_pypi_user_free),
    };
}

void uw_pypi_reader_clear(UwPypiReader *reader)
{
    g_hash_table_unref(reader->users);
    g_ptr_array_unref(reader->list_paths);
    g_ptr_array_unref(reader->projects);
    g_string_chunk_free(reader->strings);
}

void uw_pypi_read(const UwReading *reading)
{
    g_auto(UwPypiReader) reader = uw_pypi_reader_start(reading);
    g_autoptr(GPtrArray) projects = uw_pypi_find_projects(&reader);
    g_autoptr(GPtrArray) listings = g_ptr_array_new_with_free_func(free_listing);
    UW_EACH (UwPypiProject, project, projects) {
        recast_constraints(project);
        g_ptr_array_add(listings, listing_new(project));
    }
    UW_EACH (Listing, listing, listings)
        list_declared(listing);
    UW_EACH (const Listing, listing, listings)
        list_undeclared(listing);
    UW_EACH (const Listing, listing, listings)
        list_resolved(listing);
}
