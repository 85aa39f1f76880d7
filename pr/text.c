#include "pr/text.h"

#include "core/ecosystem.h"
#include "pr/markdown.h"

#include <string.h>

#define ITEMS_SHOWN 20
#define BODY_BYTES 50000

const char *uw_evidence_meaning(UwEvidence evidence)
{
    static const char *const meanings[] = {
        [UW_EVIDENCE_VERIFIED] =
            "Every check passes, and the checks reach what is known to have changed.",
        [UW_EVIDENCE_TYPECHECK_ONLY] = "It compiles, but no test ran.",
        [UW_EVIDENCE_NOT_EXERCISED] =
            "Nothing broke, but the checks do not reach all that changed.",
        [UW_EVIDENCE_PRE_EXISTING_FAILURE] =
            "Something fails, or is flaky, without the change too.",
        [UW_EVIDENCE_NEEDS_LIVE_ACCESS] = "Some checks need a host outside the sandbox.",
        [UW_EVIDENCE_NEEDS_LOCAL_SERVICE] = "Some checks need a service that was not running.",
        [UW_EVIDENCE_ENVIRONMENT_MISMATCH] = "The project does not install or run on this machine.",
        [UW_EVIDENCE_TIMEOUT] = "A check ran out of time.",
        [UW_EVIDENCE_UNVERIFIED] = "Nothing shows whether the change works.",
        [UW_EVIDENCE_REGRESSION] = "The change breaks something that worked.",
    };
    return meanings[evidence];
}

const char *uw_verdict_meaning(UwVerdict verdict)
{
    static const char *const meanings[] = {
        [UW_VERDICT_NEEDS_HUMAN] = "The code uses something that has no single successor.",
        [UW_VERDICT_AFFECTED] = "The code uses something that changed.",
        [UW_VERDICT_CHECK_BY_HAND] = "The code may use something that changed.",
        [UW_VERDICT_INCONCLUSIVE] = "No affected line was found, but the search was incomplete.",
        [UW_VERDICT_NOT_AFFECTED] = "The code uses the package, and none of its API that changed.",
        [UW_VERDICT_NOT_APPLICABLE] = "No code refers to the package.",
    };
    return meanings[verdict];
}

const char *uw_proposal_caveat(const UwProposal *proposal)
{
    if (proposal->impact == NULL || proposal->impact->is_complete)
        return NULL;
    return "The search for affected lines was incomplete. The code may use something that changed "
           "in a place that no check runs.";
}

char *uw_check_side_text(const json_t *side)
{
    GString *text = g_string_new(NULL);
    for (const char *const *key = UW_STRV("passed", "failed", "skipped"); *key != NULL; key++) {
        json_int_t count = json_integer_value(json_object_get(side, *key));
        if (count > 0)
            g_string_append_printf(text, "%s%lld %s", text->len ? ", " : "", count, *key);
    }
    json_int_t status = json_integer_value(json_object_get(side, "exit"));
    if (status != 0)
        g_string_append_printf(text, "%sexit %lld", text->len ? ", " : "", status);
    return g_string_free(text->len > 0 ? text : g_string_append(text, "passes"), false);
}

static const char *verb_for(const UwChange *change)
{
    const UwMove *lead = uw_change_lead(change);
    return change->ecosystem->versioning->compare(lead->to, lead->from) < 0 ? "Downgrade"
                                                                            : "Upgrade";
}

static void append_plain(GString *out, const char *text)
{
    g_autofree char *line = uw_text_one_line(text, 200);
    g_string_append(out, line);
}

static void append_title(GString *out, const UwChange *change,
                         void (*append)(GString *, const char *))
{
    const UwMove *lead = uw_change_lead(change);
    g_string_append_printf(out, "%s ", verb_for(change));
    append(out, lead->name);
    g_string_append(out, " to ");
    append(out, lead->to);
    if (change->moves->len > 1)
        g_string_append_printf(out, ", with %u more", change->moves->len - 1);
    if (change->kind == UW_CHANGE_SECURITY)
        g_string_append(out, " (security)");
}

char *uw_proposal_title(const UwChange *change)
{
    GString *title = g_string_new(NULL);
    append_title(title, change, append_plain);
    return g_string_free(title, false);
}

char *uw_proposal_commit_message(const UwProposal *proposal)
{
    const UwChange *change = proposal->change;
    GString *out = g_string_new(NULL);
    append_title(out, change, append_plain);
    g_string_append(out, "\n\n");
    UW_EACH (const UwMove, move, change->moves) {
        g_autofree char *line = g_strdup_printf("- %s %s -> %s", move->name, move->from, move->to);
        append_plain(out, line);
        g_string_append_c(out, '\n');
    }
    UW_EACH (const UwAdvisory, advisory, change->advisories) {
        append_plain(g_string_append(out, "- clears "), advisory->id);
        g_string_append_c(out, '\n');
    }
    g_string_append_printf(out, "\nUpwright-Change: %s\nUpwright-Evidence: %s\n", change->id,
                           uw_evidence_name(proposal->verification->evidence));
    return g_string_free(out, false);
}

/* Whether the item at `index` of a list has room. The first that has none says so. */
static bool has_room(GString *out, size_t index, size_t count)
{
    if (index < ITEMS_SHOWN && out->len < BODY_BYTES)
        return true;
    g_string_append_printf(out, "\nThe receipt has %zu more.\n", count - index);
    return false;
}

static void append_row(GString *out, const char *const *cells)
{
    for (; *cells != NULL; cells++) {
        uw_markdown_code(g_string_append(out, "| "), *cells);
        g_string_append_c(out, ' ');
    }
    g_string_append(out, "|\n");
}

static void append_moves(GString *out, const UwChange *change)
{
    g_string_append(out, "\n| Package | From | To |\n|---|---|---|\n");
    for (size_t i = 0; i < change->moves->len && has_room(out, i, change->moves->len); i++) {
        const UwMove *move = change->moves->pdata[i];
        append_row(out, UW_STRV(move->name, move->from, move->to));
    }
    const GPtrArray *advisories = change->advisories;
    if (advisories->len > 0)
        g_string_append(out, "\n| Advisory cleared | Severity | Summary |\n|---|---|---|\n");
    for (size_t i = 0; i < advisories->len && has_room(out, i, advisories->len); i++) {
        const UwAdvisory *advisory = advisories->pdata[i];
        append_row(out, UW_STRV(advisory->id, uw_risk_name(advisory->risk),
                                advisory->summary != NULL ? advisory->summary : ""));
    }
}

/* A heading, and the strings of a JSON array as one block. */
static void append_lines(GString *out, const char *heading, const json_t *lines)
{
    size_t count = json_array_size(lines);
    if (count == 0)
        return;
    g_string_append_printf(out, "\n%s\n\n", heading);
    g_autoptr(GString) block = g_string_new(NULL);
    size_t shown = 0;
    for (; shown < count && shown < ITEMS_SHOWN && out->len < BODY_BYTES; shown++)
        g_string_append_printf(block, "%s\n", json_string_value(json_array_get(lines, shown)));
    if (shown > 0)
        uw_markdown_block(out, block->str);
    if (shown < count)
        has_room(out, shown, count);
}

static void append_checks(GString *out, const json_t *summary)
{
    const json_t *checks = json_object_get(summary, "checks");
    size_t count = json_array_size(checks);
    g_string_append(out, "\n## Evidence\n");
    if (count > 0)
        g_string_append(out,
                        "\nEach check ran with no network, once without the change and once "
                        "with it.\n\n| Check | Command | Before | After |\n|---|---|---|---|\n");
    for (size_t i = 0; i < count && has_room(out, i, count); i++) {
        const json_t *check = json_array_get(checks, i);
        g_autofree char *before = uw_check_side_text(json_object_get(check, "before"));
        g_autofree char *after = uw_check_side_text(json_object_get(check, "after"));
        append_row(
            out, UW_STRV(uw_json_get(check, "name"), uw_json_get(check, "command"), before, after));
    }
    if (uw_json_get(summary, "baseline_from") != NULL)
        g_string_append_printf(out, "\nThe results without the change are those of %s.\n",
                               uw_json_get(summary, "baseline_from"));
    const json_t *tests = json_object_get(summary, "tests");
    append_lines(out, "Why:", json_object_get(summary, "reasons"));
    append_lines(out, "Tests that broke:", json_object_get(tests, "broke"));
    append_lines(out, "Tests that no longer run:", json_object_get(tests, "vanished"));
    append_lines(out, "Flaky tests:", json_object_get(tests, "flaky"));
    append_lines(out,
                 "Hosts that an install tried and was denied:", json_object_get(summary, "denied"));
}

static void append_place(GString *out, const char *file, unsigned line, const char *what,
                         const UwQuote *quote)
{
    g_autofree char *place = g_strdup_printf("%s:%u", file, line);
    uw_markdown_code(g_string_append(out, "- "), place);
    uw_markdown_code(g_string_append(out, ": "), what != NULL ? what : "");
    g_string_append_c(out, '\n');
    if (quote->text == NULL)
        return;
    uw_markdown_code(g_string_append(out, "  > "), quote->text);
    uw_markdown_code(g_string_append(out, " — "), quote->source);
    g_string_append_c(out, '\n');
}

static void append_decisions(GString *out, const GPtrArray *edits)
{
    g_autoptr(GPtrArray) decided = g_ptr_array_new();
    UW_EACH (UwEdit, edit, edits)
        if (edit->decision != NULL)
            g_ptr_array_add(decided, edit);
    g_string_append(out, decided->len > 0 ? "\nDecisions to review:\n\n" : "");
    for (size_t i = 0; i < decided->len && has_room(out, i, decided->len); i++) {
        const UwEdit *edit = decided->pdata[i];
        append_place(out, edit->file, edit->line, edit->decision, &(UwQuote){0});
    }
}

static void append_code(GString *out, const UwProposal *proposal)
{
    g_string_append_printf(out, "\n## Code\n\n%s\n", uw_verdict_meaning(proposal->impact->verdict));
    g_autoptr(GPtrArray) edits = g_ptr_array_new();
    UW_EACH (UwEdit, edit, proposal->upgrade->edits)
        if (edit->by != UW_BY_MANAGER)
            g_ptr_array_add(edits, edit);
    g_string_append(out, edits->len > 0 ? "\nEdited by rule:\n\n" : "");
    for (size_t i = 0; i < edits->len && has_room(out, i, edits->len); i++) {
        const UwEdit *edit = edits->pdata[i];
        append_place(out, edit->file, edit->line, edit->summary, &edit->quote);
    }
    append_decisions(out, edits);
    const GPtrArray *calls = proposal->impact->call_sites;
    g_string_append(out, calls->len > 0 ? "\nThe code calls what is flawed:\n\n" : "");
    for (size_t i = 0; i < calls->len && has_room(out, i, calls->len); i++) {
        const UwSite *site = calls->pdata[i];
        append_place(out, site->file, site->position.line, site->message, &site->quote);
    }
    g_autoptr(GPtrArray) left = g_ptr_array_new();
    UW_EACH (UwSite, site, proposal->impact->sites)
        if (!site->edited)
            g_ptr_array_add(left, site);
    g_string_append(out, left->len > 0 ? "\nLeft for you:\n\n" : "");
    for (size_t i = 0; i < left->len && has_room(out, i, left->len); i++) {
        const UwSite *site = left->pdata[i];
        append_place(out, site->file, site->position.line, site->message, &site->quote);
    }
}

static void append_remarks(GString *out, const UwProposal *proposal)
{
    g_autoptr(json_t) remarks = uw_json_strings(proposal->upgrade->remarks);
    append_lines(out, "## Also worth knowing", remarks);
    g_autoptr(json_t) gaps = json_array();
    const GPtrArray *lists[] = {proposal->gaps->gaps, proposal->gaps->notes};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        UW_EACH (const UwRemark, gap, lists[i]) {
            g_autofree char *line = g_strconcat(gap->source, ": ", gap->reason, NULL);
            json_array_append_new(gaps, uw_json_string(line));
        }
    append_lines(out, "## Not checked", gaps);
}

char *uw_proposal_text(const UwProposal *proposal, const char *receipt_name)
{
    const UwVerification *verification = proposal->verification;
    GString *out = g_string_new("# ");
    append_title(out, proposal->change, uw_markdown_code);
    g_string_append_printf(out, "\n\n**%s** (%s). %s\n", uw_evidence_name(verification->evidence),
                           uw_outcome_name(verification->outcome),
                           uw_evidence_meaning(verification->evidence));
    if (uw_proposal_caveat(proposal) != NULL)
        g_string_append_printf(out, "\n**Not proved:** %s See \"Not checked\" below.\n",
                               uw_proposal_caveat(proposal));
    append_moves(out, proposal->change);
    append_checks(out, verification->summary);
    append_code(out, proposal);
    append_remarks(out, proposal);
    g_string_append_printf(out, "\n---\nUpwright " UW_VERSION ", on commit `%.12s`. Receipt: ",
                           uw_tree_commit(proposal->upgrade->before));
    uw_markdown_code(out, receipt_name);
    return g_string_free(g_string_append_c(out, '\n'), false);
}
