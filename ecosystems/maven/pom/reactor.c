/* Finds the tree's POMs, their modules and the options in `.mvn`. */
#include "core/base/path.h"
#include "core/syntax/xml.h"
#include "ecosystems/maven/pom/declarations.h"
#include "ecosystems/maven/settings.h"

#include <string.h>

typedef struct {
    UwMavenReader *reader;
    GPtrArray *poms;
    GHashTable *files;       /* path to UwPom, or to NULL for a broken one */
    GHashTable *local;       /* see UwPomOptions */
    GHashTable *options;     /* folder to UwPomOptions */
    GHashTable *aggregators; /* UwPom to the one that lists it as a module */
} Reactor;

static const char *join(const Reactor *reactor, const char *folder, const char *relative)
{
    g_autofree char *slashed = g_strdelimit(g_strdup(relative), "\\", '/');
    return uw_maven_take(reactor->reader, uw_path_join(folder, slashed));
}

static bool has_file(const Reactor *reactor, const char *path)
{
    return path != NULL && uw_tree_has(reactor->reader->reading->tree, path);
}

static const char *folder_of(const Reactor *reactor, const char *path)
{
    return uw_maven_take(reactor->reader, g_path_get_dirname(path));
}

static void define(UwMavenReader *reader, UwPomOptions *options, char *pair, UwMavenValue place)
{
    char *equals = strchr(pair, '=');
    UwMavenValue *value = uw_maven_new(reader, UwMavenValue);
    *value = (UwMavenValue){"true"};
    if (equals != NULL) {
        *equals = '\0';
        place.span.start += equals + 1 - pair;
        *value = (UwMavenValue){equals + 1, place.path, place.span};
    }
    g_hash_table_insert(options->defined.properties, pair, value);
}

/* Returns the settings file that the arguments name, or NULL. */
static const char *read_arguments(const Reactor *reactor, UwPomOptions *options, const char *path)
{
    GBytes *bytes = uw_maven_read_file(reactor->reader, path);
    if (bytes == NULL)
        return NULL;
    char *text = uw_maven_own(reactor->reader, uw_text_dup(bytes), g_free);
    g_autoptr(GRegex) pattern = g_regex_new(
        "#.*|(?<!\\S)(?:-([DPs])\\s*|--(?:(d)efine|(a)ctivate-profiles|(s)ettings)[=\\s]+)(\\S+)",
        G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    const char *settings = NULL;
    int mark = (int)uw_text_mark_length(bytes);
    for (g_regex_match(pattern, text + mark, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        int flag = -1, start = -1, end = -1;
        for (int group = 1; group <= 4 && flag < 0; group++)
            g_match_info_fetch_pos(match, group, &flag, NULL);
        if (flag < 0 || !g_match_info_fetch_pos(match, 5, &start, &end))
            continue;
        char *word = uw_maven_own(reactor->reader, g_match_info_fetch(match, 5), g_free);
        char *rest = NULL, letter = g_ascii_tolower(text[mark + flag]);
        if (letter == 'd')
            define(reactor->reader, options, word,
                   (UwMavenValue){NULL, path, {mark + start, mark + end}});
        else if (letter == 's')
            settings = word;
        else
            for (char *id = strtok_r(word, ",", &rest); id != NULL; id = strtok_r(NULL, ",", &rest))
                g_hash_table_add(options->chosen, id);
    }
    return settings;
}

static const UwPomOptions *options_for(const Reactor *reactor, const char *folder)
{
    UwMavenReader *reader = reactor->reader;
    UwPomOptions *options = g_hash_table_lookup(reactor->options, folder);
    if (options != NULL)
        return options;
    const char *config = join(reactor, folder, ".mvn/maven.config");
    bool has_config = has_file(reactor, config);
    if (!has_config && strcmp(folder, ".") != 0)
        return options_for(reactor, folder_of(reactor, folder));
    options = uw_maven_new(reader, UwPomOptions);
    *options = (UwPomOptions){{.properties = uw_maven_table(reader)},
                              uw_maven_table(reader),
                              reader->settings,
                              reactor->local,
                              reactor->files};
    const char *named = has_config ? read_arguments(reactor, options, config) : NULL;
    const char *settings = named != NULL ? join(reactor, folder, named) : NULL;
    if (has_file(reactor, settings))
        options->settings = uw_maven_project_settings(reader, settings);
    else if (named != NULL)
        uw_gaps_add(reader->reading->gaps, config,
                    "the settings `%s` are not in the repository, and were not read", named);
    g_hash_table_insert(reactor->options, (void *)folder, options);
    return options;
}

static UwPom *load(const Reactor *reactor, const char *path)
{
    if (g_hash_table_contains(reactor->files, path))
        return g_hash_table_lookup(reactor->files, path);
    const UwNode *project = uw_maven_parse_file(reactor->reader, path, uw_xml_read);
    UwPom *pom = NULL;
    if (project != NULL && strcmp(project->key, "project") == 0) {
        pom = uw_pom_new(reactor->reader, project, path,
                         options_for(reactor, folder_of(reactor, path)));
        g_ptr_array_add(reactor->poms, pom);
    } else if (project != NULL) {
        uw_gaps_add(reactor->reader->reading->gaps, path, "it is no POM: its root is <%s>",
                    project->key);
    }
    g_hash_table_insert(reactor->files, (void *)path, pom);
    return pom;
}

/* The POM that `relative` names, as a file or as a folder; NULL if there is none. */
static const char *locate(const Reactor *reactor, const UwPom *from, const char *relative)
{
    const char *path = join(reactor, folder_of(reactor, from->path), relative);
    const char *inside = path != NULL ? join(reactor, path, "pom.xml") : NULL;
    if (has_file(reactor, inside))
        return inside;
    bool is_file = path && (g_str_has_suffix(path, ".xml") || g_str_has_suffix(path, ".pom"));
    return is_file && has_file(reactor, path) ? path : NULL;
}

static void load_modules(const Reactor *reactor, UwPom *pom, const UwPomLayer *layer)
{
    const UwNode *list = uw_node_get(layer->node, "modules");
    UW_NODE_EACH (entry, list != NULL ? list : uw_node_get(layer->node, "subprojects")) {
        const char *name = uw_pom_expand(&pom->model, (UwMavenValue){entry->text}).text;
        if (name == NULL || entry->key[0] == '@')
            continue;
        const char *path = locate(reactor, pom, name);
        UwPom *module = path != NULL ? load(reactor, path) : NULL;
        if (module != NULL && module != pom)
            g_hash_table_insert(reactor->aggregators, module, pom);
        if (path == NULL && layer->is_active)
            uw_gaps_add(reactor->reader->reading->gaps, pom->path,
                        "the module `%s` has no POM in the repository; check it out or remove it",
                        name);
    }
}

static const char *project_name(const UwPom *pom)
{
    const UwPomModel *model = &pom->model;
    return uw_maven_name(
        model->reader, uw_pom_expand(model, (UwMavenValue){uw_pom_coordinate(pom, "groupId")}).text,
        uw_pom_expand(model, (UwMavenValue){uw_pom_coordinate(pom, "artifactId")}).text);
}

static void index_names(const Reactor *reactor)
{
    g_hash_table_remove_all(reactor->local);
    UW_EACH (UwPom, pom, reactor->poms) {
        const char *name = project_name(pom);
        if (name != NULL)
            uw_maven_file_under(reactor->reader, reactor->local, name, pom);
    }
}

static void add_workspace(const Reactor *reactor, UwPom *pom)
{
    UwWorkspace *workspace = uw_inventory_add_workspace(reactor->reader->reading->inventory,
                                                        &uw_ecosystem_maven, pom->path);
    const UwPom *top = pom;
    for (unsigned i = 0; i < UW_NESTING_LIMIT && g_hash_table_contains(reactor->aggregators, top);
         i++)
        top = g_hash_table_lookup(reactor->aggregators, top);
    uw_set_string(&workspace->root, folder_of(reactor, top->path));
    workspace->name = g_strdup(project_name(pom));
    workspace->manager = "maven";
    workspace->sources = g_ptr_array_ref(pom->model.sources);
    uw_pom_list_dependencies(pom, workspace);
    const char *extensions = join(reactor, workspace->path, ".mvn/extensions.xml");
    if (has_file(reactor, extensions))
        uw_pom_list_extensions(pom, workspace, extensions);
}

void uw_maven_read_poms(UwMavenReader *reader)
{
    g_autoptr(GHashTable) aggregators = g_hash_table_new(NULL, NULL);
    const Reactor reactor = {reader,
                             uw_maven_list(reader),
                             uw_maven_table(reader),
                             uw_maven_table(reader),
                             uw_maven_table(reader),
                             aggregators};
    g_autoptr(GPtrArray) fixtures = g_ptr_array_new();
    UW_EACH (char, path, reader->reading->paths)
        if (strcmp(uw_path_name(path), "pom.xml") == 0 && uw_maven_fixture_folder(path) > 0)
            g_ptr_array_add(fixtures, path);
        else if (strcmp(uw_path_name(path), "pom.xml") == 0)
            load(&reactor, path);
    UW_EACH (UwPom, pom, reactor.poms) {
        load_modules(&reactor, pom, pom->main);
        UW_EACH (const UwPomLayer, profile, pom->profiles)
            load_modules(&reactor, pom, profile);
        const char *relative = uw_xml_get_text(uw_node_get(pom->project, "parent"), "relativePath");
        const char *parent = relative != NULL ? locate(&reactor, pom, relative) : NULL;
        if (parent != NULL)
            load(&reactor, parent);
    }
    UW_EACH (const char, path, fixtures)
        if (!g_hash_table_contains(reactor.files, path))
            uw_maven_note_fixture(reader, path);
    /* A name may use a parent's properties, so the index is made again once those are known. */
    index_names(&reactor);
    UW_EACH (UwPom, pom, reactor.poms)
        uw_pom_inherit(reader, pom);
    index_names(&reactor);
    UW_EACH (UwPom, pom, reactor.poms)
        add_workspace(&reactor, pom);
}
