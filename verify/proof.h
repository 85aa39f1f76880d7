/* What a change must prove, line by line, beyond passing checks. Private to verify. */
#pragma once

#include "verify/plan.h"

typedef struct {
    const char *file;      /* borrowed from the unit's paths */
    unsigned line;         /* 0 for the whole file */
    unsigned first, count; /* its probes */
    bool any;              /* one probe that ran is enough, as with the uses of an import */
    bool by_compiler;      /* so is a compiler that checked the file */
    char *obstacle;        /* why nothing can prove it, to follow the place; else NULL */
} UwObligation;

typedef struct {
    GPtrArray *obligations; /* UwObligation */
    GArray *probes;         /* UwProbe */
} UwProof;

UwProof *uw_proof_new(void);
/* Adds the obligations of one of a unit's paths, and borrows the path. */
void uw_proof_add_file(UwProof *proof, const UwClaim *claim, const UwWorkspace *workspace,
                       const char *path);
void uw_proof_free(UwProof *proof);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UwProof, uw_proof_free)

/* Whether a site is one to prove. */
bool uw_proof_covers(const UwSite *site);

/* "test" or "compiler", or NULL if it is not proved. `passing` holds the UwReport of each check
 * that passed, and `all` of every check. */
const char *uw_obligation_proved_by(const UwObligation *obligation, const GPtrArray *passing,
                                    const GPtrArray *all);
