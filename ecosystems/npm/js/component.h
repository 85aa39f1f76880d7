/* Vue, Svelte and Astro files: scripts inside markup. */
#pragma once

#include "ecosystems/npm/js/lower.h"

bool uw_js_is_component(const char *path);
/* The text with all but its scripts blanked out. The caller owns it. */
GBytes *uw_js_component_scripts(const char *path, GBytes *text, bool *has_jsx);
/* The markup is not parsed, so whatever it spells of the scripts' names goes out of sight. */
void uw_js_lower_markup(UwJsCode at);
