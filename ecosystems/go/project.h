/* The modules that one run of the go command covers: those of a go.work, or one alone. */
#pragma once

#include "core/ecosystem.h"
#include "ecosystems/go/modfile.h"

/* Beside the top's manifest, in no commit: `require` lines for what an old go.mod leaves out. */
#define UW_GO_LISTING "upwright-modules.mod"

typedef struct {
    char *folder; /* relative to the project's root */
    UwGoModFile *file;
} UwGoMember;

typedef struct {
    UwGoModFile *work;  /* NULL for a module alone */
    GPtrArray *members; /* UwGoMember: those that could be read */
} UwGoProject;

UwGoProject *uw_go_project_read(UwTree *tree, const char *root);
/* Patterns for all of its packages, as shell words. The caller owns them. */
char *uw_go_project_packages(const UwGoProject *project);
/* Whether a go.mod names every module that its build needs. */
bool uw_go_lists_all(const UwGoModFile *file);
void uw_go_project_free(UwGoProject *project);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UwGoProject, uw_go_project_free)
