/* yarn.lock. Yarn 1's own syntax and the YAML of later versions have the same lines: descriptors at
 * the margin, and an entry's fields one step in. */
#include "ecosystems/npm/lock.h"
#include "ecosystems/npm/spec.h"

#include <string.h>

/* Points into the reader's copy of the text. */
typedef struct {
    const char *start; /* of the whole copy */
    char *descriptors;
    const char *version, *resolved, *resolution;
    UwSpan version_span;
    size_t indent; /* of its fields */
} Entry;

/* Cuts blanks and quotes off both ends. */
static char *trim(char *text)
{
    text += strspn(text, " \t\"");
    size_t length = strlen(text);
    while (length > 0 && strchr(" \t\r\"", text[length - 1]) != NULL)
        length--;
    text[length] = '\0';
    return text;
}

static const char *spec_of(const char *descriptor)
{
    const char *at = descriptor + uw_npm_name_length(descriptor);
    return at + (*at == '@');
}

static UwNpmLocked *add_as(UwNpmLock *lock, const char *descriptor, const Entry *entry)
{
    g_auto(UwNpmSpec) spec = uw_npm_spec_parse(spec_of(descriptor));
    g_autofree char *key = g_strndup(descriptor, uw_npm_name_length(descriptor));
    if (entry->resolved != NULL && uw_npm_spec_origin(entry->resolved) == UW_ORIGIN_GIT)
        spec.origin = UW_ORIGIN_GIT;
    /* A registry's own archive stays that package, however it was asked for. */
    g_autofree char *archived = uw_npm_archive_version(key, spec.range);
    if (archived != NULL)
        spec.origin = UW_ORIGIN_REGISTRY;
    return uw_npm_lock_add(lock, spec.name != NULL ? spec.name : key, entry->version, spec.origin,
                           entry->version_span);
}

/* Yarn 1 has no `resolution`. Where `resolutions` put something else in a range's place, both are
 * among the descriptors, and the other one tells what is installed. */
static const char *telling_descriptor(const GPtrArray *descriptors)
{
    UW_EACH (const char, descriptor, descriptors)
        if (strpbrk(spec_of(descriptor), ":/") != NULL)
            return descriptor;
    return descriptors->pdata[0];
}

/* Later versions append `::` and parameters to a descriptor. */
static char *without_parameters(char *descriptor)
{
    char *parameters = strstr(descriptor, "::");
    if (parameters != NULL)
        *parameters = '\0';
    return descriptor;
}

static void add_entry(UwNpmLock *lock, Entry *entry)
{
    if (entry->descriptors == NULL)
        return;
    if (strcmp(trim(entry->descriptors), "__metadata") == 0) {
        lock->manager = "yarn-berry";
        return;
    }
    g_autoptr(GPtrArray) descriptors = g_ptr_array_new();
    while (entry->descriptors != NULL)
        g_ptr_array_add(descriptors, without_parameters(trim(strsep(&entry->descriptors, ","))));
    const char *identity =
        entry->resolution != NULL ? entry->resolution : telling_descriptor(descriptors);
    UwNpmLocked *locked = add_as(lock, identity, entry);
    if (g_str_has_prefix(spec_of(identity), "workspace:"))
        uw_npm_lock_add_project(lock, spec_of(identity) + strlen("workspace:"));
    UW_EACH (const char, descriptor, descriptors)
        uw_npm_lock_set_slot(lock, descriptor, locked);
}

static void read_field(Entry *entry, char *field)
{
    field += *field == '"';
    size_t length = strcspn(field, "\": \t");
    char *value = trim(field + length + strspn(field + length, "\":"));
    field[length] = '\0';
    if (strcmp(field, "version") == 0) {
        size_t offset = (size_t)(value - entry->start);
        entry->version = value;
        entry->version_span = (UwSpan){offset, offset + strlen(value)};
    } else if (strcmp(field, "resolved") == 0) {
        entry->resolved = value;
    } else if (strcmp(field, "resolution") == 0) {
        entry->resolution = without_parameters(value);
    }
}

static bool read_line(UwNpmLock *lock, Entry *entry, char *line)
{
    size_t indent = strspn(g_strchomp(line), " \t");
    if (line[indent] == '\0' || line[indent] == '#')
        return true;
    /* YAML writes a very long key as `? KEY`, and starts its value with a colon. */
    if (*line == ':') {
        indent = 1 + strspn(line + 1, " ");
        if (line[indent] == '\0')
            return true;
    }
    if (indent > 0) {
        entry->indent = entry->indent > 0 ? entry->indent : indent;
        if (indent == entry->indent)
            read_field(entry, line + indent);
        return entry->descriptors != NULL;
    }
    bool explicit = g_str_has_prefix(line, "? ");
    if (!explicit && !g_str_has_suffix(line, ":"))
        return false;
    if (!explicit)
        line[strlen(line) - 1] = '\0';
    add_entry(lock, entry);
    *entry = (Entry){entry->start, line + explicit};
    return true;
}

bool uw_npm_lock_read_yarn(UwNpmLock *lock, GBytes *text, GError **error)
{
    g_autofree char *copy = uw_text_dup(text);
    if (strlen(copy) != g_bytes_get_size(text))
        return uw_fail(error, UW_ERROR_MALFORMED, "save it as UTF-8", "it looks like UTF-16");
    lock->layout = UW_NPM_LOCK_BY_RANGE;
    char *rest = copy + uw_text_mark_length(text);
    const char *ending = strchr(rest, '\n') != NULL ? "\n" : "\r";
    Entry entry = {copy};
    for (size_t number = 1; rest != NULL; number++) {
        char *line = strsep(&rest, ending);
        bool conflict = g_str_has_prefix(line, "<<<<<<<");
        if (conflict || !read_line(lock, &entry, line))
            return uw_fail(error, UW_ERROR_MALFORMED, NULL, "line %zu: %s", number,
                           conflict ? "a merge conflict" : "not a line of a Yarn lockfile");
    }
    add_entry(lock, &entry);
    return true;
}
