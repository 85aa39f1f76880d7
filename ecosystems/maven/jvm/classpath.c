#include "ecosystems/maven/jvm/classpath.h"

#include "core/syntax/json.h"
#include "core/syntax/xml.h"
#include "ecosystems/maven/jvm/jars.h"
#include "ecosystems/maven/jvm/names.h"
#include "ecosystems/maven/pom/model.h"
#include "ecosystems/maven/registry.h"
#include "ecosystems/maven/version.h"

#include <string.h>

#define ARTIFACT_LIMIT 2000

typedef struct Artifact Artifact;
struct Artifact {
    const char *name, *version, *classifier;
    const Artifact *user;     /* that depends on it; NULL for one of the project's own */
    const UwNode *exclusions; /* of its user's */
    const char *extension;    /* NULL if it has no classes */
    bool is_held;             /* the project decides its version, so it does not move */
};

typedef struct {
    UwMavenReader *reader;
    const UwArchiveQuery *query;
    GPtrArray *sources;
    GPtrArray *artifacts; /* Artifact, the nearest first */
    GHashTable *seen;     /* their names */
} Walk;

static Walk new_walk(UwMavenReader *reader, const UwArchiveQuery *query)
{
    return (Walk){reader, query, query->dependency->sources, uw_maven_list(reader),
                  uw_maven_table(reader)};
}

static bool is_code_dependency(const Walk *walk, const UwDependency *dependency)
{
    return dependency->workspace->ecosystem == &uw_ecosystem_maven && dependency->direct &&
           dependency->origin == UW_ORIGIN_REGISTRY && dependency->version != NULL &&
           g_strcmp0(dependency->section, "plugin") != 0 &&
           strcmp(dependency->name, walk->query->name) != 0;
}

/* Whether the upgraded declaration is in force where `other` is declared, or the reverse. */
static bool shares_project(const Walk *walk, const UwDependency *other)
{
    const UwWorkspace *own = walk->query->dependency->workspace;
    return own == other->workspace || strcmp(own->path, own->root) == 0 ||
           strcmp(other->workspace->path, other->workspace->root) == 0;
}

/* The version that the project itself gives a dependency of the release's, or NULL. */
static const char *held_version(const Walk *walk, const char *name)
{
    UW_EACH (const UwDependency, other, walk->query->inventory->dependencies)
        if (strcmp(other->name, name) == 0 && is_code_dependency(walk, other) && !other->follows &&
            g_strcmp0(other->section, "dev") != 0 && shares_project(walk, other))
            return other->version;
    return NULL;
}

static bool is_excluded(const Artifact *user, const char *name)
{
    for (; user != NULL; user = user->user)
        UW_XML_EACH (exclusion, user->exclusions, "exclusion") {
            g_autofree char *pattern = g_strjoin(":", uw_xml_get_text(exclusion, "groupId"),
                                                 uw_xml_get_text(exclusion, "artifactId"), NULL);
            if (g_pattern_match_simple(pattern, name))
                return true;
        }
    return false;
}

static const char *key_of(const Walk *walk, const Artifact *artifact)
{
    return uw_maven_name(walk->reader, artifact->name,
                         artifact->classifier != NULL ? artifact->classifier : "");
}

static void add(Walk *walk, Artifact artifact)
{
    /* Kotlin's library is the language's runtime, and comes with the project's compiler. */
    bool is_runtime = g_str_has_prefix(artifact.name, "org.jetbrains.kotlin:kotlin-stdlib");
    const char *key = key_of(walk, &artifact);
    if ((is_runtime && artifact.user != NULL) || is_excluded(artifact.user, artifact.name) ||
        !g_hash_table_add(walk->seen, (void *)key))
        return;
    const char *held = artifact.user != NULL ? held_version(walk, artifact.name) : NULL;
    artifact.version = held != NULL ? held : artifact.version;
    artifact.is_held |= held != NULL;
    Artifact *kept = uw_maven_new(walk->reader, Artifact);
    *kept = artifact;
    g_ptr_array_add(walk->artifacts, kept);
}

static void fail(const Walk *walk, const Artifact *artifact, GError *error)
{
    g_prefix_error(&error, "%s %s: ", artifact->name, artifact->version);
    uw_gaps_add_error(walk->reader->reading->gaps, artifact->name, error);
    g_error_free(error);
}

/* A range stands for the newest release in it. */
static bool settle_version(const Walk *walk, Artifact *artifact)
{
    if (strpbrk(artifact->version, "[(") == NULL)
        return true;
    const UwReading *reading = walk->reader->reading;
    const UwLookUp query = {&uw_ecosystem_maven, artifact->name, NULL, walk->sources};
    GError *error = NULL;
    g_autoptr(UwPackage) package =
        uw_registry_look_up(reading->context, reading->asker, &query, &error);
    for (size_t i = package != NULL ? package->releases->len : 0; i-- > 0;) {
        const char *version = uw_package_at(package, i)->version;
        if (uw_maven_range_admits(artifact->version, version) == UW_RANGE_ADMITS) {
            artifact->version = uw_maven_keep(walk->reader, version);
            return true;
        }
    }
    if (package != NULL)
        uw_fail(&error, UW_ERROR_MISSING, NULL, "no release is in that range");
    if (error != NULL)
        fail(walk, artifact, error);
    return false;
}

/* Adds the artifact that holds a Kotlin Multiplatform library's classes. Returns whether there is
 * one, or may yet be. */
static bool add_variant(Walk *walk, const Artifact *artifact)
{
    const UwReading *reading = walk->reader->reading;
    GBytes *pom = uw_maven_fetch_file(reading, walk->sources, artifact->name, artifact->version,
                                      ".pom", NULL);
    const UwSpan all = {0, pom != NULL ? g_bytes_get_size(pom) : 0};
    if (pom == NULL || g_str_has_suffix(artifact->name, "-jvm") ||
        uw_text_find(pom, all, "published-with-gradle-metadata").end == 0 ||
        (artifact->user != NULL && uw_text_find(pom, all, "org.jetbrains.kotlin").end == 0))
        return false;
    GError *error = NULL;
    GBytes *text = uw_maven_fetch_file(reading, walk->sources, artifact->name, artifact->version,
                                       ".module", &error);
    g_autoptr(UwDocument) module = text != NULL ? uw_json_read(text, &error) : NULL;
    if (error != NULL)
        fail(walk, artifact, error);
    const UwNode *best = NULL;
    UW_NODE_EACH (variant, module != NULL ? uw_node_get(module->root, "variants") : NULL) {
        const char *platform =
            uw_node_text(uw_node_at(variant, "attributes", "org.jetbrains.kotlin.platform.type"));
        if (g_strcmp0(platform, "jvm") == 0 ||
            (best == NULL && g_strcmp0(platform, "androidJvm") == 0))
            best = uw_node_get(variant, "available-at");
    }
    const char *name = uw_maven_name(walk->reader, uw_node_get_text(best, "group"),
                                     uw_node_get_text(best, "module"));
    const char *version = uw_node_get_text(best, "version");
    if (name != NULL && version != NULL)
        add(walk, (Artifact){name, uw_maven_keep(walk->reader, version), NULL, artifact,
                             .is_held = artifact->is_held});
    return module == NULL || (name != NULL && version != NULL);
}

static const char *managed_scope(const UwPom *pom, const char *name)
{
    UW_EACH (const UwPomLayer, layer, pom->model.layers)
        UW_XML_EACH (entry, uw_node_at(layer->node, "dependencyManagement", "dependencies"),
                     "dependency")
            if (uw_xml_get_text(entry, "scope") != NULL && uw_xml_get_text(entry, "type") == NULL &&
                uw_xml_get_text(entry, "classifier") == NULL &&
                g_strcmp0(uw_pom_name(&pom->model, entry, false), name) == 0)
                return uw_pom_field(&pom->model, pom, entry, "scope").text;
    return NULL;
}

static void add_dependency(Walk *walk, const Artifact *user, UwPom *pom, const UwNode *element)
{
    const char *name = uw_pom_name(&pom->model, element, false);
    const char *scope = uw_pom_field(&pom->model, pom, element, "scope").text;
    scope = scope != NULL || name == NULL ? scope : managed_scope(pom, name);
    const char *optional = uw_pom_field(&pom->model, pom, element, "optional").text;
    const char *type = uw_pom_field(&pom->model, pom, element, "type").text;
    const char *classifier = uw_pom_field(&pom->model, pom, element, "classifier").text;
    /* A classifier that the builder's system decides names native code. */
    if (name == NULL || (scope != NULL && strcmp(scope, "compile") != 0) ||
        g_strcmp0(optional, "true") == 0 || (classifier && !uw_pom_is_resolved(classifier)) ||
        (type != NULL && !g_strv_contains(UW_STRV("jar", "aar", "pom", "bundle"), type)))
        return;
    const char *version = uw_pom_field(&pom->model, pom, element, "version").text;
    version = version != NULL ? version : uw_pom_managed(&pom->model, name, element, false).text;
    add(walk, (Artifact){name, version != NULL ? version : "(unknown)", classifier, user,
                         uw_node_get(element, "exclusions")});
}

/* A BOM or a parent has no classes, but moves those dependencies that take its versions. */
static void add_managed(Walk *walk, UwPom *pom)
{
    UW_EACH (const UwDependency, other, walk->query->inventory->dependencies) {
        const char *version = other->follows && is_code_dependency(walk, other)
                                  ? uw_pom_managed(&pom->model, other->name, NULL, false).text
                                  : NULL;
        if (version != NULL)
            add(walk, (Artifact){other->name, version});
    }
}

static void visit(Walk *walk, Artifact *artifact, bool is_upgraded)
{
    UwPom *pom = settle_version(walk, artifact)
                     ? uw_pom_fetch(walk->reader, artifact->name, artifact->version, walk->sources,
                                    artifact->name)
                     : NULL;
    if (pom == NULL || add_variant(walk, artifact))
        return;
    const UwNode *move = uw_node_at(pom->project, "distributionManagement", "relocation");
    const char *packaging = uw_pom_field(&pom->model, pom, pom->project, "packaging").text;
    if (move != NULL) {
        g_auto(GStrv) own = g_strsplit(artifact->name, ":", 2);
        const char *parts[] = {own[0], own[1], artifact->version};
        const char *const *fields = UW_STRV("groupId", "artifactId", "version");
        for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
            if (uw_xml_get_text(move, fields[i]) != NULL)
                parts[i] = uw_pom_field(&pom->model, pom, move, fields[i]).text;
        add(walk, (Artifact){uw_maven_name(walk->reader, parts[0], parts[1]), parts[2], NULL,
                             artifact, .is_held = artifact->is_held});
        return;
    }
    if (g_strcmp0(packaging, "pom") != 0)
        artifact->extension = g_strcmp0(packaging, "aar") == 0 ? ".aar" : ".jar";
    else if (is_upgraded)
        add_managed(walk, pom);
    UW_EACH (const UwPomLayer, layer, pom->model.layers)
        UW_XML_EACH (element, uw_node_get(layer->node, "dependencies"), "dependency")
            add_dependency(walk, artifact, pom, element);
}

static void walk_release(Walk *walk, const char *version)
{
    add(walk, (Artifact){walk->query->name, version});
    for (unsigned i = 0; i < MIN(walk->artifacts->len, ARTIFACT_LIMIT); i++)
        visit(walk, walk->artifacts->pdata[i], i == 0);
    if (walk->artifacts->len > ARTIFACT_LIMIT)
        uw_gaps_add(walk->reader->reading->gaps, walk->query->name, "it has over %d dependencies",
                    ARTIFACT_LIMIT);
}

/* Borrowed from the asker. NULL while that is waiting, or after a gap. */
static GBytes *fetch_jar(const Walk *walk, const Artifact *artifact)
{
    g_autofree char *suffix = artifact->classifier != NULL ? g_strconcat("-", artifact->classifier,
                                                                         artifact->extension, NULL)
                                                           : g_strdup(artifact->extension);
    GError *error = NULL;
    GBytes *jar = uw_maven_fetch_file(walk->reader->reading, walk->sources, artifact->name,
                                      artifact->version, suffix, &error);
    if (error != NULL)
        fail(walk, artifact, error);
    return jar;
}

/* A byte search among the names of a jar's files: false only if the code imports none of them. */
static bool is_imported(const Walk *walk, const Artifact *artifact)
{
    GBytes *jar = artifact->extension != NULL ? fetch_jar(walk, artifact) : NULL;
    for (const char *const *key = walk->query->modules; jar != NULL && *key != NULL; key++) {
        const char *name = strchr(*key, ':') != NULL ? strchr(*key, ':') + 1 : *key;
        g_autofree char *folder =
            g_strdelimit(g_strndup(name, uw_jvm_package_length(name)), ".", '/');
        if (strcmp(name, "*") != 0 &&
            (strcmp(artifact->extension, ".aar") == 0 ||
             uw_text_find(jar, (UwSpan){0, g_bytes_get_size(jar)}, folder).end > 0))
            return true;
    }
    return false;
}

/* Adds what the installed release brought and `walk` lacks, where the project has it from another
 * dependency as well. What cannot be read on the way counts as bringing nothing. */
static void keep_shared(Walk *walk)
{
    g_autoptr(UwGaps) gaps = uw_gaps_new();
    UwReading reading = *walk->reader->reading;
    reading.gaps = gaps;
    g_autoptr(UwMavenReader) reader = uw_maven_reader_new(&reading);
    Walk before = new_walk(reader, walk->query), others = new_walk(reader, walk->query);
    walk_release(&before, walk->query->dependency->version);
    g_autoptr(GHashTable) dropped = g_hash_table_new(g_str_hash, g_str_equal);
    UW_EACH (const Artifact, artifact, before.artifacts)
        if (!g_hash_table_contains(walk->seen, key_of(walk, artifact)) &&
            is_imported(&before, artifact))
            g_hash_table_add(dropped, (void *)key_of(walk, artifact));
    if (g_hash_table_size(dropped) == 0 || uw_asker_is_waiting(reading.asker))
        return;
    g_hash_table_add(others.seen, (void *)key_of(walk, before.artifacts->pdata[0]));
    UW_EACH (const UwDependency, other, walk->query->inventory->dependencies)
        if (is_code_dependency(walk, other) && shares_project(walk, other) &&
            g_strv_contains(UW_STRV("dependencies", walk->query->dependency->section),
                            other->section))
            add(&others, (Artifact){other->name, other->version});
    for (unsigned i = 0;
         i < MIN(others.artifacts->len, ARTIFACT_LIMIT) && g_hash_table_size(dropped) > 0; i++) {
        Artifact *artifact = others.artifacts->pdata[i];
        visit(&others, artifact, false);
        if (g_hash_table_remove(dropped, key_of(walk, artifact)))
            add(walk, (Artifact){uw_maven_keep(walk->reader, artifact->name),
                                 uw_maven_keep(walk->reader, artifact->version),
                                 uw_maven_keep(walk->reader, artifact->classifier),
                                 .extension = artifact->extension});
    }
}

static void add_jar(const Walk *walk, const Artifact *artifact, GVariantBuilder *jars)
{
    GBytes *jar = fetch_jar(walk, artifact);
    if (jar == NULL)
        return;
    g_autofree char *name =
        g_strconcat(artifact->name, "-", artifact->version, artifact->extension, NULL);
    g_variant_builder_add(jars, "(sb@ay)", name, !artifact->is_held,
                          g_variant_new_from_bytes(G_VARIANT_TYPE_BYTESTRING, jar, true));
}

/* Many releases have none, and all that is lost then is the words of their deprecation marks. */
static void add_sources(const Walk *walk, const Artifact *artifact, GVariantBuilder *jars)
{
    g_autoptr(GError) error = NULL;
    GBytes *jar = uw_maven_fetch_file(walk->reader->reading, walk->sources, artifact->name,
                                      artifact->version, UW_JARS_SOURCES, &error);
    if (jar != NULL)
        g_variant_builder_add(jars, "(sb@ay)", UW_JARS_SOURCES, false,
                              g_variant_new_from_bytes(G_VARIANT_TYPE_BYTESTRING, jar, true));
}

GBytes *uw_jvm_download(UwAsker *asker, const UwArchiveQuery *query, GError **error)
{
    if (query->dependency == NULL)
        return uw_fail_null(error, UW_ERROR_USAGE, "name a dependency that the project declares",
                            "the repositories to download it from are not known");
    g_autoptr(UwGaps) gaps = uw_gaps_new();
    const UwReading reading = {.gaps = gaps, .context = query->context, .asker = asker};
    g_autoptr(UwMavenReader) reader = uw_maven_reader_new(&reading);
    Walk walk = new_walk(reader, query);
    /* The build loads a plugin, and the code cannot import it. */
    if (g_strcmp0(query->dependency->section, "plugin") != 0)
        walk_release(&walk, query->release->version);
    const char *installed = query->dependency->version;
    if (walk.artifacts->len > 0 && installed != NULL &&
        strcmp(installed, query->release->version) != 0 && !uw_asker_is_waiting(asker))
        keep_shared(&walk);
    g_auto(GVariantBuilder) jars = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE(UW_JARS_TYPE));
    UW_EACH (const Artifact, artifact, walk.artifacts)
        if (artifact->extension != NULL)
            add_jar(&walk, artifact, &jars);
    const Artifact *own = uw_each_at(walk.artifacts, 0);
    if (own != NULL && own->extension != NULL)
        add_sources(&walk, own, &jars);
    if (uw_asker_is_waiting(asker))
        return NULL;
    if (gaps->gaps->len > 0)
        return uw_fail_null(error, UW_ERROR_MISSING, NULL, "its class path is not known: %s",
                            ((const UwRemark *)gaps->gaps->pdata[0])->reason);
    g_autoptr(GVariant) whole = g_variant_ref_sink(g_variant_builder_end(&jars));
    return g_variant_get_data_as_bytes(whole);
}
