/* The target policy for one dependency and one release: why it may not be taken. */
#include "core/base/clock.h"
#include "notice/scan/survey.h"

#include <string.h>

typedef struct {
    UwSurvey *survey;
    UwStanding *standing;
    UwRelease *release;
    UwNeed need;
    const UwVersioning *versioning;
} Case;

static const UwRuling go_on = {UW_RULING_FREE};

G_GNUC_PRINTF(1, 2)
static UwRuling held(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    UwRuling ruling = {UW_RULING_HELD, g_strdup_vprintf(format, arguments)};
    va_end(arguments);
    return ruling;
}

static UwRuling rule_on_stability(const Case *c)
{
    return c->versioning->is_stable(c->release->version) ? go_on : held("a pre-release");
}

static UwRuling rule_on_project(const Case *c)
{
    const UwDependency *dependency = c->standing->dependency;
    UW_EACH (const char, excluded, dependency->excluded)
        if (c->versioning->compare(excluded, c->release->version) == 0)
            return held("the project excludes it");
    if (dependency->limit != NULL && c->versioning->admits != NULL &&
        c->versioning->admits(dependency->limit, c->release->version) == UW_RANGE_EXCLUDES)
        return held("an override or constraint keeps it to %s", dependency->limit);
    const UwRelease *tagged =
        dependency->range != NULL
            ? uw_package_tagged(c->standing->subject->package, dependency->range)
            : NULL;
    if (tagged != NULL && c->versioning->compare(c->release->version, tagged->version) > 0)
        return held("the project asks for the tag `%s`, which is %s", dependency->range,
                    tagged->version);
    return go_on;
}

static UwRuling rule_on_name(const Case *c)
{
    const char *name = c->release->name;
    if (name == NULL || c->standing->dependency->direct ||
        strcmp(name, c->standing->dependency->name) == 0)
        return go_on;
    return held("it is published as %s, which only the packages that use it can switch to", name);
}

static bool is_named(const GPtrArray *patterns, const UwDependency *dependency)
{
    const UwEcosystem *ecosystem = dependency->workspace->ecosystem;
    return uw_ecosystem_names_match(ecosystem, patterns, dependency->name) ||
           (dependency->alias != NULL &&
            uw_ecosystem_names_match(ecosystem, patterns, dependency->alias));
}

static UwRuling rule_on_config(const Case *c)
{
    const UwConfig *config = c->survey->config;
    if (c->standing->in_focus && !uw_survey_confines(c->survey, c->standing))
        return go_on;
    if (is_named(config->deny, c->standing->dependency))
        return held("upwright.yml denies upgrades of this package");
    if (c->need != UW_NEED_ROUTINE)
        return go_on;
    if (config->allow->len > 0 && !is_named(config->allow, c->standing->dependency))
        return held("upwright.yml does not allow upgrades of this package");
    if (config->majors && config->plain_bumps)
        return go_on;
    if (c->versioning->is_breaking(c->standing->current, c->release->version))
        return config->majors ? go_on : held("upwright.yml turns major upgrades off");
    return config->plain_bumps ? go_on : held("upwright.yml turns plain bumps off");
}

static UwRuling rule_on_latest(const Case *c)
{
    const char *latest = c->standing->subject->package->latest;
    if (latest == NULL || c->versioning->compare(c->release->version, latest) <= 0 ||
        c->versioning->compare(c->standing->current, latest) > 0)
        return go_on;
    return held("the registry's `latest` is still %s", latest);
}

const UwDossier *uw_survey_dossier(UwSurvey *survey, const UwStanding *standing,
                                   const UwRelease *release)
{
    if (release->name == NULL || strcmp(release->name, standing->dependency->name) == 0)
        return standing->dossier;
    const UwDossier *dossier =
        uw_advisories_watch(survey->scan->advisories, uw_standing_ecosystem(standing),
                            release->name, NULL, standing->is_private);
    uw_advisories_ask(survey->scan->advisories);
    return uw_dossier_is_settled(dossier) ? dossier : NULL;
}

static UwRuling describe(const Case *c, UwRelease *release)
{
    UwSubject *subject = c->standing->subject;
    g_autoptr(GError) error = NULL;
    if (uw_registry_describe(subject->asker, &subject->query, subject->package, release, &error))
        return go_on;
    if (uw_error_is(error, UW_ERROR_MISSING))
        return held("the registry lists it, but does not have it");
    UwRulingKind kind = error != NULL ? UW_RULING_FAILED : UW_RULING_WAITING;
    return (UwRuling){kind, NULL, g_steal_pointer(&error)};
}

static UwRuling gather_facts(const Case *c)
{
    /* Both questions go out before either is waited for. */
    const UwDossier *dossier = uw_survey_dossier(c->survey, c->standing, c->release);
    UwRuling ruling = describe(c, c->release);
    return ruling.kind == UW_RULING_FREE && dossier == NULL ? (UwRuling){UW_RULING_WAITING}
                                                            : ruling;
}

static UwRuling rule_on_withdrawal(const Case *c)
{
    if (c->survey->context->settings->as_of != 0 && c->release->published > c->survey->now)
        return (UwRuling){UW_RULING_UNBORN};
    return c->release->withdrawn != NULL ? held("%s", c->release->withdrawn) : go_on;
}

static UwRuling rule_on_advisories(const Case *c)
{
    const UwDossier *dossier = uw_survey_dossier(c->survey, c->standing, c->release);
    g_autoptr(GPtrArray) advisories = uw_dossier_match(dossier, c->release->version);
    const UwAdvisory *worst = uw_each_at(c->standing->advisories, 0);
    UW_EACH (const UwAdvisory, advisory, advisories) {
        if (advisory->risk == UW_RISK_MALICIOUS)
            return held("malicious: %s", advisory->id);
        if (c->need == UW_NEED_NAMED || uw_advisories_hold(c->standing->advisories, advisory))
            continue;
        if (c->need == UW_NEED_ROUTINE)
            return held("the advisory %s affects it", advisory->id);
        if (worst != NULL && worst->risk != UW_RISK_UNKNOWN && advisory->risk > worst->risk)
            return held("the graver advisory %s affects it", advisory->id);
    }
    return go_on;
}

static UwRuling rule_on_age(const Case *c)
{
    gint64 own = c->standing->dependency->workspace->minimum_age;
    gint64 cooldown = MAX(c->survey->config->cooldown_days * UW_DAY, own);
    gint64 age = c->survey->now - c->release->published;
    if (cooldown == 0 || (c->release->published != 0 && age >= cooldown))
        return go_on;
    if (c->release->published == 0) {
        UwRuling ruling = held("its date is unknown, so it may be within the cooldown");
        uw_fail(&ruling.error, UW_ERROR_MISSING, "set `upgrades.cooldownDays: 0` to do without",
                "the registry gives no release dates, which the cooldown needs");
        return ruling;
    }
    g_autofree char *old = uw_clock_describe(MAX(age, 0));
    g_autofree char *needed = uw_clock_describe(cooldown);
    return held("%s old, and the cooldown%s is %s", old,
                cooldown == own ? " that the package manager sets" : "", needed);
}

/* Where the version in use already needs more than the project's floor, that is the floor. */
static UwRuling rule_on_floor(const Case *c)
{
    const UwEcosystem *ecosystem = uw_standing_ecosystem(c->standing);
    const UwDependency *dependency = c->standing->dependency;
    const char *floor =
        dependency->floor != NULL ? dependency->floor : dependency->workspace->floor;
    const char *needs = c->release->runtime;
    if (floor == NULL || needs == NULL || ecosystem->supports_floor == NULL ||
        ecosystem->supports_floor(needs, floor))
        return go_on;
    UwRelease *installed =
        uw_registry_find(ecosystem, c->standing->subject->package, c->standing->current);
    g_auto(UwRuling) described = installed != NULL ? describe(c, installed) : go_on;
    if (described.kind == UW_RULING_WAITING)
        return (UwRuling){UW_RULING_WAITING};
    if (installed && installed->runtime && !ecosystem->supports_floor(installed->runtime, floor)) {
        g_autofree char *lowest =
            c->versioning->lowest != NULL ? c->versioning->lowest(installed->runtime) : NULL;
        if (strcmp(needs, installed->runtime) == 0 ||
            ecosystem->supports_floor(needs, lowest != NULL ? lowest : installed->runtime))
            return go_on;
    }
    return held("needs %s %s, and the project's floor is %s", ecosystem->runtime_name, needs,
                floor);
}

/* What a listing already says against a release saves the request for the rest. */
static UwRuling rule_on_listing(const Case *c)
{
    if (!c->release->undescribed || c->release->published == 0)
        return go_on;
    UwRuling ruling = rule_on_withdrawal(c);
    return ruling.kind == UW_RULING_FREE ? rule_on_floor(c) : ruling;
}

/* In order: those that need no request come first. A rule binds each need up to its own. */
static const struct {
    UwRuling (*rule)(const Case *c);
    UwNeed binds;
} rules[] = {
    {rule_on_name, UW_NEED_NAMED},       {rule_on_stability, UW_NEED_SECURITY},
    {rule_on_project, UW_NEED_SECURITY}, {rule_on_config, UW_NEED_SECURITY},
    {rule_on_latest, UW_NEED_ROUTINE},   {rule_on_listing, UW_NEED_SECURITY},
    {gather_facts, UW_NEED_NAMED},       {rule_on_withdrawal, UW_NEED_SECURITY},
    {rule_on_advisories, UW_NEED_NAMED}, {rule_on_floor, UW_NEED_SECURITY},
    {rule_on_age, UW_NEED_ROUTINE},
};

UwRuling uw_survey_rule(UwSurvey *survey, UwStanding *standing, UwRelease *release, UwNeed need)
{
    const Case c = {survey, standing, release, need, uw_standing_ecosystem(standing)->versioning};
    UwRuling ruling = go_on;
    for (size_t i = 0; i < G_N_ELEMENTS(rules) && ruling.kind == UW_RULING_FREE; i++)
        if (need <= rules[i].binds)
            ruling = rules[i].rule(&c);
    return ruling;
}

void uw_ruling_clear(UwRuling *ruling)
{
    g_clear_pointer(&ruling->reason, g_free);
    g_clear_error(&ruling->error);
}
