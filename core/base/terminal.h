/* What a person sees. Results go to stdout; progress, warnings and errors go to stderr. Every
 * function here makes its text printable first, so outside text cannot steer the terminal. */
#pragma once

#include "core/base/error.h"

#include <stdio.h>

typedef enum {
    UW_STYLE_PLAIN,
    UW_STYLE_BOLD,
    UW_STYLE_DIM,
    UW_STYLE_RED,
    UW_STYLE_YELLOW,
    UW_STYLE_GREEN,
    UW_STYLE_CYAN,
} UwStyle;

/* Styled only on a terminal, and not under NO_COLOR. */
void uw_print(FILE *stream, UwStyle style, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* `error:` and `hint:` lines. */
void uw_print_error(const GError *error);

/* Names the step now under way: one line that rewrites itself on a terminal, and a plain line for
 * each step elsewhere. Silent until enabled. */
void uw_progress(const char *format, ...) G_GNUC_PRINTF(1, 2);
/* Redraws the step's clock. Long waits call it a few times a second. */
void uw_progress_tick(void);
/* Takes the line off the terminal. Printing does so too. */
void uw_progress_clear(void);
void uw_progress_enable(void);
