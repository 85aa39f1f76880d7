#include "verify/verify.h"

#include "verify/document.h"

struct UwVerifier {
    UwTwinMaker maker;
};

/* One call of uw_verifier_run. */
typedef struct {
    const UwClaim *claim;
    GPtrArray *changed; /* paths */
    UwVerification *verification;
    GPtrArray *findings; /* UwFindings */
} Inquiry;

/* What tells whether a test's file was edited. */
typedef struct {
    UwTree *tree;
    GHashTable *changed;
    bool any_test;
} Edits;

UwVerifier *uw_verifier_new(UwContext *context, const UwConfig *config)
{
    UwVerifier *verifier = g_new(UwVerifier, 1);
    verifier->maker = (UwTwinMaker){context, config,
                                    g_ptr_array_new_with_free_func((GDestroyNotify)uw_side_free)};
    return verifier;
}

void uw_verifier_free(UwVerifier *verifier)
{
    if (verifier == NULL)
        return;
    g_ptr_array_unref(verifier->maker.baselines);
    g_free(verifier);
}

static UwFindings *add_findings(Inquiry *inquiry)
{
    UwFindings *findings = uw_findings_new();
    findings->facts = inquiry->claim->security ? UW_FACT_SECURITY : 0;
    g_ptr_array_add(inquiry->findings, findings);
    return findings;
}

/* A test whose file was generated, or is unknown, may come from any test file. */
static bool is_edited(const char *file, const void *data)
{
    const Edits *edits = data;
    return g_hash_table_contains(edits->changed, file) ||
           (edits->any_test && (*file == '\0' || !uw_tree_has(edits->tree, file)));
}

static GPtrArray *compare_trials(const Inquiry *inquiry, const UwPlan *plan, const UwTwins *twins)
{
    g_autoptr(GHashTable) changed = g_hash_table_new(g_str_hash, g_str_equal);
    Edits edits = {inquiry->claim->upgrade->before, changed};
    UW_EACH (char, path, inquiry->changed) {
        g_hash_table_add(changed, path);
        edits.any_test = edits.any_test || uw_plan_role(plan->top, path) == UW_ROLE_TEST;
    }
    GPtrArray *comparisons = g_ptr_array_new_with_free_func((GDestroyNotify)uw_comparison_free);
    UW_EACH (const UwTrial, trial, twins->trials)
        g_ptr_array_add(comparisons, uw_compare(trial, is_edited, &edits));
    return comparisons;
}

static void judge_unit(Inquiry *inquiry, const UwHearing *hearing, const UwUnit *unit)
{
    UwFindings *findings = add_findings(inquiry);
    uw_judge_install(hearing, unit, findings);
    if (unit->checks->len == 0)
        uw_findings_add(findings, UW_FACT_NO_CHECK,
                        "%s has no typecheck, build, lint or test command. Name one under `verify` "
                        "in upwright.yml.",
                        unit->workspace->manifest);
    if (unit->checks->len == 0 || hearing->twins->trials->len == 0)
        return;
    uw_judge_checks(hearing, unit, findings);
    uw_judge_reach(hearing, unit, findings,
                   json_object_get(inquiry->verification->details, "reach"));
}

static bool carry_out(UwVerifier *verifier, Inquiry *inquiry, const UwPlan *plan, UwGaps *gaps,
                      GError **error)
{
    const UwClaim *claim = inquiry->claim;
    g_autoptr(UwProof) proof = uw_proof_new();
    g_autoptr(GPtrArray) packages = uw_strings_new();
    UW_EACH (const UwUnit, unit, plan->units) {
        UW_EACH (const char, path, unit->paths)
            uw_proof_add_file(proof, claim, unit->workspace, path);
        UW_EACH (const UwUpgraded, upgraded, unit->upgraded)
            uw_strings_add_once(packages, upgraded->name);
    }
    UwWatch watch = {claim->upgrade->after, packages, proof->probes};
    g_autoptr(UwTwins) twins = uw_twins_run(&verifier->maker, claim->upgrade, plan, &watch, error);
    if (twins == NULL)
        return false;
    UW_EACH (const char, note, uw_checkout_notes(twins->before->checkout))
        uw_gaps_note(gaps, plan->top->manifest, "%s", note);
    g_autoptr(GPtrArray) comparisons = compare_trials(inquiry, plan, twins);
    UwHearing hearing = {claim, plan, twins, comparisons, proof};
    uw_verification_add_twins(inquiry->verification, &hearing);
    UW_EACH (const UwUnit, unit, plan->units)
        judge_unit(inquiry, &hearing, unit);
    return true;
}

/* The files that changed, and those that hold a site. Borrows the strings. */
static GPtrArray *paths_at_stake(const Inquiry *inquiry)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    GPtrArray *paths = g_ptr_array_new();
    UW_EACH (char, path, inquiry->changed)
        if (g_hash_table_add(seen, path))
            g_ptr_array_add(paths, path);
    UW_EACH (const UwSite, site, inquiry->claim->sites)
        if (uw_proof_covers(site) && g_hash_table_add(seen, site->file))
            g_ptr_array_add(paths, site->file);
    return paths;
}

static bool inquire(UwVerifier *verifier, Inquiry *inquiry, UwGaps *gaps, GError **error)
{
    g_autoptr(GPtrArray) paths = paths_at_stake(inquiry);
    g_autoptr(GPtrArray) plans =
        uw_plans_make(inquiry->claim->upgrade, verifier->maker.config, paths);
    if (plans->len == 0)
        uw_findings_add(add_findings(inquiry), UW_FACT_NO_CHECK,
                        "The repository has no project whose checks Upwright can run.");
    UW_EACH (const UwPlan, plan, plans) {
        if (plan->ops != NULL) {
            if (!carry_out(verifier, inquiry, plan, gaps, error))
                return false;
            continue;
        }
        const char *ecosystem = plan->top->ecosystem->name;
        uw_gaps_add(gaps, plan->top->manifest, "Upwright cannot run the checks of a %s project",
                    ecosystem);
        uw_findings_add(add_findings(inquiry), UW_FACT_NO_CHECK,
                        "%s changed, and Upwright cannot run the checks of a %s project.",
                        plan->top->manifest, ecosystem);
    }
    return true;
}

UwVerification *uw_verifier_run(UwVerifier *verifier, const UwClaim *claim, UwGaps *gaps,
                                GError **error)
{
    const UwUpgrade *upgrade = claim->upgrade;
    g_autoptr(UwVerification) verification = uw_verification_new();
    g_autoptr(GPtrArray) changed = uw_tree_changes(upgrade->before, upgrade->after);
    g_autoptr(GPtrArray) findings =
        g_ptr_array_new_with_free_func((GDestroyNotify)uw_findings_free);
    Inquiry inquiry = {claim, changed, verification, findings};
    uw_verification_add_denied(verification, upgrade->denied);
    if (upgrade->baseline_failure != NULL)
        uw_findings_add(add_findings(&inquiry), UW_FACT_BASELINE_UNINSTALLED, "%s",
                        upgrade->baseline_failure);
    else if (upgrade->failure != NULL)
        uw_findings_add(add_findings(&inquiry), UW_FACT_CHANGE_UNINSTALLED, "%s", upgrade->failure);
    else if (!inquire(verifier, &inquiry, gaps, error))
        return NULL;
    uw_verification_conclude(verification, findings);
    return g_steal_pointer(&verification);
}
