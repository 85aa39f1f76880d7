/* The repository's source files: which ones can matter, and their graphs. */
#pragma once

#include "core/config.h"
#include "core/language.h"

typedef struct {
    UwTree *tree;
    const UwLanguageOps *language;
    UwGaps *gaps;
    GPtrArray *paths;       /* of the files that may be source, borrowed from the tree */
    GHashTable *importers;  /* a path to the paths that import it; NULL until needed */
    GHashTable *unresolved; /* a specifier that leads to no file, to a path that has it */
} UwCode;

UwCode *uw_code_open(UwTree *tree, const UwConfig *config, const UwLanguageOps *language,
                     UwGaps *gaps);
void uw_code_free(UwCode *code);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UwCode, uw_code_free)

/* The closed graph of a file, if that may import `name`, or in any case for NULL. Whatever keeps
 * such a file from being read is a gap. The caller owns the graph. */
UwGraph *uw_code_lower(UwCode *code, const char *path, const char *name);
/* The paths that may import a file; may be NULL. Borrowed. */
const GPtrArray *uw_code_importers(UwCode *code, const char *path);
