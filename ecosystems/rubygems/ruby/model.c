#include "core/base/path.h"
#include "ecosystems/rubygems/ruby/reader.h"

#include <string.h>

#define NOTE_LIMIT 600

void *uw_ruby_hold(UwRubyReader *reader, const void *data, size_t size)
{
    void *copy = g_memdup2(data, size);
    g_ptr_array_add(reader->pool, copy);
    return copy;
}

const char *uw_ruby_say(UwRubyReader *reader, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return g_string_chunk_insert_const(reader->strings, text);
}

const char *uw_ruby_text(UwRubyPlace at, TSNode node)
{
    return uw_ruby_keep(at.reader->strings, at.file->syntax, uw_ruby_name_span(node));
}

const char *uw_ruby_fold(UwRubyReader *reader, const char *name)
{
    g_autoptr(GString) folded = g_string_new(NULL);
    for (; *name != '\0'; name++)
        if (g_ascii_isalnum(*name))
            g_string_append_c(folded, g_ascii_tolower(*name));
    return g_string_chunk_insert_const(reader->strings, folded->str);
}

static GHashTable *table_new(void)
{
    return g_hash_table_new(g_str_hash, g_str_equal);
}

static UwRubySpace *space_new(UwRubyReader *reader, UwRubySpace *outer, const char *name)
{
    UwRubySpace *space = g_new(UwRubySpace, 1);
    *space = (UwRubySpace){
        name,
        outer,
        table_new(),
        .self = {space, table_new(), table_new(), g_ptr_array_new(), g_ptr_array_new()},
        .instance = {space, table_new(), table_new(), g_ptr_array_new(), g_ptr_array_new()},
        .hooks = g_ptr_array_new()};
    g_ptr_array_add(reader->spaces, space);
    return space;
}

static void clear_side(UwRubySide *side)
{
    g_hash_table_unref(side->methods);
    g_hash_table_unref(side->variables);
    g_ptr_array_unref(side->bases);
    g_ptr_array_unref(side->foreign);
}

static void free_space(void *data)
{
    UwRubySpace *space = data;
    clear_side(&space->self);
    clear_side(&space->instance);
    g_hash_table_unref(space->constants);
    g_ptr_array_unref(space->hooks);
    g_free(space);
}

static void free_file(void *data)
{
    uw_syntax_free(((UwRubyFile *)data)->syntax);
    g_free(data);
}

static void add_file(UwRubyReader *reader, const char *path, GBytes *text)
{
    const char *feature = uw_ruby_spec_feature(&reader->spec, path);
    const char *extension = strrchr(uw_path_name(path), '.');
    bool is_binary =
        extension != NULL && g_strv_contains(UW_STRV(".so", ".bundle", ".jar"), extension);
    bool is_code = g_strcmp0(extension, ".rb") == 0;
    reader->is_native |= is_binary && feature != NULL;
    if (feature != NULL && (is_code || is_binary)) {
        feature = uw_ruby_say(reader, "%.*s", (int)(extension - feature), feature);
        g_hash_table_add(reader->features, (void *)feature);
        g_hash_table_add(reader->homes, (void *)uw_ruby_fold(reader, feature));
    }
    /* Rails loads an engine's `app`. A generator's templates are no code of the gem's. */
    if (!is_code || (feature == NULL && uw_path_below("app", path) == NULL) ||
        (strstr(path, "generators/") != NULL && strstr(path, "/templates/") != NULL))
        return;
    UwRubyFile file = {path, uw_ruby_parse(path, text, NULL)};
    if (file.syntax != NULL)
        g_ptr_array_add(reader->files, g_memdup2(&file, sizeof file));
    else
        reader->unread = uw_ruby_say(reader, "%s is too large to read", path);
}

UwRubyReader *uw_ruby_reader_new(GHashTable *files)
{
    UwRubyReader *reader = g_new(UwRubyReader, 1);
    *reader = (UwRubyReader){uw_ruby_spec_read(files),
                             .spaces = g_ptr_array_new_with_free_func(free_space),
                             .files = g_ptr_array_new_with_free_func(free_file),
                             .features = table_new(),
                             .homes = table_new(),
                             .evaluators = g_ptr_array_new(),
                             .pool = g_ptr_array_new_with_free_func(g_free),
                             .strings = g_string_chunk_new(64 * UW_KIB)};
    reader->is_native = reader->spec.has_extensions;
    reader->root = space_new(reader, NULL, "Object");
    reader->root->is_core = reader->root->is_class = true;
    g_hash_table_add(reader->homes, (void *)uw_ruby_fold(reader, reader->spec.name));
    g_autoptr(GList) paths = g_list_sort(g_hash_table_get_keys(files), (GCompareFunc)strcmp);
    for (const GList *path = paths; path != NULL; path = path->next)
        add_file(reader, path->data, g_hash_table_lookup(files, path->data));
    return reader;
}

void uw_ruby_reader_free(UwRubyReader *reader)
{
    if (reader == NULL)
        return;
    uw_ruby_spec_clear(&reader->spec);
    g_ptr_array_unref(reader->spaces);
    g_ptr_array_unref(reader->files);
    g_hash_table_unref(reader->features);
    g_hash_table_unref(reader->homes);
    g_ptr_array_unref(reader->evaluators);
    g_ptr_array_unref(reader->pool);
    g_string_chunk_free(reader->strings);
    g_free(reader);
}

UwRubySpace *uw_ruby_declare(UwRubyReader *reader, UwRubySpace *outer, const char *name)
{
    bool is_top = outer == reader->root;
    const UwRubyMethod *known = g_hash_table_lookup(outer->constants, name);
    if (known != NULL && known->space != NULL)
        return known->space;
    if (is_top && strcmp(name, outer->name) == 0)
        return outer;
    UwRubySpace *space =
        space_new(reader, outer, is_top ? name : uw_ruby_say(reader, "%s::%s", outer->name, name));
    space->is_core = is_top && uw_ruby_is_core(name);
    space->is_own =
        !space->is_core &&
        (outer->is_own || g_hash_table_contains(reader->homes, uw_ruby_fold(reader, space->name)));
    const UwRubyMethod constant = {UW_RUBY_VALUE, .space = space};
    g_hash_table_insert(outer->constants, (void *)name,
                        uw_ruby_hold(reader, &constant, sizeof constant));
    return space;
}

/* The side and all that it inherits from, each once and nearest first. */
static GPtrArray *ancestors(UwRubySide *side)
{
    GPtrArray *found = g_ptr_array_new();
    g_autoptr(GPtrArray) pending = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (g_ptr_array_add(pending, side); pending->len > 0;) {
        side = g_ptr_array_remove_index(pending, pending->len - 1);
        if (!g_hash_table_add(seen, side))
            continue;
        g_ptr_array_add(found, side);
        for (size_t i = side->bases->len; i-- > 0;)
            g_ptr_array_add(pending, side->bases->pdata[i]);
    }
    return found;
}

UwRubyMethod *uw_ruby_find(UwRubySide *side, const char *name)
{
    UwRubyMethod *guess = NULL;
    g_autoptr(GPtrArray) sides = ancestors(side);
    UW_EACH (const UwRubySide, each, sides) {
        UwRubyMethod *method = g_hash_table_lookup(each->methods, name);
        if (method != NULL && !method->is_guess)
            return method;
        guess = guess != NULL ? guess : method;
    }
    return guess;
}

bool uw_ruby_has_foreign(UwRubySide *side)
{
    g_autoptr(GPtrArray) sides = ancestors(side);
    UW_EACH (const UwRubySide, each, sides)
        if (each->foreign->len > 0 || each->open != NULL || !each->space->is_own)
            return true;
    return false;
}

static const UwRubyMethod *find_inherited(UwRubySpace *space, const char *name)
{
    g_autoptr(GPtrArray) sides = ancestors(&space->instance);
    UW_EACH (const UwRubySide, side, sides)
        if (g_hash_table_contains(side->space->constants, name))
            return g_hash_table_lookup(side->space->constants, name);
    return NULL;
}

static const UwRubyMethod *find_lexical(UwRubyPlace at, const char *name)
{
    const UwRubyMethod *found = NULL;
    for (const UwRubyNest *nest = at.nest; found == NULL && nest->outer != NULL; nest = nest->outer)
        found = g_hash_table_lookup(nest->space->constants, name);
    found = found != NULL ? found : find_inherited(at.nest->space, name);
    return found != NULL ? found : g_hash_table_lookup(at.reader->root->constants, name);
}

UwRubySpace *uw_ruby_resolve(UwRubyPlace at, TSNode node)
{
    if (uw_syntax_is(node, "self"))
        return at.self == &at.self->space->self ? at.self->space : NULL;
    bool is_bare = uw_syntax_is(node, "constant");
    const char *name = uw_ruby_is_constant(node)
                           ? uw_ruby_text(at, is_bare ? node : uw_syntax_field(node, "name"))
                           : NULL;
    if (name == NULL || at.depth++ > UW_RUBY_DEPTH_LIMIT)
        return NULL;
    TSNode scope = uw_syntax_field(node, "scope");
    UwRubySpace *outer = ts_node_is_null(scope) ? at.reader->root : uw_ruby_resolve(at, scope);
    const UwRubyMethod *found = is_bare         ? find_lexical(at, name)
                                : outer != NULL ? find_inherited(outer, name)
                                                : NULL;
    return found != NULL ? found->space : NULL;
}

UwRubyMethod *uw_ruby_define(UwRubyPlace at, UwRubySide *side, const char *name,
                             UwRubyMethod method)
{
    UwRubyMethod *earlier = g_hash_table_lookup(side->methods, name);
    if (earlier != NULL && method.is_guess)
        return earlier;
    method.at = at;
    method.at.self = side;
    method.other = earlier != NULL && !earlier->is_guess ? earlier : NULL;
    UwRubyMethod *kept = uw_ruby_hold(at.reader, &method, sizeof method);
    g_hash_table_insert(side->methods, (void *)name, kept);
    return kept;
}

const char *uw_ruby_mix(UwRubyReader *reader, const char *hash, const char *text)
{
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
    digest[2 * sizeof(guint64)] = '\0';
    return uw_ruby_say(reader, "%" G_GINT64_MODIFIER "x",
                       g_ascii_strtoull(digest, NULL, 16) +
                           g_ascii_strtoull(hash != NULL ? hash : "0", NULL, 16));
}

void uw_ruby_open(UwRubyPlace at, UwRubySide *side, const char *why)
{
    if (side->open == NULL)
        side->open = uw_ruby_say(at.reader, "%s %s", at.file->path, why);
    if (at.file->hash == NULL) {
        g_autofree char *text = uw_text_dup(at.file->syntax->text);
        g_autoptr(GRegex) noise =
            g_regex_new("^[ \\t]*#(?!\\{).*|\\s", G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
        g_autofree char *code = g_regex_replace_literal(noise, text, -1, 0, "", 0, NULL);
        ((UwRubyFile *)at.file)->hash = uw_ruby_mix(at.reader, NULL, code != NULL ? code : text);
    }
    side->source = uw_ruby_mix(at.reader, side->source, at.file->hash);
}

void uw_ruby_deprecate(UwRubyPlace at, UwRubyMethod *method, TSNode mark)
{
    if (method == NULL || ts_node_is_null(mark))
        return;
    UwSpan span = uw_syntax_span(mark);
    TSNode last = ts_node_next_named_sibling(mark);
    span.end = uw_syntax_is(last, "heredoc_body") ? ts_node_end_byte(last) : span.end;
    /* A tag goes on over the lines of the comment that are indented. */
    for (; uw_syntax_is(mark, "comment") && uw_syntax_is(last, "comment") &&
           uw_text_find(at.file->syntax->text, uw_syntax_span(last), "#  ").end ==
               ts_node_start_byte(last) + 3;
         last = ts_node_next_named_sibling(last))
        span.end = ts_node_end_byte(last);
    span.end = MIN(span.end, span.start + NOTE_LIMIT);
    const char *note = uw_ruby_keep(at.reader->strings, at.file->syntax, span);
    g_autofree char *valid = g_strchomp(g_utf8_make_valid(note != NULL ? note : "", -1));
    method->mark = (UwDraftMember){.note = uw_ruby_say(at.reader, "%s", valid),
                                   .file = at.file->path,
                                   .line = ts_node_start_point(mark).row + 1};
}
