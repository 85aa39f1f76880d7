#include "app/show/result.h"

#include "app/show/sites.h"
#include "app/show/table.h"
#include "pr/text.h"

#define LINES_SHOWN 10

static void show_checks(const json_t *checks)
{
    g_autoptr(UwTable) table = uw_table_new(UW_STRV("CHECK", "BEFORE", "AFTER", "COMMAND"));
    for (size_t i = 0; i < json_array_size(checks); i++) {
        const json_t *check = json_array_get(checks, i);
        uw_table_row(table);
        uw_table_cell(table, UW_STYLE_PLAIN, uw_json_get(check, "name"));
        for (const char *const *side = UW_STRV("before", "after"); *side != NULL; side++) {
            const json_t *counts = json_object_get(check, *side);
            g_autofree char *text = uw_check_side_text(counts);
            bool fails = json_integer_value(json_object_get(counts, "exit")) != 0 ||
                         json_integer_value(json_object_get(counts, "failed")) != 0;
            uw_table_cell(table, fails ? UW_STYLE_RED : UW_STYLE_PLAIN, text);
        }
        uw_table_cell(table, UW_STYLE_DIM, uw_json_get(check, "command"));
    }
    uw_table_print(table);
}

static void show_field(const char *label, const char *text)
{
    g_autoptr(GString) indented = g_string_new(text);
    g_string_replace(indented, "\n", "\n            ", 0);
    uw_print(stdout, UW_STYLE_DIM, "  %-9s ", label);
    uw_print(stdout, UW_STYLE_PLAIN, "%s\n", indented->str);
}

static void show_list(const char *label, const json_t *lines)
{
    size_t count = json_array_size(lines);
    for (size_t i = 0; i < MIN(count, LINES_SHOWN); i++)
        show_field(i == 0 ? label : "", json_string_value(json_array_get(lines, i)));
    if (count > LINES_SHOWN)
        uw_print(stdout, UW_STYLE_DIM, "%12sand %zu more in the receipt\n", "",
                 count - LINES_SHOWN);
}

static void show_next(const UwSession *session, const UwProposal *proposal)
{
    g_autofree char *folder = uw_shell_word(session->folder);
    g_autofree char *branch = uw_shell_word(proposal->branch);
    bool elsewhere = session->arguments->repository != NULL;
    g_autofree char *command = g_strdup_printf(
        "git%s%s %s %s", elsewhere ? " -C " : "", elsewhere ? folder : "",
        proposal->verification->outcome == UW_OUTCOME_READY ? "merge" : "switch", branch);
    show_field("next", command);
}

void uw_show_proposal(const UwSession *session, const UwProposal *proposal, const char *receipt,
                      const char *text)
{
    static const UwStyle styles[] = {[UW_OUTCOME_READY] = UW_STYLE_GREEN,
                                     [UW_OUTCOME_DRAFT] = UW_STYLE_YELLOW,
                                     [UW_OUTCOME_ISSUE] = UW_STYLE_RED};
    const UwVerification *verification = proposal->verification;
    const json_t *summary = verification->summary;
    if (proposal->change != NULL) {
        g_autofree char *title = uw_proposal_title(proposal->change);
        uw_print(stdout, UW_STYLE_BOLD, "%s\n\n", title);
        uw_show_sites(session->tree, proposal->impact->sites);
    }
    show_checks(json_object_get(summary, "checks"));
    uw_print(stdout, styles[verification->outcome],
             "%s:", uw_evidence_name(verification->evidence));
    uw_print(stdout, UW_STYLE_PLAIN, " %s\n", uw_evidence_meaning(verification->evidence));
    show_list("why", json_object_get(summary, "reasons"));
    for (const char *const *key = UW_STRV("broke", "vanished", "flaky", "fixed"); *key != NULL;
         key++)
        show_list(*key, json_object_get(json_object_get(summary, "tests"), *key));
    if (uw_proposal_caveat(proposal) != NULL)
        show_field("unproved", uw_proposal_caveat(proposal));
    show_list("denied", json_object_get(summary, "denied"));
    g_autoptr(json_t) remarks = uw_json_strings(proposal->upgrade->remarks);
    show_list("also", remarks);
    show_field("outcome", uw_outcome_name(verification->outcome));
    show_field("receipt", receipt);
    if (text != NULL)
        show_field("text", text);
    if (proposal->branch != NULL) {
        show_field("branch", proposal->branch);
        show_next(session, proposal);
    }
}
