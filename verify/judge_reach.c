#include "verify/judge.h"

/* The after side's reports that may speak for a unit. Each list holds the one above it. */
typedef struct {
    GPtrArray *passing; /* a line that only a failing test ran must not count */
    GPtrArray *settled; /* with those that fail only as they did before */
    GPtrArray *all;
} Witnesses;

static void clear_witnesses(Witnesses *witnesses)
{
    g_ptr_array_unref(witnesses->passing);
    g_ptr_array_unref(witnesses->settled);
    g_ptr_array_unref(witnesses->all);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Witnesses, clear_witnesses)

static Witnesses call_witnesses(const UwHearing *hearing, const UwUnit *unit)
{
    Witnesses witnesses = {g_ptr_array_new(), g_ptr_array_new(), g_ptr_array_new()};
    for (unsigned i = 0; i < hearing->twins->trials->len; i++) {
        const UwTrial *trial = hearing->twins->trials->pdata[i];
        if (!g_ptr_array_find(unit->checks, trial->check, NULL))
            continue;
        bool passes = uw_run_passes(trial->after);
        if (passes)
            g_ptr_array_add(witnesses.passing, trial->after->report);
        if (passes || uw_trial_is_settled(trial, hearing->comparisons->pdata[i]))
            g_ptr_array_add(witnesses.settled, trial->after->report);
        g_ptr_array_add(witnesses.all, trial->after->report);
    }
    return witnesses;
}

static char *place_of(const UwObligation *obligation)
{
    return obligation->line > 0 ? g_strdup_printf("%s:%u", obligation->file, obligation->line)
                                : g_strdup(obligation->file);
}

static void judge_lines(const UwHearing *hearing, const UwUnit *unit, const Witnesses *witnesses,
                        UwFindings *findings, json_t *lines)
{
    g_autoptr(GHashTable) own = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) idle = uw_strings_new();
    g_autoptr(GPtrArray) obstructed = uw_strings_new();
    UW_EACH (char, path, unit->paths)
        g_hash_table_add(own, path);
    UW_EACH (const UwObligation, obligation, hearing->proof->obligations) {
        if (!g_hash_table_contains(own, obligation->file))
            continue;
        const char *by = uw_obligation_proved_by(obligation, witnesses->passing, witnesses->all);
        json_array_append_new(
            lines, json_pack("{so si so}", "file", uw_json_string(obligation->file), "line",
                             (int)obligation->line, "proved_by", uw_json_string(by)));
        g_autofree char *place = place_of(obligation);
        if (obligation->obstacle != NULL)
            g_ptr_array_add(obstructed, g_strdup_printf("%s %s", place, obligation->obstacle));
        else if (by == NULL && g_hash_table_add(seen, g_strdup(place)))
            g_ptr_array_add(idle, g_steal_pointer(&place));
    }
    g_autofree char *count = uw_findings_count(idle->len, "line");
    g_autofree char *places = uw_findings_list(idle);
    g_autofree char *obstacles = uw_findings_list(obstructed);
    if (idle->len > 0)
        uw_findings_add(findings, UW_FACT_UNPROVED,
                        "No passing check was seen to run %s that the change touches: %s.", count,
                        places);
    if (obstructed->len > 0)
        uw_findings_add(findings, UW_FACT_UNPROVED, "Not proved: %s.", obstacles);
}

static const char *reached_by(const UwUpgraded *upgraded, const Witnesses *witnesses)
{
    g_autofree char *key = g_strdup_printf("%s@%s", upgraded->name, upgraded->to);
    UW_EACH (const UwReport, report, witnesses->settled)
        if (g_hash_table_contains(report->loaded, key))
            return "check";
    UW_EACH (const UwReport, report, witnesses->all)
        if (g_hash_table_contains(report->read, key))
            return "compiler";
    return NULL;
}

void uw_judge_reach(const UwHearing *hearing, const UwUnit *unit, UwFindings *findings,
                    json_t *reach)
{
    g_auto(Witnesses) witnesses = call_witnesses(hearing, unit);
    judge_lines(hearing, unit, &witnesses, findings, json_object_get(reach, "lines"));
    g_autofree char *scripts = uw_findings_list(hearing->twins->redefined);
    if (hearing->twins->redefined->len > 0)
        uw_findings_add(findings, UW_FACT_UNPROVED,
                        "The change rewrites its own checks: %s. Both sides ran the base's "
                        "version, so the new one is not proved.",
                        scripts);
    UW_EACH (const UwUpgraded, upgraded, unit->upgraded) {
        if (upgraded->to == NULL)
            continue;
        const char *by = reached_by(upgraded, &witnesses);
        json_array_append_new(json_object_get(reach, "packages"),
                              json_pack("{so so so}", "name", uw_json_string(upgraded->name),
                                        "version", uw_json_string(upgraded->to), "reached_by",
                                        uw_json_string(by)));
        if (by == NULL)
            uw_findings_add(findings,
                            upgraded->breaking ? UW_FACT_BREAKING_UNLOADED : UW_FACT_UNLOADED,
                            "No passing check loaded %s %s, and no passing compiler read it.",
                            upgraded->name, upgraded->to);
    }
}
