/* The words of a change's commit and pull request. The caller owns each result. */
#pragma once

#include "pr/proposal.h"

char *uw_proposal_title(const UwChange *change);
char *uw_proposal_commit_message(const UwProposal *proposal);
/* Markdown, with the title as its heading, well under a forge's limit of 65,536 characters. */
char *uw_proposal_text(const UwProposal *proposal, const char *receipt_name);
/* What each means, as a sentence. Static. */
const char *uw_verdict_meaning(UwVerdict verdict);
const char *uw_evidence_meaning(UwEvidence evidence);
/* One side of a check in a verification's summary: "12 passed, 1 failed", or "exit 2". */
char *uw_check_side_text(const json_t *side);
/* What even the best evidence leaves open, as static sentences; NULL if nothing is known to be. */
const char *uw_proposal_caveat(const UwProposal *proposal);
