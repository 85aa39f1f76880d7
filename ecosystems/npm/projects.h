/* Finds the projects of a tree, and which top folder and lockfile each belongs to. */
#pragma once

#include "core/gaps.h"
#include "core/syntax/node.h"
#include "core/tree.h"
#include "ecosystems/npm/globs.h"
#include "ecosystems/npm/lock.h"

/* A document of the tree. Both are NULL where there is none that can be read. */
typedef struct {
    char *path;
    UwDocument *document;
    bool broken; /* it is there, and has been reported as a gap */
} UwNpmFile;

typedef struct UwNpmProject UwNpmProject;
struct UwNpmProject {
    char *folder;
    UwNpmFile manifest;
    UwNpmFile shared;    /* pnpm-workspace.yaml, or Yarn's .yarnrc.yml */
    const char *manager; /* static */
    char *lockfile;
    UwNpmLock *lock; /* NULL too if the lockfile cannot be read */
    UwNpmGlobs *globs;
    UwNpmProject *top;  /* where the manager runs for it; may be itself */
    GPtrArray *members; /* UwNpmProject, borrowed: those with a manifest whose top this is */
    bool linked;        /* a member only because a path dependency names it */
};

bool uw_npm_is_manifest(const char *path);
/* UwNpmProject for each folder of `paths`, parents first. The caller owns the list. */
GPtrArray *uw_npm_projects_find(UwTree *tree, const GPtrArray *paths, UwGaps *gaps);

/* Borrowed; NULL for no document. */
const UwNode *uw_npm_file_root(const UwNpmFile *file);
/* The keys of a manifest that declare dependencies. */
extern const char *const uw_npm_sections[];
