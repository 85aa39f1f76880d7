#include "ecosystems/pypi/sources.h"

#include "core/base/netrc.h"
#include "core/base/url.h"
#include "ecosystems/pypi/user.h"

#include <string.h>

/* Of one install, from all the files and variables that have a say. */
#define INDEX_LIMIT 256

struct UwPypiSources {
    const UwPypiProject *project;
    const UwPypiUser *user;
    UwPypiSettings settings; /* of every layer, the strongest first; borrows the indexes */
    GPtrArray *general, *all;
    GHashTable *single; /* a name or URL to its list */
};

static bool is_same_url(const char *a, const char *b)
{
    return uw_url_is_below(a, b) && uw_url_is_below(b, a);
}

static const UwPypiIndex *find_index(const UwPypiSettings *settings, const char *name_or_url)
{
    UW_EACH (const UwPypiIndex, index, settings->indexes)
        if ((index->name != NULL && g_ascii_strcasecmp(index->name, name_or_url) == 0) ||
            is_same_url(index->url, name_or_url))
            return index;
    return NULL;
}

static const UwPypiIndex *find_main(const UwPypiSettings *settings)
{
    UW_EACH (const UwPypiIndex, index, settings->indexes)
        if (index->role == UW_PYPI_INDEX_MAIN)
            return index;
    return NULL;
}

static void add_layer(UwPypiSources *sources, const UwPypiProject *layer)
{
    if (layer == NULL)
        return;
    UwPypiSettings *settings = &sources->settings;
    UW_EACH (const UwPypiIndex, index, layer->settings.indexes)
        if (settings->indexes->len < INDEX_LIMIT &&
            !(index->name && find_index(settings, index->name)))
            g_ptr_array_add(settings->indexes, (void *)index);
    settings->minimum_age = MAX(settings->minimum_age, layer->settings.minimum_age);
    settings->no_index |= layer->settings.no_index;
    if (settings->strategy == UW_PYPI_USUAL_ORDER)
        settings->strategy = layer->settings.strategy;
}

static void add_files(UwPypiSources *sources, const UwPypiProject *project)
{
    add_layer(sources, project);
    UW_EACH (const UwPypiProject, part, project->parts)
        add_layer(sources, part);
    UW_EACH (const UwPypiProject, bound, project->bounds)
        add_layer(sources, bound);
}

static bool is_managed_by(const UwPypiSources *sources, const char *manager)
{
    return strcmp(sources->project->manager, manager) == 0;
}

static void gather(UwPypiSources *sources)
{
    const UwPypiProject *project = sources->project;
    const UwPypiIndex *own = find_main(&project->settings);
    bool mirrored = is_managed_by(sources, "pipenv") && own && g_strcmp0(own->name, "pypi") == 0;
    bool variables_first = mirrored || is_managed_by(sources, "uv");
    add_layer(sources, variables_first ? sources->user->variables : NULL);
    add_files(sources, project);
    if (project->top != NULL && find_main(&sources->settings) == NULL)
        add_files(sources, project->top);
    else
        add_layer(sources, project->top);
    add_layer(sources, project->configured_by);
    add_layer(sources, uw_each_at(project->locks, 0));
    /* For pip, an index in the file replaces the user's extra ones too. */
    bool replaced = find_main(&sources->settings) != NULL && !is_managed_by(sources, "uv") &&
                    !is_managed_by(sources, "pdm");
    unsigned count = sources->settings.indexes->len;
    add_layer(sources, variables_first ? NULL : sources->user->variables);
    add_layer(sources, sources->user->files);
    if (replaced)
        g_ptr_array_set_size(sources->settings.indexes, (int)count);
}

/* The caller owns it. */
static char *authorization_of(const UwPypiAccount *account)
{
    char *authorization = NULL;
    g_free(uw_url_strip_credentials(account->url, &authorization));
    if (account->password == NULL)
        return authorization;
    g_free(authorization);
    return uw_url_basic_authorization(account->username ? account->username : "",
                                      account->password);
}

/* Only an address that the user wrote ties an account to a host: an index's name does not, since
 * the repository chooses what the name stands for. */
static void apply_accounts(const UwPypiUser *user, UwSource *source, bool whole_origin)
{
    g_autofree char *origin = uw_url_origin(source->url);
    UW_EACH (const UwPypiAccount, account, origin != NULL ? user->accounts : NULL) {
        if (!(whole_origin ? uw_url_is_below(origin, account->url)
                           : uw_url_is_below(account->url, source->url)))
            continue;
        if (source->authorization == NULL)
            source->authorization = authorization_of(account);
        if (source->ca_file == NULL)
            source->ca_file = g_strdup(account->ca_file);
    }
}

static void add_credential(const UwPypiSources *sources, const UwPypiIndex *index, UwSource *source)
{
    const UwPypiUser *user = sources->user;
    g_autofree char *written = NULL;
    g_autofree char *bare = uw_url_strip_credentials(source->url, &written);
    const UwPypiAccount *named = uw_pypi_user_account(user, index->name);
    if (bare == NULL || (written != NULL && !(index->from_user && named && named->password)))
        return;
    apply_accounts(user, source, false);
    apply_accounts(user, source, true);
    /* A .netrc names no scheme, and a repository must not have it sent in the clear. */
    if (source->authorization == NULL &&
        (index->from_user || g_str_has_prefix(bare, "https:") || uw_url_is_loopback(bare)))
        source->authorization = uw_netrc_authorization(bare);
    if (source->authorization == NULL && named != NULL && named->password != NULL)
        uw_gaps_note(sources->project->reader->reading->gaps, sources->project->manifest,
                     "your password for the index `%s` is not used, since only the repository says "
                     "where that is; tie it to its host in ~/.netrc, or under `registries` in "
                     "Upwright's user config",
                     index->name);
}

static void add_source(const UwPypiSources *sources, GPtrArray *list, const UwPypiIndex *index,
                       bool last_resort)
{
    if (index->unusable || sources->settings.no_index)
        return;
    bool general = index->from_user && index->role == UW_PYPI_INDEX_MAIN;
    UwSourceKind kind = general ? UW_SOURCE_USER : UW_SOURCE_NAMED;
    UwSource *source = uw_sources_add(list, index->url ? kind : UW_SOURCE_DEFAULT, index->url);
    source->last_resort = last_resort;
    add_credential(sources, index, source);
    if (source->ca_file == NULL)
        source->ca_file = g_strdup(sources->user->ca_file);
}

/* The indexes for a package that names none, in the order that they are asked. */
static GPtrArray *general_order(const UwPypiSources *sources)
{
    static const UwPypiIndex usual = {.role = UW_PYPI_INDEX_MAIN};
    const UwPypiIndex *main = find_main(&sources->settings);
    bool main_last = is_managed_by(sources, "uv");
    GPtrArray *order = g_ptr_array_new();
    UW_EACH (const UwPypiIndex, index, sources->settings.indexes)
        if (index->role == UW_PYPI_INDEX_EXTRA || (index == main && !main_last))
            g_ptr_array_add(order, (void *)index);
    if (main == NULL || main_last)
        g_ptr_array_insert(order, main_last ? -1 : 0, (void *)(main != NULL ? main : &usual));
    UW_EACH (const UwPypiIndex, index, sources->settings.indexes)
        if (index->role == UW_PYPI_INDEX_FALLBACK)
            g_ptr_array_add(order, (void *)index);
    return order;
}

static void make_lists(UwPypiSources *sources)
{
    bool first_only = sources->settings.strategy == UW_PYPI_USUAL_ORDER
                          ? is_managed_by(sources, "uv")
                          : sources->settings.strategy == UW_PYPI_FIRST_INDEX;
    g_autoptr(GPtrArray) order = general_order(sources);
    bool blocked = false; /* an index that cannot be asked may be the one that has the package */
    UW_EACH (const UwPypiIndex, index, order) {
        bool last_resort = first_only || index->role == UW_PYPI_INDEX_FALLBACK;
        if (!(blocked && last_resort))
            add_source(sources, sources->general, index, last_resort);
        add_source(sources, sources->all, index, last_resort);
        blocked = blocked || index->unusable;
    }
    UW_EACH (const UwPypiIndex, index, sources->settings.indexes)
        if (index->role == UW_PYPI_INDEX_EXPLICIT)
            add_source(sources, sources->all, index, true);
}

UwPypiSources *uw_pypi_sources_new(const UwPypiProject *project)
{
    UwPypiSources *sources = g_new(UwPypiSources, 1);
    *sources = (UwPypiSources){
        .project = project,
        .user = uw_pypi_user_of(project->reader, project->manager),
        .settings.indexes = g_ptr_array_new(),
        .general = uw_sources_new(),
        .all = uw_sources_new(),
        .single =
            g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref),
    };
    gather(sources);
    make_lists(sources);
    return sources;
}

GPtrArray *uw_pypi_sources_all(UwPypiSources *sources)
{
    return sources->all;
}

static GPtrArray *list_for(UwPypiSources *sources, const char *wanted, bool locked)
{
    const UwPypiIndex *index = find_index(&sources->settings, wanted);
    bool is_address = strchr(wanted, '/') != NULL;
    /* The manager would lock anew from the index that is set now. With none set, the lockfile is
     * all that tells of a private one. */
    if (index == NULL && locked && (!is_address || find_main(&sources->settings) != NULL))
        return g_ptr_array_ref(sources->general);
    GPtrArray *list = uw_sources_new();
    if (index != NULL)
        add_source(sources, list, index, false);
    else if (locked || g_ascii_strcasecmp(wanted, "pypi") == 0)
        add_source(sources, list, &(UwPypiIndex){.url = locked ? wanted : NULL}, false);
    else
        uw_gaps_add(sources->project->reader->reading->gaps, sources->project->manifest,
                    "a dependency names an index that no setting defines; define it");
    return list;
}

GPtrArray *uw_pypi_sources_for(UwPypiSources *sources, const char *declared, const char *locked)
{
    const char *wanted = declared != NULL ? declared : locked;
    if (wanted == NULL)
        return sources->general;
    if (!g_hash_table_contains(sources->single, wanted))
        g_hash_table_insert(sources->single, (void *)wanted, list_for(sources, wanted, !declared));
    return g_hash_table_lookup(sources->single, wanted);
}

gint64 uw_pypi_sources_minimum_age(const UwPypiSources *sources)
{
    return sources->settings.minimum_age;
}

void uw_pypi_sources_free(UwPypiSources *sources)
{
    g_ptr_array_unref(sources->settings.indexes);
    g_ptr_array_unref(sources->general);
    g_ptr_array_unref(sources->all);
    g_hash_table_unref(sources->single);
    g_free(sources);
}
