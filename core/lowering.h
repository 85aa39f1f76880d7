/* What the languages' lowerings share: the limit on nesting, and the choice of a table's row. */
#pragma once

#include "core/graph.h"
#include "core/syntax/source.h"

#include <stddef.h>

#define UW_LOWERING_DEPTH_LIMIT 400

/* Counts one more level. False for the null node, and past the limit, where the graph is marked as
 * not wholly read. */
bool uw_lowering_descend(UwGraph *graph, TSNode node, unsigned *depth);

/* The row of the array `rows` whose list `types` has the node's type, or NULL. `index` is a static
 * GHashTable * that starts as NULL. Safe from several threads. */
#define UW_LOWERING_ROW(index, rows, node)                                                        \
    ((__typeof__(&(rows)[0]))uw_lowering_row(&(index), rows, G_N_ELEMENTS(rows), sizeof(rows)[0], \
                                             offsetof(__typeof__((rows)[0]), types), node))
const void *uw_lowering_row(GHashTable **index, const void *rows, size_t count, size_t size,
                            size_t types_offset, TSNode node);
