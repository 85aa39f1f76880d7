/* From what a search found to its verdict. */
#pragma once

#include "impact/impact.h"

UwVerdict uw_verdict_judge(const GPtrArray *sites, bool is_complete, bool is_used);
