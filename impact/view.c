#include "impact/view_private.h"

#include "core/base/macros.h"

#include <string.h>

#define DEPTH_LIMIT 150
#define STEP_LIMIT 50000 /* for one question */
#define PART_LIMIT 3000
#define JOIN_LIMIT 300 /* parts of a member that several declare, as each step multiplies them */

static const UwShape untyped = {UW_SHAPE_UNTYPED, .name = ""};
static const UwShape too_deep = {UW_SHAPE_OPEN, .name = "its type is too involved to work out"};
static const UwShape not_found = {UW_SHAPE_OPEN, .name = "its type could not be worked out"};
static const UwShape not_linked = {UW_SHAPE_OPEN,
                                   .name = "it comes from a package that could not be read"};

static void flatten(UwViewer *viewer, Task task, GArray *parts);

/* Each recursion goes through here. Pair a true answer with `viewer->depth--`. */
static bool descend(UwViewer *viewer)
{
    if (viewer->depth == 0)
        viewer->steps = 0;
    if (viewer->depth >= DEPTH_LIMIT || ++viewer->steps > STEP_LIMIT)
        return false;
    viewer->depth++;
    return true;
}

static bool add_part(GArray *parts, Part part)
{
    if (parts->len >= PART_LIMIT)
        part = (Part){&too_deep};
    if (part.shape->count == 0)
        part.scope = part.filters = NULL;
    part.scope = uw_view_scope(part.shape, part.scope);
    for (size_t i = 0; i < parts->len; i++) {
        const Part *other = &g_array_index(parts, Part, i);
        if (other->shape == part.shape && other->scope == part.scope &&
            other->filters == part.filters)
            return false;
    }
    g_array_append_val(parts, part);
    return part.shape != &too_deep;
}

const UwView *uw_view_in(UwViewer *viewer, const UwShape *shape, const Binding *scope)
{
    const Binding *key = uw_viewer_bind(viewer, (Binding){.shape = shape, .scope = scope});
    const UwView *view = g_hash_table_lookup(viewer->known, key);
    if (view == NULL) {
        g_autoptr(GArray) parts = g_array_new(false, false, sizeof(Part));
        flatten(viewer, (Task){{shape, scope}}, parts);
        view = uw_view_keep(viewer, parts);
        g_hash_table_insert(viewer->known, (void *)key, (void *)view);
    }
    return view;
}

const UwView *uw_view_of(UwViewer *viewer, const UwShape *shape)
{
    return uw_view_in(viewer, shape, NULL);
}

const UwView *uw_view_unseen(const UwView *view)
{
    return uw_view_of(view->viewer, &untyped);
}

const UwView *uw_view_empty(const UwView *view)
{
    static const UwShape empty = {UW_SHAPE_OBJECT, .name = ""};
    return uw_view_of(view->viewer, &empty);
}

static void add_view(GArray *parts, const UwView *view)
{
    size_t first = parts->len;
    bool whole = true;
    for (size_t i = 0; i < view->count; i++)
        whole &= add_part(parts, view->parts[i]);
    for (size_t i = first; !whole && i < parts->len; i++)
        g_array_index(parts, Part, i).bases = 0; /* some are elsewhere now */
}

const UwView *uw_view_join(const UwView *a, const UwView *b)
{
    if (a == NULL || b == NULL || a == b)
        return a != NULL ? a : b;
    Answer asked = {a, b, UW_ROLES};
    const Answer *known = g_hash_table_lookup(a->viewer->answers, &asked);
    if (known != NULL)
        return known->found.view;
    g_autoptr(GArray) parts = g_array_sized_new(false, false, sizeof(Part), a->count + b->count);
    g_array_append_vals(parts, a->parts, a->count);
    add_view(parts, b);
    for (size_t i = 0; i < parts->len; i++)
        g_array_index(parts, Part, i).is_alternative = true;
    asked.found.view = uw_view_keep(a->viewer, parts);
    g_hash_table_add(a->viewer->answers, g_memdup2(&asked, sizeof asked));
    return asked.found.view;
}

static Task with_shape(Task task, const UwShape *shape, const Binding *scope)
{
    task.part.shape = shape;
    task.part.scope = scope;
    return task;
}

static void flatten_object(UwViewer *viewer, Task task, GArray *parts)
{
    const UwShape *shape = task.part.shape;
    unsigned count = 0, given = 0;
    const UwMember *variables = uw_shape_members(shape, UW_ROLE_VARIABLE, NULL, &count);
    if (count > 0 && task.applied != NULL) {
        const UwMember *arguments = uw_shape_members(task.applied, UW_ROLE_ARGUMENT, NULL, &given);
        for (size_t i = 0; i < MIN(count, given); i++)
            task.part.scope =
                uw_viewer_bind(viewer, (Binding){variables[i].shape, arguments[i].shape,
                                                 task.applied_scope, .next = task.part.scope});
        task.applied = NULL;
    }
    size_t index = parts->len;
    bool is_object = shape->kind == UW_SHAPE_OBJECT;
    if (is_object && !add_part(parts, task.part))
        return;
    const UwMember *bases = uw_shape_members(shape, UW_ROLE_BASE, NULL, &count);
    task.part.is_inherited |= is_object;
    task.part.is_alternative |= !is_object && count > 1;
    for (size_t i = 0; i < count; i++)
        flatten(viewer, with_shape(task, bases[i].shape, task.part.scope), parts);
    if (is_object)
        g_array_index(parts, Part, index).bases = parts->len - index - 1;
}

/* In `const a: a.Type`, the second `a` must not lead back to the first. */
static void collect_qualifier(const UwView *view, const char *name, GArray *hits)
{
    size_t kept = hits->len, first = hits->len;
    uw_view_collect(view, UW_ROLE_VALUE, name, hits);
    for (size_t i = first; i < hits->len; i++)
        if (g_array_index(hits, Hit, i).member->flags & UW_MEMBER_NAMESPACE)
            g_array_index(hits, Hit, kept++) = g_array_index(hits, Hit, i);
    if (kept > first)
        g_array_set_size(hits, kept);
}

/* Adds what a NAME or a PATH refers to. With no hit, returns what stands for it instead: something
 * open or ambient, or NULL if it is plainly absent. */
static const UwShape *refer(UwViewer *viewer, const UwShape *shape, const Binding *scope,
                            GArray *hits)
{
    size_t before = hits->len;
    const UwShape *place = shape->of, *open = NULL;
    for (size_t i = 0; i < DEPTH_LIMIT; i++, place = place->of) {
        const UwView *view = uw_view_in(viewer, place, shape->kind == UW_SHAPE_PATH ? scope : NULL);
        if (shape->role == UW_ROLE_QUALIFIER)
            collect_qualifier(view, shape->name, hits);
        else
            uw_view_collect(view, shape->role, shape->role <= UW_ROLE_TYPE ? shape->name : NULL,
                            hits);
        if (hits->len > before)
            return NULL;
        open = open != NULL ? open : uw_view_has(view, UW_SHAPE_OPEN, NULL);
        if (shape->kind == UW_SHAPE_PATH) {
            const UwShapeKind unseen[] = {UW_SHAPE_UNTYPED, UW_SHAPE_AMBIENT, UW_SHAPE_DATA};
            for (size_t j = 0; open == NULL && j < G_N_ELEMENTS(unseen); j++)
                open = uw_view_has(view, unseen[j], NULL);
            return open;
        }
        if (place->of->kind != UW_SHAPE_OBJECT)
            break;
    }
    return open;
}

/* What stands for a reference that found no member. */
static void flatten_missing(UwViewer *viewer, Task task, const UwShape *instead, GArray *parts)
{
    const UwShape *shape = task.part.shape;
    if (shape->kind == UW_SHAPE_PATH && (instead == NULL || instead->kind != UW_SHAPE_OPEN)) {
        const UwView *of = uw_view_in(viewer, shape->of, task.part.scope);
        const UwView *view = shape->role == UW_ROLE_INSTANCE ? uw_view_instance(of)
                             : shape->role == UW_ROLE_VALUE
                                 ? uw_view_find(of, UW_ROLE_INDEX, NULL).view
                                 : NULL;
        if (view != NULL) {
            add_view(parts, view);
            return;
        }
    }
    /* A result or an element with a name is only inferred, and may be anything if it is not found.
     */
    bool is_open = instead != NULL && instead->kind == UW_SHAPE_OPEN && instead != &not_found;
    if (shape->role == UW_ROLE_KEYWORDS && !is_open)
        return;
    if ((shape->role == UW_ROLE_RESULT || shape->role == UW_ROLE_ELEMENT) && *shape->name != '\0' &&
        !is_open)
        instead = &untyped;
    /* The NAME itself counts as an ambient shape: see uw_shape_kind. */
    if (instead == NULL)
        instead = shape->kind == UW_SHAPE_NAME ? shape : &not_found;
    else if (uw_shape_kind(instead) == UW_SHAPE_AMBIENT && *shape->name != '\0')
        instead = shape;
    add_part(parts, with_shape(task, instead, NULL).part);
    if (task.applied != NULL) /* so that the arguments of `Map<K, V>` are not lost */
        add_part(parts, with_shape(task, task.applied, task.applied_scope).part);
}

static void flatten_reference(UwViewer *viewer, Task task, GArray *parts)
{
    g_autoptr(GArray) hits = g_array_new(false, false, sizeof(Hit));
    const UwShape *instead = refer(viewer, task.part.shape, task.part.scope, hits);
    if (hits->len == 0)
        flatten_missing(viewer, task, instead, parts);
    for (size_t i = 0; i < hits->len; i++) {
        const Hit *hit = &g_array_index(hits, Hit, i);
        flatten(viewer, with_shape(task, hit->member->shape, hit->scope), parts);
    }
}

static void flatten_variable(UwViewer *viewer, Task task, GArray *parts)
{
    const UwShape *shape = task.part.shape;
    const Binding *set = task.part.scope;
    while (set != NULL && (shape->kind == UW_SHAPE_SELF ? set->self == NULL : set->key != shape))
        set = set->next;
    if (set == NULL)
        flatten(viewer, with_shape(task, shape->of, task.part.scope), parts);
    else if (set->self != NULL)
        add_view(parts, set->self);
    else
        flatten(viewer, with_shape(task, set->shape, set->scope), parts);
}

static void flatten_filter(UwViewer *viewer, Task task, GArray *parts)
{
    const UwShape *shape = task.part.shape;
    unsigned count = 0;
    const UwMember *argument = uw_shape_members(shape, UW_ROLE_ARGUMENT, NULL, &count);
    const UwShape *keys = count > 0 ? argument->shape : &not_found;
    const Binding *last = task.part.filters;
    /* Modules that re-export each other would pile up the same filter without end. */
    if (last == NULL || last->key->kind != shape->kind || last->shape != keys)
        task.part.filters =
            uw_viewer_bind(viewer, (Binding){shape, keys, task.part.scope, .next = last});
    flatten(viewer, with_shape(task, shape->of, task.part.scope), parts);
}

static void flatten_apply(UwViewer *viewer, Task task, GArray *parts)
{
    task.applied = task.part.shape;
    task.applied_scope = task.part.scope;
    flatten(viewer, with_shape(task, task.applied->of, task.part.scope), parts);
}

static void flatten_foreign(UwViewer *viewer, Task task, GArray *parts)
{
    const UwShape *module = viewer->link(task.part.shape, viewer->data);
    flatten(viewer, with_shape(task, module != NULL ? module : &not_linked, NULL), parts);
}

static void flatten(UwViewer *viewer, Task task, GArray *parts)
{
    static void (*const by_kind[UW_SHAPE_KINDS])(UwViewer *, Task, GArray *) = {
        [UW_SHAPE_OBJECT] = flatten_object,     [UW_SHAPE_UNION] = flatten_object,
        [UW_SHAPE_NAME] = flatten_reference,    [UW_SHAPE_PATH] = flatten_reference,
        [UW_SHAPE_VARIABLE] = flatten_variable, [UW_SHAPE_SELF] = flatten_variable,
        [UW_SHAPE_OMIT] = flatten_filter,       [UW_SHAPE_PICK] = flatten_filter,
        [UW_SHAPE_PARTIAL] = flatten_filter,    [UW_SHAPE_APPLY] = flatten_apply,
        [UW_SHAPE_FOREIGN] = flatten_foreign,
    };
    if (by_kind[task.part.shape->kind] == NULL) {
        add_part(parts, task.part);
    } else if (descend(viewer)) {
        by_kind[task.part.shape->kind](viewer, task, parts);
        viewer->depth--;
    } else {
        add_part(parts, (Part){&too_deep});
    }
}

/* Whether the filters let a member through. Keys that cannot be listed let everything through. */
static bool passes(UwViewer *viewer, const Binding *filter, const char *name, bool *optional)
{
    for (; filter != NULL && name != NULL; filter = filter->next) {
        if (filter->key->kind == UW_SHAPE_PARTIAL) {
            *optional = true;
            continue;
        }
        const UwView *keys = uw_view_in(viewer, filter->shape, filter->scope);
        bool listed = uw_view_has(keys, UW_SHAPE_LITERAL, name) != NULL;
        bool exact = true;
        for (size_t i = 0; i < keys->count; i++)
            exact &= keys->parts[i].shape->kind == UW_SHAPE_LITERAL;
        if (filter->key->kind == UW_SHAPE_OMIT ? listed : exact && !listed)
            return false;
        *optional |= !exact;
    }
    return true;
}

static void add_hit(UwViewer *viewer, Hit hit, GArray *hits)
{
    const UwShape *shape = hit.member->shape;
    bool is_reference = shape->kind == UW_SHAPE_NAME || shape->kind == UW_SHAPE_PATH;
    if (!(hit.member->flags & UW_MEMBER_ALIAS) || !is_reference || !descend(viewer)) {
        g_array_append_val(hits, hit);
        return;
    }
    size_t first = hits->len;
    if (refer(viewer, shape, hit.scope, hits) != NULL)
        g_array_append_val(hits, hit);
    viewer->depth--;
    for (size_t i = first; hit.needs != NULL && i < hits->len; i++)
        g_array_index(hits, Hit, i).needs = hit.needs;
    for (size_t i = first; hit.deprecation != NULL && i < hits->len; i++)
        g_array_index(hits, Hit, i).deprecation = hit.deprecation;
}

void uw_view_collect(const UwView *view, UwMemberRole role, const char *name, GArray *hits)
{
    for (size_t i = 0; i < view->count; i++) {
        const Part *part = &view->parts[i];
        unsigned count = 0;
        const UwMember *members = uw_shape_members(part->shape, role, name, &count);
        bool optional = false;
        if (count == 0 || !passes(view->viewer, part->filters, name, &optional))
            continue;
        size_t before = hits->len;
        for (const UwMember *member = members; member < members + count; member++)
            add_hit(view->viewer,
                    (Hit){member, part->scope, *member->note != '\0' ? member : NULL,
                          part->shape->name, optional || member->flags & UW_MEMBER_OPTIONAL,
                          *member->needs != '\0' ? member->needs : NULL},
                    hits);
        if (hits->len > before && role != UW_ROLE_CALL)
            i += part->bases; /* overridden */
    }
}

static UwFound find(const UwView *view, UwMemberRole role, const char *name)
{
    g_autoptr(GArray) hits = g_array_new(false, false, sizeof(Hit));
    uw_view_collect(view, role, name, hits);
    if (hits->len == 0)
        return (UwFound){.owner = ""};
    const Hit *first = &g_array_index(hits, Hit, 0);
    UwFound found = {.deprecation = first->deprecation,
                     .owner = first->owner,
                     .flags = first->member->flags,
                     .spelling = *first->member->spelling != '\0' ? first->member->spelling : NULL,
                     .needs = first->needs,
                     .is_abstract = true};
    for (const Hit *hit = first; hit < first + hits->len; hit++) {
        const Binding *scope = hit->scope;
        /* In a tuple, the self type is still that of what has the tuple. */
        bool is_of_tuple = name != NULL && g_ascii_isdigit(*name) && *hit->owner == '\0';
        if (role == UW_ROLE_VALUE && hit->member->shape->has_self && !is_of_tuple)
            scope = uw_viewer_bind(view->viewer, (Binding){.self = view, .next = scope});
        found.view = uw_view_join(found.view, uw_view_in(view->viewer, hit->member->shape, scope));
        if (hit > first && found.view->count > JOIN_LIMIT)
            return (UwFound){uw_view_in(view->viewer, &too_deep, NULL), .owner = first->owner,
                             .optional = true};
        found.optional |= hit->optional;
        found.needs = hit->needs != NULL ? found.needs : NULL;
        found.is_abstract &= (hit->member->flags & UW_MEMBER_ABSTRACT) != 0;
        found.deprecation = hit->deprecation != NULL ? found.deprecation : NULL;
    }
    return found;
}

UwFound uw_view_find(const UwView *view, UwMemberRole role, const char *name)
{
    unsigned count = 0;
    for (size_t i = 0; count == 0 && i < view->count; i++)
        uw_shape_members(view->parts[i].shape, role, name, &count);
    if (count == 0)
        return (UwFound){.owner = ""};
    UwViewer *viewer = view->viewer;
    Answer asked = {view, name != NULL ? g_string_chunk_insert_const(viewer->names, name) : NULL,
                    role};
    const Answer *known = g_hash_table_lookup(viewer->answers, &asked);
    if (known != NULL)
        return known->found;
    asked.found = find(view, role, name);
    if (viewer->depth == 0) /* deep inside, a limit may have cut it short */
        g_hash_table_add(viewer->answers, g_memdup2(&asked, sizeof asked));
    return asked.found;
}
