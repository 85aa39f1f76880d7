/* Reads a stranger's bytes. A read past the end gives zeros and marks the cursor, so a parser
 * checks once, when it is done. */
#pragma once

#include "core/base/macros.h"

typedef struct {
    const guint8 *at;
    size_t left;
    bool failed;
} UwCursor;

static inline UwCursor uw_cursor_over(GBytes *bytes)
{
    return (UwCursor){g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)};
}

/* The next `length` bytes, as a cursor of their own. */
static inline UwCursor uw_cursor_take(UwCursor *cursor, guint64 length)
{
    if (cursor->failed || length > cursor->left)
        return *cursor = (UwCursor){.failed = true};
    UwCursor part = {cursor->at, length};
    cursor->at = length > 0 ? cursor->at + length : cursor->at;
    cursor->left -= length;
    return part;
}

/* A number with its highest byte first. */
static inline guint32 uw_cursor_big(UwCursor *cursor, unsigned bytes)
{
    UwCursor part = uw_cursor_take(cursor, bytes);
    guint32 value = 0;
    for (size_t i = 0; i < part.left; i++)
        value = value << 8 | part.at[i];
    return value;
}

static inline guint32 uw_cursor_little(UwCursor *cursor, unsigned bytes)
{
    UwCursor part = uw_cursor_take(cursor, bytes);
    guint32 value = 0;
    for (size_t i = part.left; i-- > 0;)
        value = value << 8 | part.at[i];
    return value;
}
