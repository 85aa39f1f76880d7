#include "ecosystems/npm/js/entry.h"

#include "core/base/path.h"
#include "core/syntax/json.h"
#include "ecosystems/npm/js/syntax.h"

#include <string.h>

static UwDocument *read_manifest(const UwJsPackage *package, const char *folder)
{
    g_autofree char *path = uw_path_join(folder, "package.json");
    GBytes *text = path != NULL ? g_hash_table_lookup(package->files, path) : NULL;
    return text != NULL ? uw_json_read(text, NULL) : NULL;
}

static char *first_file(const UwJsPackage *package, const char *stem, const char *const *endings)
{
    for (; *endings != NULL; endings++) {
        g_autofree char *joined = g_strconcat(stem, *endings, NULL);
        g_autofree char *path = uw_path_join(".", joined);
        if (path != NULL && g_hash_table_contains(package->files, path))
            return g_steal_pointer(&path);
    }
    return NULL;
}

static char *probe_file(const UwJsPackage *package, const char *path, UwJsLoad load)
{
    if (!(load & UW_JS_TYPES))
        return first_file(package, path, UW_STRV("", ".js", ".json", ".node", ".cjs", ".mjs"));
    if (!uw_js_has_suffix(path, UW_STRV(".js", ".mjs", ".cjs", ".ts", ".mts", ".cts")))
        return first_file(package, path, UW_STRV(".d.ts"));
    const char *dot = strrchr(path, '.');
    g_autofree char *stem = g_strndup(path, dot - path);
    const char *ending = dot[1] == 'm' ? ".d.mts" : dot[1] == 'c' ? ".d.cts" : ".d.ts";
    return first_file(package, stem,
                      UW_STRV(uw_js_is_declarations(path) ? dot : ending, ending, ".d.ts"));
}

static char *probe_index(const UwJsPackage *package, const char *folder, UwJsLoad load)
{
    g_autofree char *index = g_strconcat(folder, "/index", NULL);
    return probe_file(package, index, load);
}

char *uw_js_probe(const UwJsPackage *package, const char *path, UwJsLoad load)
{
    char *file = probe_file(package, path, load);
    g_autoptr(UwDocument) manifest = file == NULL ? read_manifest(package, path) : NULL;
    const char *const *fields =
        load & UW_JS_TYPES ? UW_STRV("types", "typings", "main") : UW_STRV("main", "module");
    for (; manifest != NULL && file == NULL && *fields != NULL; fields++) {
        const char *field = uw_node_get_text(manifest->root, *fields);
        g_autofree char *target = field != NULL ? uw_path_join(path, field) : NULL;
        file = target != NULL ? probe_file(package, target, load) : NULL;
        file = target != NULL && file == NULL ? probe_index(package, target, load) : file;
    }
    return file != NULL ? file : probe_index(package, path, load);
}

/* The target under the key that fits best, and in `star` what that key's `*` stands for. */
static const UwNode *match_subpath(const UwNode *map, const char *subpath, char **star)
{
    const UwNode *best = uw_node_get(map, subpath);
    if (best != NULL)
        return best;
    size_t best_head = 0, best_tail = 0, length = strlen(subpath);
    UW_NODE_EACH (entry, map) {
        const char *mark = entry->key != NULL ? strchr(entry->key, '*') : NULL;
        size_t head = mark != NULL ? mark - entry->key : 0, tail = mark ? strlen(mark + 1) : 0;
        if (mark == NULL || head + tail >= length || strncmp(subpath, entry->key, head) != 0 ||
            !g_str_has_suffix(subpath, mark + 1) ||
            (best != NULL && (head < best_head || (head == best_head && tail <= best_tail))))
            continue;
        best = entry;
        best_head = head;
        best_tail = tail;
    }
    *star = best != NULL ? g_strndup(subpath + best_head, length - best_head - best_tail) : NULL;
    return best;
}

/* Sets `blocked` at a null target, which ends the search. */
static char *follow_target(const UwJsPackage *package, const UwNode *target, const char *star,
                           UwJsLoad load, bool *blocked)
{
    *blocked = uw_node_is(target, UW_NODE_NULL);
    if (target != NULL && target->kind == UW_NODE_STRING) {
        g_autoptr(GString) path = g_string_new(target->text);
        g_string_replace(path, "*", star != NULL ? star : "*", 0);
        return probe_file(package, path->str, load);
    }
    const char *const *conditions =
        UW_STRV("default", "node", load & UW_JS_REQUIRE ? "require" : "import",
                load & UW_JS_TYPES ? "types" : "default");
    UW_NODE_EACH (choice, target) {
        if (choice->key != NULL && !g_strv_contains(conditions, choice->key))
            continue;
        char *file = follow_target(package, choice, star, load, blocked);
        if (file != NULL || *blocked)
            return file;
    }
    return NULL;
}

char *uw_js_entry(const UwJsPackage *package, const char *subpath, UwJsLoad load)
{
    const UwNode *map = uw_node_get(package->manifest, *subpath == '#' ? "imports" : "exports");
    g_autofree char *star = NULL;
    bool blocked = false;
    if (map == NULL || uw_node_is(map, UW_NODE_NULL)) {
        const UwNode *moved = uw_node_first(uw_node_get(package->manifest, "typesVersions"));
        char *file = uw_js_probe(package, subpath, load);
        if (file != NULL || !(load & UW_JS_TYPES) || strlen(subpath) < 3)
            return file;
        moved = match_subpath(moved, subpath + 2, &star);
        return follow_target(package, moved, star, load, &blocked);
    }
    const UwNode *first = uw_node_first(map);
    bool has_subpaths = first != NULL && first->key != NULL && strspn(first->key, ".#") > 0;
    bool is_root = strcmp(subpath, ".") == 0;
    const UwNode *target = has_subpaths ? match_subpath(map, subpath, &star) : is_root ? map : NULL;
    char *file = follow_target(package, target, star, load, &blocked);
    /* TypeScript's older resolution ignores the map, and many packages rely on that. */
    if (file == NULL && target != NULL && !blocked && is_root && load & UW_JS_TYPES)
        return uw_js_probe(package, subpath, load);
    return file;
}

bool uw_js_is_es_module(const UwJsPackage *package, const char *path)
{
    if (!g_str_has_suffix(path, ".js"))
        return g_str_has_suffix(path, ".mjs");
    g_autofree char *folder = g_strdup(path);
    while (strcmp(folder, ".") != 0) {
        g_autofree char *below = folder;
        folder = g_path_get_dirname(below);
        g_autoptr(UwDocument) manifest = read_manifest(package, folder);
        if (manifest != NULL)
            return g_strcmp0(uw_node_get_text(manifest->root, "type"), "module") == 0;
    }
    return false;
}

char *uw_js_subpath(const char *specifier, const char *name)
{
    if (!g_str_has_prefix(specifier, name))
        return NULL;
    const char *rest = specifier + strlen(name);
    if (*rest != '\0' && *rest != '/')
        return NULL;
    return g_strconcat(".", strcmp(rest, "/") == 0 ? "" : rest, NULL);
}

char *uw_js_import_name(const char *package)
{
    const char *described = uw_path_below("@types", package);
    if (described == NULL)
        return g_strdup(package);
    GString *name = g_string_new(described);
    if (g_string_replace(name, "__", "/", 1) > 0)
        g_string_prepend_c(name, '@');
    return g_string_free(name, false);
}
