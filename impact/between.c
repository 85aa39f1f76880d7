#include "impact/between.h"

#include "core/words.h"
#include "impact/release.h"
#include "impact/successors.h"

#include <string.h>

#define READ_LIMIT 3

typedef struct {
    UwReleaseApi api;
    bool is_read;
    GPtrArray *types; /* every object that has a name, as UwShape */
} Stop;

struct UwBetween {
    const UwSearch *search;
    GStrv modules;
    bool ignore_declarations;
    GArray *stops; /* Stop: the last release of each minor version, oldest first */
    unsigned reads;
};

static void clear_stop(void *data)
{
    Stop *stop = data;
    uw_release_api_clear(&stop->api);
    g_clear_pointer(&stop->types, g_ptr_array_unref);
}

static bool is_same_minor(const char *a, const char *b)
{
    const char *dot = strchr(a, '.');
    dot = dot != NULL ? strchr(dot + 1, '.') : NULL;
    return dot != NULL && strncmp(a, b, dot + 1 - a) == 0;
}

UwBetween *uw_between_new(const UwSearch *search, const UwSurfaceRequest *request)
{
    UwBetween *between = g_new(UwBetween, 1);
    *between = (UwBetween){search, g_strdupv((char **)request->modules),
                           request->ignore_declarations, g_array_new(false, false, sizeof(Stop))};
    g_array_set_clear_func(between->stops, clear_stop);
    const UwVersioning *versioning = search->ecosystem->versioning;
    const UwPackage *package = search->move->package;
    const char *last = NULL;
    for (size_t i = 0; i < package->releases->len; i++) {
        const UwRelease *release = uw_package_at(package, i);
        if (versioning->compare(release->version, search->from) <= 0 ||
            versioning->compare(release->version, search->move->to) >= 0 ||
            !versioning->is_stable(release->version) ||
            (versioning->succeeds != NULL && !versioning->succeeds(search->from, release->version)))
            continue;
        if (last != NULL && is_same_minor(last, release->version))
            g_array_set_size(between->stops, between->stops->len - 1);
        const Stop stop = {{release, .query = uw_search_query(search)}};
        g_array_append_val(between->stops, stop);
        last = release->version;
    }
    return between;
}

void uw_between_free(UwBetween *between)
{
    if (between == NULL)
        return;
    g_strfreev(between->modules);
    g_array_unref(between->stops);
    g_free(between);
}

static GPtrArray *list_types(const UwSurface *surface)
{
    g_autoptr(GPtrArray) shapes = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    GPtrArray *types = g_ptr_array_new();
    g_ptr_array_add(shapes, (void *)uw_surface_modules(surface));
    UW_EACH (UwShape, shape, shapes) {
        if (shape->kind == UW_SHAPE_OBJECT && *shape->name != '\0')
            g_ptr_array_add(types, shape);
        for (unsigned i = 0; i <= shape->count; i++) {
            const UwShape *next = i < shape->count ? shape->members[i].shape : shape->of;
            if (g_hash_table_add(seen, (void *)next))
                g_ptr_array_add(shapes, (void *)next);
        }
    }
    return types;
}

static void read_stop(UwBetween *between, Stop *stop)
{
    const UwSurfaceRequest request = {NULL, (const char *const *)between->modules,
                                      between->ignore_declarations};
    between->reads++;
    stop->is_read = true;
    uw_releases_read(between->search->context, between->search->ecosystem, &request, &stop->api, 1);
    stop->types = stop->api.surface != NULL ? list_types(stop->api.surface) : NULL;
}

static void add_types(UwDiff *diff, const Stop *stop, const char *name, GPtrArray *views)
{
    UW_EACH (const UwShape, type, stop->types)
        if (strcmp(type->name, name) == 0)
            g_ptr_array_add(views, (void *)uw_view_of(diff->viewer, type));
}

/* Adds each module; or only the one that `only` is in the installed release. */
static void add_modules(UwDiff *diff, const Stop *stop, const UwView *only, GPtrArray *views)
{
    const UwShape *all = uw_surface_modules(diff->old);
    for (const UwMember *old = all->members; old < all->members + all->count; old++) {
        const UwMember *module = uw_surface_module(stop->api.surface, old->name);
        if (module != NULL && strcmp(old->name, UW_MODULE_WORDS) != 0 &&
            (only == NULL || uw_view_of(diff->viewer, old->shape) == only))
            g_ptr_array_add(views, (void *)uw_view_of(diff->viewer, module->shape));
    }
}

/* Keywords and plain options have no name but the label of what takes them. */
static void add_inputs(const UwView *function, bool is_keywords, GPtrArray *views)
{
    for (UwMemberRole role = UW_ROLE_CALL; function != NULL && role <= UW_ROLE_NEW; role++) {
        g_autoptr(GArray) signatures = uw_view_signatures(function, role);
        for (unsigned i = 0; i < signatures->len; i++) {
            const UwSignature *signature = &g_array_index(signatures, UwSignature, i);
            const UwView *keywords = uw_view_find(signature->view, UW_ROLE_KEYWORDS, NULL).view;
            if (is_keywords && keywords != NULL)
                g_ptr_array_add(views, (void *)keywords);
            for (unsigned j = 0; !is_keywords && uw_signature_member(signature, j) != NULL; j++)
                g_ptr_array_add(views, (void *)uw_signature_parameter(signature, j));
        }
    }
}

/* What stands for `value` in that release, going by names. */
static GPtrArray *find_owners(UwDiff *diff, const Stop *stop, const UwValue *value,
                              const UwRenameQuery *query)
{
    GPtrArray *owners = g_ptr_array_new();
    if (value->is_module) {
        add_modules(diff, stop, value->old, owners);
    } else if (*query->owner != '\0' && !value->is_keywords) {
        add_types(diff, stop, query->owner, owners);
    } else {
        g_autoptr(GPtrArray) holders = g_ptr_array_new();
        const char *dot = strrchr(value->label, '.'), *name = dot ? dot + 1 : value->label;
        if (dot != NULL)
            add_types(diff, stop,
                      uw_diff_say(diff, "%.*s", (int)(dot - value->label), value->label), holders);
        if (holders->len == 0)
            add_modules(diff, stop, NULL, holders);
        UW_EACH (const UwView, holder, holders) {
            const UwView *named = uw_view_find(holder, UW_ROLE_VALUE, name).view;
            if (query->is_key)
                add_inputs(named, value->is_keywords, owners);
            else if (named != NULL)
                g_ptr_array_add(owners, (void *)named);
        }
    }
    return owners;
}

/* Returns whether the release has the member. */
static bool look_at(UwDiff *diff, const Stop *stop, const UwValue *value,
                    const UwRenameQuery *query, UwSighting *seen)
{
    g_autoptr(GPtrArray) owners = find_owners(diff, stop, value, query);
    const UwMember *first = NULL;
    bool has_it = false;
    UW_EACH (const UwView, owner, owners) {
        UwFound found = uw_view_find(owner, query->role, query->name);
        const UwMember *mark = uw_found_mark(diff, found);
        has_it |= found.view != NULL;
        if (mark != NULL && first == NULL)
            *seen = (UwSighting){found, stop->api.release->version};
        else if (mark != NULL && strcmp(mark->note, first->note) != 0)
            *seen = (UwSighting){.is_unsure = true};
        first = first ?: mark;
    }
    return has_it;
}

/* Most names go in a breaking release, so the search starts just before the last of those. */
static unsigned first_probe(const UwBetween *between)
{
    const UwSearch *search = between->search;
    for (unsigned i = between->stops->len; i-- > 0;)
        if (search->ecosystem->versioning->is_breaking(
                g_array_index(between->stops, Stop, i).api.release->version, search->move->to))
            return i;
    return between->stops->len - 1;
}

UwSighting uw_between_look(UwBetween *between, UwDiff *diff, const UwValue *value,
                           const UwRenameQuery *query)
{
    UwSighting seen = {0};
    /* A bisection for the last release that has the name. */
    for (unsigned low = 0, high = between->stops->len, at = first_probe(between);
         low < high && seen.version == NULL && !seen.is_unsure; at = low + (high - low) / 2) {
        Stop *stop = &g_array_index(between->stops, Stop, at);
        if (!stop->is_read && between->reads < READ_LIMIT)
            read_stop(between, stop);
        if (stop->api.surface == NULL)
            seen.is_unsure = true;
        else if (look_at(diff, stop, value, query, &seen))
            low = at + 1;
        else
            high = at;
    }
    return seen;
}
