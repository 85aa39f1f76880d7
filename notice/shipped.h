/* The notes that a release's archive ships. Whoever opens the archive for another reason hands them
 * over, which spares uw_notes_find from unpacking it again. */
#pragma once

#include "core/language.h"

/* Paths with their text, and the addresses of the source. */
#define UW_SHIPPED_TYPE "(a(say)as)"

/* In the confined child, from files for which uw_notes_is_file was among the wanted. Floating. */
GVariant *uw_shipped_pick(const UwLanguageOps *language, GHashTable *files);
void uw_shipped_keep(UwContext *context, const UwRelease *release, GVariant *shipped);
/* From the cache, else from the archive. The caller owns it. */
GVariant *uw_shipped_get(UwContext *context, const UwEcosystem *ecosystem, const UwRelease *release,
                         GError **error);
/* For a child, which is told an ecosystem by its name. */
const UwEcosystem *uw_notes_ecosystem(const char *name);
