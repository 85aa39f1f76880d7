#include "core/base/path.h"
#include "core/syntax/toml.h"
#include "ecosystems/maven/gradle/build.h"

#include <string.h>

typedef struct {
    UwGradleProject *project;
    const char *name, *path;
    GHashTable *versions; /* accessor to UwNode */
} Catalog;

/* `section` is "" or ends in a dot. In an alias, `-` and `_` count as dots. */
static const char *accessor(const Catalog *catalog, const char *section, const char *alias)
{
    g_autofree char *dotted = g_strdelimit(g_strdup(alias), "-_", '.');
    return uw_maven_take(catalog->project->reader,
                         g_strconcat(catalog->name, ".", section, dotted, NULL));
}

static UwMavenValue tail_of(const Catalog *catalog, const UwNode *string, size_t skipped)
{
    UwSpan span = {string->span.start + skipped, string->span.end};
    bool is_verbatim = span.end - string->span.start == strlen(string->text);
    return (UwMavenValue){string->text + skipped, catalog->path, is_verbatim ? span : (UwSpan){0}};
}

static UwMavenValue read_version(const Catalog *catalog, const UwNode *version)
{
    for (const char *const *key = UW_STRV("strictly", "require", "prefer"); *key != NULL; key++)
        if (uw_node_get(version, *key) != NULL)
            version = uw_node_get(version, *key);
    if (!uw_node_is(version, UW_NODE_STRING) || *version->text == '\0')
        return (UwMavenValue){0};
    return uw_gradle_plain_version(catalog->project->reader, tail_of(catalog, version, 0));
}

static const char *written_name(const Catalog *catalog, const UwNode *entry, bool is_plugin)
{
    if (uw_node_is(entry, UW_NODE_STRING))
        return entry->text;
    const char *name = uw_node_get_text(entry, is_plugin ? "id" : "module");
    return name != NULL ? name
                        : uw_maven_name(catalog->project->reader, uw_node_get_text(entry, "group"),
                                        uw_node_get_text(entry, "name"));
}

static void read_entry(const Catalog *catalog, const UwNode *entry, bool is_plugin)
{
    UwMavenReader *reader = catalog->project->reader;
    const char *name = written_name(catalog, entry, is_plugin);
    const UwNode *rich = uw_node_get(entry, "version");
    const char *reference = uw_node_get_text(rich, "ref");
    if (reference != NULL)
        rich = g_hash_table_lookup(catalog->versions, accessor(catalog, "versions.", reference));
    if (name == NULL || (reference != NULL && rich == NULL)) {
        uw_gaps_add(reader->reading->gaps, catalog->path, "`%s` %s; correct it", entry->key,
                    name ? "refers to a version that is not defined" : "names no module or id");
        return;
    }
    UwMavenValue version = read_version(catalog, rich);
    const char *colon = strchr(name, ':');
    if (colon != NULL && !is_plugin)
        colon = strchr(colon + 1, ':');
    if (colon != NULL && name == entry->text) {
        version = uw_gradle_plain_version(reader, tail_of(catalog, entry, colon + 1 - name));
        name = uw_maven_take(reader, g_strndup(name, colon - name));
    }
    UwGradleDependency *dependency = uw_maven_new(reader, UwGradleDependency);
    *dependency =
        is_plugin && strchr(name, ':') == NULL
            ? uw_gradle_plugin(reader, name, version)
            : (UwGradleDependency){{name, version, is_plugin ? "plugin" : "dependencies"}};
    dependency->manifest = catalog->path;
    dependency->rejected = uw_maven_list(reader);
    UW_NODE_EACH (rejected, uw_node_get(rich, "reject"))
        if (rejected->text != NULL)
            g_ptr_array_add(dependency->rejected, (void *)rejected->text);
    g_ptr_array_add(catalog->project->entries, dependency);
    uw_maven_file_under(reader, catalog->project->accessors,
                        accessor(catalog, is_plugin ? "plugins." : "", entry->key), dependency);
}

static void read_bundle(const Catalog *catalog, const UwNode *bundle)
{
    GHashTable *accessors = catalog->project->accessors;
    GPtrArray *members = uw_maven_list(catalog->project->reader);
    UW_NODE_EACH (member, bundle) {
        GPtrArray *entries =
            member->text ? g_hash_table_lookup(accessors, accessor(catalog, "", member->text))
                         : NULL;
        if (entries != NULL)
            g_ptr_array_add(members, entries->pdata[0]);
    }
    g_hash_table_insert(accessors, (void *)accessor(catalog, "bundles.", bundle->key), members);
}

static const UwNode *table(const UwNode *root, const char *key)
{
    const UwNode *node = uw_node_get(root, key);
    return uw_node_is(node, UW_NODE_MAP) ? node : NULL;
}

static void read_catalog(UwGradleProject *project, const char *name, const char *path)
{
    const Catalog catalog = {project, name, path, uw_maven_table(project->reader)};
    const UwNode *root = uw_maven_parse_file(project->reader, path, uw_toml_read);
    /* One gap says it all: every accessor of a broken catalog stands for nothing. */
    if (root == NULL)
        g_hash_table_insert(project->accessors, (void *)name, uw_maven_list(project->reader));
    UW_NODE_EACH (section, root)
        if (section->kind != UW_NODE_MAP ||
            !g_strv_contains(UW_STRV("versions", "libraries", "plugins", "bundles", "metadata"),
                             section->key))
            uw_gaps_add(project->reader->reading->gaps, path,
                        "`%s` is no table of a version catalog; correct it", section->key);
    UwGradleScript *values = uw_gradle_script_new(project, path);
    g_ptr_array_add(project->scripts, values);
    UW_NODE_EACH (node, table(root, "versions")) {
        const char *key = accessor(&catalog, "versions.", node->key);
        g_hash_table_insert(catalog.versions, (void *)key, (void *)node);
        UwMavenValue version = read_version(&catalog, node);
        if (version.span.end > 0)
            uw_gradle_define(values, key, version);
    }
    UW_NODE_EACH (entry, table(root, "libraries"))
        read_entry(&catalog, entry, false);
    UW_NODE_EACH (entry, table(root, "plugins"))
        read_entry(&catalog, entry, true);
    UW_NODE_EACH (bundle, table(root, "bundles"))
        read_bundle(&catalog, bundle);
}

/* `libs { from(files("a.toml")) }`, also with `create("libs")`. Adds what it reads to `read`. */
static void read_named(UwGradleCode code, GHashTable *read)
{
    UwGradleProject *project = code.script->project;
    UwTokens run = code.tokens, inside, block;
    const char *name = uw_maven_take(project->reader, g_strndup(run.at->text, run.at->length));
    run = uw_tokens_rest(run);
    if (uw_tokens_take(&run, '(', &inside))
        name = uw_gradle_value(uw_gradle_code(code, inside)).text;
    if (name == NULL || !uw_tokens_take(&run, '{', &block)) {
        uw_gradle_give_up(code, "a version catalog");
        return;
    }
    while (uw_tokens_take_statement(&block, &code.tokens)) {
        run = code.tokens;
        inside = uw_tokens_take_word(&run, "from") ? uw_tokens_take_arguments(&run) : (UwTokens){0};
        const char *file = uw_tokens_take_word(&inside, "files")
                               ? uw_gradle_value(uw_gradle_code(code, inside)).text
                               : NULL;
        const char *path =
            file ? uw_maven_take(project->reader, uw_path_join(project->folder, file)) : NULL;
        if (path == NULL)
            uw_gaps_add(project->reader->reading->gaps, code.script->path,
                        "line %u: only a version catalog in a TOML file of the repository is read",
                        code.tokens.at->line);
        else if (g_hash_table_add(read, (void *)path))
            read_catalog(project, name, path);
    }
}

void uw_gradle_read_catalogs(UwGradleProject *project, const GPtrArray *paths)
{
    GHashTable *read = uw_maven_table(project->reader);
    UW_EACH (const UwGradleScript, script, project->scripts)
        UW_EACH (const UwGradleCode, statement, script->statements)
            if (statement->role == UW_GRADLE_CATALOGS)
                read_named(*statement, read);
    UW_EACH (const char, path, paths) {
        const char *file = uw_path_name(path);
        if (!g_hash_table_contains(read, path))
            read_catalog(project,
                         uw_maven_take(project->reader, g_strndup(file, strcspn(file, "."))), path);
    }
}

const GPtrArray *uw_gradle_find_entries(const UwGradleProject *project, const char *name)
{
    g_autofree char *catalog = name != NULL ? g_strndup(name, strcspn(name, ".")) : NULL;
    for (; name != NULL && project != NULL; project = project->parent) {
        const GPtrArray *entries = g_hash_table_lookup(project->accessors, name);
        if (entries != NULL || (entries = g_hash_table_lookup(project->accessors, catalog)) != NULL)
            return entries;
    }
    return NULL;
}
