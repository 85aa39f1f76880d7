/* What ends every command's output. */
#pragma once

#include "core/base/json.h"
#include "core/gaps.h"

#include <stdio.h>

/* The gaps, then the notes. Those with one reason share a line. */
void uw_show_remarks(const UwGaps *gaps, FILE *stream);
/* On stdout: indented for a terminal, and else on one line. The object in `written`, which may be
 * NULL, adds its fields. */
void uw_show_json(json_t *document, GBytes *written);
