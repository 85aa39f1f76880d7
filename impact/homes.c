#include "impact/homes.h"

#include "impact/release.h"

#include <string.h>

#define HOME_LIMIT 50000

typedef struct {
    const char *name, *key;
    const UwView *view;
    const UwMember *module; /* NULL for a namespace inside one */
} Home;

/* The homes of one surface. */
typedef struct {
    UwReleaseApi api; /* empty where the surface is the diff's */
    GPtrArray *homes; /* Home, the outer before the inner */
    GHashTable *by_name, *by_view;
} Atlas;

struct UwHomes {
    const UwSearch *search;
    GHashTable *atlases; /* by release and keys */
    GHashTable *classes; /* a full name to that in the target */
};

static void free_atlas(void *data)
{
    Atlas *atlas = data;
    uw_release_api_clear(&atlas->api);
    g_ptr_array_unref(atlas->homes);
    g_hash_table_unref(atlas->by_name);
    g_hash_table_unref(atlas->by_view);
    g_free(atlas);
}

UwHomes *uw_homes_new(const UwSearch *search)
{
    UwHomes homes = {search, g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_atlas),
                     g_hash_table_new(g_str_hash, g_str_equal)};
    return g_memdup2(&homes, sizeof homes);
}

void uw_homes_free(UwHomes *homes)
{
    g_hash_table_unref(homes->atlases);
    g_hash_table_unref(homes->classes);
    g_free(homes);
}

static const UwImportOps *ops_of(const UwDiff *diff)
{
    return diff->ecosystem->language->imports;
}

static bool is_object(const UwView *view)
{
    return view != NULL && uw_view_has(view, UW_SHAPE_OBJECT, NULL) != NULL;
}

/* The member, if users are meant to take it from there. */
static const UwView *offered(const UwDiff *diff, const Home *home, UwMemberRole role,
                             const char *name)
{
    const UwFound found = uw_view_find(home->view, role, name);
    const UwImportOps *ops = ops_of(diff);
    bool is_public = found.view != NULL && *name != '_' && found.needs == NULL &&
                     !(found.flags & UW_MEMBER_INCIDENTAL) &&
                     (ops->offers == NULL || ops->offers(home->name, name, found.owner));
    return is_public ? found.view : NULL;
}

static void add_home(Atlas *atlas, Home home)
{
    Home *added = g_memdup2(&home, sizeof home);
    g_ptr_array_add(atlas->homes, added);
    if (!g_hash_table_contains(atlas->by_name, home.name))
        g_hash_table_insert(atlas->by_name, (void *)home.name, added);
    if (!g_hash_table_contains(atlas->by_view, home.view) && is_object(home.view))
        g_hash_table_insert(atlas->by_view, (void *)home.view, added);
}

static void add_namespaces(UwDiff *diff, Atlas *atlas, const Home *outer)
{
    const UwImportOps *ops = ops_of(diff);
    for (UwMemberRole role = UW_ROLE_VALUE; role <= UW_ROLE_TYPE; role++) {
        g_autoptr(GPtrArray) names = uw_view_names(outer->view, role);
        UW_EACH (const char, name, names) {
            const UwView *view =
                ops->is_namespace(role, name) ? offered(diff, outer, role, name) : NULL;
            if (is_object(view) && atlas->homes->len < HOME_LIMIT)
                add_home(atlas, (Home){uw_diff_say(diff, "%s%s%s", outer->name,
                                                   *outer->name ? ops->separator : "", name),
                                       outer->key, view});
        }
    }
}

static void chart(UwDiff *diff, Atlas *atlas, const UwSurface *surface, const char *package)
{
    const UwImportOps *ops = ops_of(diff);
    const UwShape *modules = uw_surface_modules(surface);
    for (const UwMember *each = modules->members; each < modules->members + modules->count;
         each++) {
        g_autofree char *name = ops->home(each->name, package);
        if (name != NULL && !(each->flags & UW_MEMBER_UNLOADABLE))
            add_home(atlas, (Home){uw_diff_say(diff, "%s", name), each->name,
                                   uw_view_of(diff->viewer, each->shape), each});
    }
    UW_EACH (const Home, home, ops->is_namespace != NULL ? atlas->homes : NULL)
        if (g_hash_table_lookup(atlas->by_view, home->view) == home)
            add_namespaces(diff, atlas, home);
}

/* Of the modules that the code imports if `whole` is NULL. `extra` may be NULL. A release that
 * cannot be read whole has no homes, which only leaves sites unmended. */
static const Atlas *atlas_of(UwDiff *diff, bool is_target, const char *whole, const char *extra)
{
    UwHomes *homes = diff->homes;
    const char *id = uw_diff_say(diff, "%d\n%s\n%s", is_target, whole ?: "", extra ?: "");
    Atlas *atlas = g_hash_table_lookup(homes->atlases, id);
    if (atlas != NULL)
        return atlas;
    atlas = g_new(Atlas, 1);
    *atlas = (Atlas){.homes = g_ptr_array_new_with_free_func(g_free),
                     g_hash_table_new(g_str_hash, g_str_equal),
                     g_hash_table_new(NULL, NULL)};
    g_hash_table_insert(homes->atlases, (void *)id, atlas);
    const UwSurface *surface = is_target ? diff->new : diff->old;
    if (whole != NULL && homes->search != NULL) {
        const UwSearch *search = homes->search;
        const UwSurfaceRequest request = {NULL, UW_STRV(whole, extra), diff->ignores_declarations};
        atlas->api.release = is_target ? search->move->target : uw_search_installed(search);
        atlas->api.query = uw_search_query(search);
        uw_releases_read(search->context, diff->ecosystem, &request, &atlas->api, 1);
        surface = atlas->api.surface;
    }
    const bool is_renamed = is_target && diff->new_name != NULL && ops_of(diff)->names_modules;
    if (surface != NULL)
        chart(diff, atlas, surface, is_renamed ? diff->new_name : diff->import_name);
    return atlas;
}

static const Home *named(const Atlas *atlas, const char *name)
{
    return g_hash_table_lookup(atlas->by_name, name);
}

static const Atlas *whole_release(UwDiff *diff, const Home *origin, bool is_target)
{
    const UwImportOps *ops = ops_of(diff);
    g_autofree char *key = ops->whole_key != NULL ? ops->whole_key(origin->key) : NULL;
    const Atlas *atlas = atlas_of(diff, is_target, key, NULL);
    bool is_private = !is_target && key != NULL && named(atlas, origin->name) == NULL;
    return is_private ? atlas_of(diff, false, key, origin->key) : atlas;
}

static const Home *origin_of(UwDiff *diff, const UwView *view)
{
    return diff->is_whole ? NULL
                          : g_hash_table_lookup(atlas_of(diff, false, NULL, NULL)->by_view, view);
}

const char *uw_homes_name(UwDiff *diff, const UwValue *owner)
{
    const Home *origin = origin_of(diff, owner->old);
    return origin != NULL ? origin->name : NULL;
}

const UwView *uw_homes_view(UwDiff *diff, const UwValue *owner, const char *home)
{
    const Home *origin = origin_of(diff, owner->old);
    const Home *found = origin != NULL ? named(whole_release(diff, origin, true), home) : NULL;
    return found != NULL ? found->view : NULL;
}

static const char *shape_name(const UwView *view)
{
    const UwShape *shape = view != NULL ? uw_view_shape(view, 0) : NULL;
    return shape != NULL ? shape->name : "";
}

void uw_homes_assign(UwDiff *diff, const UwValue *owner, const char *home, UwRule *rule)
{
    uw_set_string(&rule->home, home);
    if (ops_of(diff)->names_modules)
        rule->kept_name = g_intern_string(shape_name(uw_homes_view(diff, owner, home)));
}

static bool is_function(const UwView *view)
{
    return uw_view_find(view, UW_ROLE_CALL, NULL).view != NULL;
}

static bool takes_same_calls(const UwView *old, const UwView *new)
{
    g_autoptr(GArray) before = uw_view_signatures(old, UW_ROLE_CALL);
    g_autoptr(GArray) after = uw_view_signatures(new, UW_ROLE_CALL);
    for (unsigned i = 0; i < before->len; i++)
        for (unsigned j = 0; j < after->len; j++) {
            const UwSignature *was = &g_array_index(before, UwSignature, i);
            const UwSignature *is = &g_array_index(after, UwSignature, j);
            if (is->required <= was->required && was->required <= is->most)
                return true;
        }
    return before->len + after->len == 0;
}

/* Whether both are the same sort of thing, and at least half of the members remain. */
static bool fits(const UwView *old, const UwView *new)
{
    if (new == NULL || uw_view_shape(old, 0) == NULL || uw_view_shape(new, 0) == NULL)
        return false;
    const UwShapeKind was = uw_shape_kind(uw_view_shape(old, 0));
    const UwView *old_instance = uw_view_instance(old), *new_instance = uw_view_instance(new);
    if (was == UW_SHAPE_OPEN || was == UW_SHAPE_AMBIENT ||
        was != uw_shape_kind(uw_view_shape(new, 0)) ||
        (old_instance == NULL) != (new_instance == NULL) ||
        (old_instance == NULL && !takes_same_calls(old, new)))
        return false;
    unsigned count = 0, kept = 0;
    const UwView *sides[][2] = {{old, new}, {old_instance, new_instance}};
    for (size_t i = 0; i < G_N_ELEMENTS(sides) && sides[i][0] != NULL; i++) {
        g_autoptr(GPtrArray) names = uw_view_names(sides[i][0], UW_ROLE_VALUE);
        count += names->len;
        UW_EACH (const char, name, names)
            kept += uw_view_find(sides[i][1], UW_ROLE_VALUE, name).view != NULL;
    }
    return kept * 2 >= count;
}

/* Plain values of one type have one view, so that does not make them the same thing. */
static bool has_identity(const UwView *view, UwMemberRole role)
{
    return role == UW_ROLE_TYPE || is_function(view) || uw_view_instance(view) != NULL;
}

/* Whether the installed release already had something else of that name there. */
static bool is_look_alike(UwDiff *diff, const Home *origin, const Home *home, UwMemberRole role,
                          const char *name)
{
    const Atlas *before = whole_release(diff, origin, false);
    const Home *own = named(before, origin->name);
    const UwView *gone = own != NULL ? uw_view_find(own->view, role, name).view : NULL;
    g_autofree char *earlier = ops_of(diff)->names_modules
                                   ? ops_of(diff)->home(home->key, diff->import_name)
                                   : g_strdup(home->name);
    const Home *was = named(before, earlier);
    const UwView *there = was != NULL ? uw_view_find(was->view, role, name).view : NULL;
    return gone == NULL || (there != NULL && (there != gone || !has_identity(gone, role)));
}

/* Of several paths to one thing, the outermost is its home. */
static const Home *outermost(UwDiff *diff, const GPtrArray *homes, UwMemberRole role,
                             const char *name)
{
    const Home *best = uw_each_at(homes, 0);
    UW_EACH (const Home, home, homes)
        best = strlen(home->name) < strlen(best->name) ? home : best;
    UW_EACH (const Home, home, homes) {
        const char *rest = home->name + strlen(best->name);
        if (!g_str_has_prefix(home->name, best->name) || (*best->name && g_ascii_isalnum(*rest)) ||
            offered(diff, home, role, name) != offered(diff, best, role, name))
            return NULL;
    }
    return best;
}

/* The homes where the member may be now. The caller owns the list. */
static GPtrArray *find_homes(UwDiff *diff, const Home *origin, UwMemberRole role, const char *name)
{
    GPtrArray *found = g_ptr_array_new();
    const UwView *old = uw_view_find(origin->view, role, name).view;
    if (old == NULL || !fits(old, old) ||
        g_strcmp0(name, diff->ecosystem->language->default_export) == 0 ||
        name[strspn(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_$")] != '\0')
        return found;
    const Atlas *target = whole_release(diff, origin, true);
    UW_EACH (const Home, home, target->homes)
        if (named(target, home->name) == home && strcmp(home->name, origin->name) != 0 &&
            fits(old, offered(diff, home, role, name)) &&
            !is_look_alike(diff, origin, home, role, name))
            g_ptr_array_add(found, (void *)home);
    return found;
}

static const char *last_part(const char *name)
{
    const char *slash = strrchr(name, '/'), *mark = slash ?: strrchr(name, '.');
    return mark != NULL ? mark + 1 : name;
}

static bool is_heir(UwDiff *diff, const Home *origin, const Home *home)
{
    unsigned count = 0, kept = 0;
    for (UwMemberRole role = UW_ROLE_VALUE; role <= UW_ROLE_TYPE; role++) {
        g_autoptr(GPtrArray) names = uw_view_names(origin->view, role);
        UW_EACH (const char, name, names) {
            const UwView *old = offered(diff, origin, role, name);
            if (old == NULL || g_strcmp0(name, diff->ecosystem->language->default_export) == 0)
                continue;
            count++;
            const UwView *new = offered(diff, home, role, name);
            kept += new != NULL && (!fits(old, old) || fits(old, new));
        }
    }
    bool has_same_name = strcmp(last_part(origin->name), last_part(home->name)) == 0;
    return takes_same_calls(origin->view, home->view) &&
           (has_same_name ? kept * 2 >= count : kept == count && count > 0);
}

/* The one new module that has all that `origin` had, or has its name and half of that. */
static const Home *find_heir(UwDiff *diff, const Home *origin)
{
    const Home *heir = NULL;
    UW_EACH (const Home, home, whole_release(diff, origin, true)->homes) {
        if (home->module == NULL || !is_heir(diff, origin, home))
            continue;
        const Atlas *before = whole_release(diff, origin, false);
        g_autofree char *earlier = ops_of(diff)->home(home->key, diff->import_name);
        if (before->homes->len == 0 || named(before, earlier) != NULL)
            continue;
        if (heir != NULL)
            return NULL;
        heir = home;
    }
    return heir;
}

/* What stands for a home that was broken up, so that each of its members is missed and sought. */
static const UwView *remains_of(UwDiff *diff, const Home *origin)
{
    for (UwMemberRole role = UW_ROLE_VALUE; role <= UW_ROLE_TYPE; role++) {
        g_autoptr(GPtrArray) names = uw_view_names(origin->view, role);
        UW_EACH (const char, name, names) {
            g_autoptr(GPtrArray) homes = find_homes(diff, origin, role, name);
            if (homes->len > 0)
                return uw_view_empty(origin->view);
        }
    }
    return NULL;
}

static const UwView *seek_submodule(UwDiff *diff, const Home *gone, UwRule *rule)
{
    const Home *heir = find_heir(diff, gone);
    const char *last = heir != NULL ? last_part(heir->name) : NULL;
    if (heir == NULL || last == heir->name)
        return remains_of(diff, gone);
    rule->replacement = g_strdup(last);
    rule->home = g_strndup(heir->name, last - 1 - heir->name);
    rule->is_module = true;
    return heir->view;
}

const UwView *uw_homes_seek(UwDiff *diff, const UwValue *owner, UwMemberRole role, const char *name,
                            UwRule *rule)
{
    const Home *origin = origin_of(diff, owner->old);
    if (origin == NULL)
        return NULL;
    const Home *gone = origin_of(diff, uw_view_find(owner->old, role, name).view);
    if (gone != NULL && ops_of(diff)->nests_modules)
        return seek_submodule(diff, gone, rule);
    g_autoptr(GPtrArray) homes = find_homes(diff, origin, role, name);
    const Home *home = outermost(diff, homes, role, name);
    if (home != NULL) {
        rule->replacement = g_strdup(name);
        uw_homes_assign(diff, owner, home->name, rule);
        return offered(diff, home, role, name);
    }
    if (homes->len > 1)
        rule->declined = g_strdup_printf("%s has `%s` in both `%s` and `%s`", diff->to, name,
                                         ((const Home *)homes->pdata[0])->name,
                                         ((const Home *)homes->pdata[1])->name);
    return homes->len == 0 && gone != NULL && gone->module == NULL ? remains_of(diff, gone) : NULL;
}

UwEffect uw_homes_seek_module(UwDiff *diff, const char *key, const UwValue *gone)
{
    const UwImportOps *ops = ops_of(diff);
    g_autofree char *name = !diff->is_whole ? ops->home(key, diff->import_name) : NULL;
    /* A wildcard's key may stand for no more than that its package exists. */
    const Home *origin = name == NULL           ? NULL
                         : is_object(gone->old) ? &(Home){name, key, gone->old}
                                                : named(atlas_of(diff, false, NULL, NULL), name);
    const Home *heir = origin != NULL ? find_heir(diff, origin) : NULL;
    UwValue module = *gone;
    if (heir == NULL) {
        module.new = origin != NULL &&is_object(gone->old) ? remains_of(diff, origin) : NULL;
        return (UwEffect){uw_diff_value(diff, module),
                          uw_diff_rule(diff, UW_RULE_REMOVED_MODULE, gone->label, NULL)};
    }
    UwRule *rule = uw_diff_rule(diff, UW_RULE_MOVED_MODULE, gone->label,
                                uw_diff_say(diff, "`%s`", heir->name));
    rule->replacement = g_strdup(heir->name);
    if (ops->names_modules && strcmp(shape_name(gone->old), shape_name(heir->view)) != 0)
        rule->kept_name = g_intern_string(shape_name(gone->old));
    module.new = is_object(gone->old) ? heir->view : NULL;
    module.is_own_default = heir->module->flags & UW_MEMBER_OWN_DEFAULT;
    return (UwEffect){uw_diff_value(diff, module), rule};
}

/* But for letter case and punctuation. */
static bool is_same_word(const char *a, const char *b)
{
    for (;; a++, b++) {
        a += strspn(a, "-_.");
        b += strspn(b, "-_.");
        if (*a == '\0' || g_ascii_tolower(*a) != g_ascii_tolower(*b))
            return *a == *b;
    }
}

const char *uw_homes_named_default(UwDiff *diff, const UwValue *module)
{
    const char *default_name = diff->ecosystem->language->default_export;
    if (default_name == NULL)
        return NULL;
    const UwView *old = has_identity(module->old, UW_ROLE_VALUE) ? module->old : uw_view_find(module->old, UW_ROLE_VALUE, default_name).view ?: module->old;
    g_autoptr(GPtrArray) names = uw_view_names(module->new, UW_ROLE_VALUE);
    const char *found = NULL;
    UW_EACH (const char, name, has_identity(old, UW_ROLE_VALUE) ? names : NULL) {
        const UwView *was = uw_view_find(module->old, UW_ROLE_VALUE, name).view;
        bool is_its_name = is_same_word(name, last_part(module->label)) ||
                           strcmp(name, shape_name(uw_view_instance(old) ?: old)) == 0;
        bool is_it = was != NULL && uw_view_is_part(was, old);
        if ((was != NULL ? !is_it : !is_its_name) || strcmp(name, default_name) == 0)
            continue;
        const UwView *new = uw_view_find(module->new, UW_ROLE_VALUE, name).view;
        if (new == NULL || (uw_view_instance(old) == NULL) != (uw_view_instance(new) == NULL) ||
            !takes_same_calls(old, new))
            continue;
        if (is_its_name)
            return name;
        found = found == NULL ? name : "";
    }
    return found != NULL && *found != '\0' ? found : NULL;
}

/* The full name of a class in the target; its own unless it has moved. */
static const char *class_in_target(UwDiff *diff, const char *name)
{
    const char *known = g_hash_table_lookup(diff->homes->classes, name);
    const Home *any = uw_each_at(atlas_of(diff, false, NULL, NULL)->homes, 0);
    if (known != NULL || any == NULL)
        return known ?: name;
    known = name;
    for (const char *dot = name; (dot = strchr(dot, '.')) != NULL; dot++) {
        g_autofree char *package = g_strndup(name, dot - name);
        g_autofree char *class = g_strndup(dot + 1, strcspn(dot + 1, "."));
        const Home *origin = named(whole_release(diff, any, false), package);
        const Home *kept = origin != NULL ? named(whole_release(diff, any, true), package) : NULL;
        if (origin == NULL || (kept != NULL && offered(diff, kept, UW_ROLE_VALUE, class) != NULL))
            continue;
        g_autoptr(GPtrArray) homes = find_homes(diff, origin, UW_ROLE_VALUE, class);
        const Home *home = outermost(diff, homes, UW_ROLE_VALUE, class);
        known = home != NULL ? uw_diff_say(diff, "%s%s", home->name, dot) : known;
    }
    g_hash_table_insert(diff->homes->classes, (void *)name, (void *)known);
    return known;
}

bool uw_homes_same_type(const UwDiff *diff, const char *a, const char *b)
{
    if (strcmp(a, b) == 0 || diff->is_whole || !diff->ecosystem->language->has_classes)
        return strcmp(a, b) == 0;
    UwDiff *own = (UwDiff *)diff; /* only its caches change */
    for (const char *signs = "<>[], ";; a++, b++) {
        const char *first = uw_diff_say(own, "%.*s", (int)strcspn(a, signs), a);
        const char *second = uw_diff_say(own, "%.*s", (int)strcspn(b, signs), b);
        if (first != second && (strcmp(last_part(first), last_part(second)) != 0 ||
                                class_in_target(own, first) != class_in_target(own, second)))
            return false;
        a += strlen(first);
        b += strlen(second);
        if (*a != *b || *a == '\0')
            return *a == *b;
    }
}
