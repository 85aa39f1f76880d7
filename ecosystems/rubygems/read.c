#include "ecosystems/rubygems/read.h"

#include "core/base/path.h"
#include "ecosystems/rubygems/bundle.h"

#include <string.h>

static const struct {
    const char *gemfile, *lockfile;
} pairs[] = {{"Gemfile", "Gemfile.lock"}, {"gems.rb", "gems.locked"}};

typedef struct {
    const UwReading *reading;
    const UwBundlerSettings *settings;
    GHashTable *gemspecs; /* folder to a list of paths */
    GHashTable *names;    /* of the gems that those build, going by their file names */
    GHashTable *used;     /* the gemspecs that some Gemfile has brought in */
} Reader;

static bool is_gemspec(const char *path)
{
    return g_str_has_suffix(path, ".gemspec");
}

/* Where Bundler installs and caches other people's gems. */
static bool is_installed(const char *path)
{
    g_autofree char *rooted = g_strconcat("/", path, NULL);
    return strstr(rooted, "/vendor/bundle/") != NULL || strstr(rooted, "/vendor/cache/") != NULL ||
           strstr(rooted, "/.bundle/") != NULL;
}

bool uw_gem_is_manifest(const char *path)
{
    const char *name = uw_path_name(path);
    bool is_known = is_gemspec(name);
    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++)
        is_known |= strcmp(name, pairs[i].gemfile) == 0 || strcmp(name, pairs[i].lockfile) == 0;
    return is_known && !is_installed(path);
}

static bool has_file(const Reader *reader, const char *folder, const char *name)
{
    g_autofree char *path = uw_path_join(folder, name);
    return uw_tree_has(reader->reading->tree, path);
}

static UwGemLock *read_lock(const Reader *reader, const char *path)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) text = uw_tree_read(reader->reading->tree, path, UW_LOCKFILE_LIMIT, &error);
    if (text == NULL && uw_tree_has(reader->reading->tree, path))
        uw_gaps_add_error(reader->reading->gaps, path, error);
    return text != NULL ? uw_gem_lock_read(text) : NULL;
}

static bool read_path_gemspec(const Reader *reader, UwGemfile *gemfile, const char *folder,
                              const char *name)
{
    if (folder == NULL)
        return false;
    g_autofree char *file = g_strconcat(name, ".gemspec", NULL);
    UW_EACH (const char, path, g_hash_table_lookup(reader->gemspecs, folder)) {
        if (strcmp(uw_path_name(path), file) != 0)
            continue;
        bool has_own_lock = false;
        for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++)
            has_own_lock |= has_file(reader, folder, pairs[i].gemfile);
        if (!has_own_lock && !uw_strings_has(gemfile->gemspecs, path))
            uw_gemfile_read_gemspec(gemfile, path, false);
        return true;
    }
    return false;
}

/* In a monorepo, what the gems from a path depend on is locked here and declared there. */
static void read_path_gems(const Reader *reader, UwGemfile *gemfile, const UwGemLock *lock,
                           const char *folder)
{
    UW_EACH (const UwLockedGem, gem, lock->gems) {
        const char *remote = uw_each_at(gem->source->remotes, 0);
        if (gem->source->origin != UW_ORIGIN_PATH || remote == NULL)
            continue;
        g_autofree char *top = uw_path_join(folder, remote);
        g_autofree char *below = top != NULL ? uw_path_join(top, gem->name) : NULL;
        if (!read_path_gemspec(reader, gemfile, top, gem->name))
            read_path_gemspec(reader, gemfile, below, gem->name);
    }
}

static void add_bundle(const Reader *reader, UwBundle bundle, const char *folder)
{
    const UwReading *reading = reader->reading;
    g_autoptr(UwBundlerSettings) settings =
        uw_bundler_settings_for_project(reader->settings, reading->tree, folder, reading->gaps);
    bundle.settings = settings;
    uw_bundle_add(&bundle, reading);
}

static UwGemfile *new_gemfile(const Reader *reader)
{
    return uw_gemfile_new(reader->reading->tree, reader->gemspecs, reader->reading->gaps);
}

/* `path` is a Gemfile, or a lockfile, which is read here only if it has no Gemfile. */
static void read_project(const Reader *reader, const char *path)
{
    const char *name = uw_path_name(path);
    size_t pair =
        strcmp(name, pairs[0].gemfile) == 0 || strcmp(name, pairs[0].lockfile) == 0 ? 0 : 1;
    bool is_gemfile = strcmp(name, pairs[pair].gemfile) == 0;
    g_autofree char *folder = g_path_get_dirname(path);
    if (!is_gemfile && has_file(reader, folder, pairs[pair].gemfile))
        return;
    g_autoptr(UwGemfile) gemfile = new_gemfile(reader);
    if (is_gemfile)
        uw_gemfile_read(gemfile, path);
    g_autofree char *lockfile = uw_path_join(folder, pairs[pair].lockfile);
    g_autoptr(UwGemLock) lock = read_lock(reader, lockfile);
    if (lock != NULL)
        read_path_gems(reader, gemfile, lock, folder);
    add_bundle(reader, (UwBundle){path, gemfile, lock != NULL ? lockfile : NULL, lock}, folder);
    UW_EACH (const char, gemspec, gemfile->gemspecs)
        g_hash_table_add(reader->used, g_strdup(gemspec));
}

static void read_lone_gemspec(const Reader *reader, const char *path)
{
    g_autoptr(UwGemfile) gemfile = new_gemfile(reader);
    uw_gemfile_read_gemspec(gemfile, path, true);
    g_autofree char *folder = g_path_get_dirname(path);
    add_bundle(reader, (UwBundle){path, gemfile, .neighbours = reader->names}, folder);
}

static void index_gemspec(const Reader *reader, const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path);
    GPtrArray *list = g_hash_table_lookup(reader->gemspecs, folder);
    if (list == NULL) {
        list = g_ptr_array_new();
        g_hash_table_insert(reader->gemspecs, g_steal_pointer(&folder), list);
    }
    g_ptr_array_add(list, (char *)path);
    const char *name = uw_path_name(path);
    g_hash_table_add(reader->names, g_strndup(name, strlen(name) - strlen(".gemspec")));
}

void uw_gem_read(const UwReading *reading)
{
    g_autoptr(UwBundlerSettings) settings = uw_bundler_settings_load(reading->gaps);
    g_autoptr(GHashTable) gemspecs =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) used = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Reader reader = {reading, settings, gemspecs, names, used};
    UW_EACH (const char, path, reading->paths)
        if (is_gemspec(path))
            index_gemspec(&reader, path);
    UW_EACH (const char, path, reading->paths)
        if (!is_gemspec(path))
            read_project(&reader, path);
    UW_EACH (const char, path, reading->paths)
        if (is_gemspec(path) && !g_hash_table_contains(used, path))
            read_lone_gemspec(&reader, path);
}
