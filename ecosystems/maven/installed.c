#include "ecosystems/maven/installed.h"

#include "core/base/archive.h"
#include "core/base/clock.h"
#include "core/base/files.h"
#include "core/base/process.h"
#include "core/base/url.h"
#include "core/syntax/xml.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>

#define SUPER_POM "org/apache/maven/model/pom-4.0.0.xml"
#define HOME_LABEL "Maven home: "
#define FILE_LIMIT (16 * UW_MIB)
#define ANSWER_KEPT_FOR (30 * UW_DAY)

char *uw_maven_home(void)
{
    g_autofree char *program = g_find_program_in_path("mvn");
    g_autofree char *real = program != NULL ? realpath(program, NULL) : NULL;
    g_autofree char *beside = real != NULL ? g_canonicalize_filename("../..", real) : NULL;
    const char *homes[] = {beside, g_getenv("MAVEN_HOME"), g_getenv("M2_HOME")};
    for (size_t i = 0; i < G_N_ELEMENTS(homes); i++) {
        g_autofree char *mark = homes[i] ? g_build_filename(homes[i], "bin/m2.conf", NULL) : NULL;
        if (mark != NULL && g_file_test(mark, G_FILE_TEST_EXISTS))
            return g_strdup(homes[i]);
    }
    return NULL;
}

static char *rest_of_line(const char *text)
{
    return g_strndup(text, strcspn(text, "\r\n"));
}

/* For an `mvn` that is a version manager's shim. */
static char *ask_home(void)
{
    g_autofree char *said = uw_process_ask(UW_STRV("mvn", "-B", "--version"), NULL, NULL, NULL);
    const char *line = said != NULL ? strstr(said, HOME_LABEL) : NULL;
    return line != NULL ? rest_of_line(line + strlen(HOME_LABEL)) : NULL;
}

static char *central_in(GBytes *text)
{
    g_autoptr(UwDocument) document = text != NULL ? uw_xml_read(text, NULL) : NULL;
    if (document == NULL)
        return NULL;
    UW_XML_EACH (repository, uw_node_get(document->root, "repositories"), "repository")
        if (g_strcmp0(uw_xml_get_text(repository, "id"), "central") == 0)
            return uw_url_strip_credentials(uw_xml_get_text(repository, "url"), NULL);
    return NULL;
}

static bool is_super_pom(const char *path)
{
    return strcmp(path, SUPER_POM) == 0;
}

/* Maven 3 names it in the POM that all others inherit from, and Maven 4 in its own settings. */
static char *central_of(const char *home)
{
    g_autofree char *pattern = g_build_filename(home, "lib/maven-model-builder*.jar", NULL);
    glob_t jars = {0};
    g_autoptr(GBytes) jar = glob(pattern, 0, NULL, &jars) == 0
                                ? uw_file_read(jars.gl_pathv[0], FILE_LIMIT, NULL)
                                : NULL;
    globfree(&jars);
    g_autoptr(GHashTable) files = jar != NULL ? uw_archive_read(jar, 0, is_super_pom, NULL) : NULL;
    char *url = files != NULL ? central_in(g_hash_table_lookup(files, SUPER_POM)) : NULL;
    if (url != NULL)
        return url;
    g_autofree char *path = g_build_filename(home, "conf/settings.xml", NULL);
    g_autoptr(GBytes) settings = uw_file_read(path, FILE_LIMIT, NULL);
    return central_in(settings);
}

/* Lines of "SHORTHAND URL", each after a newline, from an empty build in a scratch folder. */
static char *ask_gradle(void)
{
    g_autofree char *folder = g_dir_make_tmp("upwright-XXXXXX", NULL);
    if (folder == NULL)
        return NULL;
    g_autofree char *path = g_build_filename(folder, "settings.gradle", NULL);
    g_autoptr(GBytes) script =
        uw_text_bytes("println 'addresses'\n"
                      "['mavenCentral', 'google', 'gradlePluginPortal'].each {\n"
                      "    println it + ' ' + buildscript.repositories.\"$it\"().url\n"
                      "}\n");
    const char *const *command = UW_STRV("gradle", "--quiet", "--offline", "--no-daemon", "help");
    char *said =
        uw_file_write(path, script, NULL) ? uw_process_ask(command, folder, NULL, NULL) : NULL;
    uw_folder_remove(folder, NULL);
    return said;
}

char *uw_gradle_address_in(const char *addresses, const char *shorthand)
{
    g_autofree char *label = g_strconcat("\n", shorthand, " ", NULL);
    const char *line = addresses != NULL ? strstr(addresses, label) : NULL;
    return line != NULL ? rest_of_line(line + strlen(label)) : NULL;
}

char *uw_gradle_addresses(UwContext *context)
{
    const char *key = "gradle-addresses/1";
    gint64 stored = 0;
    g_autoptr(GBytes) kept = uw_store_get(context->store, key, &stored);
    if (kept != NULL && uw_clock_now() - stored < ANSWER_KEPT_FOR)
        return uw_text_dup(kept);
    char *answer = ask_gradle();
    if (answer == NULL)
        return g_strdup("");
    g_autoptr(GBytes) text = uw_text_bytes(answer);
    uw_store_put(context->store, key, text);
    return answer;
}

char *uw_maven_default_url(GError **error)
{
    g_autofree char *home = uw_maven_home();
    if (home == NULL)
        home = ask_home();
    char *url = home != NULL ? central_of(home) : NULL;
    if (url != NULL)
        return url;
    g_autofree char *answer = ask_gradle();
    url = uw_gradle_address_in(answer, "mavenCentral");
    if (url != NULL)
        return url;
    return uw_fail_null(error, UW_ERROR_MISSING, NULL,
                        "neither Maven nor Gradle is installed to tell its default");
}
