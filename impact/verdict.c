#include "impact/verdict.h"

static UwVerdict judge_site(const UwSite *site)
{
    if (site->severity == UW_SEVERITY_BEHAVIOR || site->resolved == UW_RESOLVED_NAME)
        return UW_VERDICT_CHECK_BY_HAND;
    return site->needs_choice ? UW_VERDICT_NEEDS_HUMAN : UW_VERDICT_AFFECTED;
}

UwVerdict uw_verdict_judge(const GPtrArray *sites, bool is_complete, bool is_used)
{
    UwVerdict verdict = !is_complete ? UW_VERDICT_INCONCLUSIVE
                        : is_used    ? UW_VERDICT_NOT_AFFECTED
                                     : UW_VERDICT_NOT_APPLICABLE;
    UW_EACH (const UwSite, site, sites)
        verdict = MIN(verdict, judge_site(site));
    return verdict;
}

const char *uw_verdict_name(UwVerdict verdict)
{
    static const char *const names[] = {"needs_human",  "affected",     "check_by_hand",
                                        "inconclusive", "not_affected", "not_applicable"};
    return names[verdict];
}
