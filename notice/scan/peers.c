/* Packages that constrain each other: a plugin and its host, or the gems of one release train. */
#include "notice/scan/survey.h"

#include <string.h>

/* `user` has a range for `peer`. Both are direct dependencies, of one workspace or of a monorepo's
 * member and its top. */
typedef struct {
    UwStanding *user, *peer;
} Pair;

/* Finds the line "NAME RANGE" in a release's peers. The caller owns the range. */
static char *range_for(const UwRelease *release, const UwStanding *peer)
{
    const char *name = peer->dependency->alias ? peer->dependency->alias : peer->dependency->name;
    size_t length = strlen(name);
    for (const char *line = release != NULL ? release->peers : NULL;
         line != NULL && *line != '\0';) {
        const char *end = strchrnul(line, '\n');
        if (strncmp(line, name, length) == 0 && line[length] == ' ')
            return g_strndup(line + length + 1, (size_t)(end - line) - length - 1);
        line = end + (*end != '\0');
    }
    return NULL;
}

static bool fits(const Pair *pair, const UwRelease *release, const char *peer_version)
{
    const UwVersioning *versioning = uw_standing_ecosystem(pair->peer)->versioning;
    g_autofree char *range = range_for(release, pair->peer);
    return range == NULL || versioning->admits(range, peer_version) != UW_RANGE_EXCLUDES;
}

static const UwRelease *next_release(const UwStanding *standing)
{
    return standing->target != NULL ? standing->target : standing->installed;
}

static const char *next_version(const UwStanding *standing)
{
    return standing->target != NULL ? standing->target->version : standing->current;
}

static bool is_reachable(const Pair *pair, const UwStanding *lowered)
{
    const UwEcosystem *ecosystem = uw_standing_ecosystem(lowered);
    UW_EACH (const char, version, lowered->cohort->candidates) {
        const UwRelease *release = uw_registry_find(ecosystem, lowered->subject->package, version);
        if (ecosystem->versioning->compare(version, lowered->target->version) >= 0)
            break;
        if (release != NULL &&
            (lowered == pair->user ? fits(pair, release, next_version(pair->peer))
                                   : fits(pair, next_release(pair->user), version)))
            return true;
    }
    return false;
}

/* Whose target gives way, or NULL if nobody's should. */
static UwStanding *who_yields(const Pair *pair)
{
    UwStanding *user = pair->user;
    UwStanding *peer = pair->peer;
    /* A range that is broken already holds nothing back. */
    if (fits(pair, next_release(user), next_version(peer)) ||
        !fits(pair, user->installed, peer->current))
        return NULL;
    UwStanding *yields = user->target == NULL ? peer : user;
    if (user->target != NULL && peer->target != NULL) {
        const UwVersioning *versioning = uw_standing_ecosystem(peer)->versioning;
        g_autofree char *range = range_for(user->target, peer);
        g_autofree char *lowest = versioning->lowest(range);
        yields = lowest && versioning->compare(lowest, peer->target->version) > 0 ? user : peer;
    }
    if (!yields->cohort->insists)
        return yields;
    UwStanding *other = yields == user ? peer : user;
    return other->target != NULL && !other->cohort->insists && is_reachable(pair, other) ? other
                                                                                         : NULL;
}

static char *explain(const Pair *pair, const UwStanding *held)
{
    g_autofree char *range = range_for(next_release(pair->user), pair->peer);
    if (held == pair->user)
        return g_strdup_printf("needs %s %s, which the project is not moving to",
                               pair->peer->dependency->name, range);
    return g_strdup_printf("%s %s needs %s", pair->user->dependency->name, next_version(pair->user),
                           range);
}

static bool takes_part(const UwStanding *standing)
{
    return uw_standing_leads(standing) && standing->cohort != NULL &&
           standing->cohort->candidates != NULL &&
           uw_standing_ecosystem(standing)->versioning->admits != NULL;
}

static char *key_for(const UwStanding *standing, const char *name, size_t length)
{
    return g_strdup_printf("%p %.*s", (const void *)standing->dependency->workspace, (int)length,
                           name);
}

static char *top_key_for(const UwStanding *standing, const char *name, size_t length)
{
    const UwWorkspace *workspace = standing->dependency->workspace;
    return g_strdup_printf("%s %s %.*s", workspace->ecosystem->name, workspace->root, (int)length,
                           name);
}

static bool is_at_top(const UwStanding *standing)
{
    const UwWorkspace *workspace = standing->dependency->workspace;
    return strcmp(workspace->path, workspace->root) == 0;
}

/* A member gets the top's package unless it has its own. */
static UwStanding *find_peer(GHashTable *named, const UwStanding *user, const char *name,
                             size_t length)
{
    g_autofree char *key = key_for(user, name, length);
    UwStanding *peer = g_hash_table_lookup(named, key);
    if (peer != NULL || is_at_top(user))
        return peer;
    g_autofree char *top_key = top_key_for(user, name, length);
    return g_hash_table_lookup(named, top_key);
}

static void add_pairs(GArray *pairs, GHashTable *named, UwStanding *user, const UwRelease *release)
{
    for (const char *line = release != NULL ? release->peers : NULL;
         line != NULL && *line != '\0';) {
        UwStanding *peer = find_peer(named, user, line, strcspn(line, " \n"));
        if (peer != NULL && peer != user)
            g_array_append_vals(pairs, &(Pair){user, peer}, 1);
        line = strchr(line, '\n');
        line = line != NULL ? line + 1 : NULL;
    }
}

static GArray *list_pairs(const UwSurvey *survey, GHashTable *named)
{
    GArray *pairs = g_array_new(false, false, sizeof(Pair));
    UW_EACH (UwStanding, standing, survey->scan->standings)
        if (takes_part(standing)) {
            add_pairs(pairs, named, standing, standing->installed);
            add_pairs(pairs, named, standing, standing->target);
        }
    return pairs;
}

static void join_or_warn(const UwSurvey *survey, const Pair *pair)
{
    UwStanding *user = pair->user;
    UwStanding *peer = pair->peer;
    if (!fits(pair, next_release(user), next_version(peer))) {
        if (!fits(pair, user->installed, peer->current) ||
            !(user->cohort->insists || peer->cohort->insists) ||
            !(uw_survey_reports(survey, user) || uw_survey_reports(survey, peer)))
            return;
        g_autofree char *conflict = explain(pair, peer);
        uw_gaps_note(survey->gaps, peer->dependency->name, "%s is a peer conflict: %s",
                     next_version(peer), conflict);
    } else if (user->target != NULL && peer->target != NULL &&
               (!fits(pair, user->target, peer->current) ||
                (!fits(pair, user->installed, peer->target->version) &&
                 fits(pair, user->installed, peer->current)))) {
        uw_cohort_join(peer->cohort, user->cohort);
        peer->cohort->is_peer = true;
    }
}

bool uw_survey_reconcile(UwSurvey *survey)
{
    g_autoptr(GHashTable) named = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    UW_EACH (UwStanding, standing, survey->scan->standings) {
        const UwDependency *dependency = standing->dependency;
        const char *name = dependency->alias != NULL ? dependency->alias : dependency->name;
        if (takes_part(standing))
            g_hash_table_insert(named, key_for(standing, name, strlen(name)), standing);
        if (takes_part(standing) && is_at_top(standing))
            g_hash_table_insert(named, top_key_for(standing, name, strlen(name)), standing);
    }
    for (;;) {
        g_autoptr(GArray) pairs = list_pairs(survey, named);
        bool lowered = false;
        for (unsigned i = 0; i < pairs->len; i++) {
            const Pair *pair = &g_array_index(pairs, Pair, i);
            for (UwStanding *yields; (yields = who_yields(pair)) != NULL; lowered = true) {
                uw_cohort_refuse(survey, yields->cohort, explain(pair, yields));
                if (!yields->cohort->decided)
                    return false;
            }
        }
        if (lowered)
            continue;
        for (unsigned i = 0; i < pairs->len; i++)
            join_or_warn(survey, &g_array_index(pairs, Pair, i));
        return true;
    }
}
