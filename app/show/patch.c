#include "app/show/patch.h"

#include "core/base/git.h"
#include "core/base/terminal.h"
#include "core/language.h"

#include <unistd.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_patch, git_patch_free)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(git_buf, git_buf_dispose)

static bool append_file(GString *out, UwTree *before, UwTree *after, const char *path,
                        GError **error)
{
    g_autoptr(GBytes) old = uw_tree_read(before, path, UW_SOURCE_LIMIT, error);
    g_autoptr(GBytes) new = old != NULL ? uw_tree_read(after, path, G_MAXSIZE / 2, error) : NULL;
    if (new == NULL)
        return false;
    uw_git_start();
    g_autoptr(git_patch) patch = NULL;
    g_auto(git_buf) text = {0};
    if (git_patch_from_buffers(&patch, g_bytes_get_data(old, NULL), g_bytes_get_size(old), path,
                               g_bytes_get_data(new, NULL), g_bytes_get_size(new), path,
                               NULL) < 0 ||
        git_patch_to_buf(&text, patch) < 0)
        return uw_git_fail(error, path);
    g_string_append_len(out, text.ptr, (gssize)text.size);
    return true;
}

GString *uw_show_patch_text(UwTree *before, UwTree *after, const GPtrArray *edits, GError **error)
{
    g_autoptr(GString) out = g_string_new(NULL);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    UW_EACH (const UwEdit, edit, edits)
        if (g_hash_table_add(seen, edit->file) &&
            !append_file(out, before, after, edit->file, error))
            return NULL;
    return g_steal_pointer(&out);
}

void uw_show_patch(const GString *patch, const GPtrArray *sites, const GPtrArray *edits)
{
    uw_progress_clear();
    /* A patch applies only if it is exact, and only a terminal can be steered. */
    if (isatty(STDOUT_FILENO))
        uw_print(stdout, UW_STYLE_PLAIN, "%s", patch->str);
    else
        (void)fwrite(patch->str, 1, patch->len, stdout);
    UW_EACH (const UwEdit, edit, edits)
        if (edit->decision != NULL)
            uw_print(stderr, UW_STYLE_YELLOW, "decision: %s:%u: %s\n", edit->file, edit->line,
                     edit->decision);
    unsigned edited = 0;
    UW_EACH (const UwSite, site, sites)
        edited += site->edited;
    uw_print(stderr, UW_STYLE_DIM, "Sites edited: %u of %u. Nothing was written or verified.\n",
             edited, sites->len);
}
