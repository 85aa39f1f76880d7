#include "core/mender.h"

#include "core/base/path.h"
#include "core/sandbox/command.h"

#include <string.h>

#define TEXT_LIMIT (4 * UW_KIB)

static void clear_replacement(void *replacement)
{
    g_free(((UwReplacement *)replacement)->text);
}

GPtrArray *uw_suggestions_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)uw_suggestion_free);
}

UwSuggestion *uw_suggestion_new(const char *root, const char *file, const char *message)
{
    if (file == NULL || message == NULL)
        return NULL;
    const char *below = uw_path_below(UW_SANDBOX_TREE, file);
    char *path = below != NULL ? uw_path_join(".", below) : uw_path_join(root, file);
    if (path == NULL)
        return NULL;
    const UwSuggestion suggestion = {path, .message = uw_text_one_line(message, 400),
                                     .replacements =
                                         g_array_new(false, false, sizeof(UwReplacement))};
    g_array_set_clear_func(suggestion.replacements, clear_replacement);
    return g_memdup2(&suggestion, sizeof suggestion);
}

bool uw_suggestion_replace(UwSuggestion *suggestion, gint64 start, gint64 end, const char *text)
{
    if (text == NULL || strlen(text) > TEXT_LIMIT || start < 0 || end < start)
        return false;
    const UwReplacement replacement = {{start, end}, g_strdup(text)};
    g_array_append_val(suggestion->replacements, replacement);
    return true;
}

void uw_suggestion_free(UwSuggestion *suggestion)
{
    if (suggestion == NULL)
        return;
    g_free(suggestion->file);
    g_free(suggestion->name);
    g_free(suggestion->message);
    g_array_unref(suggestion->replacements);
    g_free(suggestion);
}
