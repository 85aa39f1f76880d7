#include "core/patch.h"

typedef struct {
    UwSpan span;
    GBytes *text;
} Edit;

struct UwPatch {
    GBytes *text;
    GArray *edits;
};

static void clear_edit(void *edit)
{
    g_bytes_unref(((Edit *)edit)->text);
}

UwPatch *uw_patch_new(GBytes *text)
{
    UwPatch *patch = g_new(UwPatch, 1);
    *patch = (UwPatch){g_bytes_ref(text), g_array_new(false, false, sizeof(Edit))};
    g_array_set_clear_func(patch->edits, clear_edit);
    return patch;
}

void uw_patch_replace(UwPatch *patch, UwSpan span, const char *replacement)
{
    g_autoptr(GBytes) bytes = uw_text_bytes(replacement);
    uw_patch_replace_bytes(patch, span, bytes);
}

void uw_patch_replace_bytes(UwPatch *patch, UwSpan span, GBytes *replacement)
{
    Edit edit = {span, g_bytes_ref(replacement)};
    g_array_append_val(patch->edits, edit);
}

static int compare_edits(const void *left, const void *right)
{
    const UwSpan *a = &((const Edit *)left)->span;
    const UwSpan *b = &((const Edit *)right)->span;
    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    return (a->end > b->end) - (a->end < b->end);
}

/* `edit` stands at `index` of the sorted list. */
static bool repeats_earlier(const Edit *edit, unsigned index)
{
    for (const Edit *other = edit; index-- > 0 && compare_edits(--other, edit) == 0;)
        if (g_bytes_equal(other->text, edit->text))
            return true;
    return false;
}

GBytes *uw_patch_apply(UwPatch *patch, GError **error)
{
    size_t size = 0;
    const char *data = g_bytes_get_data(patch->text, &size);
    if (size == 0)
        data = "";
    g_autoptr(GString) out = g_string_sized_new(size);
    g_array_sort(patch->edits, compare_edits);
    size_t done = 0;
    for (unsigned i = 0; i < patch->edits->len; i++) {
        const Edit *edit = &g_array_index(patch->edits, Edit, i);
        if (repeats_earlier(edit, i))
            continue;
        if (edit->span.start < done || edit->span.start > edit->span.end || edit->span.end > size)
            return uw_fail_null(error, UW_ERROR_REFUSED, NULL, "edits clash at byte %zu",
                                edit->span.start);
        g_string_append_len(out, data + done, (gssize)(edit->span.start - done));
        g_string_append_len(out, g_bytes_get_data(edit->text, NULL) ?: "",
                            (gssize)g_bytes_get_size(edit->text));
        done = edit->span.end;
    }
    g_string_append_len(out, data + done, (gssize)(size - done));
    return g_string_free_to_bytes(g_steal_pointer(&out));
}

void uw_patch_free(UwPatch *patch)
{
    g_bytes_unref(patch->text);
    g_array_unref(patch->edits);
    g_free(patch);
}
