/* From a POM's model to its dependencies. */
#pragma once

#include "ecosystems/maven/pom/model.h"

/* Lists what the POM declares, and what it inherits but gives another version. */
void uw_pom_list_dependencies(UwPom *pom, UwWorkspace *workspace);
/* Lists the entries of `.mvn/extensions.xml`. */
void uw_pom_list_extensions(UwPom *pom, UwWorkspace *workspace, const char *path);
