/* The lockfiles of uv, Poetry, PDM and Pipenv, and the standard pylock.toml. */
#include "core/base/path.h"
#include "core/syntax/json.h"
#include "core/syntax/toml.h"
#include "ecosystems/pypi/formats.h"
#include "ecosystems/pypi/requirement.h"

#include <string.h>

typedef struct {
    const char *name, *manager;
    UwPypiParser parse;
    const char *packages;        /* the key of their list; NULL for Pipenv's maps */
    const char *const *sign;     /* keys that only a real lockfile has, if it lists no package */
    const char *const *revision; /* the keys of the format's version */
    unsigned known;              /* the last major version that can be read */
    void (*describe)(const UwNode *package, UwPypiEntry *entry);
} Format;

static void describe_uv(const UwNode *package, UwPypiEntry *entry)
{
    const UwNode *source = uw_node_get(package, "source");
    entry->index = uw_node_get_text(source, "registry");
    entry->origin = uw_pypi_table_origin(source);
}

static void describe_poetry(const UwNode *package, UwPypiEntry *entry)
{
    const UwNode *source = uw_node_get(package, "source");
    const char *type = uw_node_get_text(source, "type");
    if (type == NULL || strcmp(type, "legacy") == 0 || g_ascii_strcasecmp(type, "pypi") == 0)
        entry->index = uw_node_get_text(source, "url");
    else
        entry->origin = strcmp(type, "git") == 0 ? UW_ORIGIN_GIT : uw_pypi_table_origin(source);
}

/* PDM, Pipenv and pylock.toml say in the package's own table where it is from. */
static void describe_flat(const UwNode *package, UwPypiEntry *entry)
{
    entry->index = uw_node_get_text(package, "index");
    entry->origin = uw_pypi_table_origin(package);
}

static const Format formats[] = {
    {"uv.lock", "uv", uw_toml_read, "package", UW_STRV("version"), UW_STRV("version"), 1,
     describe_uv},
    {"poetry.lock", "poetry", uw_toml_read, "package", UW_STRV("metadata"),
     UW_STRV("metadata", "lock-version"), 2, describe_poetry},
    {"pdm.lock", "pdm", uw_toml_read, "package", UW_STRV("metadata"),
     UW_STRV("metadata", "lock_version"), 4, describe_flat},
    {"Pipfile.lock", "pipenv", uw_json_read, NULL, UW_STRV("default"),
     UW_STRV("_meta", "pipfile-spec"), 6, describe_flat},
    {"pylock.toml", "pip", uw_toml_read, "packages", UW_STRV("lock-version"),
     UW_STRV("lock-version"), 1, describe_flat},
};

static const Format *format_of(const char *name)
{
    if (g_str_has_prefix(name, "pylock.") && g_str_has_suffix(name, ".toml"))
        name = "pylock.toml";
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
        if (strcmp(name, formats[i].name) == 0)
            return &formats[i];
    return NULL;
}

const char *uw_pypi_lockfile_manager(const char *name)
{
    const Format *format = format_of(name);
    return format != NULL ? format->manager : NULL;
}

/* PDM repeats a package for each set of extras, and Pipenv for each category. */
static bool is_repeated(UwPypiProject *project, const UwPypiEntry *entry)
{
    g_autofree char *name = uw_pypi_canonical_name(entry->name);
    UW_EACH (const UwPypiEntry, other, g_hash_table_lookup(project->by_name, name))
        if (other->origin == entry->origin && g_strcmp0(other->version, entry->version) == 0)
            return true;
    return false;
}

static void read_package(UwPypiFile *file, const Format *format, const UwNode *package)
{
    const UwNode *version = uw_node_get(package, "version");
    UwPypiEntry entry = {
        .name = format->packages != NULL ? uw_node_get_text(package, "name") : package->key,
        .path = file->path,
        .role = UW_PYPI_LOCKED,
    };
    format->describe(package, &entry);
    if (entry.origin == UW_ORIGIN_REGISTRY && uw_node_text(version) != NULL) {
        size_t signs = strspn(version->text, "="); /* Pipenv writes "==1.0" */
        entry.version = version->text + signs;
        entry.span = (UwSpan){version->span.start + signs, version->span.end};
    }
    if (!uw_pypi_is_name(entry.name) ||
        (entry.origin == UW_ORIGIN_REGISTRY && (entry.version == NULL || *entry.version == '\0')))
        uw_pypi_file_gap(file, package->span.start, "a locked package lacks its name or version");
    else if (!is_repeated(file->project, &entry))
        uw_pypi_project_add(file->project, entry);
}

/* The first uv releases called their list "distribution". */
static const UwNode *packages_of(const Format *format, const UwNode *root)
{
    const UwNode *packages = uw_node_get(root, format->packages);
    return packages != NULL ? packages : uw_node_get(root, "distribution");
}

static bool is_readable(UwPypiFile *file, const Format *format, const UwNode *root)
{
    const UwNode *revision = uw_node_follow(root, format->revision);
    const UwNode *packages = format->packages != NULL ? packages_of(format, root) : NULL;
    if (uw_node_text(revision) != NULL &&
        g_ascii_strtoull(revision->text, NULL, 10) > format->known)
        uw_pypi_file_gap(file, revision->span.start,
                         "this version of the lockfile's format is newer than Upwright knows");
    else if (packages ? packages->kind != UW_NODE_LIST : !uw_node_follow(root, format->sign))
        uw_pypi_file_gap(file, 0, "it has no list of packages; lock the project again");
    return file->faults == 0;
}

void uw_pypi_read_lockfile(UwPypiProject *project)
{
    const Format *format = format_of(uw_path_name(project->manifest));
    project->manager = format->manager;
    g_auto(UwPypiFile) file = {0};
    if (!uw_pypi_file_open(&file, project, project->manifest, UW_LOCKFILE_LIMIT))
        return;
    g_autoptr(UwDocument) document = uw_pypi_file_parse(&file, format->parse);
    if (document == NULL || !is_readable(&file, format, document->root))
        return;
    const UwNode *root = document->root;
    uw_pypi_project_set_floor(project, uw_node_get_text(root, "requires-python"));
    if (format->packages != NULL) {
        UW_NODE_EACH (package, packages_of(format, root))
            read_package(&file, format, package);
    } else {
        UW_NODE_EACH (category, root)
            UW_NODE_EACH (package, strcmp(category->key, "_meta") != 0 ? category : NULL)
                read_package(&file, format, package);
    }
    project->is_complete = file.faults == 0;
    uw_pypi_read_pipenv_sources(&file, uw_node_at(root, "_meta", "sources"));
}
