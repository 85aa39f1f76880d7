/* settings.xml: from the repositories that a build names to those that Maven would ask. Every
 * result belongs to the reader, where there is one. */
#pragma once

#include "ecosystems/maven/reader.h"

typedef struct {
    const char *path;
    const UwNode *root; /* NULL if the file cannot be read, and then no repository is asked */
    bool is_users;      /* only then are variables expanded */
} UwMavenSettings;

typedef struct {
    const char *id;
    const char *url;    /* NULL for the default */
    const char *source; /* the file to name in a gap */
    bool has_releases;
    bool is_users;
} UwMavenRepository;

/* The user's file and the installation's, as far as they exist. */
GPtrArray *uw_maven_user_settings(UwMavenReader *reader);
/* Those, behind a file of the repository's. */
GPtrArray *uw_maven_project_settings(UwMavenReader *reader, const char *path);

/* Appends a UwMavenRepository, with its URL as written, for each one that `holder` lists. */
void uw_maven_list_repositories(UwMavenReader *reader, const UwNode *holder, bool for_plugins,
                                const char *source, GPtrArray *repositories);
/* The UwSource list for the settings' repositories, then `declared`, then `central`. What is left
 * out is reported to `gaps`, unless that is NULL. */
GPtrArray *uw_maven_sources(UwMavenReader *reader, const GPtrArray *settings,
                            const GPtrArray *declared, bool for_plugins, UwGaps *gaps);
/* Appends the default repository, or the user's mirror of it. */
void uw_maven_add_central(UwMavenReader *reader, GPtrArray *sources);
/* Whether `url` is one that Upwright can ask. If not, tells `gaps`, unless that is NULL. */
bool uw_maven_can_ask(UwGaps *gaps, const char *source, const char *id, const char *url);

/* A settings.xml with the user's mirrors and the repositories of their active profiles, and with
 * no credential. A gate is the mirror of each repository behind it that they or a POM in `tree`
 * name. The caller owns it. */
char *uw_maven_public_settings(UwTree *tree, const GPtrArray *gates, GError **error);
