/* Which of the installed releases of Node.js a project asks for. */
#pragma once

#include "core/manager.h"

/* The path of a version manager's `node` that suits the project better than version `usual`, or
 * NULL. Notes a wish that nothing installed meets. The caller owns the path. */
char *uw_npm_choose_node(UwSetup *setup, UwTree *tree, const UwWorkspace *workspace,
                         const char *usual);
