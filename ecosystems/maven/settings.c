#include "ecosystems/maven/settings.h"

#include "core/base/files.h"
#include "core/base/path.h"
#include "core/base/url.h"
#include "core/sandbox/gate.h"
#include "core/syntax/xml.h"
#include "ecosystems/maven/installed.h"

#include <string.h>

typedef struct {
    UwMavenReader *reader;
    const GPtrArray *settings;
    UwGaps *gaps;
    GPtrArray *sources;
} Router;

static const UwMavenRepository central = {.id = "central", .has_releases = true};

static void add_user_file(UwMavenReader *reader, GPtrArray *all, const char *folder,
                          const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) text = uw_file_read(path, UW_MANIFEST_LIMIT, &error);
    if (uw_error_is(error, UW_ERROR_MISSING))
        return;
    const UwDocument *document =
        text != NULL ? uw_maven_own(reader, uw_xml_read(text, &error), uw_document_free) : NULL;
    if (document == NULL)
        uw_gaps_add_error(reader->reading->gaps, path, error);
    UwMavenSettings *file = uw_maven_new(reader, UwMavenSettings);
    *file = (UwMavenSettings){uw_maven_keep(reader, path), document ? document->root : NULL, true};
    g_ptr_array_add(all, file);
}

GPtrArray *uw_maven_user_settings(UwMavenReader *reader)
{
    GPtrArray *all = uw_maven_list(reader);
    add_user_file(reader, all, g_get_home_dir(), ".m2/settings.xml");
    g_autofree char *home = uw_maven_home();
    if (home != NULL)
        add_user_file(reader, all, home, "conf/settings.xml");
    return all;
}

GPtrArray *uw_maven_project_settings(UwMavenReader *reader, const char *path)
{
    UwMavenSettings *file = uw_maven_new(reader, UwMavenSettings);
    *file = (UwMavenSettings){path, uw_maven_parse_file(reader, path, uw_xml_read)};
    GPtrArray *all = uw_maven_list(reader);
    g_ptr_array_add(all, file);
    g_ptr_array_extend(all, reader->settings, NULL, NULL);
    return all;
}

/* A variable that is not set stays as written, as it does in Maven. */
static const char *expand(UwMavenReader *reader, const UwMavenSettings *file, const char *text)
{
    if (text == NULL || !file->is_users)
        return text;
    g_autoptr(GString) out = g_string_new(NULL);
    for (const char *open, *close; (open = strstr(text, "${env.")) && (close = strchr(open, '}'));
         text = close + 1) {
        const char *start = open + strlen("${env.");
        g_autofree char *name = g_strndup(start, close - start);
        const char *value = g_getenv(name);
        g_string_append_len(out, text, (value != NULL ? open : close + 1) - text);
        g_string_append(out, value != NULL ? value : "");
    }
    return uw_maven_keep(reader, g_string_append(out, text)->str);
}

static bool says(const UwNode *parent, const char *name, const char *word)
{
    const char *text = uw_xml_get_text(parent, name);
    return text != NULL && g_ascii_strcasecmp(text, word) == 0;
}

void uw_maven_list_repositories(UwMavenReader *reader, const UwNode *holder, bool for_plugins,
                                const char *source, GPtrArray *repositories)
{
    const UwNode *list = uw_node_get(holder, for_plugins ? "pluginRepositories" : "repositories");
    UW_XML_EACH (node, list, for_plugins ? "pluginRepository" : "repository") {
        const char *id = uw_xml_get_text(node, "id"), *url = uw_xml_get_text(node, "url");
        UwMavenRepository *repository = uw_maven_new(reader, UwMavenRepository);
        *repository = (UwMavenRepository){id ? id : "", url ? url : "", source,
                                          !says(uw_node_get(node, "releases"), "enabled", "false")};
        g_ptr_array_add(repositories, repository);
    }
}

static bool is_active(const GPtrArray *settings, const UwNode *profile)
{
    const char *id = uw_xml_get_text(profile, "id");
    UW_EACH (const UwMavenSettings, file, settings)
        UW_XML_EACH (active, uw_node_get(file->root, "activeProfiles"), "activeProfile")
            if (id != NULL && g_strcmp0(active->text, id) == 0)
                return true;
    return says(uw_node_get(profile, "activation"), "activeByDefault", "true");
}

static GPtrArray *own_repositories(const Router *router, bool for_plugins, bool active_only)
{
    GPtrArray *all = g_ptr_array_new();
    UW_EACH (const UwMavenSettings, file, router->settings) {
        unsigned first = all->len;
        UW_XML_EACH (profile, uw_node_get(file->root, "profiles"), "profile")
            if (!active_only || is_active(router->settings, profile))
                uw_maven_list_repositories(router->reader, profile, for_plugins, file->path, all);
        for (unsigned i = first; i < all->len; i++) {
            UwMavenRepository *repository = all->pdata[i];
            repository->url = expand(router->reader, file, repository->url);
            repository->is_users = file->is_users;
        }
    }
    return all;
}

static bool mirror_covers(const char *patterns, const UwMavenRepository *repository)
{
    const char *url = repository->url != NULL ? repository->url : "";
    bool is_external = !uw_url_is_loopback(url) && !g_str_has_prefix(url, "file:");
    bool covers = false;
    g_auto(GStrv) parts = g_strsplit(patterns, ",", -1);
    for (char **part = parts; *part != NULL; part++) {
        const char *pattern = g_strstrip(*part);
        if (strcmp(pattern + (*pattern == '!'), repository->id) == 0)
            return *pattern != '!';
        covers |= strcmp(pattern, "*") == 0 ||
                  (is_external && strcmp(pattern, "external:*") == 0) ||
                  (is_external && g_str_has_prefix(url, "http:") &&
                   strcmp(pattern, "external:http:*") == 0);
    }
    return covers;
}

/* A mirror of exactly this id comes before the first whose patterns cover it. */
static const UwNode *find_mirror(const Router *router, const UwMavenRepository *repository,
                                 const UwMavenSettings **found_in)
{
    const UwNode *found = NULL;
    UW_EACH (const UwMavenSettings, file, router->settings)
        UW_XML_EACH (mirror, uw_node_get(file->root, "mirrors"), "mirror") {
            const char *patterns = uw_xml_get_text(mirror, "mirrorOf");
            bool is_exact = g_strcmp0(patterns, repository->id) == 0;
            if (is_exact || (found == NULL && patterns && mirror_covers(patterns, repository))) {
                found = mirror;
                *found_in = file;
            }
            if (is_exact)
                return found;
        }
    return found;
}

/* Maven gives a server's credential to any repository with its id, so a POM could claim one. Here
 * the user's own settings must tie the id to the address. */
static bool is_tied(const Router *router, const UwMavenRepository *repository)
{
    if (repository->is_users)
        return true;
    for (int for_plugins = 0; for_plugins <= 1; for_plugins++) {
        g_autoptr(GPtrArray) known = own_repositories(router, for_plugins, false);
        UW_EACH (const UwMavenRepository, own, known)
            if (own->is_users && strcmp(own->id, repository->id) == 0 &&
                uw_url_is_below(own->url, repository->url))
                return true;
    }
    return false;
}

/* NULL if the server has none, and with `obstacle` set if it has one that cannot be used. */
static char *credential_of(UwMavenReader *reader, const UwMavenSettings *file, const UwNode *server,
                           const char **obstacle)
{
    UW_XML_EACH (header, uw_node_at(server, "configuration", "httpHeaders"), "property")
        if (says(header, "name", "Authorization"))
            return g_strdup(expand(reader, file, uw_xml_get_text(header, "value")));
    const char *user = expand(reader, file, uw_xml_get_text(server, "username"));
    const char *password = expand(reader, file, uw_xml_get_text(server, "password"));
    if (user == NULL || password == NULL)
        return NULL;
    if (strstr(password, "${") != NULL)
        *obstacle = "its password is a variable that is not available";
    else if (password[0] == '{' && g_str_has_suffix(password, "}"))
        *obstacle = "its password is encrypted";
    return *obstacle == NULL ? uw_url_basic_authorization(user, password) : NULL;
}

static char *find_credential(const Router *router, const UwMavenRepository *repository)
{
    UW_EACH (const UwMavenSettings, file, router->settings)
        UW_XML_EACH (server, uw_node_get(file->root, "servers"), "server") {
            if (g_strcmp0(uw_xml_get_text(server, "id"), repository->id) != 0)
                continue;
            const char *obstacle = NULL;
            char *credential = NULL;
            if (file->is_users && !is_tied(router, repository))
                obstacle = "only the repository gives its address";
            else
                credential = credential_of(router->reader, file, server, &obstacle);
            if (obstacle != NULL && router->gaps != NULL)
                uw_gaps_note(router->gaps, repository->source,
                             "the credential of the server `%s` is not sent, as %s; grant one "
                             "under `registries` in Upwright's settings",
                             repository->id, obstacle);
            return credential;
        }
    return NULL;
}

bool uw_maven_can_ask(UwGaps *gaps, const char *source, const char *id, const char *url)
{
    g_autofree char *host = strstr(url, "${") == NULL ? uw_url_host(url) : NULL;
    if (host != NULL || gaps == NULL)
        return host != NULL;
    if (g_str_has_prefix(url, "file:"))
        uw_gaps_note(gaps, source, "the repository `%s` is a folder, and was not asked", id);
    else
        uw_gaps_add(gaps, source, "the repository `%s` was not asked, as its address %s", id,
                    strstr(url, "${") ? "holds a variable that is not available; write it out"
                                      : "is no http or https URL; give it a mirror that has one");
    return false;
}

static void route(const Router *router, UwMavenRepository repository)
{
    const UwMavenSettings *file = NULL, *central_file = NULL;
    const UwNode *mirror = find_mirror(router, &repository, &file);
    bool is_general = strcmp(repository.id, central.id) == 0;
    if (mirror != NULL && says(mirror, "blocked", "true")) {
        if (router->gaps != NULL)
            uw_gaps_note(router->gaps, repository.source ? repository.source : file->path,
                         "Maven's settings block the repository `%s`", repository.id);
        return;
    }
    if (mirror != NULL) {
        const char *id = uw_xml_get_text(mirror, "id");
        const char *url = expand(router->reader, file, uw_xml_get_text(mirror, "url"));
        repository =
            (UwMavenRepository){id ? id : "", url ? url : "", file->path, true, file->is_users};
        is_general = mirror == find_mirror(router, &central, &central_file);
    }
    if (repository.url == NULL) {
        uw_sources_add(router->sources, UW_SOURCE_DEFAULT, NULL);
        return;
    }
    UW_EACH (const UwSource, known, router->sources)
        if (g_strcmp0(known->url, repository.url) == 0)
            return;
    if (!uw_maven_can_ask(router->gaps, repository.source, repository.id, repository.url))
        return;
    UwSourceKind kind = is_general && repository.is_users ? UW_SOURCE_USER : UW_SOURCE_NAMED;
    uw_sources_add(router->sources, kind, repository.url)->authorization =
        find_credential(router, &repository);
}

static bool are_readable(const GPtrArray *settings)
{
    UW_EACH (const UwMavenSettings, file, settings)
        if (file->root == NULL)
            return false;
    return true;
}

GPtrArray *uw_maven_sources(UwMavenReader *reader, const GPtrArray *settings,
                            const GPtrArray *declared, bool for_plugins, UwGaps *gaps)
{
    const Router router = {reader, settings, gaps,
                           uw_maven_own(reader, uw_sources_new(), g_ptr_array_unref)};
    if (!are_readable(settings))
        return router.sources;
    g_autoptr(GPtrArray) all = own_repositories(&router, for_plugins, true);
    g_ptr_array_extend(all, (GPtrArray *)declared, NULL, NULL);
    g_ptr_array_add(all, (void *)&central);
    g_autoptr(GHashTable) ids = g_hash_table_new(g_str_hash, g_str_equal);
    UW_EACH (const UwMavenRepository, repository, all)
        if (g_hash_table_add(ids, (void *)repository->id) && repository->has_releases)
            route(&router, *repository);
    return router.sources;
}

void uw_maven_add_central(UwMavenReader *reader, GPtrArray *sources)
{
    if (are_readable(reader->settings))
        route(&(Router){reader, reader->settings, reader->reading->gaps, sources}, central);
}

static void write_element(GString *out, const char *name, const char *text)
{
    g_autofree char *escaped = text != NULL ? g_markup_escape_text(text, -1) : NULL;
    if (escaped != NULL)
        g_string_append_printf(out, "<%s>%s</%s>", name, escaped, name);
}

static void write_address(GString *out, const char *id, const char *url)
{
    g_autofree char *bare = url != NULL ? uw_url_strip_credentials(url, NULL) : NULL;
    write_element(out, "id", id);
    write_element(out, "url", bare ?: "file:/nowhere");
}

static void write_repositories(GString *out, const Router *router, bool for_plugins)
{
    const char *stem = for_plugins ? "pluginRepositor" : "repositor";
    g_autoptr(GPtrArray) all = own_repositories(router, for_plugins, true);
    g_string_append_printf(out, "<%sies>", stem);
    UW_EACH (const UwMavenRepository, repository, all) {
        g_string_append_printf(out, "<%sy>", stem);
        write_address(out, repository->id, repository->url);
        g_string_append_printf(out, "<releases><enabled>%s</enabled></releases></%sy>",
                               repository->has_releases ? "true" : "false", stem);
    }
    g_string_append_printf(out, "</%sies>", stem);
}

/* The URL with the POM's own properties filled in. */
static const char *fill_in(UwMavenReader *reader, const UwNode *project, const char *url)
{
    g_autoptr(GString) filled = g_string_new(url);
    UW_NODE_EACH (property, strstr(url, "${") ? uw_node_get(project, "properties") : NULL) {
        g_autofree char *reference = g_strconcat("${", property->key, "}", NULL);
        if (property->text != NULL && filled->len < UW_KIB)
            g_string_replace(filled, reference, property->text, 1);
    }
    return uw_maven_keep(reader, filled->str);
}

static void add_pom_repositories(UwMavenReader *reader, const char *path, GPtrArray *all)
{
    const UwNode *project = uw_maven_parse_file(reader, path, uw_xml_read);
    const unsigned first = all->len;
    for (int for_plugins = 0; for_plugins <= 1; for_plugins++) {
        uw_maven_list_repositories(reader, project, for_plugins, path, all);
        UW_XML_EACH (profile, uw_node_get(project, "profiles"), "profile")
            uw_maven_list_repositories(reader, profile, for_plugins, path, all);
    }
    for (unsigned i = first; i < all->len; i++) {
        UwMavenRepository *repository = all->pdata[i];
        repository->url = fill_in(reader, project, repository->url);
    }
}

/* Maven finds a mirror by a repository's id, never by its address. */
static void write_gates(GString *out, const Router *router, UwTree *tree, const GPtrArray *gates)
{
    g_autoptr(GPtrArray) all = own_repositories(router, false, true);
    g_ptr_array_extend_and_steal(all, own_repositories(router, true, true));
    UW_EACH (const char, path, uw_tree_paths(tree))
        if (g_str_equal(uw_path_name(path), "pom.xml"))
            add_pom_repositories(router->reader, path, all);
    g_autoptr(GHashTable) ids = g_hash_table_new(g_str_hash, g_str_equal);
    UW_EACH (const UwMavenRepository, repository, all) {
        const UwMavenSettings *file = NULL;
        if (uw_gates_find(gates, repository->url) == NULL ||
            find_mirror(router, repository, &file) != NULL ||
            !g_hash_table_add(ids, (void *)repository->id))
            continue;
        g_autofree char *url = uw_gates_inward(gates, repository->url);
        g_string_append(out, "<mirror>");
        write_address(out, repository->id, url);
        write_element(out, "mirrorOf", repository->id);
        g_string_append(out, "</mirror>");
    }
}

char *uw_maven_public_settings(UwTree *tree, const GPtrArray *gates, GError **error)
{
    g_autoptr(UwGaps) gaps = uw_gaps_new();
    const UwReading reading = {tree, .gaps = gaps};
    g_autoptr(UwMavenReader) reader = uw_maven_reader_new(&reading);
    const UwRemark *gap = uw_each_at(gaps->gaps, 0);
    if (gap != NULL)
        return uw_fail_null(error, UW_ERROR_MALFORMED, "correct the file", "%s: %s", gap->source,
                            gap->reason);
    GString *out = g_string_new("<settings><proxies/><mirrors>");
    UW_EACH (const UwMavenSettings, file, reader->settings)
        UW_XML_EACH (mirror, uw_node_get(file->root, "mirrors"), "mirror") {
            g_autofree char *url =
                uw_gates_inward(gates, expand(reader, file, uw_xml_get_text(mirror, "url")));
            g_string_append(out, "<mirror>");
            write_address(out, uw_xml_get_text(mirror, "id"), url);
            write_element(out, "mirrorOf", uw_xml_get_text(mirror, "mirrorOf"));
            write_element(out, "blocked", uw_xml_get_text(mirror, "blocked"));
            g_string_append(out, "</mirror>");
        }
    if (gates->len > 0)
        write_gates(out, &(Router){reader, reader->settings}, tree, gates);
    g_string_append(out, "</mirrors><profiles><profile><id>upwright</id>");
    write_repositories(out, &(Router){reader, reader->settings}, false);
    write_repositories(out, &(Router){reader, reader->settings}, true);
    g_string_append(out, "</profile></profiles><activeProfiles><activeProfile>upwright"
                         "</activeProfile></activeProfiles></settings>\n");
    return g_string_free(out, false);
}
