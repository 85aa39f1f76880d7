/* Tables of old and new names. */
#pragma once

#include "notice/notes/place.h"

typedef struct {
    size_t old_at, new_at; /* SIZE_MAX where there is none */
    bool hold_names;       /* the header says so, so that plain words count */
    bool hold_keys;
} UwColumns;

UwColumns uw_table_columns(const UwNotesPlace *place, const UwBlock *header);
void uw_table_read_row(const UwNotesPlace *place, const UwColumns *columns, const UwBlock *row);
