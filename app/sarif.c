#include "app/sarif.h"

#include "app/scan_document.h"
#include "impact/impact.h"

#include <string.h>

#define SCHEMA "https://json.schemastore.org/sarif-2.1.0.json"

typedef struct {
    json_t *rules; /* by id */
    json_t *results;
} Log;

/* Dashboards rank by `security-severity`, a CVSS score; each stands for its band. */
static const struct {
    const char *level, *score;
} risks[] = {
    [UW_RISK_UNKNOWN] = {"warning", NULL},   [UW_RISK_LOW] = {"note", "2.0"},
    [UW_RISK_MODERATE] = {"warning", "5.5"}, [UW_RISK_HIGH] = {"error", "8.0"},
    [UW_RISK_CRITICAL] = {"error", "9.5"},   [UW_RISK_MALICIOUS] = {"error", "10.0"},
};

/* In a message, brackets would make a link and braces a placeholder. */
static json_t *spell_message(const char *text)
{
    g_autoptr(GString) escaped = g_string_new(text);
    g_string_replace(escaped, "\\", "\\\\", 0);
    g_string_replace(escaped, "[", "\\[", 0);
    g_string_replace(escaped, "]", "\\]", 0);
    g_string_replace(escaped, "{", "{{", 0);
    g_string_replace(escaped, "}", "}}", 0);
    return json_pack("{so}", "text", uw_json_string(escaped->str));
}

/* Takes `properties`. */
static void add_rule(Log *log, const char *id, const char *summary, json_t *properties)
{
    json_object_set_new(log->rules, id,
                        json_pack("{so so so}", "id", uw_json_string(id), "shortDescription",
                                  spell_message(summary), "properties", properties));
}

static void add_result(Log *log, const char *rule, const char *level, const char *message,
                       const char *file, UwPosition position)
{
    g_autofree char *uri = g_uri_escape_string(file, "/", false);
    json_array_append_new(log->results,
                          json_pack("{so ss so s[{s{s{ss} s{si si}}}]}", "ruleId",
                                    uw_json_string(rule), "level", level, "message",
                                    spell_message(message), "locations", "physicalLocation",
                                    "artifactLocation", "uri", uri, "region", "startLine",
                                    MAX(position.line, 1), "startColumn", MAX(position.column, 1)));
}

static void add_advisory(Log *log, const UwStanding *standing, const UwAdvisory *advisory,
                         const char *file, UwPosition position)
{
    const char *summary = advisory->summary != NULL ? advisory->summary : advisory->id;
    add_rule(log, advisory->id, summary,
             json_pack("{s[s] ss*}", "tags", "security", "security-severity",
                       risks[advisory->risk].score));
    bool fixed =
        standing->change != NULL && uw_advisories_hold(standing->change->advisories, advisory);
    const char *remedy = fixed                 ? "The fix is "
                         : standing->unchecked ? "Its fix could not be looked up"
                                               : "No fix can be taken";
    g_autofree char *message =
        g_strdup_printf("%s affects %s %s: %s%s %s%s.", advisory->id, standing->dependency->name,
                        standing->current, summary, g_str_has_suffix(summary, ".") ? "" : ".",
                        remedy, fixed ? standing->target->version : "");
    add_result(log, advisory->id, risks[advisory->risk].level, message, file, position);
}

static void add_sites(Log *log, const UwChange *change, const UwImpact *impact)
{
    const UwMove *lead = uw_change_lead(change);
    g_autofree char *summary = g_strdup_printf("Code that %s %s affects", lead->name, lead->to);
    if (impact->sites->len > 0)
        add_rule(log, change->id, summary, json_pack("{s[s]}", "tags", "upgrade"));
    UW_EACH (const UwSite, site, impact->sites)
        add_result(log, change->id, site->severity == UW_SEVERITY_BREAKING ? "warning" : "note",
                   site->message, site->file, site->position);
}

static json_t *spell_invocation(const UwGaps *gaps)
{
    json_t *notifications = json_array();
    const GPtrArray *lists[] = {gaps->gaps, gaps->notes};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        UW_EACH (const UwRemark, remark, lists[i]) {
            g_autofree char *text = g_strconcat(remark->source, ": ", remark->reason, NULL);
            json_array_append_new(notifications,
                                  json_pack("{ss so}", "level", i == 0 ? "error" : "note",
                                            "message", spell_message(text)));
        }
    return json_pack("{sb so}", "executionSuccessful", gaps->gaps->len == 0,
                     "toolExecutionNotifications", notifications);
}

static bool continues_a_name(const char *text, size_t size, size_t at)
{
    return at < size &&
           (g_ascii_isalnum(text[at]) || text[at] == '-' || text[at] == '_' || text[at] == '.');
}

/* Where no version is written, as under a BOM: the first mention of the name's last part. */
static UwPlace find_mention(UwTree *tree, const UwDependency *dependency)
{
    const char *colon = strrchr(dependency->name, ':');
    const char *word = colon != NULL ? colon + 1 : dependency->name;
    g_autoptr(GBytes) bytes = uw_tree_read(tree, dependency->manifest, UW_LOCKFILE_LIMIT, NULL);
    size_t size = 0;
    const char *text = bytes != NULL ? g_bytes_get_data(bytes, &size) : NULL;
    UwSpan span = {0};
    while (text != NULL && (span = uw_text_find(bytes, (UwSpan){span.end, size}, word)).end > 0)
        if (!continues_a_name(text, size, span.start - 1) &&
            !continues_a_name(text, size, span.end))
            break;
    return (UwPlace){dependency->manifest, span};
}

json_t *uw_sarif_log(const UwSession *session, const UwScan *scan, const GPtrArray *impacts)
{
    g_autoptr(json_t) by_id = json_object();
    Log log = {by_id, json_array()};
    g_autoptr(UwPlaces) places = uw_places_new();
    UW_EACH (const UwStanding, standing, scan->standings) {
        const UwDependency *dependency = standing->dependency;
        if (standing->advisories == NULL)
            continue;
        const UwPlace place = dependency->place.path != NULL && dependency->place.span.end > 0
                                  ? dependency->place
                                  : find_mention(session->tree, dependency);
        UwPosition position = uw_places_find(places, session->tree, &place);
        UW_EACH (const UwAdvisory, advisory, standing->advisories)
            add_advisory(&log, standing, advisory, place.path, position);
    }
    for (unsigned i = 0; impacts != NULL && i < impacts->len; i++)
        add_sites(&log, scan->changes->pdata[i], impacts->pdata[i]);
    json_t *rules = json_array();
    for (void *at = json_object_iter(by_id); at != NULL; at = json_object_iter_next(by_id, at))
        json_array_append(rules, json_object_iter_value(at));
    return json_pack("{ss ss s[{s{s{ss ss so}} ss s[o] so}]}", "$schema", SCHEMA, "version",
                     "2.1.0", "runs", "tool", "driver", "name", "Upwright", "version", UW_VERSION,
                     "rules", rules, "columnKind", "unicodeCodePoints", "invocations",
                     spell_invocation(session->gaps), "results", log.results);
}
