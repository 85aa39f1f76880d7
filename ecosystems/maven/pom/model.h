/* Maven's model of a project: inheritance, profiles, properties and managed versions. Everything
 * here belongs to the reader. */
#pragma once

#include "ecosystems/maven/reader.h"

typedef struct UwPom UwPom;

/* A project or one of its profiles; or, without `pom` and `node`, properties set from outside. */
typedef struct {
    UwPom *pom;
    const UwNode *node;
    GHashTable *properties; /* name to UwMavenValue */
    GHashTable *managed[2]; /* of dependencies and of plugins, by artifact; made on first use */
    bool is_active;
    bool is_default; /* active only while no other profile of its POM is */
} UwPomLayer;

/* A POM as one build sees it. */
typedef struct {
    UwMavenReader *reader;
    UwPom *pom;
    GPtrArray *layers;  /* UwPomLayer, the strongest first */
    GPtrArray *sources; /* UwSource */
    GPtrArray *imports; /* the UwPom of every BOM; fetched on first use */
    bool is_incomplete; /* a parent or a BOM could not be read, and a gap says so */
} UwPomModel;

/* What `.mvn` holds for the projects below it. */
typedef struct {
    UwPomLayer defined;  /* with -D */
    GHashTable *chosen;  /* with -P: each profile's id, after `!` if it is turned off */
    GPtrArray *settings; /* UwMavenSettings */
    GHashTable *local;   /* "group:artifact" to a list of the tree's UwPom */
    GHashTable *files;   /* path to UwPom */
} UwPomOptions;

struct UwPom {
    const char *path;   /* NULL for a published one */
    const char *source; /* the file to name in a gap */
    const UwNode *project;
    const UwPomOptions *options; /* NULL for a published one */
    UwPomLayer *main;
    GPtrArray *profiles; /* UwPomLayer */
    UwPom *parent;
    GHashTable *mentioned; /* the properties that it refers to; made on first use */
    UwPomModel model;      /* set by uw_pom_inherit */
    unsigned ancestors;
    bool is_inheriting, is_inherited;
};

UwPom *uw_pom_new(UwMavenReader *reader, const UwNode *project, const char *path,
                  const UwPomOptions *options);
/* A published POM with its model. NULL while waiting, or after a gap under `source`. */
UwPom *uw_pom_fetch(UwMavenReader *reader, const char *name, const char *version,
                    GPtrArray *sources, const char *source);
/* Finds the parents of a POM of the tree, and makes its model. */
void uw_pom_inherit(UwMavenReader *reader, UwPom *pom);
/* The model with one more layer on top. */
UwPomModel *uw_pom_overlay(const UwPomModel *model, UwPomLayer *layer);
/* The repositories of the model, as a UwSource list. `gaps` may be NULL. */
GPtrArray *uw_pom_sources(const UwPomModel *model, bool for_plugins, UwGaps *gaps);
/* The tree's own POM with this name, in a version that `range` admits; else NULL. */
UwPom *uw_pom_find_local(const UwPomModel *model, const char *name, const char *range);
/* The version that the model manages for `name`. `user`, the element that needs it, may be NULL. */
UwMavenValue uw_pom_managed(UwPomModel *model, const char *name, const UwNode *user,
                            bool is_plugin);

/* Properties (property.c). One that is not defined stays in the text, as `${name}`. */

UwMavenValue uw_pom_expand(const UwPomModel *model, UwMavenValue value);
/* The expanded child of an element that `pom` holds. */
UwMavenValue uw_pom_field(const UwPomModel *model, const UwPom *pom, const UwNode *element,
                          const char *name);
/* The expanded "group:artifact" of an element; NULL if it lacks either. */
const char *uw_pom_name(const UwPomModel *model, const UwNode *element, bool is_plugin);
/* The project's "groupId", "artifactId" or "version", as it or its <parent> writes that. */
const char *uw_pom_coordinate(const UwPom *pom, const char *name);
/* Whether `pom` refers to any property that `layer` sets. */
bool uw_pom_mentions(UwPom *pom, const UwPomLayer *layer);
bool uw_pom_is_resolved(const char *text);
