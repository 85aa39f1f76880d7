/* What the hook in a check's processes wrote down. None of it is trusted. */
#pragma once

#include "core/checks.h"

void uw_npm_read_reports(const UwOutput *output, UwTree *tree, UwReport *report);
/* One test file's output in the Test Anything Protocol. Changes `text`. */
void uw_npm_read_tap(const char *file, char *text, UwReport *report);
