#include "impact/code.h"

#include <stdlib.h>
#include <string.h>

UwCode *uw_code_open(UwTree *tree, const UwConfig *config, const UwLanguageOps *language)
{
    UwCode *code = g_new(UwCode, 1);
    *code = (UwCode){tree, language, config, NULL, g_ptr_array_new()};
    code->generated = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    UW_EACH (char, path, uw_tree_paths(tree))
        if (language->classify(path, NULL) != UW_FILE_OTHER && !uw_config_ignores(config, path))
            g_ptr_array_add(code->paths, path);
    return code;
}

void uw_code_report_to(UwCode *code, UwGaps *gaps)
{
    code->gaps = gaps;
    UW_EACH (const char, folder, uw_tree_unlisted(code->tree))
        if (!uw_config_ignores(code->config, folder))
            uw_gaps_add(gaps, folder, "the folder cannot be listed, so its code was not searched");
}

void uw_code_free(UwCode *code)
{
    if (code == NULL)
        return;
    g_ptr_array_unref(code->paths);
    g_hash_table_unref(code->generated);
    g_clear_pointer(&code->words, g_hash_table_unref);
    g_clear_pointer(&code->importers, g_hash_table_unref);
    g_clear_pointer(&code->members, g_hash_table_unref);
    g_clear_pointer(&code->units, g_hash_table_unref);
    g_clear_pointer(&code->unresolved, g_hash_table_unref);
    g_free(code);
}

/* Text in UTF-16 would pass every byte search unseen. */
static bool check_encoding(GBytes *text, GError **error)
{
    size_t size = 0;
    const guint8 *bytes = g_bytes_get_data(text, &size);
    if (size >= 2 && ((bytes[0] == 0xff && bytes[1] == 0xfe) ||
                      (bytes[0] == 0xfe && bytes[1] == 0xff) || (bytes[0] == 0) != (bytes[1] == 0)))
        return uw_fail(error, UW_ERROR_UNSUPPORTED, "save it as UTF-8", "the file is in UTF-16");
    return true;
}

GBytes *uw_code_read(const UwCode *code, const char *path, bool *is_source)
{
    g_autoptr(GBytes) text = uw_tree_read(code->tree, path, UW_LOCKFILE_LIMIT, NULL);
    *is_source = text == NULL || code->language->classify(path, text) != UW_FILE_OTHER;
    return text != NULL && *is_source && check_encoding(text, NULL) ? g_steal_pointer(&text) : NULL;
}

static int compare_name(const void *name, const void *entry)
{
    return strcmp(name, *(const char *const *)entry);
}

bool uw_code_mentions(const UwCode *code, GBytes *text, const GPtrArray *names)
{
    g_autoptr(GPtrArray) specifiers = uw_strings_new();
    if (code->language->mentions == NULL)
        code->language->guess_imports(text, specifiers);
    /* Names that are read from a release are sorted. */
    UW_EACH (const char, specifier, specifiers)
        if (bsearch(specifier, names->pdata, names->len, sizeof(char *), compare_name) != NULL)
            return true;
    UW_EACH (const char, name, code->language->mentions != NULL ? names : NULL)
        if (code->language->mentions(text, name))
            return true;
    return false;
}

static UwSyntax *parse(UwCode *code, const char *path, GError **error)
{
    g_autoptr(GBytes) text = uw_tree_read(code->tree, path, UW_LOCKFILE_LIMIT, error);
    UwFileKind kind = text != NULL ? code->language->classify(path, text) : UW_FILE_OTHER;
    if (kind == UW_FILE_OTHER || !check_encoding(text, error))
        return NULL;
    UwMode mode = uw_tree_mode(code->tree, path);
    if (kind == UW_FILE_GENERATED_SOURCE)
        g_hash_table_add(code->generated, g_strdup(path));
    if (kind == UW_FILE_GENERATED)
        uw_gaps_note(code->gaps, path, "generated code is not searched");
    if (kind == UW_FILE_GENERATED || mode == UW_MODE_LINK)
        return NULL; /* a link's target is searched under its own name */
    if (kind == UW_FILE_UNSUPPORTED)
        return uw_fail_null(error, UW_ERROR_UNSUPPORTED, "check it by hand",
                            "the file may use the package, but its kind is not read");
    /* To the grammars such a file is one line, which a comment would hide. */
    UwSpan whole = {0, g_bytes_get_size(text)};
    if (whole.end > 0 && uw_text_find(text, whole, "\n").end == 0 &&
        uw_text_find(text, whole, "\r").end > 0)
        return uw_fail_null(error, UW_ERROR_UNSUPPORTED, "save it with line feeds",
                            "its lines end in a carriage return alone");
    return code->language->parse(path, text, error);
}

UwGraph *uw_code_lower(UwCode *code, const char *path)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(UwSyntax) syntax = parse(code, path, &error);
    if (error != NULL && uw_tree_mode(code->tree, path) != UW_MODE_LINK &&
        uw_tree_mode(code->tree, path) != UW_MODE_SUBMODULE)
        uw_gaps_add_error(code->gaps, path, error);
    if (syntax == NULL)
        return NULL;
    UwGraph *graph = uw_graph_new(path);
    graph->tree = code->tree;
    code->language->lower(syntax, graph);
    uw_graph_close(graph);
    unsigned fault = uw_syntax_fault_line(syntax);
    if (fault > 0)
        uw_gaps_add(code->gaps, path, "line %u does not parse, so uses may have been missed",
                    fault);
    else if (graph->unread_line > 0)
        uw_gaps_add(code->gaps, path, "line %u nests too deeply, so uses may have been missed",
                    graph->unread_line);
    return graph;
}

static void list_under(GHashTable *lists, const char *key, char *path)
{
    GPtrArray *list = g_hash_table_lookup(lists, key);
    if (list == NULL)
        g_hash_table_insert(lists, g_strdup(key), list = g_ptr_array_new());
    if (list->len == 0 || list->pdata[list->len - 1] != path)
        g_ptr_array_add(list, path);
}

static void index_file(UwCode *code, char *path)
{
    g_autoptr(GBytes) text = uw_tree_read(code->tree, path, UW_SOURCE_LIMIT, NULL);
    UwFileKind kind = text != NULL ? code->language->classify(path, text) : UW_FILE_OTHER;
    if (kind == UW_FILE_OTHER || kind == UW_FILE_GENERATED)
        return;
    char *unit = code->language->unit != NULL ? code->language->unit(code->tree, path, text) : NULL;
    if (unit != NULL) {
        g_hash_table_insert(code->units, path, unit);
        list_under(code->members, unit, path);
        list_under(code->importers, unit, path);
    }
    g_autoptr(GPtrArray) specifiers = uw_strings_new();
    code->language->guess_imports(text, specifiers);
    UW_EACH (const char, specifier, specifiers) {
        bool is_guess = false;
        g_autofree char *file =
            code->language->local_file(&(UwImport){code->tree, path, specifier}, &is_guess);
        if (file != NULL)
            list_under(code->importers, file, path);
        else
            g_hash_table_insert(code->unresolved, g_strdup(specifier), path);
    }
}

static UwCode *indexed(UwCode *code)
{
    if (code->importers != NULL)
        return code;
    GDestroyNotify unref = (GDestroyNotify)g_ptr_array_unref;
    code->importers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, unref);
    code->members = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, unref);
    code->units = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    code->unresolved = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    UW_EACH (char, source, code->paths)
        index_file(code, source);
    return code;
}

const char *uw_code_unit(UwCode *code, const char *path)
{
    const char *unit =
        code->language->unit != NULL ? g_hash_table_lookup(indexed(code)->units, path) : NULL;
    return unit != NULL ? unit : path;
}

const GPtrArray *uw_code_importers(UwCode *code, const char *unit)
{
    return g_hash_table_lookup(indexed(code)->importers, unit);
}

const GPtrArray *uw_code_members(UwCode *code, const char *unit)
{
    return g_hash_table_lookup(indexed(code)->members, unit);
}

bool uw_code_spells(UwCode *code, const char *path, GHashTable *words)
{
    g_autoptr(GBytes) text = uw_tree_read(code->tree, path, UW_SOURCE_LIMIT, NULL);
    if (text == NULL)
        return true; /* so that the fault is reported */
    g_autoptr(GString) whole =
        g_string_new_len(g_bytes_get_data(text, NULL), (gssize)g_bytes_get_size(text));
    char *copy = whole->str, *end = copy + whole->len;
    for (char *word = copy, *at = copy; at <= end; at++) {
        if (at < end && uw_code_is_letter(*at))
            continue;
        *at = '\0';
        if (at > word && g_hash_table_contains(words, word))
            return true;
        word = at + 1;
    }
    return false;
}

GHashTable *uw_code_words(UwCode *code)
{
    if (code->words != NULL)
        return code->words;
    code->words = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    UW_EACH (const char, path, code->paths) {
        bool is_source = false;
        g_autoptr(GBytes) bytes = uw_code_read(code, path, &is_source);
        if (bytes == NULL)
            continue; /* which is a gap of every search */
        g_autofree char *text = uw_text_dup(bytes);
        const char *end = text + g_bytes_get_size(bytes);
        for (char *word = text, *at = text; at <= end; at++) {
            if (uw_code_is_letter(*at))
                continue;
            *at = '\0';
            if (at > word && !g_hash_table_contains(code->words, word))
                g_hash_table_add(code->words, g_strdup(word));
            word = at + 1;
        }
    }
    return code->words;
}
