/* One check's runs on both sides, and what differs between them. Private to verify. */
#pragma once

#include "verify/plan.h"

typedef struct {
    UwOutput *output;
    UwReport *report;
    char *outage; /* the service that did not come up, and why the check did not run; or NULL */
} UwRun;

/* A list that owns its UwRun. */
GPtrArray *uw_runs_new(void);
/* It exited with 0, in time, with no failed test, no compiler error and no runner that stopped
 * halfway. */
bool uw_run_passes(const UwRun *run);

/* All borrowed. The second runs are NULL unless something newly failed in the first. */
typedef struct {
    const UwCheck *check;
    const UwRun *before, *after;
    const UwRun *before_again, *after_again;
} UwTrial;

/* The first run that a service kept from starting, or NULL. Nothing is compared then. */
const UwRun *uw_trial_outage(const UwTrial *trial);
/* Whether the first runs call for second ones. */
bool uw_trial_newly_fails(const UwTrial *trial);

/* The lists of UwTestResult and of UwCompilerError borrow from the runs. */
typedef struct {
    GPtrArray *broke;   /* failing always after and never before */
    GPtrArray *flaky;   /* the other new failures */
    GPtrArray *failing; /* on both sides */
    GPtrArray *fixed;
    GPtrArray *vanished;
    GPtrArray *skipped; /* newly */
    GPtrArray *errors;  /* the compiler's new ones */
    bool check_broke, check_flaky;
} UwComparison;

/* Whether the change edited the file of a test, whose tests then may not pair off. */
typedef bool (*UwEditedFunc)(const char *file, const void *data);

UwComparison *uw_compare(const UwTrial *trial, UwEditedFunc is_edited, const void *data);
void uw_comparison_free(UwComparison *comparison);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UwComparison, uw_comparison_free)

/* "FILE: NAME". The caller owns it. */
char *uw_test_label(const UwTestResult *test);
/* The labels of a list of UwTestResult. The caller owns it. */
GPtrArray *uw_test_labels(const GPtrArray *tests);
