/* The edits to build files, and what is read from a check. */
#include "ecosystems/maven/run/checks.h"
#include "ecosystems/maven/run/edits.h"
#include "ecosystems/maven/run/toolchain.h"
#include "ecosystems/maven/version.h"
#include "tests/support/test.h"

#include <string.h>

static const struct Range {
    const char *name, *written, *to, *rewritten;
} ranges[] = {
    {"/rewrite/plain", "1.2.3", "2.0.1-jre", "2.0.1-jre"},
    {"/rewrite/hard", "[1.2.3]", "2.0", "[2.0]"},
    {"/rewrite/floor", "(1.0,2.0)", "1.5", "[1.5,2.0)"},
    {"/rewrite/ceiling", "[1.0, 2.0)", "2.3.1", "[2.3.1, 3.0)"},
    {"/rewrite/gradles-ceiling", "[1,2[", "2.3", "[2.3,3["},
    {"/rewrite/open", "[1.0,)", "2.3", "[2.3,)"},
    {"/rewrite/prefix", "1.2.+", "2.0.5", "2.0.+"},
    {"/rewrite/prefix-longer-than-target", "1.2.+", "2.0", "2.0"},
    {"/rewrite/newest", "latest.release", "2.0", "latest.release"},
};

static void check_range(const void *data)
{
    const struct Range *row = data;
    g_autofree char *rewritten = uw_maven_rewrite(NULL, row->written, row->to, false);
    g_assert_cmpstr(rewritten, ==, row->rewritten);
}

static void test_rewritten_ranges_admit_the_target(void)
{
    g_autoptr(GRand) random = uw_test_random();
    for (int i = 0; i < 2000; i++) {
        g_autoptr(GString) to = g_string_new(NULL);
        for (int parts = g_rand_int_range(random, 1, 5); parts-- > 0;)
            g_string_append_printf(to, "%d%s", g_rand_int_range(random, 0, 12), parts ? "." : "");
        g_autofree char *range =
            uw_maven_rewrite(NULL, ranges[i % G_N_ELEMENTS(ranges)].written, to->str, false);
        g_assert_cmpint(uw_maven_range_admits(range, to->str), ==, UW_RANGE_ADMITS);
    }
}

#define ENTRY(one, end)                                                                     \
    "<dependency>" end one one one one "<groupId>g</groupId>" end one one one one           \
    "<artifactId>a</artifactId>" end one one one one "<version>2</version>" end one one one \
    "</dependency>" end
#define MANAGED "<project>\n  <dependencyManagement>\n    <dependencies>\n      "
#define REST                                                                                \
    "<dependency><groupId>x</groupId></dependency></dependencies></dependencyManagement></" \
    "project>"

static const struct Override {
    const char *name, *manifest, *text, *edited;
} overrides[] = {
    {"/override/first-of-the-managed", "pom.xml", MANAGED REST,
     MANAGED ENTRY("  ", "\n") "      " REST},
    {"/override/new-section-with-tabs-and-crlf", "pom.xml",
     "<project>\r\n\t<name>n</name>\r\n</project>",
     "<project>\r\n\t<name>n</"
     "name>\r\n\t<dependencyManagement>\r\n\t\t<dependencies>\r\n\t\t\t" ENTRY(
         "\t", "\r\n") "\t\t</dependencies>\r\n\t</dependencyManagement>\r\n</project>"},
    {"/override/empty-section", "pom.xml", "<project><dependencyManagement/></project>"},
    {"/override/gradle", "build.gradle", "plugins {\n  id 'java'\n}\n",
     "plugins {\n  id 'java'\n}\n\nallprojects {\n  configurations.configureEach {\n"
     "    resolutionStrategy.force(\"g:a:2\")\n  }\n}\n"},
    {"/override/gradle-without-a-top-script", "settings.gradle", "include 'app'\n"},
};

static void check_override(const void *data)
{
    const struct Override *row = data;
    g_autoptr(UwTree) tree = uw_test_tree(row->manifest, row->text);
    const bool done = (*row->manifest == 'p' ? uw_maven_override : uw_gradle_override)(
        tree, &(UwWorkspace){.manifest = (char *)row->manifest}, &(UwForce){"g:a", "1", "2"});
    g_autofree char *edited = uw_test_read(tree, row->manifest);
    g_assert_cmpint(done, ==, row->edited != NULL);
    g_assert_cmpstr(edited, ==, row->edited ?: row->text);
}

static const struct Wish {
    const char *name, *path, *text, *tool, *version;
} wishes[] = {
    {"/wanted/jenv", ".java-version",
     "\xef\xbb\xbf"
     "1.8\r\n",
     "java", "8"},
    {"/wanted/vendor", ".java-version", "temurin64-17.0.2\n", "java", "17"},
    {"/wanted/sdkman", ".sdkmanrc", "# java=8\r\nmaven=3.9.1\r\njava=21.0.2-tem\r\n", "java", "21"},
    {"/wanted/asdf", ".tool-versions", "nodejs 20\njava\ttemurin-11.0.2+9\n", "java", "11"},
    {"/wanted/gradle", "gradle/wrapper/gradle-wrapper.properties",
     "#distributionUrl=https\\://dist.example/gradle-7.0-bin.zip\r\n"
     "distributionUrl=https\\://dist.example/gradle-8.10.1-all.zip\r\n",
     "gradle", "8.10.1"},
};

static void check_wish(const void *data)
{
    const struct Wish *row = data;
    g_autoptr(UwTree) tree = uw_test_tree(row->path, row->text);
    g_autofree char *version = uw_jvm_wanted(tree, &(UwWorkspace){.root = "app"}, row->tool);
    g_assert_cmpstr(version, ==, row->version);
}

#define MAVENS "[ERROR] /repo/a/A.java:[3,8] cannot find symbol\n"
#define GRADLES "/repo/A.java:3: error: cannot find symbol\n"
#define SUITE "repo/target/surefire-reports/TEST-A.xml"
#define JAR " source: file:/repo/.git/upwright/maven/org/demo/sum/1.1/sum-1.1.jar\n"
#define RUNS "demo.Sum" JAR "9 Initializing 'demo/Sum' (0x1)\n"
#define BUILDER "org.codehaus.plexus.classworlds.launcher.Launcher source: file:/boot.jar\n"

static const struct Run {
    const char *name, *log, *path, *text, *found;
} runs[] = {
    {"/read/javac-in-maven",
     "[ERROR] COMPILATION ERROR : \n" MAVENS "  symbol:   class B\n" MAVENS "[ERROR]   symbol: B\n",
     .found = "a/A.java:3: cannot find symbol symbol: class B;"},
    {"/read/javac-in-gradle",
     GRADLES "  B b;\n  ^\n  symbol:   class B\n> Compilation failed; see below\n  " GRADLES,
     .found = "A.java:3: cannot find symbol symbol: class B;"},
    {"/read/kotlinc",
     "e: file:///repo/A.kt:3:8 Unresolved reference\n[ERROR] /repo/B.kt: (4, 1) Type mismatch\n"
     "e: /repo/C.kt: (5, 2): Old\n> Compilation error. See log\n",
     .found = "A.kt:3: Unresolved reference;B.kt:4: Type mismatch;C.kt:5: Old;"},
    {"/read/what-a-test-prints-is-no-error", GRADLES, .found = ""},
    {"/read/false-green-dead-jvm",
     "[ERROR] The forked VM terminated without properly saying goodbye", .found = "unfinished"},
    {"/read/false-green-cut-report", "", SUITE, "<testsuite><testcase name='a'/>", "unfinished"},
    {"/read/statuses", "", SUITE,
     "<testsuite><testcase name='a'/><testcase name='b'><error message='x'/></testcase>"
     "<testcase name='c'><skipped/></testcase></testsuite>",
     "a passed;b failed;c skipped;"},
    {"/read/library", "", "classes-1.log", RUNS, "loaded"},
    {"/read/false-green-library-of-a-plugin", "", "classes-1.log", BUILDER RUNS, ""},
};

static void check_run(const void *data)
{
    const struct Run *row = data;
    g_autoptr(UwTree) tree = uw_test_tree(".upwright-resolved", "org.demo:sum:1.1 - ./\n");
    g_autoptr(UwTree) reports = row->path ? uw_test_tree(row->path, row->text) : uw_tree_new(NULL);
    g_autoptr(GBytes) log = uw_text_bytes(row->log);
    g_autoptr(UwReport) report = uw_report_new();
    uw_maven_checks.read(&(UwOutput){.log = log, .reports = reports}, tree, report);
    g_autoptr(GString) found = g_string_new(report->unfinished ? "unfinished" : "");
    UW_EACH (const UwCompilerError, error, report->errors)
        g_string_append_printf(found, "%s:%u: %s;", error->file, error->line, error->message);
    UW_EACH (const UwTestResult, test, report->tests)
        g_string_append_printf(found, "%s %s;", test->name, uw_test_status_name(test->status));
    if (g_hash_table_contains(report->loaded, "org.demo:sum@1.1"))
        g_string_append(found, "loaded");
    g_assert_cmpstr(found->str, ==, row->found);
}

#define LINE(id, parent) "a:" id " " parent " ./\n"
#define WAS "# baseline\n"

/* The store has the POM `bom`, the empty jars `kit` and `web`, and the jar of `both`. */
static const struct Hollow {
    const char *name, *list, *loaded, *credited;
} hollows[] = {
    {"/hollow/nothing-moved", LINE("x:1", "-") WAS LINE("x:1", "-"), "", "bom"},
    {"/hollow/moved-and-loaded", LINE("x:2", "-") WAS LINE("x:1", "-"), "a:x@2", "bom"},
    {"/hollow/starter", LINE("kit:2", "-") LINE("x:2", "a:kit:2") WAS, "a:x@2", "bomkit"},
    {"/hollow/false-green-not-compared", LINE("x:1", "-"), "a:x@1", ""},
    {"/hollow/false-green-one-of-two", LINE("x:2", "-") LINE("y:2", "-") WAS, "a:x@2", ""},
    {"/hollow/false-green-resources", LINE("x:2", "-") LINE("web:2", "-") WAS, "a:x@2", ""},
    {"/hollow/false-green-only-what-stayed",
     LINE("x:1", "-") LINE("y:2", "a:x:1") WAS LINE("x:1", "-"), "a:x@1", ""},
    {"/hollow/false-green-starter",
     LINE("kit:2", "-") LINE("x:1", "a:kit:2") LINE("y:2", "a:kit:2") WAS LINE("x:1", "-"), "a:x@1",
     ""},
};

static void check_hollow(const void *data)
{
    const struct Hollow *row = data;
    g_autoptr(UwTree) tree = uw_test_tree(".upwright-resolved", row->list);
    g_autoptr(UwTree) reports =
        uw_test_tree("poms", "a:bom@2\na:both@2\na:a.gradle.plugin@2\n", "jars", "a:both@2\n",
                     "empty-jars", "a:kit@2\na:web@2\n", "applied", row->loaded);
    g_autoptr(GBytes) log = uw_text_bytes("");
    g_autoptr(UwReport) report = uw_report_new();
    uw_maven_checks.read(&(UwOutput){.log = log, .reports = reports}, tree, report);
    g_autoptr(GString) credited = g_string_new(NULL);
    for (const char *const *name = UW_STRV("bom", "kit", "web", "both", "a.gradle.plugin"); *name;
         name++) {
        g_autofree char *id = g_strdup_printf("a:%s@2", *name);
        g_string_append(credited, g_hash_table_contains(report->loaded, id) ? *name : "");
    }
    g_assert_cmpstr(credited->str, ==, row->credited);
}

static void test_tokens(void)
{
    const char *code =
        "\xef\xbb\xbfimport a.b.C;\r\n/* x */ f(\"\\\" // y\", '\"', \"\"\"\n\"z\"\"\"\"); // w";
    g_autoptr(GBytes) text = uw_text_bytes(code);
    g_autoptr(GArray) tokens = uw_jvm_tokens("A.kt", text, NULL);
    g_autoptr(GString) found = g_string_new(NULL);
    for (unsigned i = 0; i < tokens->len; i++) {
        const UwToken *token = &g_array_index(tokens, UwToken, i);
        if (token->kind != UW_TOKEN_PUNCTUATION)
            g_string_append_printf(found, "%.*s%s|", (int)(token->span.end - token->span.start),
                                   code + token->span.start, token->in_import ? "*" : "");
    }
    g_assert_cmpstr(found->str, ==, "import*|a.b.*|C*|f|\"\\\" // y\"|'\"'|\"\"\"\n\"z\"\"\"\"|");
}

int main(int argc, char **argv)
{
    uw_test_init(&argc, &argv);
    UW_TEST_ADD(ranges, check_range);
    UW_TEST_ADD(overrides, check_override);
    UW_TEST_ADD(wishes, check_wish);
    UW_TEST_ADD(runs, check_run);
    UW_TEST_ADD(hollows, check_hollow);
    g_test_add_func("/rewrite/admits-the-target", test_rewritten_ranges_admit_the_target);
    g_test_add_func("/tokens", test_tokens);
    return g_test_run();
}
