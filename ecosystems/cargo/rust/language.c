#include "ecosystems/cargo/rust/language.h"

#include "core/base/path.h"
#include "core/syntax/toml.h"
#include "ecosystems/cargo/rust/carriers.h"
#include "ecosystems/cargo/rust/imports.h"
#include "ecosystems/cargo/rust/lower.h"
#include "ecosystems/cargo/rust/modules.h"
#include "ecosystems/cargo/rust/types.h"

#include <string.h>

static bool is_manifest(const char *path)
{
    return strcmp(uw_path_name(path), "Cargo.toml") == 0;
}

static bool is_surface_file(const char *path)
{
    return g_str_has_suffix(path, ".rs") || strcmp(path, "Cargo.toml") == 0;
}

static UwDocument *read_manifest(GHashTable *files, GError **error)
{
    GBytes *text = g_hash_table_lookup(files, "Cargo.toml");
    return text != NULL ? uw_toml_read(text, error)
                        : uw_fail_null(error, UW_ERROR_MALFORMED, NULL, "it has no Cargo.toml");
}

static char *import_name(const char *package)
{
    return g_strdelimit(g_strdup(package), "-", '_');
}

static void read_names(GHashTable *files, GPtrArray *names)
{
    g_autoptr(UwDocument) manifest = read_manifest(files, NULL);
    char *name = manifest != NULL ? uw_rust_library_name(manifest->root) : NULL;
    if (name != NULL)
        g_ptr_array_add(names, name);
}

static void read_homes(GHashTable *files, GPtrArray *urls)
{
    g_autoptr(UwDocument) manifest = read_manifest(files, NULL);
    const UwNode *package = manifest != NULL ? uw_node_get(manifest->root, "package") : NULL;
    for (const char *const *key = UW_STRV("repository", "homepage"); *key != NULL; key++)
        if (uw_node_get_text(package, *key) != NULL)
            g_ptr_array_add(urls, g_strdup(uw_node_get_text(package, *key)));
}

static UwShapeId write_features(const UwNode *manifest, UwDraft *draft)
{
    UwShapeId module = uw_draft_shape(draft, UW_SHAPE_OBJECT, NULL, UW_DRAFT_DATA);
    UwShapeId all = uw_draft_shape(draft, UW_SHAPE_OBJECT, UW_RUST_FEATURES, UW_DRAFT_DATA);
    uw_draft_add(draft, module, (UwDraftMember){UW_ROLE_VALUE, UW_RUST_FEATURES, all});
    g_autoptr(GPtrArray) features = uw_rust_features(manifest);
    UW_EACH (const char, feature, features)
        uw_draft_add(draft, all, (UwDraftMember){UW_ROLE_VALUE, feature});
    return module;
}

static void read_module(GHashTable *files, const UwNode *manifest, const char *key, UwDraft *draft)
{
    if (strcmp(key, UW_RUST_FEATURES) == 0) {
        uw_draft_add(draft, UW_DRAFT_MODULES,
                     (UwDraftMember){UW_ROLE_VALUE, key, write_features(manifest, draft)});
        return;
    }
    g_autofree char *own = uw_rust_library_name(manifest);
    const char *name = strrchr(key, ' ');
    if (name == NULL || (strcmp(name + 1, "crate") != 0 && g_strcmp0(name + 1, own) != 0))
        return;
    g_autofree char *list = g_strndup(key, name - key);
    g_auto(GStrv) asked = g_strsplit(list, ",", 0);
    g_autoptr(GHashTable) enabled = uw_rust_enable(manifest, (const char *const *)asked);
    g_autoptr(UwCrate) crate = uw_crate_read(files, manifest, enabled);
    if (crate->root != NULL)
        uw_draft_add(draft, UW_DRAFT_MODULES,
                     (UwDraftMember){UW_ROLE_VALUE, key, uw_rust_write(crate, draft)});
}

static bool read_surface(const UwSurfaceRequest *request, UwDraft *draft, GError **error)
{
    g_autoptr(UwDocument) manifest = read_manifest(request->files, error);
    if (manifest == NULL)
        return false;
    g_autofree char *own = uw_rust_library_name(manifest->root);
    g_autofree char *whole = g_strconcat("* ", own, NULL);
    const char *const *all = UW_STRV(whole, UW_RUST_FEATURES);
    const char *const *keys = g_strv_contains(request->modules, "*") ? all : request->modules;
    for (const char *const *key = keys; *key != NULL; key++)
        read_module(request->files, manifest->root, *key, draft);
    return true;
}

static UwFileKind classify(const char *path, GBytes *text)
{
    if ((!g_str_has_suffix(path, ".rs") && !is_manifest(path)) ||
        g_str_has_prefix(path, "vendor/") || g_str_has_prefix(path, "target/debug/") ||
        g_str_has_prefix(path, "target/release/"))
        return UW_FILE_OTHER;
    UwSpan head = {0, text != NULL ? MIN(g_bytes_get_size(text), 200) : 0};
    return head.end > 0 && !is_manifest(path) && uw_text_find(text, head, "// @generated").end > 0
               ? UW_FILE_GENERATED_SOURCE
               : UW_FILE_SOURCE;
}

/* A manifest may spell each `_` of the name as `-`, so only its first part is searched for. */
static bool mentions(GBytes *bytes, const char *name)
{
    size_t size = 0, length = strlen(name), first = MAX(strcspn(name, "_"), 1);
    const char *text = g_bytes_get_data(bytes, &size), *end = text + size;
    for (const char *at = text; size > 0 && (at = memmem(at, end - at, name, first)) != NULL;
         at++) {
        size_t same = first;
        while (same < length && at + same < end && (at[same] == '-' ? '_' : at[same]) == name[same])
            same++;
        if (same == length && (at == text || !g_ascii_isalnum(at[-1])) &&
            (at + length == end || !uw_rust_is_letter(at[length])))
            return true;
    }
    return false;
}

/* The grammar takes `&raw` for the start of `&raw const`. `*raw` is followed in the same way. */
static UwSyntax *parse_code(GBytes *text, GError **error)
{
    char *copy = uw_text_dup(text);
    for (char *at = copy; (at = strstr(at, "&raw")) != NULL; at++)
        if (at[4] != '\0' && strchr("[.,;)?", at[4]) != NULL)
            *at = '*';
    g_autoptr(GBytes) masked = g_bytes_new_take(copy, g_bytes_get_size(text));
    return uw_syntax_parse(tree_sitter_rust(), masked, error);
}

static UwSyntax *parse(const char *path, GBytes *text, GError **error)
{
    if (!is_manifest(path))
        return parse_code(text, error);
    /* It is read as TOML when it is lowered, and the scan reports its faults. */
    g_autoptr(GBytes) nothing = uw_text_bytes("");
    UwSyntax *syntax = uw_syntax_parse(tree_sitter_toml(), nothing, error);
    if (syntax != NULL) {
        g_bytes_unref(syntax->text);
        syntax->text = g_bytes_ref(text);
    }
    return syntax;
}

static void lower(const UwSyntax *syntax, UwGraph *graph)
{
    if (is_manifest(graph->path))
        uw_rust_lower_manifest(syntax->text, graph);
    else
        uw_rust_lower(syntax, graph);
}

/* A module whose parent is not found may have any file above it. */
static bool may_load(const char *specifier, const char *path)
{
    return g_strv_contains(UW_STRV("crate", "super", "super::super"), specifier) &&
           g_str_has_suffix(path, ".rs");
}

static const char *const *ambient_members(const char *type)
{
    static const char *const iterator[] = {
        "all",    "any",        "chain",      "cloned",   "collect",      "copied",
        "count",  "cycle",      "enumerate",  "eq",       "filter",       "filter_map",
        "find",   "find_map",   "flat_map",   "flatten",  "fold",         "for_each",
        "fuse",   "inspect",    "last",       "map",      "map_while",    "max",
        "max_by", "max_by_key", "min",        "min_by",   "min_by_key",   "next",
        "nth",    "partition",  "peekable",   "position", "product",      "reduce",
        "rev",    "scan",       "size_hint",  "skip",     "skip_while",   "step_by",
        "sum",    "take",       "take_while", "try_fold", "try_for_each", "unzip",
        "zip",    NULL};
    static const char *const stream[] = {
        "bytes",      "chain",     "flush",       "lines",           "read",
        "read_exact", "read_line", "read_to_end", "read_to_string",  "read_until",
        "rewind",     "seek",      "split",       "stream_position", "take",
        "write",      "write_all", "write_char",  "write_fmt",       "write_str",
        NULL};
    static const char *const error[] = {"cause", "description", "source", NULL};
    if (strcmp(type, "Error") == 0)
        return error;
    if (strcmp(type, "Iterator") == 0)
        return iterator;
    return g_strv_contains(UW_STRV("Read", "Write", "BufRead", "Seek"), type) ? stream : NULL;
}

/* rustfmt takes its settings from the folder, and must be told the edition, which the nearest
 * manifest may inherit from one above. */
static const UwFormatter formatters[] = {
    {NULL, UW_STRV(".rs"),
     "cd \"${file%/*}\" && up=$PWD edition= && until [ \"$edition\" ] || [ -z \"$up\" ]; do "
     "edition=$(sed -n 's/^edition *= *.\\(20[0-9]*\\).*/\\1/p' \"$up/Cargo.toml\" | head -n 1); "
     "up=${up%/*}; done; rustfmt --edition \"${edition:-2015}\""},
    {0},
};

const UwLanguageOps uw_rust_language = {
    .archive_depth = 1,
    .is_surface_file = is_surface_file,
    .read_names = read_names,
    .read_homes = read_homes,
    .read_surface = read_surface,
    .classify = classify,
    .import_name = import_name,
    .mentions = mentions,
    .guess_imports = uw_rust_guess_imports,
    .parse = parse,
    .formatters = formatters,
    .imports = &uw_rust_imports,
    .lower = lower,
    .module_key = uw_rust_module_key,
    .local_file = uw_rust_local_file,
    .may_load = may_load,
    .find_carriers = uw_rust_find_carriers,
    .spells_members = true,
    .has_static_types = true,
    .universal_members = UW_STRV("into", "try_into", "to_owned", "to_string", "borrow",
                                 "borrow_mut", "by_ref", "type_id", "clone_from", "ne"),
    .reserved_words = UW_STRV("as", "async", "await", "box", "break", "const", "continue", "crate",
                              "dyn", "else", "enum", "extern", "false", "fn", "for", "gen", "if",
                              "impl", "in", "let", "loop", "match", "mod", "move", "mut", "pub",
                              "ref", "return", "self", "static", "struct", "super", "trait", "true",
                              "try", "type", "unsafe", "use", "where", "while", "yield"),
    .ambient_members = ambient_members,
};
