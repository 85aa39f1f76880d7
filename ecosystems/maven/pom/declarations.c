#include "ecosystems/maven/pom/declarations.h"

#include "core/syntax/xml.h"

#include <string.h>

/* No such plugin is published: the entry only holds settings for Eclipse. */
#define ECLIPSE_SETTINGS "org.eclipse.m2e:lifecycle-mapping"

typedef enum {
    KIND_DEPENDENCY,
    KIND_MANAGED,
    KIND_PLUGIN,
    KIND_TOOL, /* an extension, or what a plugin runs with */
    KIND_PARENT,
} Kind;

typedef struct {
    UwWorkspace *workspace;
    UwPomModel *model;
    GPtrArray *plugin_sources;
    const UwPomLayer *profile; /* the inactive one that is tried out, or NULL */
    const UwPomLayer *layer;   /* that whose elements are being read */
    const char *manifest;
} Listing;

static const struct {
    const char *const *path;
    Kind kind;
} lists[] = {
    {UW_STRV("dependencies"), KIND_DEPENDENCY},
    {UW_STRV("dependencyManagement", "dependencies"), KIND_MANAGED},
    {UW_STRV("build", "plugins"), KIND_PLUGIN},
    {UW_STRV("build", "pluginManagement", "plugins"), KIND_PLUGIN},
    {UW_STRV("reporting", "plugins"), KIND_PLUGIN},
    {UW_STRV("build", "extensions"), KIND_TOOL},
};

static UwMavenValue version_in(UwPomModel *model, const UwPom *holder, const UwNode *element,
                               const char *name, Kind kind)
{
    UwMavenValue version = uw_pom_field(model, holder, element, "version");
    if (version.text != NULL || (kind != KIND_DEPENDENCY && kind != KIND_PLUGIN))
        return version;
    return uw_pom_managed(model, name, element, kind == KIND_PLUGIN);
}

/* The model under which the elements of other layers are listed already. */
static UwPomModel *model_before(const Listing *listing)
{
    UwPom *pom = listing->model->pom;
    return listing->profile != NULL ? &pom->model : &pom->parent->model;
}

static bool stand_together(UwMavenValue a, UwMavenValue b)
{
    return a.path == b.path && a.span.start == b.span.start;
}

/* Whether a property of the tree gives the element another version than before. */
static bool is_overridden(const Listing *listing, const UwNode *element)
{
    const UwPom *holder = listing->layer->pom;
    UwMavenValue version = uw_pom_field(listing->model, holder, element, "version");
    if (version.path == NULL)
        return false;
    UwMavenValue old = uw_pom_field(model_before(listing), holder, element, "version");
    return !stand_together(old, version) || g_strcmp0(old.text, version.text) != 0;
}

/* Whether a dependency from another layer is here one that is listed nowhere else. */
static bool is_news(const Listing *listing, const UwNode *element, const char *name,
                    UwMavenValue version)
{
    UwPomModel *before = model_before(listing);
    if (before->pom->path == NULL || g_strcmp0(uw_pom_name(before, element, false), name) != 0)
        return true;
    UwMavenValue old = version_in(before, listing->layer->pom, element, name, KIND_DEPENDENCY);
    return (!stand_together(old, version) || g_strcmp0(old.text, version.text) != 0) &&
           uw_pom_find_local(listing->model, name, version.text) == NULL;
}

static const char *section_of(const Listing *listing, Kind kind, const char *scope)
{
    static const char *const sections[] = {"dependencies", "managed", "plugin", "plugin", "parent"};
    if (kind == KIND_DEPENDENCY && g_strcmp0(scope, "test") == 0 && listing->profile == NULL)
        return "dev";
    return listing->profile != NULL && kind <= KIND_MANAGED ? "profile" : sections[kind];
}

/* Reports what Maven could not resolve either. False if nothing is left to list. */
static bool check(const Listing *listing, UwMavenDeclaration *declaration, Kind kind)
{
    UwGaps *gaps = listing->model->reader->reading->gaps;
    const char *name = declaration->name, *version = declaration->version.text;
    if (uw_pom_is_resolved(name) && uw_pom_is_resolved(version))
        return true;
    if (version == NULL && kind != KIND_DEPENDENCY)
        return false;
    declaration->version = (UwMavenValue){0};
    if (listing->model->is_incomplete)
        return uw_pom_is_resolved(name);
    if (version == NULL && uw_pom_is_resolved(name))
        uw_gaps_add(gaps, listing->manifest,
                    "%s has no version, and no parent or BOM gives one; add a <version>", name);
    else
        uw_gaps_add(gaps, listing->manifest,
                    "%s:%s holds a property that no POM defines, or a circular one; define it "
                    "under <properties>",
                    name, version != NULL ? version : "");
    return uw_pom_is_resolved(name);
}

static void list_element(const Listing *listing, const UwNode *element, Kind kind)
{
    UwPomModel *model = listing->model;
    const UwPomLayer *layer = listing->layer;
    bool is_own = listing->profile ? layer == listing->profile : layer->pom == model->pom;
    if (!is_own && kind != KIND_DEPENDENCY && !is_overridden(listing, element))
        return;
    const char *name = uw_pom_name(model, element, kind == KIND_PLUGIN);
    if (name == NULL) {
        if (is_own && kind != KIND_PARENT)
            uw_gaps_add(model->reader->reading->gaps, listing->manifest,
                        "a <%s> lacks its <groupId> or <artifactId>; add it", element->key);
        return;
    }
    if (strcmp(name, ECLIPSE_SETTINGS) == 0)
        return;
    const char *scope = uw_pom_field(model, NULL, element, "scope").text;
    UwMavenDeclaration declaration = {
        .name = name,
        .version = version_in(model, layer->pom, element, name, kind),
        .section = section_of(listing, kind, scope),
        .sources =
            kind == KIND_PLUGIN || kind == KIND_TOOL ? listing->plugin_sources : model->sources,
    };
    if (!is_own && kind == KIND_DEPENDENCY && !is_news(listing, element, name, declaration.version))
        return;
    if (g_strcmp0(scope, "system") == 0)
        declaration.origin = UW_ORIGIN_PATH;
    else if (uw_pom_find_local(model, name, declaration.version.text) != NULL)
        declaration.origin = UW_ORIGIN_WORKSPACE;
    else if (!check(listing, &declaration, kind))
        return;
    uw_maven_declare(model->reader, listing->workspace, listing->manifest, &declaration);
}

static void list_all(const Listing *listing, const UwNode *list, Kind kind)
{
    UW_NODE_EACH (element, list) {
        if (element->key[0] == '@')
            continue;
        list_element(listing, element, kind);
        if (kind != KIND_PLUGIN)
            continue;
        list_all(listing, uw_node_get(element, "dependencies"), KIND_TOOL);
        list_all(listing, uw_node_at(element, "configuration", "annotationProcessorPaths"),
                 KIND_TOOL);
    }
}

/* If not, a module need not go through all that its parents manage. */
static bool sets_inherited_property(const UwPomModel *model)
{
    UW_EACH (const UwPomLayer, layer, model->layers)
        for (UwPom *above = model->pom->parent; above != NULL; above = above->parent)
            if ((layer->pom == model->pom || layer->pom == NULL) && uw_pom_mentions(above, layer))
                return true;
    return false;
}

static void list_model(Listing *listing)
{
    const UwPom *pom = listing->model->pom;
    bool sets_properties = sets_inherited_property(listing->model);
    UW_EACH (const UwPomLayer, layer, listing->model->layers) {
        listing->layer = layer;
        for (size_t i = 0; i < G_N_ELEMENTS(lists) && layer->pom != NULL; i++)
            if (layer->pom == pom || sets_properties || lists[i].kind == KIND_DEPENDENCY)
                list_all(listing, uw_node_follow(layer->node, lists[i].path), lists[i].kind);
    }
}

static Listing start_listing(UwPomModel *model, UwWorkspace *workspace)
{
    return (Listing){
        .workspace = workspace,
        .model = model,
        .plugin_sources = uw_pom_sources(model, true, model->reader->reading->gaps),
        .layer = model->pom->main,
        .manifest = model->pom->path,
    };
}

void uw_pom_list_dependencies(UwPom *pom, UwWorkspace *workspace)
{
    Listing listing = start_listing(&pom->model, workspace);
    const UwNode *parent = uw_node_get(pom->project, "parent");
    if (parent != NULL)
        list_element(&listing, parent, KIND_PARENT);
    list_model(&listing);
    UW_EACH (UwPomLayer, profile, pom->profiles) {
        if (profile->is_active)
            continue;
        UwPomModel *model = uw_pom_overlay(&pom->model, profile);
        model->sources = uw_pom_sources(model, false, model->reader->reading->gaps);
        listing = start_listing(model, workspace);
        listing.profile = profile;
        list_model(&listing);
    }
}

void uw_pom_list_extensions(UwPom *pom, UwWorkspace *workspace, const char *path)
{
    UwPom holder = {.path = path};
    Listing listing = start_listing(&pom->model, workspace);
    listing.layer = listing.profile = &(UwPomLayer){&holder};
    listing.manifest = path;
    list_all(&listing, uw_maven_parse_file(pom->model.reader, path, uw_xml_read), KIND_TOOL);
}
