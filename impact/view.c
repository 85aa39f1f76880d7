#include "impact/view.h"

#include "core/base/macros.h"

#include <string.h>

#define DEPTH_LIMIT 150
#define STEP_LIMIT 50000 /* for one question */
#define PART_LIMIT 3000
#define JOIN_LIMIT 300 /* parts of a member that several declare, as each step multiplies them */

/* A list that sets type variables, or that holds the filters over an object. */
typedef struct Binding Binding;
struct Binding {
    const UwShape *key; /* the variable, or the filter */
    const UwShape *shape;
    const Binding *scope; /* in which `shape` is read */
    const UwView *self;   /* in place of the others: what UW_SHAPE_SELF is */
    const Binding *next;
};

/* Compared as bytes, so it has no padding. */
typedef struct {
    const UwShape *shape;
    const Binding *scope, *filters;
    guint32 bases; /* how many of the parts after it it inherits from */
    guint16 is_inherited, is_alternative;
} Part;

struct UwView {
    UwViewer *viewer;
    const Part *parts;
    unsigned count;
};

/* A shape about to be worked out. */
typedef struct {
    Part part;
    const UwShape *applied; /* the APPLY whose arguments are still to be given out */
    const Binding *applied_scope;
} Task;

typedef struct {
    const UwMember *member;
    const Binding *scope;
    const UwMember *deprecation;
    const char *owner;
    bool optional;
    const char *needs;
} Hit;

/* What a view has in a role, or with another view in place of the name what both make together. */
typedef struct {
    const UwView *view;
    const void *name; /* interned */
    UwMemberRole role;
    UwFound found;
} Answer;

struct UwViewer {
    UwLinkFunc link;
    void *data;
    GHashTable *bindings, *views; /* sets of Binding and of UwView */
    GHashTable *known;   /* a Binding with only a shape and a scope to its UwView */
    GHashTable *answers; /* a set of Answer */
    GStringChunk *names;
    unsigned depth, steps;
};

static const UwShape untyped = {UW_SHAPE_UNTYPED, .name = ""};
static const UwShape too_deep = {UW_SHAPE_OPEN, .name = "its type is too involved to work out"};
static const UwShape not_found = {UW_SHAPE_OPEN, .name = "its type could not be worked out"};
static const UwShape not_linked = {UW_SHAPE_OPEN,
                                   .name = "it comes from a package that could not be read"};

static void flatten(UwViewer *viewer, Task task, GArray *parts);
static void collect(const UwView *view, UwMemberRole role, const char *name, GArray *hits);

static guint64 mix(guint64 hash, const void *pointer)
{
    hash = (hash ^ GPOINTER_TO_SIZE(pointer)) * G_GUINT64_CONSTANT(0x9e3779b97f4a7c15);
    return hash ^ (hash >> 29);
}

static guint hash_binding(const void *data)
{
    const Binding *binding = data;
    return mix(mix(mix(mix(mix(0, binding->key), binding->shape), binding->scope), binding->self), binding->next);
}

static gboolean equal_bindings(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(Binding)) == 0;
}

static guint hash_view(const void *data)
{
    const UwView *view = data;
    guint64 hash = view->count;
    for (const Part *part = view->parts; view->count > 0 && part < view->parts + view->count; part++)
        hash = mix(mix(hash, part->shape), part->scope);
    return hash;
}

static gboolean equal_views(const void *left, const void *right)
{
    const UwView *a = left, *b = right;
    return a->count == b->count && (a->count == 0 || memcmp(a->parts, b->parts, a->count * sizeof(Part)) == 0);
}

static void free_view(void *view)
{
    g_free((void *)((UwView *)view)->parts);
    g_free(view);
}

static guint hash_answer(const void *data)
{
    const Answer *answer = data;
    return mix(mix(answer->role, answer->view), answer->name);
}

static gboolean equal_answers(const void *left, const void *right)
{
    const Answer *a = left, *b = right;
    return a->view == b->view && a->name == b->name && a->role == b->role;
}

UwViewer *uw_viewer_new(UwLinkFunc link, void *data)
{
    UwViewer *viewer = g_new(UwViewer, 1);
    *viewer = (UwViewer){link, data, g_hash_table_new_full(hash_binding, equal_bindings, g_free, NULL),
                   g_hash_table_new_full(hash_view, equal_views, free_view, NULL),
                   g_hash_table_new(NULL, NULL),
                   g_hash_table_new_full(hash_answer, equal_answers, g_free, NULL),
                   g_string_chunk_new(4 * UW_KIB)};
    return viewer;
}

void uw_viewer_free(UwViewer *viewer)
{
    if (viewer == NULL)
        return;
    GHashTable *tables[] = {viewer->bindings, viewer->views, viewer->known, viewer->answers};
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        g_hash_table_unref(tables[i]);
    g_string_chunk_free(viewer->names);
    g_free(viewer);
}

/* The scope, unless the shape comes to the same in any. That keeps equal views equal. */
static const Binding *scope_for(const UwShape *shape, const Binding *scope)
{
    return shape->has_variable || shape->has_self ? scope : NULL;
}

static const Binding *bind(UwViewer *viewer, Binding binding)
{
    if (binding.shape != NULL)
        binding.scope = scope_for(binding.shape, binding.scope);
    Binding *kept = g_hash_table_lookup(viewer->bindings, &binding);
    if (kept == NULL)
        g_hash_table_add(viewer->bindings, kept = g_memdup2(&binding, sizeof binding));
    return kept;
}

static const UwView *keep_view(UwViewer *viewer, const GArray *parts)
{
    UwView view = {viewer, (const void *)parts->data, parts->len};
    UwView *kept = g_hash_table_lookup(viewer->views, &view);
    if (kept == NULL) {
        view.parts = g_memdup2(parts->data, parts->len * sizeof(Part));
        g_hash_table_add(viewer->views, kept = g_memdup2(&view, sizeof view));
    }
    return kept;
}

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
    part.scope = scope_for(part.shape, part.scope);
    for (size_t i = 0; i < parts->len; i++) {
        const Part *other = &g_array_index(parts, Part, i);
        if (other->shape == part.shape && other->scope == part.scope &&
            other->filters == part.filters)
            return false;
    }
    g_array_append_val(parts, part);
    return part.shape != &too_deep;
}

static const UwView *view_in(UwViewer *viewer, const UwShape *shape, const Binding *scope)
{
    const Binding *key = bind(viewer, (Binding){.shape = shape, .scope = scope});
    const UwView *view = g_hash_table_lookup(viewer->known, key);
    if (view == NULL) {
        g_autoptr(GArray) parts = g_array_new(false, false, sizeof(Part));
        flatten(viewer, (Task){{shape, scope}}, parts);
        view = keep_view(viewer, parts);
        g_hash_table_insert(viewer->known, (void *)key, (void *)view);
    }
    return view;
}

const UwView *uw_view_of(UwViewer *viewer, const UwShape *shape)
{
    return view_in(viewer, shape, NULL);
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
    asked.found.view = keep_view(a->viewer, parts);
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
            task.part.scope = bind(viewer, (Binding){variables[i].shape, arguments[i].shape,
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
    collect(view, UW_ROLE_VALUE, name, hits);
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
        const UwView *view = view_in(viewer, place, shape->kind == UW_SHAPE_PATH ? scope : NULL);
        if (shape->role == UW_ROLE_QUALIFIER)
            collect_qualifier(view, shape->name, hits);
        else
            collect(view, shape->role, shape->role <= UW_ROLE_TYPE ? shape->name : NULL, hits);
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
        const UwView *of = view_in(viewer, shape->of, task.part.scope);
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
        task.part.filters = bind(viewer, (Binding){shape, keys, task.part.scope, .next = last});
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
        const UwView *keys = view_in(viewer, filter->shape, filter->scope);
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

static void collect(const UwView *view, UwMemberRole role, const char *name, GArray *hits)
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
    collect(view, role, name, hits);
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
            scope = bind(view->viewer, (Binding){.self = view, .next = scope});
        found.view = uw_view_join(found.view, view_in(view->viewer, hit->member->shape, scope));
        if (hit > first && found.view->count > JOIN_LIMIT)
            return (UwFound){view_in(view->viewer, &too_deep, NULL), .owner = first->owner,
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
    Answer asked = {view, name != NULL ? g_string_chunk_insert_const(viewer->names, name) : NULL, role};
    const Answer *known = g_hash_table_lookup(viewer->answers, &asked);
    if (known != NULL)
        return known->found;
    asked.found = find(view, role, name);
    if (viewer->depth == 0) /* deep inside, a limit may have cut it short */
        g_hash_table_add(viewer->answers, g_memdup2(&asked, sizeof asked));
    return asked.found;
}

GPtrArray *uw_view_names(const UwView *view, UwMemberRole role)
{
    GPtrArray *names = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < view->count; i++) {
        unsigned count = 0;
        const UwMember *members = uw_shape_members(view->parts[i].shape, role, NULL, &count);
        for (size_t j = 0; j < count; j++)
            if (g_hash_table_add(seen, (void *)members[j].name))
                g_ptr_array_add(names, (void *)members[j].name);
    }
    return names;
}

const UwView *uw_view_instance(const UwView *view)
{
    const UwView *instance = uw_view_find(view, UW_ROLE_INSTANCE, NULL).view;
    const UwView *made = instance == NULL ? uw_view_find(view, UW_ROLE_NEW, NULL).view : NULL;
    return made != NULL ? uw_view_find(made, UW_ROLE_RESULT, NULL).view : instance;
}

GArray *uw_view_signatures(const UwView *view, UwMemberRole role)
{
    GArray *signatures = g_array_new(false, false, sizeof(UwSignature));
    g_autoptr(GArray) hits = g_array_new(false, false, sizeof(Hit));
    collect(view, role, NULL, hits);
    for (size_t i = 0; i < hits->len; i++) {
        const Hit *hit = &g_array_index(hits, Hit, i);
        if (hit->member->shape->kind != UW_SHAPE_SIGNATURE)
            continue;
        UwSignature signature = {view_in(view->viewer, hit->member->shape, hit->scope),
                                 hit->member};
        unsigned count = 0;
        const UwMember *parameters =
            uw_shape_members(hit->member->shape, UW_ROLE_PARAMETER, NULL, &count);
        for (unsigned j = 0; j < count; j++)
            if (!(parameters[j].flags & (UW_MEMBER_OPTIONAL | UW_MEMBER_REST)))
                signature.required = j + 1;
        bool has_rest = count > 0 && parameters[count - 1].flags & UW_MEMBER_REST;
        signature.most = has_rest ? G_MAXUINT : count;
        g_array_append_val(signatures, signature);
    }
    return signatures;
}

const UwMember *uw_signature_member(const UwSignature *signature, unsigned index)
{
    unsigned count = 0;
    const UwMember *parameters =
        uw_shape_members(signature->member->shape, UW_ROLE_PARAMETER, NULL, &count);
    return index < count ? &parameters[index] : NULL;
}

const UwView *uw_signature_parameter(const UwSignature *signature, unsigned index)
{
    unsigned count = 0;
    const UwMember *parameters =
        uw_shape_members(signature->member->shape, UW_ROLE_PARAMETER, NULL, &count);
    if (index >= signature->most)
        return NULL;
    return view_in(signature->view->viewer, parameters[MIN(index, count - 1)].shape,
                   signature->view->parts[0].scope);
}

UwShapeKind uw_shape_kind(const UwShape *shape)
{
    bool is_reference = shape->kind == UW_SHAPE_NAME || shape->kind == UW_SHAPE_PATH;
    return is_reference ? UW_SHAPE_AMBIENT : shape->kind;
}

bool uw_shape_is_bare(const UwShape *shape)
{
    unsigned bases = 0;
    uw_shape_members(shape, UW_ROLE_BASE, NULL, &bases);
    return bases > 0 && bases == shape->count;
}

bool uw_view_is_part(const UwView *part, const UwView *whole)
{
    for (size_t i = 0; part->count > 0 && i < whole->count; i++)
        if (whole->parts[i].shape == part->parts[0].shape)
            return true;
    return false;
}

const UwShape *uw_view_shape(const UwView *view, unsigned index)
{
    return index < view->count ? view->parts[index].shape : NULL;
}

const UwShape *uw_view_has(const UwView *view, UwShapeKind kind, const char *name)
{
    for (size_t i = 0; i < view->count; i++) {
        const UwShape *shape = view->parts[i].shape;
        if (uw_shape_kind(shape) == kind && (name == NULL || strcmp(shape->name, name) == 0))
            return shape;
    }
    return NULL;
}

const UwShape *uw_view_ambient_base(const UwView *view)
{
    for (size_t i = 0; i < view->count; i++)
        if (view->parts[i].is_inherited && uw_shape_kind(view->parts[i].shape) == UW_SHAPE_AMBIENT)
            return view->parts[i].shape;
    return NULL;
}

bool uw_view_is_choice(const UwView *view)
{
    unsigned objects = 0;
    for (size_t i = 0; i < view->count; i++)
        objects += view->parts[i].is_alternative && view->parts[i].shape->kind == UW_SHAPE_OBJECT;
    return objects > 1;
}

bool uw_view_always_has(const UwView *view, const char *name)
{
    for (size_t start = 0, end = 0; start < view->count; start = end) {
        for (end = start + 1; end < view->count && view->parts[end].is_inherited;)
            end++;
        const UwView choice = {view->viewer, view->parts + start, end - start};
        g_autoptr(GArray) hits = g_array_new(false, false, sizeof(Hit));
        collect(&choice, UW_ROLE_VALUE, name, hits);
        UwShapeKind kind = view->parts[start].shape->kind;
        if (hits->len == 0 && kind != UW_SHAPE_PRIMITIVE && kind != UW_SHAPE_LITERAL)
            return false;
    }
    return true;
}

/* The argument as it was written, through any variables that only pass it on. */
static const UwShape *bound_shape(const Binding *binding)
{
    for (const Binding *outer = binding->scope; outer != NULL; outer = outer->next)
        if (outer->key == binding->shape)
            return bound_shape(outer);
    return binding->shape;
}

guint64 uw_view_outline(const UwView *view)
{
    guint64 hash = view->count;
    for (size_t i = 0; i < view->count; i++) {
        hash = mix(hash, view->parts[i].shape);
        hash = mix(hash, view->parts[i].filters != NULL ? view->parts[i].filters->key : NULL);
        for (const Binding *binding = view->parts[i].scope; binding; binding = binding->next)
            if (binding->self == NULL)
                hash = mix(hash, bound_shape(binding));
    }
    return hash;
}
