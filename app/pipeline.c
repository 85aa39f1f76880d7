#include "app/pipeline.h"

#include "app/fallback.h"
#include "app/show/result.h"
#include "core/base/files.h"
#include "core/base/interrupt.h"
#include "core/base/path.h"
#include "core/base/terminal.h"
#include "core/document.h"
#include "core/manager.h"
#include "fix/format.h"
#include "fix/lanes.h"
#include "fix/mend.h"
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

typedef struct Search Search;

/* One change on its way. The first error ends it. */
typedef struct {
    const UwChange *change;
    UwGaps *gaps;
    UwBranch *branch;
    UwImpact *impact;
    UwUpgrade *upgrade;
    UwVerification *verification;
    GError *error;
    Search *search;         /* set for another version of a change that failed */
    UwCandidate *candidate; /* which this holds */
} Job;

struct Search {
    const UwChange *failed;
    UwFallback *fallback;
    Job *best;
};

typedef struct {
    UwSession *session;
    UwVerifier *verifier;
    UwPipelineFunc take;
    void *data;
    const UwScan *scan;
    GPtrArray *searches; /* NULL if no offers are wanted */
} Pipeline;

static void clear_job(Job *job)
{
    g_clear_pointer(&job->verification, uw_verification_free);
    g_clear_pointer(&job->upgrade, uw_upgrade_free);
    g_clear_pointer(&job->impact, uw_impact_free);
    g_clear_pointer(&job->branch, uw_branch_free);
    g_clear_pointer(&job->gaps, uw_gaps_free);
    g_clear_pointer(&job->candidate, uw_candidate_free);
    g_clear_error(&job->error);
}

static void free_job(void *job)
{
    clear_job(job);
    g_free(job);
}

static void free_search(void *data)
{
    Search *search = data;
    g_clear_pointer(&search->best, free_job);
    uw_fallback_free(search->fallback);
    g_free(search);
}

/* Outside the lanes: impact reads archives in a fork, which must not happen beside threads. */
static Job *start_job(const UwSession *session, const UwScan *scan, const UwChange *change)
{
    Job *job = g_memdup2(&(Job){change, uw_gaps_new()}, sizeof(Job));
    if (!uw_interrupt_check(&job->error) ||
        (!session->arguments->dry_run &&
         (job->branch = uw_branch_open(session->folder, change->id, &job->error)) == NULL))
        return job;
    const UwMove *lead = uw_change_lead(change);
    uw_progress("Comparing %s %s with %s", lead->name, lead->from, lead->to);
    job->impact = uw_impact_find(session->context, session->tree, session->config, scan->inventory,
                                 change, UW_IMPACT_AS_STEP, job->gaps, &job->error);
    return job;
}

static void fix_and_verify(void *item, void *data)
{
    Job *job = item;
    const Pipeline *pipeline = data;
    const UwSession *session = pipeline->session;
    if (job->error != NULL || !uw_interrupt_check(&job->error))
        return;
    job->upgrade = uw_upgrade_make(session->context, session->tree, session->config, job->change,
                                   job->gaps, &job->error);
    if (job->upgrade == NULL)
        return;
    if (!session->arguments->no_edits) {
        uw_rewrite_sites(job->upgrade->after, job->change, job->impact, job->upgrade->edits);
        uw_mend_sites(session->context, session->config, job->change, job->impact, job->upgrade,
                      job->gaps);
    }
    uw_format_edits(session->context, job->upgrade, job->impact->places, job->gaps);
    const UwClaim claim = {job->upgrade, job->impact->places, job->upgrade->edits,
                           job->change->kind == UW_CHANGE_SECURITY};
    job->verification = uw_verifier_run(pipeline->verifier, &claim, job->gaps, &job->error);
}

static void deliver(const Pipeline *pipeline, Job *job)
{
    UwSession *session = pipeline->session;
    json_t *document = NULL;
    if (job->error == NULL) {
        g_autoptr(GPtrArray) paths = committed_paths(job->upgrade);
        UwProposal proposal = {job->change,       job->impact, job->upgrade,
                               job->verification, paths,       .gaps = job->gaps};
        document = propose(session, &proposal, job->branch, &job->error);
    }
    if (document != NULL && job->search != NULL)
        json_object_set_new(document, "instead_of",
                            uw_fallback_document(job->search->fallback, job->change));
    uw_gaps_merge(session->gaps, job->gaps);
    uw_store_flush(session->context->store);
    pipeline->take(job->change, document, job->error, pipeline->data);
}

static bool finish_job(void *item, void *data)
{
    Job *job = item;
    const Pipeline *pipeline = data;
    deliver(pipeline, job);
    UwFallback *fallback = pipeline->searches != NULL && job->error == NULL
                               ? uw_fallback_new(pipeline->session, pipeline->scan, job->change,
                                                 job->impact, job->verification)
                               : NULL;
    if (fallback != NULL)
        g_ptr_array_add(pipeline->searches,
                        g_memdup2(&(Search){job->change, fallback}, sizeof(Search)));
    clear_job(job);
    return uw_interrupt_check(NULL);
}

static bool finish_trial(void *item, void *data)
{
    Job *job = item;
    const Pipeline *pipeline = data;
    Search *search = job->search;
    if (job->error != NULL)
        uw_gaps_add_error(pipeline->session->gaps, job->change->id, job->error);
    if (uw_fallback_record(search->fallback, job->change, job->verification)) {
        g_clear_pointer(&search->best, free_job);
        search->best = g_memdup2(job, sizeof *job);
        *job = (Job){0};
    }
    clear_job(job);
    return uw_interrupt_check(NULL);
}

/* Tries the next version of each search, side by side. False once there is none. */
static bool try_others(Pipeline *pipeline)
{
    g_autoptr(GPtrArray) jobs = g_ptr_array_new_with_free_func(free_job);
    UW_EACH (Search, search, pipeline->searches) {
        UwCandidate *candidate = uw_fallback_next(search->fallback);
        if (candidate == NULL)
            continue;
        Job *job = start_job(pipeline->session, candidate->scan, candidate->change);
        job->search = search;
        job->candidate = candidate;
        uw_gaps_merge(job->gaps, candidate->gaps);
        g_ptr_array_add(jobs, job);
    }
    if (jobs->len > 0)
        uw_lanes_run(jobs, pipeline->session->context->settings->jobs, fix_and_verify, finish_trial,
                     pipeline);
    return jobs->len > 0;
}

static void offer(const Pipeline *pipeline, const Search *search)
{
    Job *best = search->best;
    g_autoptr(GPtrArray) sentences = uw_strings_new();
    uw_fallback_explain(search->fallback, best != NULL ? best->change : NULL, sentences);
    if (best == NULL) {
        UW_EACH (const char, sentence, sentences)
            uw_gaps_note(pipeline->session->gaps, search->failed->id,
                         "no other version is offered: %s", sentence);
        return;
    }
    for (unsigned i = 0; i < sentences->len; i++)
        g_ptr_array_insert(best->upgrade->remarks, (int)i, g_strdup(sentences->pdata[i]));
    deliver(pipeline, best);
}

void uw_pipeline_run(UwSession *session, const UwScan *scan, const GPtrArray *changes, bool offers,
                     UwPipelineFunc take, void *data)
{
    g_autoptr(UwVerifier) verifier = uw_verifier_new(session->context, session->config);
    g_autoptr(GPtrArray) jobs = g_ptr_array_new_with_free_func(free_job);
    UW_EACH (const UwChange, change, changes)
        g_ptr_array_add(jobs, start_job(session, scan, change));
    g_autoptr(GPtrArray) searches = g_ptr_array_new_with_free_func(free_search);
    Pipeline pipeline = {session, verifier, take, data, scan, offers ? searches : NULL};
    uw_lanes_run(jobs, session->context->settings->jobs, fix_and_verify, finish_job, &pipeline);
    while (try_others(&pipeline))
        continue;
    UW_EACH (const Search, search, searches)
        if (uw_interrupt_check(NULL))
            offer(&pipeline, search);
}

static int compare_calls(const void *left, const void *right, void *impacts)
{
    const UwChange *a = *(const UwChange *const *)left, *b = *(const UwChange *const *)right;
    const UwImpact *of_a = g_hash_table_lookup(impacts, a), *of_b = g_hash_table_lookup(impacts, b);
    return a->priority != b->priority ? a->priority - b->priority
                                      : (of_a != NULL && of_a->calls == UW_CALLS_NONE) -
                                            (of_b != NULL && of_b->calls == UW_CALLS_NONE);
}

/* Gives the impacts of `changes` in the scan's new order. */
static GPtrArray *order_by_calls(UwSession *session, UwScan *scan, const GPtrArray *changes,
                                 UwGaps *gaps, GError **error)
{
    GPtrArray *impacts =
        uw_impacts_find(session->context, session->tree, session->config, scan->inventory, changes,
                        UW_IMPACT_AS_ANSWER, gaps, error);
    if (impacts == NULL)
        return NULL;
    g_autoptr(GHashTable) by_change = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < changes->len; i++)
        g_hash_table_insert(by_change, changes->pdata[i], impacts->pdata[i]);
    g_ptr_array_sort_with_data(scan->changes, compare_calls, by_change); /* it is stable */
    size_t count = 0;
    UW_EACH (const UwChange, change, scan->changes)
        if (g_hash_table_contains(by_change, change))
            impacts->pdata[count++] = g_hash_table_lookup(by_change, change);
    return impacts;
}

GPtrArray *uw_pipeline_impacts(UwSession *session, UwScan *scan, GError **error)
{
    return order_by_calls(session, scan, scan->changes, session->gaps, error);
}

bool uw_pipeline_order(UwSession *session, UwScan *scan, GError **error)
{
    g_autoptr(GPtrArray) changes = g_ptr_array_new();
    unsigned fixes = 0;
    UW_EACH (UwChange, change, scan->changes) {
        const UwAdvisory *worst = uw_each_at(change->advisories, 0);
        fixes += worst != NULL;
        if (worst != NULL && worst->symbols->len > 0)
            g_ptr_array_add(changes, change);
    }
    g_autoptr(UwGaps) gaps = uw_gaps_new(); /* each change reports its own when its turn comes */
    g_autoptr(GPtrArray) impacts =
        fixes > 1 ? order_by_calls(session, scan, changes, gaps, error) : NULL;
    return fixes <= 1 || impacts != NULL;
}
