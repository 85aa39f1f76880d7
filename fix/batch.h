/* The suggestions of one run of a mender: made on trial first, and then for good. */
#pragma once

#include "core/mender.h"
#include "fix/upgrade.h"
#include "impact/impact.h"

typedef struct UwBatch UwBatch;

/* Takes those of `suggestions` that fit together and leave their files parsing. They are for the
 * text in `upgrade->after`, or with `is_of_baseline` for that in `upgrade->before`. NULL if there
 * are none. Keeps a reference to the list, and borrows the rest. */
UwBatch *uw_batch_new(const UwEcosystem *ecosystem, UwUpgrade *upgrade, UwImpact *impact,
                      GPtrArray *suggestions, bool is_of_baseline);
/* Puts the edited files into another tree. */
void uw_batch_write(const UwBatch *batch, UwTree *tree);
/* Edits the upgrade. */
void uw_batch_commit(UwBatch *batch);
void uw_batch_free(UwBatch *batch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UwBatch, uw_batch_free)
