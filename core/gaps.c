#include "core/gaps.h"

static void free_remark(void *data)
{
    UwRemark *remark = data;
    g_free(remark->source);
    g_free(remark->reason);
    g_free(remark);
}

UwGaps *uw_gaps_new(void)
{
    UwGaps *gaps = g_new(UwGaps, 1);
    gaps->gaps = g_ptr_array_new_with_free_func(free_remark);
    gaps->notes = g_ptr_array_new_with_free_func(free_remark);
    gaps->seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return gaps;
}

G_GNUC_PRINTF(4, 0)
static void add(UwGaps *gaps, GPtrArray *list, const char *source, const char *format,
                va_list arguments)
{
    g_autofree char *reason = g_strdup_vprintf(format, arguments);
    const char *kind = list == gaps->gaps ? "gap" : "note";
    if (!g_hash_table_add(gaps->seen, g_strjoin("\n", kind, source, reason, NULL)))
        return;
    UwRemark *remark = g_new(UwRemark, 1);
    *remark = (UwRemark){g_strdup(source), g_steal_pointer(&reason)};
    g_ptr_array_add(list, remark);
}

void uw_gaps_add(UwGaps *gaps, const char *source, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add(gaps, gaps->gaps, source, format, arguments);
    va_end(arguments);
}

void uw_gaps_add_error(UwGaps *gaps, const char *source, const GError *error)
{
    const char *hint = uw_error_hint(error);
    uw_gaps_add(gaps, source, "%s%s%s", error->message, hint ? "; " : "", hint ? hint : "");
}

void uw_gaps_note(UwGaps *gaps, const char *source, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add(gaps, gaps->notes, source, format, arguments);
    va_end(arguments);
}

void uw_gaps_merge(UwGaps *gaps, const UwGaps *other)
{
    UW_EACH (const UwRemark, gap, other->gaps)
        uw_gaps_add(gaps, gap->source, "%s", gap->reason);
    UW_EACH (const UwRemark, note, other->notes)
        uw_gaps_note(gaps, note->source, "%s", note->reason);
}

void uw_gaps_free(UwGaps *gaps)
{
    g_ptr_array_unref(gaps->gaps);
    g_ptr_array_unref(gaps->notes);
    g_hash_table_unref(gaps->seen);
    g_free(gaps);
}
