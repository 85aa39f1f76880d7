/* Turns what becomes of each import into splices: in place where that can be, and else by taking
 * the entry out and merging it into another statement, or writing one. */
#include "fix/edit/plan.h"

#include <string.h>

#define GAP " \t\r\n\\"

static const char *line_ending(const UwSourceFile *file)
{
    const char *first = strchr(file->bytes, '\n');
    return first != NULL && first > file->bytes && first[-1] == '\r' ? "\r\n" : "\n";
}

/* What starts another line that is indented as the one of `offset`; NULL if code precedes that. */
static const char *new_line(const UwSourceFile *file, size_t offset)
{
    const UwSpan indent = {uw_source_file_line(file, offset).start, offset};
    return uw_source_file_is_blank(file, indent)
               ? uw_import_form("%s%.*s", line_ending(file), (int)(offset - indent.start),
                                file->bytes + indent.start)
               : NULL;
}

/* Whether at most a comment that ends there follows on the line. */
static bool ends_line(const UwSourceFile *file, size_t offset)
{
    const UwSpan rest = {offset, uw_source_file_line(file, offset).end};
    const unsigned next = uw_source_file_seek(file, offset);
    return (next == file->lexemes->len ||
            g_array_index(file->lexemes, UwLexeme, next).span.start >= rest.end) &&
           uw_text_find(file->syntax->text, rest, "/*").end == 0;
}

static bool has_comment(const UwSourceFile *file, UwSpan span)
{
    span.end = uw_source_file_line(file, span.end).end;
    for (unsigned i = 0; i < file->comments->len; i++) {
        const size_t start = g_array_index(file->comments, UwSpan, i).start;
        if (start >= span.start)
            return start < span.end;
    }
    return false;
}

static bool is_replaced(const UwEditPlan *plan, UwSpan span)
{
    UW_EACH (const UwSplice, splice, plan->splices)
        if (splice->mends && uw_span_holds(splice->span, span))
            return true;
    return false;
}

static bool is_still_used(UwEditPlan *plan, const UwEntry *entry)
{
    const UwImportItem *item = entry->item;
    const bool is_plain =
        plan->ops->nests_modules && item->kind == UW_IMPORT_MODULE && item->alias.end == 0;
    /* Its first word stays bound if the heir starts with it too. */
    const bool is_handed_on = is_plain && item->count > 1 && entry->heir != NULL &&
                              entry->heir->name == NULL &&
                              g_str_has_prefix(entry->heir->module, entry->local);
    const char *spelling = is_handed_on ? uw_entry_path(plan, entry, item->count, false) : "";
    const GArray *places = uw_source_file_find(plan->file, entry->local);
    for (unsigned i = 0; i < places->len; i++) {
        const UwLexeme *place = &g_array_index(places, UwLexeme, i);
        const char *text = plan->file->bytes + place->span.start;
        /* Only where paths need no import can one import start with what another binds. */
        if ((place->in_import && (plan->ops->root == NULL ||
                                  uw_span_holds(uw_syntax_span(item->statement), place->span))) ||
            uw_source_file_is_member(plan->file, place->span.start) ||
            !g_str_has_prefix(text, spelling))
            continue;
        if (plan->ops->names_modules && (text[strlen(entry->local)] != '.' ||
                                         uw_source_file_in_string(plan->file, place->span)))
            continue;
        if (!is_replaced(plan, place->span))
            return true;
    }
    return false;
}

/* The name and its alias, as they are to be. */
static const char *entry_text(const UwEditPlan *plan, const UwEntry *entry)
{
    const UwImportItem *item = entry->item;
    if (item->kind == UW_IMPORT_ALL)
        return g_intern_string("*");
    g_autofree char *name = uw_source_file_text(plan->file, item->parts[item->count - 1]);
    g_autofree char *alias = uw_source_file_text(plan->file, item->alias);
    return uw_import_form("%s%s%s", entry->name ?: name, *alias ? item->joiner : "", alias);
}

static const char *module_of(const UwEditPlan *plan, const UwEntry *entry)
{
    return uw_entry_path(plan, entry, uw_entry_module_parts(entry), true);
}

/* Whether only imports stand between the two, in one scope, so that their order does not count. */
static bool are_neighbours(const UwEditPlan *plan, const UwEntry *a, const UwEntry *b)
{
    const size_t from = a->item->entry.start, to = b->item->entry.start;
    for (unsigned i = uw_source_file_seek(plan->file, MIN(from, to)),
                  end = uw_source_file_seek(plan->file, MAX(from, to));
         i < end; i++)
        if (!g_array_index(plan->file->lexemes, UwLexeme, i).in_import)
            return false;
    return uw_entry_scope(a).start == uw_entry_scope(b).start;
}

static bool can_host(const UwEditPlan *plan, const UwEntry *host, const UwNeed *need)
{
    return need->is_named && !host->leaves && host->item->kind == UW_IMPORT_NAME &&
           host->item->name_form == need->form && host->item->lead.end == 0 &&
           need->beside->item->lead.end == 0 && module_of(plan, host) == need->module &&
           are_neighbours(plan, host, need->beside);
}

static UwNeed need_of(const UwEditPlan *plan, const UwEntry *entry)
{
    return (UwNeed){entry, entry->item->name_form, module_of(plan, entry), entry_text(plan, entry),
                    true};
}

static bool is_in_one_piece(const UwEditPlan *plan, const UwEntry *entry)
{
    for (unsigned i = 1; i < entry->replaced; i++) {
        const UwSpan *part = &entry->item->parts[i];
        if (part->start - part[-1].end != strlen(plan->ops->separator))
            return false;
    }
    return entry->replaced > 0;
}

static bool is_better_merged(const UwEditPlan *plan, const UwEntry *entry)
{
    if (entry->item->kind != UW_IMPORT_NAME ||
        has_comment(plan->file, uw_syntax_span(entry->item->statement)))
        return false;
    const UwNeed need = need_of(plan, entry);
    UW_EACH (const UwEntry, host, plan->entries)
        if (host->prefix == NULL && can_host(plan, host, &need) &&
            (host->item->is_listed || entry_text(plan, host) == need.name))
            return true;
    return false;
}

/* Whether the leader's new prefix, written in place, gives the entry its new path too. */
static bool can_follow(const UwEditPlan *plan, const UwEntry *entry, const UwEntry *leader)
{
    const unsigned count = leader->replaced;
    return entry->replaced <= count && count <= entry->item->count &&
           entry->item->parts[count - 1].end == leader->item->parts[count - 1].end &&
           uw_entry_path(plan, entry, count, true) == leader->prefix &&
           (count < entry->item->count || entry->name == NULL);
}

/* The entries share the start of their paths, which can change only for all of them. */
static void settle_group(UwEditPlan *plan, UwEntry **first, UwEntry **end)
{
    const UwEntry *leader = NULL;
    bool must_stay = false;
    for (UwEntry **each = first; each < end; each++) {
        must_stay |= !(*each)->leaves && (*each)->prefix == NULL;
        if (!(*each)->leaves &&
            (leader == NULL || (*each)->item->kind != UW_IMPORT_NAME ||
             (leader->item->kind == UW_IMPORT_NAME && (*each)->replaced > leader->replaced)))
            leader = *each;
    }
    if (must_stay || leader == NULL || !is_in_one_piece(plan, leader) ||
        is_better_merged(plan, leader))
        leader = NULL;
    else
        uw_edit_plan_splice(
            plan,
            (UwSpan){leader->item->parts[0].start, leader->item->parts[leader->replaced - 1].end},
            leader->prefix, true);
    for (UwEntry **each = first; each < end; each++) {
        UwEntry *entry = *each;
        const UwImportItem *item = entry->item;
        if (entry->leaves)
            continue;
        if (entry->prefix != NULL && (leader == NULL || !can_follow(plan, entry, leader))) {
            entry->heir = uw_edit_plan_need(plan, need_of(plan, entry));
            entry->leaves = true;
        } else if (entry->name != NULL) {
            uw_edit_plan_splice(plan, item->parts[item->count - 1], entry->name, false);
        }
    }
}

static void insert(UwEditPlan *plan, UwNeed *need, size_t offset, const char *text)
{
    need->splice = uw_edit_plan_splice(plan, (UwSpan){offset, offset}, text, false);
}

/* Puts the name before the first that sorts after it, or else after the last. */
static void merge(UwEditPlan *plan, UwNeed *need)
{
    const UwEntry *next = NULL, *last = NULL;
    UW_EACH (const UwEntry, host, plan->entries) {
        if (!can_host(plan, host, need))
            continue;
        const char *text = entry_text(plan, host);
        if (text == need->name) {
            need->existing = host->item->entry;
            return;
        }
        last = host->item->is_listed ? host : last;
        next = next == NULL && last == host && strcmp(text, need->name) > 0 ? host : next;
    }
    if (last == NULL || strcmp(need->name, "*") == 0)
        return;
    const UwSpan entry = (next ?: last)->item->entry;
    const char *gap = new_line(plan->file, entry.start);
    const bool has_remark = gap != NULL && plan->file->bytes[entry.end] == ',' &&
                            ends_line(plan->file, entry.end + 1) && has_comment(plan->file, entry);
    if (next != NULL)
        insert(plan, need, entry.start, uw_import_form("%s,%s", need->name, gap ?: " "));
    else if (has_remark)
        insert(plan, need, uw_source_file_line(plan->file, entry.end).end,
               uw_import_form("%s%s,", gap, need->name));
    else
        insert(plan, need, entry.end, uw_import_form(",%s%s", gap ?: " ", need->name));
}

static bool shares_statement(const UwEditPlan *plan, const UwNeed *a, const UwNeed *b)
{
    return a->is_named && b->is_named && a->form == b->form && a->module == b->module &&
           a->beside->item->brackets != NULL && *a->name != '*' && *b->name != '*' &&
           (ts_node_eq(a->beside->item->statement, b->beside->item->statement) ||
            (a->beside->item->lead.end + b->beside->item->lead.end == 0 &&
             are_neighbours(plan, a->beside, b->beside)));
}

static bool all_leave(const UwEditPlan *plan, UwSpan span)
{
    UW_EACH (const UwEntry, entry, plan->entries)
        if (!entry->leaves && uw_span_holds(span, entry->item->entry))
            return false;
    return true;
}

static bool is_open(const UwNeed *need)
{
    return need->splice == NULL && need->existing.end == 0;
}

static char *spell_statement(const UwEditPlan *plan, const UwNeed *need, const GPtrArray *sharers)
{
    const UwImportItem *item = need->beside->item;
    g_autoptr(GPtrArray) names = uw_strings_new();
    UW_EACH (const UwNeed, sharer, sharers)
        uw_strings_add_once(names, sharer->name ?: "");
    uw_strings_sort(names);
    g_autofree char *list = uw_strings_join(names, ", ");
    const char *brackets = names->len > 1 ? item->brackets : "";
    GString *text = g_string_new(need->form);
    g_string_replace(text, "%n",
                     uw_import_form("%.1s%s%s", brackets, list, brackets + (*brackets != '\0')), 1);
    g_string_replace(text, "%m", need->module, 1);
    g_string_prepend_len(text, plan->file->bytes + item->lead.start,
                         (gssize)(item->lead.end - item->lead.start));
    return g_string_free(text, false);
}

/* `followed` gathers the statements, by their ends, that others now follow or replace. */
static void write_statement(UwEditPlan *plan, UwNeed *need, GHashTable *followed)
{
    g_autoptr(GPtrArray) sharers = g_ptr_array_new();
    UW_EACH (UwNeed, other, plan->needs)
        if (other == need || (is_open(other) && shares_statement(plan, need, other)))
            g_ptr_array_add(sharers, other);
    g_autofree char *text = spell_statement(plan, need, sharers);
    const UwSpan span = uw_import_statement_span(need->beside->item);
    const bool is_first = g_hash_table_add(followed, GSIZE_TO_POINTER(span.end));
    const bool replaces = all_leave(plan, span);
    const char *gap = ends_line(plan->file, span.end) ? new_line(plan->file, span.start) : NULL;
    const size_t offset =
        gap != NULL && !replaces ? uw_source_file_line(plan->file, span.end).end : span.end;
    gap = replaces && is_first ? "" : gap ?: g_str_has_suffix(text, ";") ? " " : "; ";
    insert(plan, need, offset, uw_import_form("%s%s", gap, text));
    UW_EACH (UwNeed, sharer, sharers)
        sharer->splice = need->splice;
}

/* Removes the span, and its line if nothing else is on it. */
static void remove_span(UwEditPlan *plan, UwSpan span)
{
    const UwSourceFile *file = plan->file;
    const UwSpan line = {uw_source_file_line(file, span.start).start,
                         uw_source_file_line(file, span.end).end};
    if (uw_source_file_is_blank(file, (UwSpan){line.start, span.start}) &&
        uw_source_file_is_blank(file, (UwSpan){span.end, line.end})) {
        span = line;
        span.end += file->bytes[span.end] == '\r';
        span.end += file->bytes[span.end] == '\n';
    }
    uw_edit_plan_splice(plan, span, "", true);
}

static void remove_listed(UwEditPlan *plan, UwSpan run)
{
    const char *bytes = plan->file->bytes;
    size_t before = run.start, after = run.end + strspn(bytes + run.end, " \t");
    while (before > 0 && strchr(GAP, bytes[before - 1]) != NULL)
        before--;
    if (bytes[after] == ',')
        run.end = after + 1 + strspn(bytes + after + 1, " \t");
    else if (bytes[before - 1] == ',' &&
             uw_source_file_seek(plan->file, before - 1) != uw_source_file_seek(plan->file, before))
        run.start = before - 1;
    remove_span(plan, run);
}

/* The widest part of its statement that holds nothing that stays. */
static UwSpan emptied(const UwEditPlan *plan, const UwEntry *entry)
{
    UwSpan span = entry->item->entry;
    TSNode node = ts_node_descendant_for_byte_range(entry->item->statement, span.start, span.end);
    for (; all_leave(plan, uw_syntax_span(node)); node = ts_node_parent(node))
        span = uw_syntax_span(node);
    return span;
}

static void remove_entries(UwEditPlan *plan, GHashTable *followed)
{
    UwSpan run = {0};
    size_t done = 0;
    UW_EACH (const UwEntry, entry, plan->entries) {
        if (!entry->leaves || entry->item->entry.end <= done)
            continue;
        UwSpan span = uw_import_statement_span(entry->item);
        const bool is_whole = all_leave(plan, span);
        span = is_whole ? span : emptied(plan, entry);
        done = span.end;
        if (is_whole && g_hash_table_contains(followed, GSIZE_TO_POINTER(span.end))) {
            uw_edit_plan_splice(plan, span, "", true);
        } else if (is_whole) {
            span.end += strspn(plan->file->bytes + span.end, "; \t");
            remove_span(plan, span);
        } else if (run.end > 0 &&
                   run.end + strspn(plan->file->bytes + run.end, "," GAP) == span.start) {
            run.end = span.end;
        } else {
            if (run.end > 0)
                remove_listed(plan, run);
            run = span;
        }
    }
    if (run.end > 0)
        remove_listed(plan, run);
}

static int compare_needs(const void *left, const void *right)
{
    const UwNeed *a = *(const UwNeed *const *)left, *b = *(const UwNeed *const *)right;
    const size_t first = uw_syntax_span(a->beside->item->statement).start;
    const size_t second = uw_syntax_span(b->beside->item->statement).start;
    if (first != second)
        return first < second ? -1 : 1;
    return strcmp(a->module, b->module) ?: g_strcmp0(a->name, b->name);
}

void uw_edit_plan_write_imports(UwEditPlan *plan)
{
    UW_EACH (UwEntry, entry, plan->entries)
        entry->leaves |= entry->is_released && !entry->is_needed && !entry->item->is_exported &&
                         !is_still_used(plan, entry);
    UwEntry **entries = (UwEntry **)plan->entries->pdata;
    for (unsigned first = 0, end = 0; first < plan->entries->len; first = end) {
        while (end < plan->entries->len &&
               entries[end]->item->parts[0].start == entries[first]->item->parts[0].start)
            end++;
        settle_group(plan, entries + first, entries + end);
    }
    g_ptr_array_sort(plan->needs, compare_needs);
    g_autoptr(GHashTable) followed = g_hash_table_new(NULL, NULL);
    /* A name that ends a statement must come before a statement that follows that one. */
    UW_EACH (UwNeed, need, plan->needs)
        if (is_open(need))
            merge(plan, need);
    UW_EACH (UwNeed, need, plan->needs)
        if (is_open(need))
            write_statement(plan, need, followed);
    remove_entries(plan, followed);
}

bool uw_edit_plan_is_met(const UwEditPlan *plan, UwSourceFile *edited)
{
    g_autoptr(UwEditPlan) result = uw_edit_plan_new(edited);
    UW_EACH (const UwNeed, need, plan->needs) {
        bool is_met = false;
        UW_EACH (const UwEntry, entry, result->entries)
            is_met = is_met || (need->is_named ? module_of(result, entry) == need->module &&
                                                     entry_text(result, entry) == need->name
                                               : uw_entry_path(result, entry, entry->item->count,
                                                               false) == need->module);
        if (!is_met)
            return false;
    }
    return true;
}
