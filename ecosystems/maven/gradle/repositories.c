#include "ecosystems/maven/gradle/build.h"
#include "ecosystems/maven/installed.h"
#include "ecosystems/maven/settings.h"

#include <string.h>

typedef struct {
    const char *url;            /* NULL for Maven's default */
    const char *shorthand;      /* "google", where only Gradle knows the address */
    const char *source;         /* the script */
    GPtrArray *only, *never;    /* GRegex over "group:artifact" */
    bool is_exclusive, is_idle; /* idle: it has no releases, or is not on the network */
} Repository;

static const struct {
    const char *name, *variable;
    bool is_a_default; /* so that UPWRIGHT_REGISTRY_MAVEN stands for it too */
} shorthands[] = {
    {"google", "UPWRIGHT_REGISTRY_MAVEN_GOOGLE"},
    {"gradlePluginPortal", "UPWRIGHT_REGISTRY_MAVEN_PLUGINS", true},
};

static const struct {
    const char *suffix, *pattern_end;
    bool is_regex;
} filters[] = {
    {"Group", ":"},  {"GroupAndSubgroups", "[.:]"}, {"GroupByRegex", ":", true},
    {"Module", "$"}, {"ModuleByRegex", "$", true},
};

static void read_filter(Repository *repository, UwGradleCode code)
{
    g_autofree char *word = g_strndup(code.tokens.at->text, code.tokens.at->length);
    bool includes = g_str_has_prefix(word, "include");
    for (size_t i = 0; i < G_N_ELEMENTS(filters); i++) {
        if ((!includes && !g_str_has_prefix(word, "exclude")) ||
            strcmp(word + strlen("include"), filters[i].suffix) != 0)
            continue;
        g_autoptr(GString) pattern = g_string_new(NULL);
        UwTokens run = uw_tokens_rest(code.tokens), arguments = uw_tokens_take_arguments(&run);
        while (uw_tokens_take_item(&arguments, ',', &code.tokens)) {
            const char *text = uw_gradle_value(code).text;
            if (text == NULL)
                return;
            g_autofree char *part =
                filters[i].is_regex ? g_strdup(text) : g_regex_escape_string(text, -1);
            g_string_append_printf(pattern, "%s(?:%s)",
                                   pattern->len > 0 ? ":" : "(*LIMIT_MATCH=9999)", part);
        }
        g_string_append(pattern, filters[i].pattern_end);
        GRegex *regex = g_regex_new(pattern->str, G_REGEX_RAW | G_REGEX_ANCHORED, 0, NULL);
        if (uw_maven_own(code.script->reader, regex, g_regex_unref) != NULL)
            g_ptr_array_add(includes ? repository->only : repository->never, regex);
    }
}

static const char *read_address(UwGradleCode code)
{
    UwTokens run = code.tokens;
    g_free(uw_tokens_take_key(&run));
    if (uw_tokens_start_with(run, UW_STRV("file", "layout", "rootDir", "projectDir")))
        return "file:";
    uw_tokens_take_word(&run, "new");
    UwTokens call = run;
    while (uw_tokens_take_any(&call, UW_STRV("java", "net", "project", "uri", "URI", "create")) &&
           uw_tokens_take(&call, '.', NULL))
        continue;
    UwTokens inside;
    if (call.at != run.at && uw_tokens_take(&call, '(', &inside))
        run = inside;
    const char *url = uw_gradle_value(uw_gradle_code(code, run)).text;
    if (url != NULL)
        return strstr(url, ":") != NULL ? url : "file:";
    for (const UwToken *token = run.at; token != run.end; token++)
        if (uw_tokens_start_with((UwTokens){token, run.end},
                                 UW_STRV("rootDir", "projectDir", "buildDir", "settingsDir")))
            return "file:";
    return "";
}

/* Reads the statement that declares a repository, or one inside its blocks. */
static void read_part(Repository *repository, UwGradleCode code)
{
    UwTokens run = code.tokens, block;
    const char *word = uw_maven_take(code.script->reader, g_strndup(run.at->text, run.at->length));
    if (uw_tokens_take_any(&run, UW_STRV("url", "setUrl"))) {
        uw_tokens_take(&run, '=', NULL);
        repository->url = read_address(uw_gradle_code(code, uw_tokens_take_arguments(&run)));
    } else if (uw_tokens_take_word(&run, "maven")) {
        repository->url = read_address(uw_gradle_code(code, uw_tokens_take_arguments(&run)));
    } else if (uw_tokens_take_any(&run, UW_STRV("mavenCentral", "jcenter"))) {
        repository->url = NULL;
    } else if (uw_tokens_take_any(&run, UW_STRV("google", "gradlePluginPortal"))) {
        repository->shorthand = word;
    } else if (uw_tokens_take_any(&run, UW_STRV("mavenLocal", "flatDir", "snapshotsOnly"))) {
        repository->is_idle = true;
    } else if (uw_tokens_take_word(&run, "exclusiveContent")) {
        repository->is_exclusive = true;
    } else if (uw_tokens_start_with(run, UW_STRV("ivy", "credentials"))) {
        return;
    } else {
        read_filter(repository, code);
    }
    while (run.at != run.end) {
        if (!uw_tokens_take(&run, '{', &block)) {
            run = uw_tokens_rest(run);
            continue;
        }
        while (uw_tokens_take_statement(&block, &code.tokens))
            read_part(repository, code);
    }
}

static Repository *new_repository(UwMavenReader *reader, const char *source)
{
    Repository *repository = uw_maven_new(reader, Repository);
    *repository = (Repository){"", NULL, source, uw_maven_list(reader), uw_maven_list(reader)};
    return repository;
}

void uw_gradle_read_repositories(UwGradleProject *project)
{
    UwMavenReader *reader = project->reader;
    for (size_t i = 0; i < UW_GRADLE_PURPOSES; i++)
        project->repositories[i] = uw_maven_list(reader);
    UW_EACH (const UwGradleScript, script, project->scripts)
        UW_EACH (const UwGradleCode, statement, script->statements) {
            if (statement->role != UW_GRADLE_REPOSITORIES)
                continue;
            Repository *repository = new_repository(reader, script->path);
            read_part(repository, *statement);
            if (repository->is_idle)
                continue;
            g_autofree char *id = g_strdup_printf("on line %u", statement->tokens.at->line);
            if (repository->shorthand == NULL && g_strcmp0(repository->url, "") == 0)
                uw_gradle_give_up(*statement, "a repository");
            else if (repository->shorthand != NULL || repository->url == NULL ||
                     uw_maven_can_ask(reader->reading->gaps, script->path, id, repository->url))
                g_ptr_array_add(project->repositories[statement->purpose], repository);
        }
}

static const char *setting(const char *variable)
{
    const char *value = g_getenv(variable);
    return value != NULL && *value != '\0' ? value : NULL;
}

/* NULL after a gap. */
static const char *shorthand_url(UwMavenReader *reader, const Repository *repository)
{
    size_t i = strcmp(repository->shorthand, shorthands[0].name) == 0 ? 0 : 1;
    const char *url = setting(shorthands[i].variable);
    if (url == NULL && shorthands[i].is_a_default)
        url = setting("UPWRIGHT_REGISTRY_MAVEN");
    if (url != NULL)
        return url;
    if (reader->gradle_addresses == NULL)
        reader->gradle_addresses =
            uw_maven_take(reader, uw_gradle_addresses(reader->reading->context));
    url = uw_maven_take(reader, uw_gradle_address_in(reader->gradle_addresses, shorthands[i].name));
    if (url == NULL)
        uw_gaps_add(reader->reading->gaps, repository->source,
                    "%s() was not asked, as no installed Gradle tells its address; put `gradle` on "
                    "PATH, or set %s",
                    shorthands[i].name, shorthands[i].variable);
    return url;
}

static bool matches(const GPtrArray *patterns, const char *name)
{
    UW_EACH (const GRegex, pattern, patterns)
        if (g_regex_match(pattern, name, 0, NULL))
            return true;
    return false;
}

static void add_source(UwMavenReader *reader, const Repository *repository, GPtrArray *sources,
                       GHashTable *seen)
{
    const char *url = repository->shorthand ? shorthand_url(reader, repository) : repository->url;
    if ((url == NULL && repository->shorthand != NULL) ||
        !g_hash_table_add(seen, (void *)(url != NULL ? url : "")))
        return;
    if (url == NULL)
        uw_maven_add_central(reader, sources);
    else
        uw_sources_add(sources, UW_SOURCE_NAMED, url)->is_public = repository->shorthand != NULL;
}

/* Those of the projects above count too, as `allprojects` and the settings pass theirs down. */
static void gather(const UwGradleProject *project, UwGradlePurpose purpose, GPtrArray *all)
{
    for (; project != NULL; project = project == project->root ? NULL : project->parent)
        g_ptr_array_extend(all, project->repositories[purpose], NULL, NULL);
}

GPtrArray *uw_gradle_sources(const UwGradleProject *project, UwGradlePurpose purpose,
                             const char *name)
{
    UwMavenReader *reader = project->reader;
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    gather(project, purpose, all);
    if (all->len == 0 && purpose == UW_GRADLE_FOR_BUILDSCRIPT)
        gather(project, UW_GRADLE_FOR_PLUGINS, all);
    /* With none in sight, they come from a convention plugin or an init script. */
    Repository usual = {.source = project->root->manifest};
    usual.shorthand = purpose != UW_GRADLE_FOR_CODE ? shorthands[1].name : NULL;
    if (all->len == 0)
        g_ptr_array_add(all, &usual);
    bool is_claimed = false;
    UW_EACH (const Repository, repository, name != NULL ? all : NULL)
        is_claimed |= repository->is_exclusive && matches(repository->only, name);
    GPtrArray *sources = uw_maven_own(reader, uw_sources_new(), g_ptr_array_unref);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    UW_EACH (const Repository, repository, all) {
        bool is_open = repository->only == NULL || repository->only->len == 0;
        if (name == NULL ||
            ((repository->is_exclusive || !is_claimed) &&
             (is_open || matches(repository->only, name)) && !matches(repository->never, name)))
            add_source(reader, repository, sources, seen);
    }
    return sources;
}
