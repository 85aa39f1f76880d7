/* The patterns that name a monorepo's members. */
#pragma once

#include "core/syntax/node.h"

typedef struct UwNpmGlobs UwNpmGlobs;

/* From a list of patterns, which may be NULL. Those that start with `!` exclude. */
UwNpmGlobs *uw_npm_globs_new(const UwNode *patterns);
/* `folder` is relative to the monorepo's top. */
bool uw_npm_globs_match(const UwNpmGlobs *globs, const char *folder);
void uw_npm_globs_free(UwNpmGlobs *globs);
