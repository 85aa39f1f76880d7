/* Reads YAML, with libyaml. Spans count bytes. An alias shares its anchor's children and span, and
 * `<<` keys are left as they are. A message starts with the line. */
#pragma once

#include "core/syntax/node.h"

/* The last document of the stream; an empty stream gives a null root. */
UwDocument *uw_yaml_read(GBytes *text, GError **error);
