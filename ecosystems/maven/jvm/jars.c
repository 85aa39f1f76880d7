#include "ecosystems/maven/jvm/jars.h"

#include "core/base/archive.h"
#include "ecosystems/maven/jvm/cursor.h"
#include "ecosystems/maven/jvm/names.h"

#include <libdeflate.h>
#include <string.h>

#define JAR_MARK '/' /* starts no path of an archive's */
#define CLASS_LIMIT (64 * UW_MIB)
#define DEFLATED 8
#define END_SIZE 22
#define END64_SIZE (56 + 20) /* with its locator */
#define VERSIONED "META-INF/versions/"

typedef struct {
    UwCursor from; /* its local header, and all that follows */
    guint32 method, packed, size;
} Entry;

typedef bool (*EntryFunc)(const char *path, const Entry *entry, void *data);

static UwCursor cursor_at(UwCursor whole, size_t offset)
{
    uw_cursor_take(&whole, offset);
    return whole;
}

/* The central directory. `shift` is the length of a launcher script in front of the archive. */
static UwCursor find_directory(UwCursor jar, size_t *shift)
{
    for (size_t back = END_SIZE; back <= MIN(jar.left, END_SIZE + G_MAXUINT16); back++) {
        size_t end = jar.left - back;
        if (memcmp(jar.at + end, "PK\5\6", 4) != 0)
            continue;
        UwCursor record = cursor_at(jar, end + 12);
        size_t size = uw_cursor_little(&record, 4), offset = uw_cursor_little(&record, 4);
        if (end >= END64_SIZE && memcmp(jar.at + end - END64_SIZE, "PK\6\6", 4) == 0) {
            end -= END64_SIZE;
            record = cursor_at(jar, end + 40);
            size = uw_cursor_little(&record, 4);
            uw_cursor_take(&record, 4);
            offset = uw_cursor_little(&record, 4);
        }
        if (size > end || offset > end - size)
            continue;
        *shift = end - size - offset;
        return (UwCursor){jar.at + end - size, size};
    }
    return (UwCursor){.failed = true};
}

/* False if the directory is damaged, or once `visit` fails. */
static bool each_entry(GBytes *bytes, EntryFunc visit, void *data)
{
    size_t shift = 0;
    UwCursor jar = uw_cursor_over(bytes), directory = find_directory(jar, &shift);
    g_autoptr(GString) path = g_string_new(NULL);
    while (directory.left > 0) {
        UwCursor header = uw_cursor_take(&directory, 46);
        if (header.failed || memcmp(header.at, "PK\1\2", 4) != 0)
            return false;
        uw_cursor_take(&header, 10);
        Entry entry = {.method = uw_cursor_little(&header, 2)};
        uw_cursor_take(&header, 8);
        entry.packed = uw_cursor_little(&header, 4);
        entry.size = uw_cursor_little(&header, 4);
        UwCursor name = uw_cursor_take(&directory, uw_cursor_little(&header, 2));
        uw_cursor_take(&directory, uw_cursor_little(&header, 2));
        uw_cursor_take(&directory, uw_cursor_little(&header, 2));
        uw_cursor_take(&header, 8);
        entry.from = cursor_at(jar, shift + uw_cursor_little(&header, 4));
        g_string_append_len(g_string_truncate(path, 0), (const char *)name.at, (gssize)name.left);
        if (!directory.failed && !visit(path->str, &entry, data))
            return false;
    }
    return !directory.failed;
}

static GBytes *extract(const Entry *entry, size_t limit)
{
    UwCursor rest = cursor_at(entry->from, 26);
    size_t skipped = uw_cursor_little(&rest, 2);
    skipped += uw_cursor_little(&rest, 2);
    uw_cursor_take(&rest, skipped);
    UwCursor packed = uw_cursor_take(&rest, entry->packed);
    if (packed.failed || entry->size > limit)
        return NULL;
    if (entry->method == 0)
        return g_bytes_new(packed.at, packed.left);
    g_autofree guint8 *content = g_malloc(entry->size + 1);
    struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
    bool is_whole = entry->method == DEFLATED &&
                    libdeflate_deflate_decompress(inflater, packed.at, packed.left, content,
                                                  entry->size, NULL) == LIBDEFLATE_SUCCESS;
    libdeflate_free_decompressor(inflater);
    return is_whole ? g_bytes_new_take(g_steal_pointer(&content), entry->size) : NULL;
}

typedef struct {
    GHashTable *files;
    bool (*wanted)(const char *path);
} Picking;

static bool pick_file(const char *path, const Entry *entry, void *data)
{
    const Picking *picking = data;
    bool is_wanted = *path != JAR_MARK && !g_str_has_suffix(path, ".class") &&
                     g_hash_table_size(picking->files) < 16 && picking->wanted(path);
    GBytes *content = is_wanted ? extract(entry, 16 * UW_MIB) : NULL;
    if (content != NULL)
        g_hash_table_replace(picking->files, g_strdup(path), content);
    return true;
}

GHashTable *uw_jars_unpack(GBytes *archive, bool (*wanted)(const char *path), GError **error)
{
    g_autoptr(GHashTable) files =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_bytes_unref);
    g_autoptr(GVariant) list =
        g_variant_new_from_bytes(G_VARIANT_TYPE(UW_JARS_TYPE), archive, false);
    for (size_t i = 0; i < g_variant_n_children(list); i++) {
        const char *name = NULL;
        gboolean moves = false;
        g_autoptr(GVariant) content = NULL;
        g_variant_get_child(list, i, "(&sb@ay)", &name, &moves, &content);
        GBytes *jar = g_variant_get_data_as_bytes(content);
        g_hash_table_insert(
            files, g_strdup_printf("%c%04zu%c%s", JAR_MARK, i, moves ? '+' : '=', name), jar);
        if (i == 0)
            each_entry(jar, pick_file, &(Picking){files, wanted});
    }
    /* Reading the names has no way to fail. */
    g_autoptr(UwJars) jars = uw_jars_open(files, error);
    return jars != NULL ? g_steal_pointer(&files) : NULL;
}

typedef struct {
    UwJars *jars;
    bool moves, is_own, is_aar;
} Indexing;

static GPtrArray *package_list(UwJars *jars, const char *package)
{
    GPtrArray *list = g_hash_table_lookup(jars->packages, package);
    if (list == NULL)
        g_hash_table_insert(jars->packages, g_string_chunk_insert_const(jars->strings, package),
                            list = g_ptr_array_new());
    return list;
}

static bool index_entry(const char *path, const Entry *entry, void *data)
{
    const Indexing *indexing = data;
    UwJars *jars = indexing->jars;
    if (indexing->is_aar && g_str_has_suffix(path, ".jar")) {
        GBytes *inner = extract(entry, UW_ARCHIVE_KEPT_LIMIT);
        if (inner != NULL)
            g_ptr_array_add(jars->held, inner);
        return inner != NULL &&
               each_entry(inner, index_entry, &(Indexing){jars, indexing->moves, indexing->is_own});
    }
    /* A class for a later Java has the API of the plain one. */
    if (!g_str_has_suffix(path, ".class") || g_str_has_prefix(path, VERSIONED) ||
        g_str_has_suffix(path, "-info.class"))
        return true;
    char *name =
        g_string_chunk_insert_len(jars->strings, path, (gssize)(strlen(path) - strlen(".class")));
    if (g_hash_table_contains(jars->entries, name))
        return true;
    g_hash_table_insert(jars->entries, name, g_memdup2(entry, sizeof *entry));
    const char *slash = strrchr(name, '/');
    if (slash == NULL || (slash[1] != '\0' && strchr(slash + 2, '$') != NULL))
        return true;
    g_autofree char *dotted = g_strdelimit(g_strndup(name, slash - name), "/", '.');
    char *package = g_string_chunk_insert_const(jars->strings, dotted);
    g_ptr_array_add(package_list(jars, package), name);
    if (indexing->moves)
        g_hash_table_add(jars->moving, package);
    if (indexing->is_own)
        g_hash_table_add(jars->own, package);
    for (; dotted[uw_jvm_package_length(dotted)] != '\0'; *strrchr(dotted, '.') = '\0')
        g_hash_table_add(jars->capitalised, g_string_chunk_insert_const(jars->strings, dotted));
    return true;
}

static bool index_source(const char *path, const Entry *entry, void *sources)
{
    if (g_str_has_suffix(path, ".java"))
        g_hash_table_insert(sources, g_strdup(path), g_memdup2(entry, sizeof *entry));
    return true;
}

UwJars *uw_jars_open(GHashTable *files, GError **error)
{
    g_autoptr(UwJars) jars = g_new(UwJars, 1);
    *jars = (UwJars){
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free),
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref),
        g_hash_table_new(g_str_hash, g_str_equal),
        g_hash_table_new(g_str_hash, g_str_equal),
        g_hash_table_new(g_str_hash, g_str_equal),
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
        g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref),
        g_string_chunk_new(64 * UW_KIB)};
    g_autoptr(GList) keys = g_list_sort(g_hash_table_get_keys(files), (GCompareFunc)strcmp);
    for (const GList *each = keys; each != NULL; each = each->next) {
        const char *key = each->data, *mark = strpbrk(key, "+=");
        if (*key != JAR_MARK || mark == NULL)
            continue;
        Indexing indexing = {jars, *mark == '+', g_hash_table_size(jars->own) == 0,
                             g_str_has_suffix(key, ".aar")};
        if (g_str_has_suffix(key, UW_JARS_SOURCES))
            each_entry(g_hash_table_lookup(files, key), index_source, jars->sources);
        else if (!each_entry(g_hash_table_lookup(files, key), index_entry, &indexing))
            return uw_fail_null(error, UW_ERROR_MALFORMED, "check the repository or its mirror",
                                "the archive %s is damaged", mark + 1);
    }
    return g_steal_pointer(&jars);
}

GBytes *uw_jars_read(const UwJars *jars, const char *name)
{
    const Entry *entry = g_hash_table_lookup(jars->entries, name);
    return entry != NULL ? extract(entry, CLASS_LIMIT) : NULL;
}

GBytes *uw_jars_read_source(const UwJars *jars, const char *path)
{
    const Entry *entry = g_hash_table_lookup(jars->sources, path);
    return entry != NULL ? extract(entry, CLASS_LIMIT) : NULL;
}

void uw_jars_free(UwJars *jars)
{
    if (jars == NULL)
        return;
    g_hash_table_unref(jars->entries);
    g_hash_table_unref(jars->packages);
    g_hash_table_unref(jars->moving);
    g_hash_table_unref(jars->own);
    g_hash_table_unref(jars->capitalised);
    g_hash_table_unref(jars->sources);
    g_ptr_array_unref(jars->held);
    g_string_chunk_free(jars->strings);
    g_free(jars);
}
