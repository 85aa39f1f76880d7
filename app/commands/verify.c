#include "app/commands.h"
#include "app/show/result.h"
#include "core/base/terminal.h"
#include "core/sandbox/probe.h"
#include "pr/receipt.h"

static bool verify(UwSession *session, GError **error)
{
    const UwArguments *arguments = session->arguments;
    uw_progress_enable();
    if (arguments->base == NULL)
        return uw_fail(error, UW_ERROR_USAGE,
                       "for example: upwright verify --base main --head HEAD",
                       "`verify` needs --base");
    if (!uw_session_open(session, arguments->base, error))
        return false;
    g_autoptr(UwTree) head =
        uw_tree_open_commit(session->folder, arguments->head ? arguments->head : "HEAD", error);
    if (head == NULL || !uw_sandbox_probe(session->context, error))
        return false;
    g_autoptr(UwUpgrade) upgrade = uw_upgrade_between(session->context, session->tree, head,
                                                      session->config, session->gaps, error);
    if (upgrade == NULL)
        return false;
    g_autoptr(UwVerifier) verifier = uw_verifier_new(session->context, session->config);
    g_autoptr(UwVerification) verification =
        uw_verifier_run(verifier, &(UwClaim){upgrade}, session->gaps, error);
    if (verification == NULL)
        return false;
    g_autoptr(GPtrArray) paths = uw_tree_changes(session->tree, head);
    const UwProposal proposal = {.upgrade = upgrade,
                                 .verification = verification,
                                 .paths = paths,
                                 .head = uw_tree_commit(head),
                                 .gaps = session->gaps};
    g_autofree char *receipt = uw_receipt_write(session->context, &proposal, error);
    if (receipt == NULL)
        return false;
    if (!arguments->json)
        uw_show_proposal(session, &proposal, receipt, NULL);
    session->document = uw_proposal_document(&proposal);
    json_object_set_new(session->document, "receipt", uw_json_string(receipt));
    session->says_no = verification->evidence != UW_EVIDENCE_VERIFIED;
    return true;
}

const UwVerb uw_verb_verify = {
    .name = "verify",
    .operands = "[REPO] --base REV",
    .summary = "run the checks of two commits in twin sandboxes, and compare them",
    .details = "Installs both commits, runs the base commit's checks on each with no network, and\n"
               "compares the tests by name. Exits 1 unless the evidence is `verified`.",
    .takes_repository = true,
    .takes = UW_TAKES_AS_OF | UW_TAKES_CHECKS | UW_TAKES_COMMITS,
    .run = verify,
};
