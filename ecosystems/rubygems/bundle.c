#include "ecosystems/rubygems/bundle.h"

#include "core/base/clock.h"
#include "core/base/path.h"
#include "ecosystems/rubygems/trains.h"
#include "ecosystems/rubygems/version.h"

#include <string.h>

#define RELOCK "run `bundle install` and commit the lockfile"

extern const UwEcosystem uw_ecosystem_rubygems;

/* The tables borrow from the bundle, but for the lists of sources. */
typedef struct {
    const UwBundle *bundle;
    const UwReading *reading;
    UwWorkspace *workspace;
    bool lock_is_whole;
    GHashTable *lists;     /* a UwGemSource or UwRubyValue to its list of UwSource */
    GPtrArray *general;    /* UwSource; NULL if a general source is unknown */
    GHashTable *needs;     /* name to UwGemNeed: what the lockfile says was asked for */
    GHashTable *readable;  /* the names that have a readable declaration */
    GHashTable *redirects; /* name to the declaration that gives it a source of its own */
    GHashTable *listed;    /* the UwLockedGem that are in the inventory */
    GHashTable *declared;  /* names */
} Join;

/* Sources. */

/* Bundler once took a symbol for the default registry. */
static const char *url_of(const UwRubyValue *source)
{
    return g_strv_contains(UW_STRV("rubygems", "gemcutter", "rubyforge"), source->text)
               ? NULL
               : source->text;
}

static GPtrArray *general_sources(const UwBundle *bundle)
{
    g_autoptr(GPtrArray) sources = uw_sources_new();
    UW_EACH (const UwRubyValue, source, bundle->gemfile->sources) {
        if (source->kind != UW_RUBY_TEXT)
            return NULL;
        uw_bundler_add_source(bundle->settings, sources, url_of(source));
    }
    if (sources->len == 0 && bundle->lock != NULL)
        return NULL;
    if (sources->len == 0)
        uw_bundler_add_source(bundle->settings, sources, NULL);
    return g_steal_pointer(&sources);
}

/* Made once for each `key`. Borrowed. */
static GPtrArray *sources_for(Join *join, const void *key, const char *const *urls, size_t count)
{
    GPtrArray *sources = g_hash_table_lookup(join->lists, key);
    if (sources != NULL)
        return sources;
    sources = uw_sources_new();
    for (size_t i = 0; i < count; i++)
        uw_bundler_add_source(join->bundle->settings, sources, urls[i]);
    g_hash_table_insert(join->lists, (void *)key, sources);
    return sources;
}

static GPtrArray *locked_sources(Join *join, const UwGemSource *source)
{
    if (source->remotes->len == 0 && join->general != NULL)
        return join->general;
    return sources_for(join, source, (const char *const *)source->remotes->pdata,
                       source->remotes->len);
}

/* The Gemfile has the last word, since Bundler locks again when the two differ. Where neither says,
 * the list is empty: a name that may be private goes to no guessed registry. */
static GPtrArray *declared_sources(Join *join, const UwRubyValue *source, const UwLockedGem *locked)
{
    if (source != NULL && source->kind == UW_RUBY_TEXT)
        return sources_for(join, source, (const char *[]){url_of(source)}, 1);
    if (source == NULL && join->general != NULL)
        return join->general;
    if (locked != NULL && locked->source->origin == UW_ORIGIN_REGISTRY)
        return locked_sources(join, locked->source);
    if (source == NULL && join->bundle->gemfile->sources->len == 0)
        return sources_for(join, join, (const char *[]){NULL}, 1);
    return sources_for(join, &uw_ruby_unknown, NULL, 0);
}

static void add_workspace_sources(Join *join, const GPtrArray *sources, GHashTable *seen)
{
    UW_EACH (const UwSource, source, sources) {
        if (!g_hash_table_add(seen, source->url != NULL ? source->url : ""))
            continue;
        UwSource *copy = uw_sources_add(join->workspace->sources, source->kind, source->url);
        copy->authorization = g_strdup(source->authorization);
        copy->ca_file = g_strdup(source->ca_file);
    }
}

/* Dependencies. */

static UwDependency *add(Join *join, const char *name, UwOrigin origin, const UwLockedGem *locked)
{
    UwDependency *dependency =
        uw_inventory_add_dependency(join->reading->inventory, join->workspace, name);
    dependency->origin = origin;
    if (locked != NULL) {
        dependency->version = g_strdup(locked->version);
        g_hash_table_add(join->listed, (void *)locked);
    }
    return dependency;
}

static UwOrigin origin_of(const Join *join, const UwGemDeclaration *declaration,
                          const UwGemDeclaration *redirect, const UwLockedGem *locked)
{
    const UwBundle *bundle = join->bundle;
    if (declaration->origin != UW_ORIGIN_REGISTRY)
        return declaration->origin;
    if (redirect != NULL && (redirect->origin != UW_ORIGIN_REGISTRY || locked == NULL))
        return redirect->origin;
    /* A repository or a folder may hold more gems than the one that brought it in. */
    if (locked != NULL)
        return locked->source->origin;
    if (uw_strings_has(bundle->gemfile->own_names, declaration->name) ||
        (bundle->neighbours != NULL &&
         g_hash_table_contains(bundle->neighbours, declaration->name)))
        return UW_ORIGIN_WORKSPACE;
    return UW_ORIGIN_REGISTRY;
}

static bool agrees(const UwGemDeclaration *declaration, UwOrigin origin, const UwLockedGem *locked)
{
    if (origin != UW_ORIGIN_REGISTRY)
        return locked->source->origin != UW_ORIGIN_REGISTRY;
    return declaration->range == NULL ||
           uw_gem_versioning.admits(declaration->range, locked->version) != UW_RANGE_EXCLUDES;
}

static void report_problems(Join *join, const UwGemDeclaration *declaration,
                            const UwDependency *dependency, const UwLockedGem *locked)
{
    UwGaps *gaps = join->reading->gaps;
    const char *name = declaration->name;
    const char *lockfile = join->bundle->lockfile;
    bool must_be_locked = join->lock_is_whole && !declaration->optional;
    if (must_be_locked && locked != NULL && !agrees(declaration, dependency->origin, locked))
        uw_gaps_add(gaps, lockfile, "it locks %s %s, which line %u of %s rules out; " RELOCK, name,
                    locked->version, declaration->line, declaration->file);
    else if (must_be_locked && locked == NULL && !g_hash_table_contains(join->needs, name) &&
             strcmp(name, "bundler") != 0)
        uw_gaps_add(gaps, lockfile, "it lacks %s, which %s declares; " RELOCK, name,
                    declaration->file);
    if (dependency->origin != UW_ORIGIN_REGISTRY)
        return;
    if (declaration->unreadable && locked == NULL)
        uw_gaps_add(gaps, declaration->file,
                    "line %u: what it asks of %s is known only by running it; write the "
                    "requirement out, or commit a lockfile",
                    declaration->line, name);
    else if (declaration->range != NULL && dependency->range == NULL)
        uw_gaps_add(gaps, declaration->file,
                    "line %u: `%s` is not a requirement; write one such as \"~> 1.2\" for %s",
                    declaration->line, declaration->range, name);
    else if (dependency->sources->len == 0)
        uw_gaps_add(gaps, declaration->file,
                    "line %u: the source of %s is known only by running it; write the address "
                    "out, or commit a lockfile",
                    declaration->line, name);
}

static void set_range(const Join *join, const UwGemDeclaration *declaration,
                      UwDependency *dependency)
{
    const UwGemNeed *need = g_hash_table_lookup(join->needs, declaration->name);
    if (declaration->unreadable && need != NULL)
        dependency->range = g_strdup(need->range);
    else if (declaration->range != NULL && uw_gem_range_is_valid(declaration->range))
        dependency->range = g_strdup(declaration->range);
    dependency->place = (UwPlace){g_strdup(declaration->range_file), declaration->span};
    if (dependency->version == NULL && dependency->range != NULL)
        dependency->version = uw_gem_range_pin(dependency->range);
}

static void add_declaration(Join *join, const UwGemDeclaration *declaration)
{
    const UwGemLock *lock = join->bundle->lock;
    const char *name = declaration->name;
    const UwLockedGem *locked = lock != NULL ? g_hash_table_lookup(lock->by_name, name) : NULL;
    if (declaration->unreadable && locked != NULL && g_hash_table_contains(join->readable, name))
        return;
    const UwGemDeclaration *redirect = g_hash_table_lookup(join->redirects, name);
    UwOrigin origin = origin_of(join, declaration, redirect, locked);
    bool is_locked = locked != NULL && agrees(declaration, origin, locked);
    bool is_stale = locked != NULL && !declaration->optional && origin == UW_ORIGIN_REGISTRY;
    UwDependency *dependency = add(join, name, origin, is_locked || is_stale ? locked : NULL);
    uw_set_string(&dependency->manifest, declaration->file);
    dependency->section = g_intern_static_string(declaration->section);
    dependency->direct = true;
    /* A branch that the lockfile did not take is there for other versions, on purpose. */
    dependency->follows = locked != NULL && !is_locked && !is_stale;
    set_range(join, declaration, dependency);
    const UwRubyValue *source =
        declaration->source == NULL && redirect != NULL ? redirect->source : declaration->source;
    if (origin == UW_ORIGIN_REGISTRY)
        dependency->sources = g_ptr_array_ref(declared_sources(join, source, locked));
    report_problems(join, declaration, dependency, locked);
    if (is_locked || is_stale || locked == NULL)
        g_hash_table_add(join->declared, (char *)name);
}

/* A gem that was asked for, but not by any line that we could read, is still a direct one. */
static void add_undeclared(Join *join, const UwLockedGem *locked)
{
    const UwBundle *bundle = join->bundle;
    UwOrigin origin = locked->source->origin;
    if (origin == UW_ORIGIN_PATH && uw_strings_has(bundle->gemfile->own_names, locked->name))
        return;
    UwDependency *dependency = add(join, locked->name, origin, locked);
    if (origin == UW_ORIGIN_REGISTRY)
        dependency->sources = g_ptr_array_ref(locked_sources(join, locked->source));
    const UwGemNeed *need = g_hash_table_lookup(join->needs, locked->name);
    bool is_unmatched = need != NULL && !g_hash_table_contains(join->declared, locked->name);
    bool is_all_read =
        bundle->gemfile->doubts->gaps->len == 0 && strcmp(bundle->manifest, bundle->lockfile) != 0;
    if (is_unmatched && is_all_read && join->lock_is_whole && origin == UW_ORIGIN_REGISTRY)
        uw_gaps_add(join->reading->gaps, bundle->lockfile,
                    "it asks for %s %s, which nothing in %s does; " RELOCK, locked->name,
                    locked->version, bundle->manifest);
    dependency->direct = is_unmatched && !is_all_read;
    if (dependency->direct) {
        dependency->range = g_strdup(need->range);
        dependency->section = g_intern_static_string("dependencies");
    } else {
        uw_set_string(&dependency->manifest, bundle->lockfile);
        dependency->place = (UwPlace){g_strdup(bundle->lockfile), locked->span};
    }
}

static void index_needs(Join *join, const GPtrArray *needs)
{
    UW_EACH (UwGemNeed, need, needs)
        g_hash_table_insert(join->needs, (char *)need->name, need);
}

static void index_bundle(Join *join)
{
    const UwBundle *bundle = join->bundle;
    UW_EACH (UwGemDeclaration, declaration, bundle->gemfile->declarations) {
        bool redirects = declaration->origin != UW_ORIGIN_REGISTRY || declaration->source != NULL;
        if (redirects && !declaration->optional)
            g_hash_table_insert(join->redirects, (char *)declaration->name, declaration);
        if (!declaration->unreadable && declaration->origin == UW_ORIGIN_REGISTRY)
            g_hash_table_add(join->readable, (char *)declaration->name);
    }
    if (bundle->lock == NULL)
        return;
    UW_EACH (const UwLockedGem, gem, bundle->lock->gems)
        if (uw_strings_has(bundle->gemfile->own_names, gem->name))
            index_needs(join, gem->needs);
    index_needs(join, bundle->lock->needs);
}

static char *read_ruby_version(UwTree *tree, const char *folder, const char *name)
{
    g_autofree char *path = uw_path_join(folder, name);
    g_autoptr(GBytes) bytes = uw_tree_read(tree, path, UW_MIB, NULL);
    g_autofree char *text = bytes != NULL ? uw_text_dup(bytes) : NULL;
    return text != NULL ? uw_gem_ruby_version(text + uw_text_mark_length(bytes)) : NULL;
}

char *uw_bundle_ruby_version(UwTree *tree, const char *folder)
{
    return read_ruby_version(tree, folder, ".ruby-version")
               ?: read_ruby_version(tree, folder, ".tool-versions");
}

static UwWorkspace *add_workspace(const UwBundle *bundle, const UwReading *reading)
{
    const UwGemfile *gemfile = bundle->gemfile;
    UwWorkspace *workspace =
        uw_inventory_add_workspace(reading->inventory, &uw_ecosystem_rubygems, bundle->manifest);
    workspace->manager = "bundler";
    workspace->name = g_strdup(uw_each_at(gemfile->own_names, 0));
    workspace->lockfile = g_strdup(bundle->lockfile);
    workspace->sources = uw_sources_new();
    workspace->minimum_age =
        MAX(gemfile->cooldown_days, uw_bundler_cooldown_days(bundle->settings)) * UW_DAY;
    workspace->floor = g_strdup(gemfile->floor);
    if (workspace->floor == NULL && bundle->lock != NULL)
        workspace->floor = g_strdup(bundle->lock->ruby);
    if (workspace->floor == NULL)
        workspace->floor = uw_bundle_ruby_version(reading->tree, workspace->path);
    if (workspace->floor == NULL && gemfile->floor_is_unreadable)
        uw_gaps_note(reading->gaps, bundle->manifest,
                     "its Ruby version is known only by running it, so no target is held to it");
    return workspace;
}

static GHashTable *new_names(void)
{
    return g_hash_table_new(g_str_hash, g_str_equal);
}

void uw_bundle_add(const UwBundle *bundle, const UwReading *reading)
{
    g_autoptr(GHashTable) lists =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GPtrArray) general = general_sources(bundle);
    g_autoptr(GHashTable) needs = new_names();
    g_autoptr(GHashTable) readable = new_names();
    g_autoptr(GHashTable) redirects = new_names();
    g_autoptr(GHashTable) listed = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) declared = new_names();
    const UwGemLock *lock = bundle->lock;
    Join join = {
        bundle,
        reading,
        add_workspace(bundle, reading),
        lock != NULL && lock->problem == NULL,
        lists,
        general,
        needs,
        readable,
        redirects,
        listed,
        declared,
    };
    index_bundle(&join);
    if (!join.lock_is_whole)
        uw_gaps_merge(reading->gaps, bundle->gemfile->doubts);
    if (lock != NULL && lock->problem != NULL)
        uw_gaps_add(reading->gaps, bundle->lockfile, "%s; " RELOCK, lock->problem);

    const GPtrArray *dependencies = reading->inventory->dependencies;
    unsigned first = dependencies->len;
    UW_EACH (const UwGemDeclaration, declaration, bundle->gemfile->declarations)
        add_declaration(&join, declaration);
    UW_EACH (const UwLockedGem, locked, lock != NULL ? lock->gems : NULL)
        if (!g_hash_table_contains(listed, locked))
            add_undeclared(&join, locked);
    if (lock != NULL)
        uw_gem_mark_trains(lock, dependencies, first);
    join.workspace->lists_transitive = join.lock_is_whole || dependencies->len == first;

    g_autoptr(GHashTable) urls = new_names();
    add_workspace_sources(&join, general, urls);
    for (unsigned i = first; i < dependencies->len; i++)
        add_workspace_sources(&join, ((UwDependency *)dependencies->pdata[i])->sources, urls);
}
