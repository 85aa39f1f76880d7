/* Reads JSON, with YAJL. A byte-order mark is skipped; a message starts with the line. */
#pragma once

#include "core/syntax/node.h"

UwDocument *uw_json_read(GBytes *text, GError **error);

/* The values to keep, so that a huge document costs little time and memory. The others are checked
 * only for closed strings and paired brackets. A list ends with {0}. */
typedef struct UwJsonFilter UwJsonFilter;
struct UwJsonFilter {
    const char *key; /* "*" is any key; the items of a list are filtered as the list is */
    const UwJsonFilter *inside; /* NULL keeps the whole value */
};
#define UW_JSON_KEEP(...) ((const UwJsonFilter[]){__VA_ARGS__, {0}})

UwDocument *uw_json_read_only(GBytes *text, const UwJsonFilter *filter, GError **error);
