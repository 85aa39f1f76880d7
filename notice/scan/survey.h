/* A scan under way. */
#pragma once

#include "notice/scan.h"

typedef struct {
    UwContext *context;
    const UwConfig *config;
    const UwFocus *focus; /* may be NULL */
    UwGaps *gaps;
    UwScan *scan;
    GPtrArray *cohorts;  /* UwCohort */
    GHashTable *sources; /* a list of UwSource, to what subjects.c worked out about it */
    GHashTable *users;   /* a UwDossier, to the list of its UwStanding */
    gint64 now;
    bool focus_is_affected; /* by an advisory, in any copy */
    GError *error;          /* the focus cannot be moved as asked */
} UwSurvey;

/* One look-up, shared by the dependencies that would make the same. */
struct UwSubject {
    UwSurvey *survey;
    UwLookUp query;
    UwAsker *asker;
    UwStanding *first; /* whose target is described ahead of time */
    UwPackage *package;
    GError *error;
};

/* Dependencies that must take the same version, since they share its declaration. Most are one. */
struct UwCohort {
    GPtrArray *members;    /* UwStanding */
    GPtrArray *candidates; /* newer versions, oldest first; borrowed from the packages */
    GHashTable *reasons;   /* a candidate, to why it is held; may be NULL */
    /* What need not be worked out again when a peer refuses the target. */
    unsigned passed;    /* the newest candidates that are held */
    unsigned described; /* of those */
    bool has_no_fix;
    const char *target;
    bool decided;
    bool insists;     /* a security fix, or a version that the user named: peers do not hold it */
    bool is_peer;     /* others move for its sake, so it names the change */
    UwCohort *joined; /* towards the cohort that stands for its change */
};

/* subjects.c */
bool uw_survey_is_private(UwSurvey *survey, const UwDependency *dependency);
/* Starts the look-up unless it has one. */
void uw_survey_look_up(UwSurvey *survey, UwStanding *standing);
/* Once the look-up has ended: works out the version in use. False if the standing is unchecked. */
bool uw_survey_locate(UwSurvey *survey, UwStanding *standing);
/* The newest stable release that a range admits, as the package manager would pick; or NULL. */
const UwRelease *uw_survey_resolve(const UwSurvey *survey, const UwStanding *standing,
                                   const char *range);
/* Leaves the standing unchecked, with a gap; the focus gets `survey->error` instead. */
void uw_survey_give_up(UwSurvey *survey, UwStanding *standing, const GError *error);
void uw_subject_free(UwSubject *subject);

/* holds.c */
typedef enum {
    UW_RULING_FREE,
    UW_RULING_HELD,    /* `reason` says why */
    UW_RULING_UNBORN,  /* published after --as-of */
    UW_RULING_WAITING, /* for the network */
    UW_RULING_FAILED,  /* `error` says why */
} UwRulingKind;

typedef struct {
    UwRulingKind kind;
    char *reason;
    GError *error; /* with HELD too, where the hold is for lack of knowledge */
} UwRuling;

typedef enum {
    UW_NEED_ROUTINE,
    UW_NEED_SECURITY,
    UW_NEED_NAMED, /* the user gave this very version */
} UwNeed;

UwRuling uw_survey_rule(UwSurvey *survey, UwStanding *standing, UwRelease *release, UwNeed need);
void uw_ruling_clear(UwRuling *ruling);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(UwRuling, uw_ruling_clear)
/* The dossier for a release, which under another name has its own. NULL until that is settled. */
const UwDossier *uw_survey_dossier(UwSurvey *survey, const UwStanding *standing,
                                   const UwRelease *release);

/* targets.c */
UwCohort *uw_cohort_new(void);
/* Sets `decided`, unless it has to wait for the network. */
void uw_cohort_choose(UwSurvey *survey, UwCohort *cohort);
/* Asks for what a later choice will need. */
void uw_survey_prefetch(UwSurvey *survey, UwStanding *standing);
/* Holds the present target back, and chooses again. Takes ownership of `reason`. */
void uw_cohort_refuse(UwSurvey *survey, UwCohort *cohort, char *reason);
/* Fills in each member's `held`. */
void uw_cohort_explain(UwCohort *cohort);
bool uw_cohort_has_focus(const UwCohort *cohort);
UwCohort *uw_cohort_root(UwCohort *cohort);
void uw_cohort_join(UwCohort *a, UwCohort *b);
void uw_cohort_free(UwCohort *cohort);

/* peers.c: lowers one target after another until all peer ranges hold, and returns true; or returns
 * false because a choice is waiting. Then joins the cohorts that can only move together. */
bool uw_survey_reconcile(UwSurvey *survey);

/* trains.c: makes one cohort of each train's direct and vulnerable packages, and of the
 * declarations of each locked copy. */
void uw_survey_join_trains(UwSurvey *survey);

/* changes.c */
void uw_survey_make_changes(UwSurvey *survey);

static inline const UwEcosystem *uw_standing_ecosystem(const UwStanding *standing)
{
    return standing->dependency->workspace->ecosystem;
}

static inline bool uw_standing_is_malicious(const UwStanding *standing)
{
    const UwAdvisory *worst = uw_each_at(standing->advisories, 0);
    return worst != NULL && worst->risk == UW_RISK_MALICIOUS;
}

/* False for a package that a scan with a focus looks at only in passing. */
static inline bool uw_survey_reports(const UwSurvey *survey, const UwStanding *standing)
{
    return survey->focus == NULL || standing->in_focus || standing->is_namesake;
}

/* Whether the focus confines it to some versions. */
static inline bool uw_survey_confines(const UwSurvey *survey, const UwStanding *standing)
{
    return survey->focus != NULL && survey->focus->highest != NULL &&
           uw_survey_reports(survey, standing);
}

/* Whether the scan looks for routine upgrades of it. */
static inline bool uw_standing_leads(const UwStanding *standing)
{
    const UwDependency *dependency = standing->dependency;
    return dependency->direct && !dependency->follows && dependency->origin == UW_ORIGIN_REGISTRY;
}
