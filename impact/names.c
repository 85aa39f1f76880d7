#include "impact/names.h"

#include <string.h>

typedef struct {
    const UwValue *value;
    UwMemberFlags flags;
} Owner;

/* What the package has under one name. */
typedef struct {
    GArray *changes;    /* Owner: those in which it changed */
    unsigned declarers; /* in the installed release, but for the bare ones */
    bool remains, remains_lent;
    bool is_declared_here; /* by the repository too */
    bool is_doubted;       /* one use stands for all that cannot be placed */
} Name;

struct UwNames {
    UwSpread *spread;
    UwDiff *diff;
    GHashTable *table;  /* each name of either release to its Name */
    GHashTable *lent;   /* the words of the lent ones */
    const char *unseen; /* why there may be further names; NULL if there are none */
    const char *unseen_lent;
};

static void free_name(void *data)
{
    g_array_unref(((Name *)data)->changes);
    g_free(data);
}

static Name *entry(UwNames *names, const char *text)
{
    Name *name = g_hash_table_lookup(names->table, text);
    if (name == NULL) {
        name = g_memdup2(&(Name){g_array_new(false, false, sizeof(Owner))}, sizeof(Name));
        g_hash_table_insert(names->table, (void *)text, name);
    }
    return name;
}

static bool is_common(const UwNames *names, const char *name)
{
    const UwLanguageOps *language = names->spread->language;
    return g_strv_contains(language->universal_members, name) ||
           g_strv_contains(language->ambient_members(""), name);
}

/* Adds `valid` for `valid?`, and nothing for an operator. */
static void add_word(GHashTable *words, const char *name)
{
    size_t length = 0;
    while (uw_code_is_letter(name[length]))
        length++;
    if (length > 0)
        g_hash_table_add(words, g_strndup(name, length));
}

/* Equal for functions that take the same arguments. The caller owns it. */
static char *describe_calls(const UwView *view)
{
    GString *text = g_string_new(NULL);
    g_autoptr(GArray) signatures = uw_view_signatures(view, UW_ROLE_CALL);
    for (unsigned i = 0; i < signatures->len; i++) {
        const UwSignature *signature = &g_array_index(signatures, UwSignature, i);
        const UwView *keywords = uw_view_find(signature->view, UW_ROLE_KEYWORDS, NULL).view;
        const UwShape *shape = keywords != NULL ? uw_view_shape(keywords, 0) : NULL;
        g_string_append_printf(text, "(%u %u", signature->required, signature->most);
        for (unsigned j = 0; shape != NULL && j < shape->count; j++)
            g_string_append_printf(text, " %s:%d", shape->members[j].name, shape->members[j].flags);
    }
    return g_string_free(text, false);
}

static bool has_changed(UwDiff *diff, const UwValue *owner, const char *name)
{
    UwEffect step = uw_diff_member(diff, owner, UW_ROLE_VALUE, name);
    if (step.is_absent || step.value == NULL || step.rule != NULL)
        return !step.is_absent && (step.rule != NULL || step.doubt != NULL);
    g_autofree char *old = describe_calls(step.value->old);
    g_autofree char *new = describe_calls(step.value->new);
    return *old != '\0' && strcmp(old, new) != 0;
}

static bool has_same_bases(const UwValue *value)
{
    const UwShape *old = NULL, *new = NULL;
    for (unsigned i = 0; (old = uw_view_shape(value->old, i)) != NULL; i++)
        if ((new = uw_view_shape(value->new, i)) == NULL || strcmp(old->name, new->name) != 0)
            return false;
    return true;
}

/* What an owner inherits is judged with the owner that declares it, while that link holds. */
static GPtrArray *names_of(const UwMember *owner, const UwView *view, bool is_whole)
{
    if (is_whole || owner->flags & UW_MEMBER_LENT)
        return uw_view_names(view, UW_ROLE_VALUE);
    unsigned count = 0;
    const UwMember *members = uw_shape_members(owner->shape, UW_ROLE_VALUE, NULL, &count);
    GPtrArray *own = g_ptr_array_sized_new(count);
    for (unsigned i = 0; i < count; i++)
        g_ptr_array_add(own, (void *)members[i].name);
    return own;
}

static void note_remaining(UwNames *names, const UwMember *owner)
{
    g_autoptr(GPtrArray) all =
        names_of(owner, uw_view_of(names->diff->viewer, owner->shape), false);
    UW_EACH (const char, text, all) {
        Name *name = entry(names, text);
        name->remains = true;
        name->remains_lent |= (owner->flags & UW_MEMBER_LENT) != 0;
    }
}

static void note_unseen(UwNames *names, const UwMember *owner, const UwValue *value)
{
    const char *unseen = uw_diff_is_same_source(value)
                             ? NULL
                             : uw_diff_unseen(names->diff, value->old, value->label);
    names->unseen = names->unseen != NULL ? names->unseen : unseen;
    if (names->unseen_lent == NULL && owner->flags == UW_MEMBER_LENT)
        names->unseen_lent = unseen;
}

static void compare_owner(UwNames *names, const UwMember *owner, const UwShape *targets)
{
    UwDiff *diff = names->diff;
    unsigned count = 0;
    const UwMember *target = uw_shape_members(targets, UW_ROLE_VALUE, owner->name, &count);
    const UwView *old = uw_view_of(diff->viewer, owner->shape);
    const UwValue *value = uw_diff_value(
        diff,
        (UwValue){old, count > 0 ? uw_view_of(diff->viewer, target->shape) : uw_view_empty(old),
                  owner->shape->name, UW_RESOLVED_NAME});
    if (value == NULL)
        return;
    note_unseen(names, owner, value);
    bool is_lent = owner->flags & UW_MEMBER_LENT;
    g_autoptr(GPtrArray) all = names_of(owner, old, count > 0 && !has_same_bases(value));
    UW_EACH (const char, text, all) {
        Name *name = entry(names, text);
        name->declarers += !(owner->flags & UW_MEMBER_BARE);
        if (is_lent && *text != '_' && !is_common(names, text))
            add_word(names->lent, text);
        /* What has the name now may have taken the place of this owner. */
        bool may_have_moved =
            is_lent
                ? name->remains_lent && uw_view_find(value->new, UW_ROLE_VALUE, text).view == NULL
                : name->remains && count == 0;
        if (*text != '_' && !may_have_moved && has_changed(diff, value, text))
            g_array_append_val(name->changes, ((Owner){value, owner->flags}));
    }
}

/* Whether the name is hardly any other package's, and gone for good. */
static bool is_telling(const Name *name, const char *text)
{
    return !name->remains && !name->is_declared_here && strchr(text, '_') != NULL;
}

static void load_spellers(UwNames *names)
{
    bool is_imported = names->spread->imports->len > 0;
    g_autoptr(GHashTable) words = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    GHashTableIter iter;
    g_hash_table_iter_init(&iter, names->table);
    for (void *text, *name; g_hash_table_iter_next(&iter, &text, &name);) {
        const GArray *changes = ((const Name *)name)->changes;
        for (unsigned i = 0; i < changes->len && !is_common(names, text); i++)
            if (is_imported || is_telling(name, text) ||
                g_array_index(changes, Owner, i).flags & (UW_MEMBER_LENT | UW_MEMBER_MIXIN))
                add_word(words, text);
    }
    uw_spread_load(names->spread, words);
}

UwNames *uw_names_new(UwSpread *spread)
{
    UwDiff *diff = spread->flow->diff;
    UwNames *names = g_new(UwNames, 1);
    *names =
        (UwNames){spread, diff, g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_name),
                  g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    const UwMember *old = uw_surface_module(diff->old, UW_MODULE_OWNERS),
                   *new = uw_surface_module(diff->new, UW_MODULE_OWNERS);
    if (old == NULL || new == NULL)
        return names;
    unsigned count = 0;
    const UwMember *owners = uw_shape_members(new->shape, UW_ROLE_VALUE, NULL, &count);
    for (unsigned i = 0; i < count; i++)
        note_remaining(names, &owners[i]);
    owners = uw_shape_members(old->shape, UW_ROLE_VALUE, NULL, &count);
    for (unsigned i = 0; i < count; i++)
        compare_owner(names, &owners[i], new->shape);
    load_spellers(names);
    return names;
}

static void check_lent(const UwNames *names)
{
    const UwSearch *search = names->spread->search;
    if (names->unseen_lent != NULL)
        uw_gaps_add(search->finding->doubts, search->move->name,
                    "code can use it without naming it, and %s", names->unseen_lent);
    UW_EACH (const char, path, g_hash_table_size(names->lent) > 0 ? search->governed : NULL)
        if (!search->finding->is_used)
            search->finding->is_used = uw_code_spells(search->code, path, names->lent);
}

/* What `term`, and the call of it if there is one, would come to if it were the owner's. */
static UwEffect try_owner(UwDiff *diff, const UwValue *owner, const UwTerm *term,
                          const UwTerm *call)
{
    UwEffect step = uw_diff_member(diff, owner, UW_ROLE_VALUE, term->name);
    if (step.rule != NULL || step.value == NULL || call == NULL)
        return step;
    g_auto(UwOverloads) chosen = {0};
    step = uw_diff_call(diff, step.value, call, &chosen);
    const UwValue *keywords = call->keywords != NULL ? uw_diff_keywords(diff, &chosen) : NULL;
    if (step.rule != NULL || keywords == NULL)
        return step;
    UW_EACH (const UwTerm, key, call->keywords->parts)
        if (key->role == UW_ROLE_VALUE && uw_diff_key(diff, keywords, key->name).rule != NULL)
            return uw_diff_key(diff, keywords, key->name);
    g_autoptr(GPtrArray) rules = g_ptr_array_new();
    step.doubt = uw_diff_required_keys(diff, keywords, call->keywords, rules);
    step.rule = uw_each_at(rules, 0);
    return step;
}

/* Whether the term holds something of the package's of which nothing more is known. */
static bool is_loose(const UwDiff *diff, const UwTerm *term)
{
    UW_EACH (const UwValue, value, uw_flow_values(term))
        if (uw_diff_is_loose(diff, value))
            return true;
    return false;
}

/* Whether the term is a function of the package's that may pass any arguments on to a namesake. */
static bool is_forwarder(const UwDiff *diff, const UwTerm *term)
{
    UW_EACH (const UwValue, value, uw_flow_values(term)) {
        g_autoptr(GArray) signatures = uw_view_signatures(value->new, UW_ROLE_CALL);
        if (signatures->len > 0 && g_array_index(signatures, UwSignature, 0).most == G_MAXUINT)
            return true;
    }
    return !(term->flags & UW_TERM_STATIC) && is_loose(diff, term);
}

typedef enum {
    FROM_PACKAGE,  /* the receiver is something that the package gave */
    FROM_SUBCLASS, /* it inherits the member, but the flow does not tell if that is private */
    FROM_ANYWHERE, /* nothing is known of it, or there is none */
    FROM_ELSEWHERE,
} Origin;

typedef struct {
    const UwTerm *term, *call; /* the call may be NULL */
    bool is_importer;          /* its file names the package */
    Origin origin;
} Use;

static Origin origin_of(const UwNames *names, const Use *use)
{
    const UwTerm *term = use->term, *receiver = term->of;
    if (is_loose(names->diff, receiver) || is_forwarder(names->diff, term))
        return FROM_PACKAGE;
    if (uw_flow_locals(receiver) != NULL && uw_flow_values(term) != NULL &&
        !(term->flags & UW_TERM_STATIC))
        return FROM_SUBCLASS;
    if (term->kind == UW_TERM_NAME)
        return use->is_importer && !(term->flags & UW_TERM_OWNED) ? FROM_ANYWHERE : FROM_ELSEWHERE;
    if (receiver != NULL && (receiver->flags & UW_TERM_STATIC || uw_flow_is_sure(receiver)))
        return FROM_ELSEWHERE;
    return names->spread->imports->len > 0 ? FROM_ANYWHERE : FROM_ELSEWHERE;
}

static bool may_own(const Owner *owner, const Name *name, const Use *use)
{
    bool is_bare = use->term->kind == UW_TERM_NAME;
    if (owner->flags & UW_MEMBER_BARE)
        return is_bare;
    if (use->origin != FROM_ELSEWHERE || owner->flags & UW_MEMBER_LENT)
        return true;
    return is_telling(name, use->term->name) ||
           (is_bare && owner->flags & UW_MEMBER_MIXIN && !name->is_declared_here);
}

/* A site where the name is lent, or changed wherever the package has it; else a doubt. */
static void judge(UwNames *names, UwReview *review, Name *name, const Use *use)
{
    const UwTerm *term = use->term;
    UwEffect found = {0};
    unsigned hits = 0;
    bool is_lent = false;
    for (unsigned i = 0; i < name->changes->len && !is_lent; i++) {
        const Owner *owner = &g_array_index(name->changes, Owner, i);
        if (!may_own(owner, name, use))
            continue;
        UwEffect step = try_owner(names->diff, owner->value, term, use->call);
        if (step.rule != NULL || (step.doubt != NULL && found.rule == NULL))
            found = step;
        hits += step.rule != NULL;
        is_lent = step.rule != NULL && owner->flags & UW_MEMBER_LENT &&
                  !(owner->flags & UW_MEMBER_BARE && term->flags & UW_TERM_OWNED);
    }
    bool is_likely =
        use->origin == FROM_PACKAGE && hits == name->declarers && !is_common(names, term->name);
    if (found.rule != NULL && (is_lent || is_likely) && !name->is_declared_here) {
        UwSite *site =
            uw_review_step(review, term, (UwEffect){.rule = found.rule}, UW_RESOLVED_NAME);
        if (site->replacement != NULL && site->declined == NULL)
            site->declined = g_strdup("only the name matches");
    } else if ((found.rule != NULL || found.doubt != NULL) &&
               (use->origin == FROM_PACKAGE || !name->is_doubted)) {
        name->is_doubted |= use->origin != FROM_PACKAGE;
        const char *doubt =
            uw_diff_say(names->diff, "`%s` may be the package's, here or elsewhere, and %s",
                        term->name, found.rule != NULL ? found.rule->message : found.doubt);
        uw_review_step(review, term, (UwEffect){.doubt = doubt}, UW_RESOLVED_NAME);
    }
}

static void check_use(UwNames *names, UwReview *review, Use use)
{
    const UwTerm *term = use.term;
    Name *name = g_hash_table_lookup(names->table, term->name);
    use.origin = origin_of(names, &use);
    bool is_given = use.origin == FROM_PACKAGE;
    if (is_given && (name == NULL || name->declarers == 0) && !is_common(names, term->name))
        uw_review_step(review, term, (UwEffect){.doubt = names->unseen}, UW_RESOLVED_NAME);
    bool is_placed = uw_flow_is_known(term) && use.origin != FROM_SUBCLASS;
    if (name != NULL && name->changes->len > 0 &&
        (is_given || (!is_placed && !is_common(names, term->name))))
        judge(names, review, name, &use);
}

static void note_declared(UwNames *names, const UwGraph *graph)
{
    UW_EACH (const UwTerm, term, graph->terms) {
        bool is_member = term->kind == UW_TERM_FIELD && term->role == UW_ROLE_VALUE &&
                         term->flags & UW_TERM_DECLARED &&
                         uw_term_find(term->of, UW_ROLE_BASE, NULL) != NULL;
        Name *name = is_member ? g_hash_table_lookup(names->table, term->name) : NULL;
        if (name != NULL)
            name->is_declared_here = true;
    }
}

void uw_names_review(UwNames *names, UwReview *review)
{
    const GPtrArray *graphs = names->spread->flow->graphs;
    check_lent(names);
    g_autoptr(GHashTable) importers = g_hash_table_new(NULL, NULL);
    UW_EACH (const UwImported, import, names->spread->imports)
        g_hash_table_add(importers, import->term->graph);
    UW_EACH (const UwGraph, graph, graphs)
        note_declared(names, graph);
    UW_EACH (const UwGraph, graph, graphs) {
        g_autoptr(GHashTable) calls = g_hash_table_new(NULL, NULL);
        UW_EACH (UwTerm, term, graph->terms)
            if (term->kind == UW_TERM_CALL && term->role == UW_ROLE_CALL)
                g_hash_table_insert(calls, term->of, term);
        UW_EACH (const UwTerm, term, graph->terms)
            if ((term->kind == UW_TERM_NAME && term->variable == NULL) ||
                (term->kind == UW_TERM_MEMBER && term->role == UW_ROLE_VALUE &&
                 !(term->flags & UW_TERM_TENTATIVE)))
                check_use(names, review,
                          (Use){term, g_hash_table_lookup(calls, term),
                                g_hash_table_contains(importers, graph)});
    }
}

void uw_names_free(UwNames *names)
{
    if (names == NULL)
        return;
    g_hash_table_unref(names->table);
    g_hash_table_unref(names->lent);
    g_free(names);
}
