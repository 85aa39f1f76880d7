/* What a repository depends on, as its manifests and lockfiles say. */
#pragma once

#include "core/base/text.h"

typedef struct UwEcosystem UwEcosystem;

/* Who chose a registry. It decides what may replace the address and which credentials apply. */
typedef enum {
    UW_SOURCE_DEFAULT, /* nobody: `url` is NULL and stands for the package manager's default */
    UW_SOURCE_USER,    /* the user's settings or environment, as their general registry */
    UW_SOURCE_NAMED,   /* the repository; or the user, for some packages only (a scope) */
} UwSourceKind;

/* A registry, as the package manager's settings give it. */
typedef struct {
    UwSourceKind kind;
    char *url; /* may hold user:password@ */
    /* The header's value that the settings tie to this very address. A repository's file never
     * gets to put a variable of the operator's here, or into `url`. */
    char *authorization;
    char *ca_file;      /* from the user's settings only */
    bool skip_on_error; /* any failure moves on to the next source, not only "no such package" */
    bool is_public;     /* known to be a public service, although it is not the default */
    bool last_resort;   /* where sources are pooled: asked only if none before it knows the name */
} UwSource;

/* A list of UwSource in the order they are asked. Dependencies share one by g_ptr_array_ref. */
GPtrArray *uw_sources_new(void);
/* Borrowed from `sources`. */
UwSource *uw_sources_add(GPtrArray *sources, UwSourceKind kind, const char *url);

/* One manifest's project. Every string and list is owned, and those not marked may be NULL. */
typedef struct {
    const UwEcosystem *ecosystem;
    char *manifest;      /* required */
    char *path;          /* required: the manifest's folder */
    char *root;          /* required: where the manager runs; a monorepo's top for its members */
    char *name;          /* the project's own package name */
    const char *manager; /* static: "npm", "pnpm", "uv" */
    char *lockfile;
    char *floor;           /* the lowest runtime version that the project says it supports */
    gint64 minimum_age;    /* seconds; the package manager's own release-age setting */
    bool lists_transitive; /* the files name every package that would be installed */
    GPtrArray *sources;    /* UwSource: every registry that the manager may use here */
} UwWorkspace;

typedef enum {
    UW_ORIGIN_REGISTRY,
    UW_ORIGIN_PATH, /* this and the rest are shown, and never looked up */
    UW_ORIGIN_GIT,
    UW_ORIGIN_WORKSPACE,
    UW_ORIGIN_URL,
} UwOrigin;

/* Where a version is written. Dependencies with the same file and span share one declaration. */
typedef struct {
    char *path;
    UwSpan span; /* the range or version alone, without quotes or an alias; empty if unwritten */
} UwPlace;

/* One declaration, or one locked version that no manifest of its lockfile declares. Every string
 * and list is owned, and those not marked may be NULL. */
typedef struct {
    const UwWorkspace *workspace; /* required; for a transitive one, that at the lockfile's top */
    char *name;                   /* required: the registry's name, in its canonical spelling */
    char *alias;                  /* the name in the manifest and in code, where it is another */
    char *version;                /* locked, or pinned exactly */
    char *range;                  /* as declared, through any property or catalog */
    char *manifest;               /* required: the file that declares it, or else the lockfile */
    UwPlace place;       /* in a parent or catalog too; a transitive one's in the lockfile */
    const char *section; /* interned: "dependencies", "dev", "plugin", "managed" */
    UwOrigin origin;
    bool direct;
    /* A direct one whose version is decided elsewhere, such as in a BOM or by a peer range: checked
     * for advisories, and given no routine upgrade of its own. */
    bool follows;
    bool is_private;     /* by the manager's own settings, as with GOPRIVATE */
    char *limit;         /* a range that overrides or constraints hold it to */
    char *floor;         /* replaces the workspace's, where it is only for some runtime versions */
    char *train;         /* the same for those of a workspace that must stay at one version */
    GPtrArray *excluded; /* versions that the project rules out, as strings */
    GPtrArray *sources;  /* UwSource; required for UW_ORIGIN_REGISTRY */
} UwDependency;

typedef struct {
    GPtrArray *workspaces;   /* UwWorkspace */
    GPtrArray *dependencies; /* UwDependency */
} UwInventory;

UwInventory *uw_inventory_new(void);
/* Both are borrowed from the inventory, for the reader to fill in. A workspace starts with `path`
 * and `root` at the manifest's folder; a dependency with its workspace's manifest. */
UwWorkspace *uw_inventory_add_workspace(UwInventory *inventory, const UwEcosystem *ecosystem,
                                        const char *manifest);
UwDependency *uw_inventory_add_dependency(UwInventory *inventory, const UwWorkspace *workspace,
                                          const char *name);
/* Moves everything out of `other`. */
void uw_inventory_take(UwInventory *inventory, UwInventory *other);
void uw_inventory_free(UwInventory *inventory);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UwInventory, uw_inventory_free)

const char *uw_origin_name(UwOrigin origin);
/* Replaces an owned string with a copy of `value`, which may be NULL. */
void uw_set_string(char **field, const char *value);
