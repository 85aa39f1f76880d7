#include "fix/upgrade/screen.h"

#include "core/base/clock.h"
#include "fix/upgrade/record.h"
#include "notice/advisories.h"
#include "notice/inventory.h"

#include <string.h>

static void ignore_suspect(G_GNUC_UNUSED UwDossier *dossier, G_GNUC_UNUSED void *data)
{
}

/* A dependency that is malicious, or else one that a claimed advisory affects. */
typedef struct {
    const UwDependency *dependency;
    char *id;
    bool is_malicious;
} Hit;

static void clear_hit(Hit *hit)
{
    g_free(hit->id);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Hit, clear_hit)

static Hit find_hit(UwContext *context, const GPtrArray *dependencies, const GPtrArray *claimed,
                    UwGaps *gaps)
{
    g_autoptr(UwGaps) own = uw_gaps_new();
    UwAdvisories *advisories = uw_advisories_new(context, own, ignore_suspect, NULL);
    g_autoptr(GPtrArray) dossiers = g_ptr_array_new();
    UW_EACH (const UwDependency, each, dependencies)
        g_ptr_array_add(dossiers,
                        uw_advisories_watch(advisories, each->workspace->ecosystem, each->name,
                                            each->version, uw_inventory_is_private(context, each)));
    uw_advisories_settle(advisories);
    Hit hit = {0};
    for (unsigned i = 0; i < dossiers->len && !hit.is_malicious; i++) {
        const UwDependency *dependency = dependencies->pdata[i];
        g_autoptr(GPtrArray) found = uw_dossier_match(dossiers->pdata[i], dependency->version);
        UW_EACH (const UwAdvisory, advisory, found) {
            const bool is_malicious = advisory->risk == UW_RISK_MALICIOUS;
            if (hit.is_malicious || !(is_malicious || uw_advisories_hold(claimed, advisory)))
                continue;
            clear_hit(&hit);
            hit = (Hit){dependency, g_strdup(advisory->id), is_malicious};
        }
    }
    uw_advisories_free(advisories);
    UW_EACH (const UwRemark, gap, own->gaps)
        uw_gaps_add(gaps, gap->source, "%s", gap->reason);
    return hit;
}

bool uw_screen_new(UwUpgrade *upgrade, UwContext *context, const UwChange *change, UwGaps *gaps)
{
    g_autoptr(GPtrArray) gained = uw_upgrade_list_versions(upgrade->tops, upgrade->after_inventory,
                                                           upgrade->before_inventory);
    g_auto(Hit) hit = find_hit(context, gained, change ? change->advisories : NULL, gaps);
    if (hit.is_malicious)
        uw_upgrade_fail(upgrade,
                        "The change pulls in `%s` %s, which is known to be malicious (%s), so it "
                        "was not installed.",
                        hit.dependency->name, hit.dependency->version, hit.id);
    else if (hit.dependency != NULL)
        uw_upgrade_fail(upgrade, "The change pulls in `%s` %s, which %s affects too.",
                        hit.dependency->name, hit.dependency->version, hit.id);
    return hit.is_malicious;
}

void uw_screen_baseline(UwUpgrade *upgrade, UwContext *context, UwGaps *gaps)
{
    if (uw_upgrade_has_failed(upgrade))
        return;
    g_autoptr(GPtrArray) all =
        uw_upgrade_list_versions(upgrade->tops, upgrade->before_inventory, NULL);
    g_auto(Hit) hit = find_hit(context, all, NULL, gaps);
    if (hit.is_malicious)
        upgrade->baseline_failure = g_strdup_printf(
            "Without the change, %s installs `%s` %s, which is known to be malicious (%s). So "
            "nothing was installed, and no check ran.",
            hit.dependency->workspace->manifest, hit.dependency->name, hit.dependency->version,
            hit.id);
}

typedef struct {
    const UwLookUp *query;
    UwPackage *package;
    UwRelease *release;
    bool done;
} Description;

static void describe_step(UwAsker *asker, void *data)
{
    Description *wanted = data;
    wanted->done =
        uw_registry_describe(asker, wanted->query, wanted->package, wanted->release, NULL);
}

bool uw_release_is_routine(const UwUpgrading *job, const UwDependency *dependency,
                           const UwLookUp *query, UwPackage *package, UwRelease *release)
{
    const UwEcosystem *ecosystem = query->ecosystem;
    const UwVersioning *versioning = ecosystem->versioning;
    const char *version = release->version;
    if (!versioning->is_stable(version) ||
        uw_ecosystem_names_match(ecosystem, job->config->deny, dependency->name) ||
        (dependency->excluded != NULL && uw_strings_has(dependency->excluded, version)) ||
        (dependency->limit != NULL && versioning->admits != NULL &&
         versioning->admits(dependency->limit, version) == UW_RANGE_EXCLUDES) ||
        (package->latest != NULL && versioning->compare(version, package->latest) > 0))
        return false;
    Description description = {query, package, release};
    UwAsker *asker = uw_asker_new(job->context->http);
    uw_asker_start(asker, describe_step, &description);
    uw_http_wait(job->context->http);
    uw_asker_free(asker);
    const gint64 cooldown =
        MAX(job->config->cooldown_days * UW_DAY, dependency->workspace->minimum_age);
    const char *floor = dependency->floor ?: dependency->workspace->floor;
    return description.done && release->withdrawn == NULL &&
           (release->published != 0 || cooldown == 0) &&
           release->published <= uw_context_now(job->context) - cooldown &&
           (floor == NULL || release->runtime == NULL || ecosystem->supports_floor == NULL ||
            ecosystem->supports_floor(release->runtime, floor));
}
