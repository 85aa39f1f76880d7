#include "core/sandbox/command.h"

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
