#include "core/lowering.h"

bool uw_lowering_descend(UwGraph *graph, TSNode node, unsigned *depth)
{
    if (ts_node_is_null(node))
        return false;
    if ((*depth)++ <= UW_LOWERING_DEPTH_LIMIT)
        return true;
    if (graph->unread_line == 0)
        graph->unread_line = ts_node_start_point(node).row + 1;
    return false;
}

const void *uw_lowering_row(GHashTable **index, const void *rows, size_t count, size_t size,
                            size_t types_offset, TSNode node)
{
    if (g_once_init_enter(index)) {
        GHashTable *table = g_hash_table_new(g_str_hash, g_str_equal);
        for (size_t i = 0; i < count; i++) {
            const char *row = (const char *)rows + i * size;
            const char *const *const *types = (const void *)(row + types_offset);
            for (const char *const *type = *types; *type != NULL; type++)
                g_hash_table_insert(table, (void *)*type, (void *)row);
        }
        g_once_init_leave(index, table);
    }
    return g_hash_table_lookup(*index, uw_syntax_type(node));
}
