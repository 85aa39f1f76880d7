/* Expands a `macro_rules!` call as text. Hygiene does not matter, as only items are read from it.
 */
#pragma once

#include <glib.h>

/* `definition` is the whole macro's text, and `input` what stands between the call's brackets.
 * Gives one line without comments, which the caller owns; NULL if no rule is seen to match, or if
 * it takes too much work. */
char *uw_rust_expand(const char *definition, const char *input);
