#include "core/base/archive.h"
#include "core/base/text.h"
#include "tests/support/test.h"

#include <archive.h>
#include <archive_entry.h>
#include <string.h>

/* Each file holds its own path. A path that ends in `@` is a link. */
static GBytes *pack(const char *const *paths)
{
    char buffer[16 * UW_KIB];
    size_t size = 0;
    struct archive *writer = archive_write_new();
    archive_write_add_filter_gzip(writer);
    archive_write_set_format_pax_restricted(writer);
    archive_write_set_bytes_in_last_block(writer, 1);
    archive_write_open_memory(writer, buffer, sizeof buffer, &size);
    for (; *paths != NULL; paths++) {
        struct archive_entry *entry = archive_entry_new();
        bool is_link = g_str_has_suffix(*paths, "@");
        archive_entry_set_pathname(entry, *paths);
        archive_entry_set_filetype(entry, is_link ? AE_IFLNK : AE_IFREG);
        archive_entry_set_symlink(entry, is_link ? "elsewhere" : NULL);
        archive_entry_set_size(entry, is_link ? 0 : strlen(*paths));
        archive_write_header(writer, entry);
        archive_write_data(writer, *paths, strlen(*paths));
        archive_entry_free(entry);
    }
    archive_write_free(writer);
    return g_bytes_new(buffer, size);
}

static bool is_script(const char *path)
{
    return g_str_has_suffix(path, ".js");
}

static void test_files(void)
{
    g_autoptr(GBytes) archive = pack(UW_STRV("one/a.js", "./two/a.js", "one/b/c.png", "one/link@",
                                             "top.js", "one/../../out.js", "/one/rooted.js"));
    g_autoptr(GHashTable) files = uw_archive_read(archive, 1, is_script, NULL);
    g_assert_cmpuint(g_hash_table_size(files), ==, 2);
    g_autofree char *later = uw_text_dup(g_hash_table_lookup(files, "a.js"));
    g_assert_cmpstr(later, ==, "./two/a.js");
    g_assert_cmpuint(g_bytes_get_size(g_hash_table_lookup(files, "b/c.png")), ==, 0);
}

static void test_cut_short(void)
{
    g_autoptr(GBytes) archive = pack(UW_STRV("one/a.js", "one/b.js"));
    g_autoptr(GBytes) half = g_bytes_new_from_bytes(archive, 0, g_bytes_get_size(archive) / 2);
    g_autoptr(GError) error = NULL;
    g_assert_null(uw_archive_read(half, 1, is_script, &error));
    g_assert_error(error, UW_ERROR, UW_ERROR_MALFORMED);
}

int main(int argc, char **argv)
{
    uw_test_init(&argc, &argv);
    g_test_add_func("/archive/files", test_files);
    g_test_add_func("/archive/cut-short", test_cut_short);
    return g_test_run();
}
