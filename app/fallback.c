#include "app/fallback.h"

#include "core/base/interrupt.h"
#include "core/document.h"
#include "fix/resolve.h"

#include <string.h>

#define TRIALS 5 /* twin runs for one change */
#define SCANS 40 /* questions to the target policy, each followed by at most one impact */

typedef enum {
    NEWEST_BELOW,   /* an upgrade: bisect for the newest that verifies */
    SMALLEST_ABOVE, /* a security fix: a later release may mend what the target broke */
    LESSER_FIXES,   /* and failing that, each version below that clears less */
} Aim;

struct UwFallback {
    UwSession *session;
    const UwScan *scan;
    const UwChange *change;
    bool is_blocked;     /* the target left sites that no rule mends */
    GPtrArray *versions; /* borrowed: the stable ones above that in use, oldest first */
    int target;          /* this and the next four are indexes into them */
    int low, high;       /* the first and the last that are still in question */
    int cut, taken;      /* where the last candidate was sought, and where it was found */
    Aim aim;
    bool confirms; /* a guess has passed, so its neighbour should fail */
    bool has_offer, is_cut_short;
    unsigned scans;
    json_t *failed, *tried; /* the target's result; the candidates' */
};

void uw_candidate_free(UwCandidate *candidate)
{
    g_clear_pointer(&candidate->scan, uw_scan_free);
    uw_gaps_free(candidate->gaps);
    g_free(candidate);
}

static const char *version_at(const UwFallback *fallback, int index)
{
    return fallback->versions->pdata[index];
}

/* How many of the versions are older than `version`. */
static int index_of(const UwFallback *fallback, const char *version)
{
    const UwVersioning *versioning = fallback->change->ecosystem->versioning;
    int index = 0;
    while (index < (int)fallback->versions->len &&
           versioning->compare(version_at(fallback, index), version) < 0)
        index++;
    return index;
}

static bool has_unmended_site(const UwImpact *impact)
{
    UW_EACH (const UwSite, site, impact->sites)
        if (site->severity == UW_SEVERITY_BREAKING && site->resolved != UW_RESOLVED_NAME &&
            !site->edited && (site->replacement == NULL || site->declined != NULL))
            return true;
    return false;
}

static json_t *summarise(const UwChange *change, const UwVerification *verification)
{
    const json_t *summary = verification->summary;
    return json_pack("{so so ss sO sO*}", "id", uw_json_string(change->id), "version",
                     uw_json_string(uw_change_lead(change)->to), "evidence",
                     uw_evidence_name(verification->evidence), "reasons",
                     json_object_get(summary, "reasons"), "broke",
                     json_object_get(json_object_get(summary, "tests"), "broke"));
}

static void aim_below(UwFallback *fallback, Aim aim)
{
    fallback->aim = aim;
    fallback->low = 0;
    fallback->high = fallback->target - 1;
}

/* What the target removed stays removed, so only a failure with no such site looks above it. */
static void aim_above(UwFallback *fallback)
{
    const UwVersioning *versioning = fallback->change->ecosystem->versioning;
    const char *to = uw_change_lead(fallback->change)->to;
    fallback->aim = SMALLEST_ABOVE;
    fallback->low = fallback->target + 1;
    fallback->high = fallback->target;
    while (!fallback->is_blocked && fallback->high + 1 < (int)fallback->versions->len &&
           !versioning->is_breaking(to, version_at(fallback, fallback->high + 1)))
        fallback->high++;
}

UwFallback *uw_fallback_new(UwSession *session, const UwScan *scan, const UwChange *change,
                            const UwImpact *impact, const UwVerification *verification)
{
    const UwVersioning *versioning = change->ecosystem->versioning;
    const UwMove *lead = uw_change_lead(change);
    if (!verification->blames_change || versioning->compare(lead->to, lead->from) < 0)
        return NULL;
    UwFallback *fallback = g_new(UwFallback, 1);
    *fallback = (UwFallback){session,
                             scan,
                             change,
                             has_unmended_site(impact),
                             g_ptr_array_new(),
                             .failed = summarise(change, verification),
                             .tried = json_array()};
    for (size_t i = 0; i < lead->package->releases->len; i++) {
        const char *version = uw_package_at(lead->package, i)->version;
        if (versioning->compare(version, lead->from) > 0 && versioning->is_stable(version))
            g_ptr_array_add(fallback->versions, (char *)version);
    }
    fallback->target = index_of(fallback, lead->to);
    if (change->kind == UW_CHANGE_SECURITY)
        aim_above(fallback);
    else
        aim_below(fallback, NEWEST_BELOW);
    return fallback;
}

/* Other copies of the package have changes of their own. */
static bool moves_same_copy(const UwMove *move, const UwMove *failed)
{
    UW_EACH (const UwDependency, ours, failed->dependencies)
        UW_EACH (const UwDependency, theirs, move->dependencies)
            if (strcmp(ours->name, theirs->name) == 0 &&
                strcmp(ours->manifest, theirs->manifest) == 0 &&
                g_strcmp0(ours->version, theirs->version) == 0)
                return true;
    return false;
}

static bool stands_in(const UwFallback *fallback, const UwChange *change)
{
    const UwChange *failed = fallback->change;
    const UwMove *lead = uw_change_lead(change);
    /* Its branch would replace that of another change. */
    UW_EACH (const UwChange, other, fallback->scan->changes)
        if (strcmp(other->id, change->id) == 0)
            return false;
    if (fallback->aim == SMALLEST_ABOVE)
        UW_EACH (const UwAdvisory, advisory, failed->advisories)
            if (!uw_advisories_hold(change->advisories, advisory))
                return false;
    return change->kind == failed->kind && moves_same_copy(lead, uw_change_lead(failed)) &&
           change->ecosystem->versioning->compare(lead->to, lead->from) > 0;
}

/* What the target policy takes if only these versions exist; NULL if it holds them all. */
static UwCandidate *pick(UwFallback *fallback, int low, int high)
{
    UwSession *session = fallback->session;
    const UwFocus focus = {fallback->change->ecosystem, uw_change_lead(fallback->change)->name,
                           .companions = true, .lowest = version_at(fallback, low),
                           .highest = version_at(fallback, high)};
    g_autoptr(UwCandidate) candidate = g_new(UwCandidate, 1);
    g_autoptr(GError) error = NULL;
    *candidate = (UwCandidate){.gaps = uw_gaps_new()};
    candidate->scan = uw_scan_again(session->context, fallback->scan, session->config, &focus,
                                    candidate->gaps, &error);
    fallback->scans++;
    if (candidate->scan == NULL) {
        if (uw_error_is(error, UW_ERROR_REFUSED) || uw_error_is(error, UW_ERROR_USAGE))
            return NULL;
        g_prefix_error(&error, "the search for a version that verifies stopped: ");
        uw_gaps_add_error(session->gaps, fallback->change->id, error);
        fallback->is_cut_short = true;
        return NULL;
    }
    UW_EACH (const UwChange, change, candidate->scan->changes)
        if (stands_in(fallback, change)) {
            candidate->change = change;
            fallback->taken = index_of(fallback, uw_change_lead(change)->to);
            return g_steal_pointer(&candidate);
        }
    return NULL;
}

static bool is_blocked(const UwFallback *fallback, const UwCandidate *candidate)
{
    const UwSession *session = fallback->session;
    g_autoptr(UwGaps) gaps = uw_gaps_new(); /* a hint only: a version that is tried reports them */
    g_autoptr(UwImpact) impact =
        uw_impact_find(session->context, session->tree, session->config, candidate->scan->inventory,
                       candidate->change, UW_IMPACT_AS_STEP, gaps, NULL);
    return impact != NULL && has_unmended_site(impact);
}

static bool may_go_on(UwFallback *fallback)
{
    fallback->is_cut_short |= fallback->scans >= SCANS ||
                              json_array_size(fallback->tried) >= TRIALS ||
                              !uw_interrupt_check(NULL);
    return !fallback->is_cut_short;
}

/* The newest version that is likely to verify: the last with no unmended site, or else the last
 * before the target's series. It is `low` - 1 if there is none. */
static int guess(UwFallback *fallback)
{
    const UwVersioning *versioning = fallback->change->ecosystem->versioning;
    const char *to = uw_change_lead(fallback->change)->to;
    int low = fallback->low, high = fallback->high;
    while (!fallback->is_blocked && high >= low &&
           !versioning->is_breaking(version_at(fallback, high), to))
        high--;
    while (fallback->is_blocked && low <= high && may_go_on(fallback)) {
        int middle = (low + high + 1) / 2;
        g_autoptr(UwCandidate) candidate = pick(fallback, low, middle);
        if (candidate != NULL && is_blocked(fallback, candidate))
            high = fallback->taken - 1;
        else
            low = middle + 1;
    }
    return high;
}

static UwCandidate *next_below(UwFallback *fallback)
{
    if (fallback->scans == 0) {
        int likely = guess(fallback);
        fallback->cut = MAX(likely, fallback->low);
        fallback->confirms = likely >= fallback->low || fallback->is_blocked;
        if (!fallback->confirms)
            fallback->cut = (fallback->low + fallback->high + 1) / 2;
    } else {
        fallback->cut =
            fallback->confirms ? fallback->low : (fallback->low + fallback->high + 1) / 2;
    }
    UwCandidate *candidate = pick(fallback, fallback->low, fallback->cut);
    if (candidate == NULL)
        fallback->low = fallback->cut + 1;
    return candidate;
}

/* The newest first: if that fails too, the rest are not worth a run. */
static UwCandidate *next_above(UwFallback *fallback)
{
    fallback->cut = fallback->has_offer ? (fallback->low + fallback->high) / 2 : fallback->high;
    UwCandidate *candidate = pick(fallback, fallback->cut, fallback->high);
    if (candidate == NULL)
        fallback->high = fallback->cut - 1;
    return candidate;
}

static UwCandidate *next_lesser(UwFallback *fallback)
{
    g_autoptr(UwCandidate) candidate = pick(fallback, fallback->low, fallback->high);
    fallback->high = candidate != NULL ? fallback->taken - 1 : -1;
    if (candidate != NULL && fallback->is_blocked && is_blocked(fallback, candidate))
        return NULL;
    return g_steal_pointer(&candidate);
}

UwCandidate *uw_fallback_next(UwFallback *fallback)
{
    static UwCandidate *(*const steps[])(UwFallback *) = {
        [NEWEST_BELOW] = next_below, [SMALLEST_ABOVE] = next_above, [LESSER_FIXES] = next_lesser};
    UwCandidate *candidate = NULL;
    while (candidate == NULL) {
        if (fallback->low > fallback->high && fallback->aim == SMALLEST_ABOVE &&
            !fallback->has_offer)
            aim_below(fallback, LESSER_FIXES);
        if (fallback->low > fallback->high || !may_go_on(fallback))
            return NULL;
        candidate = steps[fallback->aim](fallback);
    }
    return candidate;
}

bool uw_fallback_record(UwFallback *fallback, const UwChange *change,
                        const UwVerification *verification)
{
    if (verification == NULL) {
        fallback->is_cut_short = true;
        return false;
    }
    bool passes = verification->outcome == UW_OUTCOME_READY;
    json_t *summary = summarise(change, verification);
    json_object_set_new(summary, "ready", json_boolean(passes));
    json_array_append_new(fallback->tried, summary);
    fallback->confirms &= passes && json_array_size(fallback->tried) == 1;
    fallback->has_offer |= passes;
    /* What holds this one back is the project's own, and would hold back the next too. */
    fallback->is_cut_short |= !passes && !verification->blames_change;
    if (fallback->aim == NEWEST_BELOW && passes)
        fallback->low = fallback->cut + 1;
    else if (fallback->aim == NEWEST_BELOW)
        fallback->high = fallback->taken - 1;
    else if (fallback->aim == SMALLEST_ABOVE && passes)
        fallback->high = fallback->cut - 1;
    else if (fallback->aim == SMALLEST_ABOVE)
        fallback->low = fallback->taken + 1;
    else if (passes)
        fallback->high = -1;
    return passes;
}

/* Borrows them. */
static GPtrArray *advisories_left(const UwFallback *fallback, const UwChange *offer)
{
    GPtrArray *left = g_ptr_array_new();
    UW_EACH (UwAdvisory, advisory, fallback->change->advisories)
        if (!uw_advisories_hold(offer->advisories, advisory))
            g_ptr_array_add(left, advisory);
    return left;
}

static char *tell_failure(const char *opening, const json_t *result)
{
    const char *reason = json_string_value(json_array_get(json_object_get(result, "reasons"), 0));
    g_autofree char *line = uw_text_one_line(reason != NULL ? reason : "", 400);
    return g_strchomp(g_strdup_printf("%s%s does not verify (%s). %s", opening,
                                      uw_json_get(result, "version"),
                                      uw_json_get(result, "evidence"), line));
}

void uw_fallback_explain(const UwFallback *fallback, const UwChange *offer, GPtrArray *sentences)
{
    if (offer != NULL)
        g_ptr_array_add(sentences, tell_failure("This is offered because ", fallback->failed));
    for (size_t i = 0; i < json_array_size(fallback->tried); i++) {
        const json_t *result = json_array_get(fallback->tried, i);
        if (!json_is_true(json_object_get(result, "ready")))
            g_ptr_array_add(sentences, tell_failure("", result));
    }
    if (fallback->is_cut_short && fallback->low <= fallback->high)
        g_ptr_array_add(sentences,
                        g_strdup_printf("The search stopped early: versions from %s to %s were "
                                        "not tried, and one of them may verify.",
                                        version_at(fallback, fallback->low),
                                        version_at(fallback, fallback->high)));
    g_autoptr(GPtrArray) left = offer != NULL ? advisories_left(fallback, offer) : NULL;
    UW_EACH (const UwAdvisory, advisory, left)
        g_ptr_array_add(sentences,
                        g_strdup_printf("%s (%s) still affects %s.", advisory->id,
                                        uw_risk_name(advisory->risk), uw_change_lead(offer)->to));
}

json_t *uw_fallback_document(const UwFallback *fallback, const UwChange *offer)
{
    json_t *document = json_copy(fallback->failed);
    g_autoptr(GPtrArray) left = advisories_left(fallback, offer);
    json_object_update_new(document, json_pack("{sO sb so}", "tried", fallback->tried, "complete",
                                               fallback->low > fallback->high, "advisories_left",
                                               uw_document_advisory_ids(left)));
    return document;
}

void uw_fallback_free(UwFallback *fallback)
{
    g_ptr_array_unref(fallback->versions);
    json_decref(fallback->failed);
    json_decref(fallback->tried);
    g_free(fallback);
}
