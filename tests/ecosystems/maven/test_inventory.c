#include "ecosystems/maven/reader.h"
#include "notice/inventory.h"
#include "tests/support/test.h"

#include <string.h>

#define NAMED(artifact) "<groupId>g</groupId><artifactId>" artifact "</artifactId>"
#define AT(artifact, version) NAMED(artifact) "<version>" version "</version>"
#define POM(artifact, rest) "<project>" AT(artifact, "9") rest "</project>"
#define CHILD(rest) \
    "<project><parent>" AT("top", "9") "</parent><artifactId>sub</artifactId>" rest "</project>"
#define NEED(what) "<dependency>" what "</dependency>"
#define NEEDS(what) "<dependencies>" what "</dependencies>"
#define MANAGES(what) "<dependencyManagement>" NEEDS(what) "</dependencyManagement>"
#define SET(what) "<properties>" what "</properties>"
#define PROFILE(what) "<profiles><profile><id>p</id>" what "</profile></profiles>"

/* A line of `listed` is "MANIFEST NAME VERSION SECTION PLACE", where PLACE is the file whose span
 * holds the declared version, or "follows". `gaps` holds a part of each gap, in order. */
static const struct Case {
    const char *name;
    const char *const *files;
    const char *listed;
    const char *const *gaps;
} cases[] = {
    {"/maven/pom/properties",
     UW_STRV("pom.xml",
             POM("top", SET("<a>${b}</a><b> 1.0 </b>") NEEDS(
                            NEED(AT("x", "${a}") "<scope>test</scope>") NEED(AT("y", "${b}-jre"))
                                NEED(AT("z", "${project.version}")) NEED(AT("r", "[1,2)"))))),
     "pom.xml g:x 1.0 dev pom.xml\n"
     "pom.xml g:y 1.0-jre dependencies pieces\n"
     "pom.xml g:z 9 dependencies follows\n"
     "pom.xml g:r - dependencies pom.xml\n"},
    {"/maven/pom/modules-share-the-managed-version",
     UW_STRV("pom.xml",
             POM("top", "<modules><module>sub</module></modules>" MANAGES(NEED(AT("x", "1")))),
             "sub/pom.xml", CHILD(NEEDS(NEED(NAMED("x"))))),
     "pom.xml g:x 1 managed pom.xml\n"
     "sub/pom.xml g:top workspace\n"
     "sub/pom.xml g:x 1 dependencies pom.xml\n"},
    {"/maven/pom/child-overrides-a-property",
     UW_STRV("pom.xml", POM("top", SET("<v>1</v>") NEEDS(NEED(AT("x", "${v}")) NEED(AT("y", "5")))),
             "sub/pom.xml", CHILD(SET("<v>2</v>"))),
     "pom.xml g:x 1 dependencies pom.xml\n"
     "pom.xml g:y 5 dependencies pom.xml\n"
     "sub/pom.xml g:top workspace\n"
     "sub/pom.xml g:x 2 dependencies sub/pom.xml\n"},
    {"/maven/pom/child-picks-another-property-of-its-parent",
     UW_STRV("pom.xml", POM("top", SET("<v>1</v><w>2</w>") MANAGES(NEED(AT("x", "${v}")))),
             "sub/pom.xml", CHILD(SET("<v>${w}</v>"))),
     "pom.xml g:x 1 managed pom.xml\n"
     "sub/pom.xml g:top workspace\n"
     "sub/pom.xml g:x 2 managed pom.xml\n"},
    {"/maven/pom/local-bom",
     UW_STRV(
         "a/pom.xml",
         POM("a", MANAGES(NEED(AT("bom", "9") "<scope>import</scope>")) NEEDS(NEED(NAMED("x")))),
         "bom/pom.xml", POM("bom", MANAGES(NEED(AT("x", "3"))))),
     "a/pom.xml g:x 3 dependencies bom/pom.xml\n"
     "a/pom.xml g:bom workspace\n"
     "bom/pom.xml g:x 3 managed bom/pom.xml\n"},
    {"/maven/pom/an-old-release-of-itself-is-published",
     UW_STRV("pom.xml",
             POM("top", NEEDS(NEED(AT("top", "8")) NEED(AT("j", "1") "<scope>system</scope>")))),
     "pom.xml g:top 8 dependencies pom.xml\n"
     "pom.xml g:j path\n"},
    {"/maven/pom/plugins-and-extensions",
     UW_STRV(
         "pom.xml",
         POM("top", "<build><plugins><plugin><artifactId>p</artifactId><version>1</version>" NEEDS(
                        NEED(AT("x", "2"))) "</plugin><plugin><artifactId>bound</artifactId></"
                                            "plugin></plugins></build>"),
         ".mvn/extensions.xml", "<extensions><extension>" AT("e", "3") "</extension></extensions>"),
     "pom.xml org.apache.maven.plugins:p 1 plugin pom.xml\n"
     "pom.xml g:x 2 plugin pom.xml\n"
     ".mvn/extensions.xml g:e 3 plugin .mvn/extensions.xml\n"},
    {"/maven/pom/inactive-profile",
     UW_STRV("pom.xml", POM("top", SET("<v>1</v>") NEEDS(NEED(AT("x", "${v}")))
                                       PROFILE(SET("<v>2</v>") NEEDS(NEED(AT("y", "3")))))),
     "pom.xml g:x 1 dependencies pom.xml\n"
     "pom.xml g:y 3 profile pom.xml\n"
     "pom.xml g:x 2 profile pom.xml\n"},
    {"/maven/pom/a-profile-replaces-the-default-one",
     UW_STRV(
         "pom.xml",
         POM("top",
             "<profiles><profile>" SET(
                 "<v>2</v>") "</profile><profile>"
                             "<activation><activeByDefault>true</activeByDefault></activation>" SET(
                                 "<v>3</v>") NEEDS(NEED(AT("x", "${v}"))) "</profile></profiles>")),
     "pom.xml g:x 3 dependencies pom.xml\n"},
    {"/maven/pom/arguments-in-maven-config",
     UW_STRV(".mvn/maven.config", "# -Dv=7\n-Pp\n-Dv=4\n", "pom.xml",
             POM("top", SET("<v>1</v>") PROFILE(NEEDS(NEED(AT("x", "${v}")))))),
     "pom.xml g:x 4 dependencies .mvn/maven.config\n"},
    {"/maven/pom/what-maven-cannot-resolve",
     UW_STRV("a/pom.xml", "<project>", "pom.xml",
             POM("top", "<modules><module>gone</module></modules>" SET("<c>${c}${c}</c>") NEEDS(
                            NEED(AT("x", "${env.HOME}")) NEED(AT("y", "${c}")) NEED(NAMED("z"))
                                NEED(AT("../w", "1")) NEED(AT("v", "1/2"))))),
     "pom.xml g:x - dependencies follows\n"
     "pom.xml g:y - dependencies follows\n"
     "pom.xml g:z - dependencies follows\n",
     UW_STRV("line 1", "`gone`", "${env.HOME}", "circular", "g:z has no version", "g:../w",
             "`1/2`")},
    {"/maven/pom/parents-in-a-cycle",
     UW_STRV("pom.xml", POM("top", "<parent>" AT("sub", "9") "</parent>"), "sub/pom.xml",
             CHILD("")),
     "pom.xml g:sub workspace\n"
     "sub/pom.xml g:top workspace\n",
     UW_STRV("cycle")},
    {"/maven/pom/settings-for-eclipse-are-no-plugin",
     UW_STRV("pom.xml", POM("top", "<build><plugins><plugin><groupId>org.eclipse.m2e</groupId>"
                                   "<artifactId>lifecycle-mapping</artifactId><version>1.0.0</"
                                   "version></plugin></plugins></build>")),
     ""},
    {"/maven/pom/test-data-is-left-alone", UW_STRV("src/it/a/pom.xml", "@broken@"), ""},

    {"/maven/gradle/groovy",
     UW_STRV("gradle.properties", "# p=0\np = 3\n", "build.gradle",
             "plugins { id 'java'\n id 'a.b' version '1' apply false }\n"
             "ext { e = '2'\n versions = [m: '4'] }\n"
             "def pattern = ~/[\"']/\n"
             "dependencies {\n"
             "  // api 'g:gone:1'\n"
             "  api \"g:e:$e\",\n \"g:p:${project.p}:sources@jar\"\n"
             "  testImplementation group: 'g', name: 'm', version: versions.m\n"
             "  if (ci)\n api('g:s') { version { strictly '5' } } else { api 'g:c:' + e }\n"
             "  api project(':core'), files('a.jar'), gradleApi()\n"
             "  api \"g:own:$version\"\n"
             "}\n"
             "version = '7'\n"
             "configurations.all { resolutionStrategy.force 'g:f:6!!' }\n"),
     "build.gradle a.b:a.b.gradle.plugin 1 plugin build.gradle\n"
     "build.gradle g:e 2 dependencies build.gradle\n"
     "build.gradle g:p 3 dependencies gradle.properties\n"
     "build.gradle g:m 4 dev build.gradle\n"
     "build.gradle g:s 5 dependencies build.gradle\n"
     "build.gradle g:c 2 dependencies build.gradle\n"
     "build.gradle :core workspace\n"
     "build.gradle a.jar path\n"
     "build.gradle g:own 7 dependencies follows\n"
     "build.gradle g:f 6 managed build.gradle\n"},
    {"/maven/gradle/kotlin",
     UW_STRV(
         "gradle.properties", "p=3\n", "buildSrc/src/main/kotlin/Deps.kt",
         "object Deps { object A {\n private const val v = \"4\"\n const val lib = \"g:k:$v\" } }",
         "build.gradle.kts",
         "plugins { kotlin(\"jvm\").version(\"1.9\"); `java-library` }\n"
         "val p: String by project\nval e by extra(\"2\")\n"
         "dependencies {\n"
         "  api(\"g\", \"e\", e)\n  \"custom\"(\"g:p:$p\")\n  add(\"api\", Deps.A.lib)\n"
         "  testImplementation(kotlin(\"test\"))\n"
         "  constraints { api(\"g:c:${property(\"p\")}\") }\n  api(\"g:c\")\n"
         "}\n"),
     "build.gradle.kts org.jetbrains.kotlin.jvm:org.jetbrains.kotlin.jvm.gradle.plugin 1.9 plugin "
     "build.gradle.kts\n"
     "build.gradle.kts g:e 2 dependencies build.gradle.kts\n"
     "build.gradle.kts g:p 3 dependencies gradle.properties\n"
     "build.gradle.kts g:k 4 dependencies buildSrc/src/main/kotlin/Deps.kt\n"
     "build.gradle.kts org.jetbrains.kotlin:kotlin-test 1.9 dev follows\n"
     "build.gradle.kts g:c 3 managed gradle.properties\n"
     "build.gradle.kts g:c 3 dependencies gradle.properties\n"},
    {"/maven/gradle/variables-of-an-applied-script",
     UW_STRV("build.gradle", "apply from: 'deps.gradle'", "deps.gradle",
             ("ext.deps = [:]\ndef test = [:]\ntest.unit = 'g:u:1'\ndeps.test = test\n"
              "deps.all = ['g:a:2', [group: 'g', name: 'b', version: '3']]"),
             "app/build.gradle",
             "dependencies { api deps.test.unit\n api rootProject.ext.deps['all'] }"),
     "app/build.gradle g:u 1 dependencies deps.gradle\n"
     "app/build.gradle g:a 2 dependencies deps.gradle\n"
     "app/build.gradle g:b 3 dependencies deps.gradle\n"},
    {"/maven/gradle/catalog",
     UW_STRV("settings.gradle", "versionCatalogs { libs { from(files('l.toml')) } }", "l.toml",
             "[versions]\nv = '1'\n[libraries]\na-b = { module = 'g:a', version.ref = 'v' }\n"
             "idle = 'g:i:2'\n[bundles]\nall = ['a-b']\n[plugins]\np = 'a.p:3'\n",
             "app/build.gradle",
             "plugins { alias(libs.plugins.p) }\n"
             "dependencies { api libs.bundles.all\n api \"g:x:${libs.versions.v.get()}\" }"),
     "app/build.gradle a.p:a.p.gradle.plugin 3 plugin l.toml\n"
     "app/build.gradle g:a 1 dependencies l.toml\n"
     "app/build.gradle g:x 1 dependencies l.toml\n"
     "l.toml g:i 2 dependencies l.toml\n"},
    {"/maven/gradle/a-broken-catalog-is-one-gap",
     UW_STRV("gradle/libs.versions.toml", "[libraries", "build.gradle",
             "dependencies { api libs.a\n api libs.b\n api 'g:x:1' }"),
     "build.gradle g:x 1 dependencies build.gradle\n", UW_STRV("line 1")},
    {"/maven/gradle/lockfile",
     UW_STRV(
         "build.gradle", "dependencies { api 'g:a:1.+', 'g:b', 'g:stale:2' }", "gradle.lockfile",
         "# comment\ng:a:1.4=api\ng:b:2=api\ng:stale:1=api\ng:t:3=api\n<<<<<<< ours\nempty=x\n"),
     "build.gradle g:a 1.4 dependencies build.gradle\n"
     "build.gradle g:b 2 dependencies follows\n"
     "build.gradle g:stale 2 dependencies build.gradle\n"
     "gradle.lockfile g:stale 1 transitive\n"
     "gradle.lockfile g:t 3 transitive\n",
     UW_STRV("a line is not", "locks g:stale at 1")},
    {"/maven/gradle/what-needs-running",
     UW_STRV(
         "build.gradle",
         "def v = '1'\nif (ci) { v = '2' }\ndef loop = \"$loop\"\n"
         "apply from: 'https://scripts.example/a.gradle'\n"
         "repositories { maven { url System.getenv('URL') } }\n"
         "dependencies {\n api \"g:a:$v\"\n names.each { api \"g:$it:1\" }\n api \"g:l:$loop\"\n"
         " addUsual()\n api rootProject.ext.nowhere\n helper.addTo(it)\n"
         " api 'g:bare'\n api('g:fine:1').with { transitive = false }\n}\n",
         "sub/build.gradle", "dependencies {\n api 'g:x:1'"),
     "build.gradle g:bare - dependencies follows\n"
     "build.gradle g:fine 1 dependencies build.gradle\n",
     UW_STRV("line 4: a script from a URL", "line 1: a bracket", "line 5: a repository", "line 7",
             "line 8", "line 9", "line 10", "line 11", "line 12", "version of g:bare")},
};

/* Also checks that every span holds the declared text. */
static char *list(UwTree *tree, UwGaps *gaps)
{
    g_autoptr(UwContext) context = uw_test_context();
    g_autoptr(UwConfig) config = uw_config_read(tree, NULL);
    g_autoptr(UwInventory) inventory =
        uw_inventory_read(context, tree, config, &uw_ecosystem_maven, gaps);
    GString *out = g_string_new(NULL);
    UW_EACH (const UwDependency, each, inventory->dependencies) {
        const UwSpan span = each->place.span;
        g_string_append_printf(out, "%s %s ", each->manifest, each->name);
        if (each->origin != UW_ORIGIN_REGISTRY)
            g_string_append_printf(out, "%s\n", uw_origin_name(each->origin));
        else if (!each->direct)
            g_string_append_printf(out, "%s transitive\n", each->version);
        else
            g_string_append_printf(out, "%s %s %s\n", each->version ? each->version : "-",
                                   each->section,
                                   each->follows ? "follows"
                                   : span.end    ? each->place.path
                                                 : "pieces");
        g_autofree char *text = span.end > 0 ? uw_test_read(tree, each->place.path) : NULL;
        const char *written = each->direct ? each->range : each->version;
        g_assert_true(each->direct || text != NULL);
        if (text != NULL)
            g_assert_cmpmem(text + span.start, span.end - span.start, written, strlen(written));
    }
    return g_string_free(out, false);
}

static void put(UwTree *tree, const char *path, const GString *text)
{
    g_autoptr(GBytes) bytes = uw_text_bytes(text->str);
    uw_tree_put(tree, path, bytes);
}

static void check_tree(const struct Case *c, UwTree *tree)
{
    g_autoptr(UwGaps) gaps = uw_gaps_new();
    g_autofree char *listed = list(tree, gaps);
    g_assert_cmpstr(listed, ==, c->listed);
    unsigned count = c->gaps != NULL ? g_strv_length((char **)c->gaps) : 0;
    for (unsigned i = 0; i < MAX(count, gaps->gaps->len); i++) {
        const UwRemark *gap = uw_each_at(gaps->gaps, i);
        const char *reason = gap != NULL ? gap->reason : "(no gap)";
        const char *wanted = i < count ? c->gaps[i] : "(no gap)";
        if (strstr(reason, wanted) == NULL)
            g_assert_cmpstr(reason, ==, wanted);
    }
}

static void check_case(const void *data)
{
    const struct Case *c = data;
    g_autoptr(UwTree) tree = uw_test_tree_of(c->files);
    check_tree(c, tree);
    g_autoptr(UwTree) from_windows = uw_tree_new(NULL);
    for (const char *const *file = c->files; *file != NULL; file += 2) {
        g_autoptr(GString) text = g_string_append(g_string_new("\xEF\xBB\xBF"), file[1]);
        g_string_replace(text, "\n", "\r\n", 0);
        put(from_windows, file[0], text);
    }
    check_tree(c, from_windows);
}

static void test_damaged_files_keep_true_spans(void)
{
    static const char marks[] = "\"'`${}()[]<>/\\*.,:;=+-!?@ \n";
    g_autoptr(GRand) random = uw_test_random();
    for (unsigned round = 0; round < (g_test_thorough() ? 60000 : 1500); round++) {
        const struct Case *c = &cases[round % G_N_ELEMENTS(cases)];
        g_autoptr(UwTree) tree = uw_tree_new(NULL);
        for (const char *const *file = c->files; *file != NULL; file += 2) {
            g_autoptr(GString) text = g_string_new(file[1]);
            for (int i = g_rand_int_range(random, 0, 3); i > 0 && text->len > 0; i--) {
                int at = g_rand_int_range(random, 0, (int)text->len);
                int erased = g_rand_int_range(random, 0, 6);
                g_string_erase(text, at, MIN(erased, (int)text->len - at));
                if (g_rand_boolean(random))
                    g_string_insert_c(text, at,
                                      marks[g_rand_int_range(random, 0, sizeof marks - 1)]);
            }
            put(tree, file[0], text);
        }
        g_autoptr(UwGaps) gaps = uw_gaps_new();
        g_free(list(tree, gaps));
    }
}

int main(int argc, char **argv)
{
    uw_test_init(&argc, &argv);
    /* No installed Maven or Gradle has a say, and nothing is fetched. */
    g_setenv("PATH", "/nonexistent", true);
    g_setenv("UPWRIGHT_REGISTRY_MAVEN", "https://maven.example", true);
    UW_TEST_ADD(cases, check_case);
    g_test_add_func("/maven/damaged-files-keep-true-spans", test_damaged_files_keep_true_spans);
    return g_test_run();
}
