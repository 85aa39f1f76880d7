/* What a build resolved to in the sandbox. Neither Maven nor Gradle needs a lockfile, so a scratch
 * file in the build's root stands in. Each line is "PACKAGE PARENT FOLDER": the first two are
 * GROUP:ARTIFACT:VERSION, with `-` for a parent in the build, and the folder is below the root.
 * An after side's file goes on with UW_MAVEN_BASELINE and the baseline's lines. */
#pragma once

#include "ecosystems/maven/reader.h"

#define UW_MAVEN_RESOLVED ".upwright-resolved"
#define UW_MAVEN_BASELINE "# baseline\n"

typedef struct {
    char *name, *version;
    char *parent, *parent_version; /* NULL for one that the build declares */
    char *folder;
} UwMavenResolved;

/* A UwMavenResolved for each of its own lines; NULL if one is malformed. The caller owns the list.
 */
GPtrArray *uw_maven_resolved_parse(GBytes *text);
/* Once every build is in the inventory: adds what each resolved to, where the tree has that, and
 * gives its top the repositories of all its modules and plugins. */
void uw_maven_finish_builds(UwMavenReader *reader);
