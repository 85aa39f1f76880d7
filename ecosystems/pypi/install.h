/* What goes into the one environment that a folder's manifests share. */
#pragma once

#include "core/base/json.h"
#include "core/ecosystem.h"

/* pip's resolution, which only the two sides of an upgrade have. */
#define UW_PYPI_RESOLUTION "pylock.upwright.toml"

/* A folder's file as UTF-8 with no mark; empty if there is none. The caller owns it. */
char *uw_pypi_text_in(UwTree *tree, const char *folder, const char *name);
/* The manager that installs a workspace, which is pip for compiled requirements too. Static. */
const char *uw_pypi_installer(const UwWorkspace *workspace);
/* The paths of the requirements files that belong to the folder `root`. The caller owns the list.
 */
GPtrArray *uw_pypi_lists_of(UwTree *tree, const char *root);
/* The names of the extras, or else the groups, that the checks need. The caller owns the list. */
GPtrArray *uw_pypi_check_groups(UwTree *tree, const UwWorkspace *workspace, bool extras);
/* For the driver: `lists`, `installed`, `constraints`, `editable` and `requirements`. */
json_t *uw_pypi_describe_install(UwTree *tree, const UwWorkspace *workspace);
/* Whether a manifest that is installed for the workspace seems to require a package whose name
 * matches the pattern `name`. */
bool uw_pypi_requires(UwTree *tree, const UwWorkspace *workspace, const char *name);
