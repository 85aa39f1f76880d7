#include "core/base/text.h"
#include "core/config.h"
#include "tests/support/test.h"

static UwConfig *read_at(const char *path, const char *text, GError **error)
{
    g_autoptr(UwTree) tree = uw_test_tree(path, text);
    return uw_config_read(tree, error);
}

static void test_defaults(void)
{
    g_autoptr(UwConfig) none = uw_config_read(NULL, NULL);
    g_autoptr(UwConfig) empty = read_at("upwright.yml", "# nothing yet\n", NULL);
    const UwConfig *both[] = {none, empty};
    for (size_t i = 0; i < G_N_ELEMENTS(both); i++) {
        g_assert_cmpint(both[i]->cooldown_days, ==, 7);
        g_assert_cmpint(both[i]->pull_request_limit, ==, 5);
        g_assert_true(both[i]->majors && both[i]->plain_bumps);
        g_assert_null(uw_config_verify(both[i], "."));
    }
}

static void test_every_key(void)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(UwConfig) config =
        read_at(".github/upwright.yml",
                "\357\273\277upgrades:\r\n"
                "  {cooldownDays: 0, majors: false, plainBumps: false, allow: a, deny: [b, c],\r\n"
                "   groups: {lint: ['@lint/*']}}\r\n"
                "pullRequests: {limit: 1, perHour: 2, labels: [x]}\r\n"
                "schedule: daily\r\nagent: false\r\n"
                "verify:\r\n- {workspace: ./web/, test: make, build: '', timeoutSeconds: 9}\r\n",
                &error);
    g_assert_no_error(error);
    g_assert_cmpint(config->cooldown_days, ==, 0);
    g_assert_false(config->majors || config->plain_bumps);
    g_assert_true(uw_strings_has(config->allow, "a") && uw_strings_has(config->deny, "c"));
    const UwGroup *group = config->groups->pdata[0];
    g_assert_cmpstr(group->name, ==, "lint");
    g_assert_true(uw_strings_has(group->patterns, "@lint/*"));
    g_assert_cmpint(config->pull_request_limit, ==, 1);
    const UwVerifyConfig *web = uw_config_verify(config, "web");
    g_assert_cmpstr(web->test, ==, "make");
    g_assert_cmpstr(web->build, ==, "");
    g_assert_null(web->install);
    g_assert_cmpint(web->timeout_seconds, ==, 9);
    g_assert_true(uw_config_edit_verify(config, "web") == web);
    const UwVerifyConfig *added = uw_config_edit_verify(config, ".");
    g_assert_true(uw_config_verify(config, ".") == added);
}

static const struct Refusal {
    const char *name, *text, *message;
} refusals[] = {
    {"/config/refuses/no-yaml", "a: [", "upwright.yml: line 2: not valid YAML"},
    {"/config/refuses/misspelt", "upgrades:\n  cooldown: 3",
     "upwright.yml: line 2: there is no setting `cooldown`"},
    {"/config/refuses/groups-as-list", "upgrades: {groups: [a]}",
     "upwright.yml: line 1: `groups` must be a map"},
    {"/config/refuses/services-as-map", "verify:\n- services: {start: a}",
     "upwright.yml: line 2: `services` must be a list"},
    {"/config/refuses/service-without-ready", "verify:\n- services:\n  - start: a",
     "upwright.yml: line 3: "},
    {"/config/refuses/verify-as-map", "verify: {test: a}",
     "upwright.yml: line 1: `verify` must be a list"},
    {"/config/refuses/workspace-outside", "verify:\n- workspace: ../a",
     "upwright.yml: line 2: this must be for a folder of the repository"},
    {"/config/refuses/workspace-twice", "verify:\n- test: a\n- workspace: ./",
     "upwright.yml: line 3: this must be for a folder of the repository, each once"},
};

static void check_refusal(const void *data)
{
    const struct Refusal *c = data;
    g_autoptr(GError) error = NULL;
    g_assert_null(read_at("upwright.yml", c->text, &error));
    g_assert_true(g_str_has_prefix(error->message, c->message));
}

static const struct Ignore {
    const char *name, *pattern, *path;
    bool ignored;
} ignores[] = {
    {"/config/ignores/folder", "demo", "demo/a/package.json", true},
    {"/config/ignores/slashes", "/demo/", "demo/package.json", true},
    {"/config/ignores/dot", "./demo/**", "demo/package.json", true},
    {"/config/ignores/file", "*/go.mod", "a/go.mod", true},
    {"/config/ignores/any-depth", "**/demo", "a/b/demo/go.mod", true},
    {"/config/ignores/not-a-longer-name", "demo", "demos/package.json", false},
    {"/config/ignores/not-deeper-down", "demo", "a/demo/package.json", false},
    {"/config/ignores/not-outside", "../**", "package.json", false},
};

static void check_ignore(const void *data)
{
    const struct Ignore *c = data;
    g_autofree char *text = g_strdup_printf("ignorePaths: ['%s']", c->pattern);
    g_autoptr(UwConfig) config = read_at("upwright.yaml", text, NULL);
    g_assert_cmpint(uw_config_ignores(config, c->path), ==, c->ignored);
}

int main(int argc, char **argv)
{
    uw_test_init(&argc, &argv);
    g_test_add_func("/config/defaults", test_defaults);
    g_test_add_func("/config/every-key", test_every_key);
    UW_TEST_ADD(refusals, check_refusal);
    UW_TEST_ADD(ignores, check_ignore);
    return g_test_run();
}
