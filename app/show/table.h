/* Columns that line up. */
#pragma once

#include "core/base/terminal.h"

typedef struct UwTable UwTable;

/* `headings` ends with NULL. A column whose cells are all empty is left out. */
UwTable *uw_table_new(const char *const *headings);
/* Starts a row. */
void uw_table_row(UwTable *table);
/* The row's next cell, on one line. NULL leaves it empty. */
void uw_table_cell(UwTable *table, UwStyle style, const char *text);
/* A line of its own below the row, indented. */
void uw_table_aside(UwTable *table, UwStyle style, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* To stdout, with a blank line after it; nothing if it has no row. */
void uw_table_print(const UwTable *table);
void uw_table_free(UwTable *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UwTable, uw_table_free)
