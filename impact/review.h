/* Turns what a settled flow found into sites and doubts. */
#pragma once

#include "impact/code.h"
#include "impact/flow.h"

typedef struct {
    const UwTerm *term; /* where */
    char *reason;
} UwDoubt;

typedef struct {
    UwFlow *flow;
    UwCode *code;
    GPtrArray *sites;    /* UwSite, without positions; borrowed */
    GPtrArray *doubts;   /* UwDoubt */
    GHashTable *placed;  /* a place and a rule's id to the site there */
    GHashTable *escaped; /* terms */
    GPtrArray *removed;  /* UwUse, of members that the target lacks, or that have a successor */
    GHashTable
        *foreseen; /* the members that a file names though the installed release lacks them */
    GHashTable *overridden; /* the names that the code's subclasses declare; NULL until needed */
    GHashTable *spelt;      /* the members and bare names that the code uses; likewise */
} UwReview;

UwReview *uw_review_new(UwFlow *flow, UwCode *code, GPtrArray *sites);
/* Reports a step's rule or doubt at a term. Gives the site, or NULL. */
UwSite *uw_review_step(UwReview *review, const UwTerm *term, UwEffect step, UwResolution resolved);
/* For a term, which may be NULL, whose further uses are unknown. */
void uw_review_escape(UwReview *review, const UwTerm *term);
/* For exports that the project's users may import: a module passed on whole is part of its API. */
void uw_review_publish(UwReview *review, const UwTerm *exports, GHashTable *seen);
void uw_review_flow(UwReview *review);
void uw_review_free(UwReview *review);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UwReview, uw_review_free)
/* `step`, for a term that may have UW_TERM_GUARDED: there nothing breaks, and no rule edits. */
UwEffect uw_review_guard(UwDiff *diff, const UwTerm *term, UwEffect step);
