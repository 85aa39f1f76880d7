/* Release trains: gems that pin each other to their own version, as those of Rails do. */
#pragma once

#include "ecosystems/rubygems/lockfile.h"

/* Sets `train` on the lockfile's dependencies, which are those from `first` on. A train's
 * transitive gems cannot move by themselves, so what they need becomes the `limit` of direct ones.
 */
void uw_gem_mark_trains(const UwGemLock *lock, const GPtrArray *dependencies, unsigned first);
