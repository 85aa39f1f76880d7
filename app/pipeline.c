#include "app/pipeline.h"

#include "app/show/result.h"
#include "core/base/files.h"
#include "core/base/interrupt.h"
#include "core/base/path.h"
#include "core/base/terminal.h"
#include "core/document.h"
#include "core/manager.h"
#include "fix/rewrite.h"
#include "pr/branch.h"
#include "pr/receipt.h"
#include "pr/text.h"

#include <string.h>

bool uw_pipeline_check(const UwChange *change, GError **error)
{
    UW_EACH (const UwMove, move, change->moves)
        UW_EACH (const UwDependency, dependency, move->dependencies)
            if (uw_manager_for(dependency->workspace, error) == NULL)
                return false;
    return true;
}

static GPtrArray *committed_paths(const UwUpgrade *upgrade)
{
    GPtrArray *paths = uw_tree_changes(upgrade->before, upgrade->after);
    for (unsigned i = paths->len; i-- > 0;)
        if (uw_strings_has(upgrade->scratch, paths->pdata[i]))
            g_ptr_array_remove_index(paths, i);
    return paths;
}

/* The branch moves last, so that there never is one without its receipt. */
static json_t *propose(const UwSession *session, UwProposal *proposal, UwBranch *branch,
                       GError **error)
{
    if (!uw_interrupt_check(error))
        return NULL;
    if (branch != NULL && proposal->paths->len > 0) {
        g_autofree char *message = uw_proposal_commit_message(proposal);
        proposal->branch = uw_branch_name(branch);
        proposal->head =
            uw_branch_commit(branch, proposal->upgrade->after, proposal->paths, message, error);
        if (proposal->head == NULL)
            return NULL;
    }
    g_autofree char *receipt = uw_receipt_write(session->context, proposal, error);
    if (receipt == NULL)
        return NULL;
    g_autofree char *text_path =
        g_strdup_printf("%.*s.md", (int)(strlen(receipt) - strlen(".json")), receipt);
    g_autofree char *words = uw_proposal_text(proposal, uw_path_name(receipt));
    g_autoptr(GBytes) text = uw_text_bytes(words);
    if (!uw_file_write(text_path, text, error) ||
        (proposal->head != NULL && !uw_branch_publish(branch, error)))
        return NULL;
    if (!session->arguments->json)
        uw_show_proposal(session, proposal, receipt, text_path);
    g_autofree char *title = uw_proposal_title(proposal->change);
    json_t *document = uw_proposal_document(proposal);
    json_object_update_new(document, json_pack("{so so so}", "title", uw_json_string(title),
                                               "receipt", uw_json_string(receipt),
                                               "pull_request_text", uw_json_string(text_path)));
    return uw_document_complete(document, proposal->gaps);
}

static json_t *run_stages(UwSession *session, UwVerifier *verifier, const UwScan *scan,
                          const UwChange *change, UwGaps *gaps, GError **error)
{
    g_autoptr(UwBranch) branch = NULL;
    if (!session->arguments->dry_run &&
        (branch = uw_branch_open(session->folder, change->id, error)) == NULL)
        return NULL;
    const UwMove *lead = uw_change_lead(change);
    uw_progress("Comparing %s %s with %s", lead->name, lead->from, lead->to);
    g_autoptr(UwImpact) impact =
        uw_impact_find(session->context, session->tree, session->config, scan->inventory, change,
                       UW_IMPACT_AS_STEP, gaps, error);
    if (impact == NULL)
        return NULL;
    g_autoptr(UwUpgrade) upgrade =
        uw_upgrade_make(session->context, session->tree, session->config, change, gaps, error);
    if (upgrade == NULL)
        return NULL;
    if (!session->arguments->no_edits)
        uw_rewrite_sites(upgrade->after, change, impact, upgrade->edits);
    const UwClaim claim = {upgrade, impact->places, upgrade->edits,
                           change->kind == UW_CHANGE_SECURITY};
    g_autoptr(UwVerification) verification = uw_verifier_run(verifier, &claim, gaps, error);
    if (verification == NULL)
        return NULL;
    g_autoptr(GPtrArray) paths = committed_paths(upgrade);
    UwProposal proposal = {change, impact, upgrade, verification, paths, .gaps = gaps};
    return propose(session, &proposal, branch, error);
}

json_t *uw_pipeline_run(UwSession *session, UwVerifier *verifier, const UwScan *scan,
                        const UwChange *change, GError **error)
{
    g_autoptr(UwGaps) gaps = uw_gaps_new();
    json_t *document = run_stages(session, verifier, scan, change, gaps, error);
    uw_gaps_merge(session->gaps, gaps);
    uw_store_flush(session->context->store);
    return document;
}
