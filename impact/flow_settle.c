/* What is known of each term once the values have moved. */
#include "impact/flow_private.h"

#include <string.h>

const GPtrArray *uw_flow_values(const UwTerm *term)
{
    return term != NULL && term->state != NULL ? ((const State *)term->state)->values : NULL;
}

const GPtrArray *uw_flow_locals(const UwTerm *term)
{
    return term != NULL && term->state != NULL ? ((const State *)term->state)->locals : NULL;
}

bool uw_flow_is_known(const UwTerm *term)
{
    const State *state = term != NULL ? term->state : NULL;
    return state != NULL && (state->values != NULL || state->locals != NULL || state->is_lost);
}

bool uw_flow_is_sure(const UwTerm *term)
{
    return term != NULL && (term->state == NULL || !((const State *)term->state)->is_unsure);
}

static bool starts_unsure(const UwTerm *term)
{
    const State *state = term->state;
    if (term->flags & UW_TERM_UNKNOWN || (state != NULL && state->has_overflowed))
        return true;
    if (term->kind == UW_TERM_FIELD && term->role == UW_ROLE_PARAMETER &&
        !(term->flags & UW_TERM_FOLLOWED) && (state == NULL || !state->is_seeded))
        return true;
    if (term->kind == UW_TERM_FIELD && term->role == UW_ROLE_INDEX)
        return uw_flow_values(term) != NULL || uw_flow_locals(term) != NULL;
    /* A field that was only asked for leaves the answer to the base. */
    if (term->kind == UW_TERM_FIELD && !(term->flags & UW_TERM_DECLARED) &&
        term->role != UW_ROLE_BASE && uw_term_find(term->of, UW_ROLE_BASE, NULL) != NULL)
        return false;
    return uw_flow_values(term) == NULL && uw_flow_locals(term) == NULL;
}

/* A declared type vouches for a value, and so does the value for a type that says nothing. */
static void unsettle(UwFlow *flow, UwTerm *term)
{
    if (term->flags & UW_TERM_TENTATIVE && !uw_flow_is_known(term))
        return; /* the name is someone else's */
    if (term->kind == UW_TERM_TYPED &&
        (uw_flow_is_sure(term->of) || uw_flow_is_sure(term->stored)) && !starts_unsure(term))
        return;
    static const State bare = {.is_unsure = true}; /* most terms need none of their own */
    State *state = term->state;
    if (state != NULL && state->is_unsure)
        return;
    g_queue_push_tail(&flow->pending, term);
    if (state != NULL)
        state->is_unsure = true;
    else
        term->state = (void *)&bare;
}

bool uw_flow_is_sole(const UwTerm *term)
{
    return uw_flow_is_sure(term) && length(uw_flow_values(term)) == 1 &&
           uw_flow_locals(term) == NULL;
}

/* A callback's parameters are only as sure as whatever it is handed to. */
static void unsettle_callbacks(UwFlow *flow)
{
    UW_EACH (const UwOffer, offer, flow->offers)
        UW_EACH (UwTerm, field, uw_flow_is_sole(offer->taker) ? NULL : offer->term->parts)
            if (field->role == UW_ROLE_PARAMETER)
                unsettle(flow, field);
}

void uw_flow_settle(UwFlow *flow)
{
    UW_EACH (const UwGraph, graph, flow->graphs)
        UW_EACH (UwTerm, term, graph->terms)
            if (starts_unsure(term))
                unsettle(flow, term);
    while (!g_queue_is_empty(&flow->pending)) {
        const UwTerm *term = g_queue_pop_head(&flow->pending);
        for (const GSList *target = term->targets; target != NULL; target = target->next)
            unsettle(flow, target->data);
        UW_EACH (UwTerm, user, ((const State *)term->state)->users)
            unsettle(flow, user);
        if (g_queue_is_empty(&flow->pending))
            unsettle_callbacks(flow);
    }
}

/* Adds the terms that can be had from one, but for its parameters unless `inputs`. */
static void add_inner(GPtrArray *terms, const UwTerm *term, bool inputs)
{
    bool is_piece = term->kind == UW_TERM_OBJECT && term == term->graph->exports;
    UW_EACH (UwTerm, local, is_piece ? NULL : uw_flow_locals(term))
        g_ptr_array_add(terms, local);
    UW_EACH (UwTerm, field, term->kind == UW_TERM_OBJECT ? term->parts : NULL)
        if (field->role != UW_ROLE_PARAMETER || inputs)
            g_ptr_array_add(terms, field);
}

void uw_flow_reach(const UwTerm *term, GHashTable *seen, GPtrArray *values)
{
    g_autoptr(GPtrArray) terms = g_ptr_array_new();
    g_ptr_array_add(terms, (void *)term);
    UW_EACH (UwTerm, next, terms) {
        if (!g_hash_table_add(seen, next))
            continue;
        UW_EACH (UwValue, value, uw_flow_values(next))
            g_ptr_array_add(values, value);
        add_inner(terms, next, false);
    }
}

/* Whether nothing but literals reaches the term, as is so of most. */
static bool is_plain(const UwTerm *term)
{
    const State *state = term->state;
    if (state != NULL && (state->values != NULL || state->offers != NULL || state->is_lost))
        return false;
    UW_EACH (const UwTerm, local, uw_flow_locals(term))
        if (local->kind != UW_TERM_LITERAL)
            return false;
    return term->kind != UW_TERM_OBJECT;
}

bool uw_flow_holds(const UwTerm *term, GHashTable *barren)
{
    if (is_plain(term))
        return false;
    g_autoptr(GPtrArray) terms = g_ptr_array_new();
    g_autoptr(GPtrArray) visited = g_ptr_array_new();
    g_ptr_array_add(terms, (void *)term);
    UW_EACH (UwTerm, next, terms) {
        const State *state = next->state;
        if (state != NULL && (state->values != NULL || state->offers != NULL || state->is_lost)) {
            UW_EACH (UwTerm, other, visited)
                g_hash_table_remove(barren, other);
            return true;
        }
        if (!is_plain(next) && g_hash_table_add(barren, next)) {
            g_ptr_array_add(visited, next);
            add_inner(terms, next, true);
        }
    }
    return false;
}
