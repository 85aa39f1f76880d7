/* The services of upwright.yml, which start in a check's own sandbox and end with it. Private to
 * verify. Each list holds UwService, and may be NULL. */
#pragma once

#include "core/config.h"
#include "core/sandbox/command.h"

/* Shell text that starts them in turn, and exits unless all come up. The caller owns it. */
char *uw_services_script(const GPtrArray *services);
/* The longest that this may take. */
int uw_services_seconds(const GPtrArray *services);
/* A sentence on the one that did not come up, or NULL. The caller owns it. */
char *uw_services_outage(const GPtrArray *services, const UwOutput *output);
