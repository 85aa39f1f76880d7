#include "notice/advisories/sheet.h"

#include "core/base/archive.h"
#include "core/base/path.h"
#include "core/change.h"
#include "core/syntax/json.h"
#include "ecosystems/ecosystems.h"
#include "notice/advisories/cvss.h"

#include <string.h>

static void put(GString *sheet, UwTag tag, const char *text)
{
    if (text != NULL)
        g_string_append_c(g_string_append(g_string_append_c(sheet, (char)tag), text), '\0');
}

static void put_risk(GString *sheet, UwRisk risk)
{
    put(sheet, UW_TAG_RISK, (const char[]){(char)('0' + risk), '\0'});
}

static UwRisk risk_called(const char *word)
{
    if (word == NULL)
        return UW_RISK_UNKNOWN;
    for (UwRisk risk = UW_RISK_LOW; risk <= UW_RISK_CRITICAL; risk++)
        if (g_ascii_strcasecmp(word, uw_risk_name(risk)) == 0)
            return risk;
    return g_ascii_strcasecmp(word, "medium") == 0 ? UW_RISK_MODERATE : UW_RISK_UNKNOWN;
}

char *uw_sheet_key(const UwEcosystem *ecosystem, const char *name)
{
    g_autofree char *canonical = ecosystem->canonical_name ? ecosystem->canonical_name(name) : NULL;
    return g_strconcat(ecosystem->name, " ", canonical != NULL ? canonical : name, NULL);
}

/* False for a package of an ecosystem that we do not cover. */
static bool put_package(GString *sheet, const UwNode *package, bool from_github)
{
    const char *label = uw_node_get_text(package, "ecosystem");
    const char *name = uw_node_get_text(package, "name");
    for (const UwEcosystem *const *each = uw_ecosystems; label && name && *each != NULL; each++) {
        if (!g_pattern_match_simple(from_github ? (*each)->github_name : (*each)->osv_name, label))
            continue;
        g_autofree char *key = uw_sheet_key(*each, name);
        put(sheet, UW_TAG_PACKAGE, key);
        return true;
    }
    return false;
}

static UwRisk osv_risk(const UwNode *record, const char *id)
{
    /* CWE-506 is "embedded malicious code". */
    UW_NODE_EACH (weakness, uw_node_at(record, "database_specific", "cwe_ids"))
        if (g_strcmp0(uw_node_text(weakness), "CWE-506") == 0)
            return UW_RISK_MALICIOUS;
    if (g_str_has_prefix(id, "MAL-"))
        return UW_RISK_MALICIOUS;
    UwRisk risk = risk_called(uw_node_text(uw_node_at(record, "database_specific", "severity")));
    UW_NODE_EACH (severity, uw_node_get(record, "severity")) {
        double score = uw_cvss_score(uw_node_get_text(severity, "score"));
        if (risk == UW_RISK_UNKNOWN && score >= 0)
            risk = UW_RISK_LOW + (score >= 4) + (score >= 7) + (score >= 9);
    }
    return risk;
}

static void put_osv_range(GString *sheet, const UwNode *range)
{
    if (g_strcmp0(uw_node_get_text(range, "type"), "GIT") == 0)
        return;
    put(sheet, UW_TAG_RANGE, "");
    UW_NODE_EACH (event, uw_node_get(range, "events")) {
        put(sheet, UW_TAG_INTRODUCED, uw_node_get_text(event, "introduced"));
        put(sheet, UW_TAG_FIXED, uw_node_get_text(event, "fixed"));
        put(sheet, UW_TAG_LAST_AFFECTED, uw_node_get_text(event, "last_affected"));
        put(sheet, UW_TAG_LIMIT, uw_node_get_text(event, "limit"));
    }
}

/* Go's database, RustSec and GitHub each have a place of their own for these. */
static void put_osv_symbols(GString *sheet, const UwNode *details)
{
    UW_NODE_EACH (module, uw_node_get(details, "imports")) {
        const char *path = uw_node_get_text(module, "path");
        if (uw_node_first(uw_node_get(module, "symbols")) == NULL)
            put(sheet, UW_TAG_SYMBOL, "*");
        UW_NODE_EACH (symbol, uw_node_get(module, "symbols")) {
            g_autofree char *name =
                g_strconcat(path != NULL ? path : "", ".", uw_node_text(symbol), NULL);
            put(sheet, UW_TAG_SYMBOL, name);
        }
    }
    UW_NODE_EACH (function, uw_node_at(details, "affects", "functions"))
        put(sheet, UW_TAG_SYMBOL, uw_node_text(function));
    UW_NODE_EACH (function, uw_node_get(details, "affected_functions"))
        put(sheet, UW_TAG_SYMBOL, uw_node_text(function));
}

bool uw_sheet_add_osv(GString *sheet, GBytes *json, GError **error)
{
    g_autoptr(UwDocument) document = uw_json_read(json, error);
    if (document == NULL)
        return false;
    const UwNode *record = document->root;
    const char *id = uw_node_get_text(record, "id");
    const UwNode *affected = uw_node_get(record, "affected");
    if (id == NULL || uw_node_is(affected, UW_NODE_MAP) || uw_node_text(affected) != NULL)
        return uw_fail(error, UW_ERROR_MALFORMED, NULL,
                       "it is no OSV record, which has an `id` and a list of `affected`");
    put(sheet, UW_TAG_ID, id);
    if (uw_node_get_text(record, "withdrawn") != NULL) {
        put(sheet, UW_TAG_WITHDRAWN, "");
        return true;
    }
    UW_NODE_EACH (alias, uw_node_get(record, "aliases"))
        put(sheet, UW_TAG_ALIAS, uw_node_text(alias));
    const char *summary = uw_node_get_text(record, "summary");
    const char *details = uw_node_get_text(record, "details");
    g_autofree char *opening = !summary && details ? uw_text_one_line(details, 160) : NULL;
    put(sheet, UW_TAG_SUMMARY, summary != NULL ? summary : opening);
    put(sheet, UW_TAG_PUBLISHED, uw_node_get_text(record, "published"));
    put_risk(sheet, osv_risk(record, id));
    UW_NODE_EACH (entry, affected) {
        if (!put_package(sheet, uw_node_get(entry, "package"), false))
            continue;
        put_osv_symbols(sheet, uw_node_get(entry, "ecosystem_specific"));
        UW_NODE_EACH (version, uw_node_get(entry, "versions"))
            put(sheet, UW_TAG_VERSION, uw_node_text(version));
        UW_NODE_EACH (range, uw_node_get(entry, "ranges"))
            put_osv_range(sheet, range);
    }
    return true;
}

static bool is_record(const char *path)
{
    return uw_path_has_extension(path, ".json") && !g_str_has_prefix(path, "__MACOSX/");
}

static bool add_zipped(const char *path, GBytes *content, void *sheet, GError **error)
{
    if (!is_record(path) || uw_sheet_add_osv(sheet, content, error))
        return true;
    g_prefix_error(error, "%s: ", path);
    return false;
}

bool uw_sheet_add_zip(GString *sheet, GBytes *zip, GError **error)
{
    return uw_archive_each(zip, 0, is_record, add_zipped, sheet, error);
}

/* GitHub's ranges are clauses joined by commas, as in ">= 1.0, < 1.2". */
static bool put_github_range(GString *sheet, const char *range)
{
    static const struct {
        const char *sign;
        UwTag tag;
    } signs[] = {
        {">=", UW_TAG_INTRODUCED}, {">", UW_TAG_INTRODUCED_AFTER}, {"<=", UW_TAG_LAST_AFFECTED},
        {"<", UW_TAG_FIXED},       {"=", UW_TAG_VERSION},
    };
    put(sheet, UW_TAG_RANGE, "");
    if (strpbrk(range, ">") == NULL && strpbrk(range, "<") != NULL)
        put(sheet, UW_TAG_INTRODUCED, "0");
    g_auto(GStrv) clauses = g_strsplit(range, ",", -1);
    for (char **clause = clauses; *clause != NULL; clause++) {
        size_t i = 0;
        while (i < G_N_ELEMENTS(signs) && !g_str_has_prefix(g_strstrip(*clause), signs[i].sign))
            i++;
        if (i == G_N_ELEMENTS(signs))
            return false;
        put(sheet, signs[i].tag, g_strstrip(*clause + strlen(signs[i].sign)));
    }
    return clauses[0] != NULL;
}

static bool add_github_record(GString *sheet, const UwNode *record)
{
    const char *id = uw_node_get_text(record, "ghsa_id");
    if (id == NULL || uw_node_get_text(record, "withdrawn_at") != NULL)
        return id != NULL;
    put(sheet, UW_TAG_ID, id);
    put(sheet, UW_TAG_ALIAS, uw_node_get_text(record, "cve_id"));
    put(sheet, UW_TAG_SUMMARY, uw_node_get_text(record, "summary"));
    put(sheet, UW_TAG_PUBLISHED, uw_node_get_text(record, "published_at"));
    put_risk(sheet, g_strcmp0(uw_node_get_text(record, "type"), "malware") == 0
                        ? UW_RISK_MALICIOUS
                        : risk_called(uw_node_get_text(record, "severity")));
    UW_NODE_EACH (entry, uw_node_get(record, "vulnerabilities")) {
        const char *range = uw_node_get_text(entry, "vulnerable_version_range");
        if (!put_package(sheet, uw_node_get(entry, "package"), true))
            continue;
        UW_NODE_EACH (function, uw_node_get(entry, "vulnerable_functions"))
            put(sheet, UW_TAG_SYMBOL, uw_node_text(function));
        if (!put_github_range(sheet, range != NULL ? range : ">= 0"))
            return false;
    }
    return true;
}

bool uw_sheet_add_github(GString *sheet, GBytes *json, GError **error)
{
    g_autoptr(UwDocument) document = uw_json_read(json, error);
    if (document == NULL)
        return false;
    bool sound = uw_node_is(document->root, UW_NODE_LIST);
    UW_NODE_EACH (record, document->root)
        sound = sound && add_github_record(sheet, record);
    return sound || uw_fail(error, UW_ERROR_MALFORMED, NULL,
                            "it is no list of advisories with ids and version ranges");
}
