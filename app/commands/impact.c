#include "app/commands.h"
#include "app/show/patch.h"
#include "app/show/sites.h"
#include "core/base/terminal.h"
#include "core/document.h"
#include "fix/rewrite.h"

#include <unistd.h>

/* Makes the edits in memory. */
static bool preview(UwSession *session, const UwChange *change, UwImpact *found, GError **error)
{
    g_autoptr(UwTree) after = uw_tree_new(session->tree);
    g_autoptr(GPtrArray) edits = uw_edits_new();
    uw_rewrite_sites(after, change, found, edits);
    g_autoptr(GString) patch = uw_show_patch_text(session->tree, after, edits, error);
    if (patch == NULL)
        return false;
    json_object_set_new(session->document, "edits", uw_document_edits(edits));
    json_object_set_new(session->document, "diff", uw_json_string(patch->str));
    if (!session->arguments->json)
        uw_show_patch(patch, found->sites, edits);
    return true;
}

static bool impact(UwSession *session, GError **error)
{
    if (isatty(STDERR_FILENO))
        uw_progress_enable();
    if (!uw_session_open(session, NULL, error))
        return false;
    const UwChange *change = NULL;
    g_autoptr(UwScan) scan = uw_session_find_change(session, false, &change, error);
    if (scan == NULL)
        return false;
    const UwMove *lead = uw_change_lead(change);
    uw_progress("Comparing %s %s with %s", lead->name, lead->from, lead->to);
    g_autoptr(UwImpact) found =
        uw_impact_find(session->context, session->tree, session->config, scan->inventory, change,
                       UW_IMPACT_AS_ANSWER, session->gaps, error);
    if (found == NULL)
        return false;
    session->document = uw_document_change(change);
    if (session->arguments->diff && !preview(session, change, found, error))
        return false;
    json_object_update_new(session->document, uw_impact_document(found, change));
    if (session->arguments->json || session->arguments->diff)
        return true;
    uw_show_sites(session->tree, found->sites);
    uw_show_calls(found);
    uw_show_verdict(change, found);
    return true;
}

const UwVerb uw_verb_impact = {
    .name = "impact",
    .operands = "PKG[@VERSION] [REPO]",
    .summary = "show the lines that an upgrade hits",
    .details =
        "Compares the public API of the version in use with the target's, and finds the lines\n"
        "that use what changed. It reads the folder as it is, and installs and runs nothing.",
    .needs_package = true,
    .takes_repository = true,
    .takes = UW_TAKES_AS_OF | UW_TAKES_OFFLINE | UW_TAKES_FROM | UW_TAKES_DIFF,
    .run = impact,
};
