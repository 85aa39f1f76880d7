#include "impact/noted.h"

#include "impact/code.h"
#include "notice/notes.h"

#include <string.h>

#define ABBREVIATION_LETTERS 3

typedef struct {
    UwReview *review;
    UwDiff *diff;
    GHashTable *by_word; /* a key, or else a name's last part, to its UwMention list */
    GHashTable *callees; /* UwValue to the UwMention list about it */
    GHashTable *taken;   /* "FILE:OFFSET" of each site */
} Noted;

static const char *last_part(const char *name)
{
    return strrchr(name, '.') != NULL ? strrchr(name, '.') + 1 : name;
}

static char *last_word(const char *start, const char *end)
{
    while (end > start && !uw_code_is_letter(end[-1]))
        end--;
    const char *word = end;
    while (word > start && uw_code_is_letter(word[-1]))
        word--;
    return g_strndup(word, (size_t)(end - word));
}

/* "Client" of "a.Client.get" and of "Client.prototype.get"; empty for "get". */
static char *qualifier_of(const char *name)
{
    const char *prototype = strstr(name, ".prototype.");
    return last_word(name, prototype != NULL ? prototype : last_part(name));
}

/* Notes write `res.send` for a method of Response. */
static bool stands_for(const char *qualifier, const char *label)
{
    g_autofree char *word = last_word(label, label + strlen(label));
    size_t length = strlen(qualifier);
    bool may_abbreviate = g_ascii_islower(*qualifier) && length >= ABBREVIATION_LETTERS;
    return *word != '\0' && g_ascii_strncasecmp(qualifier, word, length + !may_abbreviate) == 0;
}

/* A word such as `get` or `type` could be anything's. */
static bool is_distinctive(const char *word)
{
    for (const char *c = word + (*word != '\0'); *c != '\0'; c++)
        if (*c == '_' || g_ascii_isupper(*c))
            return true;
    return false;
}

static bool is_about(const Noted *noted, const UwMention *mention, const UwValue *owner)
{
    g_autofree char *qualifier = qualifier_of(mention->name);
    if (*qualifier == '\0')
        return owner->is_module || is_distinctive(mention->name);
    if (stands_for(qualifier, owner->label) ||
        (owner->is_module && stands_for(qualifier, noted->diff->import_name)))
        return true;
    const UwShape *shape = NULL;
    for (unsigned i = 0; !owner->is_module && (shape = uw_view_shape(owner->old, i)) != NULL; i++)
        if (stands_for(qualifier, shape->name))
            return true;
    return false;
}

static bool is_removal(const UwMention *mention)
{
    return mention->kind == UW_MENTION_REMOVED || mention->kind == UW_MENTION_NO_SUCCESSOR;
}

/* The sites of a changed default are the calls that leave the key out. */
static bool is_of_key(const UwMention *mention)
{
    return mention->key != NULL && mention->kind != UW_MENTION_DEFAULT;
}

static void add_to(GHashTable *table, const void *key, const UwMention *mention)
{
    GPtrArray *list = g_hash_table_lookup(table, key);
    if (list == NULL)
        g_hash_table_insert(table, (void *)key, list = g_ptr_array_new());
    if (list->len == 0 || list->pdata[list->len - 1] != mention)
        g_ptr_array_add(list, (void *)mention);
}

static char *place_key(const char *file, UwSpan span)
{
    return g_strdup_printf("%s:%zu", file, span.start);
}

static bool is_taken(const Noted *noted, const UwTerm *term)
{
    g_autofree char *key = term != NULL ? place_key(term->graph->path, term->span) : NULL;
    return key != NULL && g_hash_table_contains(noted->taken, key);
}

static void add_site(Noted *noted, const UwTerm *term, const char *symbol, const UwMention *mention,
                     UwResolution resolved)
{
    if (resolved == UW_RESOLVED_NAME || term->span.end == 0 ||
        !g_hash_table_add(noted->taken, place_key(term->graph->path, term->span)))
        return;
    g_autoptr(UwRule) rule = uw_rule_new(
        UW_RULE_NOTED, symbol, mention->version != NULL ? mention->version : noted->diff->to, NULL);
    rule->quote = uw_quote_copy(&mention->quote);
    uw_review_step(noted->review, term, (UwEffect){.rule = rule}, resolved);
}

static void explain_site(const Noted *noted, UwSite *site)
{
    g_autofree char *word = last_word(site->symbol, site->symbol + strlen(site->symbol));
    g_autofree char *owner = g_strndup(site->symbol, strlen(site->symbol) - strlen(word));
    bool is_key = strcmp(site->rule, "removed-option") == 0;
    bool is_gone = g_str_has_prefix(site->rule, "removed-") && !strstr(site->rule, "parameter");
    UW_EACH (const UwMention, mention, g_hash_table_lookup(noted->by_word, word)) {
        g_autofree char *qualifier =
            is_of_key(mention) ? g_strdup(last_part(mention->name)) : qualifier_of(mention->name);
        bool fits = *qualifier == '\0' ? *owner == '\0' || is_key || is_distinctive(word)
                    : *owner == '\0'   ? stands_for(qualifier, noted->diff->import_name)
                                       : stands_for(qualifier, owner);
        if (!fits || (is_of_key(mention) && !is_key) || is_gone != is_removal(mention))
            continue;
        if (site->quote.text == NULL || mention->kind == UW_MENTION_NO_SUCCESSOR) {
            uw_quote_clear(&site->quote);
            site->quote = uw_quote_copy(&mention->quote);
        }
        site->needs_choice |= mention->kind == UW_MENTION_NO_SUCCESSOR;
    }
}

static bool can_be_called(const UwView *view)
{
    return uw_view_find(view, UW_ROLE_CALL, NULL).view != NULL || uw_view_instance(view) != NULL;
}

/* A function's sites are its calls. A removal counts only where the target does not belie it. */
static void review_member(Noted *noted, const UwUse *use)
{
    const UwTerm *term = use->term;
    if (term->name == NULL || term->role != UW_ROLE_VALUE || term->flags & UW_TERM_BY_NAME ||
        (term->flags & UW_TERM_TENTATIVE && !uw_flow_is_known(term)))
        return;
    UW_EACH (const UwMention, mention, g_hash_table_lookup(noted->by_word, term->name)) {
        if (is_of_key(mention) || !is_about(noted, mention, use->value))
            continue;
        UwEffect step = uw_diff_member(noted->diff, use->value, term->role, term->name);
        const char *label = uw_diff_label(noted->diff, use->value, "", term->name);
        bool is_of_calls = mention->kind != UW_MENTION_CHANGED || mention->argument != NULL;
        if (step.rule != NULL)
            continue;
        if (is_removal(mention)) {
            if (uw_view_find(use->value->new, term->role, term->name).view == NULL)
                add_site(noted, term, label, mention, use->value->resolved);
        } else if (step.value != NULL && (is_of_calls || can_be_called(step.value->old))) {
            add_to(noted->callees, step.value, mention);
        } else if (!(term->flags & UW_TERM_IMPORTS) && !is_of_calls &&
                   !g_ascii_isupper(*term->name)) {
            add_site(noted, term, label, mention, use->value->resolved);
        }
    }
}

static bool passes(const UwTerm *call, const char *string)
{
    UW_EACH (const UwTerm, argument, call->parts)
        UW_EACH (const UwTerm, local, uw_flow_locals(argument))
            if (local->kind == UW_TERM_LITERAL && g_strcmp0(local->detail, string) == 0)
                return true;
    return false;
}

/* A stricter check of arguments is aimed at other calls than `status(404)`. */
static bool passes_only_numbers(const UwTerm *call)
{
    UW_EACH (const UwTerm, argument, call->parts) {
        if (!uw_flow_is_sure(argument) || uw_flow_values(argument) != NULL)
            return false;
        UW_EACH (const UwTerm, local, uw_flow_locals(argument))
            if (local->kind != UW_TERM_LITERAL || local->detail != NULL ||
                g_ascii_strncasecmp(local->name, "str", 3) == 0)
                return false;
    }
    return call->keywords == NULL || call->keywords->parts == NULL;
}

static bool passes_key(const UwTerm *call, const char *key)
{
    UW_EACH (const UwTerm, argument, call->parts)
        UW_EACH (const UwTerm, local, uw_flow_locals(argument))
            if (local->kind == UW_TERM_OBJECT && uw_term_find(local, UW_ROLE_VALUE, key) != NULL)
                return true;
    return call->keywords != NULL && uw_term_find(call->keywords, UW_ROLE_VALUE, key) != NULL;
}

static bool is_meant(const UwTerm *call, const UwMention *mention)
{
    if (mention->kind == UW_MENTION_DEFAULT)
        return !passes_key(call, mention->key);
    if (mention->argument != NULL)
        return passes(call, mention->argument);
    return mention->kind != UW_MENTION_STRICTER || !passes_only_numbers(call);
}

static void review_call(Noted *noted, const UwUse *use)
{
    const UwTerm *call = use->term;
    UW_EACH (const UwMention, mention, g_hash_table_lookup(noted->callees, use->value))
        if (!is_taken(noted, call->of) && is_meant(call, mention))
            add_site(noted, call, use->value->label, mention, use->value->resolved);
}

static void review_key(Noted *noted, const UwOffer *offer, const UwTerm *field)
{
    UW_EACH (const UwMention, mention, g_hash_table_lookup(noted->by_word, field->name)) {
        const char *taker = last_part(mention->name);
        bool fits =
            *taker == '\0'
                ? is_distinctive(field->name) ||
                      uw_view_find(offer->value->old, UW_ROLE_VALUE, field->name).view != NULL
                : stands_for(taker, offer->value->label) ||
                      (offer->taker && g_strcmp0(offer->taker->name, taker) == 0);
        bool is_belied = is_removal(mention) &&
                         uw_view_find(offer->value->new, UW_ROLE_VALUE, field->name).view != NULL;
        if (is_of_key(mention) && fits && !is_belied)
            add_site(noted, field, uw_diff_label(noted->diff, offer->value, "", field->name),
                     mention, UW_RESOLVED_TYPE);
    }
}

void uw_noted_review(UwReview *review, const GPtrArray *mentions)
{
    if (mentions->len == 0)
        return;
    GDestroyNotify free_list = (GDestroyNotify)g_ptr_array_unref;
    g_autoptr(GHashTable) by_word = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_list);
    g_autoptr(GHashTable) callees = g_hash_table_new_full(NULL, NULL, NULL, free_list);
    g_autoptr(GHashTable) taken = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Noted noted = {review, review->flow->diff, by_word, callees, taken};
    UW_EACH (const UwMention, mention, mentions)
        add_to(by_word, is_of_key(mention) ? mention->key : last_part(mention->name), mention);
    g_autoptr(GList) sites = g_hash_table_get_values(review->placed);
    for (const GList *each = sites; each != NULL; each = each->next) {
        UwSite *site = each->data;
        g_hash_table_add(taken, place_key(site->file, site->span));
        if (site->replacement == NULL)
            explain_site(&noted, site);
    }
    UW_EACH (const UwUse, use, review->flow->uses)
        if (use->term->kind == UW_TERM_MEMBER)
            review_member(&noted, use);
    UW_EACH (const UwUse, use, review->flow->uses)
        if (use->term->kind == UW_TERM_CALL)
            review_call(&noted, use);
    UW_EACH (const UwOffer, offer, review->flow->offers)
        UW_EACH (const UwTerm, field, offer->is_subclass ? NULL : offer->term->parts)
            if (field->kind == UW_TERM_FIELD && field->role == UW_ROLE_VALUE &&
                field->name != NULL && field->flags & (UW_TERM_DECLARED | UW_TERM_STORES))
                review_key(&noted, offer, field);
}
