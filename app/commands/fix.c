#include "app/commands.h"
#include "app/pipeline.h"
#include "core/base/terminal.h"
#include "core/sandbox/probe.h"

typedef struct {
    json_t **document;
    GError **error;
} Answer;

static void take_result(G_GNUC_UNUSED const UwChange *change, json_t *result, const GError *error,
                        void *data)
{
    const Answer *answer = data;
    *answer->document = result;
    if (result == NULL)
        g_propagate_error(answer->error, g_error_copy(error));
}

static bool fix(UwSession *session, GError **error)
{
    uw_progress_enable();
    if (!uw_session_open(session, "HEAD", error) || !uw_sandbox_probe(session->context, error))
        return false;
    const UwChange *change = NULL;
    g_autoptr(UwScan) scan = uw_session_find_change(session, true, &change, error);
    if (scan == NULL || !uw_pipeline_check(change, error))
        return false;
    g_autoptr(GPtrArray) work = g_ptr_array_new();
    g_ptr_array_add(work, (void *)change);
    uw_pipeline_run(session, scan, work, false, take_result, &(Answer){&session->document, error});
    session->says_no = g_strcmp0(uw_json_get(session->document, "evidence"),
                                 uw_evidence_name(UW_EVIDENCE_VERIFIED)) != 0;
    return session->document != NULL;
}

const UwVerb uw_verb_fix = {
    .name = "fix",
    .operands = "PKG[@VERSION]|CHANGE_ID [REPO]",
    .summary = "upgrade one package, mend the code, verify it, and leave a branch",
    .details =
        "Upgrades a package as of HEAD, applies the renames that its release notes state, and\n"
        "runs the project's checks before and after in sandboxes. Leaves the branch\n"
        "upwright/ID and a receipt; your files, index and current branch stay as they are.\n"
        "Exits 1 unless the evidence is `verified`.",
    .needs_package = true,
    .takes_repository = true,
    .takes =
        UW_TAKES_AS_OF | UW_TAKES_FROM | UW_TAKES_CHECKS | UW_TAKES_DRY_RUN | UW_TAKES_NO_EDITS,
    .run = fix,
};
