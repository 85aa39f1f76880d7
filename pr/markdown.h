/* Outside text in Markdown. It goes only into code, where a forge makes no link, mention or markup
 * of it. */
#pragma once

#include <glib.h>

/* As a code span on one line, cut if it is long. It may stand in a table's cell. */
void uw_markdown_code(GString *out, const char *text);
/* As a fenced block, cut if it is long. */
void uw_markdown_block(GString *out, const char *text);
