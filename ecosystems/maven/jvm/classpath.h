/* What a release puts on the compiler's class path: its own jar, and those of its dependencies. */
#pragma once

#include "core/language.h"

/* The language's `download`. The result is of UW_JARS_TYPE. */
GBytes *uw_jvm_download(UwAsker *asker, const UwArchiveQuery *query, GError **error);
