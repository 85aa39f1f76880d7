/* Takes a named argument out of its call, with its comma, and with its line if it has one alone. */
#include "fix/edit/plan.h"

#include <string.h>

static TSNode argument_at(const UwSourceFile *file, UwSpan name)
{
    TSNode node = ts_node_descendant_for_byte_range(file->syntax->root, name.start, name.end);
    return ts_node_is_null(node) ? node : ts_node_parent(node);
}

static bool has_comment(const UwSourceFile *file, UwSpan span)
{
    for (unsigned i = 0; i < file->comments->len; i++)
        if (uw_span_holds(span, g_array_index(file->comments, UwSpan, i)))
            return true;
    return false;
}

static bool is_dropped(TSNode argument, const GPtrArray *sites)
{
    UW_EACH (const UwSite, site, sites)
        if (site->decision != NULL && site->span.start == ts_node_start_byte(argument))
            return true;
    return false;
}

/* Whether nothing stays after the argument, not even a comma that ends a line. */
static bool ends_list(TSNode argument, const GPtrArray *sites)
{
    TSNode last = argument;
    for (TSNode next; !ts_node_is_null(next = ts_node_next_named_sibling(last)); last = next)
        if (!uw_syntax_is(next, "comment") && !is_dropped(next, sites))
            return false;
    return !uw_syntax_is(last, "comment") && !uw_syntax_is(ts_node_next_sibling(last), ",");
}

static UwSpan with_comma(const UwSourceFile *file, TSNode argument)
{
    TSNode comma = ts_node_next_sibling(argument);
    UwSpan cut = uw_syntax_span(argument);
    cut.end = uw_syntax_is(comma, ",") ? ts_node_end_byte(comma) : cut.end;
    cut.end += strspn(file->bytes + cut.end, " \t");
    const UwSpan lines = {uw_source_file_line(file, cut.start).start,
                          uw_source_file_line(file, cut.end).end};
    if (cut.end < lines.end)
        return cut;
    if (uw_source_file_is_blank(file, (UwSpan){lines.start, cut.start}))
        return (UwSpan){lines.start, lines.end + 1 + (file->bytes[lines.end] == '\r')};
    return (UwSpan){cut.start, cut.end + strspn(file->bytes + cut.end, " \t\r\n")};
}

const char *uw_edit_plan_drop(UwEditPlan *plan, const UwSite *site, const GPtrArray *sites)
{
    TSNode argument = argument_at(plan->file, site->span);
    if (ts_node_is_null(argument) || ts_node_start_byte(argument) != site->span.start)
        return "the argument is not written in the call";
    UwSpan cut = uw_syntax_span(argument);
    TSNode before = ts_node_prev_named_sibling(argument);
    if (!ends_list(argument, sites))
        cut = with_comma(plan->file, argument);
    else if (!ts_node_is_null(before))
        cut.start =
            uw_syntax_is(before, "comment") ? ts_node_start_byte(before) : ts_node_end_byte(before);
    TSNode after = ts_node_next_sibling(argument);
    if (has_comment(plan->file, cut) ||
        (uw_syntax_is(after, "comment") && uw_syntax_is(ts_node_next_sibling(after), ",")))
        return "a comment is in the way";
    uw_edit_plan_splice(plan, cut, "", true);
    return NULL;
}

UwSpan uw_edit_plan_locate_call(const UwEditPlan *plan, const UwSite *site)
{
    TSNode list = ts_node_parent(argument_at(plan->file, site->span));
    TSNode callee = ts_node_prev_named_sibling(list);
    size_t end = ts_node_end_byte(ts_node_is_null(callee) ? list : callee);
    TSNode name = ts_node_descendant_for_byte_range(plan->file->syntax->root, end - 1, end);
    return uw_edit_plan_locate(plan, &(UwSite){.span = uw_syntax_span(name)}, &(bool){false});
}
