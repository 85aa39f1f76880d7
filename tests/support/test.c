#include "tests/support/test.h"

#include "core/base/files.h"
#include "core/base/text.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static char *scratch;
static pid_t owner;

static void remove_scratch(void)
{
    if (getpid() == owner)
        uw_folder_remove(scratch, NULL);
    g_free(scratch);
}

void uw_test_init(int *argc, char ***argv)
{
    scratch = g_dir_make_tmp("upwright-test-XXXXXX", NULL);
    g_assert_nonnull(scratch);
    chmod(scratch, 0755);
    owner = getpid();
    atexit(remove_scratch);
    g_setenv("HOME", scratch, true);
    g_unsetenv("XDG_CONFIG_HOME");
    g_unsetenv("GITHUB_TOKEN");
    g_setenv("UPWRIGHT_HOME", scratch, true);
    g_setenv("UPWRIGHT_ALLOW_HOSTS", "127.0.0.1", true);
    g_setenv("UPWRIGHT_OSV_URL", "off", true);
    g_test_init(argc, argv, NULL);
}

UwTree *uw_test_tree_of(const char *const *paths_and_texts)
{
    UwTree *tree = uw_tree_new(NULL);
    for (const char *const *at = paths_and_texts; at[0] != NULL; at += 2) {
        g_autoptr(GBytes) text = uw_text_bytes(at[1]);
        uw_tree_put(tree, at[0], text);
    }
    return tree;
}

char *uw_test_read(UwTree *tree, const char *path)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) text = uw_tree_read(tree, path, UW_LOCKFILE_LIMIT, &error);
    g_assert_no_error(error);
    return uw_text_dup(text);
}

UwContext *uw_test_context(void)
{
    g_autoptr(GError) error = NULL;
    UwSettings *settings = uw_settings_load(&error);
    g_assert_no_error(error);
    return uw_context_new(settings);
}

char *uw_test_folder(void)
{
    char *folder = g_mkdtemp_full(g_build_filename(scratch, "XXXXXX", NULL), 0755);
    g_assert_nonnull(folder);
    return folder;
}

char *uw_test_data(const char *path)
{
    g_autofree char *whole = g_build_filename(UW_SOURCE_DIR, "..", "shared", path, NULL);
    if (g_file_test(whole, G_FILE_TEST_EXISTS))
        return g_steal_pointer(&whole);
    g_test_skip("skipped: the public test data is not beside the checkout");
    return NULL;
}

GRand *uw_test_random(void)
{
    return g_rand_new_with_seed(20240229);
}

GStrv uw_test_rows(const char *path)
{
    g_autofree char *file = uw_test_data(path);
    g_autofree char *text = NULL;
    if (file == NULL)
        return NULL;
    g_assert_true(g_file_get_contents(file, &text, NULL, NULL));
    g_assert_cmpstr(g_strchomp(text), !=, "");
    return g_strsplit(text, "\n", -1);
}
