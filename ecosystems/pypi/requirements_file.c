/* One requirements file as pip reads it, with the notes that pip-compile and uv leave in it. */
#include "ecosystems/pypi/formats.h"
#include "ecosystems/pypi/requirement.h"
#include "ecosystems/pypi/settings.h"

#include <string.h>

#define BLANKS " \t\r\f"
#define MARK_BYTES 2 /* of UTF-16 */

typedef struct {
    UwPypiFile *file;
    const char *text; /* as UTF-8; the offsets here are within it */
    bool compiled, hashed, in_via;
    UwPypiEntry *last;
    GHashTable *vias; /* UwPypiEntry to a list of what its comments say that it is there for */
} List;

typedef void (*OptionFunc)(List *list, const char *value, size_t offset);

static void add_path(List *list, GPtrArray *paths, const char *value, size_t offset)
{
    g_autofree char *folder = g_path_get_dirname(list->file->path);
    g_autofree char *relative = g_strdelimit(g_strdup(value), "\\", '/');
    const char *path = uw_pypi_find_file(list->file->project->reader, folder, relative);
    if (path != NULL)
        g_ptr_array_add(paths, g_strdup(path));
    else
        uw_pypi_file_gap(list->file, offset,
                         "the file that it includes is not in the repository; commit it");
}

static void on_include(List *list, const char *value, size_t offset)
{
    add_path(list, list->file->project->includes, value, offset);
}

static void on_constraint(List *list, const char *value, size_t offset)
{
    add_path(list, list->file->project->constraints, value, offset);
}

static void on_index(List *list, const char *value, size_t offset)
{
    uw_pypi_add_index(list->file, offset, NULL, value, UW_PYPI_INDEX_MAIN);
}

static void on_extra_index(List *list, const char *value, size_t offset)
{
    uw_pypi_add_index(list->file, offset, NULL, value, UW_PYPI_INDEX_EXTRA);
}

static void on_no_index(List *list, G_GNUC_UNUSED const char *value, G_GNUC_UNUSED size_t offset)
{
    list->file->project->settings.no_index = true;
}

static void on_age(List *list, const char *value, size_t offset)
{
    uw_pypi_set_age(list->file, offset, value);
}

static void on_links(List *list, G_GNUC_UNUSED const char *value, G_GNUC_UNUSED size_t offset)
{
    uw_pypi_note_links(list->file);
}

static void on_editable(List *list, const char *value, size_t offset)
{
    /* A bare word is a folder here, not a package. */
    g_autofree char *folder = uw_pypi_is_name(value) ? g_strconcat("./", value, NULL) : NULL;
    list->last = uw_pypi_file_require(list->file, folder != NULL ? folder : value,
                                      (UwSpan){offset, offset}, "dependencies", UW_PYPI_REQUIRED);
}

static const struct {
    const char *name, *letter;
    OptionFunc read;
} options[] = {
    {"--requirement", "-r", on_include}, {"--constraint", "-c", on_constraint},
    {"--index-url", "-i", on_index},     {"--pypi-url", NULL, on_index},
    {"--find-links", "-f", on_links},    {"--extra-index-url", NULL, on_extra_index},
    {"--editable", "-e", on_editable},   {"--uploaded-prior-to", NULL, on_age},
    {"--no-index", NULL, on_no_index},
};

/* Takes a word, which may be in quotes, off the line. The caller owns it. */
static char *take_word(const char **at)
{
    const char *start = *at + strspn(*at, BLANKS);
    bool quoted = *start == '"' || *start == '\'';
    const char *end = quoted ? strchrnul(start + 1, *start) : start + strcspn(start, BLANKS);
    *at = end + (*end != '\0');
    return g_strndup(start + quoted, (size_t)(end - start) - quoted);
}

/* Whether the line goes on with an option, or with the start of its name as pip allows. If so,
 * moves `at` to its value. */
static bool take_option(const char **at, size_t row)
{
    size_t length = strcspn(*at, BLANKS "=");
    if (options[row].letter != NULL && g_str_has_prefix(*at, options[row].letter))
        *at += strlen(options[row].letter);
    else if (length >= strlen("--index") && strncmp(*at, options[row].name, length) == 0)
        *at += length + ((*at)[length] == '=');
    else
        return false;
    return true;
}

/* These change nothing about names, versions or indexes. */
static bool is_other_option(const char *word)
{
    const char *const *starts =
        UW_STRV("--no-", "--only-", "--pre", "--require-hashes", "--trusted-host", "--use-",
                "--all", "--hash", "--process-", "--always-unzip", "-Z");
    while (*starts != NULL && !g_str_has_prefix(word, *starts))
        starts++;
    return *starts != NULL;
}

static void read_options(List *list, const char *at, size_t offset)
{
    while (*(at += strspn(at, BLANKS)) != '\0') {
        size_t row = 0;
        while (row < G_N_ELEMENTS(options) && !take_option(&at, row))
            row++;
        bool known = row < G_N_ELEMENTS(options);
        g_autofree char *value = known && options[row].read == on_no_index ? NULL : take_word(&at);
        if (!known && *value == '-' && !is_other_option(value))
            uw_pypi_file_gap(list->file, offset, "not an option of a requirements file");
        if (!known)
            continue;
        /* An editable may have spaces in it, as in `name @ URL`, and takes the rest. */
        if (options[row].read == on_editable) {
            g_autofree char *whole = g_strchomp(g_strconcat(value, " ", at, NULL));
            on_editable(list, whole, offset);
            return;
        }
        options[row].read(list, value, offset);
    }
}

/* Reads `# via a, b`, or `# via` and then a line for each. */
static void read_via(List *list, const char *comment)
{
    bool starts = g_str_has_prefix(comment, "via") && strchr(BLANKS, comment[strlen("via")]);
    list->in_via = list->last != NULL && (starts || list->in_via);
    if (!list->in_via)
        return;
    g_auto(GStrv) parts = g_strsplit(comment + (starts ? strlen("via") : 0), ",", -1);
    for (char **part = parts; *part != NULL; part++) {
        const char *via = g_strstrip(*part);
        if (*via == '\0' || g_str_has_prefix(via, "-c ") || g_str_has_prefix(via, "--override"))
            continue;
        if (g_str_has_suffix(via, "(pyproject.toml)") || g_str_has_suffix(via, "(setup.py)") ||
            g_str_has_suffix(via, "(setup.cfg)"))
            list->file->project->compiled_from_project = true;
        if (!g_hash_table_contains(list->vias, list->last))
            g_hash_table_insert(list->vias, list->last, uw_strings_new());
        g_ptr_array_add(g_hash_table_lookup(list->vias, list->last), uw_pypi_canonical_name(via));
    }
}

const char *uw_pypi_compiler_named(const char *text)
{
    if (strstr(text, "autogenerated by pip-compile") != NULL)
        return "pip-compile";
    return strstr(text, "autogenerated by uv") != NULL ? "uv" : NULL;
}

/* The header of a compiled file repeats the command that made it. */
static void read_command(UwPypiProject *project, const char *command)
{
    if (g_str_has_prefix(command, "uv export") || strstr(command, " pyproject.toml") != NULL)
        project->compiled_from_project = true;
    const char *option = strstr(command, "--python-version");
    if (option == NULL)
        return;
    option += strlen("--python-version");
    option += *option == '=';
    g_autofree char *python = take_word(&option);
    uw_pypi_project_set_floor(project, python);
}

static void read_comment(List *list, const char *comment)
{
    comment += strspn(comment, BLANKS);
    UwPypiProject *project = list->file->project;
    if (project->entries->len == 0 && uw_pypi_compiler_named(comment) != NULL) {
        list->compiled = true;
        project->manager = uw_pypi_compiler_named(comment);
        const char *python = strcasestr(comment, "with python ");
        uw_pypi_project_set_floor(project, python != NULL ? python + strlen("with python ") : NULL);
    }
    if (project->entries->len == 0 && list->compiled)
        read_command(project, comment);
    read_via(list, comment);
}

/* Where a word that starts with `start` is, or NULL. */
static char *find_word(char *line, const char *start)
{
    for (char *at = line; *at != '\0'; at++)
        if (*at == *start && (at == line || g_ascii_isspace(at[-1])) &&
            strncmp(at, start, strlen(start)) == 0)
            return at;
    return NULL;
}

static void read_line(List *list, char *line)
{
    line += strspn(line, BLANKS);
    size_t offset = (size_t)(line - list->text);
    char *comment = find_word(line, "#");
    if (comment != line) {
        list->in_via = false;
        list->last = NULL;
    }
    if (comment != NULL)
        *comment++ = '\0';
    if (*line == '-') {
        read_options(list, line, offset);
    } else if (*line != '\0') {
        char *settings = find_word(line, "--");
        if (settings != NULL) {
            list->hashed = list->hashed || strstr(settings, "--hash") != NULL;
            *settings = '\0';
        }
        list->last = uw_pypi_file_require(list->file, line, (UwSpan){offset, offset + strlen(line)},
                                          "dependencies", UW_PYPI_REQUIRED);
    }
    if (comment != NULL)
        read_comment(list, g_strchomp(comment));
}

/* Ends the line at `line`, after blanking the breaks that a backslash continues. Returns the next.
 */
static char *cut_line(char *line)
{
    for (char *start = line;;) {
        char *end = start + strcspn(start, "\r\n");
        char *next = end + (end[0] == '\r' && end[1] == '\n') + (*end != '\0');
        if (end == start || end[-1] != '\\' || start[strspn(start, " \t")] == '#') {
            *end = '\0';
            return next;
        }
        memset(end - 1, ' ', (size_t)(next - end) + 1);
        start = next;
    }
}

/* In a compiled file, a package is transitive if only other pinned packages ask for it. */
static void mark_transitive(const List *list)
{
    UwPypiProject *project = list->file->project;
    UW_EACH (UwPypiEntry, entry, project->entries) {
        const GPtrArray *vias = g_hash_table_lookup(list->vias, entry);
        bool transitive = vias != NULL;
        UW_EACH (const char, via, vias) {
            const UwPypiEntry *parent = uw_each_at(g_hash_table_lookup(project->by_name, via), 0);
            transitive = transitive && parent != NULL && parent->origin == UW_ORIGIN_REGISTRY;
        }
        if (transitive)
            entry->role = UW_PYPI_LOCKED;
    }
}

GBytes *uw_pypi_from_utf16(GBytes *stored)
{
    size_t size = 0, length = 0;
    const char *data = g_bytes_get_data(stored, &size);
    if (size < MARK_BYTES || (memcmp(data, "\xff\xfe", 2) != 0 && memcmp(data, "\xfe\xff", 2) != 0))
        return NULL;
    char *text = g_convert(data, (gssize)size, "UTF-8", "UTF-16", NULL, &length, NULL);
    return text != NULL ? g_bytes_new_take(text, length) : NULL;
}

/* Turns the entries' spans, which ascend, from offsets in `text` into those of its UTF-16 form. */
static void widen_spans(const GPtrArray *entries, GBytes *text)
{
    const guchar *data = g_bytes_get_data(text, NULL);
    size_t at = 0, wide = MARK_BYTES;
    UW_EACH (UwPypiEntry, entry, entries) {
        for (; at < entry->span.start; at++)
            if ((data[at] & 0xc0) != 0x80)
                wide += data[at] >= 0xf0 ? 4 : 2;
        entry->span = (UwSpan){wide, wide + 2 * (entry->span.end - entry->span.start)};
    }
}

void uw_pypi_read_requirements(UwPypiProject *project)
{
    g_auto(UwPypiFile) file = {0};
    if (!uw_pypi_file_open(&file, project, project->manifest, UW_MANIFEST_LIMIT))
        return;
    GBytes *narrow = uw_pypi_from_utf16(file.text);
    if (narrow != NULL) {
        g_bytes_unref(file.text);
        file.text = narrow;
    }
    g_autofree char *text = uw_text_dup(file.text);
    if (strlen(text) != g_bytes_get_size(file.text)) {
        uw_gaps_add(project->reader->reading->gaps, file.path,
                    "it is neither UTF-8 nor UTF-16 with a byte-order mark; save it as UTF-8");
        return;
    }
    g_autoptr(GHashTable) vias =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    List list = {.file = &file, .text = text, .vias = vias};
    for (char *line = text + uw_text_mark_length(file.text), *next; *line != '\0'; line = next) {
        next = cut_line(line);
        read_line(&list, line);
    }
    mark_transitive(&list);
    if (narrow != NULL)
        widen_spans(project->entries, narrow);
    /* pip refuses a file with hashes unless it lists everything. */
    project->is_complete = file.faults == 0 && (list.compiled || list.hashed);
}
