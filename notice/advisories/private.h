/* What the advisory sources and the matcher share. */
#pragma once

#include "notice/advisories.h"
#include "notice/advisories/sheet.h"

/* A record in a sheet. */
typedef struct {
    const char *start, *end;
} UwRecord;

struct UwDossier {
    UwAdvisories *owner;
    const UwEcosystem *ecosystem;
    char *name;
    char *key; /* a uw_sheet_key */
    GPtrArray *versions;
    unsigned versions_asked;
    bool is_private;
    bool wants_all, asked_all, asked_by_name;
    bool queued, settled, failed;
    GPtrArray
        *confirmed;   /* by OSV's API: a record's id, then the version, and so on; may be NULL */
    GPtrArray *flaws; /* private to dossier.c; may be NULL */
};

struct UwAdvisories {
    UwContext *context;
    UwGaps *gaps;
    UwSuspectFunc suspect;
    void *data;
    GHashTable *dossiers;  /* by key */
    GPtrArray *queue;      /* UwDossier with something to ask */
    GPtrArray *unsettled;  /* UwDossier */
    GPtrArray *sheets;     /* GBytes */
    GHashTable *records;   /* a key in a sheet, to a GArray of UwRecord */
    GHashTable *withdrawn; /* ids in sheets */
    GHashTable *requested; /* names of records and exports, to their source's own data */
    GPtrArray *kept;       /* UwAdvisory */
    bool read_files, files_failed;
};

/* Indexes a sheet, and keeps a reference to it. */
void uw_advisories_take(UwAdvisories *advisories, GBytes *sheet);
/* A gap, which leaves each UwDossier of the list incomplete. */
void uw_advisories_fail(UwAdvisories *advisories, const char *source, const GPtrArray *dossiers,
                        const GError *error);
/* For a UwDigest: the sheet that `add` makes of a reply. */
GBytes *uw_advisories_digest(bool (*add)(GString *, GBytes *, GError **), const UwReply *reply,
                             GError **error);
/* How old an answer about advisories may be, in seconds. */
int uw_advisories_freshness(const UwAdvisories *advisories);

/* The sources. Each list holds UwDossier of one ecosystem. */
void uw_osv_ask(UwAdvisories *advisories, const GPtrArray *dossiers);
void uw_osv_ask_export(UwAdvisories *advisories, const GPtrArray *dossiers);
void uw_osv_read_files(UwAdvisories *advisories, const char *path);
void uw_github_ask(UwAdvisories *advisories, const GPtrArray *dossiers);

/* Works out a dossier's flaws from the records that have arrived. */
void uw_dossier_settle(UwDossier *dossier);
