#include "fix/edit/plan.h"

#include "core/patch.h"

#include <string.h>

static void free_splice(void *data)
{
    g_free(((UwSplice *)data)->text);
    g_free(data);
}

static const char *local_of(const UwEditPlan *plan, const UwImportItem *item)
{
    UwSpan span = item->alias;
    if (span.end == 0 && item->kind == UW_IMPORT_NAME)
        span = item->parts[item->count - 1];
    else if (span.end == 0 && item->kind == UW_IMPORT_MODULE && plan->ops->nests_modules)
        span = item->parts[0];
    g_autofree char *text = uw_source_file_text(plan->file, span);
    return span.end > 0 ? g_intern_string(text) : item->implied;
}

UwEditPlan *uw_edit_plan_new(UwSourceFile *file)
{
    UwEditPlan *plan = g_new(UwEditPlan, 1);
    *plan = (UwEditPlan){file,
                         file->language->imports,
                         g_ptr_array_new_with_free_func(g_free),
                         g_ptr_array_new_with_free_func(g_free),
                         g_ptr_array_new_with_free_func(free_splice),
                         g_hash_table_new(g_str_hash, g_str_equal)};
    for (unsigned i = 0; i < file->items->len; i++) {
        const UwImportItem *item = &g_array_index(file->items, UwImportItem, i);
        const UwEntry entry = {item, local_of(plan, item)};
        g_ptr_array_add(plan->entries, g_memdup2(&entry, sizeof entry));
    }
    return plan;
}

void uw_edit_plan_free(UwEditPlan *plan)
{
    g_ptr_array_unref(plan->entries);
    g_ptr_array_unref(plan->needs);
    g_ptr_array_unref(plan->splices);
    g_hash_table_unref(plan->claims);
    g_free(plan);
}

UwSplice *uw_edit_plan_splice(UwEditPlan *plan, UwSpan span, const char *text, bool mends)
{
    UwSplice *splice = g_memdup2(&(UwSplice){span, g_strdup(text), mends}, sizeof(UwSplice));
    g_ptr_array_add(plan->splices, splice);
    return splice;
}

UwSpan uw_entry_scope(const UwEntry *entry)
{
    TSNode scope = ts_node_parent(entry->item->statement);
    /* A list of imports is no scope. */
    while (g_str_has_prefix(uw_syntax_type(scope), "import"))
        scope = ts_node_parent(scope);
    return uw_syntax_span(scope);
}

const UwNeed *uw_edit_plan_need(UwEditPlan *plan, UwNeed need)
{
    UW_EACH (UwNeed, other, plan->needs) {
        if (other->module != need.module || other->name != need.name ||
            other->is_named != need.is_named || (need.is_named && other->form != need.form) ||
            other->existing.end != need.existing.end ||
            need.beside->item->lead.end != other->beside->item->lead.end ||
            uw_entry_scope(other->beside).start != uw_entry_scope(need.beside).start)
            continue;
        /* The earlier place serves the uses of both. */
        if (need.beside->item->entry.start < other->beside->item->entry.start)
            *other = need;
        return other;
    }
    g_ptr_array_add(plan->needs, g_memdup2(&need, sizeof need));
    return plan->needs->pdata[plan->needs->len - 1];
}

unsigned uw_entry_module_parts(const UwEntry *entry)
{
    return entry->item->count - (entry->item->kind == UW_IMPORT_NAME);
}

const char *uw_entry_path(const UwEditPlan *plan, const UwEntry *entry, unsigned count, bool as_new)
{
    const bool has_prefix = as_new && entry->prefix != NULL;
    g_autoptr(GString) path = g_string_new(has_prefix ? entry->prefix : "");
    for (unsigned i = has_prefix ? entry->replaced : 0; i < count; i++) {
        const UwSpan part = entry->item->parts[i];
        g_string_append(path, path->len > 0 ? plan->ops->separator : "");
        g_string_append_len(path, plan->file->bytes + part.start, (gssize)(part.end - part.start));
    }
    return g_intern_string(path->str);
}

/* Insertions go first, and then the widest. */
static int compare_splices(const void *left, const void *right)
{
    const UwSpan a = (*(const UwSplice *const *)left)->span;
    const UwSpan b = (*(const UwSplice *const *)right)->span;
    if (a.start != b.start)
        return a.start < b.start ? -1 : 1;
    const size_t first = a.end - a.start - 1, second = b.end - b.start - 1;
    return (first < second) - (first > second);
}

GBytes *uw_edit_plan_apply(UwEditPlan *plan, GError **error)
{
    g_autoptr(UwPatch) patch = uw_patch_new(plan->file->syntax->text);
    g_ptr_array_sort(plan->splices, compare_splices);
    const UwSplice *last = NULL;
    UW_EACH (UwSplice, splice, plan->splices) {
        if (last != NULL && splice->span.end > splice->span.start &&
            uw_span_holds(last->span, splice->span)) {
            g_free(splice->text);
            *splice = (UwSplice){last->span, g_strdup(last->text), last->mends, last->start};
            continue;
        }
        splice->start = splice->span.start;
        if (last != NULL)
            splice->start += last->start + strlen(last->text) - last->span.end;
        uw_patch_replace(patch, splice->span, splice->text);
        last = splice;
    }
    return uw_patch_apply(patch, error);
}

/* The last splice that starts before `end`, or NULL. */
static const UwSplice *splice_before(const UwEditPlan *plan, size_t end)
{
    unsigned low = 0;
    for (unsigned high = plan->splices->len; low < high;) {
        const unsigned middle = low + (high - low) / 2;
        if (((const UwSplice *)plan->splices->pdata[middle])->span.start < end)
            low = middle + 1;
        else
            high = middle;
    }
    return low > 0 ? plan->splices->pdata[low - 1] : NULL;
}

/* The place of `name` in what the splice writes, or else of all from its first word. */
static UwSpan inside(const UwSplice *splice, const char *name)
{
    const char *text = splice->text, *found = name != NULL ? g_strrstr(text, name) : NULL;
    const size_t start = found != NULL ? (size_t)(found - text) : strspn(text, ",; \t\r\n");
    return (UwSpan){splice->start + start,
                    splice->start + (found != NULL ? start + strlen(name) : strlen(text))};
}

static UwSpan shift(const UwEditPlan *plan, UwSpan span, const char *name)
{
    const UwSplice *splice = splice_before(plan, span.start + 1);
    if (splice != NULL && splice->span.end > span.start)
        return inside(splice, name);
    const size_t start =
        splice == NULL ? span.start
                       : splice->start + strlen(splice->text) + (span.start - splice->span.end);
    /* An import's site may hold the splice. */
    splice = splice_before(plan, span.end);
    const bool is_within =
        splice != NULL && splice->span.end > span.start && uw_span_holds(span, splice->span);
    return (UwSpan){start, is_within ? splice->start + strlen(splice->text)
                                     : start + (span.end - span.start)};
}

UwSpan uw_edit_plan_locate(const UwEditPlan *plan, const UwSite *site, bool *is_gone)
{
    const UwSplice *splice = splice_before(plan, site->span.end);
    const bool is_quoted = strchr("\"'`", plan->file->bytes[site->span.start]) != NULL;
    const UwSpan bare = {site->span.start + is_quoted, site->span.end - is_quoted};
    *is_gone = splice != NULL && splice->mends && uw_span_holds(splice->span, bare);
    UW_EACH (const UwEntry, entry, *is_gone && *splice->text == '\0' ? plan->entries : NULL) {
        const UwImportItem *item = entry->item;
        const bool is_its =
            uw_span_holds(item->entry, bare) ||
            (site->replacement == NULL && uw_span_holds(uw_syntax_span(item->statement), bare));
        if (is_its && entry->heir != NULL)
            return entry->heir->splice != NULL ? inside(entry->heir->splice, site->replacement)
                                               : shift(plan, entry->heir->existing, NULL);
    }
    return shift(plan, site->span, site->replacement);
}
