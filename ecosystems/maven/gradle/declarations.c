/* Reads the statements of `dependencies`, `constraints` and `plugins` blocks. */
#include "ecosystems/maven/gradle/build.h"

#include <string.h>

/* Of the variables and lists that one statement may go through. */
#define STEP_LIMIT 2000
#define DEPTH_LIMIT 20

typedef struct {
    UwGradleDependency usual; /* what every dependency of the statement has in common */
    UwGradleProject *project;
    unsigned steps;
} Statement;

static bool read_arguments(Statement *statement, UwGradleCode code, unsigned depth);

UwGradleDependency uw_gradle_plugin(UwMavenReader *reader, const char *id, UwMavenValue version)
{
    const char *name = uw_maven_take(reader, g_strconcat(id, ":", id, ".gradle.plugin", NULL));
    return (UwGradleDependency){
        {name, version, "plugin"}, .alias = id, .purpose = UW_GRADLE_FOR_PLUGINS};
}

UwMavenValue uw_gradle_plain_version(UwMavenReader *reader, UwMavenValue version)
{
    const char *mark = version.text != NULL ? strstr(version.text, "!!") : NULL;
    if (mark == NULL)
        return version;
    if (version.span.end > 0)
        version.span.end -= strlen(mark);
    version.text = uw_maven_take(reader, g_strndup(version.text, mark - version.text));
    return version;
}

static UwGradleDependency *add(const Statement *statement, const char *name, UwMavenValue version)
{
    UwMavenReader *reader = statement->project->reader;
    UwGradleDependency *dependency = uw_maven_new(reader, UwGradleDependency);
    *dependency = statement->usual;
    dependency->declared.name = name;
    if (version.text != NULL && *version.text != '\0')
        dependency->declared.version = uw_gradle_plain_version(reader, version);
    g_ptr_array_add(statement->project->dependencies, dependency);
    return dependency;
}

static bool add_entries(const Statement *statement, UwGradleCode code)
{
    const GPtrArray *entries =
        uw_gradle_find_entries(code.script->project, uw_gradle_reference(code));
    UW_EACH (UwGradleDependency, entry, entries) {
        entry->is_used = true;
        UwGradleDependency *use = add(statement, entry->declared.name, entry->declared.version);
        use->alias = entry->alias;
        use->rejected = entry->rejected;
    }
    return entries != NULL;
}

/* "group:artifact:version:classifier@extension", where the last three are optional. */
static bool add_coordinates(const Statement *statement, const UwGradleText *text)
{
    const char *string = text != NULL ? uw_gradle_string(text) : "";
    const char *colon = strchr(string, ':');
    if (colon == NULL)
        return false;
    size_t name_end = colon + 1 - string + strcspn(colon + 1, ":@");
    size_t start = name_end + (string[name_end] == ':');
    add(statement, uw_gradle_part(text, 0, name_end).text,
        uw_gradle_part(text, start, start + strcspn(string + start, ":@")));
    return true;
}

/* `group: 'a', name: 'b', version: 'c'`, or Kotlin's three plain arguments. */
static bool add_fields(const Statement *statement, UwGradleCode code)
{
    static const char *const keys[] = {"group", "name", "version"};
    UwMavenValue fields[G_N_ELEMENTS(keys)] = {0};
    UwTokens run = code.tokens;
    for (size_t position = 0; uw_tokens_take_item(&run, ',', &code.tokens); position++) {
        g_autofree char *key = uw_tokens_take_key(&code.tokens);
        for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
            if ((key != NULL ? strcmp(key, keys[i]) == 0 : i == position) &&
                (fields[i] = uw_gradle_value(code)).text == NULL)
                return false;
    }
    if (fields[1].text == NULL)
        return false;
    if (fields[0].text == NULL || *fields[0].text == '\0')
        add(statement, fields[1].text, (UwMavenValue){0})->declared.origin = UW_ORIGIN_PATH;
    else
        add(statement, uw_maven_name(code.script->reader, fields[0].text, fields[1].text),
            fields[2]);
    return true;
}

/* Named by its first literal, such as `:core` or `libs/a.jar`. */
static bool add_local(const Statement *statement, UwTokens run, UwOrigin origin)
{
    const UwToken *name = run.at;
    for (const UwToken *token = run.end; token-- != run.at;)
        if (token->kind == UW_TOKEN_TEXT)
            name = token;
    const char *text =
        uw_maven_take(statement->project->reader, g_strndup(name->text, name->length));
    add(statement, text, (UwMavenValue){0})->declared.origin = origin;
    return true;
}

static bool add_kotlin_module(const Statement *statement, UwGradleCode code)
{
    UwMavenValue values[2] = {0};
    UwTokens run = code.tokens;
    for (size_t i = 0; i < G_N_ELEMENTS(values) && uw_tokens_take_item(&run, ',', &code.tokens);
         i++) {
        g_free(uw_tokens_take_key(&code.tokens));
        if ((values[i] = uw_gradle_value(code)).text == NULL)
            return false;
    }
    char *name = g_strconcat("org.jetbrains.kotlin:kotlin-", values[0].text, NULL);
    add(statement, uw_maven_take(code.script->reader, name), values[1]);
    return true;
}

static bool mentions(UwTokens run, const char *const *words)
{
    for (; run.at != run.end; run.at++)
        if (uw_tokens_start_with(run, words))
            return true;
    return false;
}

static bool read_notation(Statement *statement, UwGradleCode code, unsigned depth)
{
    UwTokens run = code.tokens, inside;
    if (depth > DEPTH_LIMIT || ++statement->steps > STEP_LIMIT)
        return false;
    const char *reference = uw_gradle_reference(code);
    if (reference != NULL && g_str_has_prefix(reference, "projects.")) {
        add(statement, reference, (UwMavenValue){0})->declared.origin = UW_ORIGIN_WORKSPACE;
        return true;
    }
    const UwGradleCode *definition = uw_gradle_definition(code);
    if (definition != NULL)
        return read_notation(statement, *definition, depth + 1);
    if (add_entries(statement, code) || add_coordinates(statement, uw_gradle_evaluate(code)))
        return true;
    if (uw_tokens_take(&run, UW_TOKEN_STRING, &inside))
        return uw_tokens_take(&inside, '{', &code.tokens) && inside.at == inside.end &&
               run.at == run.end && add_entries(statement, code);
    /* Every entry of a catalog is listed, whoever finds it by its name. */
    if (mentions(run, UW_STRV("findLibrary", "findBundle", "BOM_COORDINATES")) ||
        uw_tokens_start_with(run,
                             UW_STRV("gradleApi", "localGroovy", "gradleTestKit", "gradleKotlinDsl",
                                     "embeddedKotlin", "sourceSets", "configurations")))
        return true;
    if (uw_tokens_start_with(run, UW_STRV("files", "fileTree")))
        return add_local(statement, run, UW_ORIGIN_PATH);
    if (uw_tokens_start_with(run, UW_STRV("project", "rootProject")) &&
        uw_tokens_kind(uw_tokens_rest(run)) != '.')
        return add_local(statement, run, UW_ORIGIN_WORKSPACE);
    if (uw_tokens_take_word(&run, "kotlin"))
        return uw_tokens_take(&run, '(', &inside) &&
               add_kotlin_module(statement, uw_gradle_code(code, inside));
    if (uw_gradle_take_collection(&run, &inside))
        return read_arguments(statement, uw_gradle_code(code, inside), depth + 1);
    if (uw_tokens_take_word(&run, "dependencies"))
        uw_tokens_take(&run, '.', NULL);
    statement->usual.is_platform |=
        uw_tokens_start_with(run, UW_STRV("platform", "enforcedPlatform"));
    uw_tokens_take_any(
        &run, UW_STRV("platform", "enforcedPlatform", "testFixtures", "variantOf", "create"));
    return uw_tokens_take(&run, '(', &inside) &&
           (run.at == run.end || uw_tokens_kind(run) == '{') &&
           read_arguments(statement, uw_gradle_code(code, inside), depth + 1);
}

static bool is_fields(UwGradleCode code)
{
    UwTokens run = code.tokens;
    if (!uw_tokens_take_item(&run, ',', &code.tokens))
        return false;
    g_autofree char *key = uw_tokens_take_key(&code.tokens);
    const char *first = key == NULL && run.at != run.end ? uw_gradle_value(code).text : NULL;
    return key != NULL || (first != NULL && strchr(first, ':') == NULL);
}

static bool read_arguments(Statement *statement, UwGradleCode code, unsigned depth)
{
    if (is_fields(code))
        return add_fields(statement, code);
    UwTokens run = code.tokens;
    bool is_read = run.at != run.end;
    while (uw_tokens_take_item(&run, ',', &code.tokens))
        if (uw_tokens_kind(code.tokens) != '{')
            is_read &= read_notation(statement, code, depth);
    return is_read;
}

/* `version { strictly '1.0' }` in a dependency's closure. */
static bool read_rich_version(UwGradleDependency *dependency, UwGradleCode code)
{
    static const char *const strengths[] = {"prefer", "require", "strictly"};
    size_t strongest = dependency->declared.version.text != NULL ? 1 : 0;
    for (UwTokens block = code.tokens, run; uw_tokens_take_statement(&block, &run);) {
        const UwTokens word = run;
        run = uw_tokens_rest(run);
        UwTokens arguments = uw_tokens_take_arguments(&run);
        for (size_t i = strongest; i < G_N_ELEMENTS(strengths); i++) {
            if (!uw_tokens_start_with(word, UW_STRV(strengths[i])))
                continue;
            strongest = i;
            dependency->declared.version = uw_gradle_value(uw_gradle_code(code, arguments));
            if (dependency->declared.version.text == NULL)
                return false;
        }
        if (!uw_tokens_start_with(word, UW_STRV("reject")))
            continue;
        dependency->rejected = uw_maven_list(code.script->reader);
        while (uw_tokens_take_item(&arguments, ',', &code.tokens))
            if (uw_gradle_value(code).text != NULL)
                g_ptr_array_add(dependency->rejected, (void *)uw_gradle_value(code).text);
    }
    return true;
}

/* Spring's `dependencySet(group: 'a', version: 'b') { entry 'c' }`, or with "a:b". */
static bool read_dependency_set(const Statement *statement, UwGradleCode code, UwTokens block)
{
    UwMavenValue group = {0}, version = {0};
    for (UwTokens run = code.tokens; uw_tokens_take_item(&run, ',', &code.tokens);) {
        g_autofree char *key = uw_tokens_take_key(&code.tokens);
        const UwGradleText *text = uw_gradle_evaluate(code);
        if (text == NULL)
            return false;
        size_t length = strlen(uw_gradle_string(text)),
               colon = strcspn(uw_gradle_string(text), ":");
        if (g_strcmp0(key, "version") != 0)
            group = uw_gradle_part(text, 0, colon);
        if (g_strcmp0(key, "group") != 0)
            version = uw_gradle_part(text, colon < length ? colon + 1 : 0, length);
    }
    for (UwTokens run; uw_tokens_take_statement(&block, &run);) {
        code.tokens = uw_tokens_take_word(&run, "entry") ? uw_tokens_take_arguments(&run) : run;
        const char *name =
            uw_maven_name(code.script->reader, group.text, uw_gradle_value(code).text);
        if (name == NULL)
            return false;
        add(statement, name, version);
    }
    return true;
}

static const char *section_of(UwGradleCode code, const char *configuration)
{
    if (code.purpose != UW_GRADLE_FOR_CODE)
        return "plugin";
    if (code.role == UW_GRADLE_CONSTRAINTS)
        return "managed";
    bool is_for_tests = g_str_has_prefix(configuration, "test") || strstr(configuration, "Test");
    return is_for_tests ? "dev" : "dependencies";
}

static bool read_dependency(Statement *statement, UwGradleCode code)
{
    UwTokens run = code.tokens, head = run, block = {0}, first;
    run = uw_tokens_rest(run);
    if (run.at == run.end ||
        uw_tokens_start_with(head, UW_STRV("exclude", "logger", "configurations",
                                           "resolutionStrategy", "include", "println", "assert",
                                           "return", "throw", "case", "applyMavenExclusions",
                                           "overriddenByDependencies", "cacheChangingModulesFor")))
        return true;
    if (uw_tokens_kind(run) == '.')
        return false;
    UwTokens arguments = uw_tokens_take_arguments(&run);
    if (uw_tokens_take_word(&head, "add") && uw_tokens_take_item(&arguments, ',', &first))
        head = first;
    const UwToken *name = head.at + (head.at->kind == UW_TOKEN_STRING && head.at->inner > 0);
    g_autofree char *configuration = g_strndup(name->text, name->length);
    statement->usual.declared.section = section_of(code, configuration);
    statement->usual.is_platform = strcmp(configuration, "mavenBom") == 0;
    uw_tokens_take(&run, '{', &block);
    code.tokens = arguments;
    if (strcmp(configuration, "dependencySet") == 0)
        return read_dependency_set(statement, code, block);
    const GPtrArray *all = statement->project->dependencies;
    unsigned before = all->len;
    if (!read_arguments(statement, code, 0))
        return false;
    while (all->len > before && uw_tokens_take_statement(&block, &run))
        if (uw_tokens_take_word(&run, "version") && uw_tokens_take(&run, '{', &code.tokens) &&
            !read_rich_version(all->pdata[all->len - 1], code))
            return false;
    return true;
}

/* One argument, in brackets or up to the next word of the chain. */
static UwTokens take_operand(UwTokens *run)
{
    UwTokens operand = *run;
    if (uw_tokens_take(run, '(', &operand))
        return operand;
    do
        *run = uw_tokens_rest(*run);
    while (run->at != run->end &&
           (run->at[-1].kind == '.' || !uw_tokens_start_with(*run, UW_STRV("version", "apply"))));
    return (UwTokens){operand.at, run->at};
}

static bool read_plugin(Statement *statement, UwGradleCode code)
{
    UwMavenReader *reader = code.script->reader;
    UwTokens run = code.tokens;
    statement->usual.declared.section = "plugin";
    statement->usual.purpose = UW_GRADLE_FOR_PLUGINS;
    if (uw_tokens_take_word(&run, "alias"))
        return add_entries(statement, uw_gradle_code(code, take_operand(&run)));
    bool is_kotlin = uw_tokens_start_with(run, UW_STRV("kotlin"));
    if (!uw_tokens_take_any(&run, UW_STRV("id", "kotlin")))
        return true;
    const char *id = uw_gradle_value(uw_gradle_code(code, take_operand(&run))).text;
    uw_tokens_take(&run, '.', NULL);
    /* With no version it is Gradle's own, the build's, or given one elsewhere. */
    if (!uw_tokens_take_word(&run, "version"))
        return true;
    UwMavenValue version = uw_gradle_value(uw_gradle_code(code, take_operand(&run)));
    if (id == NULL || version.text == NULL)
        return false;
    id = uw_maven_take(reader, g_strconcat(is_kotlin ? "org.jetbrains.kotlin." : "", id, NULL));
    add(statement, uw_gradle_plugin(reader, id, version).declared.name, version)->alias = id;
    return true;
}

void uw_gradle_read_declarations(UwGradleProject *project)
{
    UW_EACH (const UwGradleScript, script, project->scripts)
        UW_EACH (const UwGradleCode, code, script->statements) {
            Statement statement = {{.manifest = script->path, .purpose = code->purpose}, project};
            if (code->role == UW_GRADLE_PLUGINS && !read_plugin(&statement, *code))
                uw_gradle_give_up(*code, "a plugin");
            if ((code->role == UW_GRADLE_DEPENDENCIES || code->role == UW_GRADLE_CONSTRAINTS) &&
                !read_dependency(&statement, *code))
                uw_gradle_give_up(*code, "a dependency");
        }
}
