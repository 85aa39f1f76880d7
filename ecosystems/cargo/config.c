#include "ecosystems/cargo/config.h"

#include "core/base/path.h"

#include <string.h>

#define MAX_REPLACEMENTS 16
#define VARIABLE_PREFIX "CARGO_REGISTRIES_"

struct UwCargoConfig {
    UwGaps *gaps;
    GPtrArray *repository; /* UwNode: its settings, nearest first */
    GPtrArray *folders;    /* where each of those applies */
    const UwNode *user, *credentials;
    GHashTable *sources; /* index to a list of one UwSource */
    GPtrArray *ordered;  /* the same lists, borrowed */
};

/* The registry's name and its git index are both told by their shape: Upwright holds no address. */
static bool is_default_name(const char *name)
{
    return g_pattern_match_simple("crates-??", name);
}

static const char *without_protocol(const char *index)
{
    return g_str_has_prefix(index, "registry+") ? index + strlen("registry+") : index;
}

bool uw_cargo_is_default_index(const char *index)
{
    return g_pattern_match_simple("https://github.com/rust-lang/*-index", without_protocol(index));
}

static bool is_same_index(const char *a, const char *b)
{
    if (a == NULL || b == NULL)
        return false;
    a = without_protocol(a);
    b = without_protocol(b);
    size_t length = strlen(a) - g_str_has_suffix(a, "/");
    return length == strlen(b) - g_str_has_suffix(b, "/") && strncmp(a, b, length) == 0;
}

/* Where both are there, Cargo takes the file without the extension. */
static const UwNode *read_either(UwCargoFiles *files, const char *path)
{
    const UwNode *plain = uw_cargo_files_get(files, path);
    g_autofree char *longer = g_strconcat(path, ".toml", NULL);
    return plain != NULL ? plain : uw_cargo_files_get(files, longer);
}

static const UwNode *read_user_file(UwCargoFiles *files, const char *name)
{
    const char *home = g_getenv("CARGO_HOME");
    g_autofree char *path = home != NULL && *home != '\0'
                                ? g_build_filename(home, name, NULL)
                                : g_build_filename(g_get_home_dir(), ".cargo", name, NULL);
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    return read_either(files, absolute);
}

UwCargoConfig *uw_cargo_config_new(UwCargoFiles *files, const char *folder)
{
    UwCargoConfig *config = g_new0(UwCargoConfig, 1);
    config->gaps = files->reading->gaps;
    config->repository = g_ptr_array_new();
    config->folders = uw_strings_new();
    for (char *at = g_strdup(folder), *above = NULL; at != NULL; g_free(at), at = above) {
        g_autofree char *path = uw_path_join(at, ".cargo/config");
        const UwNode *settings = read_either(files, path);
        if (settings != NULL) {
            g_ptr_array_add(config->repository, (void *)settings);
            g_ptr_array_add(config->folders, g_strdup(at));
        }
        above = uw_path_join(at, "..");
    }
    config->user = read_user_file(files, "config");
    config->credentials = read_user_file(files, "credentials");
    config->sources =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    config->ordered = g_ptr_array_new();
    return config;
}

void uw_cargo_config_each(const UwCargoConfig *config,
                          void (*visit)(const UwNode *settings, const char *folder, void *data),
                          void *data)
{
    visit(config->user, NULL, data);
    for (unsigned i = config->repository->len; i-- > 0;)
        visit(config->repository->pdata[i], config->folders->pdata[i], data);
}

void uw_cargo_config_free(UwCargoConfig *config)
{
    g_ptr_array_unref(config->folders);
    g_ptr_array_unref(config->repository);
    g_ptr_array_unref(config->ordered);
    g_hash_table_unref(config->sources);
    g_free(config);
}

static const char *variable(const char *registry, const char *key)
{
    g_autofree char *spelt = g_strconcat(VARIABLE_PREFIX, registry, "_", key, NULL);
    g_autofree char *name = g_ascii_strup(g_strdelimit(spelt, "-", '_'), -1);
    return g_getenv(name);
}

/* Sets `by_repository` if the value is the repository's. */
static const char *setting(const UwCargoConfig *config, const char *const *keys,
                           bool *by_repository)
{
    UW_EACH (const UwNode, settings, config->repository) {
        const char *value = uw_node_text(uw_node_follow(settings, keys));
        if (value != NULL) {
            *by_repository = true;
            return value;
        }
    }
    return uw_node_text(uw_node_follow(config->user, keys));
}

static const char *find_index(const UwCargoConfig *config, const char *name, bool *by_repository)
{
    const char *index = variable(name, "index");
    return index != NULL ? index
                         : setting(config, UW_STRV("registries", name, "index"), by_repository);
}

const char *uw_cargo_config_index(const UwCargoConfig *config, const char *registry)
{
    bool by_repository = false;
    return find_index(config, registry, &by_repository);
}

bool uw_cargo_config_is_default(const UwCargoConfig *config, const char *registry)
{
    return registry == NULL ||
           (is_default_name(registry) && uw_cargo_config_index(config, registry) == NULL);
}

/* A token goes only to the index that the user's own settings give its registry: a repository may
 * define the same name with any address. */
static const char *token_of(const UwCargoConfig *config, const char *name, const char *index)
{
    const UwNode *registry = uw_node_at(config->user, "registries", name);
    const char *own = variable(name, "index");
    if (!is_same_index(own != NULL ? own : uw_node_get_text(registry, "index"), index))
        return NULL;
    const char *token = variable(name, "token");
    if (token == NULL)
        token = uw_node_text(uw_node_at(config->credentials, "registries", name, "token"));
    return token != NULL ? token : uw_node_get_text(registry, "token");
}

static const char *find_token(const UwCargoConfig *config, const char *index)
{
    g_autoptr(GPtrArray) names = uw_strings_new();
    const UwNode *files[] = {config->user, config->credentials};
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++)
        UW_NODE_EACH (registry, uw_node_get(files[i], "registries"))
            if (registry->key != NULL)
                g_ptr_array_add(names, g_strdup(registry->key));
    g_auto(GStrv) variables = g_listenv();
    for (char **name = variables; *name != NULL; name++)
        if (g_pattern_match_simple(VARIABLE_PREFIX "?*_TOKEN", *name))
            g_ptr_array_add(names, g_strndup(*name + strlen(VARIABLE_PREFIX),
                                             strlen(*name) - strlen(VARIABLE_PREFIX "_TOKEN")));
    UW_EACH (const char, name, names) {
        const char *token = token_of(config, name, index);
        if (token != NULL)
            return token;
    }
    return NULL;
}

static const char *source_in(const UwNode *settings, const char *index)
{
    UW_NODE_EACH (source, uw_node_get(settings, "source")) {
        const char *own = uw_node_get_text(source, "registry");
        if (source->key == NULL)
            continue;
        if (index != NULL
                ? is_same_index(own, index)
                : is_default_name(source->key) && (own == NULL || uw_cargo_is_default_index(own)))
            return source->key;
    }
    return NULL;
}

/* The name of the [source] table that stands for an index. */
static const char *source_name(const UwCargoConfig *config, const char *index)
{
    UW_EACH (const UwNode, settings, config->repository)
        if (source_in(settings, index) != NULL)
            return source_in(settings, index);
    return source_in(config->user, index);
}

/* Follows `replace-with`. A vendored folder holds no newer versions, so it replaces nothing here.
 * Where the chain is broken, the result is no URL, so that nothing is looked up. */
static const char *replace(const UwCargoConfig *config, const char *index, bool *by_repository)
{
    const char *name = source_name(config, index);
    for (int turn = 0; name != NULL && turn < MAX_REPLACEMENTS; turn++) {
        const char *next = setting(config, UW_STRV("source", name, "replace-with"), by_repository);
        if (next != NULL) {
            name = next;
            continue;
        }
        if (turn == 0 || setting(config, UW_STRV("source", name, "directory"), by_repository) ||
            setting(config, UW_STRV("source", name, "local-registry"), by_repository))
            return index;
        const char *found = setting(config, UW_STRV("source", name, "registry"), by_repository);
        found = found != NULL ? found : find_index(config, name, by_repository);
        if (found != NULL)
            return uw_cargo_is_default_index(found) ? NULL : found;
        break;
    }
    if (name == NULL)
        return index;
    uw_gaps_add(config->gaps, ".cargo/config.toml",
                "`replace-with` leads to `%s`, which is undefined or part of a cycle; define it "
                "under [source] or [registries]",
                name);
    *by_repository = true;
    return "";
}

static GPtrArray *make_sources(const UwCargoConfig *config, const char *index)
{
    GPtrArray *sources = uw_sources_new();
    bool is_named = index != NULL;
    index = replace(config, index, &is_named);
    if (index == NULL) {
        uw_sources_add(sources, UW_SOURCE_DEFAULT, NULL);
        return sources;
    }
    g_autofree char *url =
        g_str_has_prefix(index, "sparse+")
            ? g_strdup(index + strlen("sparse+"))
            : g_strconcat(without_protocol(index), *index ? UW_CARGO_GIT_INDEX : NULL, NULL);
    UwSource *source = uw_sources_add(sources, is_named ? UW_SOURCE_NAMED : UW_SOURCE_USER, url);
    source->authorization = g_strdup(find_token(config, index));
    const char *ca_file = g_getenv("CARGO_HTTP_CAINFO");
    source->ca_file = g_strdup(
        ca_file != NULL ? ca_file : uw_node_text(uw_node_at(config->user, "http", "cainfo")));
    return sources;
}

GPtrArray *uw_cargo_config_sources(UwCargoConfig *config, const char *index)
{
    if (index != NULL && uw_cargo_is_default_index(index))
        index = NULL;
    g_autofree char *key = index != NULL ? g_strconcat("at ", index, NULL) : g_strdup("default");
    GPtrArray *sources = g_hash_table_lookup(config->sources, key);
    if (sources == NULL) {
        sources = make_sources(config, index);
        g_hash_table_insert(config->sources, g_steal_pointer(&key), sources);
        g_ptr_array_add(config->ordered, sources);
    }
    return sources;
}

GPtrArray *uw_cargo_config_all_sources(const UwCargoConfig *config)
{
    GPtrArray *all = uw_sources_new();
    UW_EACH (const GPtrArray, sources, config->ordered) {
        const UwSource *source = sources->pdata[0];
        UwSource *copy = uw_sources_add(all, source->kind, source->url);
        copy->authorization = g_strdup(source->authorization);
        copy->ca_file = g_strdup(source->ca_file);
    }
    return all;
}
