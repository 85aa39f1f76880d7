#include "ecosystems/rubygems/checks.h"
#include "ecosystems/rubygems/manager.h"
#include "tests/support/test.h"

#define LOCK(gems) "GEM\n  specs:\n" gems "\nDEPENDENCIES\n"
#define GEM(name) "    " name " (1.0)\n"

static const struct Edit {
    const char *name, *manifest, *range, *written, *to, *expected;
} edits[] = {
    {"/rewrite/exact", "Gemfile", "1.2.0", "1.2.0", "1.4.2", "1.4.2"},
    {"/rewrite/equals", "a.gemspec", "=1.2.0", "=1.2.0", "1.4.2", "=1.4.2"},
    {"/rewrite/unwritten", "Gemfile", NULL, "", "1.4.2", ""},
    {"/rewrite/pessimistic", "Gemfile", "~>1.2", "~>1.2", "1.4.2", "~>1.4"},
    {"/rewrite/pessimistic-longer", "Gemfile", "~> 1.2.0", "~> 1.2.0", "2.1", "~> 2.1.0"},
    {"/rewrite/prerelease", "Gemfile", "~> 1.2", "~> 1.2", "2.0.0.rc1", "~> 2.0.0.rc1"},
    {"/rewrite/gem-keeps-its-floor", "a.gemspec", "~> 1.2", "~> 1.2", "1.4.2", "~> 1.2"},
    {"/rewrite/gem-moves", "a.gemspec", "~> 1.2", "~> 1.2", "2.0.1", "~> 2.0"},
    {"/rewrite/bounds", "Gemfile", ">= 1.2, < 2", ">= 1.2',\r\n\t'< 2", "2.0.1",
     ">= 1.2',\r\n\t'< 3"},
    {"/rewrite/inclusive-bound", "Gemfile", "<= 1.2", "<= 1.2", "2.0.1", "<= 2.0.1"},
    {"/rewrite/variable", "Gemfile", "~> 7.0", "7.0", "7.1.3", "7.1"},
};

static void check_edit(const void *data)
{
    const struct Edit *edit = data;
    const UwDependency dependency = {.range = (char *)edit->range,
                                     .manifest = (char *)edit->manifest};
    g_autofree char *new = uw_gem_manager.rewrite(&dependency, edit->written, edit->to, false);
    g_assert_cmpstr(new, ==, edit->expected);
}

static const struct Project {
    const char *name;
    UwCheckKind kind;
    const char *expected;
    const char *files[9]; /* a path and its text, in turn */
} projects[] = {
    {"/find/nothing", UW_CHECK_TEST, NULL, {"Gemfile.lock", LOCK(GEM("rspec-core"))}},
    {"/find/lint",
     UW_CHECK_LINT,
     "bundle exec rubocop",
     {"Gemfile.lock", LOCK(GEM("rubocop")), ".rubocop.yml", ""}},
    {"/find/lint-without-its-gem",
     UW_CHECK_LINT,
     NULL,
     {"Gemfile.lock", LOCK(""), ".rubocop.yml", ""}},
    {"/find/rails",
     UW_CHECK_TEST,
     "bundle exec rails test",
     {"Gemfile.lock", LOCK(GEM("rake") GEM("railties")), "test/a_test.rb", "", "Rakefile",
      "Rake::TestTask.new(:slow)\nRails.application.load_tasks"}},
    {"/find/both-folders",
     UW_CHECK_TEST,
     "bundle exec rspec; first=$?; bundle exec rake test && exit $first",
     {"Gemfile.lock", LOCK(GEM("rake") GEM("rspec-core") GEM("minitest")), "test/a.rb", "",
      "spec/a_spec.rb", "", "Rakefile", "Rake::TestTask.new(:test)"}},
};

static void check_project(const void *data)
{
    const struct Project *project = data;
    g_autoptr(UwTree) tree = uw_test_tree_of(project->files);
    const UwWorkspace workspace = {
        .manifest = (char *)"Gemfile", .path = (char *)".", .root = (char *)"."};
    g_autofree char *command = uw_gem_checks.find(tree, &workspace, project->kind);
    g_assert_cmpstr(command, ==, project->expected);
}

static void check_compiler_errors(void)
{
    g_autoptr(GBytes) log =
        uw_text_bytes("lib/a.rb:3: Method `b` does not exist https://srb.help/7003\n"
                      "lib/b.rb:4:2: [error] Cannot allow this\n"
                      "lib/c.rb:5: warning: unused\n");
    g_autoptr(UwTree) reports = uw_tree_new(NULL);
    g_autoptr(UwReport) report = uw_report_new();
    uw_gem_checks.read(&(UwOutput){.exit = 1, .log = log, .reports = reports}, reports, report);
    g_assert_cmpuint(report->errors->len, ==, 2);
    g_assert_cmpstr(((UwCompilerError *)report->errors->pdata[0])->message, ==,
                    "Method `b` does not exist");
    g_assert_cmpstr(((UwCompilerError *)report->errors->pdata[1])->message, ==,
                    "Cannot allow this");
}

int main(int argc, char **argv)
{
    uw_test_init(&argc, &argv);
    UW_TEST_ADD(edits, check_edit);
    UW_TEST_ADD(projects, check_project);
    g_test_add_func("/read/compiler-errors", check_compiler_errors);
    return g_test_run();
}
