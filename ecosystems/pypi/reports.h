/* Reads what the hook recorded, and what mypy and pyright printed. */
#pragma once

#include "core/checks.h"

void uw_pypi_read_reports(const UwOutput *output, UwTree *tree, UwReport *report);
