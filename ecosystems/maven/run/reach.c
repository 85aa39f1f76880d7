/* Which packages and lines ran: the JVM's own log of classes, and data/Tracer.java. */
#include "core/base/embedded.h"
#include "core/base/path.h"
#include "core/syntax/source.h"
#include "ecosystems/maven/resolved.h"
#include "ecosystems/maven/run/checks.h"
#include "ecosystems/maven/run/manager.h"

#include <string.h>

#define LOG_LIMIT (256 * UW_MIB)
#define LOADED " source: "
#define INITIALIZED " Initializing '"

/* A JVM that loads one of these is the build tool or a compiler. */
static const char *const builders[] = {
    "org.codehaus.plexus.classworlds.launcher.Launcher",
    "org.gradle.launcher.GradleMain",
    "org.gradle.launcher.daemon.bootstrap.GradleDaemon",
    "org.jetbrains.kotlin.cli.common.CLICompiler",
    "com.sun.tools.javac.main.JavaCompiler",
};

static void put_text(UwTree *tree, const char *path, const char *text)
{
    g_autoptr(GBytes) bytes = uw_text_bytes(text);
    uw_tree_put(tree, path, bytes);
}

/* A type in a method's header has no code of its own, and is in use once the body starts. */
static size_t code_of(const UwSyntax *java, size_t offset)
{
    TSNode node = java != NULL ? ts_node_descendant_for_byte_range(java->root, offset, offset + 1)
                               : (TSNode){0};
    if (!uw_syntax_is(node, "type_identifier"))
        return offset;
    while (!ts_node_is_null(node) && ts_node_is_null(uw_syntax_field(node, "body")))
        node = ts_node_parent(node);
    TSNode body = uw_syntax_field(node, "body"), first = uw_syntax_child(body, 0);
    if ((!uw_syntax_is(node, "method_declaration") &&
         !uw_syntax_is(node, "constructor_declaration")) ||
        offset >= uw_syntax_span(body).start)
        return offset;
    return ts_node_is_null(first) ? uw_syntax_span(body).end - 1 : uw_syntax_span(first).start;
}

/* A class tells only its package and its file's name, so the tracer must know of namesakes. */
static char *list_probes(const UwWatch *watch)
{
    GString *list = g_string_new(NULL);
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(UwLines) lines = NULL;
    g_autoptr(UwSyntax) java = NULL;
    for (unsigned i = 0; i < watch->probes->len; i++) {
        const UwProbe *probe = &g_array_index(watch->probes, UwProbe, i);
        if (i == 0 || strcmp(probe->file, probe[-1].file) != 0) {
            g_autoptr(GBytes) text = uw_tree_read(watch->tree, probe->file, LOG_LIMIT, NULL);
            g_clear_pointer(&lines, uw_lines_free);
            lines = text != NULL && !strpbrk(probe->file, "\r\n") ? uw_lines_new(text) : NULL;
            g_clear_pointer(&java, uw_syntax_free);
            if (lines != NULL && g_str_has_suffix(probe->file, ".java"))
                java = uw_syntax_parse(tree_sitter_java(), text, NULL);
            g_hash_table_add(names, (void *)uw_path_name(probe->file));
        }
        if (lines != NULL)
            g_string_append_printf(list, "%u %u %s\n", i,
                                   uw_lines_number(lines, code_of(java, probe->offset)),
                                   probe->file);
    }
    UW_EACH (const char, path, uw_tree_paths(watch->tree))
        if (g_hash_table_contains(names, uw_path_name(path)) && !strpbrk(path, "\r\n"))
            g_string_append_printf(list, "-1 0 %s\n", path);
    return g_string_free(list, false);
}

UwTree *uw_jvm_helpers(const UwWatch *watch)
{
    UwTree *tree = uw_tree_new(NULL);
    put_text(tree, "checks-prepare.sh", uw_embedded("ecosystems/maven/data/checks-prepare.sh"));
    g_autoptr(GString) names = g_string_new(NULL);
    UW_EACH (const char, name, watch->packages)
        g_string_append_printf(names, "%s\n", name);
    if (names->len > 0)
        put_text(tree, "packages", names->str);
    if (watch->probes == NULL || watch->probes->len == 0)
        return tree;
    g_autofree char *probes = list_probes(watch);
    put_text(tree, "probes", probes);
    put_text(tree, "Tracer.java", uw_embedded("ecosystems/maven/data/Tracer.java"));
    return tree;
}

/* "NAME@VERSION" of a jar in the store, or NULL. */
static char *package_at(const char *source)
{
    const char *maven = strstr(source, UW_JVM_STORE "/maven/");
    const char *gradle = strstr(source, "/modules-2/files-2.1/");
    if (maven == NULL && gradle == NULL)
        return NULL;
    g_autofree char *path = g_uri_unescape_string(maven ? maven + strlen(UW_JVM_STORE "/maven/")
                                                        : gradle + strlen("/modules-2/files-2.1/"),
                                                  NULL);
    g_auto(GStrv) parts = g_strsplit(path ?: "", "/", -1);
    const int artifact = maven != NULL ? (int)g_strv_length(parts) - 3 : 1;
    if (artifact < 1 || g_strv_length(parts) < 4)
        return NULL;
    GString *id = g_string_new(parts[0]);
    for (int i = 1; i < artifact; i++)
        g_string_append_printf(id, ".%s", parts[i]);
    g_string_append_printf(id, ":%s@%s", parts[artifact], parts[artifact + 1]);
    return g_string_free(id, false);
}

/* "NAME@VERSION" of what the modules depend on. */
static GHashTable *list_libraries(UwTree *tree)
{
    GHashTable *ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    UW_EACH (const char, path, uw_tree_paths(tree)) {
        if (strcmp(uw_path_name(path), UW_MAVEN_RESOLVED) != 0)
            continue;
        g_autoptr(GBytes) text = uw_tree_read(tree, path, UW_LOCKFILE_LIMIT, NULL);
        g_autoptr(GPtrArray) resolved = text != NULL ? uw_maven_resolved_parse(text) : NULL;
        UW_EACH (const UwMavenResolved, one, resolved)
            g_hash_table_add(ids, g_strconcat(one->name, "@", one->version, NULL));
    }
    return ids;
}

static void add_loaded(UwReport *report, const char *id)
{
    g_hash_table_add(report->loaded, g_strdup(id));
    /* A Kotlin library for several platforms keeps its classes in another artifact. */
    const char *suffix = strstr(id, "-jvm@");
    if (suffix != NULL)
        g_hash_table_add(report->loaded, g_strdup_printf("%.*s%s", (int)(suffix - id), id,
                                                         suffix + strlen("-jvm")));
}

/* Reflection and the verifier load classes that never run, so only an initialized one counts. A
 * plugin's use of a library says nothing of the project's. */
static void read_classes(char *log, GHashTable *libraries, UwReport *report)
{
    g_autoptr(GHashTable) sources = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) used = g_hash_table_new(g_str_hash, g_str_equal);
    char *rest = NULL;
    for (char *line = strtok_r(log, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
        char *mark = strstr(line, LOADED);
        if (mark != NULL) {
            *mark = '\0';
            g_hash_table_insert(sources, line, mark + strlen(LOADED));
        } else if ((mark = strstr(line, INITIALIZED)) != NULL) {
            char *class = mark + strlen(INITIALIZED);
            class[strcspn(class, "'")] = '\0';
            g_hash_table_add(used,
                             g_hash_table_lookup(sources, g_strdelimit(class, "/", '.')) ?: "");
        }
    }
    bool is_builder = false;
    for (size_t i = 0; i < G_N_ELEMENTS(builders); i++)
        is_builder |= g_hash_table_contains(sources, builders[i]);
    GHashTableIter each;
    g_hash_table_iter_init(&each, used);
    for (void *source; g_hash_table_iter_next(&each, &source, NULL);) {
        g_autofree char *id = package_at(source);
        if (id != NULL && !(is_builder && g_hash_table_contains(libraries, id)))
            add_loaded(report, id);
    }
}

static void read_probes(char *log, UwReport *report)
{
    char *rest = NULL;
    for (char *line = strtok_r(log, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
        void *probe = GUINT_TO_POINTER(g_ascii_strtoull(line, &line, 10));
        if (strcmp(line, " ran") == 0)
            g_hash_table_add(report->ran, probe);
        else
            g_hash_table_remove(report->ran, probe);
    }
}

/* The set of the packages in one of the check's lists, whose lines are ids or paths in the store.
 */
static GHashTable *read_list(const UwOutput *output, const char *name)
{
    GHashTable *ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GBytes) bytes = uw_tree_read(output->reports, name, LOG_LIMIT, NULL);
    g_autofree char *text = bytes != NULL ? uw_text_dup(bytes) : g_strdup("");
    char *rest = NULL;
    for (char *line = strtok_r(text, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest))
        g_hash_table_add(ids, package_at(line) ?: g_strdup(line));
    return ids;
}

/* The store may also hold the baseline's version of a jar, which no compiler was given. */
static void read_lists(const UwOutput *output, UwTree *tree, GHashTable *libraries,
                       UwReport *report)
{
    g_autoptr(GHashTable) applied = read_list(output, "applied");
    g_autoptr(GHashTable) compiled = read_list(output, "compiled-against");
    GHashTableIter each;
    g_hash_table_iter_init(&each, applied);
    for (void *id; g_hash_table_iter_next(&each, &id, NULL);)
        add_loaded(report, id);
    g_hash_table_iter_init(&each, compiled);
    for (void *id; !report->partial && g_hash_table_iter_next(&each, &id, NULL);)
        if (g_hash_table_contains(libraries, id))
            g_hash_table_add(report->read, g_strdup(id));
    g_autoptr(GHashTable) poms = read_list(output, "poms");
    g_autoptr(GHashTable) empty_jars = read_list(output, "empty-jars");
    g_autoptr(GHashTable) jars = read_list(output, "jars");
    uw_jvm_credit_hollow(&(UwJvmStore){poms, empty_jars, jars}, tree, report);
}

void uw_jvm_read_reach(const UwOutput *output, UwTree *tree, UwReport *report)
{
    g_autoptr(GHashTable) libraries = list_libraries(tree);
    UW_EACH (const char, path, uw_tree_paths(output->reports)) {
        const bool has_probes = strcmp(path, "ran") == 0;
        if (!has_probes && !g_str_has_prefix(path, "classes-"))
            continue;
        g_autoptr(GBytes) text = uw_tree_read(output->reports, path, LOG_LIMIT, NULL);
        g_autofree char *log = text != NULL ? uw_text_dup(text) : g_strdup("");
        if (has_probes)
            read_probes(log, report);
        else
            read_classes(log, libraries, report);
    }
    read_lists(output, tree, libraries, report);
}
