#include "ecosystems/rubygems/checks.h"

#include "core/base/path.h"
#include "ecosystems/rubygems/lockfile.h"
#include "ecosystems/rubygems/manager.h"
#include "ecosystems/rubygems/reach.h"

#include <string.h>

#define REPORT_LIMIT (256 * UW_MIB)
#define TEST_FILES "(^|/)(test_[^/]*|[^/]*_test)\\.rb$"
#define REQUIRE_ALL(folder, glob)                             \
    "ruby -Ilib -I" folder " -e 'Dir[\"./" folder "/**/" glob \
    ".rb\"].sort.each { |it| require it }'"

/* A command applies where the lockfile has its gem, a path matches, and the Rakefile says so. The
 * first that applies to a kind and a folder wins. */
static const struct Command {
    UwCheckKind kind;
    const char *folder, *gem, *path, *rakefile, *text;
} commands[] = {
    {UW_CHECK_BUILD, ".", "rake-compiler", "^ext/", "ExtensionTask", "rake compile"},
    {UW_CHECK_TYPECHECK, ".", "sorbet", "^sorbet/config$", NULL, "srb tc"},
    {UW_CHECK_TYPECHECK, ".", "steep", "^Steepfile$", NULL, "steep check"},
    {UW_CHECK_LINT, ".", "standard", "^\\.standard\\.yml$", NULL, "standardrb"},
    {UW_CHECK_LINT, ".", "rubocop", "^\\.rubocop\\.yml$", NULL, "rubocop"},
    {UW_CHECK_TEST, "spec", "rspec-core", "_spec\\.rb$", NULL, "rspec"},
    {UW_CHECK_TEST, "spec", "minitest", "_spec\\.rb$", NULL, REQUIRE_ALL("spec", "*_spec")},
    {UW_CHECK_TEST, "test", "rake", "\\.rb$", "TestTask\\.(new|create)(?![ (]*[:\"'](?!test\\b))",
     "rake test"},
    {UW_CHECK_TEST, "test", "railties", TEST_FILES, "load_tasks", "rails test"},
    {UW_CHECK_TEST, "test", NULL, TEST_FILES, NULL, REQUIRE_ALL("test", "{test_*,*_test}")},
};

static bool has_path(UwTree *tree, const char *folder, const char *pattern)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    UW_EACH (const char, path, uw_tree_paths(tree)) {
        const char *below = uw_path_below(folder, path);
        if (below != NULL && g_regex_match(regex, below, 0, NULL))
            return true;
    }
    return false;
}

static bool applies(const struct Command *command, UwTree *tree, const UwWorkspace *workspace,
                    const UwGemLock *lock)
{
    g_autofree char *folder = uw_path_join(workspace->path, command->folder);
    if ((command->gem != NULL &&
         (lock == NULL || !g_hash_table_contains(lock->by_name, command->gem))) ||
        !has_path(tree, folder, command->path))
        return false;
    if (command->rakefile == NULL)
        return true;
    g_autofree char *path = uw_path_join(workspace->path, "Rakefile");
    g_autoptr(GBytes) bytes = uw_tree_read(tree, path, UW_MANIFEST_LIMIT, NULL);
    g_autofree char *text = bytes != NULL ? uw_text_dup(bytes) : g_strdup("");
    return g_regex_match_simple(command->rakefile, text, G_REGEX_RAW, 0);
}

static char *find(UwTree *tree, const UwWorkspace *workspace, UwCheckKind kind)
{
    g_autofree char *lockfile = uw_gem_lockfile_path(tree, workspace);
    g_autoptr(UwGemLock) lock = uw_gem_lock_open(tree, lockfile);
    g_autoptr(GPtrArray) found = uw_strings_new();
    const char *served = "";
    for (const struct Command *command = commands; command < commands + G_N_ELEMENTS(commands);
         command++) {
        if (command->kind != kind || g_str_equal(command->folder, served) ||
            !applies(command, tree, workspace, lock))
            continue;
        served = command->folder;
        g_ptr_array_add(found, g_strconcat("bundle exec ", command->text, NULL));
    }
    if (found->len < 2)
        return g_strdup(uw_each_at(found, 0));
    return g_strdup_printf("%s; first=$?; %s && exit $first", (char *)found->pdata[0],
                           (char *)found->pdata[1]);
}

/* Bundler itself refuses a Ruby that the Gemfile or a gemspec rules out. */
static char *allowed_tool(G_GNUC_UNUSED UwTree *tree, G_GNUC_UNUSED const UwWorkspace *workspace,
                          G_GNUC_UNUSED const char *tool)
{
    return NULL;
}

static char *decode(const char *field)
{
    g_autofree char *plain = g_strcompress(field);
    return g_utf8_make_valid(plain, -1);
}

/* The fields are a status, a file, a name and an error. */
static void add_test(UwReport *report, char **fields)
{
    UwTestStatus status = 0;
    while (status < UW_TEST_STATUSES && !g_str_equal(fields[0], uw_test_status_name(status)))
        status++;
    const bool around = status == UW_TEST_STATUSES;
    status = around ? UW_TEST_FAILED : status;
    g_autofree char *path = decode(fields[1]);
    g_autofree char *name = decode(fields[2]);
    g_autofree char *error = status == UW_TEST_FAILED ? decode(fields[3]) : NULL;
    /* An installed gem's path holds its version. */
    const char *file = strstr(path, "/gems/") != NULL && strstr(path, "/ruby/") != NULL
                           ? NULL
                           : uw_path_below(UW_SANDBOX_TREE, path);
    uw_report_add_test(report, file ?: "", name, status, error)->around = around;
}

/* data/hook.rb writes the lines. */
static void read_report(const UwOutput *output, G_GNUC_UNUSED UwTree *tree, UwReport *report)
{
    g_autoptr(GBytes) bytes = uw_tree_read(output->reports, "ruby", REPORT_LIMIT, NULL);
    g_autofree char *text = bytes != NULL ? uw_text_dup(bytes) : NULL;
    int running = 0;
    for (char *rest = text; rest != NULL;) {
        g_auto(GStrv) fields = g_strsplit(strsep(&rest, "\n"), "\t", 4);
        const unsigned count = g_strv_length(fields);
        if (count == 4) {
            add_test(report, fields);
        } else if (count == 2 && g_str_equal(fields[0], "start")) {
            running++;
            if (g_strv_contains(UW_STRV("minitest", "rspec"), fields[1]))
                uw_strings_add_once(report->runners, fields[1]);
        } else if (count == 2 && g_str_equal(fields[0], "loaded")) {
            g_hash_table_add(report->loaded, g_strdup(fields[1]));
        } else if (count == 2 && g_str_equal(fields[0], "ran")) {
            g_hash_table_add(report->ran, GUINT_TO_POINTER(g_ascii_strtoull(fields[1], NULL, 10)));
        } else if (count == 1) {
            running -= g_str_equal(fields[0], "end");
            report->partial |= g_str_equal(fields[0], "partial");
        }
    }
    report->unfinished = running > 0;
    if (output->exit == 0 || report->runners->len > 0)
        return;
    /* Sorbet's errors, and Steep's. */
    g_autofree char *log = uw_text_dup(output->log);
    uw_report_find_errors(report, log,
                          "(?m)^(?<file>[^\\s:]+\\.rb[is]?):(?<line>\\d+):(?:\\d+: \\[error\\])? "
                          "(?<message>(?<=\\[error\\] ).*|.*(?= https://srb\\.help/))");
}

static bool is_type_checked(G_GNUC_UNUSED GBytes *text, G_GNUC_UNUSED UwSpan span)
{
    return false;
}

const UwCheckOps uw_gem_checks = {
    .find = find,
    .allowed_tool = allowed_tool,
    /* Code from Bootsnap's cache or from a Spring server would not be traced. */
    .prelude = "export RUBYOPT=-r" UW_SANDBOX_HELPERS "/hook.rb DISABLE_SPRING=1 "
               "DISABLE_BOOTSNAP_COMPILE_CACHE=1",
    .helpers = uw_gem_helpers,
    .read = read_report,
    .error_line = "\\([\\w:]*(Error|Exception|NotFound)\\)$|^[\\w:]*(Error|Exception):|^Could not |"
                  "^Your (Ruby|bundle) |^An error occurred |^You (are trying|have)|^bundler: |"
                  "requires (ruby|Ruby) version|frozen mode|^\\S+:\\d+:\\d+: [CWEF]: ",
    .refused_loopback = "ECONNREFUSED|Connection refused|Is the server running|"
                        "Can't connect to (local )?(MySQL )?server",
    .unreachable_host = "getaddrinfo|Network is unreachable|Socket::ResolutionError",
    .role = uw_gem_role,
    .tokens = uw_gem_tokens,
    .is_type_checked = is_type_checked,
};
