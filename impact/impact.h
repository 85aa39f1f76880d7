/* Does a change reach the code, and where? No install, no build, and none of its code runs. */
#pragma once

#include "core/base/json.h"
#include "core/change.h"
#include "core/config.h"
#include "core/context.h"
#include "core/gaps.h"
#include "core/site.h"

/* Worst first. */
typedef enum {
    UW_VERDICT_NEEDS_HUMAN,
    UW_VERDICT_AFFECTED,
    UW_VERDICT_CHECK_BY_HAND,
    UW_VERDICT_INCONCLUSIVE,
    UW_VERDICT_NOT_AFFECTED,
    UW_VERDICT_NOT_APPLICABLE,
} UwVerdict;

/* Whether the repository's own code uses a function that the change's advisories name. */
typedef enum {
    UW_CALLS_FOUND,
    UW_CALLS_UNKNOWN, /* an advisory names none, or some code could not be read */
    UW_CALLS_NONE,
} UwCalls;

typedef struct {
    UwVerdict verdict;
    GPtrArray *places; /* UwSite, by file and offset: all that a fix must prove */
    GPtrArray *sites;  /* those that are listed: all but the indirect ones */
    bool is_complete;  /* every use was judged, and all was read; gaps and notes say what was not */
    UwCalls calls;
    GPtrArray *call_sites; /* UwSite, whose `rule` is the advisory's id */
} UwImpact;

/* What a doubt is, such as a dynamic import, or a language that Upwright does not read. */
typedef enum {
    UW_IMPACT_AS_ANSWER, /* a gap, where it decides the verdict */
    UW_IMPACT_AS_STEP,   /* a note: the checks that follow give the answer */
} UwImpactUse;

/* Whatever could not be read, be it an archive, a surface or a source file, is a gap, and keeps
 * the verdict from saying that the code is safe. Fails only when interrupted. `inventory` is the
 * tree's, and holds the change's dependencies. */
UwImpact *uw_impact_find(UwContext *context, UwTree *tree, const UwConfig *config,
                         const UwInventory *inventory, const UwChange *change, UwImpactUse use,
                         UwGaps *gaps, GError **error);
/* The same for each of several changes, in one pass over the files. The caller owns the list. */
GPtrArray *uw_impacts_find(UwContext *context, UwTree *tree, const UwConfig *config,
                           const UwInventory *inventory, const GPtrArray *changes, UwImpactUse use,
                           UwGaps *gaps, GError **error);
/* Its fields of a command's document. A new reference. */
json_t *uw_impact_document(const UwImpact *impact, const UwChange *change);
void uw_impact_free(UwImpact *impact);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UwImpact, uw_impact_free)

/* Every difference between the public APIs of the change's first move, as sites whose `file` is a
 * module and that have no position, in order. The caller owns the list. */
GPtrArray *uw_impact_differences(UwContext *context, const UwInventory *inventory,
                                 const UwChange *change, UwGaps *gaps);

const char *uw_verdict_name(UwVerdict verdict);
