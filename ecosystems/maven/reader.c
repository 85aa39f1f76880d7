#include "ecosystems/maven/reader.h"

#include "ecosystems/maven/settings.h"
#include "ecosystems/maven/version.h"

#include <string.h>

#define NAME_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "._-"

typedef struct {
    void *thing;
    GDestroyNotify free;
} Owned;

static void clear_owned(void *data)
{
    const Owned *owned = data;
    owned->free(owned->thing);
}

UwMavenReader *uw_maven_reader_new(const UwReading *reading)
{
    UwMavenReader *reader = g_new(UwMavenReader, 1);
    *reader = (UwMavenReader){
        .reading = reading,
        .strings = g_string_chunk_new(16 * UW_KIB),
        .owned = g_array_new(false, false, sizeof(Owned)),
    };
    g_array_set_clear_func(reader->owned, clear_owned);
    reader->published = uw_maven_table(reader);
    reader->listed = uw_maven_table(reader);
    reader->settings = uw_maven_user_settings(reader);
    return reader;
}

void uw_maven_reader_free(UwMavenReader *reader)
{
    g_array_unref(reader->owned);
    g_string_chunk_free(reader->strings);
    g_free(reader);
}

void *uw_maven_own_any(UwMavenReader *reader, void *thing, GDestroyNotify free)
{
    if (thing != NULL)
        g_array_append_vals(reader->owned, &(Owned){thing, free}, 1);
    return thing;
}

GPtrArray *uw_maven_list(UwMavenReader *reader)
{
    return uw_maven_own(reader, g_ptr_array_new(), g_ptr_array_unref);
}

GHashTable *uw_maven_table(UwMavenReader *reader)
{
    return uw_maven_own(reader, g_hash_table_new(g_str_hash, g_str_equal), g_hash_table_unref);
}

const char *uw_maven_keep(UwMavenReader *reader, const char *text)
{
    return text != NULL ? g_string_chunk_insert_const(reader->strings, text) : NULL;
}

const char *uw_maven_take(UwMavenReader *reader, char *text)
{
    const char *kept = uw_maven_keep(reader, text);
    g_free(text);
    return kept;
}

const char *uw_maven_name(UwMavenReader *reader, const char *group, const char *artifact)
{
    if (group == NULL || artifact == NULL)
        return NULL;
    return uw_maven_take(reader, g_strconcat(group, ":", artifact, NULL));
}

void uw_maven_file_under(UwMavenReader *reader, GHashTable *table, const char *key, void *item)
{
    GPtrArray *list = g_hash_table_lookup(table, key);
    if (list == NULL) {
        list = uw_maven_list(reader);
        g_hash_table_insert(table, (void *)key, list);
    }
    g_ptr_array_add(list, item);
}

bool uw_maven_is_name(const char *name)
{
    size_t group = strspn(name, NAME_CHARACTERS);
    if (group == 0 || name[group] != ':' || name[0] == '.')
        return false;
    const char *artifact = name + group + 1;
    size_t length = strspn(artifact, NAME_CHARACTERS);
    return length > 0 && artifact[length] == '\0' && artifact[0] != '.';
}

size_t uw_maven_fixture_folder(const char *path)
{
    for (const char *at = strstr(path, "src/"); at != NULL; at = strstr(at + 1, "src/")) {
        const char *set = at + strlen("src/");
        const char *end = strchr(set, '/');
        if ((at > path && at[-1] != '/') || end == NULL)
            continue;
        if (g_str_has_prefix(end, "/resources/"))
            end += strlen("/resources");
        else if (!g_str_has_prefix(set, "it/") && !g_str_has_prefix(set, "test/"))
            continue;
        return end - path;
    }
    return 0;
}

void uw_maven_note_fixture(UwMavenReader *reader, const char *path)
{
    g_autofree char *folder = g_strndup(path, uw_maven_fixture_folder(path));
    uw_gaps_note(reader->reading->gaps, folder,
                 "build files here are test data or templates, and were not read");
}

GBytes *uw_maven_read_file(UwMavenReader *reader, const char *path)
{
    g_autoptr(GError) error = NULL;
    GBytes *text = uw_tree_read(reader->reading->tree, path, UW_MANIFEST_LIMIT, &error);
    if (text == NULL)
        uw_gaps_add_error(reader->reading->gaps, path, error);
    return uw_maven_own(reader, text, g_bytes_unref);
}

const UwNode *uw_maven_parse_file(UwMavenReader *reader, const char *path,
                                  UwDocument *(*parse)(GBytes *, GError **))
{
    g_autoptr(GError) error = NULL;
    GBytes *text = uw_maven_read_file(reader, path);
    const UwDocument *document =
        text != NULL ? uw_maven_own(reader, parse(text, &error), uw_document_free) : NULL;
    if (error != NULL)
        uw_gaps_add_error(reader->reading->gaps, path, error);
    return document != NULL ? document->root : NULL;
}

static bool is_readable(UwGaps *gaps, const char *manifest, const UwMavenDeclaration *declaration)
{
    const char *name = declaration->name, *range = declaration->version.text;
    if (!uw_maven_is_name(name))
        uw_gaps_add(gaps, manifest, "`%s` is no group and artifact; correct the name", name);
    else if (range != NULL && uw_maven_range_admits(range, "1") == UW_RANGE_INVALID)
        uw_gaps_add(gaps, manifest, "`%s` of %s is no version or range; correct it", range, name);
    else
        return true;
    return false;
}

UwDependency *uw_maven_declare(UwMavenReader *reader, const UwWorkspace *workspace,
                               const char *manifest, const UwMavenDeclaration *declaration)
{
    const UwMavenValue *version = &declaration->version;
    bool is_published = declaration->origin == UW_ORIGIN_REGISTRY;
    if (is_published && !is_readable(reader->reading->gaps, manifest, declaration))
        return NULL;
    char *key = g_strdup_printf("%s\n%s\n%s\n%s\n%s\n%zu", manifest, declaration->name,
                                declaration->section, version->text ? version->text : "",
                                version->path ? version->path : "", version->span.start);
    if (!g_hash_table_add(reader->listed, (void *)uw_maven_take(reader, key)))
        return NULL;
    UwDependency *dependency =
        uw_inventory_add_dependency(reader->reading->inventory, workspace, declaration->name);
    uw_set_string(&dependency->manifest, manifest);
    dependency->direct = true;
    dependency->origin = declaration->origin;
    dependency->section = g_intern_static_string(declaration->section);
    dependency->range = g_strdup(version->text);
    if (!is_published)
        return dependency;
    dependency->version = version->text != NULL ? uw_maven_range_pin(version->text) : NULL;
    dependency->follows = version->path == NULL;
    dependency->place = (UwPlace){g_strdup(version->path), version->span};
    dependency->sources = g_ptr_array_ref(declaration->sources);
    return dependency;
}
