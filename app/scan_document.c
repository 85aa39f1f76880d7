#include "app/scan_document.h"

#include "core/document.h"
#include "impact/impact.h"

UwPlaces *uw_places_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)uw_lines_free);
}

static const UwLines *lines_of(UwPlaces *places, UwTree *tree, const UwPlace *place)
{
    if (place->path == NULL || place->span.end == 0)
        return NULL;
    UwLines *lines = g_hash_table_lookup(places, place->path);
    if (lines == NULL) {
        g_autoptr(GBytes) text = uw_tree_read(tree, place->path, UW_LOCKFILE_LIMIT, NULL);
        if (text == NULL)
            return NULL;
        g_hash_table_insert(places, g_strdup(place->path), lines = uw_lines_new(text));
    }
    return lines;
}

UwPosition uw_places_find(UwPlaces *places, UwTree *tree, const UwPlace *place)
{
    const UwLines *lines = lines_of(places, tree, place);
    return lines != NULL ? uw_lines_position(lines, place->span.start) : (UwPosition){0};
}

static json_t *spell_place(UwPlaces *places, UwTree *tree, const UwPlace *place)
{
    const UwLines *lines = lines_of(places, tree, place);
    if (lines == NULL)
        return json_null();
    return json_pack("{so si sI sI}", "file", uw_json_string(place->path), "line",
                     uw_lines_number(lines, place->span.start), "start",
                     (json_int_t)place->span.start, "end", (json_int_t)place->span.end);
}

static json_t *spell_standing(const UwStanding *standing, json_t *declaration)
{
    const UwDependency *dependency = standing->dependency;
    const struct {
        const char *key;
        json_t *value;
    } fields[] = {
        {"ecosystem", json_string(dependency->workspace->ecosystem->name)},
        {"name", uw_json_string(dependency->name)},
        {"version", uw_json_string(dependency->version)},
        {"range", uw_json_string(dependency->range)},
        {"alias", uw_json_string(dependency->alias)},
        {"manifest", uw_json_string(dependency->manifest)},
        {"direct", json_boolean(dependency->direct)},
        {"origin", json_string(uw_origin_name(dependency->origin))},
        {"section", uw_json_string(dependency->section)},
        {"declaration", declaration},
        {"status", json_string(uw_status_name(standing->status))},
        {"change", uw_json_string(standing->change != NULL ? standing->change->id : NULL)},
        {"held", uw_document_held(standing->held)},
        {"advisories", uw_document_advisory_ids(standing->advisories)},
        {"deprecated", uw_json_string(standing->deprecated)},
        {"successor", uw_json_string(standing->successor)},
    };
    json_t *object = json_object();
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        json_object_set_new_nocheck(object, fields[i].key, fields[i].value);
    return object;
}

static const char *group_of(const UwConfig *config, const UwChange *change)
{
    UW_EACH (const UwGroup, group, config->groups)
        if (uw_ecosystem_names_match(change->ecosystem, group->patterns,
                                     uw_change_lead(change)->name))
            return group->name;
    return NULL;
}

json_t *uw_scan_document(const UwSession *session, const UwScan *scan, const GPtrArray *impacts)
{
    g_autoptr(UwPlaces) places = uw_places_new();
    g_autoptr(GHashTable) listed = g_hash_table_new(g_str_hash, g_str_equal);
    json_t *dependencies = json_array();
    json_t *advisories = json_array();
    UW_EACH (const UwStanding, standing, scan->standings) {
        json_t *declaration = spell_place(places, session->tree, &standing->dependency->place);
        json_array_append_new(dependencies, spell_standing(standing, declaration));
        UW_EACH (const UwAdvisory, advisory, standing->advisories)
            if (g_hash_table_add(listed, advisory->id))
                json_array_append_new(advisories, uw_document_advisory(advisory));
    }
    json_t *changes = json_array();
    UW_EACH (const UwChange, change, scan->changes) {
        json_t *fields = uw_document_change(change);
        json_object_set_new(fields, "group", uw_json_string(group_of(session->config, change)));
        const UwImpact *impact = uw_each_at(impacts, json_array_size(changes));
        if (impact != NULL)
            json_object_update_new(fields,
                                   json_pack("{ss so}", "verdict", uw_verdict_name(impact->verdict),
                                             "sites", uw_document_sites(impact->sites)));
        json_array_append_new(changes, fields);
    }
    return json_pack("{so so so}", "dependencies", dependencies, "changes", changes, "advisories",
                     advisories);
}
