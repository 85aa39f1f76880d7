#include "ecosystems/rubygems/lockfile.h"

#include "ecosystems/rubygems/version.h"

#include <string.h>

typedef struct Parser Parser;

typedef struct {
    const char *heading;
    /* False if the line, given without its indent, has no place here. NULL skips the section. */
    bool (*read)(Parser *parser, size_t indent, char *line);
    UwOrigin origin;
} Section;

struct Parser {
    UwGemLock *lock;
    const char *start; /* of the copy that the lines lie in */
    const Section *section;
    UwGemSource *source;
    UwLockedGem *gem;
    GHashTable *seen; /* "NAME VERSION" */
    bool has_dependencies;
};

/* Splits `NAME` or `NAME (DETAIL)`, with or without a final `!`, in place. */
static bool split_entry(Parser *parser, char *line, const char **name, char **detail)
{
    size_t length = strlen(line);
    if (line[length - 1] == '!')
        line[--length] = '\0';
    char *space = strchr(line, ' ');
    *detail = NULL;
    if (space != NULL) {
        if (space[1] != '(' || line[length - 1] != ')')
            return false;
        *space = line[length - 1] = '\0';
        *detail = space + 2;
    }
    *name = g_string_chunk_insert(parser->lock->strings, line);
    return *line != '\0';
}

static bool add_need(Parser *parser, GPtrArray *needs, char *line)
{
    UwGemNeed need = {0};
    char *range = NULL;
    if (!split_entry(parser, line, &need.name, &range) ||
        (range != NULL && !uw_gem_range_is_valid(range)))
        return false;
    need.range = range != NULL ? g_string_chunk_insert(parser->lock->strings, range) : NULL;
    g_ptr_array_add(needs, g_memdup2(&need, sizeof need));
    return true;
}

static bool add_gem(Parser *parser, char *line)
{
    UwGemLock *lock = parser->lock;
    const char *name = NULL;
    char *version = NULL;
    parser->gem = NULL;
    if (!split_entry(parser, line, &name, &version) || version == NULL)
        return false;
    version[strcspn(version, "-")] = '\0'; /* a platform follows */
    if (!uw_gem_versioning.is_valid(version))
        return false;
    if (!g_hash_table_add(parser->seen, g_strconcat(name, " ", version, NULL)))
        return true;
    UwLockedGem gem = {name, g_string_chunk_insert(lock->strings, version), parser->source};
    gem.span.start = (size_t)(version - parser->start);
    gem.span.end = gem.span.start + strlen(version);
    gem.needs = g_ptr_array_new_with_free_func(g_free);
    parser->gem = g_memdup2(&gem, sizeof gem);
    g_ptr_array_add(lock->gems, parser->gem);
    if (!g_hash_table_contains(lock->by_name, name))
        g_hash_table_insert(lock->by_name, (char *)name, parser->gem);
    return true;
}

static bool read_source(Parser *parser, size_t indent, char *line)
{
    if (indent == 2 && g_str_has_prefix(line, "remote: "))
        g_ptr_array_add(parser->source->remotes, g_strdup(g_strchug(line + strlen("remote: "))));
    if (indent == 4)
        return add_gem(parser, line);
    if (indent == 6 && parser->gem != NULL)
        return add_need(parser, parser->gem->needs, line);
    return indent == 6 || (indent == 2 && strchr(line, ':') != NULL);
}

static bool read_dependency(Parser *parser, size_t indent, char *line)
{
    return indent == 2 && add_need(parser, parser->lock->needs, line);
}

/* "ruby 3.1.2p20", which may go on to name an engine. */
static bool read_ruby(Parser *parser, size_t indent G_GNUC_UNUSED, char *line)
{
    if (!g_str_has_prefix(line, "ruby "))
        return true;
    char *version = line + strlen("ruby ");
    version[strspn(version, "0123456789.")] = '\0';
    if (uw_gem_versioning.is_valid(version))
        parser->lock->ruby = g_string_chunk_insert(parser->lock->strings, version);
    return true;
}

static bool read_bundler(Parser *parser, size_t indent G_GNUC_UNUSED, char *line)
{
    if (uw_gem_versioning.is_valid(line))
        parser->lock->bundler = g_string_chunk_insert(parser->lock->strings, line);
    return true;
}

static const Section sections[] = {
    {"GEM", read_source, UW_ORIGIN_REGISTRY}, {"GIT", read_source, UW_ORIGIN_GIT},
    {"PATH", read_source, UW_ORIGIN_PATH},    {"PLUGIN SOURCE", read_source, UW_ORIGIN_URL},
    {"DEPENDENCIES", read_dependency},        {"RUBY VERSION", read_ruby},
    {"BUNDLED WITH", read_bundler},
};

/* Bundler passes over the sections that it does not know, and so do we. */
static bool start_section(Parser *parser, const char *heading)
{
    static const Section other = {"other"};
    if (heading[strspn(heading, "ABCDEFGHIJKLMNOPQRSTUVWXYZ ")] != '\0')
        return false;
    parser->section = &other;
    parser->gem = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(sections); i++)
        if (strcmp(heading, sections[i].heading) == 0)
            parser->section = &sections[i];
    parser->has_dependencies |= parser->section->read == read_dependency;
    if (parser->section->read == read_source) {
        UwGemSource source = {parser->section->origin, uw_strings_new()};
        parser->source = g_memdup2(&source, sizeof source);
        g_ptr_array_add(parser->lock->sources, parser->source);
    }
    return true;
}

/* Returns what is wrong with the line, or NULL. */
static const char *read_line(Parser *parser, char *line)
{
    static const char *const unknown = "this is not a line that Bundler writes";
    if (*g_strchomp(line) == '\0' || *line == '#')
        return NULL;
    if (g_str_has_prefix(line, "<<<<<<<"))
        return "a merge conflict starts here";
    size_t indent = strspn(line, " ");
    if (indent == 0)
        return start_section(parser, line) ? NULL : unknown;
    const Section *section = parser->section;
    bool fits =
        section != NULL && (section->read == NULL || section->read(parser, indent, line + indent));
    return fits ? NULL : unknown;
}

static void free_source(void *data)
{
    UwGemSource *source = data;
    g_ptr_array_unref(source->remotes);
    g_free(source);
}

static void free_gem(void *data)
{
    UwLockedGem *gem = data;
    g_ptr_array_unref(gem->needs);
    g_free(gem);
}

UwGemLock *uw_gem_lock_read(GBytes *text)
{
    UwGemLock *lock = g_new(UwGemLock, 1);
    *lock = (UwGemLock){
        .sources = g_ptr_array_new_with_free_func(free_source),
        .gems = g_ptr_array_new_with_free_func(free_gem),
        .by_name = g_hash_table_new(g_str_hash, g_str_equal),
        .needs = g_ptr_array_new_with_free_func(g_free),
        .strings = g_string_chunk_new(4096),
    };
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autofree char *copy = uw_text_dup(text);
    Parser parser = {.lock = lock, .start = copy, .seen = seen};
    if (strlen(copy) < g_bytes_get_size(text))
        lock->problem = g_strdup("it is not UTF-8 text");
    char *rest = copy + uw_text_mark_length(text);
    for (unsigned number = 1; rest != NULL; number++) {
        const char *problem = read_line(&parser, strsep(&rest, "\n"));
        if (problem != NULL && lock->problem == NULL)
            lock->problem = g_strdup_printf("line %u: %s", number, problem);
    }
    if (!parser.has_dependencies && lock->problem == NULL)
        lock->problem = g_strdup("it ends before its DEPENDENCIES section");
    return lock;
}

UwGemLock *uw_gem_lock_open(UwTree *tree, const char *path)
{
    g_autoptr(GBytes) text =
        path != NULL ? uw_tree_read(tree, path, UW_LOCKFILE_LIMIT, NULL) : NULL;
    return text != NULL ? uw_gem_lock_read(text) : NULL;
}

void uw_gem_lock_free(UwGemLock *lock)
{
    g_ptr_array_unref(lock->sources);
    g_ptr_array_unref(lock->gems);
    g_hash_table_unref(lock->by_name);
    g_ptr_array_unref(lock->needs);
    g_string_chunk_free(lock->strings);
    g_free(lock->problem);
    g_free(lock);
}
