/* Which files of a tree are Python's, and how they belong together. */
#pragma once

#include "ecosystems/pypi/project.h"

bool uw_pypi_is_manifest(const char *path);
/* Reads every file, and ties projects to their lockfiles, workspaces, includes and constraints.
 * Returns those that are no other's lockfile. The caller owns the list, which borrows them. */
GPtrArray *uw_pypi_find_projects(UwPypiReader *reader);
