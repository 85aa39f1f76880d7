/* Reads YAML, with libyaml. Spans count bytes. An alias shares its anchor's children and span, and
 * `<<` keys are left as they are. A message starts with the line. */
#pragma once

#include "core/syntax/node.h"

/* The last document of the stream that is not empty; with none, the root is a null. */
UwDocument *uw_yaml_read(GBytes *text, GError **error);
