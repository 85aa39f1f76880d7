/* What a gem promises beyond its methods: which classes inherit from which, and which keys and
 * symbols it knows. */
#include "core/base/path.h"
#include "core/guarantee.h"
#include "ecosystems/rubygems/ruby/reader.h"

#include <string.h>

#define ANCESTOR_LIMIT 32

static const UwRubySpace *superclass_of(const UwRubySpace *class)
{
    UW_EACH (const UwRubySide, base, class->instance.bases)
        if (base->space->is_class)
            return base->space;
    return NULL;
}

static void promise_ancestor(UwRubyReader *reader, UwDraft *draft, const UwRubySpace *class,
                             const char *ancestor)
{
    uw_draft_guarantee(
        draft, reader->root->constants_shape,
        (UwGuarantee){uw_ruby_say(reader, UW_RUBY_HEIRS " %s", ancestor),
                      uw_ruby_say(reader, "`%s` inherits from `%s`", class->name, ancestor),
                      class->name, .is_on_demand = true});
}

/* An ancestor that is not the gem's is known only by its name. */
static void promise_foreign(UwRubyReader *reader, UwDraft *draft, const UwRubySpace *class,
                            const char *ancestor)
{
    ancestor += strspn(ancestor, ":");
    promise_ancestor(reader, draft, class, ancestor);
    bool is_error = strstr(ancestor, "Err") != NULL || g_str_has_suffix(class->name, "Error");
    if (is_error && !g_strv_contains(UW_STRV("Exception", "ScriptError", "LoadError", "SyntaxError",
                                             "NotImplementedError", "SecurityError", "Interrupt",
                                             "NoMemoryError", "SystemStackError", "SystemExit"),
                                     ancestor))
        promise_ancestor(reader, draft, class, "StandardError");
}

void uw_ruby_write_ancestors(UwRubyReader *reader, UwDraft *draft, const UwRubySpace *class)
{
    const UwRubySpace *above = class->is_class ? class : NULL;
    for (unsigned i = 0; above != NULL && i < ANCESTOR_LIMIT; i++, above = superclass_of(above)) {
        if (above != class)
            uw_draft_guarantee(
                draft, above->self.shape,
                (UwGuarantee){UW_RUBY_HEIRS,
                              uw_ruby_say(reader, "`%s` inherits from it", class->name),
                              class->name});
        if (above->is_core)
            promise_foreign(reader, draft, class, above->name);
        UW_EACH (const char, name, above->instance.foreign)
            promise_foreign(reader, draft, class, name);
    }
}

static bool is_letter(char c)
{
    return g_ascii_isalnum(c) || c == '_';
}

/* Symbols, keys, words in quotes, and the names of methods, which a key may be sent to. */
static void add_words(UwRubyReader *reader, GHashTable *words, const char *text)
{
    bool is_in_list = false; /* of `%i` or `%w` */
    for (const char *at = text, *end = NULL; *at != '\0'; at = end) {
        for (end = at; is_letter(*end);)
            end++;
        char before = (char)(at > text ? at[-1] : '\n');
        if (end == at) {
            bool is_comment = *at == '#' && g_ascii_isspace(before) && at[1] != '{';
            is_in_list &= strchr(")]}", *at) == NULL;
            end = at + (is_comment ? strcspn(at, "\n") : 1);
        } else if (before == '%' && end == at + 1 && strchr("iIwW", *at) != NULL) {
            is_in_list = true;
        } else if (is_in_list || before == ':' || *end == ':' ||
                   (strchr("\"'", before) != NULL && *end == before) ||
                   (at - text >= 4 && strncmp(at - 4, "def ", 4) == 0) ||
                   (at - text >= 9 && strncmp(at - 9, "def self.", 9) == 0)) {
            g_autofree char *word = g_strndup(at, end - at);
            g_hash_table_add(words, g_string_chunk_insert_const(reader->strings, word));
        }
    }
}

static void write_words(UwDraft *draft, UwShapeId owner, GHashTable *words)
{
    UwShapeId all = uw_draft_shape(draft, UW_SHAPE_OBJECT, NULL, UW_DRAFT_DATA);
    GHashTableIter iter;
    g_hash_table_iter_init(&iter, words);
    for (void *word; g_hash_table_iter_next(&iter, &word, NULL);)
        uw_draft_add(draft, all, (UwDraftMember){UW_ROLE_VALUE, word});
    uw_draft_add(draft, owner, (UwDraftMember){UW_ROLE_TYPE, UW_WORDS, all});
}

void uw_ruby_write_words(UwRubyReader *reader, UwDraft *draft, UwShapeId owners)
{
    g_autoptr(GHashTable) words = g_hash_table_new(g_str_hash, g_str_equal);
    UW_EACH (const UwRubyFile, file, reader->files) {
        g_autofree char *text = uw_text_dup(file->syntax->text);
        add_words(reader, words, text);
        /* A plugin is often loaded from the file of its name. */
        const char *name = uw_path_name(file->path);
        g_hash_table_add(words, (void *)uw_ruby_say(reader, "%.*s", (int)strcspn(name, "."), name));
    }
    write_words(draft, owners, words);
}

/* Adds the keys that are read from the variable `name`. False if it is used in any other way. */
static bool find_keys(UwRubyPlace at, TSNode node, const char *name, GHashTable *keys)
{
    const UwSyntax *syntax = at.file->syntax;
    if (at.depth++ > UW_RUBY_DEPTH_LIMIT || uw_syntax_is(node, "super") ||
        (uw_syntax_is(node, "identifier") && uw_syntax_equals(syntax, node, "binding")))
        return false;
    if (uw_syntax_is(node, "identifier") || uw_syntax_is(node, "hash_key_symbol"))
        return !uw_syntax_equals(syntax, node, name);
    TSNode object = uw_syntax_child(node, 0), key = {0};
    if (uw_syntax_is(node, "element_reference"))
        key = uw_syntax_child(node, 1);
    else if (uw_syntax_is(node, "call") &&
             g_strv_contains(UW_STRV("fetch", "delete", "key?", "has_key?", "include?", "dig"),
                             uw_ruby_text(at, uw_syntax_field(node, "method")) ?: ""))
        key = uw_ruby_argument(node, 0);
    const char *word = uw_ruby_word(at.reader->strings, syntax, key);
    bool is_read = word != NULL && uw_syntax_equals(syntax, object, name);
    if (is_read)
        g_hash_table_add(keys, (void *)word);
    UW_SYNTAX_EACH (child, node)
        if (!(is_read && ts_node_eq(child, object)) && !find_keys(at, child, name, keys))
            return false;
    return true;
}

void uw_ruby_write_keys(UwDraft *draft, const UwRubyMethod *method, UwShapeId signature)
{
    TSNode last = {0};
    UW_SYNTAX_EACH (parameter, uw_syntax_field(method->node, "parameters"))
        last = uw_syntax_is(parameter, "block_parameter") ? last : parameter;
    bool takes_options = uw_syntax_is(last, "hash_splat_parameter") ||
                         (uw_syntax_is(last, "optional_parameter") &&
                          uw_syntax_is(uw_syntax_field(last, "value"), "hash"));
    const char *name =
        takes_options ? uw_ruby_text(method->at, uw_syntax_field(last, "name")) : NULL;
    if (name == NULL)
        return;
    g_autoptr(GHashTable) keys = g_hash_table_new(g_str_hash, g_str_equal);
    if (find_keys(method->at, uw_syntax_field(method->node, "body"), name, keys))
        write_words(draft, signature, keys);
}
