/* A baseline's results, kept for other processes until the day ends. Private to verify. */
#pragma once

#include "verify/twins.h"

/* Keeps the side's install and `runs`, one UwRun for each of the plan's checks, if all passed. */
void uw_memory_keep(const UwTwinMaker *maker, const UwSide *side, const UwPlan *plan,
                    const GPtrArray *runs);
/* Those runs, or NULL. With them, sets the side's `install` and `recalled`. */
GPtrArray *uw_memory_recall(const UwTwinMaker *maker, UwSide *side, const UwPlan *plan);
/* Whether the after side did just what the baseline did. Only then may kept results stand in for
 * new ones: anything else could be the change's doing, or the hours'. */
bool uw_memory_agrees(const UwTwins *twins);
