/* Package managers, described: where their programs are, what they must be told, and how their
 * files are edited. Nothing here runs a repository's code: fix/ does that, in the sandbox. */
#pragma once

#include "core/change.h"
#include "core/ecosystem.h"
#include "core/sandbox/gate.h"
#include "core/sandbox/layer.h"

typedef struct {
    char *name; /* "node", "npm"; the runtime comes first */
    char *version;
} UwTool;

/* What a manager needs in the sandbox for one project. Everything is owned, and the lists and
 * tables are there from the start. A script runs in the project's `root`. */
typedef struct {
    GPtrArray *tools;       /* UwTool */
    GPtrArray *toolchain;   /* the real paths of the programs, and of nothing private */
    GHashTable *programs;   /* a name on PATH to its real path */
    GPtrArray *environment; /* NAME=VALUE, for every command; no credential */
    /* An absolute path in the sandbox to GBytes, with no credential. One that starts with `#!` can
     * be run. */
    GHashTable *files;
    /* In place of `files` for sealed commands (see UwJob), which alone get credentials and the
     * shared cache. These also cover the repository's own settings. */
    GHashTable *sealed_files;
    char *upstream, *no_upstream; /* the operator's proxy; may be NULL */
    GPtrArray *hosts;             /* URLs that the manager needs beside the registries */
    /* UwGate, there before `set_up`: an `unsealed` manager is to ask these for their registries. */
    GPtrArray *gates;
    GPtrArray *notes; /* strings for the user, such as that a tool is another version */
    /* Why this project is run as UwManager.unsealed says, such as for a plugin; may be NULL. */
    char *unsealed_because;
    bool ignores_before; /* the manager cannot be told UwResolving.before */

    char *install;  /* the whole install, as a person would type it */
    char *download; /* sealed: the install without any script */
    /* Sealed scripts that together take a finished `download` of another version of the project
     * to the files that a fresh one would give. Empty where that cannot be promised. */
    GPtrArray *update;
    char *build;   /* the packages' scripts, which `download` left out; may be NULL */
    char *prepare; /* after `build`, the project's own; may be NULL */
} UwSetup;

/* One run of the manager that writes a lockfile and installs nothing. */
typedef struct {
    UwTree *tree;
    const UwWorkspace *workspace;
    GBytes *original; /* the baseline's lockfile, whose format is to be kept; may be NULL */
    bool is_draft;    /* another run follows, so any format will do */
    gint64 before;    /* it takes nothing published later; 0 for no bound */
    /* UwForce: each package that is to move, direct or not, for a manager with no `force`. NULL in
     * a run that only brings the lockfile into line. */
    const GArray *targets;
} UwResolving;

/* A transitive package that is to go from one locked version to another. Borrowed. */
typedef struct {
    const char *name, *from, *to;
    bool is_overridden;   /* the manifests have its `override`, so no parent's range holds it */
    const char *new_name; /* of a target that is published under another name; else NULL */
    /* For `holder`, once a run has shown that it will not move: how that run failed. */
    const char *failure;
} UwForce;

typedef struct {
    const char *name;     /* as in UwWorkspace.manager */
    const char *programs; /* the folder of installed programs, in a project's; may be NULL */
    const char *settings; /* the repository's file for it, in the project's root */
    /* It cannot work without starting other programs. What this header calls sealed then runs like
     * an install script: with the registries, but with no credential and no shared cache.
     * A registry with a password is behind a gate. */
    bool unsealed;
    /* Optional, for a registry that is an index of links: patterns for the end of its URL that its
     * files do not lie below, and for the content types of its pages. Managers pool such indexes,
     * and pass over one that refuses them, so they can reach it only through its gate. */
    const char *index_path, *index_pages;
    /* It runs no code of a repository or a package while it fetches, given the settings that it
     * gets. Sealed scripts may then start any number of programs, and still get credentials. */
    bool runs_no_code;
    /* Patterns for a failed command's log. */
    const char *outage;       /* a registry is down, says no, or talks nonsense */
    const char *needs_unseal; /* it wanted to start another program */
    const char *too_young;    /* no version fits, perhaps because of `before` */
    const char *complaint;    /* a line worth quoting, in group 1 */
    /* Optional: in group 1, a URL that a registry sent it to, whose host is then admitted. */
    const char *referral;

    /* `registries` holds the UwRegistry of each of the workspace's sources. Fails with
     * UW_ERROR_MISSING where the manager is not installed. */
    bool (*set_up)(UwSetup *setup, UwTree *tree, const UwWorkspace *workspace,
                   const GPtrArray *registries, GError **error);
    /* The lockfile that the manager would read, or else write. The caller owns the path. */
    char *(*lockfile)(UwTree *tree, const UwWorkspace *workspace);
    /* Optional: the paths of the tree's other files that `resolve` may rewrite for its `targets`.
     * The caller owns the list. One that ends in `/` is a folder, which is taken whole. */
    GPtrArray *(*companions)(UwTree *tree, const UwWorkspace *workspace);
    /* Optional: fails with UW_ERROR_UNSUPPORTED for a move that `resolve` cannot make. */
    bool (*can_move)(UwTree *tree, const UwWorkspace *workspace, const UwMove *move,
                     GError **error);
    /* A sealed script, which the caller owns. */
    char *(*resolve)(const UwResolving *resolving);
    /* The manager's `written` lockfile, laid out like the original, and with no trace of `force`.
     * The caller owns it. Optional. */
    GBytes *(*restyle)(const UwResolving *resolving, GBytes *written);
    /* A draft lockfile from which the next run obeys each UwForce, as far as ranges allow. NULL if
     * there is nothing to move. The caller owns it. Without this there are no drafts, and `resolve`
     * must reach the `targets` in one run. */
    GBytes *(*force)(GBytes *draft, const GArray *forces);
    /* Whether the packages installed in `layer` have the versions that the lockfile gives.
     * Optional where `update` or `build` sees to that itself. */
    bool (*is_installed)(GBytes *lockfile, const UwLayer *layer, const char *root);
    /* Optional: whether `build` has anything to do for the packages in `layer`. */
    bool (*needs_build)(GBytes *lockfile, const UwLayer *layer, const char *root);
    /* Who holds a package at `from`, as "`parent` 1.0.0 needs ^1.2.0"; NULL if all admit `to`.
     * The name and the version are read back from this form, to try a newer parent. Optional. */
    char *(*holder)(GBytes *lockfile, const UwForce *force);
    /* Optional, for a security fix that neither the lockfile nor a newer parent brings: edits the
     * manifests of `tree` so that the package takes `to`, whatever its parents ask for. The tree
     * has the baseline's lockfile. False if that cannot be written. */
    bool (*override)(UwTree *tree, const UwWorkspace *workspace, const UwForce *force);
    /* In place of `force`: one draft has the `override` of each UwForce, and the next run, which
     * has not, keeps what ranges allow. */
    bool forces_by_override;

    /* For `doctor`: a command that prints its version (`NAME --version` if NULL), and how to get
     * it ("install NAME" if NULL). */
    const char *const *version_command;
    const char *install_hint;
} UwManager;

struct UwManagerOps {
    const UwManager *const *managers; /* ends with NULL */
    /* What is to stand at a declaration's place, in the style of what is `written` there, so that
     * `to` is admitted. With `pin`, nothing else is. The caller owns it. */
    char *(*rewrite)(const UwDependency *dependency, const char *written, const char *to, bool pin);
};

/* Fails with UW_ERROR_UNSUPPORTED: another manager never stands in. */
const UwManager *uw_manager_for(const UwWorkspace *workspace, GError **error);

/* Appends the certificates in the file at `path`, which may be NULL, and nothing else of it: some
 * people keep a private key there too. */
bool uw_certificates_append(GString *all, const char *path, GError **error);

UwSetup *uw_setup_new(void);
void uw_setup_add_tool(UwSetup *setup, const char *name, const char *version);
/* A file for every command, sealed or not. Copies both. */
void uw_setup_add_file(UwSetup *setup, const char *path, const char *text);
/* Takes the operator's proxy from the usual variables. */
void uw_setup_use_proxy_variables(UwSetup *setup);
/* Sets UPWRIGHT_GATES to the origin and the address of each gate, between spaces. */
void uw_setup_name_gates(UwSetup *setup);
void uw_setup_free(UwSetup *setup);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UwSetup, uw_setup_free)
