/* Which files of a tree are Python's, and how they belong together. */
#pragma once

#include "ecosystems/pypi/project.h"

bool uw_pypi_is_manifest(const char *path);
/* Reads every file, and ties projects to their lockfiles, workspaces, includes and constraints.
 * Returns those that are no other's lockfile. The caller owns the list, which borrows them. */
GPtrArray *uw_pypi_find_projects(UwPypiReader *reader);
/* Whether a file is a requirements file, by its name or by its header. */
bool uw_pypi_is_list(UwTree *tree, const char *path);
/* The folder of the project that a requirements file is for. The caller owns it. */
char *uw_pypi_folder_of_list(UwTree *tree, const char *path);
