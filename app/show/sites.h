/* Sites, as a compiler prints its diagnostics. */
#pragma once

#include "impact/impact.h"

/* Each UwSite with its line of `tree`, a caret and its quote. */
void uw_show_sites(UwTree *tree, const GPtrArray *sites);
/* One line: the change and its verdict. */
void uw_show_verdict(const UwChange *change, const UwImpact *impact);
/* The uses of the functions that the advisories name. */
void uw_show_calls(const UwImpact *impact);
