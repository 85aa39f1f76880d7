/* The managers' settings for indexes and release ages, wherever they are written. Each function
 * adds to the settings of the file's project, and a gap for what it cannot use. */
#pragma once

#include "ecosystems/pypi/project.h"

/* A NULL `url` is the default index. A repository's variables are never expanded. */
void uw_pypi_add_index(UwPypiFile *file, size_t offset, const char *name, const char *url,
                       UwPypiIndexRole role);
/* The same, from a table with `name` and `url`. */
void uw_pypi_add_index_table(UwPypiFile *file, const UwNode *table, UwPypiIndexRole role);
/* The same for each word of `words`, which may be NULL: a URL, or uv's NAME=URL. */
void uw_pypi_add_indexes(UwPypiFile *file, const char *words, UwPypiIndexRole role);
/* Notes that a plain page or folder of files is not looked at. */
void uw_pypi_note_links(UwPypiFile *file);

/* `text` may be NULL. It is a date, a number of days, or a duration: "1 week", "36h", "P7D". */
void uw_pypi_set_age(UwPypiFile *file, size_t offset, const char *text);
void uw_pypi_read_age(UwPypiFile *file, const UwNode *value);
/* uv's `index-strategy`, which may be NULL. */
void uw_pypi_set_strategy(UwPypiProject *project, const char *name);

/* A uv.toml, or [tool.uv]. */
void uw_pypi_read_uv_settings(UwPypiFile *file, const UwNode *table);
/* A poetry.toml, or Poetry's config.toml. */
void uw_pypi_read_poetry_settings(UwPypiFile *file, const UwNode *root);
/* A pdm.toml, or PDM's config.toml. */
void uw_pypi_read_pdm_settings(UwPypiFile *file, const UwNode *root);
void uw_pypi_read_pdm_source(UwPypiFile *file, const char *name, const UwNode *table);
/* The settings file that the project's manager keeps beside the manifest, if there is one. */
void uw_pypi_read_settings_file(UwPypiProject *project);
