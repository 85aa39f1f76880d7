#include "core/base/interrupt.h"
#include "core/ecosystem.h"
#include "impact/verdict.h"

UwImpact *uw_impact_find(UwContext *context G_GNUC_UNUSED, UwTree *tree G_GNUC_UNUSED,
                         const UwConfig *config G_GNUC_UNUSED,
                         const UwInventory *inventory G_GNUC_UNUSED, const UwChange *change,
                         UwGaps *gaps, GError **error)
{
    if (!uw_interrupt_check(error))
        return NULL;
    uw_gaps_add(gaps, uw_change_lead(change)->name,
                "Upwright does not read the code that uses %s packages", change->ecosystem->name);
    UwImpact *impact = g_new(UwImpact, 1);
    impact->sites = uw_sites_new();
    impact->verdict = uw_verdict_judge(impact->sites, false, false);
    return impact;
}

void uw_impact_free(UwImpact *impact)
{
    if (impact == NULL)
        return;
    g_ptr_array_unref(impact->sites);
    g_free(impact);
}
