/* The commands, each in its file of app/commands. */
#pragma once

#include "app/session.h"

extern const UwVerb uw_verb_scan, uw_verb_impact, uw_verb_diff, uw_verb_fix, uw_verb_verify,
    uw_verb_run, uw_verb_doctor;
