#include "ecosystems/rubygems/ruby/gem.h"

#include "core/base/archive.h"
#include "core/base/path.h"
#include "core/syntax/yaml.h"

#include <string.h>

#define METADATA "/metadata" /* no file of an archive has such a path */

static bool is_part(const char *path)
{
    return strcmp(path, "data.tar.gz") == 0 || strcmp(path, "metadata.gz") == 0;
}

GHashTable *uw_ruby_unpack(GBytes *archive, bool (*wanted)(const char *path), GError **error)
{
    g_autoptr(GHashTable) parts = uw_archive_read(archive, 0, is_part, error);
    if (parts == NULL)
        return NULL;
    GBytes *data = g_hash_table_lookup(parts, "data.tar.gz");
    GBytes *packed = g_hash_table_lookup(parts, "metadata.gz");
    if (data == NULL || packed == NULL)
        return uw_fail_null(error, UW_ERROR_MALFORMED, "check the gem server",
                            "the archive is no gem: it lacks data.tar.gz or metadata.gz");
    g_autoptr(GBytes) metadata = uw_archive_inflate(packed, error);
    GHashTable *files = metadata != NULL ? uw_archive_read(data, 0, wanted, error) : NULL;
    if (files != NULL)
        g_hash_table_insert(files, g_strdup(METADATA), g_steal_pointer(&metadata));
    return files;
}

bool uw_ruby_is_native_source(const char *path)
{
    const char *extension = strrchr(path, '.');
    return extension != NULL && uw_path_below("ext", path) != NULL &&
           g_strv_contains(UW_STRV(".c", ".cc", ".cpp", ".rs", ".java"), extension);
}

bool uw_ruby_is_surface_file(const char *path)
{
    return g_str_has_suffix(path, ".rb") || uw_ruby_is_native_source(path);
}

void uw_ruby_read_homes(GHashTable *files, GPtrArray *urls)
{
    GBytes *text = g_hash_table_lookup(files, METADATA);
    g_autoptr(UwDocument) document = text != NULL ? uw_yaml_read(text, NULL) : NULL;
    const UwNode *root = document != NULL ? document->root : NULL;
    const UwNode *homes[] = {uw_node_at(root, "metadata", "source_code_uri"),
                             uw_node_at(root, "metadata", "changelog_uri"),
                             uw_node_get(root, "homepage")};
    for (size_t i = 0; i < G_N_ELEMENTS(homes); i++)
        if (uw_node_text(homes[i]) != NULL)
            g_ptr_array_add(urls, g_strdup(uw_node_text(homes[i])));
}

static void add_companion(UwRubySpec *spec, const UwNode *dependency)
{
    const char *name = uw_node_get_text(dependency, "name");
    const char *type = uw_node_get_text(dependency, "type");
    size_t length = strlen(spec->name);
    if (name == NULL || (type != NULL && g_str_has_suffix(type, "development")) ||
        !g_str_has_prefix(name, spec->name) || (name[length] != '-' && name[length] != '_'))
        return;
    g_autoptr(GPtrArray) clauses = uw_strings_new();
    UW_NODE_EACH (clause, uw_node_at(dependency, "requirement", "requirements")) {
        const char *sign = uw_node_text(uw_node_first(clause));
        const char *version = uw_node_get_text(clause->last, "version");
        if (sign != NULL && version != NULL)
            g_ptr_array_add(clauses, g_strjoin(" ", sign, version, NULL));
    }
    g_autofree char *range = uw_strings_join(clauses, ", ");
    g_ptr_array_add(spec->companions, g_strjoin(" ", name, *range ? range : ">= 0", NULL));
}

UwRubySpec uw_ruby_spec_read(GHashTable *files)
{
    GBytes *text = g_hash_table_lookup(files, METADATA);
    g_autoptr(UwDocument) document = text != NULL ? uw_yaml_read(text, NULL) : NULL;
    const UwNode *root = document != NULL ? document->root : NULL;
    const char *name = uw_node_get_text(root, "name");
    UwRubySpec spec = {g_strdup(name != NULL ? name : ""), uw_strings_new(), uw_strings_new(),
                       uw_node_first(uw_node_get(root, "extensions")) != NULL};
    UW_NODE_EACH (folder, uw_node_get(root, "require_paths")) {
        char *clean = folder->text != NULL ? uw_path_join(".", folder->text) : NULL;
        if (clean != NULL)
            g_ptr_array_add(spec.folders, clean);
    }
    if (spec.folders->len == 0)
        g_ptr_array_add(spec.folders, g_strdup("lib"));
    UW_NODE_EACH (dependency, uw_node_get(root, "dependencies"))
        add_companion(&spec, dependency);
    return spec;
}

const char *uw_ruby_spec_feature(const UwRubySpec *spec, const char *path)
{
    UW_EACH (const char, folder, *path != '/' ? spec->folders : NULL)
        if (uw_path_below(folder, path) != NULL)
            return uw_path_below(folder, path);
    return NULL;
}

void uw_ruby_spec_clear(UwRubySpec *spec)
{
    g_clear_pointer(&spec->name, g_free);
    g_clear_pointer(&spec->folders, g_ptr_array_unref);
    g_clear_pointer(&spec->companions, g_ptr_array_unref);
}
