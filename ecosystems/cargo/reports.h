/* What the stand-ins for `cargo` and `rustc` leave behind. */
#pragma once

#include "core/checks.h"

/* The member of a UwCheckOps. */
void uw_cargo_read_reports(const UwOutput *output, UwTree *tree, UwReport *report);
