/* The operator's settings, from the environment and the user config file. A repository can set
 * none of them. */
#pragma once

#include "core/base/error.h"

/* A registry that the operator vouches for. */
typedef struct {
    char *url;
    char *authorization; /* from the variable that `credentialEnv` names; may be NULL */
    char *ca_file;       /* may be NULL */
} UwGrant;

typedef struct {
    char *cache_folder;  /* safe to delete */
    char *state_folder;  /* receipts */
    GStrv allowed_hosts; /* NULL allows all */
    char *osv;           /* a URL, a folder or a zip; NULL when off */
    char *osv_export;    /* where the API's records are kept as zips */
    char *github_url;    /* NULL unless GitHub's advisories are wanted */
    char *github_token;
    char *notes_url;             /* the GitHub API that is asked for release notes; NULL when off */
    GPtrArray *grants;           /* UwGrant */
    GPtrArray *private_packages; /* patterns with `*`, as strings */
    int timeout_seconds;         /* for a request that makes no progress */
    int jobs;                    /* changes worked on at once; 0 to suit the machine */
    guint64 cache_limit;         /* in bytes, for downloads and baselines */

    /* From flags. */
    bool offline;
    gint64 as_of; /* act as if it were then; 0 for now */
} UwSettings;

UwSettings *uw_settings_load(GError **error);
void uw_settings_free(UwSettings *settings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UwSettings, uw_settings_free)
