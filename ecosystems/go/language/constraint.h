/* Build constraints: a file's name and its `//go:build` line. */
#pragma once

#include "core/base/macros.h"

typedef enum {
    UW_GO_BUILT_USUALLY, /* on linux/amd64, with no tags */
    UW_GO_BUILT_ELSEWHERE,
    UW_GO_BUILT_FOR_OTHER_PROCESSORS, /* as its name says */
    UW_GO_BUILT_NEVER,
} UwGoBuilt;

UwGoBuilt uw_go_built(const char *path, GBytes *text);
