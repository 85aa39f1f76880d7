#include "core/ecosystem.h"

#include <fnmatch.h>
#include <string.h>

bool uw_ecosystem_names_match(const UwEcosystem *ecosystem, const GPtrArray *patterns,
                              const char *name)
{
    size_t length = strlen(ecosystem->name);
    UW_EACH (const char, pattern, patterns) {
        bool prefixed = strncmp(pattern, ecosystem->name, length) == 0 && pattern[length] == ':';
        const char *bare = prefixed ? pattern + length + 1 : pattern;
        g_autofree char *canonical =
            ecosystem->canonical_name != NULL ? ecosystem->canonical_name(bare) : NULL;
        if (fnmatch(canonical != NULL ? canonical : bare, name, FNM_CASEFOLD) == 0)
            return true;
    }
    return false;
}
