/* The one model behind every format: a document as a flat list of blocks. */
#pragma once

#include "core/base/text.h"

#define UW_BLOCKS_MAX_DEPTH 64

typedef enum {
    UW_BLOCK_HEADING,
    UW_BLOCK_TEXT,
    UW_BLOCK_HEADER, /* a table's first row */
    UW_BLOCK_ROW,    /* with `|` between its cells */
    UW_BLOCK_CODE,
} UwBlockKind;

typedef struct {
    UwBlockKind kind;
    unsigned level; /* of a heading, from 1; of the others, the number of lists around them */
    bool starts_item;
    unsigned line;
    char *text; /* with its inline markup and its line breaks */
} UwBlock;

typedef enum {
    UW_FORMAT_NONE,
    UW_FORMAT_MARKDOWN,
    UW_FORMAT_MDX,
    UW_FORMAT_RST,
    UW_FORMAT_ASCIIDOC,
    UW_FORMAT_HTML,
    UW_FORMAT_PLAIN,
} UwFormat;

UwFormat uw_format_of(const char *path);
/* The UwBlock elements of a file. The caller owns the array. */
GArray *uw_blocks_read(GBytes *file, UwFormat format);

/* For the formats. Their text is valid UTF-8 whose lines end in "\n". */
void uw_blocks_add_markdown(GArray *blocks, const char *text, bool is_mdx);
void uw_blocks_add_html(GArray *blocks, const char *text, unsigned first_line);
void uw_blocks_add_lines(GArray *blocks, const char *text, UwFormat format);
/* Takes ownership of the block's text. One that is blank is left out. */
void uw_blocks_add(GArray *blocks, UwBlock block);
