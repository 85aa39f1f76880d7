/* Compares all that can be reached from a value, nearest first. */
#include "impact/diff.h"

#include "impact/guarantees.h"

#include <string.h>

#define PAIR_LIMIT 30000 /* for one value, and for all together beyond their first few */
#define FEW_PAIRS 100
#define SIGNATURE_LIMIT 40 /* each is tried against all the others */
#define WHOLE_PAIR_LIMIT 2000000

typedef struct {
    const UwValue *value;
    bool is_input;
    const char *module;
} Pair;

typedef struct {
    UwDiff *diff;
    GArray *pairs; /* Pair, in the order they are compared */
    GHashTable *seen;
    GArray *differences; /* where all are wanted, and not only the first; else NULL */
    const char *module;  /* of the pair at hand */
    unsigned unseen;
    const char *first_unseen;
    GHashTable *spelt; /* the only names of values that count; NULL for all */
} Walk;

static bool is_own(const UwSurface *surface, const UwShape *shape)
{
    size_t count = 0;
    const UwShape *first = uw_surface_shapes(surface, &count);
    return GPOINTER_TO_SIZE(shape) - GPOINTER_TO_SIZE(first) < count * sizeof(UwShape);
}

static void visit(Walk *walk, const UwValue *value, bool is_input)
{
    if (value == NULL)
        return;
    /* A whole diff is of declarations: each of the package's own, once. */
    const UwShape *declared =
        walk->differences != NULL ? uw_view_has(value->old, UW_SHAPE_OBJECT, NULL) : NULL;
    if (declared != NULL && !value->is_module && *declared->name != '\0') {
        guint64 key = GPOINTER_TO_SIZE(declared) + is_input;
        if (uw_view_is_choice(value->old) &&
            uw_view_find(value->old, UW_ROLE_CALL, NULL).view == NULL)
            return;
        if ((value->resolved == UW_RESOLVED_IMPORT || is_own(walk->diff->old, declared)) &&
            g_hash_table_add(walk->seen, g_memdup2(&key, sizeof key)))
            g_array_append_val(walk->pairs, ((Pair){value, is_input, walk->module}));
        return;
    }
    guint64 old = uw_view_outline(value->old), new = uw_view_outline(value->new);
    /* One thing of a dependency that stays, though it was reached by two ways. */
    if (old == new &&uw_view_has(value->old, UW_SHAPE_OPEN, NULL) == NULL)
        return;
    guint64 outline = old * 3 + new * 2 + is_input;
    if (g_hash_table_add(walk->seen, g_memdup2(&outline, sizeof outline)))
        g_array_append_val(walk->pairs, ((Pair){value, is_input, walk->module}));
}

/* The finding of one step, if it has one; otherwise its value is visited. */
static const char *take(Walk *walk, UwEffect step, bool is_input)
{
    visit(walk, step.value, is_input);
    if (walk->differences != NULL && step.rule != NULL)
        g_array_append_val(walk->differences, ((UwDifference){walk->module, step.rule}));
    if (walk->differences != NULL)
        return NULL;
    return step.rule != NULL && step.rule->kind != UW_RULE_DEPRECATED ? step.rule->message
                                                                      : step.doubt;
}

static const char *compare_members(Walk *walk, Pair pair)
{
    const char *found = NULL;
    for (UwMemberRole role = UW_ROLE_VALUE; role <= UW_ROLE_TYPE; role++) {
        g_autoptr(GPtrArray) names = uw_view_names(pair.value->old, role);
        for (size_t i = 0; found == NULL && i < names->len; i++) {
            const char *name = names->pdata[i];
            if (walk->diff->loose_names != NULL &&
                !g_hash_table_contains(walk->diff->loose_names, name))
                continue;
            /* A pattern takes a tuple apart without a name. */
            if (walk->spelt != NULL && role == UW_ROLE_VALUE && !g_ascii_isdigit(*name) &&
                !g_hash_table_contains(walk->spelt, name))
                continue;
            if (*name == '_' && !g_str_has_suffix(name, "__"))
                continue; /* private by custom */
            UwEffect step = pair.is_input && role == UW_ROLE_VALUE
                                ? uw_diff_key(walk->diff, pair.value, names->pdata[i])
                                : uw_diff_member(walk->diff, pair.value, role, names->pdata[i]);
            found = step.is_absent ? NULL : take(walk, step, pair.is_input);
        }
    }
    const UwMemberRole roles[] = {UW_ROLE_INDEX, UW_ROLE_ELEMENT, UW_ROLE_AWAITED, UW_ROLE_ARGUMENT,
                                  UW_ROLE_INSTANCE};
    for (size_t i = 0; found == NULL && i < G_N_ELEMENTS(roles); i++) {
        if (uw_view_find(pair.value->old, roles[i], NULL).view == NULL)
            continue;
        UwEffect step = uw_diff_member(walk->diff, pair.value, roles[i], NULL);
        step.rule = pair.is_input ? NULL : step.rule;
        found = take(walk, step, pair.is_input);
        if (walk->differences == NULL && roles[i] != UW_ROLE_INSTANCE &&
            uw_view_find(pair.value->new, roles[i], NULL).view == NULL)
            found = uw_diff_say(walk->diff, "`%s` has another shape in %s", pair.value->label,
                                walk->diff->to);
    }
    return found;
}

static const GPtrArray *no_values(const UwTerm *argument)
{
    (void)argument;
    return NULL;
}

/* Tries each signature with its fewest and its most arguments. */
static const char *compare_calls(Walk *walk, Pair pair, UwMemberRole role)
{
    g_autoptr(GArray) signatures = uw_view_signatures(pair.value->old, role);
    if (signatures->len > SIGNATURE_LIMIT && walk->differences == NULL)
        return uw_diff_say(walk->diff, "`%s` has too many signatures to compare whole",
                           pair.value->label);
    const char *found = NULL;
    for (unsigned i = 0; found == NULL && i < signatures->len * 2; i++) {
        const UwSignature *signature = &g_array_index(signatures, UwSignature, i / 2);
        UwTerm argument = {UW_TERM_JOIN};
        g_autoptr(GPtrArray) arguments = g_ptr_array_new();
        while (i % 2 == 0 ? arguments->len < signature->required
                          : uw_signature_member(signature, arguments->len) != NULL)
            g_ptr_array_add(arguments, &argument);
        const UwTerm call = {UW_TERM_CALL, role, .parts = arguments};
        g_auto(UwOverloads) chosen = {0};
        bool is_callback = pair.is_input && role == UW_ROLE_CALL;
        found =
            take(walk, uw_diff_call(walk->diff, pair.value, is_callback ? NULL : &call, &chosen),
                 pair.is_input);
        for (unsigned j = 0; found == NULL && j < arguments->len; j++)
            found = take(walk, uw_diff_parameter(walk->diff, &chosen, j),
                         !pair.is_input && !walk->diff->ecosystem->language->has_classes);
        if (found == NULL && is_callback && i % 2 == 1 &&
            walk->diff->ecosystem->language->implements_implicitly)
            found = take(walk,
                         (UwEffect){.rule = uw_diff_override(walk->diff, &chosen, arguments->len)},
                         false);
        if (!is_callback)
            visit(walk, uw_diff_keywords(walk->diff, &chosen), !pair.is_input);
        if (found == NULL && !is_callback && walk->diff->ecosystem->language->has_static_types)
            found = take(
                walk, (UwEffect){.rule = uw_diff_arguments(walk->diff, &chosen, &call, no_values)},
                false);
    }
    return found;
}

static const char *compare_input(Walk *walk, const UwValue *value)
{
    const UwShape *shape = NULL;
    for (unsigned i = 0; (shape = uw_view_shape(value->old, i)) != NULL; i++) {
        bool is_literal = shape->kind == UW_SHAPE_LITERAL;
        if ((is_literal || shape->kind == UW_SHAPE_PRIMITIVE) &&
            !uw_view_accepts(value->new, is_literal ? "string" : shape->name,
                             is_literal ? shape->name : NULL))
            return uw_diff_say(walk->diff, "`%s` no longer accepts `%s` in %s", value->label,
                               shape->name, walk->diff->to);
    }
    if (uw_view_has(value->old, UW_SHAPE_DATA, NULL) != NULL &&
        !uw_view_accepts(value->new, "", NULL))
        return uw_diff_say(walk->diff, "`%s` accepts less in %s", value->label, walk->diff->to);
    g_autoptr(GPtrArray) rules = g_ptr_array_new();
    const char *doubt = uw_diff_required_keys(walk->diff, value, &(UwTerm){UW_TERM_OBJECT}, rules);
    const char *found = NULL;
    UW_EACH (const UwRule, rule, rules)
        found = found != NULL ? found : take(walk, (UwEffect){.rule = rule}, true);
    return found != NULL ? found : doubt;
}

static bool has_source(const UwView *view, const UwShape *open)
{
    const UwShape *shape = NULL;
    for (unsigned i = 0; open->of != NULL && open->of->kind == UW_SHAPE_LITERAL &&
                         (shape = uw_view_shape(view, i)) != NULL;
         i++)
        if (shape->kind == UW_SHAPE_OPEN && shape->of != NULL &&
            strcmp(shape->of->name, open->of->name) == 0)
            return true;
    return false;
}

bool uw_diff_is_same_source(const UwValue *value)
{
    const UwView *views[] = {value->old, value->new};
    const UwShape *shape = NULL;
    for (size_t side = 0; side < G_N_ELEMENTS(views); side++)
        for (unsigned i = 0; (shape = uw_view_shape(views[side], i)) != NULL; i++)
            if (shape->kind == UW_SHAPE_OPEN && !has_source(views[!side], shape))
                return false;
    return uw_view_has(value->old, UW_SHAPE_OPEN, NULL) != NULL;
}

static const char *compare_guarantees(Walk *walk, const UwValue *value)
{
    const UwRule *rule = uw_guarantee_lost(walk->diff, value, NULL);
    if (rule == NULL && walk->differences == NULL)
        rule = uw_guarantee_lost(walk->diff, value, UW_TOPIC_CALL);
    return take(walk, (UwEffect){.rule = rule}, false);
}

static const char *compare(Walk *walk, Pair pair)
{
    const UwValue *value = pair.value;
    const UwView *open =
        uw_view_has(value->old, UW_SHAPE_OPEN, NULL) != NULL ? value->old : value->new;
    const UwShape *unseen = uw_view_has(open, UW_SHAPE_OPEN, NULL);
    unseen = unseen != NULL && uw_diff_is_same_source(value) ? NULL : unseen;
    if (unseen == NULL && uw_view_shape(open, 0) != NULL &&
        uw_view_shape(open, 0)->kind == UW_SHAPE_OPEN)
        return NULL;
    if (unseen != NULL && walk->differences == NULL)
        return uw_diff_unseen(walk->diff, open, value->label);
    if (unseen != NULL && walk->unseen++ == 0)
        walk->first_unseen =
            uw_diff_say(walk->diff, "of `%s`, for one, %s", value->label, unseen->name);
    /* What a function without types reads from a parameter is no promise about it. */
    if (pair.is_input && uw_view_has(value->new, UW_SHAPE_UNTYPED, NULL) != NULL) {
        g_autoptr(GPtrArray) names = uw_view_names(value->old, UW_ROLE_VALUE);
        return names->len > 0 ? compare_members(walk, pair) : NULL;
    }
    bool has_classes = walk->diff->ecosystem->language->has_classes;
    /* A class that goes out of sight is not constructed there. */
    if (walk->diff->loose_names != NULL &&
        uw_view_find(value->old, UW_ROLE_INSTANCE, NULL).view != NULL)
        return compare_members(walk, pair);
    const char *found = pair.is_input && !has_classes ? compare_input(walk, value) : NULL;
    found = found != NULL && walk->differences == NULL ? found : compare_members(walk, pair);
    found = found != NULL ? found : compare_calls(walk, pair, UW_ROLE_CALL);
    found = found != NULL || pair.is_input ? found : compare_guarantees(walk, value);
    return found != NULL ? found : compare_calls(walk, pair, UW_ROLE_NEW);
}

const char *uw_diff_anything(UwDiff *diff, const UwValue *value, bool is_input)
{
    g_autofree char *key =
        g_strdup_printf("%p %p %d", (const void *)value->old, (const void *)value->new, is_input);
    if (diff->is_same_text || g_hash_table_contains(diff->differences, key))
        return g_hash_table_lookup(diff->differences, key);
    g_autoptr(GArray) pairs = g_array_new(false, false, sizeof(Pair));
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    if (diff->loose_names != NULL && diff->loose_seen == NULL)
        diff->loose_seen = g_hash_table_ref(seen);
    Walk walk = {diff, pairs, diff->loose_seen != NULL ? diff->loose_seen : seen};
    walk.spelt = value->is_module ? NULL : diff->spelt; /* a module may be passed on to anyone */
    visit(&walk, value, is_input);
    const char *found = NULL;
    for (size_t i = 0; found == NULL && i < pairs->len; i++)
        found = i < PAIR_LIMIT &&
                        (diff->loose_seen == NULL ||
                         g_hash_table_size(diff->loose_seen) < PAIR_LIMIT) &&
                        (i < FEW_PAIRS || diff->compared++ < PAIR_LIMIT)
                    ? compare(&walk, g_array_index(pairs, Pair, i))
                    : uw_diff_say(diff, "`%s` is too large to compare whole", value->label);
    g_hash_table_insert(diff->differences, g_steal_pointer(&key), (void *)found);
    return found;
}

void uw_diff_everything(UwDiff *diff, GArray *differences, UwGaps *gaps)
{
    diff->is_whole = true;
    g_autoptr(GArray) pairs = g_array_new(false, false, sizeof(Pair));
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    Walk walk = {diff, pairs, seen, differences};
    const UwShape *modules = uw_surface_modules(diff->old);
    for (unsigned i = 0; i < modules->count; i++) {
        const char *key = modules->members[i].name;
        const char *space = strrchr(key, ' ');
        walk.module = space != NULL ? space + 1 : key;
        take(&walk, uw_diff_module(diff, key, walk.module), false);
    }
    for (size_t i = 0; i < MIN(pairs->len, WHOLE_PAIR_LIMIT); i++) {
        walk.module = g_array_index(pairs, Pair, i).module;
        compare(&walk, g_array_index(pairs, Pair, i));
    }
    if (pairs->len > WHOLE_PAIR_LIMIT || modules->count == 0)
        uw_gaps_add(gaps, diff->package,
                    modules->count == 0 ? "it has no public module to compare"
                                        : "it is too large to compare whole");
    if (walk.unseen > 0)
        uw_gaps_note(gaps, diff->package, "%u %s could not be compared: %s", walk.unseen,
                     walk.unseen == 1 ? "part" : "parts", walk.first_unseen);
}
