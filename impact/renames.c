#include "impact/renames.h"

#include "impact/homes.h"
#include "impact/successors.h"

#include <string.h>

static bool has(const UwView *view, UwMemberRole role)
{
    return uw_view_find(view, role, NULL).view != NULL;
}

static bool is_plain(UwDiff *diff, const UwValue *owner, const UwView *view)
{
    bool is_field = !owner->is_module && uw_view_has(view, UW_SHAPE_UNTYPED, NULL) != NULL;
    return (is_field || uw_diff_unseen(diff, view, "") == NULL) && !has(view, UW_ROLE_CALL) &&
           uw_view_instance(view) == NULL;
}

bool uw_renames_became_function(UwDiff *diff, const UwValue *owner, const UwValue *member)
{
    return is_plain(diff, owner, member->old) && has(member->new, UW_ROLE_CALL);
}

const char *uw_renames_lost_member(const UwView *old, const UwView *new)
{
    g_autoptr(GPtrArray) names = uw_view_names(old, UW_ROLE_VALUE);
    UW_EACH (const char, name, old == new || uw_view_is_vague(new) ? NULL : names)
        if (g_ascii_isalpha(*name) && uw_view_find(new, UW_ROLE_VALUE, name).view == NULL &&
            uw_view_find(old, UW_ROLE_VALUE, name).deprecation == NULL)
            return name;
    return NULL;
}

/* One bit for each negation or unit among the words of a name. */
static unsigned senses_of(const char *name)
{
    static const char *const senses[] = {
        " no not non disable disabled skip ignore exclude without hide hidden insecure deny omit ",
        " ms millis milliseconds ",
        " sec secs seconds ",
        " nanos nanoseconds ",
        " minutes ",
        " bytes ",
        " kb ",
        " mb ",
        " percent "};
    unsigned found = 0;
    for (const char *start = name, *end = name; *start != '\0'; start = end + (*end == '_')) {
        for (end = start + 1;
             *end != '\0' && *end != '_' && !(g_ascii_isupper(*end) && g_ascii_islower(end[-1]));)
            end++;
        g_autofree char *word = g_strdup_printf(" %.*s ", (int)(end - start), start);
        g_autofree char *lower = g_ascii_strdown(word, -1);
        for (size_t i = 0; i < G_N_ELEMENTS(senses); i++)
            found ^= (unsigned)(strstr(senses[i], lower) != NULL) << i;
    }
    return found;
}

/* Code that goes on using a deprecated type works, so its successor must be as good everywhere. */
static const char *judge_type(UwDiff *diff, const UwView *kept, const UwView *next,
                              const char *name)
{
    if (kept != next && diff->ecosystem->language->has_static_types)
        return uw_diff_say(diff, "`%s` is another type", name);
    const char *lost =
        uw_renames_lost_member(uw_view_instance(kept) ?: kept, uw_view_instance(next) ?: next);
    return lost != NULL ? uw_diff_say(diff, "`%s` has no `%s`", name, lost) : NULL;
}

UwFound uw_renames_successor(UwDiff *diff, const UwValue *value, UwMemberRole role,
                             const UwRule *rule)
{
    const UwView *home = rule->home != NULL ? uw_homes_view(diff, value, rule->home) : NULL;
    return uw_view_find(home ?: value->new, role, rule->replacement);
}

/* Why a new name alone would not do, or NULL. */
static const char *judge(UwDiff *diff, const UwValue *value, const UwRenameQuery *query,
                         const UwRule *rule)
{
    const char *name = rule->replacement;
    if (rule->kind == UW_RULE_UNDECLARED)
        return uw_diff_say(diff, "%s may still have `%s`", diff->to, query->name);
    if (senses_of(name) != senses_of(query->name) && strstr(rule->quote.text, "enam") == NULL)
        return uw_diff_say(diff, "`%s` may have the opposite sense, or another unit", name);
    const UwShape *base = query->remains ? uw_view_ambient_base(value->new) : NULL;
    const char *const *inherited =
        base != NULL ? diff->ecosystem->language->ambient_members(base->name) : NULL;
    if (inherited != NULL && g_strv_contains(inherited, query->name))
        return uw_diff_say(diff, "the code may mean the `%s` of `%s`", query->name, base->name);
    UwFound next = uw_renames_successor(diff, value, query->role, rule);
    if (next.needs != NULL)
        return uw_diff_say(diff, "`%s` needs the feature `%s`", name, next.needs);
    const UwView *kept = uw_view_find(value->new, query->role, query->name).view;
    const UwView *old = uw_view_find(value->old, query->role, query->name).view ?: kept;
    if (old == NULL)
        return NULL; /* any name was taken */
    const UwValue pair = {query->remains && diff->ecosystem->language->has_static_types ? kept
                                                                                        : old,
                          next.view, name};
    /* What the code supplies must be taken, and what it receives must be as expected. */
    if (query->is_key)
        return uw_diff_retyped(diff, &(UwValue){next.view, old, name}, UW_WAS_OPTIONAL) != NULL
                   ? uw_diff_say(diff, "`%s` takes another type", name)
                   : NULL;
    if (query->role == UW_ROLE_TYPE || (has(old, UW_ROLE_INSTANCE) && !has(old, UW_ROLE_CALL)))
        return query->remains ? judge_type(diff, kept, next.view, name) : NULL;
    if (uw_renames_became_function(diff, value, &pair))
        return uw_diff_say(diff, "`%s` is a function, and this was none", name);
    if (has(old, UW_ROLE_CALL))
        return is_plain(diff, value, next.view) && !diff->ecosystem->language->matches_names
                   ? uw_diff_say(diff, "`%s` is no function, and this was one", name)
                   : NULL;
    if (uw_diff_retyped(diff, &pair, UW_WAS_OPTIONAL) != NULL ||
        (query->remains && uw_renames_lost_member(kept, next.view) != NULL))
        return uw_diff_say(diff, "`%s` has another type", name);
    return NULL;
}

void uw_renames_apply(UwDiff *diff, const UwValue *value, const UwRenameQuery *query, UwRule *rule)
{
    g_auto(UwSuccessors) found = uw_successors_find(diff, value, query);
    if (found.quote.text != NULL && (found.names->len > 0 || rule->quote.text == NULL)) {
        uw_quote_clear(&rule->quote);
        rule->quote = uw_quote_copy(&found.quote);
    }
    if (found.names->len == 0) {
        rule->declined = g_strdup(found.objection);
        rule->has_no_successor = found.objection == NULL && rule->kind == UW_RULE_REMOVED_KEY;
    } else if (found.names->len > 1) {
        g_autofree char *names = uw_strings_join(found.names, "` and `");
        rule->declined = g_strdup_printf("both `%s` may take its place", names);
        rule->needs_choice = !query->remains;
    } else {
        rule->replacement = g_strdup(found.names->pdata[0]);
        if (found.home != NULL)
            uw_homes_assign(diff, value, found.home, rule);
        rule->declined = g_strdup(judge(diff, value, query, rule));
    }
}

/* Bundlers drop the marks of the aliases that a rename leaves behind. */
static const UwRule *retire_to_alias(UwDiff *diff, const UwValue *value, UwRenameQuery query,
                                     const UwValue *member)
{
    const UwMember *alias = uw_view_synonym(value->new, query.name);
    if (alias == NULL || diff->is_whole || !uw_view_has_identity(member->new, query.role) ||
        uw_view_find(value->old, query.role, alias->spelling).view != NULL ||
        uw_view_find(value->new, query.role, alias->spelling).view != member->new)
        return NULL;
    query.remains = query.needs_words = true;
    UwRule *rule = uw_diff_rule(diff, UW_RULE_DEPRECATED, member->label,
                                "it was renamed, and is kept only as an alias");
    uw_renames_apply(diff, value, &query, rule);
    return g_strcmp0(rule->replacement, alias->spelling) == 0 ? rule : NULL;
}

const UwRule *uw_renames_retire(UwDiff *diff, const UwValue *value, UwRenameQuery query,
                                UwValue *member)
{
    UwFound old = uw_view_find(value->old, query.role, query.name),
            new = uw_view_find(value->new, query.role, query.name);
    /* A mark on the ways to call a name counts for the name only once it has a successor. */
    bool is_on_name = uw_mark_is_graver(new.deprecation, old.deprecation);
    const UwMember *mark =
        is_on_name || diff->is_whole ? new.deprecation : uw_found_mark(diff, new);
    if (!is_on_name && (mark == NULL || !uw_mark_is_graver(mark, uw_found_mark(diff, old))))
        return mark == NULL ? retire_to_alias(diff, value, query, member) : NULL;
    UwRule *rule = uw_diff_deprecation(diff, member->label, mark);
    query.remains = rule->kind == UW_RULE_DEPRECATED;
    uw_renames_apply(diff, value, &query, rule);
    bool is_proved = rule->replacement != NULL && rule->declined == NULL;
    if (is_proved && (!is_on_name || !query.remains))
        member->new = uw_renames_successor(diff, value, query.role, rule).view;
    return is_on_name || is_proved ? rule : NULL;
}

const UwView *uw_renames_follow_move(UwDiff *diff, const UwValue *value, UwRenameQuery query,
                                     const UwView *moved, UwRule *rule)
{
    UwValue there = *value;
    there.new = rule->home != NULL ? uw_homes_view(diff, value, rule->home) : NULL;
    const UwMember *mark =
        there.new != NULL ? uw_view_find(there.new, query.role, query.name).deprecation : NULL;
    if (mark == NULL)
        return moved;
    UwRule *next = uw_diff_deprecation(diff, rule->symbol, mark);
    query.remains = true;
    uw_renames_apply(diff, &there, &query, next);
    if (next->replacement == NULL || next->declined != NULL || next->home != NULL)
        return moved;
    uw_set_string(&rule->replacement, next->replacement);
    uw_quote_clear(&rule->quote);
    rule->quote = uw_quote_copy(&next->quote);
    return uw_view_find(there.new, query.role, rule->replacement).view;
}
