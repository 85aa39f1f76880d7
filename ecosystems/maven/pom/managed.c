/* The versions that <dependencyManagement>, its BOMs and <pluginManagement> give. */
#include "core/syntax/xml.h"
#include "ecosystems/maven/pom/model.h"

#include <string.h>

/* Keys of a layer's index that no artifact can have. */
#define COMPUTED "$"
#define IMPORTED "<"

static const GPtrArray *entries(UwMavenReader *reader, UwPomLayer *layer, bool is_plugin,
                                const char *key)
{
    if (layer->node == NULL)
        return NULL;
    GHashTable **index = &layer->managed[is_plugin];
    if (*index != NULL)
        return g_hash_table_lookup(*index, key);
    *index = uw_maven_table(reader);
    const UwNode *list = is_plugin
                             ? uw_node_at(layer->node, "build", "pluginManagement", "plugins")
                             : uw_node_at(layer->node, "dependencyManagement", "dependencies");
    UW_NODE_EACH (entry, list) {
        const char *artifact = uw_xml_get_text(entry, "artifactId");
        if (g_strcmp0(uw_xml_get_text(entry, "scope"), "import") == 0)
            uw_maven_file_under(reader, *index, IMPORTED, (void *)entry);
        else if (uw_xml_get_text(entry, "version") != NULL)
            uw_maven_file_under(reader, *index, uw_pom_is_resolved(artifact) ? artifact : COMPUTED,
                                (void *)entry);
    }
    return g_hash_table_lookup(*index, key);
}

static bool agree(const UwPomModel *model, const UwNode *a, const UwNode *b, const char *field,
                  const char *fallback)
{
    const char *left = uw_pom_field(model, NULL, a, field).text;
    const char *right = uw_pom_field(model, NULL, b, field).text;
    return strcmp(left ? left : fallback, right ? right : fallback) == 0;
}

/* An entry for another type or classifier is a last resort, kept in `near`. */
static UwMavenValue search(const UwPomModel *model, const char *name, const UwNode *user,
                           bool is_plugin, UwMavenValue *near)
{
    const char *keys[] = {strchr(name, ':') + 1, COMPUTED};
    UW_EACH (UwPomLayer, layer, model->layers)
        for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
            const GPtrArray *found = entries(model->reader, layer, is_plugin, keys[i]);
            UW_EACH (const UwNode, entry, found) {
                if (g_strcmp0(uw_pom_name(model, entry, is_plugin), name) != 0)
                    continue;
                UwMavenValue version = uw_pom_field(model, layer->pom, entry, "version");
                if (agree(model, entry, user, "classifier", "") &&
                    agree(model, entry, user, "type", "jar"))
                    return version;
                if (near->text == NULL)
                    *near = version;
            }
        }
    return (UwMavenValue){0};
}

static UwPom *find_bom(const UwPomModel *whole, const UwPomModel *model, const UwPomLayer *layer,
                       const char *name, const UwNode *entry)
{
    const char *version = uw_pom_field(model, layer->pom, entry, "version").text;
    UwPom *local = uw_pom_find_local(model, name, version);
    if (local != NULL)
        return local;
    if (uw_pom_is_resolved(name) && uw_pom_is_resolved(version))
        return uw_pom_fetch(model->reader, name, version, whole->sources, layer->pom->source);
    if (!model->is_incomplete)
        uw_gaps_add(model->reader->reading->gaps, layer->pom->source,
                    "the version of the BOM %s is unknown; define it in the POM", name);
    return NULL;
}

/* The BOMs that `model` itself imports, in order. */
static GPtrArray *direct_imports(UwPomModel *whole, const UwPomModel *model)
{
    GPtrArray *boms = g_ptr_array_new();
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    UW_EACH (UwPomLayer, layer, model->layers) {
        const GPtrArray *imported = entries(model->reader, layer, false, IMPORTED);
        UW_EACH (const UwNode, entry, imported) {
            const char *name = uw_pom_name(model, entry, false);
            if (name == NULL || !g_hash_table_add(names, (void *)name))
                continue;
            UwPom *bom = find_bom(whole, model, layer, name, entry);
            whole->is_incomplete |= bom == NULL || bom->model.is_incomplete;
            if (bom != NULL)
                g_ptr_array_add(boms, bom);
        }
    }
    return boms;
}

/* Depth first, which is Maven's precedence. */
static void gather_imports(UwPomModel *whole)
{
    whole->imports = uw_maven_list(whole->reader);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) stack = g_ptr_array_new();
    for (const UwPomModel *model = whole; model != NULL;) {
        g_autoptr(GPtrArray) boms = direct_imports(whole, model);
        for (unsigned i = boms->len; i-- > 0;)
            g_ptr_array_add(stack, boms->pdata[i]);
        for (model = NULL; model == NULL && stack->len > 0;) {
            UwPom *bom = g_ptr_array_steal_index(stack, stack->len - 1);
            if (!g_hash_table_add(seen, bom))
                continue;
            g_ptr_array_add(whole->imports, bom);
            model = &bom->model;
        }
    }
}

UwMavenValue uw_pom_managed(UwPomModel *model, const char *name, const UwNode *user, bool is_plugin)
{
    UwMavenValue near = {0};
    UwMavenValue version = search(model, name, user, is_plugin, &near);
    if (version.text == NULL && !is_plugin && model->imports == NULL)
        gather_imports(model);
    UW_EACH (const UwPom, bom, is_plugin ? NULL : model->imports)
        if (version.text == NULL)
            version = search(&bom->model, name, user, false, &near);
    return version.text != NULL ? version : near;
}
