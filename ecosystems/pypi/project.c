#include "ecosystems/pypi/project.h"

#include "core/base/files.h"
#include "core/base/path.h"
#include "ecosystems/pypi/floor.h"
#include "ecosystems/pypi/range.h"
#include "ecosystems/pypi/requirement.h"

#include <string.h>

/* Each entry is compared with its namesakes, so their number is bounded. Locked versions beyond it
 * are still listed, as transitive. */
#define NAMESAKE_LIMIT 64
#define GAPS_PER_FILE 10

const char *uw_pypi_keep(UwPypiReader *reader, const char *text)
{
    return text != NULL ? g_string_chunk_insert(reader->strings, text) : NULL;
}

const char *uw_pypi_keep_name(UwPypiReader *reader, const char *name)
{
    g_autofree char *canonical = uw_pypi_is_name(name) ? uw_pypi_canonical_name(name) : NULL;
    return uw_pypi_keep(reader, canonical != NULL ? canonical : name);
}

const char *uw_pypi_find_file(UwPypiReader *reader, const char *folder, const char *name)
{
    g_autofree char *path = uw_path_join(folder, name);
    return path && uw_tree_has(reader->reading->tree, path) ? uw_pypi_keep(reader, path) : NULL;
}

UwPypiProject *uw_pypi_project_new(UwPypiReader *reader, const char *manifest)
{
    g_autofree char *folder = g_path_get_dirname(manifest);
    UwPypiProject *project = g_new(UwPypiProject, 1);
    *project = (UwPypiProject){
        .reader = reader,
        .manifest = uw_pypi_keep(reader, manifest),
        .root = uw_pypi_keep(reader, folder),
        .manager = "pip",
        .entries = g_ptr_array_new_with_free_func(g_free),
        .by_name =
            g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref),
        .redirects = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free),
        .settings.indexes = g_ptr_array_new_with_free_func(g_free),
        .claims = g_ptr_array_new_with_free_func(g_free),
        .locks = g_ptr_array_new(),
        .parts = g_ptr_array_new(),
        .bounds = g_ptr_array_new(),
        .members = uw_strings_new(),
        .non_members = uw_strings_new(),
        .includes = uw_strings_new(),
        .constraints = uw_strings_new(),
    };
    g_ptr_array_add(reader->projects, project);
    return project;
}

void uw_pypi_project_free(UwPypiProject *project)
{
    g_ptr_array_unref(project->entries);
    g_hash_table_unref(project->by_name);
    g_hash_table_unref(project->redirects);
    g_ptr_array_unref(project->settings.indexes);
    g_ptr_array_unref(project->claims);
    g_ptr_array_unref(project->locks);
    g_ptr_array_unref(project->parts);
    g_ptr_array_unref(project->bounds);
    g_ptr_array_unref(project->members);
    g_ptr_array_unref(project->non_members);
    g_ptr_array_unref(project->includes);
    g_ptr_array_unref(project->constraints);
    g_free(project);
}

UwPypiEntry *uw_pypi_project_add(UwPypiProject *project, UwPypiEntry entry)
{
    UwPypiReader *reader = project->reader;
    g_autofree char *pinned = entry.range != NULL ? uw_pypi_pinned(entry.range) : NULL;
    entry.name = uw_pypi_keep_name(reader, entry.name);
    entry.version = uw_pypi_keep(reader, entry.version != NULL ? entry.version : pinned);
    entry.range = uw_pypi_keep(reader, entry.range);
    entry.index = uw_pypi_keep(reader, entry.index);
    entry.pythons = uw_pypi_keep(reader, entry.pythons);
    UwPypiEntry *added = g_memdup2(&entry, sizeof entry);
    g_ptr_array_add(project->entries, added);
    GPtrArray *namesakes = g_hash_table_lookup(project->by_name, entry.name);
    if (namesakes == NULL) {
        namesakes = g_ptr_array_sized_new(1);
        g_hash_table_insert(project->by_name, (void *)entry.name, namesakes);
    }
    if (namesakes->len < NAMESAKE_LIMIT)
        g_ptr_array_add(namesakes, added);
    return added;
}

void uw_pypi_project_redirect(UwPypiProject *project, const char *name, UwOrigin origin,
                              const char *index)
{
    UwPypiEntry entry = {.origin = origin, .index = uw_pypi_keep(project->reader, index)};
    g_hash_table_insert(project->redirects, (void *)uw_pypi_keep_name(project->reader, name),
                        g_memdup2(&entry, sizeof entry));
}

void uw_pypi_project_set_floor(UwPypiProject *project, const char *range)
{
    g_autofree char *floor = uw_pypi_floor_of(range);
    if (project->floor == NULL)
        project->floor = uw_pypi_keep(project->reader, floor);
}

bool uw_pypi_file_open(UwPypiFile *file, UwPypiProject *project, const char *path, size_t limit)
{
    const UwReading *reading = project->reader->reading;
    g_autoptr(GError) error = NULL;
    *file = (UwPypiFile){.project = project, .path = uw_pypi_keep(project->reader, path)};
    file->text = project->is_user ? uw_file_read(path, limit, &error)
                                  : uw_tree_read(reading->tree, path, limit, &error);
    if (file->text == NULL && !(project->is_user && uw_error_is(error, UW_ERROR_MISSING)))
        uw_gaps_add_error(reading->gaps, path, error);
    return file->text != NULL;
}

UwDocument *uw_pypi_file_parse(UwPypiFile *file, UwPypiParser parser)
{
    g_autoptr(GError) error = NULL;
    UwDocument *document = parser(file->text, &error);
    if (document == NULL)
        uw_gaps_add_error(file->project->reader->reading->gaps, file->path, error);
    return document;
}

UwDocument *uw_pypi_file_load(UwPypiFile *file, UwPypiProject *project, const char *path,
                              UwPypiParser parser)
{
    bool opened = uw_pypi_file_open(file, project, path, UW_MANIFEST_LIMIT);
    return opened ? uw_pypi_file_parse(file, parser) : NULL;
}

void uw_pypi_file_clear(UwPypiFile *file)
{
    g_clear_pointer(&file->lines, uw_lines_free);
    g_clear_pointer(&file->text, g_bytes_unref);
}

void uw_pypi_file_gap(UwPypiFile *file, size_t offset, const char *reason)
{
    UwGaps *gaps = file->project->reader->reading->gaps;
    if (file->text == NULL) {
        uw_gaps_add(gaps, file->path, "%s", reason);
        return;
    }
    if (file->lines == NULL)
        file->lines = uw_lines_new(file->text);
    if (++file->faults <= GAPS_PER_FILE)
        uw_gaps_add(gaps, file->path, "line %u: %s", uw_lines_position(file->lines, offset).line,
                    reason);
    else if (file->faults == GAPS_PER_FILE + 1)
        uw_gaps_add(gaps, file->path, "more lines cannot be read; only %d are listed",
                    GAPS_PER_FILE);
}

/* Where `range`, a part of `text`, stands in the file. Escapes and quotes may have shifted it. */
static UwSpan locate(const UwPypiFile *file, const char *text, UwSpan span, UwSpan range)
{
    const char *data = g_bytes_get_data(file->text, NULL), *raw = data + span.start;
    size_t size = span.end - span.start, length = range.end - range.start;
    const char *found = NULL;
    if (range.end <= size && memcmp(raw, text, range.end) == 0)
        found = raw + range.start;
    else if (length > 0)
        found = memmem(raw, size, text + range.start, length);
    return found != NULL ? (UwSpan){(size_t)(found - data), (size_t)(found - data) + length}
                         : (UwSpan){span.start, span.start};
}

/* What to call a path or URL that names no package: its last part, which holds no password. */
static char *name_location(const char *text)
{
    g_autofree char *location = g_strstrip(g_strdup(text));
    location[strcspn(location, " \t;#?[")] = '\0';
    char *name = g_path_get_basename(location);
    name[strcspn(name, strchr(name, ':') != NULL ? "@:" : "@")] = '\0';
    if (g_str_has_suffix(name, ".git"))
        name[strlen(name) - strlen(".git")] = '\0';
    return name;
}

UwPypiEntry *uw_pypi_file_require(UwPypiFile *file, const char *text, UwSpan span,
                                  const char *section, UwPypiRole role)
{
    UwPypiRequirement parsed;
    if (!uw_pypi_requirement_parse(text, &parsed)) {
        uw_pypi_file_gap(file, span.start, "not a valid requirement, such as `name>=1.0`");
        return NULL;
    }
    g_autofree char *name = parsed.name.end > 0 ? g_strndup(text + parsed.name.start,
                                                            parsed.name.end - parsed.name.start)
                                                : name_location(text);
    g_autofree char *range =
        g_strndup(text + parsed.range.start, parsed.range.end - parsed.range.start);
    g_autofree char *pythons = uw_pypi_marker_pythons(strchr(text, ';'));
    return uw_pypi_project_add(file->project, (UwPypiEntry){
                                                  .name = name,
                                                  .range = *range != '\0' ? range : NULL,
                                                  .path = file->path,
                                                  .section = section,
                                                  .span = locate(file, text, span, parsed.range),
                                                  .pythons = pythons,
                                                  .origin = parsed.origin,
                                                  .role = role,
                                                  .conditional = parsed.conditional,
                                              });
}

void uw_pypi_file_require_lines(UwPypiFile *file, const char *text, size_t offset,
                                const char *section)
{
    for (const char *at = text; *(at += strspn(at, " \t\r\n")) != '\0'; at += strcspn(at, "\n")) {
        g_autofree char *line = g_strndup(at, strcspn(at, "\n"));
        char *comment = strstr(line, " #");
        if (comment != NULL)
            *comment = '\0';
        size_t start = offset + (size_t)(at - text);
        if (*line != '#')
            uw_pypi_file_require(file, line, (UwSpan){start, start + strlen(line)}, section,
                                 UW_PYPI_REQUIRED);
    }
}

void uw_pypi_file_refer(UwPypiFile *file, const char *relative, size_t offset)
{
    UwPypiReader *reader = file->project->reader;
    g_autofree char *folder = g_path_get_dirname(file->path);
    const char *path = relative != NULL ? uw_pypi_find_file(reader, folder, relative) : NULL;
    if (path != NULL)
        g_ptr_array_add(reader->list_paths, (void *)path);
    else
        uw_pypi_file_gap(file, offset, "the requirements file that it names is not there");
}

const char *uw_pypi_section(const char *kind, const char *name)
{
    g_autofree char *section = g_strdup_printf("%s:%.100s", kind, name != NULL ? name : "");
    return g_intern_string(section);
}
