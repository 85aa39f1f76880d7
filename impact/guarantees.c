#include "impact/guarantees.h"

#include <string.h>

static bool is_of_topic(const UwMember *member, const char *topic)
{
    if (!g_str_has_prefix(member->name, UW_GUARANTEE))
        return false;
    return topic != NULL ? strcmp(member->name + strlen(UW_GUARANTEE), topic) == 0
                         : !(member->flags & UW_MEMBER_OPTIONAL);
}

static void gather(UwDiff *diff, const UwView *view, const char *topic, bool is_shared,
                   GPtrArray *found)
{
    g_autofree char *name = topic != NULL ? g_strconcat(UW_GUARANTEE, topic, NULL) : NULL;
    const UwShape *shape = NULL;
    for (unsigned i = 0; (shape = uw_view_shape(view, i)) != NULL; i++) {
        unsigned count = 0;
        const UwMember *members = uw_shape_members(shape, UW_ROLE_TYPE, name, &count);
        for (unsigned j = 0; j < count; j++) {
            if (!is_of_topic(&members[j], topic))
                continue;
            if (*members[j].note != '\0')
                g_ptr_array_add(found, (void *)&members[j]);
            if (!is_shared && members[j].shape->kind == UW_SHAPE_OBJECT)
                gather(diff, uw_view_of(diff->viewer, members[j].shape), topic, true, found);
        }
        if (*shape->name != '\0' && !is_shared)
            return;
    }
}

static bool has_subject(const UwDiff *diff, const UwValue *value, const char *subject)
{
    const UwMember *owners = uw_surface_module(diff->new, UW_MODULE_OWNERS);
    unsigned count = 0;
    if (owners != NULL)
        uw_shape_members(owners->shape, UW_ROLE_VALUE, subject, &count);
    return *subject == '\0' || count > 0 ||
           uw_view_find(value->new, UW_ROLE_VALUE, subject).view != NULL;
}

const UwRule *uw_guarantee_lost(UwDiff *diff, const UwValue *value, const char *topic)
{
    g_autoptr(GPtrArray) old = g_ptr_array_new();
    gather(diff, value->old, topic, false, old);
    const UwShape *target = uw_view_shape(value->new, 0);
    if (old->len == 0 || target == NULL || target->kind != UW_SHAPE_OBJECT)
        return NULL;
    g_autoptr(GPtrArray) new = g_ptr_array_new();
    gather(diff, value->new, topic, false, new);
    g_autoptr(GHashTable) kept = g_hash_table_new(g_str_hash, g_str_equal);
    UW_EACH (const UwMember, member, new)
        g_hash_table_add(kept, (void *)member->note);
    UW_EACH (const UwMember, member, old)
        if (!g_hash_table_contains(kept, member->note) &&
            has_subject(diff, value, member->spelling))
            return uw_diff_rule(diff, UW_RULE_LOST_GUARANTEE,
                                value->is_module ? diff->package : value->label, member->note);
    return NULL;
}

/* NULL if the shape has none. */
static const UwShape *words_of(const UwShape *shape)
{
    unsigned count = 0;
    const UwMember *words = uw_shape_members(shape, UW_ROLE_TYPE, UW_WORDS, &count);
    return count > 0 ? words->shape : NULL;
}

static const UwShape *all_words(const UwSurface *surface)
{
    const UwMember *owners = uw_surface_module(surface, UW_MODULE_OWNERS);
    return owners != NULL ? words_of(owners->shape) : NULL;
}

static const UwShape *read_words(const GArray *signatures)
{
    return signatures->len == 1 ? words_of(g_array_index(signatures, UwSignature, 0).member->shape)
                                : NULL;
}

static bool has_word(const UwShape *words, const char *word)
{
    unsigned count = 0;
    uw_shape_members(words, UW_ROLE_VALUE, word, &count);
    return count > 0;
}

/* An operator may be spelt anywhere. */
static bool spells(const UwSurface *surface, const char *name)
{
    g_autofree char *word = g_strndup(name, strcspn(name, "?!="));
    const UwShape *words = all_words(surface);
    return words == NULL || !g_ascii_isalpha(*word) || has_word(words, word);
}

bool uw_guarantee_had_word(const UwDiff *diff, const char *name)
{
    return spells(diff->old, name);
}

bool uw_guarantee_lost_word(const UwDiff *diff, const char *name)
{
    return spells(diff->old, name) && !spells(diff->new, name);
}

typedef struct {
    UwReview *review;
    const UwValue *callee;
    const UwShape *old, *new;
} Words;

static const UwRule *lose_word(Words words, const char *word)
{
    UwDiff *diff = words.review->flow->diff;
    if (!has_word(words.old, word) || has_word(words.new, word))
        return NULL;
    return uw_diff_rule(diff, UW_RULE_LOST_GUARANTEE, words.callee->label,
                        uw_diff_say(diff, "it knows the word `%s`", word));
}

static void check_argument(Words words, const UwTerm *argument)
{
    UW_EACH (const UwTerm, literal, uw_flow_locals(argument)) {
        if (literal->kind != UW_TERM_LITERAL || strcmp(literal->name, UW_LITERAL_WORDS) != 0)
            continue;
        g_auto(GStrv) spelt = g_strsplit(literal->detail, " ", 0);
        for (GStrv word = spelt; *word != NULL; word++)
            uw_review_step(words.review, argument, (UwEffect){.rule = lose_word(words, *word)},
                           UW_RESOLVED_TYPE);
    }
}

/* Options that the code does not spell may be any that the function read. */
static void check_unknown(Words words, const UwTerm *options)
{
    const UwRule *rule = NULL;
    for (unsigned i = 0; rule == NULL && i < words.old->count; i++)
        rule = lose_word(words, words.old->members[i].name);
    if (rule != NULL)
        uw_review_step(words.review, options, (UwEffect){.doubt = rule->message}, UW_RESOLVED_TYPE);
}

void uw_guarantee_check_words(UwReview *review, const UwUse *use, const UwOverloads *chosen)
{
    UwDiff *diff = review->flow->diff;
    const UwTerm *call = use->term;
    const Words all = {review, use->value, all_words(diff->old), all_words(diff->new)};
    if (all.old == NULL || all.new == NULL || call->keywords == NULL)
        return;
    const Words own = {review, use->value, read_words(chosen->old) ?: all.old,
                       read_words(chosen->new) ?: all.new};
    const UwValue *keywords = uw_diff_keywords(diff, chosen);
    unsigned count = call->parts != NULL ? call->parts->len : 0;
    bool ends_in_options = own.old != all.old && call->keywords->parts == NULL &&
                           count == g_array_index(chosen->old, UwSignature, 0).most;
    for (unsigned i = 0; i < count; i++) {
        bool is_options = ends_in_options && i + 1 == count;
        check_argument(is_options ? own : all, call->parts->pdata[i]);
        if (is_options && !uw_flow_is_sure(call->parts->pdata[i]))
            check_unknown(own, call->parts->pdata[i]);
    }
    UW_EACH (const UwTerm, key, call->keywords->parts) {
        check_argument(all, key);
        if (key->role == UW_ROLE_BASE && own.old != all.old)
            check_unknown(own, call);
        /* A keyword that either release declares is judged as such. */
        if (key->role == UW_ROLE_VALUE &&
            (keywords == NULL || (uw_view_find(keywords->new, UW_ROLE_INDEX, NULL).view != NULL &&
                                  !uw_view_find(keywords->old, UW_ROLE_VALUE, key->name).view &&
                                  !uw_view_find(keywords->new, UW_ROLE_VALUE, key->name).view)))
            uw_review_step(review, key, (UwEffect){.rule = lose_word(own, key->name)},
                           UW_RESOLVED_TYPE);
    }
}
