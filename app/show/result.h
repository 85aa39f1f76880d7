/* What came of a change, for a person. */
#pragma once

#include "app/session.h"
#include "pr/proposal.h"

/* `text` is the path of the pull request's text, and may be NULL. */
void uw_show_proposal(const UwSession *session, const UwProposal *proposal, const char *receipt,
                      const char *text);
