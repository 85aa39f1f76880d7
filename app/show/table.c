#include "app/show/table.h"

#include "core/base/text.h"

#define COLUMN_LIMIT 10
#define CELL_CHARACTERS 200
/* A longer cell pushes the rest of its own row aside, and no other's. */
#define ALIGNED_CHARACTERS 44

typedef struct {
    char *text;
    UwStyle style;
    int column; /* negative for an aside */
} Cell;

struct UwTable {
    GArray *cells;
    int next_column, rows;
    int widths[COLUMN_LIMIT];
    bool used[COLUMN_LIMIT];
};

static void clear_cell(void *cell)
{
    g_free(((Cell *)cell)->text);
}

UwTable *uw_table_new(const char *const *headings)
{
    UwTable *table = g_new(UwTable, 1);
    *table = (UwTable){g_array_new(false, false, sizeof(Cell))};
    g_array_set_clear_func(table->cells, clear_cell);
    for (; *headings != NULL; headings++)
        uw_table_cell(table, UW_STYLE_DIM, *headings);
    return table;
}

void uw_table_row(UwTable *table)
{
    table->next_column = 0;
    table->rows++;
}

void uw_table_cell(UwTable *table, UwStyle style, const char *text)
{
    g_assert(table->next_column < COLUMN_LIMIT);
    Cell cell = {uw_text_one_line(text != NULL ? text : "", CELL_CHARACTERS), style,
                 table->next_column++};
    int width = (int)MIN(g_utf8_strlen(cell.text, -1), ALIGNED_CHARACTERS);
    table->widths[cell.column] = MAX(table->widths[cell.column], width);
    table->used[cell.column] |= table->rows > 0 && width > 0;
    g_array_append_val(table->cells, cell);
}

void uw_table_aside(UwTable *table, UwStyle style, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_array_append_vals(table->cells, &(Cell){uw_text_one_line(text, CELL_CHARACTERS), style, -1},
                        1);
}

void uw_table_print(const UwTable *table)
{
    if (table->rows == 0)
        return;
    int owed = 0; /* spaces, written only if something follows them */
    for (unsigned i = 0; i < table->cells->len; i++) {
        const Cell *cell = &g_array_index(table->cells, Cell, i);
        if (cell->column <= 0 && i > 0) {
            uw_print(stdout, UW_STYLE_PLAIN, "\n");
            owed = cell->column < 0 ? 4 : 0;
        }
        if (cell->column >= 0 && !table->used[cell->column])
            continue;
        if (*cell->text != '\0') {
            uw_print(stdout, UW_STYLE_PLAIN, "%*s", owed, "");
            uw_print(stdout, cell->style, "%s", cell->text);
            owed = 0;
        }
        if (cell->column >= 0)
            owed += 2 + MAX(table->widths[cell->column] - (int)g_utf8_strlen(cell->text, -1), 0);
    }
    uw_print(stdout, UW_STYLE_PLAIN, "\n\n");
}

void uw_table_free(UwTable *table)
{
    g_array_unref(table->cells);
    g_free(table);
}
