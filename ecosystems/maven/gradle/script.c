/* Sorts a script's statements by the blocks that they stand in, and collects its variables. */
#include "ecosystems/maven/gradle/build.h"

#include <string.h>

typedef struct {
    UwGradleCode code;
    bool sets_properties; /* a plain assignment here sets one of the project's */
    bool is_conditional;
    bool is_class_file;
} Walk;

static const struct {
    const char *const *names;
    UwGradleRole role;
} roles[] = {
    {UW_STRV("dependencies"), UW_GRADLE_DEPENDENCIES},
    {UW_STRV("constraints", "dependencyManagement"), UW_GRADLE_CONSTRAINTS},
    {UW_STRV("plugins"), UW_GRADLE_PLUGINS},
    {UW_STRV("repositories"), UW_GRADLE_REPOSITORIES},
    {UW_STRV("versionCatalogs"), UW_GRADLE_CATALOGS},
};

/* Their `repositories` and `dependencies` mean something else. */
static const char *const *const foreign_blocks =
    UW_STRV("publishing", "uploadArchives", "nexusPublishing", "pom", "shadowJar", "components",
            "modules", "attributesSchema", "artifactTypes", "registerTransform", "gradlePlugin");
static const char *const *const property_blocks =
    UW_STRV("ext", "extra", "buildscript", "allprojects", "subprojects");
static const char *const *const control_words =
    UW_STRV("if", "else", "for", "while", "when", "switch", "try", "catch", "finally");

static void walk_block(Walk walk, UwTokens block);

UwGradleScript *uw_gradle_script_new(UwGradleProject *project, const char *path)
{
    UwMavenReader *reader = project->reader;
    UwGradleScript *script = uw_maven_new(reader, UwGradleScript);
    *script = (UwGradleScript){
        reader,
        path,
        project,
        uw_maven_table(reader),
        uw_maven_table(reader),
        uw_maven_list(reader),
    };
    return script;
}

UwGradleCode uw_gradle_code(UwGradleCode code, UwTokens tokens)
{
    code.tokens = tokens;
    return code;
}

void uw_gradle_give_up(UwGradleCode statement, const char *what)
{
    uw_gaps_add(statement.script->reader->reading->gaps, statement.script->path,
                "line %u: %s cannot be read without running the script; write it with literals, "
                "plain variables or a version catalog",
                statement.tokens.at->line, what);
}

static UwGradleCode *keep(UwGradleCode code)
{
    return uw_maven_own(code.script->reader, g_memdup2(&code, sizeof code), g_free);
}

void uw_gradle_define(UwGradleScript *script, const char *name, UwMavenValue value)
{
    UwToken *tokens = uw_maven_own(script->reader, g_new0(UwToken, 2), g_free);
    tokens[0] = (UwToken){"", .kind = UW_TOKEN_STRING, .inner = 1};
    tokens[1] = (UwToken){value.text, value.span.start, strlen(value.text), .kind = UW_TOKEN_TEXT};
    g_hash_table_insert(script->shared, (void *)name,
                        keep((UwGradleCode){script, {tokens, tokens + 2}, ""}));
}

static void assign(const Walk *walk, GHashTable *table, const char *name, UwTokens value);

static bool assign_entries(const Walk *walk, GHashTable *table, const char *name, UwTokens value)
{
    UwTokens items, item;
    if (!uw_gradle_take_collection(&value, &items))
        return false;
    bool is_map = false;
    while (uw_tokens_take_item(&items, ',', &item)) {
        g_autofree char *key = uw_tokens_take_key(&item);
        g_autofree char *path = g_strconcat(name, ".", key, NULL);
        if (key != NULL)
            assign(walk, table, path, item);
        is_map |= key != NULL;
    }
    return is_map;
}

/* Which of two assignments is in force at a use is not worked out: the variable is unknown. */
static void assign(const Walk *walk, GHashTable *table, const char *name, UwTokens value)
{
    const char *key = uw_maven_keep(walk->code.script->reader, name);
    bool varies = walk->is_conditional || g_hash_table_contains(table, key);
    g_hash_table_insert(table, (void *)key,
                        keep(uw_gradle_code(walk->code, varies ? (UwTokens){0} : value)));
    assign_entries(walk, table, name, value);
}

/* `def a = 1`, `String a = 1`, `const val a: String = 1` and `val a by extra(1)`. */
static bool read_declaration(Walk walk, UwTokens run)
{
    UwGradleScript *script = walk.code.script;
    while (uw_tokens_take_any(&run, UW_STRV("private", "internal", "public", "const", "static")) ||
           (uw_tokens_start_with(run, UW_STRV("final")) && run.end - run.at > 2 &&
            run.at[2].kind == UW_TOKEN_NAME && uw_tokens_take_word(&run, "final")))
        continue;
    if (!uw_tokens_take_any(&run, UW_STRV("def", "val", "var", "final", "String", "List", "Map")))
        return false;
    const UwToken *name = run.at;
    if (!uw_tokens_take(&run, UW_TOKEN_NAME, NULL) || uw_tokens_kind(run) == '(')
        return false;
    g_autofree char *key =
        g_strdup_printf("%s%.*s", walk.code.scope, (int)name->length, name->text);
    while (run.at != run.end && run.at->kind != '=' && !uw_tokens_start_with(run, UW_STRV("by")))
        run = uw_tokens_rest(run);
    UwTokens value;
    if (uw_tokens_take(&run, '=', NULL)) {
        walk.is_conditional = false;
        assign(&walk, walk.is_class_file ? script->shared : script->locals, key, run);
    } else if (uw_tokens_take_word(&run, "by") && uw_tokens_take_word(&run, "extra") &&
               (uw_tokens_take(&run, '(', &value) || uw_tokens_take(&run, '{', &value))) {
        assign(&walk, script->shared, key, value);
    }
    return true;
}

static bool mentions_extra(UwTokens run)
{
    for (; run.at != run.end; run = uw_tokens_rest(run))
        if (uw_tokens_start_with(run, UW_STRV("ext", "extra")))
            return true;
    return false;
}

static bool read_assignment(const Walk *walk, UwTokens run)
{
    UwTokens target = {run.at};
    while (run.at != run.end && run.at->kind != '=' && run.at->kind != UW_TOKEN_APPEND)
        run = uw_tokens_rest(run);
    target.end = run.at;
    const char *name =
        run.at != run.end ? uw_gradle_reference(uw_gradle_code(walk->code, target)) : NULL;
    if (name == NULL)
        return false;
    const UwGradleScript *script = walk->code.script;
    g_autofree char *base = g_strndup(name, strcspn(name, "."));
    bool is_extra = mentions_extra(target);
    bool is_local = !is_extra && g_hash_table_contains(script->locals, base);
    if (!is_local && !is_extra && !walk->sets_properties &&
        !g_hash_table_contains(script->shared, base))
        return true;
    GHashTable *table = is_local ? script->locals : script->shared;
    if (run.at->kind == '=')
        assign(walk, table, name, uw_tokens_rest(run));
    else if (!assign_entries(walk, table, name, uw_tokens_rest(run)))
        assign(walk, table, name, (UwTokens){0});
    return true;
}

/* `ext.set("a", 1)`, or `set` in an `ext` block. */
static bool read_setter(const Walk *walk, UwTokens run)
{
    if (!walk->sets_properties && !mentions_extra(run))
        return false;
    while (uw_tokens_take_any(&run, UW_STRV("project", "rootProject", "ext", "extra")))
        uw_tokens_take(&run, '.', NULL);
    if (!uw_tokens_take_word(&run, "set"))
        return false;
    UwTokens arguments = uw_tokens_take_arguments(&run), key;
    const char *name = uw_tokens_take_item(&arguments, ',', &key)
                           ? uw_gradle_value(uw_gradle_code(walk->code, key)).text
                           : NULL;
    if (name != NULL)
        assign(walk, walk->code.script->shared, name, arguments);
    return true;
}

static void enter(Walk walk, UwTokens name, UwTokens block)
{
    UwGradleRole role = walk.code.role;
    if (uw_tokens_start_with(name, foreign_blocks))
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(roles); i++)
        if (uw_tokens_start_with(name, roles[i].names) && role != UW_GRADLE_CONSTRAINTS)
            walk.code.role = roles[i].role;
    if (uw_tokens_start_with(name, UW_STRV("buildscript")))
        walk.code.purpose = UW_GRADLE_FOR_BUILDSCRIPT;
    if (uw_tokens_start_with(name, UW_STRV("pluginManagement")))
        walk.code.purpose = UW_GRADLE_FOR_PLUGINS;
    walk.sets_properties = uw_tokens_start_with(name, property_blocks);
    walk_block(walk, block);
}

/* A block goes by the name before it, or before its arguments. */
static void enter_blocks(const Walk *walk, UwTokens run)
{
    UwTokens name = {0}, inside;
    while (run.at != run.end) {
        if (uw_tokens_take(&run, '{', &inside)) {
            enter(*walk, name, inside);
        } else if (uw_tokens_take(&run, '(', &inside)) {
            enter_blocks(walk, inside);
        } else {
            if (run.at->kind == UW_TOKEN_NAME &&
                !uw_tokens_start_with(run, UW_STRV("apply", "with", "run")))
                name = run;
            run = uw_tokens_rest(run);
        }
    }
}

static void record(Walk walk, UwGradleRole role, UwTokens statement)
{
    walk.code.role = role;
    g_ptr_array_add(walk.code.script->statements, keep(uw_gradle_code(walk.code, statement)));
}

/* `constraints { }` and `list.each { }` only hold declarations. */
static bool is_wrapper(UwTokens run)
{
    if (uw_tokens_start_with(run, foreign_blocks) || uw_tokens_kind(uw_tokens_rest(run)) == '{')
        return true;
    for (; run.at != run.end; run = uw_tokens_rest(run))
        if (uw_tokens_start_with(run, UW_STRV("each", "forEach", "all", "configureEach")) &&
            uw_tokens_kind(uw_tokens_rest(run)) == '{')
            return true;
    return false;
}

/* What is declared outside its block: `repositories.google()`, `resolutionStrategy.force(...)`. */
static bool read_shorthand(const Walk *walk, UwTokens run)
{
    for (UwTokens name = run; uw_tokens_take(&run, UW_TOKEN_NAME, NULL); name = run) {
        if (uw_tokens_start_with(name, UW_STRV("force")) &&
            (uw_tokens_kind(run) == '(' || uw_tokens_kind(run) == UW_TOKEN_STRING ||
             (uw_tokens_kind(run) == UW_TOKEN_NAME && run.end - run.at > 1))) {
            record(*walk, UW_GRADLE_CONSTRAINTS, name);
            return true;
        }
        if (!uw_tokens_take(&run, '.', NULL))
            return false;
        if (uw_tokens_start_with(name, UW_STRV("repositories")) &&
            uw_tokens_start_with(
                run, UW_STRV("maven", "mavenCentral", "google", "gradlePluginPortal", "jcenter"))) {
            record(*walk, UW_GRADLE_REPOSITORIES, run);
            return true;
        }
        if (uw_tokens_start_with(name, UW_STRV("dependencies")) &&
            uw_tokens_start_with(run, UW_STRV("add"))) {
            record(*walk, UW_GRADLE_DEPENDENCIES, run);
            return true;
        }
    }
    return false;
}

static void check_applied(const Walk *walk, UwTokens run)
{
    UwGradleCode statement = uw_gradle_code(walk->code, run);
    if (!uw_tokens_take_word(&run, "apply"))
        return;
    UwTokens arguments = uw_tokens_take_arguments(&run), inside;
    g_autofree char *key = uw_tokens_take_key(&arguments);
    if (g_strcmp0(key, "from") == 0 && uw_tokens_take(&arguments, UW_TOKEN_STRING, &inside) &&
        uw_tokens_kind(inside) == UW_TOKEN_TEXT &&
        g_strstr_len(inside.at->text, inside.at->length, "://") != NULL)
        uw_gaps_add(statement.script->reader->reading->gaps, statement.script->path,
                    "line %u: a script from a URL is not read; keep a copy in the repository",
                    statement.tokens.at->line);
}

static bool read_object(Walk walk, UwTokens run)
{
    uw_tokens_take_any(&run, UW_STRV("private", "internal", "public"));
    UwTokens block;
    if (!uw_tokens_take_word(&run, "object"))
        return false;
    const UwToken *name = run.at;
    if (!uw_tokens_take(&run, UW_TOKEN_NAME, NULL) || !uw_tokens_take(&run, '{', &block))
        return false;
    walk.code.scope =
        uw_maven_take(walk.code.script->reader,
                      g_strdup_printf("%s%.*s.", walk.code.scope, (int)name->length, name->text));
    walk_block(walk, block);
    return true;
}

static void walk_plain(Walk walk, UwTokens run)
{
    UwGradleRole role = walk.code.role;
    if (run.at == run.end || read_object(walk, run))
        return;
    if (read_declaration(walk, run) || read_assignment(&walk, run) || read_setter(&walk, run)) {
        walk.code.role = UW_GRADLE_OTHER;
    } else if (read_shorthand(&walk, run)) {
        return;
    } else if (role == UW_GRADLE_OTHER) {
        check_applied(&walk, run);
    } else if (role == UW_GRADLE_REPOSITORIES || role == UW_GRADLE_CATALOGS || !is_wrapper(run)) {
        record(walk, role, run);
        return;
    }
    enter_blocks(&walk, run);
}

static void walk_statement(Walk walk, UwTokens run)
{
    while (uw_tokens_take_any(&run, control_words)) {
        walk.is_conditional = true;
        uw_tokens_take(&run, '(', NULL);
        UwTokens branch = run;
        if (uw_tokens_take(&run, '{', &branch)) {
            walk_block(walk, branch);
            continue;
        }
        while (run.at != run.end && !uw_tokens_start_with(run, control_words))
            run = uw_tokens_rest(run);
        walk_plain(walk, (UwTokens){branch.at, run.at});
    }
    walk_plain(walk, run);
}

static void walk_block(Walk walk, UwTokens block)
{
    for (UwTokens statement; uw_tokens_take_statement(&block, &statement);)
        walk_statement(walk, statement);
}

void uw_gradle_read_script(UwGradleProject *project, const char *path)
{
    UwMavenReader *reader = project->reader;
    bool is_class_file = g_str_has_suffix(path, ".kt");
    GBytes *text = uw_maven_read_file(reader, path);
    if (text == NULL)
        return;
    g_autoptr(GError) error = NULL;
    GArray *tokens = uw_tokens_read(text, is_class_file || g_str_has_suffix(path, ".kts"), &error);
    if (uw_maven_own(reader, tokens, g_array_unref) == NULL) {
        uw_gaps_add_error(reader->reading->gaps, path, error);
        return;
    }
    UwGradleScript *script = uw_gradle_script_new(project, path);
    const UwToken *first = &g_array_index(tokens, UwToken, 0);
    const Walk walk = {{script, .scope = ""}, !is_class_file, .is_class_file = is_class_file};
    walk_block(walk, (UwTokens){first, first + tokens->len});
    g_ptr_array_add(project->scripts, script);
}

void uw_gradle_read_properties(UwGradleProject *project, const char *path)
{
    GBytes *bytes = uw_maven_read_file(project->reader, path);
    if (bytes == NULL)
        return;
    project->properties = uw_gradle_script_new(project, path);
    char *text = uw_maven_own(project->reader, uw_text_dup(bytes), g_free);
    char *rest = NULL;
    for (char *line = strtok_r(text + uw_text_mark_length(bytes), "\r\n", &rest); line != NULL;
         line = strtok_r(NULL, "\r\n", &rest)) {
        char *key = line + strspn(line, " \t");
        char *key_end = key + strcspn(key, "=: \t");
        char *value = key_end + strspn(key_end, " \t");
        value += *value == '=' || *value == ':';
        value = g_strchomp(value + strspn(value, " \t"));
        *key_end = '\0';
        if (*key != '#' && *key != '!')
            uw_gradle_define(project->properties, key, (UwMavenValue){value, path, {value - text}});
    }
}
