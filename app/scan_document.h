/* A scan as JSON. */
#pragma once

#include "app/session.h"

/* An object with the one field "dependencies", as text: a tree of values for so many would take a
 * third of a warm scan's time. */
GBytes *uw_scan_dependencies(const UwSession *session, const UwScan *scan);
/* The other fields. `impacts` is NULL, or holds a UwImpact for each change. A new reference. */
json_t *uw_scan_document(const UwSession *session, const UwScan *scan, const GPtrArray *impacts);

/* Finds where in their files dependencies are written, reading each file once. */
typedef GHashTable UwPlaces;
UwPlaces *uw_places_new(void);
/* Line 0 where no file gives the place. */
UwPosition uw_places_find(UwPlaces *places, UwTree *tree, const UwPlace *place);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UwPlaces, g_hash_table_unref)
