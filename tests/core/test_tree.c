#include "core/base/text.h"
#include "core/tree.h"
#include "tests/support/test.h"

#include <string.h>

#define COMMIT " && git add -A && git -c user.name=T -c user.email=t@mail.example commit -qm c"

static void run(const char *folder, const char *script)
{
    g_autoptr(GError) error = NULL;
    int status = 0;
    g_spawn_sync(folder, (char **)UW_STRV("/bin/sh", "-ec", script), NULL, G_SPAWN_DEFAULT, NULL,
                 NULL, NULL, NULL, &status, &error);
    g_assert_no_error(error);
    g_assert_cmpint(status, ==, 0);
}

/* A repository with what `script` makes. The caller owns the path. */
static char *prepare(const char *script)
{
    char *folder = uw_test_folder();
    run(folder, "git init -qb main");
    run(folder, script);
    return folder;
}

static void assert_list(const GPtrArray *paths, const char *expected)
{
    g_autofree char *joined = uw_strings_join(paths, " ");
    g_assert_cmpstr(joined, ==, expected);
}

static void put(UwTree *tree, const char *path, const char *text)
{
    g_autoptr(GBytes) bytes = text != NULL ? uw_text_bytes(text) : NULL;
    uw_tree_put(tree, path, bytes);
}

static const struct Listing {
    const char *name, *script, *start, *expected;
} listings[] = {
    {"/tree/lists/without-git", "rm -r .git; mkdir b; touch b/c a; echo a >.gitignore", ".",
     ".gitignore a b/c"},
    {"/tree/lists/no-installed-copies",
     "mkdir -p a/node_modules v t; touch a/node_modules/x v/pyvenv.cfg t/CACHEDIR.TAG a/b", ".",
     "a/b"},
    {"/tree/lists/no-ignored", "mkdir out; touch out/a b.log c; printf 'out/\n*.log' >.gitignore",
     ".", ".gitignore c"},
    {"/tree/lists/tracked-though-ignored",
     "mkdir out; touch out/a" COMMIT "; touch out/b; echo out >.gitignore", ".",
     ".gitignore out/a"},
    {"/tree/lists/nested-ignore-file", "mkdir d; touch a d/a; echo a >d/.gitignore", ".",
     "a d/.gitignore"},
    {"/tree/lists/ignore-file-above", "mkdir d; touch d/a d/b; echo a >.gitignore", "d", "b"},
    {"/tree/lists/ignored-folder-by-name", "mkdir d; touch d/a; echo d >.gitignore", "d", "a"},
    {"/tree/lists/nested-repository-as-one-entry", "git init -qb main d; touch d/a", ".", "d"},
    {"/tree/lists/links-unfollowed", "mkdir d; touch d/a; ln -s d e; ln -s . f", ".", "d/a e f"},
    {"/tree/lists/no-pipes", "mkfifo a; touch b", ".", "b"},
};

static void check_listing(const void *data)
{
    const struct Listing *c = data;
    g_autofree char *folder = prepare(c->script);
    g_autofree char *start = g_build_filename(folder, c->start, NULL);
    g_autoptr(UwTree) tree = uw_tree_open_folder(start, NULL);
    assert_list(uw_tree_paths(tree), c->expected);
}

static const char sample[] =
    "printf secret >outside; mkdir -p top/d; cd top; printf text >d/a; touch empty;"
    "printf run >tool; chmod +x tool; printf 'too long to read' >long;"
    "ln -s d/a file; ln -s d folder; ln -s ../file d/back; ln -s loop loop; ln -s no dangling;"
    "ln -s ../outside escape; ln -s .. up; ln -s \"$PWD/d/a\" absolute; cd .." COMMIT;

static const struct {
    const char *path, *text;
    UwErrorCode code;
} reads[] = {
    {"d/a", "text"},
    {"empty", ""},
    {"file", "text"},
    {"folder/a", "text"},
    {"folder/back", "text"},
    {"long", NULL, UW_ERROR_LIMIT},
    {"absent", NULL, UW_ERROR_MISSING},
    {"d/a/below", NULL, UW_ERROR_MISSING},
    {"dangling", NULL, UW_ERROR_MISSING},
    {"loop", NULL, UW_ERROR_REFUSED},
    {"escape", NULL, UW_ERROR_REFUSED},
    {"up/outside", NULL, UW_ERROR_REFUSED},
    {"absolute", NULL, UW_ERROR_REFUSED},
};

static void check_sample(UwTree *tree)
{
    for (size_t i = 0; i < G_N_ELEMENTS(reads); i++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(GBytes) bytes = uw_tree_read(tree, reads[i].path, 8, &error);
        g_autofree char *text = bytes != NULL ? uw_text_dup(bytes) : NULL;
        g_assert_cmpstr(text, ==, reads[i].text);
        if (text == NULL)
            g_assert_error(error, UW_ERROR, (int)reads[i].code);
    }
    g_assert_null(uw_tree_read(tree, "../outside", 8, NULL));
    g_assert_cmpint(uw_tree_mode(tree, "d/a"), ==, UW_MODE_FILE);
    g_assert_cmpint(uw_tree_mode(tree, "tool"), ==, UW_MODE_EXECUTABLE);
    g_assert_cmpint(uw_tree_mode(tree, "escape"), ==, UW_MODE_LINK);
    g_assert_false(uw_tree_has(tree, "d"));
}

static void test_every_kind_reads_alike(void)
{
    g_autofree char *repository = prepare(sample);
    g_autofree char *top = g_build_filename(repository, "top", NULL);
    g_autofree char *copy = uw_test_folder();
    g_autoptr(UwTree) commit = uw_tree_open_commit(top, "HEAD", NULL);
    g_assert_true(uw_tree_export(commit, copy, NULL));
    g_autofree char *expected = uw_tree_digest(commit);
    UwTree *trees[] = {uw_tree_new(commit), uw_tree_open_folder(top, NULL),
                       uw_tree_open_folder(copy, NULL)};
    for (size_t i = 0; i < G_N_ELEMENTS(trees); i++) {
        g_autoptr(UwTree) tree = trees[i];
        check_sample(tree);
        g_autofree char *digest = uw_tree_digest(tree);
        g_assert_cmpstr(digest, ==, expected);
        g_autoptr(GPtrArray) changes = uw_tree_changes(commit, tree);
        assert_list(changes, "");
    }
}

static void test_commit_is_not_the_folder(void)
{
    g_autofree char *folder =
        prepare("printf 1 >a" COMMIT "; printf 2 >a; touch b" COMMIT "; printf 3 >a; mkdir new");
    g_autoptr(UwTree) first = uw_tree_open_commit(folder, "HEAD~1", NULL);
    g_autoptr(UwTree) second = uw_tree_open_commit(folder, "main", NULL);
    g_autofree char *text = uw_test_read(second, "a");
    g_assert_cmpstr(text, ==, "2");
    g_assert_cmpuint(strlen(uw_tree_commit(second)), ==, 40);
    g_autoptr(GPtrArray) changes = uw_tree_changes(first, second);
    assert_list(changes, "a b");

    g_autofree char *uncommitted = g_build_filename(folder, "new", NULL);
    g_autofree char *plain = uw_test_folder();
    const char *wrong[][2] = {{folder, "nothing"}, {uncommitted, "HEAD"}, {plain, "HEAD"}};
    for (size_t i = 0; i < G_N_ELEMENTS(wrong); i++) {
        g_autoptr(GError) error = NULL;
        g_assert_null(uw_tree_open_commit(wrong[i][0], wrong[i][1], &error));
        g_assert_error(error, UW_ERROR, UW_ERROR_USAGE);
        g_assert_nonnull(uw_error_hint(error));
    }
}

static void test_edits_leave_the_base(void)
{
    g_autofree char *folder = prepare("printf 1 | tee gone same tool hidden >/dev/null;"
                                      "chmod +x tool; echo hidden >.gitignore");
    g_autoptr(UwTree) base = uw_tree_open_folder(folder, NULL);
    g_autoptr(UwTree) edited = uw_tree_new(base);
    put(edited, "gone", NULL);
    put(edited, "same", "1");
    put(edited, "tool", "2");
    put(edited, "hidden", "2");
    put(edited, "d/new", "");
    assert_list(uw_tree_paths(edited), ".gitignore d/new hidden same tool");
    assert_list(uw_tree_paths(base), ".gitignore gone same tool");
    g_assert_cmpint(uw_tree_mode(edited, "tool"), ==, UW_MODE_EXECUTABLE);
    g_assert_null(uw_tree_read(edited, "gone", 8, NULL));
    g_autofree char *unlisted = uw_test_read(base, "hidden");
    g_assert_cmpstr(unlisted, ==, "1");
    g_autoptr(GPtrArray) changes = uw_tree_changes(base, edited);
    assert_list(changes, "d/new gone hidden tool");
    g_autoptr(GPtrArray) undone = uw_tree_changes(edited, base);
    assert_list(undone, "d/new gone hidden tool");
}

static void test_export_follows_no_link(void)
{
    g_autofree char *folder = prepare("mkdir top out elsewhere; ln -s ../elsewhere top/d");
    g_autofree char *top = g_build_filename(folder, "top", NULL);
    g_autofree char *out = g_build_filename(folder, "out", NULL);
    g_autoptr(UwTree) base = uw_tree_open_folder(top, NULL);
    for (const char *const *path = UW_STRV("d/a", "../elsewhere/a"); *path != NULL; path++) {
        g_autoptr(UwTree) tree = uw_tree_new(base);
        put(tree, *path, "text");
        g_assert_false(uw_tree_export(tree, out, NULL));
        run(folder, "test ! -e elsewhere/a; rm -f out/d");
    }
}

/* Against a table of what each layer should hold. */
static void test_random_layers(void)
{
    static const char *const paths[] = {"a", "b/c", "b/d", "e"};
    static const char *const texts[] = {NULL, "", "x"};
    g_autoptr(GRand) random = uw_test_random();
    g_autoptr(UwTree) tree = uw_tree_new(NULL);
    const char *held[G_N_ELEMENTS(paths)] = {0};
    for (int round = 0; round < 100; round++) {
        g_autoptr(UwTree) before = tree;
        g_autoptr(GPtrArray) changed = g_ptr_array_new();
        tree = uw_tree_new(before);
        for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
            const char *old = held[i];
            if (g_rand_boolean(random))
                put(tree, paths[i], held[i] = texts[g_rand_int_range(random, 0, 3)]);
            if (held[i] != old)
                g_ptr_array_add(changed, (void *)paths[i]);
            g_assert_cmpint(uw_strings_has(uw_tree_paths(tree), paths[i]), ==, held[i] != NULL);
        }
        g_autofree char *expected = uw_strings_join(changed, " ");
        g_autoptr(GPtrArray) changes = uw_tree_changes(before, tree);
        assert_list(changes, expected);
        g_autofree char *old_digest = uw_tree_digest(before);
        g_autofree char *new_digest = uw_tree_digest(tree);
        g_assert_cmpint(strcmp(old_digest, new_digest) != 0, ==, changed->len > 0);
    }
}

int main(int argc, char **argv)
{
    uw_test_init(&argc, &argv);
    UW_TEST_ADD(listings, check_listing);
    g_test_add_func("/tree/every-kind-reads-alike", test_every_kind_reads_alike);
    g_test_add_func("/tree/commit-is-not-the-folder", test_commit_is_not_the_folder);
    g_test_add_func("/tree/edits-leave-the-base", test_edits_leave_the_base);
    g_test_add_func("/tree/export-follows-no-link", test_export_follows_no_link);
    g_test_add_func("/tree/random-layers", test_random_layers);
    return g_test_run();
}
