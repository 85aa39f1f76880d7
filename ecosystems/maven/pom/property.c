#include "core/syntax/xml.h"
#include "ecosystems/maven/pom/model.h"

#include <string.h>

/* Past either limit a reference stays as written, which ends cycles too. */
#define REFERENCE_LIMIT 100
#define LENGTH_LIMIT (4 * UW_KIB)

typedef struct {
    const UwPomModel *model;
    GString *out;
    unsigned references, parts;
    UwMavenValue last_part;
    bool has_own_version; /* which no upgrade may edit */
} Expansion;

bool uw_pom_is_resolved(const char *text)
{
    return text != NULL && strstr(text, "${") == NULL;
}

const char *uw_pom_coordinate(const UwPom *pom, const char *name)
{
    const char *text = uw_xml_get_text(pom->project, name);
    if (text != NULL || strcmp(name, "artifactId") == 0)
        return text;
    text = uw_xml_get_text(uw_node_get(pom->project, "parent"), name);
    return text == NULL && pom->parent != NULL ? uw_pom_coordinate(pom->parent, name) : text;
}

static UwMavenValue written(const UwPom *pom, const UwNode *element, const char *name)
{
    if (uw_xml_get_text(element, name) == NULL)
        return (UwMavenValue){0};
    const UwNode *node = uw_node_get(element, name);
    return (UwMavenValue){node->text, pom ? pom->path : NULL, node->span};
}

static UwMavenValue project_field(Expansion *expansion, const char *name)
{
    const UwPom *pom = expansion->model->pom;
    if (g_str_has_prefix(name, "parent.")) {
        expansion->has_own_version |=
            strcmp(name, "parent.version") == 0 && pom->parent != NULL && pom->parent->path != NULL;
        return written(pom, uw_node_get(pom->project, "parent"), name + strlen("parent."));
    }
    if (strcmp(name, "prerequisites.maven") == 0)
        return written(NULL, uw_node_get(pom->project, "prerequisites"), "maven");
    if (!g_strv_contains(UW_STRV("groupId", "artifactId", "version"), name))
        return (UwMavenValue){0};
    expansion->has_own_version |= strcmp(name, "version") == 0;
    return (UwMavenValue){uw_pom_coordinate(pom, name)};
}

static const UwMavenValue *find_property(const GPtrArray *layers, const char *name)
{
    UW_EACH (const UwPomLayer, layer, layers) {
        const UwMavenValue *value = g_hash_table_lookup(layer->properties, name);
        if (value != NULL)
            return value;
    }
    return NULL;
}

static UwMavenValue look_up(Expansion *expansion, const char *name)
{
    if (g_str_has_prefix(name, "project.") || g_str_has_prefix(name, "pom.")) {
        UwMavenValue field = project_field(expansion, strchr(name, '.') + 1);
        if (field.text != NULL)
            return field;
    }
    expansion->has_own_version |= strcmp(name, "revision") == 0;
    const UwMavenValue *value = find_property(expansion->model->layers, name);
    /* One that only profiles define, such as one for each JDK, is taken from the first. */
    for (const UwPom *pom = expansion->model->pom; value == NULL && pom != NULL; pom = pom->parent)
        value = find_property(pom->profiles, name);
    return value != NULL ? *value : project_field(expansion, name);
}

static void append(Expansion *expansion, UwMavenValue value, const char *start, const char *end)
{
    if (start == end)
        return;
    g_string_append_len(expansion->out, start, MIN((size_t)(end - start), LENGTH_LIMIT));
    expansion->parts++;
    if (start != value.text || *end != '\0')
        value.span = (UwSpan){0};
    expansion->last_part = value;
}

static void expand(Expansion *expansion, UwMavenValue value)
{
    const char *at = value.text;
    for (const char *open, *close; expansion->references < REFERENCE_LIMIT &&
                                   (open = strstr(at, "${")) && (close = strchr(open, '}'));
         at = close + 1) {
        expansion->references++;
        g_autofree char *name = g_strndup(open + 2, close - open - 2);
        UwMavenValue inner = look_up(expansion, name);
        bool is_known = inner.text != NULL && strnlen(inner.text, LENGTH_LIMIT) < LENGTH_LIMIT;
        append(expansion, value, at, is_known ? open : close + 1);
        if (is_known)
            expand(expansion, inner);
    }
    append(expansion, value, at, at + strlen(at));
}

UwMavenValue uw_pom_expand(const UwPomModel *model, UwMavenValue value)
{
    if (value.text == NULL || uw_pom_is_resolved(value.text))
        return value;
    g_autoptr(GString) out = g_string_new(NULL);
    Expansion expansion = {model, out};
    expand(&expansion, value);
    UwMavenValue result =
        expansion.parts == 1 ? expansion.last_part : (UwMavenValue){0, value.path};
    result.text = uw_maven_keep(model->reader, out->str);
    if (expansion.has_own_version || result.path == NULL)
        return (UwMavenValue){result.text};
    return result;
}

UwMavenValue uw_pom_field(const UwPomModel *model, const UwPom *pom, const UwNode *element,
                          const char *name)
{
    UwMavenValue value = uw_pom_expand(model, written(pom, element, name));
    return value.path != NULL ? value : (UwMavenValue){value.text};
}

const char *uw_pom_name(const UwPomModel *model, const UwNode *element, bool is_plugin)
{
    const char *group = uw_pom_field(model, NULL, element, "groupId").text;
    if (group == NULL && is_plugin)
        group = "org.apache.maven.plugins";
    return uw_maven_name(model->reader, group,
                         uw_pom_field(model, NULL, element, "artifactId").text);
}

static void gather_mentions(UwPom *pom, const UwNode *node)
{
    for (const char *open, *close = node->text;
         close != NULL && (open = strstr(close, "${")) && (close = strchr(open, '}'));) {
        char *name = g_strndup(open + 2, close - open - 2);
        g_hash_table_add(pom->mentioned, (void *)uw_maven_take(pom->model.reader, name));
    }
    UW_NODE_EACH (child, node)
        gather_mentions(pom, child);
}

bool uw_pom_mentions(UwPom *pom, const UwPomLayer *layer)
{
    if (pom->mentioned == NULL) {
        pom->mentioned = uw_maven_table(pom->model.reader);
        gather_mentions(pom, pom->project);
    }
    GHashTableIter each;
    g_hash_table_iter_init(&each, layer->properties);
    for (void *name; g_hash_table_iter_next(&each, &name, NULL);)
        if (g_hash_table_contains(pom->mentioned, name))
            return true;
    return false;
}
