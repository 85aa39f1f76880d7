/* The files of the project's `data` folders, embedded by the build. */
#pragma once

typedef struct {
    const char *path, *text;
} UwEmbeddedFile;

extern const UwEmbeddedFile uw_embedded_files[];

/* The text of a file such as "ecosystems/npm/data/imports.scm", which must exist. */
const char *uw_embedded(const char *path);
