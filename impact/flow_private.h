/* What flow.c (moving values) and flow_settle.c share. */
#pragma once

#include "impact/flow.h"

/* Every list may be NULL. */
typedef struct {
    GPtrArray *values, *locals;
    GPtrArray *users;  /* the terms whose operand this is */
    GPtrArray *offers; /* UwOffer: what is expected of it */
    GPtrArray *met;    /* UwOffer, of a whole: fields that are merged later must meet them too */
    /* How many of each have been passed on. Each pair of a value and a user meets once. */
    unsigned old_values, old_locals, old_users, old_offers;
    bool is_pending, is_unsure, is_seeded, has_overflowed;
    bool is_lost, was_lost; /* it holds something that the target lacks; that has been passed on */
} State;

static inline unsigned length(const GPtrArray *list)
{
    return list != NULL ? list->len : 0;
}
