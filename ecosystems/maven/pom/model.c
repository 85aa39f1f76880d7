#include "ecosystems/maven/pom/model.h"

#include "core/base/path.h"
#include "core/syntax/xml.h"
#include "ecosystems/maven/registry.h"
#include "ecosystems/maven/settings.h"
#include "ecosystems/maven/version.h"

#include <string.h>

#define DEPTH_LIMIT 50
#define PUBLISHED_LIMIT 5000

static UwPomLayer *new_layer(UwMavenReader *reader, UwPom *pom, const UwNode *node)
{
    UwPomLayer *layer = uw_maven_new(reader, UwPomLayer);
    *layer = (UwPomLayer){pom, node, uw_maven_table(reader)};
    UW_NODE_EACH (property, uw_node_get(node, "properties")) {
        UwMavenValue *value = uw_maven_new(reader, UwMavenValue);
        *value = (UwMavenValue){property->text, pom->path, property->span};
        g_hash_table_insert(layer->properties, (void *)property->key, value);
    }
    return layer;
}

static bool is_chosen(const UwPom *pom, const char *prefix, const UwNode *profile)
{
    g_autofree char *key = g_strconcat(prefix, uw_xml_get_text(profile, "id"), NULL);
    return pom->options != NULL && g_hash_table_contains(pom->options->chosen, key);
}

/* Only a condition on a property is decided: the JDK and the system are the builder's. */
static bool condition_holds(const UwPom *pom, const UwNode *activation)
{
    const UwNode *property = uw_node_get(activation, "property");
    const char *name = uw_xml_get_text(property, "name");
    const char *wanted = uw_xml_get_text(property, "value");
    if (name == NULL || uw_node_get(activation, "jdk") || uw_node_get(activation, "os") ||
        uw_node_get(activation, "file"))
        return false;
    const UwMavenValue *value =
        pom->options ? g_hash_table_lookup(pom->options->defined.properties, name + (*name == '!'))
                     : NULL;
    if (wanted == NULL)
        return (value != NULL) != (*name == '!');
    return (value && strcmp(value->text, wanted + (*wanted == '!')) == 0) != (*wanted == '!');
}

static void activate_profiles(UwPom *pom)
{
    bool any = false;
    UW_EACH (UwPomLayer, profile, pom->profiles) {
        profile->is_active = !is_chosen(pom, "!", profile->node) &&
                             (is_chosen(pom, "", profile->node) ||
                              condition_holds(pom, uw_node_get(profile->node, "activation")));
        any |= profile->is_active;
    }
    UW_EACH (UwPomLayer, profile, any ? NULL : pom->profiles) {
        const UwNode *flag = uw_node_at(profile->node, "activation", "activeByDefault");
        profile->is_active = profile->is_default =
            g_strcmp0(uw_node_text(flag), "true") == 0 && !is_chosen(pom, "!", profile->node);
    }
}

UwPom *uw_pom_new(UwMavenReader *reader, const UwNode *project, const char *path,
                  const UwPomOptions *options)
{
    UwPom *pom = uw_maven_new(reader, UwPom);
    *pom = (UwPom){path, path, project, options, .profiles = uw_maven_list(reader)};
    pom->main = new_layer(reader, pom, project);
    pom->main->is_active = true;
    UW_XML_EACH (profile, uw_node_get(project, "profiles"), "profile")
        g_ptr_array_add(pom->profiles, new_layer(reader, pom, profile));
    activate_profiles(pom);
    pom->model = (UwPomModel){reader, pom, uw_maven_list(reader)};
    if (options != NULL)
        g_ptr_array_add(pom->model.layers, (void *)&options->defined);
    for (unsigned i = pom->profiles->len; i-- > 0;)
        if (((const UwPomLayer *)pom->profiles->pdata[i])->is_active)
            g_ptr_array_add(pom->model.layers, pom->profiles->pdata[i]);
    g_ptr_array_add(pom->model.layers, pom->main);
    return pom;
}

GPtrArray *uw_pom_sources(const UwPomModel *model, bool for_plugins, UwGaps *gaps)
{
    g_autoptr(GPtrArray) declared = g_ptr_array_new();
    UW_EACH (const UwPomLayer, layer, model->layers)
        if (layer->pom != NULL)
            uw_maven_list_repositories(model->reader, layer->node, for_plugins, layer->pom->source,
                                       declared);
    UW_EACH (UwMavenRepository, repository, declared)
        repository->url = uw_pom_expand(model, (UwMavenValue){repository->url}).text;
    return uw_maven_sources(model->reader, model->pom->options->settings, declared, for_plugins,
                            gaps);
}

static bool has_version(const UwPom *pom, const char *range)
{
    const char *version =
        uw_pom_expand(&pom->model, (UwMavenValue){uw_pom_coordinate(pom, "version")}).text;
    return !uw_pom_is_resolved(range) || !uw_pom_is_resolved(version) ||
           strcmp(range, version) == 0 || uw_maven_range_admits(range, version) == UW_RANGE_ADMITS;
}

UwPom *uw_pom_find_local(const UwPomModel *model, const char *name, const char *range)
{
    const UwPomOptions *options = model->pom->options;
    const GPtrArray *named = options != NULL ? g_hash_table_lookup(options->local, name) : NULL;
    UW_EACH (UwPom, pom, named)
        if (has_version(pom, range))
            return pom;
    return NULL;
}

static UwPom *find_by_path(const UwPom *pom, const UwNode *parent)
{
    const char *relative = uw_node_get_text(parent, "relativePath");
    if (pom->path == NULL || (relative != NULL && *relative == '\0'))
        return NULL;
    g_autofree char *folder = g_path_get_dirname(pom->path);
    g_autofree char *slashed = g_strdelimit(g_strdup(relative ? relative : ".."), "\\", '/');
    g_autofree char *path = uw_path_join(folder, slashed);
    g_autofree char *inside = path != NULL ? uw_path_join(path, "pom.xml") : NULL;
    if (inside == NULL)
        return NULL;
    UwPom *found = g_hash_table_lookup(pom->options->files, path);
    found = found != NULL ? found : g_hash_table_lookup(pom->options->files, inside);
    const char *artifact = uw_xml_get_text(parent, "artifactId");
    if (found == NULL || artifact == NULL)
        return found;
    bool matches =
        g_strcmp0(artifact, uw_pom_coordinate(found, "artifactId")) == 0 &&
        g_strcmp0(uw_xml_get_text(parent, "groupId"), uw_pom_coordinate(found, "groupId")) == 0 &&
        has_version(found, uw_xml_get_text(parent, "version"));
    return matches ? found : NULL;
}

/* A published POM whose parents are yet to be found. */
static UwPom *fetch(UwMavenReader *reader, const char *name, const char *version,
                    GPtrArray *sources, const char *source)
{
    const char *key = uw_maven_name(reader, name, version);
    UwPom *pom = g_hash_table_lookup(reader->published, key);
    if (pom != NULL)
        return pom;
    g_autoptr(GError) error = NULL;
    GBytes *text =
        g_hash_table_size(reader->published) < PUBLISHED_LIMIT
            ? uw_maven_fetch_file(reader->reading, sources, name, version, ".pom", &error)
            : uw_fail_null(&error, UW_ERROR_LIMIT, NULL, "there are over %d parents and BOMs",
                           PUBLISHED_LIMIT);
    const UwDocument *document =
        text != NULL ? uw_maven_own(reader, uw_xml_read(text, &error), uw_document_free) : NULL;
    if (error != NULL) {
        g_prefix_error(&error, "what comes from %s is unknown: ", key);
        uw_gaps_add_error(reader->reading->gaps, source, error);
    }
    if (document == NULL)
        return NULL;
    pom = uw_pom_new(reader, document->root, NULL, NULL);
    pom->source = source;
    pom->model.sources = sources;
    g_hash_table_insert(reader->published, (void *)key, pom);
    return pom;
}

static UwPom *find_parent(UwMavenReader *reader, const UwPom *pom, const UwNode *element)
{
    UwPom *parent = find_by_path(pom, element);
    if (parent != NULL)
        return parent;
    const char *name = uw_pom_name(&pom->model, element, false);
    const char *version = uw_pom_field(&pom->model, pom, element, "version").text;
    parent = name != NULL ? uw_pom_find_local(&pom->model, name, version) : NULL;
    if (parent != NULL)
        return parent;
    if (name != NULL && version != NULL)
        return fetch(reader, name, version,
                     pom->path ? uw_pom_sources(&pom->model, false, NULL) : pom->model.sources,
                     pom->source);
    uw_gaps_add(reader->reading->gaps, pom->source,
                "a <parent> is not in the repository; give its group, artifact and version");
    return NULL;
}

static void inherit(UwMavenReader *reader, UwPom *pom, unsigned depth)
{
    if (pom->is_inherited)
        return;
    pom->is_inheriting = true;
    const UwNode *element = uw_node_get(pom->project, "parent");
    UwPom *parent = element != NULL ? find_parent(reader, pom, element) : NULL;
    if (parent != NULL && !parent->is_inheriting && depth < DEPTH_LIMIT)
        inherit(reader, parent, depth + 1);
    if (parent != NULL && (!parent->is_inherited || parent->ancestors == DEPTH_LIMIT)) {
        uw_gaps_add(reader->reading->gaps, pom->source,
                    "its parents form a cycle, or are more than %d; correct a <parent>",
                    DEPTH_LIMIT);
        parent = NULL;
    }
    pom->parent = parent;
    pom->ancestors = parent != NULL ? parent->ancestors + 1 : 0;
    pom->model.is_incomplete = parent != NULL ? parent->model.is_incomplete : element != NULL;
    UW_EACH (UwPomLayer, layer, parent != NULL ? parent->model.layers : NULL)
        if (layer->pom != NULL)
            g_ptr_array_add(pom->model.layers, layer);
    if (pom->path != NULL)
        pom->model.sources = uw_pom_sources(&pom->model, false, reader->reading->gaps);
    pom->is_inheriting = false;
    pom->is_inherited = true;
}

void uw_pom_inherit(UwMavenReader *reader, UwPom *pom)
{
    inherit(reader, pom, 0);
}

UwPom *uw_pom_fetch(UwMavenReader *reader, const char *name, const char *version,
                    GPtrArray *sources, const char *source)
{
    UwPom *pom = fetch(reader, name, version, sources, source);
    if (pom != NULL)
        inherit(reader, pom, 0);
    return pom;
}

UwPomModel *uw_pom_overlay(const UwPomModel *model, UwPomLayer *layer)
{
    UwPomModel *overlay = uw_maven_new(model->reader, UwPomModel);
    *overlay = *model;
    overlay->imports = NULL;
    overlay->layers = uw_maven_list(model->reader);
    g_ptr_array_add(overlay->layers, layer);
    UW_EACH (UwPomLayer, below, model->layers)
        if (!below->is_default || below->pom != layer->pom)
            g_ptr_array_add(overlay->layers, below);
    return overlay;
}
