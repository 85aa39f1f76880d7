/* The first stage: what is used, what is wrong with it, and what to move to. */
#pragma once

#include "core/config.h"
#include "notice/advisories.h"

/* The first that applies. */
typedef enum {
    UW_STATUS_LOCAL,      /* a path, git or workspace dependency */
    UW_STATUS_OUTDATED,   /* a change moves it */
    UW_STATUS_VULNERABLE, /* an advisory affects it, and no change does anything about that */
    UW_STATUS_UNCHECKED,  /* a gap says why */
    UW_STATUS_HELD,       /* see uw_standing_telling_hold */
    UW_STATUS_INDIRECT,   /* its version is decided elsewhere, so only advisories were checked */
    UW_STATUS_CURRENT,
} UwStatus;

typedef struct UwSubject UwSubject;
typedef struct UwCohort UwCohort;

/* Where one dependency stands. All of it belongs to the scan, and most may be NULL. */
typedef struct {
    const UwDependency *dependency;
    UwStatus status;
    /* Its version; where nothing pins it, the newest that its range admits. */
    const char *current;
    GPtrArray *advisories; /* UwAdvisory that affect `current`, worst first */
    GPtrArray *held;       /* UwHeld, newest first */
    const char *deprecated, *successor;
    const UwRelease *installed, *target;
    const UwChange *change;

    /* Private to notice/scan. */
    UwSubject *subject;
    UwCohort *cohort;
    UwDossier *dossier;
    bool is_private, in_focus, unchecked;
    bool is_namesake; /* an indirect copy of the focus, which may need a security fix */
} UwStanding;

typedef struct {
    UwInventory *inventory;
    GPtrArray *standings; /* UwStanding: by ecosystem, manifest, name and version */
    GPtrArray *changes;   /* UwChange, most urgent first */

    /* Set where the package managers resolved what the repository leaves open: the tree that was
     * read, and the paths of its lockfiles that were made for that. */
    UwTree *resolved;
    GPtrArray *scratch;

    /* Private to notice/scan. */
    UwAdvisories *advisories;
    GHashTable *subjects;
} UwScan;

/* One package that the user asked for by name. The repository's `allow`, `deny`, `majors` and
 * `plainBumps` do not hold it back. */
typedef struct {
    const UwEcosystem *ecosystem; /* NULL looks in all */
    const char *name;
    const char *to;   /* a version, a range or "latest"; NULL leaves it to the policy */
    const char *from; /* replaces the version in use; may be NULL */
    bool companions;  /* also look for the packages that must move with it */
    /* Both or neither, and not with `to`. The whole policy then holds, as if nobody had named the
     * package and it had no newer versions but these two and those between. */
    const char *lowest, *highest;
} UwFocus;

/* With a focus, the changes are those that move it, and there is at least one. Without, it fails
 * only when interrupted. */
UwScan *uw_scan(UwContext *context, UwTree *tree, const UwConfig *config, const UwFocus *focus,
                UwGaps *gaps, GError **error);
void uw_scan_free(UwScan *scan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UwScan, uw_scan_free)

/* The newest stable version that is held; for one that stays at a pre-release, else the newest
 * pre-release. May be NULL. */
const UwHeld *uw_standing_telling_hold(const UwStanding *standing);
const char *uw_status_name(UwStatus status);
