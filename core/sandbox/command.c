#include "core/sandbox/command.h"

#include "core/base/text.h"

UwOutput *uw_output_new(const char *log)
{
    const UwOutput output = {
        .log = uw_text_bytes(log), .reports = uw_tree_new(NULL), .denied = uw_strings_new()};
    return g_memdup2(&output, sizeof output);
}

bool uw_output_passed(const UwOutput *output)
{
    return output->exit == 0 && !output->timed_out && output->limit == NULL;
}

void uw_output_free(UwOutput *output)
{
    g_free(output->limit);
    g_clear_pointer(&output->log, g_bytes_unref);
    g_clear_pointer(&output->reports, uw_tree_unref);
    g_clear_pointer(&output->denied, g_ptr_array_unref);
    g_free(output->unreachable);
    g_free(output);
}
