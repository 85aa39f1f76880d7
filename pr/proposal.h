/* Everything that is known about one change once it has been tried. All borrowed. */
#pragma once

#include "impact/impact.h"
#include "verify/verify.h"

typedef struct {
    const UwChange *change; /* NULL, as is `impact`, between two commits that someone else made */
    const UwImpact *impact;
    const UwUpgrade *upgrade;
    const UwVerification *verification;
    const GPtrArray *paths; /* that differ between the commits */
    const char *head;       /* the commit's hash; NULL if none was made */
    const char *branch;     /* may be NULL */
    const UwGaps *gaps;
} UwProposal;
