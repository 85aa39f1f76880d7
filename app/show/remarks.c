#include "app/show/remarks.h"

#include "core/base/terminal.h"
#include "core/base/text.h"

#include <string.h>
#include <unistd.h>

#define SOURCES_SHOWN 6

static void show_list(const GPtrArray *remarks, FILE *stream, UwStyle style, const char *label)
{
    g_autoptr(GHashTable) sources =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GPtrArray) reasons = g_ptr_array_new();
    UW_EACH (const UwRemark, remark, remarks) {
        GPtrArray *list = g_hash_table_lookup(sources, remark->reason);
        if (list == NULL) {
            g_hash_table_insert(sources, remark->reason, list = g_ptr_array_new());
            g_ptr_array_add(reasons, remark->reason);
        }
        g_ptr_array_add(list, remark->source);
    }
    UW_EACH (const char, reason, reasons) {
        GPtrArray *list = g_hash_table_lookup(sources, reason);
        unsigned count = list->len;
        uw_strings_sort(list);
        g_ptr_array_set_size(list, (int)MIN(count, SOURCES_SHOWN));
        g_autofree char *names = uw_strings_join(list, ", ");
        uw_print(stream, style, "%s:", label);
        uw_print(stream, UW_STYLE_PLAIN, " %s", names);
        if (count > list->len)
            uw_print(stream, UW_STYLE_PLAIN, " and %u more", count - list->len);
        uw_print(stream, UW_STYLE_PLAIN, ": %s\n", reason);
    }
}

void uw_show_remarks(const UwGaps *gaps, FILE *stream)
{
    show_list(gaps->gaps, stream, UW_STYLE_YELLOW, "gap");
    show_list(gaps->notes, stream, UW_STYLE_DIM, "note");
}

void uw_show_json(json_t *document, GBytes *written)
{
    uw_progress_clear();
    bool indented = isatty(STDOUT_FILENO);
    if (indented && written != NULL)
        json_object_update_new(document, uw_json_load(g_steal_pointer(&written)));
    g_autoptr(GBytes) text = uw_json_dump(document, indented);
    size_t cut = written != NULL ? strlen("}\n") : 0;
    fwrite(g_bytes_get_data(text, NULL), 1, g_bytes_get_size(text) - cut, stdout);
    if (written == NULL)
        return;
    fputc(',', stdout);
    fwrite((const char *)g_bytes_get_data(written, NULL) + 1, 1, g_bytes_get_size(written) - 1,
           stdout);
    fputc('\n', stdout);
}
