#include "impact/flow_private.h"

#include <string.h>

/* For each term. More than that escape, which keeps the work linear. */
#define VALUE_LIMIT 24
#define LOCAL_LIMIT 48

static State *state_of(UwFlow *flow, UwTerm *term)
{
    if (term->state == NULL)
        g_ptr_array_add(flow->states, term->state = g_new0(State, 1));
    return term->state;
}

static void wake(UwFlow *flow, UwTerm *term)
{
    State *state = term->state;
    if (!state->is_pending)
        g_queue_push_tail(&flow->pending, term);
    state->is_pending = true;
}

static void append(UwFlow *flow, UwTerm *term, GPtrArray **list, const void *item)
{
    *list = *list != NULL ? *list : g_ptr_array_sized_new(1);
    g_ptr_array_add(*list, (void *)item);
    wake(flow, term);
}

static void lose(UwFlow *flow, UwTerm *term)
{
    State *state = state_of(flow, term);
    if (!state->is_lost)
        wake(flow, term);
    state->is_lost = true;
}

/* False if the list is full. */
static bool admit(UwFlow *flow, UwTerm *term, GPtrArray **list, const void *item, unsigned limit)
{
    if (*list != NULL && g_ptr_array_find(*list, item, NULL))
        return true;
    if (length(*list) < limit) {
        append(flow, term, list, item);
        return true;
    }
    ((State *)term->state)->has_overflowed = true;
    return false;
}

static bool is_new(UwFlow *flow, const void *a, const void *b, const void *c)
{
    const void *key[] = {a, b, c};
    return g_hash_table_add(flow->seen, g_bytes_new(key, sizeof key));
}

void uw_flow_give(UwFlow *flow, UwTerm *term, const UwValue *value)
{
    if (value == NULL || admit(flow, term, &state_of(flow, term)->values, value, VALUE_LIMIT))
        return;
    UwTerm *spill = uw_graph_add(term->graph, (UwTerm){UW_TERM_JOIN, .span = term->span});
    uw_flow_give(flow, spill, value);
    uw_graph_escape(spill);
}

static void give_local(UwFlow *flow, UwTerm *term, UwTerm *local)
{
    unsigned limit = local->kind == UW_TERM_LITERAL ? LOCAL_LIMIT / 4 : LOCAL_LIMIT;
    if (!admit(flow, term, &state_of(flow, term)->locals, local, limit) &&
        local->kind != UW_TERM_LITERAL && is_new(flow, local, NULL, NULL))
        uw_graph_escape(local);
}

static void pass_on(UwFlow *flow, const State *from, UwTerm *to, unsigned values, unsigned locals)
{
    for (unsigned i = values; i < length(from->values); i++)
        uw_flow_give(flow, to, from->values->pdata[i]);
    for (unsigned i = locals; i < length(from->locals); i++)
        give_local(flow, to, from->locals->pdata[i]);
    if (from->is_lost)
        lose(flow, to);
}

void uw_flow_connect(UwFlow *flow, UwTerm *from, UwTerm *to)
{
    uw_term_flow(from, to);
    if (from != NULL && from->state != NULL)
        pass_on(flow, from->state, to, 0, 0);
}

static void add_user(UwFlow *flow, UwTerm *operand, UwTerm *user)
{
    append(flow, operand, &state_of(flow, operand)->users, user);
}

static UwOffer *add_offer(UwFlow *flow, GPtrArray *list, UwOffer offer)
{
    if (offer.term == NULL || offer.value == NULL || !is_new(flow, offer.term, offer.value, list))
        return NULL;
    g_ptr_array_add(list, g_memdup2(&offer, sizeof offer));
    return list->pdata[list->len - 1];
}

static void expect(UwFlow *flow, UwOffer offer)
{
    if (offer.term == NULL || length(state_of(flow, offer.term)->offers) >= VALUE_LIMIT * 4)
        return;
    const UwOffer *added = add_offer(flow, flow->expected, offer);
    if (added != NULL)
        append(flow, offer.term, &state_of(flow, offer.term)->offers, added);
}

static void meet_function(UwFlow *flow, const UwOffer *offer)
{
    g_auto(UwOverloads) chosen = {0};
    UwEffect result = uw_diff_call(flow->diff, offer->value, NULL, &chosen);
    expect(flow, (UwOffer){uw_term_find(offer->term, UW_ROLE_RESULT, NULL), result.value});
    UwTerm *receiver = uw_term_find(offer->term, UW_ROLE_RECEIVER, NULL);
    if (receiver != NULL)
        uw_flow_give(flow, receiver, uw_diff_receiver(flow->diff, &chosen));
    /* A package that does not say what it passes may pass anything of its own. */
    bool is_unseen = result.is_absent && !result.leaks;
    UwValue unseen = *offer->value;
    unseen.old = uw_view_unseen(unseen.old);
    UwTerm *parameter = NULL;
    for (unsigned i = 0; (parameter = uw_term_parameter(offer->term, i, false)) != NULL; i++) {
        uw_flow_give(flow, parameter,
                     is_unseen ? uw_diff_value(flow->diff, unseen)
                               : uw_diff_parameter(flow->diff, &chosen, i).value);
        state_of(flow, parameter)->is_seeded |= offer->taker != NULL;
    }
}

static void meet_field(UwFlow *flow, const UwOffer *offer, UwTerm *field)
{
    UwOffer met = {field, .taker = offer->taker, .is_part = field->role == UW_ROLE_BASE};
    if (field->role == UW_ROLE_VALUE)
        met.value = uw_diff_key(flow->diff, offer->value, field->name).value;
    else if (field->role == UW_ROLE_ELEMENT)
        met.value = uw_diff_member(flow->diff, offer->value, UW_ROLE_ELEMENT, NULL).value;
    else
        met.value = field->role == UW_ROLE_BASE && !offer->is_subclass ? offer->value : NULL;
    expect(flow, met);
}

/* A literal or an object arrives where the package expects something. */
static void meet(UwFlow *flow, const UwOffer *expected, UwTerm *local)
{
    if (local->flags & UW_TERM_NOMINAL)
        return;
    if (flow->diff->ecosystem->language->has_classes && local->flags & UW_TERM_SUBCLASS &&
        (!expected->is_subclass || expected->term != local))
        return; /* it is judged where it is declared */
    UwOffer met = *expected;
    met.term = local;
    if (expected->term->stored != local && expected->term != local)
        met.taker = NULL;
    const UwOffer *offer = add_offer(flow, flow->offers, met);
    if (offer == NULL)
        return;
    if (uw_term_find(local, UW_ROLE_RESULT, NULL) != NULL) {
        meet_function(flow, offer);
        return;
    }
    if (uw_flow_is_whole(local))
        g_ptr_array_add(((State *)local->state)->met, (void *)offer);
    UW_EACH (UwTerm, field, local->parts)
        meet_field(flow, offer, field);
}

UwTerm *uw_flow_add_whole(UwFlow *flow, UwGraph *graph, UwTerm whole)
{
    whole.kind = UW_TERM_OBJECT;
    UwTerm *added = uw_graph_add(graph, whole);
    state_of(flow, added)->met = g_ptr_array_new();
    give_local(flow, added, added);
    return added;
}

bool uw_flow_is_whole(const UwTerm *object)
{
    return object->state != NULL && ((const State *)object->state)->met != NULL;
}

void uw_flow_merge(UwFlow *flow, UwTerm *whole, UwTerm *piece)
{
    piece->variable = whole;
    whole->flags |= piece->flags & (UW_TERM_OPEN | UW_TERM_UNKNOWN);
    UW_EACH (UwTerm, field, piece->parts) {
        if (field->role == UW_ROLE_QUALIFIER)
            continue; /* what a scope includes */
        UwTerm *joint = uw_term_field(whole, field->role, field->name);
        if (!(joint->flags & UW_TERM_DECLARED)) {
            joint->graph = field->graph;
            joint->span = field->span;
        }
        joint->flags |= field->flags & ~UW_TERM_UNKNOWN;
        uw_flow_connect(flow, field, joint);
        uw_flow_connect(flow, joint, field);
        UwTerm *inner = field->stored;
        inner = inner != NULL && inner->kind == UW_TERM_TYPED ? inner->stored : inner;
        if (field->role == UW_ROLE_KEYWORDS) {
            joint->stored = field->stored;
        } else if (inner != NULL && inner->flags & UW_TERM_PIECE) {
            /* One piece may stand under several names, as a value and as a type. */
            if (joint->stored == NULL)
                joint->stored =
                    inner->variable != NULL
                        ? inner->variable
                        : uw_flow_add_whole(flow, field->graph,
                                            (UwTerm){.name = whole->name, .span = inner->span});
            if (inner->variable == NULL)
                uw_flow_merge(flow, joint->stored, inner);
        }
        UW_EACH (const UwOffer, offer, ((const State *)whole->state)->met)
            meet_field(flow, offer, joint);
    }
}

/* A builder's method that is gone gave the builder, so the calls after it are still judged. */
static void continue_chain(UwFlow *flow, const UwTerm *member, const UwValue *owner)
{
    UwFound method = uw_view_find(owner->old, member->role, member->name);
    const UwView *signature =
        method.spelling != NULL ? uw_view_find(method.view, UW_ROLE_CALL, NULL).view : NULL;
    if (signature == NULL || uw_view_find(signature, UW_ROLE_RESULT, NULL).view != owner->old)
        return;
    UW_EACH (UwTerm, call, ((const State *)member->state)->users)
        if (call->kind == UW_TERM_CALL)
            uw_flow_give(flow, call, owner);
}

static void use_value(UwFlow *flow, UwTerm *term, const UwValue *value, const UwTerm *operand)
{
    if (term->kind == UW_TERM_TYPED) {
        UwValue typed = {value->old, value->new, value->label, UW_RESOLVED_TYPE};
        value = uw_diff_value(flow->diff, typed);
        uw_flow_give(flow, term, value);
        expect(flow, (UwOffer){term->stored, value, NULL, term->flags & UW_TERM_SUBCLASS, true});
        return;
    }
    for (const UwTerm *rival = term->rival; rival != NULL; rival = rival->rival)
        if (uw_flow_locals(rival) != NULL)
            return; /* the repository's own hides it */
    g_ptr_array_add(flow->uses, g_memdup2(&(UwUse){term, value, operand}, sizeof(UwUse)));
    if (term->kind == UW_TERM_MEMBER) {
        UwEffect step = uw_diff_member(flow->diff, value, term->role, term->name);
        if (term->flags & UW_TERM_STORES)
            expect(flow, (UwOffer){term->stored, step.value, term->of});
        else if (step.value == NULL && step.rule != NULL)
            lose(flow, term);
        else
            uw_flow_give(flow, term, step.value);
        if (step.value == NULL && step.rule != NULL && term->state != NULL && term->name != NULL)
            continue_chain(flow, term, value);
        return;
    }
    g_auto(UwOverloads) chosen = {0};
    const UwEffect effect = uw_diff_call(flow->diff, value, term, &chosen);
    const UwValue *result = effect.value;
    /* A subclass that leaves the constructor to its parent still makes its own instance. */
    if (operand == term->of || uw_term_find(operand->of, UW_ROLE_INSTANCE, NULL) == NULL)
        uw_flow_give(flow, term, result);
    for (unsigned i = 0; i < length(term->parts); i++)
        expect(flow, (UwOffer){term->parts->pdata[i],
                               uw_diff_parameter(flow->diff, &chosen, i).value, term->of});
    bool takes_none = effect.rule != NULL && effect.rule->kind == UW_RULE_REMOVED_PARAMETER &&
                      flow->language->matches_names;
    if (term->keywords != NULL && !takes_none)
        expect(flow, (UwOffer){term->keywords, uw_diff_keywords(flow->diff, &chosen), term->of});
}

/* Each of these returns whether the object answers the use itself. */

static bool call_local(UwFlow *flow, UwTerm *call, UwTerm *function)
{
    UwTerm *instance = uw_term_find(function, UW_ROLE_INSTANCE, NULL);
    UwTerm *result = uw_term_find(function, UW_ROLE_RESULT, NULL);
    if (instance != NULL || result != NULL)
        uw_flow_connect(flow, instance != NULL ? instance : result, call);
    for (unsigned i = 0; result != NULL && i < length(call->parts); i++) {
        UwTerm *parameter = uw_term_parameter(function, i, false);
        if (parameter != NULL)
            uw_flow_connect(flow, call->parts->pdata[i], parameter);
        else
            uw_graph_escape(call->parts->pdata[i]);
    }
    UW_EACH (UwTerm, argument, result != NULL && call->keywords ? call->keywords->parts : NULL) {
        const UwTerm *named = argument->role == UW_ROLE_VALUE
                                  ? uw_term_find(function, UW_ROLE_KEYWORDS, argument->name)
                                  : NULL;
        if (named != NULL && named->stored != NULL)
            uw_flow_connect(flow, argument, named->stored);
        else
            uw_graph_escape(argument);
    }
    return result != NULL;
}

/* A computed name may be any, but what is stored under one is kept apart from the named fields. */
static bool index_local(UwFlow *flow, UwTerm *member, UwTerm *object)
{
    UwTerm *elements = uw_term_find(object, UW_ROLE_ELEMENT, NULL);
    UwTerm *slot = elements != NULL ? elements : uw_term_field(object, UW_ROLE_INDEX, NULL);
    if (member->flags & UW_TERM_STORES) {
        uw_flow_connect(flow, member->stored, slot);
        return true;
    }
    uw_flow_connect(flow, slot, member);
    if (elements == NULL) {
        member->flags |= UW_TERM_UNKNOWN;
        object->flags |= UW_TERM_OPEN;
    }
    return false;
}

static bool read_local(UwFlow *flow, UwTerm *member, UwTerm *object)
{
    if (member->role == UW_ROLE_AWAITED) {
        give_local(flow, member, object);
        return true;
    }
    if (member->role == UW_ROLE_INDEX)
        return index_local(flow, member, object);
    if (member->role == UW_ROLE_ELEMENT && uw_term_find(object, UW_ROLE_ELEMENT, NULL) == NULL) {
        member->flags |= UW_TERM_UNKNOWN;
        return false;
    }
    UwTerm *field = uw_term_field(object, member->role, member->name);
    if (member->flags & UW_TERM_STORES) {
        if (!(field->flags & (UW_TERM_DECLARED | UW_TERM_STORES)) && member->graph == field->graph)
            field->span = member->span;
        field->flags |= UW_TERM_STORES;
        uw_flow_connect(flow, member->stored, field);
    } else {
        uw_flow_connect(flow, field, member);
        if (member->role == UW_ROLE_VALUE && !(field->flags & UW_TERM_DECLARED))
            uw_flow_connect(flow, uw_term_field(object, UW_ROLE_INDEX, NULL), member);
    }
    return field->flags & UW_TERM_DECLARED;
}

static void use_local(UwFlow *flow, UwTerm *term, UwTerm *local)
{
    if (local->kind != UW_TERM_OBJECT)
        return;
    if (term->kind == UW_TERM_TYPED) {
        give_local(flow, term, local);
        /* With no compiler to tell, an override may be of a distant ancestor's member. */
        UwTerm *base = term->flags & UW_TERM_SUBCLASS && flow->language->matches_names
                           ? uw_term_find(local, UW_ROLE_BASE, NULL)
                           : NULL;
        if (base != NULL && is_new(flow, base, term, NULL))
            add_user(flow, base, term);
        return;
    }
    bool answers =
        term->kind == UW_TERM_CALL ? call_local(flow, term, local) : read_local(flow, term, local);
    UwTerm *base = answers ? NULL : uw_term_find(local, UW_ROLE_BASE, NULL);
    if (base != NULL && is_new(flow, base, term, NULL))
        add_user(flow, base, term);
    else if (base == NULL && !answers && term->kind == UW_TERM_CALL)
        term->flags |= UW_TERM_UNKNOWN;
}

static void use_or_defer(UwFlow *flow, UwUse use)
{
    if (use.term->kind == UW_TERM_MEMBER && use.term->flags & UW_TERM_BY_NAME)
        g_queue_push_tail(&flow->guesses, g_memdup2(&use, sizeof use));
    else
        use_value(flow, use.term, use.value, use.operand);
}

static void process(UwFlow *flow, UwTerm *term)
{
    State *state = term->state;
    const State was = *state;
    const unsigned values = length(state->values), locals = length(state->locals);
    const unsigned users = length(state->users), offers = length(state->offers);
    state->old_values = values;
    state->old_locals = locals;
    state->old_users = users;
    state->old_offers = offers;
    state->is_pending = false;
    state->was_lost = state->is_lost;
    bool has_more =
        values > was.old_values || locals > was.old_locals || was.is_lost != was.was_lost;
    for (const GSList *target = term->targets; has_more && target != NULL; target = target->next)
        pass_on(flow, state, target->data, was.old_values, was.old_locals);
    for (unsigned i = has_more ? 0 : was.old_users; i < users; i++) {
        for (unsigned j = i < was.old_users ? was.old_values : 0; j < values; j++)
            use_or_defer(flow, (UwUse){state->users->pdata[i], state->values->pdata[j], term});
        for (unsigned j = i < was.old_users ? was.old_locals : 0; j < locals; j++)
            use_local(flow, state->users->pdata[i], state->locals->pdata[j]);
    }
    for (unsigned i = 0; i < offers; i++)
        for (unsigned j = i < was.old_offers ? was.old_locals : 0; j < locals; j++)
            meet(flow, state->offers->pdata[i], state->locals->pdata[j]);
}

void uw_flow_run(UwFlow *flow)
{
    for (;;) {
        while (!g_queue_is_empty(&flow->pending))
            process(flow, g_queue_pop_head(&flow->pending));
        g_autofree UwUse *guess = g_queue_pop_head(&flow->guesses);
        if (guess == NULL)
            return;
        if (!uw_flow_is_known(guess->term->rival))
            use_value(flow, guess->term, guess->value, guess->operand);
    }
}

static bool has_operand(const UwTerm *term)
{
    return term->kind == UW_TERM_MEMBER || term->kind == UW_TERM_CALL ||
           term->kind == UW_TERM_TYPED;
}

void uw_flow_add_graph(UwFlow *flow, UwGraph *graph)
{
    g_ptr_array_add(flow->graphs, graph);
    UW_EACH (UwTerm, term, graph->terms) {
        if (term->kind == UW_TERM_LITERAL || term->kind == UW_TERM_OBJECT)
            give_local(flow, term,
                       term->variable != NULL && uw_flow_is_whole(term->variable) ? term->variable
                                                                                  : term);
        if (has_operand(term) && term->of != NULL)
            add_user(flow, term->of, term);
        if (term->kind == UW_TERM_TYPED && term->stored != NULL)
            uw_term_flow(term->stored, term);
    }
}

static void free_state(void *data)
{
    State *state = data;
    g_clear_pointer(&state->values, g_ptr_array_unref);
    g_clear_pointer(&state->locals, g_ptr_array_unref);
    g_clear_pointer(&state->users, g_ptr_array_unref);
    g_clear_pointer(&state->offers, g_ptr_array_unref);
    g_clear_pointer(&state->met, g_ptr_array_unref);
    g_free(state);
}

UwFlow *uw_flow_new(const UwLanguageOps *language)
{
    UwFlow *flow = g_new(UwFlow, 1);
    *flow = (UwFlow){
        .language = language,
        .graphs = g_ptr_array_new_with_free_func((GDestroyNotify)uw_graph_free),
        .uses = g_ptr_array_new_with_free_func(g_free),
        .expected = g_ptr_array_new_with_free_func(g_free),
        .offers = g_ptr_array_new_with_free_func(g_free),
        .states = g_ptr_array_new_with_free_func(free_state),
        .seen =
            g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL),
    };
    return flow;
}

void uw_flow_free(UwFlow *flow)
{
    if (flow == NULL)
        return;
    GPtrArray *lists[] = {flow->graphs, flow->uses, flow->expected, flow->offers, flow->states};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        g_ptr_array_unref(lists[i]);
    g_queue_clear(&flow->pending);
    g_queue_clear_full(&flow->guesses, g_free);
    g_hash_table_unref(flow->seen);
    g_free(flow);
}
