#include "app/commands.h"
#include "app/pipeline.h"
#include "app/show/scan.h"
#include "core/base/interrupt.h"
#include "core/base/terminal.h"
#include "core/sandbox/probe.h"
#include "fix/resolve.h"

/* Every security fix, and the most urgent of the other changes. Borrows them. */
static GPtrArray *choose_work(UwSession *session, const UwScan *scan, int limit)
{
    GPtrArray *work = g_ptr_array_new();
    int room = limit;
    UW_EACH (UwChange, change, scan->changes) {
        g_autoptr(GError) error = NULL;
        if (!uw_pipeline_check(change, &error))
            uw_gaps_add_error(session->gaps, change->id, error);
        else if (change->kind == UW_CHANGE_SECURITY || room-- > 0)
            g_ptr_array_add(work, change);
        else
            uw_gaps_note(session->gaps, change->id,
                         "left for later: the limit is %d upgrades, and --limit raises it", limit);
    }
    UW_EACH (const UwStanding, standing, scan->standings)
        if (standing->status == UW_STATUS_VULNERABLE)
            uw_gaps_note(
                session->gaps, standing->dependency->name, "%s affects %s, and no fix can be taken",
                ((const UwAdvisory *)standing->advisories->pdata[0])->id, standing->current);
    return work;
}

static void show_tally(const UwSession *session, const UwScan *scan, const json_t *results)
{
    if (scan->changes->len == 0) {
        uw_show_scan_tally(session, scan);
        return;
    }
    size_t count = 0, offers = 0;
    unsigned tallies[UW_EVIDENCE_REGRESSION + 1] = {0};
    for (size_t i = 0; i < json_array_size(results); i++) {
        const json_t *result = json_array_get(results, i);
        bool is_offer = json_object_get(result, "instead_of") != NULL;
        offers += is_offer;
        count += !is_offer;
        for (UwEvidence evidence = 0; evidence <= UW_EVIDENCE_REGRESSION && !is_offer; evidence++)
            tallies[evidence] +=
                g_str_equal(uw_json_get(result, "evidence"), uw_evidence_name(evidence));
    }
    uw_print(stdout, UW_STYLE_BOLD, "%zu of %u change%s tried", count, scan->changes->len,
             scan->changes->len == 1 ? "" : "s");
    const char *separator = ":";
    for (UwEvidence evidence = 0; evidence <= UW_EVIDENCE_REGRESSION; evidence++) {
        if (tallies[evidence] > 0) {
            uw_print(stdout, UW_STYLE_PLAIN, "%s %u %s", separator, tallies[evidence],
                     uw_evidence_name(evidence));
            separator = ",";
        }
    }
    if (offers > 0)
        uw_print(stdout, UW_STYLE_PLAIN, "; another version is offered for %zu", offers);
    uw_print(stdout, UW_STYLE_PLAIN, ".\n");
}

static void take_result(const UwChange *change, json_t *result, const GError *error, void *data)
{
    const UwSession *session = data;
    if (result == NULL) {
        uw_gaps_add_error(session->gaps, change->id, error);
        return;
    }
    json_array_append_new(json_object_get(session->document, "results"), result);
    if (!session->arguments->json)
        uw_print(stdout, UW_STYLE_PLAIN, "\n");
}

static bool run(UwSession *session, GError **error)
{
    uw_progress_enable();
    int limit = 0;
    if (!uw_session_open(session, "HEAD", error) ||
        !uw_arguments_count("limit", session->arguments->limit, session->config->pull_request_limit,
                            &limit, error) ||
        !uw_sandbox_probe(session->context, error))
        return false;
    uw_progress("Scanning %s", session->folder);
    g_autoptr(UwScan) scan = uw_scan_resolved(session->context, session->tree, session->config,
                                              NULL, session->gaps, error);
    if (scan == NULL || !uw_pipeline_order(session, scan, error))
        return false;
    json_t *results = json_array();
    session->document = json_pack("{so}", "results", results);
    g_autoptr(GPtrArray) work = choose_work(session, scan, limit);
    uw_pipeline_run(session, scan, work, true, take_result, session);
    if (!uw_interrupt_check(error))
        return false;
    if (!session->arguments->json)
        show_tally(session, scan, results);
    return true;
}

const UwVerb uw_verb_run = {
    .name = "run",
    .operands = "[REPO]",
    .summary = "scan, then fix each change, most urgent first",
    .details =
        "Scans HEAD, and does what `fix` does for every security fix and for the most urgent\n"
        "other upgrades. Each gets a branch and a receipt of its own. Where a target does not\n"
        "verify, the nearest version that does is offered beside it.",
    .takes_repository = true,
    .takes = UW_TAKES_AS_OF | UW_TAKES_CHECKS | UW_TAKES_DRY_RUN | UW_TAKES_LIMIT,
    .run = run,
};
