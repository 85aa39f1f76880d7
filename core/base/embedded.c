#include "core/base/embedded.h"

#include <glib.h>

const char *uw_embedded(const char *path)
{
    for (const UwEmbeddedFile *file = uw_embedded_files; file->path != NULL; file++)
        if (g_str_equal(file->path, path))
            return file->text;
    g_error("%s is not embedded", path);
}
