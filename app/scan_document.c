#include "app/scan_document.h"

#include "core/document.h"
#include "impact/impact.h"

#include <string.h>
#include <yajl/yajl_gen.h>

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

static void put_string(yajl_gen out, const char *text)
{
    g_autofree char *mended =
        text != NULL && !g_utf8_validate(text, -1, NULL) ? g_utf8_make_valid(text, -1) : NULL;
    text = mended != NULL ? mended : text;
    if (text != NULL)
        yajl_gen_string(out, (const unsigned char *)text, strlen(text));
    else
        yajl_gen_null(out);
}

/* Returns `out`, for the value. */
static yajl_gen put_key(yajl_gen out, const char *key)
{
    yajl_gen_string(out, (const unsigned char *)key, strlen(key));
    return out;
}

static void put_place(yajl_gen out, const UwPlace *place, const UwLines *lines)
{
    if (lines == NULL) {
        yajl_gen_null(out);
        return;
    }
    yajl_gen_map_open(out);
    put_string(put_key(out, "file"), place->path);
    yajl_gen_integer(put_key(out, "line"), uw_lines_number(lines, place->span.start));
    yajl_gen_integer(put_key(out, "start"), (long long)place->span.start);
    yajl_gen_integer(put_key(out, "end"), (long long)place->span.end);
    yajl_gen_map_close(out);
}

static void put_standing(yajl_gen out, const UwStanding *standing, const UwLines *lines)
{
    const UwDependency *dependency = standing->dependency;
    const char *const texts[][2] = {
        {"ecosystem", dependency->workspace->ecosystem->name},
        {"name", dependency->name},
        {"version", dependency->version},
        {"range", dependency->range},
        {"alias", dependency->alias},
        {"manifest", dependency->manifest},
        {"origin", uw_origin_name(dependency->origin)},
        {"section", dependency->section},
        {"status", uw_status_name(standing->status)},
        {"change", standing->change != NULL ? standing->change->id : NULL},
        {"deprecated", standing->deprecated},
        {"successor", standing->successor},
    };
    yajl_gen_map_open(out);
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        put_string(put_key(out, texts[i][0]), texts[i][1]);
    yajl_gen_bool(put_key(out, "direct"), dependency->direct);
    put_place(put_key(out, "declaration"), &dependency->place, lines);
    yajl_gen_array_open(put_key(out, "held"));
    UW_EACH (const UwHeld, held, standing->held) {
        yajl_gen_map_open(out);
        put_string(put_key(out, "version"), held->version);
        put_string(put_key(out, "reason"), held->reason);
        yajl_gen_map_close(out);
    }
    yajl_gen_array_close(out);
    yajl_gen_array_open(put_key(out, "advisories"));
    UW_EACH (const UwAdvisory, advisory, standing->advisories)
        put_string(out, advisory->id);
    yajl_gen_array_close(out);
    yajl_gen_map_close(out);
}

static void free_writer(void *out)
{
    yajl_gen_free(out);
}

GBytes *uw_scan_dependencies(const UwSession *session, const UwScan *scan)
{
    g_autoptr(UwPlaces) places = uw_places_new();
    yajl_gen out = yajl_gen_alloc(NULL);
    yajl_gen_map_open(out);
    yajl_gen_array_open(put_key(out, "dependencies"));
    UW_EACH (const UwStanding, standing, scan->standings)
        put_standing(out, standing, lines_of(places, session->tree, &standing->dependency->place));
    yajl_gen_array_close(out);
    yajl_gen_map_close(out);
    const unsigned char *text = NULL;
    size_t length = 0;
    yajl_gen_get_buf(out, &text, &length);
    return g_bytes_new_with_free_func(text, length, free_writer, out);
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
    g_autoptr(GHashTable) listed = g_hash_table_new(g_str_hash, g_str_equal);
    json_t *advisories = json_array();
    UW_EACH (const UwStanding, standing, scan->standings) {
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
            json_object_update_new(fields, uw_impact_document(impact, change));
        json_array_append_new(changes, fields);
    }
    return json_pack("{so so}", "changes", changes, "advisories", advisories);
}
