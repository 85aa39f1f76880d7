/* An ecosystem is pure parsers plus tables. It describes; shared code walks, fetches and runs. */
#pragma once

#include "core/gaps.h"
#include "core/registry.h"
#include "core/tree.h"
#include "core/versioning.h"

/* One pass of an ecosystem over a tree. It is a step (see core/asker.h): where it asks for a
 * document that has not arrived, it carries on without, and is run again with a fresh inventory
 * and fresh gaps. */
typedef struct {
    UwTree *tree;
    const GPtrArray *paths; /* those that `is_manifest` chose, sorted, without ignored ones */
    UwInventory *inventory;
    UwGaps *gaps; /* a file that cannot be read goes here under its path, and the rest goes on */
    UwContext *context;
    UwAsker *asker;
} UwReading;

typedef struct {
    const UwRegistry *registry;
    const char *name;
    const char *version; /* the one in use, as a hint; may be NULL */
    UwAsker *asker;
    const char *named; /* what the user asked for, which a list may lack; may be NULL */
} UwRegistryQuery;

/* While the asker is waiting, `look_up` and `describe` return false and set no error. */
typedef struct {
    /* Asks the installed package manager for its default address; the caller caches that. Fails
     * with UW_ERROR_MISSING if none is installed. */
    char *(*default_url)(GError **error);
    /* Optional, where the user's settings change `default_url`: the address built into the manager.
     */
    char *(*public_url)(GError **error);
    bool default_url_goes_out; /* the manager tells it only by making a request of its own */
    /* Adds every release, in any order. An unknown package is UW_ERROR_MISSING, and a reply that
     * is not what the protocol says is an error, never an empty list. */
    bool (*look_up)(const UwRegistryQuery *query, UwPackage *package, GError **error);
    /* Optional: fills in a release that `look_up` marked `undescribed`. Called only for the few
     * that might be the target. */
    bool (*describe)(const UwRegistryQuery *query, UwPackage *package, UwRelease *release,
                     GError **error);
    bool
        merges_sources; /* the manager pools all sources, rather than taking the first that knows */
} UwRegistryOps;

typedef struct UwLanguageOps UwLanguageOps; /* API surfaces and source code, for impact */
typedef struct UwManagerOps UwManagerOps;   /* manifest edits, lockfiles and installs, for fix */
typedef struct UwCheckOps UwCheckOps;       /* checks, test reports and coverage, for verify */
typedef struct UwMenderOps UwMenderOps;     /* the toolchain's own edits, for fix */

struct UwEcosystem {
    const char *name;        /* as users type it, and as its folder is called */
    const char *osv_name;    /* in OSV records; may end in `*` to match by prefix */
    const char *purl_type;   /* OSV is asked by package URL where `osv_name` is a prefix */
    const char *github_name; /* in GitHub's advisories */
    const UwVersioning *versioning;
    bool nests_copies; /* the projects of one lockfile can each have any version of a package */

    /* Optional: the canonical spelling of a name. The caller owns it. */
    char *(*canonical_name)(const char *name);
    /* Optional: a version as OSV spells it. Borrowed from `version`. */
    const char *(*osv_version)(const char *version);

    const char *runtime_name; /* "Node.js"; NULL where releases name no runtime */
    /* Whether a release's `runtime` admits a workspace's `floor`. True if either is unreadable. */
    bool (*supports_floor)(const char *runtime, const char *floor);

    /* Whether a path starts a reading. Called for every file, so it is quick. */
    bool (*is_manifest)(const char *path);
    /* Runs none of the repository's code. May read any file of the tree, and the user's settings
     * for the package manager. */
    void (*read)(const UwReading *reading);
    const UwRegistryOps *registry;

    /* Each is NULL where that stage does not cover the ecosystem. */
    const UwLanguageOps *language;
    const UwManagerOps *manager;
    const UwCheckOps *checks;
    const UwMenderOps *mender;
};

/* Whether any of the patterns, with `*` and `?` and perhaps `ECOSYSTEM:` in front, matches a
 * package in any letter case or spelling. */
bool uw_ecosystem_names_match(const UwEcosystem *ecosystem, const GPtrArray *patterns,
                              const char *name);
