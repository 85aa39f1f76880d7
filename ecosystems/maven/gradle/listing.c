/* Settles each declaration's version, from platforms, constraints and lockfiles, and lists it. */
#include "core/base/path.h"
#include "ecosystems/maven/gradle/build.h"
#include "ecosystems/maven/pom/model.h"
#include "ecosystems/maven/version.h"

#include <string.h>

#define KOTLIN "org.jetbrains.kotlin"
#define SPRING_BOOT "org.springframework.boot"

/* What gives versions to the declarations that have none. */
typedef struct {
    GHashTable *declared;  /* name to a list of UwGradleDependency with a version */
    GHashTable *platforms; /* "name:version" to Platform */
    GPtrArray *order;      /* Platform */
    const char *kotlin;
} Providers;

typedef struct {
    const UwGradleProject *project;
    const char *name, *version, *manifest;
    bool is_gradles;   /* named with platform(), so that no property of it can be set */
    UwPomModel *model; /* fetched on first use */
    bool was_asked;
} Platform;

typedef struct {
    const char *name, *version, *path;
    UwGradlePurpose purpose;
    UwSpan span; /* of the version */
} Lock;

typedef struct {
    const UwGradleProject *project;
    UwWorkspace *workspace;
    const Providers *own, *build;
    GPtrArray *locks;
    GHashTable *locks_by_name;
    GHashTable *listed; /* "name:version" of the locks */
} Listing;

static Providers *new_providers(UwMavenReader *reader)
{
    Providers *providers = uw_maven_new(reader, Providers);
    *providers = (Providers){uw_maven_table(reader), uw_maven_table(reader), uw_maven_list(reader)};
    return providers;
}

static void add_platform(Providers *providers, Platform platform)
{
    UwMavenReader *reader = platform.project->reader;
    const char *key = uw_maven_name(reader, platform.name, platform.version);
    if (g_hash_table_add(providers->platforms, (void *)key))
        g_ptr_array_add(providers->order,
                        uw_maven_own(reader, g_memdup2(&platform, sizeof platform), g_free));
}

static void add_providers(Providers *providers, const UwGradleProject *project)
{
    UW_EACH (UwGradleDependency, dependency, project->dependencies) {
        const char *name = dependency->declared.name, *version = dependency->declared.version.text;
        if (version == NULL)
            continue;
        if (dependency->is_platform)
            add_platform(providers,
                         (Platform){project, name, version, dependency->manifest,
                                    strcmp(dependency->declared.section, "managed") != 0});
        if (g_strcmp0(dependency->alias, SPRING_BOOT) == 0 ||
            strcmp(name, SPRING_BOOT ":spring-boot-gradle-plugin") == 0)
            add_platform(providers, (Platform){project, SPRING_BOOT ":spring-boot-dependencies",
                                               version, dependency->manifest});
        if (g_str_has_prefix(name, KOTLIN ".") && dependency->alias != NULL)
            providers->kotlin = version;
        if (strcmp(name, KOTLIN ":kotlin-gradle-plugin") == 0)
            providers->kotlin = version;
        if (strcmp(dependency->declared.section, "managed") == 0)
            uw_maven_file_under(project->reader, providers->declared, name, dependency);
    }
}

static void add_overrides(UwPomLayer *layer, const UwGradleScript *script)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, script->shared);
    for (void *name, *code; g_hash_table_iter_next(&each, &name, &code);) {
        if (!g_str_has_suffix(name, ".version") || ((UwGradleCode *)code)->tokens.at == NULL)
            continue;
        UwMavenValue *value = uw_maven_new(script->reader, UwMavenValue);
        *value = uw_gradle_value(*(UwGradleCode *)code);
        if (value->text != NULL)
            g_hash_table_insert(layer->properties, name, value);
    }
}

/* Spring's dependency-management plugin lets the build set the properties of its BOM, as in
 * `ext['jackson.version']`. */
static UwPomModel *model_of(Platform *platform)
{
    const UwGradleProject *project = platform->project;
    if (platform->was_asked)
        return platform->model;
    platform->was_asked = true;
    UwPom *pom = uw_pom_fetch(project->reader, platform->name, platform->version,
                              uw_gradle_sources(project, UW_GRADLE_FOR_CODE, platform->name),
                              platform->manifest);
    if (pom == NULL)
        return NULL;
    UwPomLayer *layer = uw_maven_new(project->reader, UwPomLayer);
    layer->properties = uw_maven_table(project->reader);
    if (g_str_has_prefix(platform->name, SPRING_BOOT ":") && !platform->is_gradles) {
        if (project->properties != NULL)
            add_overrides(layer, project->properties);
        UW_EACH (const UwGradleScript, script, project->scripts)
            add_overrides(layer, script);
    }
    platform->model = uw_pom_overlay(&pom->model, layer);
    return platform->model;
}

typedef struct {
    UwMavenValue version; /* the highest, as Gradle takes it */
    bool is_disputed;
    bool is_incomplete; /* a gap tells of a platform that could not be read */
} Offer;

static void consider(Offer *offer, UwMavenValue version)
{
    if (!uw_pom_is_resolved(version.text))
        return;
    int order =
        offer->version.text ? uw_maven_version_compare(version.text, offer->version.text) : 1;
    offer->is_disputed |= offer->version.text != NULL && order != 0;
    if (order > 0)
        offer->version = version;
}

static Offer ask_providers(const Providers *providers, const char *name)
{
    Offer offer = {0};
    const GPtrArray *constraints = g_hash_table_lookup(providers->declared, name);
    UW_EACH (const UwGradleDependency, constraint, constraints)
        consider(&offer, constraint->declared.version);
    UW_EACH (Platform, platform, constraints == NULL ? providers->order : NULL) {
        UwPomModel *model = model_of(platform);
        if (model != NULL && (providers->kotlin == NULL || !g_str_has_prefix(name, KOTLIN ":")))
            consider(&offer, uw_pom_managed(model, name, NULL, false));
        offer.is_incomplete |= model == NULL || model->is_incomplete;
    }
    if (offer.version.text == NULL && g_str_has_prefix(name, KOTLIN ":"))
        offer.version.text = providers->kotlin;
    return offer;
}

/* Which of another project's platforms reach this one is not worked out, so they must agree. */
static UwMavenValue provide_version(const Listing *listing, const UwGradleDependency *dependency)
{
    const char *name = dependency->declared.name;
    Offer offer = ask_providers(listing->own, name);
    if (offer.version.text != NULL || offer.is_incomplete)
        return offer.version;
    offer = ask_providers(listing->build, name);
    if (offer.version.text != NULL && !offer.is_disputed)
        return offer.version;
    if (!offer.is_incomplete && !g_hash_table_contains(listing->locks_by_name, name))
        uw_gaps_add(listing->project->reader->reading->gaps, dependency->manifest,
                    "only running the build would tell the version of %s; give it one, name its "
                    "platform, or lock the dependencies",
                    name);
    return (UwMavenValue){0};
}

static void read_lockfile(Listing *listing, const char *path)
{
    UwMavenReader *reader = listing->project->reader;
    GBytes *bytes = uw_maven_read_file(reader, path);
    if (bytes == NULL)
        return;
    const char *file = uw_path_name(path);
    bool is_for_code =
        !g_str_has_prefix(file, "buildscript-") && !g_str_has_prefix(file, "settings-");
    g_autofree char *text = uw_text_dup(bytes);
    bool is_whole = strlen(text) == g_bytes_get_size(bytes);
    for (char *rest = text + uw_text_mark_length(bytes); rest != NULL;) {
        char *name = g_strchomp(strsep(&rest, "\r\n"));
        name += strspn(name, " \t");
        name[strcspn(name, "=#")] = '\0';
        if (*name == '\0' || strcmp(name, "empty") == 0)
            continue;
        char *version = strrchr(name, ':');
        if (version != NULL)
            *version++ = '\0';
        if (version == NULL || !uw_maven_is_name(name) || !uw_maven_version_is_valid(version)) {
            is_whole = false;
            continue;
        }
        size_t offset = (size_t)(version - text);
        Lock *lock = uw_maven_new(reader, Lock);
        *lock = (Lock){uw_maven_keep(reader, name),
                       uw_maven_keep(reader, version),
                       path,
                       is_for_code ? UW_GRADLE_FOR_CODE : UW_GRADLE_FOR_BUILDSCRIPT,
                       {offset, offset + strlen(version)}};
        g_ptr_array_add(listing->locks, lock);
        uw_maven_file_under(reader, listing->locks_by_name, lock->name, lock);
    }
    if (!is_whole)
        uw_gaps_add(
            reader->reading->gaps, path,
            "a line is not GROUP:ARTIFACT:VERSION; run `gradle dependencies --write-locks`");
    if (is_for_code && listing->workspace->lockfile == NULL) {
        listing->workspace->lockfile = g_strdup(path);
        listing->workspace->lists_transitive = is_whole;
    }
}

/* False if it was listed before. */
static bool mark_listed(const Listing *listing, const Lock *lock)
{
    const char *key = uw_maven_name(listing->project->reader, lock->name, lock->version);
    return g_hash_table_add(listing->listed, (void *)key);
}

/* Gradle may lock a higher version than the declared one, where another package needs that. */
static void apply_lock(const Listing *listing, UwDependency *dependency, bool is_for_code)
{
    const char *range = dependency->range;
    g_autofree char *lowest = range != NULL ? uw_maven_range_lowest(range) : NULL;
    Lock *best = NULL, *stale = NULL;
    const GPtrArray *locks = g_hash_table_lookup(listing->locks_by_name, dependency->name);
    UW_EACH (Lock, lock, locks) {
        if ((lock->purpose == UW_GRADLE_FOR_CODE) != is_for_code)
            continue;
        if (!dependency->follows && lowest && uw_maven_version_compare(lock->version, lowest) < 0)
            stale = lock;
        else if (best == NULL || uw_maven_version_compare(lock->version, best->version) < 0)
            best = lock;
    }
    if (best != NULL) {
        uw_set_string(&dependency->version, best->version);
        mark_listed(listing, best);
    } else if (stale != NULL) {
        uw_gaps_add(listing->project->reader->reading->gaps, stale->path,
                    "it locks %s at %s, below the declared %s; run `gradle dependencies "
                    "--write-locks`",
                    stale->name, stale->version, range);
    }
}

static void list_dependency(const Listing *listing, const UwGradleDependency *declared)
{
    UwMavenDeclaration declaration = declared->declared;
    bool is_published = declaration.origin == UW_ORIGIN_REGISTRY;
    if (is_published)
        declaration.sources =
            uw_gradle_sources(listing->project, declared->purpose, declaration.name);
    UwDependency *dependency = uw_maven_declare(listing->project->reader, listing->workspace,
                                                declared->manifest, &declaration);
    if (dependency == NULL || !is_published)
        return;
    dependency->alias = g_strdup(declared->alias);
    dependency->excluded = uw_strings_new();
    UW_EACH (const char, version, declared->rejected)
        g_ptr_array_add(dependency->excluded, g_strdup(version));
    apply_lock(listing, dependency, declared->purpose == UW_GRADLE_FOR_CODE);
}

/* Code may still find such an entry by its name. */
static void list_unused(const Listing *listing, const UwGradleDependency *entry)
{
    UwGradleDependency dependency = *entry;
    UwMavenDeclaration *declared = &dependency.declared;
    if (declared->version.text == NULL && entry->alias != NULL)
        return;
    if (declared->version.text == NULL && uw_maven_is_name(declared->name)) {
        Offer offer = ask_providers(listing->build, declared->name);
        declared->version = offer.is_disputed ? (UwMavenValue){0} : offer.version;
    }
    if (declared->version.text == NULL)
        uw_gaps_note(listing->project->reader->reading->gaps, entry->manifest,
                     "%s has no version, and no script names it, so it was not checked",
                     declared->name);
    list_dependency(listing, &dependency);
}

static void list_transitive(const Listing *listing)
{
    UwMavenReader *reader = listing->project->reader;
    UW_EACH (const Lock, lock, listing->locks) {
        if (!mark_listed(listing, lock))
            continue;
        UwDependency *dependency =
            uw_inventory_add_dependency(reader->reading->inventory, listing->workspace, lock->name);
        uw_set_string(&dependency->manifest, lock->path);
        dependency->version = g_strdup(lock->version);
        dependency->place = (UwPlace){g_strdup(lock->path), lock->span};
        dependency->sources =
            g_ptr_array_ref(uw_gradle_sources(listing->project, lock->purpose, lock->name));
    }
}

static void list_project(const UwGradleProject *project, const Providers *build)
{
    UwMavenReader *reader = project->reader;
    UwWorkspace *workspace = uw_inventory_add_workspace(reader->reading->inventory,
                                                        &uw_ecosystem_maven, project->manifest);
    uw_set_string(&workspace->path, project->folder);
    uw_set_string(&workspace->root, project->root->folder);
    workspace->manager = "gradle";
    workspace->sources = g_ptr_array_ref(uw_gradle_sources(project, UW_GRADLE_FOR_CODE, NULL));
    Providers *own = new_providers(reader);
    add_providers(own, project);
    Listing listing = {project,
                       workspace,
                       own,
                       build,
                       uw_maven_list(reader),
                       uw_maven_table(reader),
                       uw_maven_table(reader)};
    UW_EACH (const char, path, project->lockfiles)
        read_lockfile(&listing, path);
    UW_EACH (const UwGradleDependency, declared, project->dependencies) {
        UwGradleDependency dependency = *declared;
        if (declared->declared.version.text == NULL && declared->alias != NULL)
            continue;
        if (declared->declared.version.text == NULL && uw_maven_is_name(declared->declared.name) &&
            declared->declared.origin == UW_ORIGIN_REGISTRY)
            dependency.declared.version = provide_version(&listing, declared);
        list_dependency(&listing, &dependency);
    }
    UW_EACH (const UwGradleDependency, entry, project->entries)
        if (!entry->is_used)
            list_unused(&listing, entry);
    list_transitive(&listing);
}

void uw_gradle_list_build(const GPtrArray *projects)
{
    const UwGradleProject *first = projects->pdata[0];
    Providers *build = new_providers(first->reader);
    UW_EACH (const UwGradleProject, project, projects)
        add_providers(build, project);
    UW_EACH (const UwGradleProject, project, projects)
        list_project(project, build);
}
