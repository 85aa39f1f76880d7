/* From a project's and the user's settings to the indexes that its manager would ask. */
#pragma once

#include "ecosystems/pypi/project.h"

typedef struct UwPypiSources UwPypiSources;

UwPypiSources *uw_pypi_sources_new(const UwPypiProject *project);
/* Each list holds UwSource, and is borrowed. */
GPtrArray *uw_pypi_sources_all(UwPypiSources *sources);
/* For a package that a manifest ties to the index `declared`, or that a lockfile got from
 * `locked`. Each is a name or a URL, and may be NULL. */
GPtrArray *uw_pypi_sources_for(UwPypiSources *sources, const char *declared, const char *locked);
gint64 uw_pypi_sources_minimum_age(const UwPypiSources *sources);
void uw_pypi_sources_free(UwPypiSources *sources);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UwPypiSources, uw_pypi_sources_free)
