#include "core/document.h"

#include "core/ecosystem.h"

#define SCHEMA 1

static json_t *spell_quote(const UwQuote *quote)
{
    return quote->text == NULL
               ? json_null()
               : json_pack("{so so so*}", "text", uw_json_string(quote->text), "source",
                           uw_json_string(quote->source), "link",
                           quote->link != NULL ? uw_json_string(quote->link) : NULL);
}

json_t *uw_document_sites(const GPtrArray *sites)
{
    json_t *list = json_array();
    UW_EACH (const UwSite, site, sites)
        json_array_append_new(
            list,
            json_pack(
                "{so si si so so so so so so ss ss sb so}", "file", uw_json_string(site->file),
                "line", site->position.line, "column", site->position.column, "symbol",
                uw_json_string(site->symbol), "message", uw_json_string(site->message), "rule",
                uw_json_string(site->rule), "replacement", uw_json_string(site->replacement),
                "home", uw_json_string(site->home), "quote", spell_quote(&site->quote), "severity",
                uw_severity_name(site->severity), "resolved", uw_resolution_name(site->resolved),
                "edited", site->edited, "declined", uw_json_string(site->declined)));
    return list;
}

json_t *uw_document_edits(const GPtrArray *edits)
{
    json_t *list = json_array();
    UW_EACH (const UwEdit, edit, edits)
        json_array_append_new(
            list, json_pack("{so so ss so so so so ss*}", "file", uw_json_string(edit->file),
                            "line", edit->line > 0 ? json_integer(edit->line) : json_null(), "by",
                            uw_editor_name(edit->by), "rule", uw_json_string(edit->rule), "summary",
                            uw_json_string(edit->summary), "quote", spell_quote(&edit->quote),
                            "decision", uw_json_string(edit->decision), "resolved",
                            edit->is_compilers ? uw_resolution_name(UW_RESOLVED_COMPILER) : NULL));
    return list;
}

json_t *uw_document_held(const GPtrArray *held)
{
    json_t *list = json_array();
    UW_EACH (const UwHeld, each, held)
        json_array_append_new(list, json_pack("{so so}", "version", uw_json_string(each->version),
                                              "reason", uw_json_string(each->reason)));
    return list;
}

json_t *uw_document_advisory_ids(const GPtrArray *advisories)
{
    json_t *list = json_array();
    UW_EACH (const UwAdvisory, advisory, advisories)
        json_array_append_new(list, uw_json_string(advisory->id));
    return list;
}

json_t *uw_document_advisory(const UwAdvisory *advisory)
{
    return json_pack("{so so ss so so}", "id", uw_json_string(advisory->id), "aliases",
                     uw_json_strings(advisory->aliases), "severity", uw_risk_name(advisory->risk),
                     "summary", uw_json_string(advisory->summary), "published",
                     uw_json_moment(advisory->published));
}

GPtrArray *uw_change_manifests(const UwChange *change)
{
    GPtrArray *manifests = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    UW_EACH (const UwMove, move, change->moves)
        UW_EACH (const UwDependency, dependency, move->dependencies)
            if (g_hash_table_add(seen, dependency->manifest))
                g_ptr_array_add(manifests, dependency->manifest);
    uw_strings_sort(manifests);
    return manifests;
}

static json_t *spell_move(const UwMove *move)
{
    json_t *fields = json_pack("{so so so}", "name", uw_json_string(move->name), "from",
                               uw_json_string(move->from), "to", uw_json_string(move->to));
    if (uw_move_new_name(move) != NULL)
        json_object_set_new(fields, "new_name", uw_json_string(move->target->name));
    return fields;
}

json_t *uw_document_change(const UwChange *change)
{
    const UwMove *lead = uw_change_lead(change);
    json_t *packages = json_array();
    UW_EACH (const UwMove, move, change->moves)
        json_array_append_new(packages, spell_move(move));
    g_autoptr(GPtrArray) manifests = uw_change_manifests(change);
    json_t *fields =
        json_pack("{ss ss ss}", "id", change->id, "kind", uw_change_kind_name(change->kind),
                  "ecosystem", change->ecosystem->name);
    json_object_update(fields, json_array_get(packages, 0));
    json_object_update_new(
        fields,
        json_pack("{so so sb si so so so}", "published", uw_json_moment(lead->target->published),
                  "manifests", uw_json_strings(manifests), "breaking", change->breaking, "priority",
                  change->priority, "advisories", uw_document_advisory_ids(change->advisories),
                  "held", uw_document_held(change->held), "packages", packages));
    return fields;
}

static int compare_remarks(const void *a, const void *b)
{
    return g_strcmp0((*(const UwRemark *const *)a)->source, (*(const UwRemark *const *)b)->source);
}

/* Sorted, since they arrive in the network's order. */
static json_t *spell_remarks(const GPtrArray *remarks)
{
    g_autoptr(GPtrArray) sorted = g_ptr_array_new();
    g_ptr_array_extend(sorted, (GPtrArray *)remarks, NULL, NULL);
    g_ptr_array_sort(sorted, compare_remarks);
    json_t *list = json_array();
    UW_EACH (const UwRemark, remark, sorted)
        json_array_append_new(list, json_pack("{so so}", "source", uw_json_string(remark->source),
                                              "reason", uw_json_string(remark->reason)));
    return list;
}

json_t *uw_document_complete(json_t *body, const UwGaps *gaps)
{
    json_t *document = json_pack("{si}", "schema", SCHEMA);
    if (body != NULL)
        json_object_update_new(document, body);
    json_object_set_new(document, "gaps", spell_remarks(gaps->gaps));
    json_object_set_new(document, "notes", spell_remarks(gaps->notes));
    return document;
}
