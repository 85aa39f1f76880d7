#include "core/config.h"

#include "core/base/path.h"
#include "core/syntax/schema.h"
#include "core/syntax/yaml.h"

#include <string.h>

#define CONFIG_LIMIT UW_MIB
#define MOST_SERVICES 20
#define SERVICE_SECONDS 60
#define MOST_SERVICE_SECONDS 3600

typedef struct {
    UwConfig config;
    const UwNode *groups, *verify;
    const UwNode *unused; /* valid keys that nothing acts on */
} Parsed;

typedef struct {
    UwVerifyConfig entry; /* first, so that the offsets of its fields hold */
    const UwNode *services;
} ParsedVerify;

#define AT(member) offsetof(Parsed, member)

static const UwField upgrade_fields[] = {
    {"cooldownDays", UW_FIELD_COUNT, AT(config.cooldown_days)},
    {"majors", UW_FIELD_BOOLEAN, AT(config.majors)},
    {"plainBumps", UW_FIELD_BOOLEAN, AT(config.plain_bumps)},
    {"allow", UW_FIELD_STRINGS, AT(config.allow)},
    {"deny", UW_FIELD_STRINGS, AT(config.deny)},
    {"groups", UW_FIELD_NODE, AT(groups)},
    {0},
};
static const UwField pull_request_fields[] = {
    {"limit", UW_FIELD_COUNT, AT(config.pull_request_limit)},
    {"perHour", UW_FIELD_NODE, AT(unused)},
    {"labels", UW_FIELD_NODE, AT(unused)},
    {0},
};
static const UwField top_fields[] = {
    {"upgrades", UW_FIELD_SECTION, 0, upgrade_fields},
    {"pullRequests", UW_FIELD_SECTION, 0, pull_request_fields},
    {"ignorePaths", UW_FIELD_STRINGS, AT(config.ignore_paths)},
    {"verify", UW_FIELD_NODE, AT(verify)},
    {"schedule", UW_FIELD_NODE, AT(unused)},
    {"agent", UW_FIELD_NODE, AT(unused)},
    {0},
};
static const UwField verify_fields[] = {
    {"workspace", UW_FIELD_STRING, offsetof(UwVerifyConfig, workspace)},
    {"install", UW_FIELD_STRING, offsetof(UwVerifyConfig, install)},
    {"typecheck", UW_FIELD_STRING, offsetof(UwVerifyConfig, typecheck)},
    {"build", UW_FIELD_STRING, offsetof(UwVerifyConfig, build)},
    {"lint", UW_FIELD_STRING, offsetof(UwVerifyConfig, lint)},
    {"test", UW_FIELD_STRING, offsetof(UwVerifyConfig, test)},
    {"timeoutSeconds", UW_FIELD_COUNT, offsetof(UwVerifyConfig, timeout_seconds)},
    {"services", UW_FIELD_NODE, offsetof(ParsedVerify, services)},
    {0},
};
static const UwField service_fields[] = {
    {"start", UW_FIELD_STRING, offsetof(UwService, start)},
    {"ready", UW_FIELD_STRING, offsetof(UwService, ready)},
    {"timeoutSeconds", UW_FIELD_COUNT, offsetof(UwService, timeout_seconds)},
    {0},
};

static void free_group(void *data)
{
    UwGroup *group = data;
    g_free(group->name);
    g_ptr_array_unref(group->patterns);
    g_free(group);
}

static void free_service(void *data)
{
    UwService *service = data;
    g_free(service->start);
    g_free(service->ready);
    g_free(service);
}

static void free_verify(void *data)
{
    g_ptr_array_unref(((UwVerifyConfig *)data)->services);
    for (const UwField *field = verify_fields; field->key != NULL; field++)
        if (field->kind == UW_FIELD_STRING)
            g_free(G_STRUCT_MEMBER(char *, data, field->offset));
    g_free(data);
}

static UwVerifyConfig *add_verify(UwConfig *config, const char *workspace)
{
    UwVerifyConfig *entry = g_new(UwVerifyConfig, 1);
    *entry = (UwVerifyConfig){.workspace = g_strdup(workspace),
                              .services = g_ptr_array_new_with_free_func(free_service)};
    g_ptr_array_add(config->verify, entry);
    return entry;
}

static bool read_groups(GBytes *text, const UwNode *groups, UwConfig *config, GError **error)
{
    if (groups != NULL && groups->kind != UW_NODE_MAP)
        return uw_schema_refuse(text, groups, "a map from a name to a list of packages", error);
    UW_NODE_EACH (node, groups) {
        UwGroup *group = g_new(UwGroup, 1);
        *group = (UwGroup){g_strdup(node->key), uw_strings_new()};
        g_ptr_array_add(config->groups, group);
        if (!uw_schema_read_strings(text, node, group->patterns, error))
            return false;
    }
    return true;
}

static bool read_services(GBytes *text, const UwNode *list, GPtrArray *services, GError **error)
{
    if (list != NULL && list->kind != UW_NODE_LIST)
        return uw_schema_refuse(text, list, "a list, with an entry for each service", error);
    UW_NODE_EACH (node, list) {
        UwService *service = g_new0(UwService, 1);
        g_ptr_array_add(services, service);
        if (!uw_schema_read(text, node, service_fields, service, error))
            return false;
        if (*(service->start ?: "") == '\0' || *(service->ready ?: "") == '\0')
            return uw_schema_refuse(text, node, "a service, with a `start` and a `ready` command",
                                    error);
        service->timeout_seconds = service->timeout_seconds ?: SERVICE_SECONDS;
        if (service->timeout_seconds > MOST_SERVICE_SECONDS)
            return uw_schema_refuse(
                text, node,
                "a service with a `timeoutSeconds` of at most " G_STRINGIFY(MOST_SERVICE_SECONDS),
                error);
        if (services->len > MOST_SERVICES)
            return uw_schema_refuse(text, list, "a list of at most " G_STRINGIFY(MOST_SERVICES),
                                    error);
    }
    return true;
}

static bool read_verify(GBytes *text, const UwNode *list, UwConfig *config, GError **error)
{
    if (list != NULL && list->kind != UW_NODE_LIST)
        return uw_schema_refuse(text, list, "a list, with an entry for each workspace", error);
    UW_NODE_EACH (node, list) {
        UwVerifyConfig *entry = add_verify(config, ".");
        ParsedVerify parsed = {*entry};
        const bool is_read = uw_schema_read(text, node, verify_fields, &parsed, error);
        *entry = parsed.entry;
        if (!is_read || !read_services(text, parsed.services, entry->services, error))
            return false;
        g_autofree char *written = entry->workspace;
        entry->workspace = uw_path_join(".", written);
        if (entry->workspace == NULL || uw_config_verify(config, entry->workspace) != entry)
            return uw_schema_refuse(text, node, "for a folder of the repository, each once", error);
    }
    return true;
}

static bool read_file(UwTree *tree, const char *path, UwConfig *config, GError **error)
{
    g_autoptr(GBytes) text = uw_tree_read(tree, path, CONFIG_LIMIT, error);
    if (text == NULL)
        return false;
    g_autoptr(UwDocument) document = uw_yaml_read(text, error);
    Parsed parsed = {*config};
    bool ok = document != NULL &&
              uw_schema_read(text, document->root, top_fields, &parsed, error) &&
              read_groups(text, parsed.groups, config, error) &&
              read_verify(text, parsed.verify, config, error);
    *config = parsed.config;
    if (!ok)
        g_prefix_error(error, "%s: ", path);
    return ok;
}

UwConfig *uw_config_read(UwTree *tree, GError **error)
{
    g_autoptr(UwConfig) config = g_new(UwConfig, 1);
    *config = (UwConfig){
        .cooldown_days = 7,
        .majors = true,
        .plain_bumps = true,
        .allow = uw_strings_new(),
        .deny = uw_strings_new(),
        .groups = g_ptr_array_new_with_free_func(free_group),
        .ignore_paths = uw_strings_new(),
        .pull_request_limit = 5,
        .verify = g_ptr_array_new_with_free_func(free_verify),
    };
    const char *const *path =
        UW_STRV("upwright.yml", "upwright.yaml", ".github/upwright.yml", ".github/upwright.yaml");
    while (tree != NULL && *path != NULL && !uw_tree_has(tree, *path))
        path++;
    if (tree != NULL && *path != NULL && !read_file(tree, *path, config, error))
        return NULL;
    return g_steal_pointer(&config);
}

bool uw_config_ignores(const UwConfig *config, const char *path)
{
    UW_EACH (const char, pattern, config->ignore_paths) {
        g_autofree char *tidy = uw_path_join(".", pattern + (*pattern == '/'));
        g_autofree char *with_contents = tidy != NULL ? g_strconcat(tidy, "/**", NULL) : NULL;
        if (with_contents != NULL && uw_path_matches(with_contents, path))
            return true;
    }
    return false;
}

const UwVerifyConfig *uw_config_verify(const UwConfig *config, const char *workspace)
{
    UW_EACH (const UwVerifyConfig, entry, config->verify)
        if (strcmp(entry->workspace, workspace) == 0)
            return entry;
    return NULL;
}

UwVerifyConfig *uw_config_edit_verify(UwConfig *config, const char *workspace)
{
    UwVerifyConfig *entry = (UwVerifyConfig *)uw_config_verify(config, workspace);
    return entry != NULL ? entry : add_verify(config, workspace);
}

void uw_config_free(UwConfig *config)
{
    g_ptr_array_unref(config->allow);
    g_ptr_array_unref(config->deny);
    g_ptr_array_unref(config->groups);
    g_ptr_array_unref(config->ignore_paths);
    g_ptr_array_unref(config->verify);
    g_free(config);
}
