/* A scan for one package that the user named. */
#pragma once

#include "notice/scan/survey.h"

/* Marks the UwStanding of one ecosystem that the focus means. Returns whether any has its name. */
bool uw_focus_mark(const UwFocus *focus, const GPtrArray *standings);
/* Whether a standing with a cohort has to be looked at for the focus's sake. */
bool uw_focus_needs(const UwFocus *focus, const UwStanding *standing);
/* Fails, with the reason, unless the finished scan has a change. */
bool uw_focus_check(UwSurvey *survey, const UwGaps *elsewhere, GError **error);
