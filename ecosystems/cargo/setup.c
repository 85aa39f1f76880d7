#include "ecosystems/cargo/setup.h"

#include "core/base/json.h"
#include "core/base/url.h"
#include "core/sandbox/command.h"
#include "ecosystems/cargo/config.h"

#include <string.h>

#define CA_FILE UW_CARGO_FOLDER "/ca.pem"
#define PREFIX "CARGO_REGISTRIES_"
/* The keys that decide what is installed, with a line break for each dot. */
#define PASSED_ON                                                                            \
    "\\A(source\\n.+\\n(replace-with|registry|git|branch|tag|rev|directory|local-registry)|" \
    "registries\\n.+\\n(index|protocol)|resolver\\nincompatible-rust-versions|"              \
    "patch\\n.+\\n.+\\n(path|git|branch|tag|rev|version|package|registry))\\z"
#define DEEPEST 4

/* Cargo's home is in the checkout, where checks find it. The last two speed up a single build. */
static const char *const *const fixed =
    UW_STRV(("CARGO_HOME=" UW_SANDBOX_TREE "/.git/cargo"), "CARGO_TERM_COLOR=never",
            "CARGO_NET_RETRY=1", "CARGO_INCREMENTAL=0", "CARGO_PROFILE_DEV_DEBUG=0");

/* Keys as in PASSED_ON to their values. The later file wins. */
typedef struct {
    GTree *user, *all;
    GRegex *passed_on;
    char *ca_file;
} Settings;

static void clear_settings(Settings *settings)
{
    g_tree_unref(settings->user);
    g_tree_unref(settings->all);
    g_regex_unref(settings->passed_on);
    g_free(settings->ca_file);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Settings, clear_settings)

static void add_value(Settings *settings, const char *key, const UwNode *node, const char *folder)
{
    const bool is_path = g_strv_contains(UW_STRV("directory", "local-registry", "path"), node->key);
    g_autofree char *base = g_canonicalize_filename(folder ?: ".", UW_SANDBOX_TREE);
    char *value = is_path ? g_canonicalize_filename(node->text, base)
                          : uw_url_strip_credentials(node->text, NULL) ?: g_strdup(node->text);
    g_tree_replace(settings->all, g_strdup(key), value);
    if (folder == NULL)
        g_tree_replace(settings->user, g_strdup(key), g_strdup(value));
}

static void add_table(Settings *settings, const char *above, const UwNode *table,
                      const char *folder, int depth)
{
    UW_NODE_EACH (node, depth <= DEEPEST && uw_node_is(table, UW_NODE_MAP) ? table : NULL) {
        if (strchr(node->key, '\n') != NULL)
            continue;
        g_autofree char *key =
            above ? g_strconcat(above, "\n", node->key, NULL) : g_strdup(node->key);
        if (uw_node_is(node, UW_NODE_STRING) && g_regex_match(settings->passed_on, key, 0, NULL))
            add_value(settings, key, node, folder);
        add_table(settings, key, node, folder, depth + 1);
    }
}

static void add_file(const UwNode *file, const char *folder, void *data)
{
    Settings *settings = data;
    add_table(settings, NULL, file, folder, 1);
    if (folder == NULL)
        settings->ca_file = g_strdup(uw_node_text(uw_node_at(file, "http", "cainfo")));
}

static int compare_keys(const void *a, const void *b, G_GNUC_UNUSED void *data)
{
    return strcmp(a, b);
}

/* What cannot be read is the inventory's to report. */
static Settings read_settings(UwTree *tree, const char *root)
{
    Settings settings = {g_tree_new_full(compare_keys, NULL, g_free, g_free),
                         g_tree_new_full(compare_keys, NULL, g_free, g_free),
                         g_regex_new(PASSED_ON, G_REGEX_RAW, 0, NULL)};
    g_autoptr(UwGaps) gaps = uw_gaps_new();
    const UwReading reading = {tree, .gaps = gaps};
    g_auto(UwCargoFiles) files = uw_cargo_files_init(&reading);
    g_autoptr(UwCargoConfig) config = uw_cargo_config_new(&files, root);
    uw_cargo_config_each(config, add_file, &settings);
    return settings;
}

bool uw_cargo_is_vendored(UwTree *tree, const char *root)
{
    g_auto(Settings) settings = read_settings(tree, root);
    for (GTreeNode *at = g_tree_node_first(settings.all); at != NULL; at = g_tree_node_next(at)) {
        const char *key = g_tree_node_key(at);
        g_autofree char *folder =
            g_strdup_printf("source\n%s\ndirectory", (char *)g_tree_node_value(at));
        if (g_str_has_suffix(key, "\nreplace-with") && g_tree_lookup(settings.all, folder) != NULL)
            return true;
    }
    return false;
}

static void append_string(GString *file, const char *text, const char *after)
{
    g_autoptr(json_t) string = uw_json_string(text);
    g_autofree char *quoted = json_dumps(string, JSON_ENCODE_ANY);
    g_string_append_printf(file, "%s%s", quoted, after);
}

static GBytes *as_toml(GTree *values)
{
    GString *file = g_string_new(NULL);
    for (GTreeNode *at = g_tree_node_first(values); at != NULL; at = g_tree_node_next(at)) {
        g_auto(GStrv) parts = g_strsplit(g_tree_node_key(at), "\n", -1);
        for (char **part = parts; *part != NULL; part++)
            append_string(file, *part, part[1] != NULL ? "." : " = ");
        append_string(file, g_tree_node_value(at), "\n");
    }
    return g_string_free_to_bytes(file);
}

/* Each registry's name, as variables spell it, to its index. The caller owns the table. */
static GHashTable *list_indexes(UwSetup *setup, GTree *values)
{
    GHashTable *indexes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (GTreeNode *at = g_tree_node_first(values); at != NULL; at = g_tree_node_next(at)) {
        g_auto(GStrv) parts = g_strsplit(g_tree_node_key(at), "\n", -1);
        if (g_str_equal(parts[0], "registries") && g_str_equal(parts[2], "index"))
            g_hash_table_insert(indexes, g_ascii_strup(g_strdelimit(parts[1], "-", '_'), -1),
                                g_strdup(g_tree_node_value(at)));
    }
    g_auto(GStrv) variables = g_listenv();
    for (char **name = variables; *name != NULL; name++) {
        if (!g_pattern_match_simple(PREFIX "?*_INDEX", *name))
            continue;
        g_ptr_array_add(setup->environment, g_strconcat(*name, "=", g_getenv(*name), NULL));
        g_hash_table_insert(
            indexes, g_strndup(*name + strlen(PREFIX), strlen(*name) - strlen(PREFIX "_INDEX")),
            g_strdup(g_getenv(*name)));
    }
    return indexes;
}

static void append_variable(GString *script, const char *name, const char *key, const char *value)
{
    g_autofree char *assignment = g_strconcat(PREFIX, name, key, "=", value, NULL);
    g_autofree char *quoted = g_shell_quote(assignment);
    g_string_append_printf(script, "export %s\n", quoted);
}

static bool is_index_of(const char *index, const UwRegistry *registry)
{
    const char *url = g_str_has_prefix(index, "sparse+") ? index + strlen("sparse+") : index;
    return uw_url_is_below(url, registry->url) && uw_url_is_below(registry->url, url);
}

/* Cargo ties a token to a registry's name, so each goes to the names that stand for its address.
 * Names that differ only in their spelling share a variable, and Cargo is told its index too. */
static GBytes *list_tokens(GHashTable *indexes, const GPtrArray *registries)
{
    GString *script =
        g_string_new("export CARGO_REGISTRY_GLOBAL_CREDENTIAL_PROVIDERS=cargo:token\n");
    for (unsigned i = 0; i < registries->len; i++) {
        const UwRegistry *registry = registries->pdata[i];
        if (registry->authorization == NULL)
            continue;
        g_autofree char *spare = g_strdup_printf("UPWRIGHT%u", i);
        g_autofree char *own = g_strconcat("sparse+", registry->url, "/", NULL);
        const char *name = spare, *index = own;
        GHashTableIter each;
        g_hash_table_iter_init(&each, indexes);
        for (void *key, *value; g_hash_table_iter_next(&each, &key, &value);) {
            if (is_index_of(value, registry) &&
                g_regex_match_simple("\\A\\w+\\z", key, G_REGEX_RAW, 0)) {
                name = key;
                index = value;
            }
        }
        append_variable(script, name, "_INDEX", index);
        append_variable(script, name, "_TOKEN", registry->authorization);
    }
    return g_string_free_to_bytes(script);
}

/* Cargo's file replaces the system's authorities, which the other registries may need. */
static bool add_authorities(UwSetup *setup, const char *own, const GPtrArray *registries,
                            GError **error)
{
    g_autoptr(GString) all = g_string_new(NULL);
    if (!uw_certificates_append(all, g_getenv("CARGO_HTTP_CAINFO") ?: own, error))
        return false;
    UW_EACH (const UwRegistry, registry, registries)
        if (!uw_certificates_append(all, registry->ca_file, error))
            return false;
    if (all->len == 0)
        return true;
    uw_certificates_append(all, "/etc/ssl/certs/ca-certificates.crt", NULL);
    uw_setup_add_file(setup, CA_FILE, all->str);
    g_ptr_array_add(setup->environment, g_strdup("CARGO_HTTP_CAINFO=" CA_FILE));
    return true;
}

bool uw_cargo_pass_settings(UwSetup *setup, UwTree *tree, const char *root,
                            const GPtrArray *registries, GError **error)
{
    g_auto(Settings) settings = read_settings(tree, root);
    if (!add_authorities(setup, settings.ca_file, registries, error))
        return false;
    for (const char *const *variable = fixed; *variable != NULL; variable++)
        g_ptr_array_add(setup->environment, g_strdup(*variable));
    /* What a new lockfile takes must suit the project's `rust-version`. */
    const char *floor_key = "resolver\nincompatible-rust-versions";
    if (g_tree_lookup(settings.all, floor_key) == NULL)
        g_tree_insert(settings.all, g_strdup(floor_key), g_strdup("fallback"));
    g_autoptr(GHashTable) indexes = list_indexes(setup, settings.all);
    /* Cargo reads the settings of every folder above its own, and the nearer ones win. */
    g_hash_table_insert(setup->files, g_strdup("/.cargo/config.toml"), as_toml(settings.user));
    g_hash_table_insert(setup->sealed_files, g_strdup(UW_CARGO_FOLDER "/.cargo/config.toml"),
                        as_toml(settings.all));
    g_hash_table_insert(setup->sealed_files, g_strdup(UW_CARGO_FOLDER "/tokens"),
                        list_tokens(indexes, registries));
    uw_setup_use_proxy_variables(setup);
    return true;
}
