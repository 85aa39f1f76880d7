#include "ecosystems/npm/checks.h"

#include "core/base/embedded.h"
#include "core/base/json.h"
#include "core/base/path.h"
#include "core/patch.h"
#include "core/syntax/json.h"
#include "ecosystems/npm/managers/program.h"
#include "ecosystems/npm/reach.h"
#include "ecosystems/npm/reports.h"

#include <string.h>

/* The scripts that stand for each kind of check, the likeliest first. */
static const char *const *const script_names[UW_CHECK_KINDS] = {
    [UW_CHECK_BUILD] = UW_STRV("build", "compile"),
    [UW_CHECK_TYPECHECK] = UW_STRV("typecheck", "type-check", "check-types", "check:types",
                                   "types:check", "test:types", "lint:types", "tsc"),
    [UW_CHECK_LINT] = UW_STRV("lint"),
    [UW_CHECK_TEST] = UW_STRV("test", "test:ci", "test:unit"),
};

static const char *const helper_files[] = {
    "checks-hook.cjs", "checks-prepare.sh", "checks-shared.cjs",   "reach.cjs",
    "reach-maps.cjs",  "reports-jest.cjs",  "reports-runners.cjs", "reports-vitest.mjs",
    "reports-tsc.cjs", "reach-bun.cjs",
};

/* What `npm init` writes, and what never ends. */
#define NO_CHECK "no test specified|--watch(All)?(\\s|$)"
#define RUNS_SCRIPTS \
    "\\b(npm|pnpm|yarn|bun|run-[sp]|npm-run-all2?|concurrently|turbo|lerna|nx)\\b|--run\\b"

static bool matches(const char *pattern, const char *text)
{
    return text != NULL && g_regex_match_simple(pattern, text, G_REGEX_RAW, 0);
}

/* An empty document where there is none to read: the inventory has reported that. */
static UwDocument *read_manifest(UwTree *tree, const char *path)
{
    g_autoptr(GBytes) text = uw_tree_read(tree, path, UW_MANIFEST_LIMIT, NULL);
    UwDocument *document = text != NULL ? uw_json_read(text, NULL) : NULL;
    return document != NULL ? document : uw_document_new();
}

static const UwNode *find_script(const UwDocument *manifest, UwCheckKind kind)
{
    for (const char *const *name = script_names[kind]; *name != NULL; name++) {
        const UwNode *script = uw_node_at(manifest->root, "scripts", *name);
        if (matches("\\S", uw_node_text(script)) && !matches(NO_CHECK, script->text))
            return script;
    }
    return NULL;
}

static bool declares_typescript(UwTree *tree, const char *folder)
{
    g_autofree char *path = uw_path_join(folder, "package.json");
    g_autoptr(UwDocument) manifest = read_manifest(tree, path);
    return uw_node_at(manifest->root, "devDependencies", "typescript") != NULL ||
           uw_node_at(manifest->root, "dependencies", "typescript") != NULL;
}

/* For a TypeScript project that has no script for it. */
static char *imply_typecheck(UwTree *tree, const UwWorkspace *workspace, const UwDocument *manifest)
{
    g_autofree char *path = uw_path_join(workspace->path, "tsconfig.json");
    g_autoptr(GBytes) bytes = uw_tree_read(tree, path, UW_MANIFEST_LIMIT, NULL);
    if (bytes == NULL || matches("\\btsc\\b", uw_node_text(find_script(manifest, UW_CHECK_BUILD))))
        return NULL;
    if (!declares_typescript(tree, workspace->path) && !declares_typescript(tree, workspace->root))
        return NULL;
    g_autofree char *settings = uw_text_dup(bytes);
    /* Plug'n'Play has no folder of programs. */
    const char *launcher = !g_str_equal(workspace->manager, "yarn-berry") ? ""
                           : declares_typescript(tree, workspace->path)   ? "yarn "
                                                                          : "yarn run -T ";
    const bool builds = matches("(?m)^[^/\\n]*\"references\"\\s*:", settings);
    return g_strconcat(launcher, builds ? "tsc -b" : "tsc --noEmit -p .", NULL);
}

static bool has_tests_for_bun(UwTree *tree, const UwWorkspace *workspace)
{
    g_autoptr(GRegex) regex = g_regex_new("[._](test|spec)\\.[cm]?[jt]sx?$", G_REGEX_RAW, 0, NULL);
    UW_EACH (const char, path, uw_tree_paths(tree))
        if (uw_path_below(workspace->path, path) != NULL && g_regex_match(regex, path, 0, NULL))
            return true;
    return false;
}

/* A `test` script that only has a runner watch, without that option. The caller owns it. */
static char *unwatched_test(const UwWorkspace *workspace, const UwDocument *manifest)
{
    const char *script = uw_node_text(uw_node_at(manifest->root, "scripts", "test"));
    if (!matches("^(jest|vitest|mocha|ava) ", script) ||
        g_str_equal(workspace->manager, "yarn-berry"))
        return NULL;
    g_auto(GStrv) parts = g_regex_split_simple(" --watch(?:All)?(?=\\s|$)", script, G_REGEX_RAW, 0);
    return g_strjoinv("", parts);
}

static char *find(UwTree *tree, const UwWorkspace *workspace, UwCheckKind kind)
{
    g_autoptr(UwDocument) manifest = read_manifest(tree, workspace->manifest);
    const UwNode *script = find_script(manifest, kind);
    if (script != NULL)
        return g_strdup_printf("%.*s run %s", (int)strcspn(workspace->manager, "-"),
                               workspace->manager, script->key);
    if (kind == UW_CHECK_TEST && g_str_equal(workspace->manager, "bun") &&
        has_tests_for_bun(tree, workspace))
        return g_strdup("bun test");
    if (kind == UW_CHECK_TEST)
        return unwatched_test(workspace, manifest);
    return kind == UW_CHECK_TYPECHECK ? imply_typecheck(tree, workspace, manifest) : NULL;
}

/* Adds to `reached` the name of each script that `command` may start, with its hooks. */
static void add_started(const UwNode *scripts, const char *command, GPtrArray *reached)
{
    if (!matches(RUNS_SCRIPTS, command))
        return;
    g_auto(GStrv) words = g_regex_split_simple("[\\s;&|()'\"]+(npm:)?", command, G_REGEX_RAW, 0);
    for (char **word = words; *word != NULL; word++) {
        g_autoptr(GPatternSpec) pattern = g_pattern_spec_new(*word);
        UW_NODE_EACH (script, scripts) {
            if (!g_pattern_spec_match_string(pattern, script->key))
                continue;
            for (const char *const *hook = UW_STRV("", "pre", "post"); *hook != NULL; hook++) {
                g_autofree char *name = g_strconcat(*hook, script->key, NULL);
                uw_strings_add_once(reached, name);
            }
        }
    }
}

/* As text, since a check may look at the file's layout too. */
static void restore_scripts(UwTree *before, const UwNode *scripts, UwTree *after,
                            const UwNode *root, const char *path)
{
    g_autoptr(GBytes) old = uw_tree_read(before, path, UW_MANIFEST_LIMIT, NULL);
    g_autoptr(GBytes) new = uw_tree_read(after, path, UW_MANIFEST_LIMIT, NULL);
    g_autofree char *text = uw_text_dup(old);
    text[scripts->span.end] = '\0';
    g_autofree char *member =
        g_strconcat("\"scripts\": ", text + scripts->span.start, root->count > 0 ? "," : "", NULL);
    const UwNode *place = uw_node_get(root, "scripts");
    g_autoptr(UwPatch) patch = uw_patch_new(new);
    if (uw_node_is(place, UW_NODE_MAP))
        uw_patch_replace(patch, place->span, text + scripts->span.start);
    else
        uw_patch_replace(patch, (UwSpan){root->span.start + 1, root->span.start + 1}, member);
    g_autoptr(GBytes) restored = uw_patch_apply(patch, NULL);
    uw_tree_put(after, path, restored);
}

static void pin(UwTree *before, UwTree *after, const UwWorkspace *workspace, const char *command,
                GPtrArray *redefined)
{
    g_autoptr(UwDocument) old = read_manifest(before, workspace->manifest);
    g_autoptr(UwDocument) new = read_manifest(after, workspace->manifest);
    const UwNode *scripts = uw_node_get(old->root, "scripts");
    if (!uw_node_is(scripts, UW_NODE_MAP) || !uw_node_is(new->root, UW_NODE_MAP))
        return;
    g_autoptr(GPtrArray) reached = uw_strings_new();
    add_started(scripts, command, reached);
    bool differs = false;
    UW_EACH (const char, name, reached) {
        const char *was = uw_node_get_text(scripts, name);
        add_started(scripts, was, reached);
        if (g_strcmp0(was, uw_node_text(uw_node_at(new->root, "scripts", name))) == 0)
            continue;
        g_autofree char *label = g_strdup_printf("`%s` in %s", name, workspace->manifest);
        uw_strings_add_once(redefined, label);
        differs = true;
    }
    if (differs)
        restore_scripts(before, scripts, after, new->root, workspace->manifest);
}

static char *allowed_tool(UwTree *tree, const UwWorkspace *workspace, const char *tool)
{
    g_autoptr(UwDocument) manifest = read_manifest(tree, workspace->manifest);
    const char *range = uw_node_text(uw_node_at(manifest->root, "engines", tool));
    g_autofree char *pinned = uw_npm_pinned_version(tree, workspace->path, tool);
    /* Corepack holds a project to its `packageManager`, but not where that is npm. */
    if (range == NULL && pinned != NULL && !g_str_equal(tool, "npm"))
        return g_strdup_printf("%.*s.x", (int)strcspn(pinned, "."), pinned);
    return g_strdup(range);
}

static UwTree *helpers(const UwWatch *watch)
{
    UwTree *tree = uw_tree_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(helper_files); i++) {
        g_autofree char *path = g_strconcat("ecosystems/npm/data/", helper_files[i], NULL);
        g_autoptr(GBytes) text = uw_text_bytes(uw_embedded(path));
        uw_tree_put(tree, helper_files[i], text);
    }
    g_autoptr(json_t) wants =
        json_pack("{ss ss so so}", "tree", UW_SANDBOX_TREE, "reports", UW_SANDBOX_REPORTS,
                  "packages", uw_json_strings(watch->packages), "files", uw_npm_probes(watch));
    g_autoptr(GBytes) text = uw_json_dump(wants, false);
    uw_tree_put(tree, "wants.json", text);
    return tree;
}

const UwCheckOps uw_npm_checks = {
    .find = find,
    .pin = pin,
    .allowed_tool = allowed_tool,
    .prelude = "helpers=" UW_SANDBOX_HELPERS " reports=" UW_SANDBOX_REPORTS
               "; . $helpers/checks-prepare.sh",
    .helpers = helpers,
    .read = uw_npm_read_reports,
    .error_line =
        "^[ \\t]*(Uncaught )?\\w*Error( \\[\\w+\\])?: |\\berror TS\\d+|"
        "^[ \\t]*\\d+:\\d+ +error |^(ba)?sh: |^error:? |\\bERR_PNPM_|\\bYN00(01|09|18|28|35): |"
        "^npm (error|ERR!) (?!(code|errno|syscall|path|command) )\\S",
    .refused_loopback = "ECONNREFUSED (127\\.|::1|0\\.0\\.0\\.0|localhost)",
    .unreachable_host = "\\b(ENOTFOUND|EAI_AGAIN|ENETUNREACH|EHOSTUNREACH)\\b",
    .role = uw_npm_role,
    .tokens = uw_npm_tokens,
    .is_type_checked = uw_npm_is_type_checked,
};
