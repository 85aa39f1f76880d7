/* What can be asked of a view once it is worked out. */
#include "impact/view_private.h"

#include "core/base/macros.h"

#include <string.h>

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
    uw_view_collect(view, role, NULL, hits);
    for (size_t i = 0; i < hits->len; i++) {
        const Hit *hit = &g_array_index(hits, Hit, i);
        if (hit->member->shape->kind != UW_SHAPE_SIGNATURE)
            continue;
        UwSignature signature = {uw_view_in(view->viewer, hit->member->shape, hit->scope),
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
    return uw_view_in(signature->view->viewer, parameters[MIN(index, count - 1)].shape,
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
        uw_view_collect(&choice, UW_ROLE_VALUE, name, hits);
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
