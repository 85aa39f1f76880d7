/* Reads the INI files of Python's configparser, whose values go on over indented lines. */
#pragma once

#include "core/syntax/node.h"

/* A map of sections, each a map of strings. Keys are in lower case, with `_` for `-`. A value has
 * the length of its span: comment lines inside it are blanked. */
UwDocument *uw_pypi_ini_read(GBytes *text, GError **error);
