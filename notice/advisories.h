/* Advisories, from OSV's API, OSV records on disk and GitHub's database. */
#pragma once

#include "core/change.h"
#include "core/ecosystem.h"

typedef struct UwAdvisories UwAdvisories;
/* What is known against one package. Belongs to the UwAdvisories. */
typedef struct UwDossier UwDossier;

/* Told early that a package may be affected, so that its look-up can overlap the other requests. */
typedef void (*UwSuspectFunc)(UwDossier *dossier, void *data);

/* Borrows `context` and `gaps`. */
UwAdvisories *uw_advisories_new(UwContext *context, UwGaps *gaps, UwSuspectFunc suspect,
                                void *data);
/* Asks for one version of a package to be checked, or with NULL for all. Once any version proves
 * affected, all are. A private package's name goes to no service. */
UwDossier *uw_advisories_watch(UwAdvisories *advisories, const UwEcosystem *ecosystem,
                               const char *name, const char *version, bool is_private);
/* Sends the requests for whatever is newly watched. */
void uw_advisories_ask(UwAdvisories *advisories);
/* Waits for the network, and settles every dossier. */
void uw_advisories_settle(UwAdvisories *advisories);
void uw_advisories_free(UwAdvisories *advisories);

bool uw_dossier_is_settled(const UwDossier *dossier);
/* False if a source failed, so that finding nothing proves nothing. */
bool uw_dossier_is_complete(const UwDossier *dossier);
/* The UwAdvisory that affect a version, worst first; NULL if there are none, or none yet. The
 * caller owns the list, and borrows its elements. */
GPtrArray *uw_dossier_match(const UwDossier *dossier, const char *version);

/* For g_ptr_array_sort: worst first, then by id. */
int uw_advisory_compare(const void *a, const void *b);
/* Whether a list of UwAdvisory, which may be NULL, has one with this id. */
bool uw_advisories_hold(const GPtrArray *advisories, const UwAdvisory *advisory);
