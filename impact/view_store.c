/* The viewer's tables, through which equal things are the same pointer. */
#include "impact/view_private.h"

#include "core/base/macros.h"

#include <string.h>

static guint hash_binding(const void *data)
{
    const Binding *binding = data;
    return mix(mix(mix(mix(mix(0, binding->key), binding->shape), binding->scope), binding->self),
               binding->next);
}

static gboolean equal_bindings(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(Binding)) == 0;
}

static guint hash_view(const void *data)
{
    const UwView *view = data;
    guint64 hash = view->count;
    for (const Part *part = view->parts; view->count > 0 && part < view->parts + view->count;
         part++)
        hash = mix(mix(hash, part->shape), part->scope);
    return hash;
}

static gboolean equal_views(const void *left, const void *right)
{
    const UwView *a = left, *b = right;
    return a->count == b->count &&
           (a->count == 0 || memcmp(a->parts, b->parts, a->count * sizeof(Part)) == 0);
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
    *viewer = (UwViewer){link,
                         data,
                         g_hash_table_new_full(hash_binding, equal_bindings, g_free, NULL),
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

const Binding *uw_view_scope(const UwShape *shape, const Binding *scope)
{
    return shape->has_variable || shape->has_self ? scope : NULL;
}

const Binding *uw_viewer_bind(UwViewer *viewer, Binding binding)
{
    if (binding.shape != NULL)
        binding.scope = uw_view_scope(binding.shape, binding.scope);
    Binding *kept = g_hash_table_lookup(viewer->bindings, &binding);
    if (kept == NULL)
        g_hash_table_add(viewer->bindings, kept = g_memdup2(&binding, sizeof binding));
    return kept;
}

const UwView *uw_view_keep(UwViewer *viewer, const GArray *parts)
{
    UwView view = {viewer, (const void *)parts->data, parts->len};
    UwView *kept = g_hash_table_lookup(viewer->views, &view);
    if (kept == NULL) {
        view.parts = g_memdup2(parts->data, parts->len * sizeof(Part));
        g_hash_table_add(viewer->views, kept = g_memdup2(&view, sizeof view));
    }
    return kept;
}
