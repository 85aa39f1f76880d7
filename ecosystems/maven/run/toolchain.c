#include "ecosystems/maven/run/toolchain.h"

#include "core/base/archive.h"
#include "core/base/files.h"
#include "core/base/path.h"
#include "ecosystems/maven/installed.h"
#include "ecosystems/maven/version.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>

#define FILE_LIMIT (16 * UW_MIB)
#define SYSTEM_JDKS "/usr/lib/jvm/*"
#define MAVEN_RECORD "org/apache/maven/messages/build.properties"
#define OLDEST_GRADLE "7"

static const struct {
    const char *tool, *file, *pattern;
} wishes[] = {
    {"java", ".java-version", "\\A\\D*(?:64-)?(?:1\\.)?(\\d+)"},
    {"java", ".sdkmanrc", "^[^\\w#\\n]*java\\h*=\\h*(\\d+)"},
    {"java", ".tool-versions", "^[^\\w#\\n]*java\\h+[^\\d\\n]*(\\d+)"},
    {"maven", ".mvn/wrapper/maven-wrapper.properties", "^[^#\\n]*/apache-maven-(\\S+)-bin\\."},
    {"gradle", "gradle/wrapper/gradle-wrapper.properties",
     "^[^#\\n]*/gradle-(\\S+)-(?:bin|all)\\."},
};

/* Group 1 of the first match. `text` may be NULL. */
static char *capture(GBytes *text, const char *pattern)
{
    g_autofree char *string = text != NULL ? uw_text_dup(text) : g_strdup("");
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(regex, string, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

char *uw_jvm_wanted(UwTree *tree, const UwWorkspace *workspace, const char *tool)
{
    for (size_t i = 0; i < G_N_ELEMENTS(wishes); i++) {
        if (strcmp(wishes[i].tool, tool) != 0)
            continue;
        g_autofree char *path = uw_path_join(workspace->root, wishes[i].file);
        g_autoptr(GBytes) text =
            uw_tree_read(tree, uw_tree_has(tree, path) ? path : wishes[i].file, UW_MIB, NULL);
        g_autofree char *version = capture(text, wishes[i].pattern);
        if (version != NULL && uw_maven_version_is_valid(version))
            return g_steal_pointer(&version);
    }
    return NULL;
}

/* The real paths that match a pattern below a folder. */
static GPtrArray *find_all(const char *folder, const char *pattern)
{
    g_autofree char *whole = g_build_filename(folder, pattern, NULL);
    GPtrArray *paths = uw_strings_new();
    glob_t found = {0};
    glob(whole, 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        g_autofree char *real = realpath(found.gl_pathv[i], NULL);
        if (real != NULL)
            uw_strings_add_once(paths, real);
    }
    globfree(&found);
    return paths;
}

static char *find_first(const char *folder, const char *pattern)
{
    g_autoptr(GPtrArray) paths = find_all(folder, pattern);
    return g_strdup(uw_each_at(paths, 0));
}

static char *home_of(const char *name)
{
    g_autofree char *program = g_find_program_in_path(name);
    g_autofree char *real = program != NULL ? realpath(program, NULL) : NULL;
    return real != NULL ? g_canonicalize_filename("../..", real) : NULL;
}

/* With the feature release first, so 8 for 1.8. NULL for a folder that is no JDK. */
static char *jdk_version(const char *home)
{
    g_autofree char *compiler = home != NULL ? find_first(home, "bin/javac") : NULL;
    g_autofree char *path = compiler != NULL ? find_first(home, "release") : NULL;
    g_autoptr(GBytes) release = path != NULL ? uw_file_read(path, FILE_LIMIT, NULL) : NULL;
    g_autofree char *version = capture(release, "^JAVA_VERSION=\"(?:1\\.)?([\\d.]+)");
    return version != NULL ? g_strconcat(version, strchr(version, '.') ? "" : ".0", NULL) : NULL;
}

static char *choose_jdk(const char *wanted)
{
    g_autoptr(GPtrArray) homes = find_all("/", SYSTEM_JDKS);
    char *const preferred[] = {home_of("javac"), realpath(g_getenv("JAVA_HOME") ?: "", NULL)};
    for (size_t i = 0; i < G_N_ELEMENTS(preferred); i++)
        if (preferred[i] != NULL)
            g_ptr_array_insert(homes, 0, preferred[i]);
    const char *first = NULL;
    UW_EACH (const char, home, homes) {
        g_autofree char *version = jdk_version(home);
        if (version != NULL && wanted != NULL &&
            strtol(version, NULL, 10) == strtol(wanted, NULL, 10))
            return g_strdup(home);
        first = first ?: version != NULL ? home : NULL;
    }
    return g_strdup(first);
}

static void admit(UwSetup *setup, const char *folder, const char *pattern)
{
    g_autoptr(GPtrArray) paths = find_all(folder, pattern);
    UW_EACH (const char, path, paths)
        uw_strings_add_once(setup->toolchain, path);
}

static bool add_jdk(UwSetup *setup, const char *wanted, GError **error)
{
    g_autofree char *home = choose_jdk(wanted);
    if (home == NULL)
        return uw_fail(error, UW_ERROR_MISSING, "install one, or set JAVA_HOME",
                       "no JDK is installed");
    g_autofree char *version = jdk_version(home);
    uw_setup_add_tool(setup, "java", version);
    uw_strings_add_once(setup->toolchain, home);
    /* Debian's JDKs link to these. A build may pick any of them as its toolchain. */
    static const char *const linked[] = {"security", "*.properties", "jvm*.cfg", "*.conf",
                                         "management/*.properties"};
    for (size_t i = 0; i < G_N_ELEMENTS(linked); i++)
        admit(setup, "/etc/java-*", linked[i]);
    g_autoptr(GPtrArray) programs = find_all(home, "bin/*");
    UW_EACH (const char, path, programs)
        g_hash_table_insert(setup->programs, g_path_get_basename(path), g_strdup(path));
    g_ptr_array_add(setup->environment, g_strconcat("JAVA_HOME=", home, NULL));
    return true;
}

static bool is_maven_record(const char *path)
{
    return strcmp(path, MAVEN_RECORD) == 0;
}

static char *maven_version(const char *home)
{
    g_autofree char *path = find_first(home, "lib/maven-core-*.jar");
    g_autoptr(GBytes) jar = path != NULL ? uw_file_read(path, FILE_LIMIT, NULL) : NULL;
    g_autoptr(GHashTable) files = jar ? uw_archive_read(jar, 0, is_maven_record, NULL) : NULL;
    return files != NULL ? capture(g_hash_table_lookup(files, MAVEN_RECORD), "^version=(\\S+)")
                         : NULL;
}

static char *gradle_version(const char *home)
{
    g_autofree char *path = find_first(home, "lib/gradle-core-[0-9]*.jar");
    g_autoptr(GBytes) name = uw_text_bytes(path ?: "");
    return capture(name, "/gradle-core-([^/]+)\\.jar$");
}

static char *gradle_home(void)
{
    return home_of("gradle");
}

typedef struct {
    const char *name, *program;
    char *(*on_path)(void);
    char *(*version)(const char *home);
    const char *downloads;    /* where its wrapper unpacks, below the home folder */
    const char *const *parts; /* of an installation, without what may hold credentials */
} Tool;

static const Tool tools[] = {
    {"maven", "mvn", uw_maven_home, maven_version, ".m2/wrapper/dists/*/*",
     UW_STRV("bin", "bin/m2.conf", "boot", "lib", "conf/logging")},
    {"gradle", "gradle", gradle_home, gradle_version, ".gradle/wrapper/dists/*/*",
     UW_STRV("bin", "lib")},
};

static char *find_download(const Tool *tool, const char *wanted)
{
    for (int depth = 0; depth <= 1; depth++) {
        g_autofree char *pattern = g_strconcat(tool->downloads, depth > 0 ? "/*" : "", NULL);
        g_autoptr(GPtrArray) homes = find_all(g_get_home_dir(), pattern);
        UW_EACH (const char, home, homes) {
            g_autofree char *version = tool->version(home);
            if (g_strcmp0(version, wanted) == 0)
                return g_strdup(home);
        }
    }
    return NULL;
}

char *uw_jvm_add_tools(UwSetup *setup, UwTree *tree, const UwWorkspace *workspace, GError **error)
{
    g_autofree char *java = uw_jvm_wanted(tree, workspace, "java");
    if (!add_jdk(setup, java, error))
        return NULL;
    const Tool *tool = &tools[strcmp(workspace->manager, "gradle") == 0];
    g_autofree char *wanted = uw_jvm_wanted(tree, workspace, tool->name);
    g_autofree char *found = (wanted ? find_download(tool, wanted) : NULL) ?: tool->on_path();
    g_autofree char *home = found != NULL ? realpath(found, NULL) : NULL;
    g_autofree char *version = home != NULL ? tool->version(home) : NULL;
    if (version == NULL)
        return uw_fail_null(
            error, UW_ERROR_MISSING, "put it on PATH, or run the project's wrapper once",
            "%s needs `%s`, which is not installed", workspace->manifest, tool->program);
    if (tool->version == gradle_version && uw_maven_version_compare(version, OLDEST_GRADLE) < 0)
        return uw_fail_null(error, UW_ERROR_UNSUPPORTED, "use Gradle " OLDEST_GRADLE " or later",
                            "Gradle %s is too old for Upwright", version);
    if (wanted != NULL && strcmp(wanted, version) != 0)
        g_ptr_array_add(setup->notes,
                        g_strdup_printf("the wrapper asks for %s %s, which is not installed, so %s "
                                        "stood in; run the wrapper once to install it",
                                        tool->name, wanted, version));
    uw_setup_add_tool(setup, tool->name, version);
    for (const char *const *part = tool->parts; *part != NULL; part++)
        admit(setup, home, *part);
    return g_steal_pointer(&home);
}
