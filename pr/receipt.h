/* Receipts: what was run, on what, and what came of it. */
#pragma once

#include "pr/proposal.h"

/* What `fix` and `verify` print, without the files' paths and the gaps. A new reference. */
json_t *uw_proposal_document(const UwProposal *proposal);
/* Writes a receipt of its own into the state folder, and returns its path. The caller owns that. */
char *uw_receipt_write(const UwContext *context, const UwProposal *proposal, GError **error);
