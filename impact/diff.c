#include "impact/diff.h"

#include "impact/guarantees.h"
#include "impact/homes.h"
#include "impact/renames.h"
#include "impact/words.h"

#include <string.h>

static guint hash_value(const void *data)
{
    const UwValue *value = data;
    return g_direct_hash(value->old) * 31 + g_direct_hash(value->new) + g_direct_hash(value->label);
}

static gboolean equal_values(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(UwValue)) == 0;
}

void uw_diff_init(UwDiff *diff)
{
    diff->values = g_hash_table_new_full(hash_value, equal_values, g_free, NULL);
    diff->steps = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    diff->differences = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    diff->rules = g_ptr_array_new_with_free_func((GDestroyNotify)uw_rule_free);
    diff->strings = g_string_chunk_new(4 * UW_KIB);
}

void uw_diff_clear(UwDiff *diff)
{
    g_clear_pointer(&diff->values, g_hash_table_unref);
    g_clear_pointer(&diff->loose_names, g_hash_table_unref);
    g_clear_pointer(&diff->loose_seen, g_hash_table_unref);
    g_clear_pointer(&diff->steps, g_hash_table_unref);
    g_clear_pointer(&diff->differences, g_hash_table_unref);
    g_clear_pointer(&diff->rules, g_ptr_array_unref);
    g_clear_pointer(&diff->strings, g_string_chunk_free);
}

const char *uw_diff_say(UwDiff *diff, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return g_string_chunk_insert_const(diff->strings, text);
}

UwRule *uw_diff_rule(UwDiff *diff, UwRuleKind kind, const char *symbol, const char *detail)
{
    UwRule *rule = uw_rule_new(kind, symbol, diff->to, detail);
    g_ptr_array_add(diff->rules, rule);
    return rule;
}

const UwValue *uw_diff_value(UwDiff *diff, UwValue value)
{
    if (value.old == NULL || value.new == NULL)
        return NULL;
    /* All that could not be inferred is one view, and may yet be the package's own. */
    if (value.old == value.new &&uw_view_has(value.old, UW_SHAPE_OPEN, NULL) == NULL &&
        !(diff->ecosystem->language->compares_words && value.old == uw_view_unseen(value.old)))
        return NULL;
    value.label = g_string_chunk_insert_const(diff->strings, value.label);
    UwValue *kept = g_hash_table_lookup(diff->values, &value);
    if (kept == NULL)
        g_hash_table_add(diff->values, kept = g_memdup2(&value, sizeof value));
    return kept;
}

const char *uw_diff_label(UwDiff *diff, const UwValue *value, const char *owner, const char *name)
{
    if (value->is_module) {
        bool is_default = g_strcmp0(name, diff->ecosystem->language->default_export) == 0;
        return is_default ? value->label : uw_diff_say(diff, "%s", name);
    }
    if (g_str_has_prefix(name, UW_ASPECT))
        return value->label;
    if (*name == '<')
        return uw_diff_say(diff, "%s%s", value->label, name); /* generic arguments */
    const char *dot = strrchr(value->label, '.');
    return uw_diff_say(diff, "%s.%s",
                       *owner != '\0' ? owner
                       : dot != NULL  ? dot + 1
                                      : value->label,
                       name);
}

const char *uw_diff_unseen(UwDiff *diff, const UwView *view, const char *label)
{
    const UwShape *open = uw_view_has(view, UW_SHAPE_OPEN, NULL);
    if (open != NULL)
        return uw_diff_say(diff, "`%s` cannot be compared: %s", label, open->name);
    if (uw_view_has(view, UW_SHAPE_UNTYPED, NULL) != NULL || uw_view_shape(view, 0) == NULL)
        return uw_diff_say(diff, "`%s` cannot be compared: the package has no types for it", label);
    return NULL;
}

bool uw_mark_is_graver(const UwMember *new, const UwMember *old)
{
    return new != NULL &&
           (old == NULL || new->flags & ~old->flags &(UW_MEMBER_RAISES | UW_MEMBER_MENDABLE));
}

bool uw_diff_is_loose(const UwDiff *diff, const UwValue *value)
{
    return diff->ecosystem->language->matches_names && uw_view_shape(value->old, 1) == NULL &&
           uw_view_has(value->old, UW_SHAPE_UNTYPED, NULL) != NULL;
}

UwRule *uw_diff_deprecation(UwDiff *diff, const char *symbol, const UwMember *mark)
{
    UwRuleKind kind = mark->flags & UW_MEMBER_RAISES ? UW_RULE_NOW_RAISES : UW_RULE_DEPRECATED;
    UwRule *rule = uw_diff_rule(diff, kind, symbol, NULL);
    rule->quote =
        (UwQuote){g_strdup(mark->note),
                  g_strdup_printf("%s@%s/%s:%u", diff->package, diff->to, mark->file, mark->line)};
    return rule;
}

/* A module's shape has the name that its import gets. */
static const UwRule *move_module(UwDiff *diff, const char *specifier, const UwShape *old,
                                 const UwShape *new)
{
    if (diff->new_name == NULL || !diff->ecosystem->language->imports->names_modules ||
        !g_str_has_prefix(specifier, diff->import_name))
        return NULL;
    char *moved = g_strconcat(diff->new_name, specifier + strlen(diff->import_name), NULL);
    UwRule *rule =
        uw_diff_rule(diff, UW_RULE_MOVED_MODULE, specifier, uw_diff_say(diff, "`%s`", moved));
    rule->replacement = moved;
    rule->kept_name = strcmp(old->name, new->name) != 0 ? g_intern_string(old->name) : NULL;
    return rule;
}

UwEffect uw_diff_module(UwDiff *diff, const char *key, const char *specifier)
{
    const UwMember *old = uw_surface_module(diff->old, key),
                   *new = uw_surface_module(diff->new, key);
    if (old == NULL)
        return (UwEffect){
            .is_absent = true,
            .doubt = uw_diff_say(diff, "%s has no module `%s` to compare", diff->from, specifier)};
    if (new == NULL)
        return uw_homes_seek_module(diff, key,
                                    &(UwValue){uw_view_of(diff->viewer, old->shape), NULL,
                                               specifier, UW_RESOLVED_IMPORT, true,
                                               old->flags & UW_MEMBER_OWN_DEFAULT});
    const UwValue module = {uw_view_of(diff->viewer, old->shape),
                            uw_view_of(diff->viewer, new->shape),
                            specifier,
                            UW_RESOLVED_IMPORT,
                            true,
                            old->flags & UW_MEMBER_OWN_DEFAULT,
                            new->flags &UW_MEMBER_OWN_DEFAULT};
    UwEffect step = {uw_diff_value(diff, module),
                     move_module(diff, specifier, old->shape, new->shape)};
    if (step.rule == NULL && diff->ecosystem->language->imports->names_modules &&
        strcmp(old->shape->name, new->shape->name) != 0)
        step.doubt = uw_diff_say(diff, "`%s` is imported as `%s` in %s", specifier,
                                 new->shape->name, diff->to);
    if (new->flags & ~old->flags & UW_MEMBER_UNLOADABLE)
        step.rule = uw_diff_rule(diff, UW_RULE_UNLOADABLE_MODULE, specifier, new->note);
    else if (step.rule == NULL && new->line > 0 &&
             uw_mark_is_graver(new, old->line > 0 ? old : NULL))
        step.rule = uw_diff_deprecation(diff, specifier, new);
    return step;
}

typedef enum {
    LACKS,
    MAY_INHERIT,
    INHERITS
} Inheritance;

/* Whether the language or the runtime gives the view a member that the package does not declare. */
static Inheritance inheritance(const UwDiff *diff, const UwView *view, const char *name)
{
    const UwLanguageOps *language = diff->ecosystem->language;
    Inheritance answer = g_strv_contains(language->universal_members, name) ? INHERITS : LACKS;
    const UwShape *shape = NULL;
    for (unsigned i = 0; (shape = uw_view_shape(view, i)) != NULL; i++) {
        UwShapeKind kind = uw_shape_kind(shape);
        bool is_plain =
            kind == UW_SHAPE_PRIMITIVE || kind == UW_SHAPE_LITERAL || kind == UW_SHAPE_UNTYPED;
        const char *const *members = is_plain || kind == UW_SHAPE_AMBIENT
                                         ? language->ambient_members(is_plain ? "" : shape->name)
                                         : NULL;
        if (members != NULL && g_strv_contains(members, name))
            return INHERITS;
        if (kind == UW_SHAPE_DATA || (kind == UW_SHAPE_AMBIENT && members == NULL))
            answer = MAX(answer, MAY_INHERIT);
    }
    return answer;
}

static bool has_own_members(const UwView *view)
{
    return uw_view_has(view, UW_SHAPE_OBJECT, NULL) != NULL;
}

/* Whether the runtime's methods can hand out something of the package's from inside the view. */
static bool holds_values(const UwView *view)
{
    const UwMemberRole roles[] = {UW_ROLE_ELEMENT, UW_ROLE_AWAITED, UW_ROLE_ARGUMENT, UW_ROLE_CALL,
                                  UW_ROLE_INSTANCE};
    for (size_t i = 0; i < G_N_ELEMENTS(roles); i++)
        if (uw_view_find(view, roles[i], NULL).view != NULL)
            return true;
    return false;
}

static UwRuleKind removal_kind(const UwDiff *diff, const UwValue *value, const char *name,
                               bool is_key)
{
    if (is_key || !value->is_module)
        return is_key ? UW_RULE_REMOVED_KEY : UW_RULE_REMOVED_MEMBER;
    return g_strcmp0(name, diff->ecosystem->language->default_export) == 0 ? UW_RULE_REMOVED_DEFAULT
                                                                           : UW_RULE_REMOVED_EXPORT;
}

/* The one type of the target that has most of the members of a type that is gone, or NULL. Code
 * will take it, and so its uses are compared with it. */
static const UwView *find_heir(const UwView *module, const UwView *gone)
{
    g_autoptr(GPtrArray) members = uw_view_names(gone, UW_ROLE_VALUE);
    g_autoptr(GPtrArray) types = uw_view_names(module, UW_ROLE_TYPE);
    const UwView *heir = NULL;
    unsigned most = MAX(members->len / 2, 2);
    UW_EACH (const char, name, types) {
        const UwView *type = uw_view_find(module, UW_ROLE_TYPE, name).view;
        unsigned count = 0;
        UW_EACH (const char, member, type != NULL && type != heir ? members : NULL)
            count += uw_view_find(type, UW_ROLE_VALUE, member).view != NULL;
        heir = count > most ? type : count == most ? NULL : heir;
        most = MAX(most, count);
    }
    return heir;
}

/* `next` is the member as it was. The target does not declare it. */
static UwEffect lose_member(UwDiff *diff, const UwValue *value, UwValue next, UwRenameQuery query,
                            UwRuleKind kind)
{
    Inheritance inherited = value->is_keywords ? LACKS : inheritance(diff, value->new, query.name);
    const char *unseen = uw_diff_unseen(diff, value->new, next.label);
    /* Code without types shows only the options that it reads, so it takes a note to miss one. */
    bool needs_note = unseen != NULL && kind == UW_RULE_REMOVED_KEY &&
                      uw_view_has(value->new, UW_SHAPE_OPEN, NULL) == NULL;
    if (inherited == INHERITS || (unseen != NULL && !needs_note))
        return (UwEffect){.doubt = inherited == INHERITS ? NULL : unseen};
    /* An index signature with nothing beside it often stands for the caller's own keys. */
    g_autoptr(GPtrArray) names = uw_view_names(value->old, UW_ROLE_VALUE);
    if (kind == UW_RULE_REMOVED_INDEX && names->len == 0)
        return (UwEffect){.doubt =
                              uw_diff_say(diff, "%s does not declare `%s`", diff->to, next.label)};
    next.new =
        query.role == UW_ROLE_VALUE ? uw_view_find(value->new, UW_ROLE_INDEX, NULL).view : NULL;
    bool may_remain = inherited == MAY_INHERIT || next.new != NULL;
    UwRule *rule = uw_diff_rule(diff, may_remain ? UW_RULE_UNDECLARED : kind, next.label, NULL);
    if (kind != UW_RULE_REMOVED_DEFAULT && kind != UW_RULE_REMOVED_INDEX)
        uw_renames_apply(diff, value, &query, rule);
    if (kind == UW_RULE_REMOVED_DEFAULT)
        rule->replacement = g_strdup(uw_homes_named_default(diff, value));
    const UwView *moved = rule->replacement == NULL && rule->declined == NULL && !may_remain &&
                                  kind != UW_RULE_REMOVED_KEY
                              ? uw_homes_seek(diff, value, query.role, query.name, rule)
                              : NULL;
    if (moved != NULL) {
        next.new = uw_renames_follow_move(diff, value, query, moved, rule);
        return (UwEffect){uw_diff_value(diff, next), rule};
    }
    if (rule->replacement == NULL && query.role == UW_ROLE_TYPE &&
        diff->ecosystem->language->implements_implicitly && !diff->is_whole)
        next.new = find_heir(value->new, next.old);
    if (rule->replacement == NULL)
        return needs_note ? (UwEffect){.doubt = unseen}
                          : (UwEffect){uw_diff_value(diff, next), rule};
    next.new = uw_renames_successor(diff, value, query.role, rule).view;
    return (UwEffect){uw_diff_value(diff, next), rule};
}

static bool is_shared(const UwView *view)
{
    const UwShape *shape = uw_view_shape(view, 0);
    for (unsigned i = 0; shape != NULL && i < shape->count; i++)
        if (shape->members[i].shape->kind == UW_SHAPE_AMBIENT &&
            strcmp(shape->members[i].shape->name, UW_AMBIENT_SHARED) == 0)
            return true;
    return false;
}

/* The installed release does not declare the member. */
static UwEffect miss_member(UwDiff *diff, const UwValue *value, UwMemberRole role, const char *name,
                            const char *label, bool is_key)
{
    UwEffect step = {.is_absent = true};
    Inheritance inherited = inheritance(diff, value->old, name);
    const char *unseen = uw_diff_unseen(diff, value->old, label);
    const bool matches_names = diff->ecosystem->language->matches_names;
    if (matches_names && inherited != LACKS && unseen == NULL && !is_key &&
        has_own_members(value->old) && inheritance(diff, value->new, name) == LACKS &&
        uw_view_find(value->new, role, name).view == NULL) {
        step.doubt = uw_diff_say(diff, "`%s` is no longer inherited in %s", label, diff->to);
    } else if (inherited != INHERITS && value->is_module && role == UW_ROLE_VALUE &&
               uw_view_has(value->old, UW_SHAPE_DATA, NULL) != NULL) {
        step.doubt =
            uw_diff_say(diff, "`%s` cannot be compared: the module's type is `any`", label);
    } else if (inherited == INHERITS ||
               (unseen == NULL && (inherited == MAY_INHERIT || !has_own_members(value->old)))) {
        step.leaks = !is_key && holds_values(value->old);
    } else if (matches_names && uw_diff_is_same_source(value) &&
               !uw_guarantee_lost_word(diff, name)) {
        /* It is made as it was. What it gives or passes on to is left to the names. */
        step.value = uw_diff_value(
            diff, (UwValue){uw_view_unseen(value->old), value->new, label, value->resolved});
    } else if (matches_names && unseen == NULL &&
               (g_ascii_isupper(*name) || !uw_guarantee_had_word(diff, name))) {
        return step; /* another package adds it */
    } else if (unseen != NULL) {
        /* Where any data goes, so does any key. */
        bool is_data = is_key && uw_view_has(value->old, UW_SHAPE_DATA, NULL) != NULL;
        step.doubt = diff->is_same_text || is_data ? NULL : unseen;
    } else if (uw_view_find(value->new, role, name).view == NULL &&
               uw_view_has(value->old, UW_SHAPE_AMBIENT, UW_AMBIENT_SHARED) == NULL) {
        step.doubt = uw_diff_say(diff, "neither version declares `%s`", label);
    }
    if (step.doubt != NULL && uw_words_vouch(diff, value, name, is_key))
        step.doubt = NULL;
    return step;
}

/* What a class makes; NULL if the member is none. */
static const UwView *instance_of(const UwView *owner, const char *name)
{
    const UwView *class = uw_view_find(owner, UW_ROLE_VALUE, name).view;
    return class != NULL ? uw_view_instance(class) : NULL;
}

/* Whether a member is the type's own, and not that of one it embeds. A pointer's name has a sign
 * before its target's. */
static bool is_own_member(const UwView *type, UwFound member)
{
    const char *name = uw_view_shape(type, 0)->name;
    return strcmp(name + g_ascii_ispunct(*name), member.owner) == 0;
}

/* A literal cannot name a field that has gone into an embedded type. */
static bool is_now_embedded(const UwValue *owner, UwFound old, UwFound new)
{
    return old.view != NULL && new.view != NULL &&is_own_member(owner->old, old) &&
           !is_own_member(owner->new, new) &&
           uw_view_find(old.view, UW_ROLE_CALL, NULL).view == NULL;
}

static UwEffect find_member(UwDiff *diff, const UwValue *value, UwMemberRole role, const char *name,
                            bool is_key)
{
    if (role == UW_ROLE_TYPE && g_str_has_prefix(name, UW_GUARANTEE))
        return (UwEffect){.rule = uw_guarantee_lost(diff, value, name + strlen(UW_GUARANTEE))};
    UwFound old = uw_view_find(value->old, role, name), new = uw_view_find(value->new, role, name);
    UwValue next = {old.view, new.view, uw_diff_label(diff, value, old.owner, name),
                    value->resolved};
    UwRuleKind kind = removal_kind(diff, value, name, is_key);
    const UwRenameQuery query = {role, name, old.owner, is_key};
    if (old.view == NULL && role == UW_ROLE_TYPE) {
        /* A package without types declares none, but its classes can be named as types. */
        next.new = instance_of(value->new, name);
        next.old = next.new != NULL ? instance_of(value->old, name) : NULL;
    } else if (old.view == NULL && kind == UW_RULE_REMOVED_DEFAULT && value->was_own_default) {
        next.old = value->old;
        next.new = uw_view_join(value->is_own_default ? value->new : NULL, new.view);
    } else if (old.view == NULL && role == UW_ROLE_VALUE &&
               (value->is_keywords || inheritance(diff, value->old, name) != INHERITS)) {
        next.old = uw_view_find(value->old, UW_ROLE_INDEX, NULL).view;
        next.new = new.view != NULL ? new.view : uw_view_find(value->new, UW_ROLE_INDEX, NULL).view;
        kind = value->is_keywords ? kind : UW_RULE_REMOVED_INDEX;
    }
    /* Whatever the untyped value had before, using this fails now. */
    if (next.old == NULL && new.deprecation != NULL &&new.deprecation->flags &
                                UW_MEMBER_RAISES &&uw_diff_unseen(diff, value->old, name) != NULL)
        next.old = uw_view_unseen(value->old);
    if (next.old == NULL)
        return miss_member(diff, value, role, name, next.label, is_key);
    if (next.new == NULL && is_shared(next.old))
        next.new = uw_view_empty(next.old); /* only the package's part of it is gone */
    if (next.new == NULL)
        return lose_member(diff, value, next, query, kind);
    /* What a module assigns is still the module when it is imported as the default. */
    next.is_module = kind == UW_RULE_REMOVED_DEFAULT && uw_view_is_part(next.old, value->old);
    const UwRule *retired = uw_renames_retire(diff, value, query, &next);
    UwEffect step = {uw_diff_value(diff, next)};
    if (new.needs != NULL && old.needs == NULL)
        step.rule = uw_diff_rule(diff, UW_RULE_FEATURE_OFF, next.label,
                                 uw_diff_say(diff, "`%s`", new.needs));
    else if (old.spelling != NULL && new.spelling != NULL &&
             step.value != NULL &&strcmp(old.spelling, new.spelling) != 0 &&
             uw_renames_became_function(diff, value, step.value))
        step.rule = uw_diff_rule(diff, kind, next.label, "a function has its name");
    else if (retired != NULL)
        step.rule = retired;
    else if (old.flags & UW_MEMBER_SPELT &&
             new.flags &UW_MEMBER_UNSPELT &&kind != UW_RULE_REMOVED_DEFAULT)
        step.rule = uw_diff_rule(diff, UW_RULE_ONLY_DECLARED, next.label, NULL);
    else if (diff->ecosystem->language->implements_implicitly && new.optional && !old.optional)
        step.rule =
            uw_diff_rule(diff, UW_RULE_UNDECLARED, next.label, "only some platforms have it");
    else if (diff->ecosystem->language->implements_implicitly && is_now_embedded(value, old, new) &&
             step.value != NULL && uw_diff_retyped(diff, step.value, 0) == NULL)
        step.rule = uw_diff_rule(diff, UW_RULE_REMOVED_KEY, next.label, "an embedded type has it");
    else if (step.value != NULL && !is_key && role == UW_ROLE_VALUE &&
             (!value->is_module || diff->ecosystem->language->implements_implicitly))
        step.rule = uw_diff_retyped(diff, step.value, old.optional ? UW_WAS_OPTIONAL : 0);
    if (step.rule == NULL && !is_key)
        step.rule = uw_diff_respelt(diff, UW_RULE_RETYPED, next.label, old.spelling, new.spelling);
    return step;
}

static const UwView *find_part(const UwView *view, UwMemberRole role)
{
    const UwView *part =
        role == UW_ROLE_INSTANCE ? uw_view_instance(view) : uw_view_find(view, role, NULL).view;
    if (part == NULL && role == UW_ROLE_INDEX)
        part = uw_view_find(view, UW_ROLE_ELEMENT, NULL).view;
    return part == NULL && role == UW_ROLE_AWAITED ? view : part;
}

static UwEffect find_unnamed(UwDiff *diff, const UwValue *value, UwMemberRole role)
{
    UwValue next = {find_part(value->old, role), find_part(value->new, role), value->label,
                    UW_RESOLVED_TYPE};
    if (next.old == value->old && next.new == value->new)
        return (UwEffect){value};
    if (next.old == NULL) {
        bool is_unseen = uw_diff_unseen(diff, value->old, value->label) != NULL;
        return (UwEffect){is_unseen ? value : NULL, .leaks = is_unseen || role != UW_ROLE_INSTANCE,
                          .is_absent = true};
    }
    if (next.new != NULL) {
        UwEffect step = {uw_diff_value(diff, next), .leaks = role == UW_ROLE_INDEX};
        if (step.value != NULL && role != UW_ROLE_INSTANCE)
            step.rule = uw_diff_retyped(diff, step.value, 0);
        return step;
    }
    const char *unseen = uw_diff_unseen(diff, value->new, value->label);
    if (unseen != NULL || role != UW_ROLE_INSTANCE)
        return (UwEffect){.doubt = unseen, .leaks = true};
    return (UwEffect){.rule = uw_diff_rule(diff, UW_RULE_NOT_CONSTRUCTIBLE, value->label, NULL)};
}

static UwEffect take_step(UwDiff *diff, const UwValue *value, UwMemberRole role, const char *name,
                          bool is_key)
{
    if (uw_diff_is_loose(diff, value))
        return (UwEffect){value, .is_absent = true};
    g_autofree char *key =
        g_strdup_printf("%p %d %d %s", (const void *)value, role, is_key, name != NULL ? name : "");
    UwEffect *step = g_hash_table_lookup(diff->steps, key);
    if (step == NULL) {
        step = g_new(UwEffect, 1);
        *step = name != NULL ? find_member(diff, value, role, name, is_key)
                             : find_unnamed(diff, value, role);
        g_hash_table_insert(diff->steps, g_steal_pointer(&key), step);
    }
    return *step;
}

UwEffect uw_diff_member(UwDiff *diff, const UwValue *value, UwMemberRole role, const char *name)
{
    return take_step(diff, value, role, name, false);
}

UwEffect uw_diff_key(UwDiff *diff, const UwValue *value, const char *name)
{
    return take_step(diff, value, UW_ROLE_VALUE, name, true);
}

static bool has_key(const UwTerm *object, const char *name)
{
    const UwTerm *field = uw_term_find(object, UW_ROLE_VALUE, name);
    return field != NULL && field->flags & (UW_TERM_DECLARED | UW_TERM_STORES);
}

/* Whether an object already lacks a required key, as a mock does. */
static bool is_partial(const UwView *view, const UwTerm *object)
{
    if (object->graph == NULL || uw_view_is_choice(view) ||
        uw_term_find(object, UW_ROLE_BASE, NULL) != NULL)
        return false;
    g_autoptr(GPtrArray) names = uw_view_names(view, UW_ROLE_VALUE);
    UW_EACH (const char, name, names) {
        UwFound found = uw_view_find(view, UW_ROLE_VALUE, name);
        if (found.view != NULL && !found.optional && !has_key(object, name))
            return true;
    }
    return false;
}

static void require_methods(UwDiff *diff, const UwValue *value, const UwTerm *object,
                            GPtrArray *rules)
{
    g_autoptr(GPtrArray) names = uw_view_names(value->new, UW_ROLE_VALUE);
    /* What merely embeds an interface is no interface. */
    UW_EACH (const char, name, uw_view_is_interface(value->new) ? names : NULL) {
        UwFound new = uw_view_find(value->new, UW_ROLE_VALUE, name);
        if (new.is_abstract && !has_key(object, name) &&
            uw_view_find(value->old, UW_ROLE_VALUE, name).view == NULL)
            g_ptr_array_add(rules, uw_diff_rule(diff, UW_RULE_REQUIRED_MEMBER,
                                                uw_diff_label(diff, value, new.owner, name), NULL));
    }
}

const char *uw_diff_required_keys(UwDiff *diff, const UwValue *value, const UwTerm *object,
                                  GPtrArray *rules)
{
    if (diff->ecosystem->language->implements_implicitly) {
        require_methods(diff, value, object, rules);
        return NULL;
    }
    if (is_partial(value->old, object))
        return NULL;
    const char *doubt = NULL;
    g_autoptr(GPtrArray) names = uw_view_names(value->new, UW_ROLE_VALUE);
    g_autoptr(GHashTable) renamed = g_hash_table_new(g_str_hash, g_str_equal);
    UW_EACH (const UwTerm, field, object->parts) {
        const UwRule *rule =
            field->role == UW_ROLE_VALUE ? uw_diff_key(diff, value, field->name).rule : NULL;
        if (rule != NULL && rule->replacement != NULL)
            g_hash_table_add(renamed, rule->replacement);
    }
    UW_EACH (const char, name, names) {
        if (has_key(object, name) || g_hash_table_contains(renamed, name))
            continue;
        UwFound old = uw_view_find(value->old, UW_ROLE_VALUE, name),
                new = uw_view_find(value->new, UW_ROLE_VALUE, name);
        if (new.view == NULL || new.optional || (old.view != NULL && !old.optional))
            continue;
        const char *label = uw_diff_label(diff, value, new.owner, name);
        if ((uw_view_is_choice(value->new) && !uw_view_always_has(value->new, name)) ||
            uw_term_find(object, UW_ROLE_BASE, NULL) != NULL ||
            uw_diff_unseen(diff, value->old, label) != NULL)
            doubt = uw_diff_say(diff, "`%s` may be required here in %s", label, diff->to);
        else
            g_ptr_array_add(rules, uw_diff_rule(diff, UW_RULE_REQUIRED_KEY, label, NULL));
    }
    return doubt;
}
