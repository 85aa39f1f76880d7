/* Follows values through the repository's graphs until nothing more arrives anywhere. It knows
 * neither order nor callers apart, so it finds all that a term may be, and then what it must be. */
#pragma once

#include "impact/diff.h"

/* A package's value at a member or a call. */
typedef struct {
    UwTerm *term;
    const UwValue *value;
    const UwTerm *operand; /* the term's own, or what an object of the repository inherits from */
} UwUse;

/* A term, or a literal or object that reaches it, where the package expects a value. */
typedef struct {
    UwTerm *term;
    const UwValue *value;
    const UwTerm *taker; /* the callee or owner, where it is written in that very place; or NULL */
    bool is_subclass;    /* it inherits from the value, or implements it */
    bool is_declared;    /* the code says that it has this type, and its uses are checked as such */
    bool is_part;        /* it is spread into what is expected */
} UwOffer;

typedef struct {
    const UwLanguageOps *language;
    UwDiff *diff;        /* set before the first value is given */
    GPtrArray *graphs;   /* UwGraph, owned */
    GPtrArray *uses;     /* UwUse */
    GPtrArray *expected; /* UwOffer, of terms */
    GPtrArray *offers;   /* UwOffer, of literals and objects */

    GPtrArray *states;
    GQueue pending;
    GQueue guesses; /* UwUse, owned: members by name, which wait for their rivals */
    GHashTable *seen;
} UwFlow;

UwFlow *uw_flow_new(const UwLanguageOps *language);
void uw_flow_free(UwFlow *flow);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UwFlow, uw_flow_free)

/* Takes ownership of a closed graph. */
void uw_flow_add_graph(UwFlow *flow, UwGraph *graph);
/* A new object, kept by `graph`, that stands for all the pieces that are merged into it. */
UwTerm *uw_flow_add_whole(UwFlow *flow, UwGraph *graph, UwTerm whole);
/* Call it before the piece's graph is added. Pieces within pieces are merged by their names. */
void uw_flow_merge(UwFlow *flow, UwTerm *whole, UwTerm *piece);
bool uw_flow_is_whole(const UwTerm *object);
void uw_flow_give(UwFlow *flow, UwTerm *term, const UwValue *value);
void uw_flow_connect(UwFlow *flow, UwTerm *from, UwTerm *to);
void uw_flow_run(UwFlow *flow);
/* Works out which terms are sure. Call it once, after the last run. */
void uw_flow_settle(UwFlow *flow);

/* The package's values at a term, as UwValue, and the repository's, as UwTerm. May be NULL. */
const GPtrArray *uw_flow_values(const UwTerm *term);
const GPtrArray *uw_flow_locals(const UwTerm *term);
/* Whether it has any of either, or something that the target lacks. */
bool uw_flow_is_known(const UwTerm *term);
/* Whether the term can be nothing but those. */
bool uw_flow_is_sure(const UwTerm *term);
/* Whether a term, which may be NULL, can be nothing but one value of the package's. */
bool uw_flow_is_sole(const UwTerm *term);
/* Adds the package's values that can be had from a term, but for the terms in `seen`. */
void uw_flow_reach(const UwTerm *term, GHashTable *seen, GPtrArray *values);
/* Whether a term gives or expects any, or one that is gone. `barren` gathers the terms that do not,
 * until a run. */
bool uw_flow_holds(const UwTerm *term, GHashTable *barren);
