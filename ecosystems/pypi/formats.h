/* A reader for each kind of file. Each adds gaps for what it cannot read. */
#pragma once

#include "ecosystems/pypi/project.h"

/* These add to `project`, and return whether the file describes a package or its dependencies:
 * many only configure tools. */
bool uw_pypi_read_pyproject(UwPypiProject *project, const char *path);
bool uw_pypi_read_setup_cfg(UwPypiProject *project, const char *path);
bool uw_pypi_read_setup_py(UwPypiProject *project, const char *path);
bool uw_pypi_read_pipfile(UwPypiProject *project, const char *path);
/* The [tool.poetry] table of a pyproject.toml. */
void uw_pypi_read_poetry(UwPypiFile *file, const UwNode *table);
/* A dependency in Poetry's and Pipenv's form: `name = "RANGE"`, or `name = {version = ...}`. */
void uw_pypi_read_keyed(UwPypiFile *file, const char *name, const UwNode *value,
                        const char *section, UwPypiRole role);
/* The list of indexes in a Pipfile or its lockfile. */
void uw_pypi_read_pipenv_sources(UwPypiFile *file, const UwNode *sources);
/* Where a table such as `{git = "..."}` says that a package comes from. */
UwOrigin uw_pypi_table_origin(const UwNode *table);

/* These fill in the project of the file itself. */
void uw_pypi_read_requirements(UwPypiProject *project);
void uw_pypi_read_lockfile(UwPypiProject *project);
/* The file as UTF-8, if it is UTF-16 with its mark, as PowerShell saves it; else NULL. */
GBytes *uw_pypi_from_utf16(GBytes *stored);
/* The manager whose header for a compiled requirements file is in `text`, or NULL. Static. */
const char *uw_pypi_compiler_named(const char *text);
/* The manager that writes a lockfile of this name; NULL for any other file. Static. */
const char *uw_pypi_lockfile_manager(const char *name);
