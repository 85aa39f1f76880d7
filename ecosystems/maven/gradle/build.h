/* A Gradle build, as far as it can be read without running it. Everything here belongs to the
 * reader. */
#pragma once

#include "ecosystems/maven/gradle/tokens.h"
#include "ecosystems/maven/reader.h"

typedef struct UwGradleProject UwGradleProject;

/* What the statements of a block are about. */
typedef enum {
    UW_GRADLE_OTHER,
    UW_GRADLE_DEPENDENCIES,
    UW_GRADLE_CONSTRAINTS,
    UW_GRADLE_PLUGINS,
    UW_GRADLE_REPOSITORIES,
    UW_GRADLE_CATALOGS,
} UwGradleRole;

/* Each has repositories of its own. */
typedef enum {
    UW_GRADLE_FOR_CODE,
    UW_GRADLE_FOR_BUILDSCRIPT,
    UW_GRADLE_FOR_PLUGINS,
    UW_GRADLE_PURPOSES,
} UwGradlePurpose;

/* A script; or a file that only defines values, such as gradle.properties. */
typedef struct {
    UwMavenReader *reader;
    const char *path;
    UwGradleProject *project;
    GHashTable *locals, *shared; /* dotted name to UwGradleCode, with no tokens if it varies */
    GPtrArray *statements;       /* UwGradleCode: those whose role is not UW_GRADLE_OTHER */
} UwGradleScript;

/* An expression or a statement, and where it stands. */
typedef struct {
    UwGradleScript *script;
    UwTokens tokens;
    const char *scope; /* the Kotlin objects around it, as "Outer.Inner."; else "" */
    UwGradleRole role;
    UwGradlePurpose purpose;
} UwGradleCode;

typedef struct {
    UwMavenDeclaration declared;
    const char *manifest;
    const char *alias;   /* a plugin's id */
    GPtrArray *rejected; /* versions; may be NULL */
    UwGradlePurpose purpose;
    bool is_platform;
    bool is_used; /* of a catalog's entry */
} UwGradleDependency;

/* A folder with a build script, a settings script, a lockfile or a catalog. */
struct UwGradleProject {
    UwMavenReader *reader;
    const char *folder, *manifest;
    UwGradleProject *parent; /* the nearest above it, even in another build */
    UwGradleProject *root;   /* the nearest with a settings script, or else the topmost */
    bool has_settings;
    GPtrArray *scripts; /* UwGradleScript, with the catalogs */
    UwGradleScript *properties;
    GPtrArray *lockfiles;  /* paths */
    GPtrArray *entries;    /* UwGradleDependency, of its catalogs */
    GHashTable *accessors; /* "libs.some.name" to a list of those */
    GPtrArray *repositories[UW_GRADLE_PURPOSES];
    GPtrArray *dependencies; /* UwGradleDependency */
};

/* Scripts (script.c). */

UwGradleScript *uw_gradle_script_new(UwGradleProject *project, const char *path);
/* Adds a Groovy or Kotlin file to the project's scripts. */
void uw_gradle_read_script(UwGradleProject *project, const char *path);
void uw_gradle_read_properties(UwGradleProject *project, const char *path);
/* Defines a shared value that stands in the file as plain text. */
void uw_gradle_define(UwGradleScript *script, const char *name, UwMavenValue value);
/* The same place, with other tokens. */
UwGradleCode uw_gradle_code(UwGradleCode code, UwTokens tokens);
/* The gap for a statement that only running the script would explain. */
void uw_gradle_give_up(UwGradleCode statement, const char *what);

/* Values (value.c). */

typedef struct UwGradleText UwGradleText;
/* A string made of literals and known variables; else NULL. */
const UwGradleText *uw_gradle_evaluate(UwGradleCode code);
const char *uw_gradle_string(const UwGradleText *text);
/* The bytes [start, end) of the string, with the place that they come from. */
UwMavenValue uw_gradle_part(const UwGradleText *text, size_t start, size_t end);
/* All of the string; without a text if it cannot be evaluated. */
UwMavenValue uw_gradle_value(UwGradleCode code);
/* The dotted name that the code refers to, without `project.ext.` and the like; else NULL. */
const char *uw_gradle_reference(UwGradleCode code);
/* What the variable that the code names was set to; NULL if it names none. */
const UwGradleCode *uw_gradle_definition(UwGradleCode code);
/* Takes the items of a literal list or map. */
bool uw_gradle_take_collection(UwTokens *run, UwTokens *items);

/* Version catalogs (catalog.c). */

/* Reads those that the settings name and those in `paths`. */
void uw_gradle_read_catalogs(UwGradleProject *project, const GPtrArray *paths);
/* The entries that an accessor such as `libs.bundles.json` stands for; else NULL. */
const GPtrArray *uw_gradle_find_entries(const UwGradleProject *project, const char *name);

/* Repositories (repositories.c). */

void uw_gradle_read_repositories(UwGradleProject *project);
/* The UwSource list for `name`; for NULL, every source. */
GPtrArray *uw_gradle_sources(const UwGradleProject *project, UwGradlePurpose purpose,
                             const char *name);

/* Declarations (declarations.c). */

void uw_gradle_read_declarations(UwGradleProject *project);
/* A plugin, under the name of its marker artifact. */
UwGradleDependency uw_gradle_plugin(UwMavenReader *reader, const char *id, UwMavenValue version);
/* Without the `!!` that makes it strict. */
UwMavenValue uw_gradle_plain_version(UwMavenReader *reader, UwMavenValue version);

/* Adds the workspaces and dependencies of one build's projects to the inventory (listing.c). */
void uw_gradle_list_build(const GPtrArray *projects);
