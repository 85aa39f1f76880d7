/* Reads TOML 1.0, and 1.1's escapes and multi-line inline tables, with tree-sitter. A byte-order
 * mark is skipped; a message starts with the line.
 *
 * A date or time is a string, as written. A table with a header spans from the header to its last
 * pair; one that is only implied, and a list of tables, have the span of the key that made them. */
#pragma once

#include "core/syntax/node.h"

/* The root is a map, even for an empty text. */
UwDocument *uw_toml_read(GBytes *text, GError **error);
