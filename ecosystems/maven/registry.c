#include "ecosystems/maven/registry.h"

#include "core/syntax/xml.h"
#include "ecosystems/maven/installed.h"
#include "ecosystems/maven/reader.h"
#include "ecosystems/maven/version.h"

#include <string.h>

#define JAR_LIMIT (512 * UW_MIB)
#define HINT_ADDRESS "check the repository's address"

static UwDocument *parse_reply(const UwReply *reply, const char *root, GError **error)
{
    g_autoptr(GError) failure = NULL;
    g_autoptr(UwDocument) document = uw_xml_read(reply->body, &failure);
    if (document != NULL && strcmp(document->root->key, root) == 0)
        return g_steal_pointer(&document);
    return uw_fail_null(error, UW_ERROR_MALFORMED, HINT_ADDRESS,
                        "the reply is no <%s> document%s%s", root, failure ? ": " : "",
                        failure ? failure->message : "");
}

static GBytes *digest_versions(const UwReply *reply, GError **error)
{
    g_autoptr(UwDocument) document = parse_reply(reply, "metadata", error);
    if (document == NULL)
        return NULL;
    g_autoptr(UwPackage) package = uw_package_new();
    UW_XML_EACH (version, uw_node_at(document->root, "versioning", "versions"), "version")
        if (version->text != NULL && uw_maven_version_is_valid(version->text))
            uw_package_add(package, version->text)->undescribed = true;
    if (package->releases->len == 0)
        return uw_fail_null(error, UW_ERROR_MALFORMED, HINT_ADDRESS, "the reply lists no version");
    return uw_package_pack(package);
}

/* A field of a POM or of an element in it, or else the project's own; NULL for a property. */
static const char *coordinate(const UwNode *project, const UwNode *element, const char *field)
{
    const char *text = uw_xml_get_text(element, field);
    if (text == NULL || (g_str_has_prefix(text, "${project.") && element != project))
        text = uw_xml_get_text(project, field);
    if (text == NULL)
        text = uw_xml_get_text(uw_node_get(project, "parent"), field);
    return text != NULL && strstr(text, "${") == NULL ? text : NULL;
}

static bool differs(const UwNode *project, const UwNode *element, const char *field)
{
    return g_strcmp0(coordinate(project, element, field), coordinate(project, project, field)) != 0;
}

static const char *keep(UwPackage *package, char *text)
{
    const char *kept = uw_package_keep(package, text);
    g_free(text);
    return kept;
}

static char *name_in(const UwNode *project, const UwNode *element)
{
    const char *group = coordinate(project, element, "groupId");
    const char *artifact = coordinate(project, element, "artifactId");
    g_autofree char *name = group && artifact ? g_strconcat(group, ":", artifact, NULL) : NULL;
    return name != NULL && uw_maven_is_name(name) ? g_steal_pointer(&name) : NULL;
}

static void read_relocation(const UwNode *project, UwPackage *package, UwRelease *release)
{
    const UwNode *move = uw_node_at(project, "distributionManagement", "relocation");
    g_autofree char *name = move != NULL ? name_in(project, move) : NULL;
    if (name == NULL)
        return;
    const char *message = uw_xml_get_text(move, "message");
    const char *version = coordinate(project, move, "version");
    if (differs(project, move, "groupId") || differs(project, move, "artifactId")) {
        package->successor = uw_package_keep(package, name);
        package->deprecated =
            keep(package, g_strconcat("relocated to ", name, message ? ": " : NULL, message, NULL));
    } else if (version != NULL && differs(project, move, "version")) {
        release->withdrawn = keep(package, g_strconcat("relocated to ", version, NULL));
    }
}

/* A version that the project declares overrides the one that a release asks for, so a sibling
 * from the same release train must not stay behind. */
static char *read_train(const UwNode *project)
{
    const char *version = coordinate(project, project, "version");
    g_autoptr(GString) peers = g_string_new(NULL);
    UW_XML_EACH (need, uw_node_get(project, "dependencies"), "dependency") {
        g_autofree char *name = name_in(project, need);
        if (name != NULL && version != NULL && uw_xml_get_text(need, "version") != NULL &&
            !differs(project, need, "groupId") && !differs(project, need, "version") &&
            g_strcmp0(uw_xml_get_text(need, "scope"), "test") != 0)
            g_string_append_printf(peers, "%s%s [%s,)", peers->len ? "\n" : "", name, version);
    }
    return g_strdup(peers->str);
}

static GBytes *digest_release(const UwReply *reply, GError **error)
{
    g_autoptr(UwDocument) document = parse_reply(reply, "project", error);
    if (document == NULL)
        return NULL;
    const UwNode *project = document->root;
    g_autoptr(UwPackage) package = uw_package_new();
    UwRelease *release = uw_package_add(package, "0");
    release->published = reply->last_modified;
    release->peers = keep(package, read_train(project));
    read_relocation(project, package, release);
    const char *source = uw_xml_get_text(uw_node_get(project, "scm"), "url");
    if (source != NULL && strstr(source, "${") == NULL)
        package->repository = source;
    return uw_package_pack(package);
}

static GBytes *digest_model(const UwReply *reply, GError **error)
{
    g_autoptr(UwDocument) document = parse_reply(reply, "project", error);
    return document != NULL ? g_bytes_ref(reply->body) : NULL;
}

static const UwDigest versions_digest = {"maven-versions/1", digest_versions};
static const UwDigest release_digest = {"maven-release/1", digest_release};
static const UwDigest model_digest = {"maven-model/1", digest_model};

/* The file of `version` whose name ends in `suffix`, or the list of versions for NULL. Borrowed
 * from the asker. */
static GBytes *ask(const UwRegistryQuery *query, const char *version, const char *suffix,
                   const UwDigest *digest, GError **error)
{
    if (!uw_maven_is_name(query->name))
        return uw_fail_null(error, UW_ERROR_USAGE, "write it as GROUP:ARTIFACT",
                            "`%s` is no Maven name", query->name);
    const char *artifact = strchr(query->name, ':') + 1;
    g_autofree char *group =
        g_strdelimit(g_strndup(query->name, artifact - query->name), ".:", '/');
    g_autofree char *path =
        version == NULL
            ? g_strconcat(group, artifact, "/maven-metadata.xml", NULL)
            : g_strconcat(group, artifact, "/", version, "/", artifact, "-", version, suffix, NULL);
    bool changes = version == NULL || g_str_has_suffix(version, "SNAPSHOT");
    const UwRequest request = {
        .url = path,
        .limit = digest != NULL ? UW_MANIFEST_LIMIT : JAR_LIMIT,
        .caching = changes ? UW_CACHE_REVALIDATE : UW_CACHE_FOREVER,
        .digest = digest,
    };
    const UwReply *reply = uw_registry_ask(query->asker, query->registry, request);
    if (reply != NULL && reply->error != NULL)
        g_propagate_error(error, g_error_copy(reply->error));
    return reply != NULL ? reply->body : NULL;
}

/* What one release's POM says of the whole package counts only if it is the newest. */
static bool read_release(const UwRegistryQuery *query, UwPackage *package, UwRelease *release,
                         bool is_newest, GError **error)
{
    GBytes *packed = ask(query, release->version, ".pom", &release_digest, error);
    g_autoptr(UwPackage) told = uw_package_new();
    if (packed == NULL || !uw_package_unpack(told, packed, error) || told->releases->len == 0)
        return false;
    release->published = uw_package_at(told, 0)->published;
    release->withdrawn = uw_package_keep(package, uw_package_at(told, 0)->withdrawn);
    release->peers = uw_package_keep(package, uw_package_at(told, 0)->peers);
    release->undescribed = false;
    if (is_newest) {
        package->deprecated = uw_package_keep(package, told->deprecated);
        package->successor = uw_package_keep(package, told->successor);
    }
    if (is_newest || package->repository == NULL)
        package->repository = uw_package_keep(package, told->repository);
    return true;
}

static bool describe(const UwRegistryQuery *query, UwPackage *package, UwRelease *release,
                     GError **error)
{
    return read_release(query, package, release, false, error);
}

/* The index of the newest stable release in the line of `current`, which may be NULL; else -1. */
static int find_newest(const UwPackage *package, const char *current)
{
    int newest = -1;
    for (int i = (int)package->releases->len - 1; i >= 0; i--) {
        const char *version = uw_package_at(package, i)->version;
        if ((newest < 0 ||
             uw_maven_version_compare(version, uw_package_at(package, newest)->version) >= 0) &&
            uw_maven_version_is_stable(version) &&
            (current == NULL || uw_maven_version_succeeds(current, version)))
            newest = i;
    }
    return newest;
}

/* Only the newest POM tells of a relocation, and the policy would ask for its date next anyway. */
static bool look_up(const UwRegistryQuery *query, UwPackage *package, GError **error)
{
    int first = (int)package->releases->len;
    GBytes *packed = ask(query, NULL, NULL, &versions_digest, error);
    if (packed == NULL || !uw_package_unpack(package, packed, error))
        return false;
    int newest = find_newest(package, query->version);
    g_autoptr(GError) failure = NULL;
    if (newest < first ||
        read_release(query, package, uw_package_at(package, newest), true, &failure))
        return true;
    /* A POM that is absent or broken matters only if it is a candidate, and then `describe` says
     * so. */
    if (uw_error_is(failure, UW_ERROR_MISSING) || uw_error_is(failure, UW_ERROR_MALFORMED))
        return true;
    if (failure != NULL)
        g_propagate_error(error, g_steal_pointer(&failure));
    return false;
}

GBytes *uw_maven_fetch_file(const UwReading *reading, const GPtrArray *sources, const char *name,
                            const char *version, const char *suffix, GError **error)
{
    const UwDigest *digest = strcmp(suffix, ".pom") == 0 ? &model_digest : NULL;
    if (suffix[strspn(suffix, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "._-")] != '\0')
        return uw_fail_null(error, UW_ERROR_MALFORMED, NULL, "`%s` ends no file's name", suffix);
    if (!uw_maven_version_is_valid(version))
        return uw_fail_null(error, UW_ERROR_UNSUPPORTED, "name one version",
                            "`%s` is no exact version", version);
    bool is_private =
        uw_look_up_is_private(reading->context->settings, &(UwLookUp){&uw_ecosystem_maven, name});
    g_autoptr(GError) worst = NULL;
    UW_EACH (const UwSource, source, sources) {
        g_autoptr(GError) failure = NULL;
        UwRegistryQuery query = {NULL, name, version, reading->asker};
        if (!is_private ||
            uw_registry_keeps_secrets(reading->context, &uw_ecosystem_maven, source, &failure))
            query.registry =
                uw_registry_for_look_ups(reading->context, &uw_ecosystem_maven, source, &failure);
        GBytes *text = query.registry ? ask(&query, version, suffix, digest, &failure) : NULL;
        if (failure == NULL)
            return text;
        if (worst == NULL && !uw_error_is(failure, UW_ERROR_MISSING))
            worst = g_steal_pointer(&failure);
    }
    if (worst == NULL)
        return uw_fail_null(error, UW_ERROR_MISSING, "name its repository in the settings",
                            "no repository that may be asked has it");
    g_propagate_error(error, g_steal_pointer(&worst));
    return NULL;
}

const UwRegistryOps uw_maven_registry = {
    .default_url = uw_maven_default_url,
    .look_up = look_up,
    .describe = describe,
    .merges_sources = true,
};
