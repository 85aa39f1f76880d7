#include "ecosystems/rubygems/value.h"

#include "core/base/path.h"

#include <string.h>

/* A `gem` line costs about 20. */
#define WORK_LIMIT 4000000
#define TEXT_LIMIT (4 * UW_KIB)
#define LIST_NESTING_LIMIT 8

const UwRubyValue uw_ruby_unknown = {UW_RUBY_UNKNOWN};
static const UwRubyValue unset = {UW_RUBY_UNSET};
static const UwRubyValue nil = {UW_RUBY_NIL};
static const UwRubyValue here = {UW_RUBY_TEXT, "."};

static void free_value(void *data)
{
    UwRubyValue *value = data;
    g_clear_pointer(&value->items, g_ptr_array_unref);
    g_free(value);
}

UwRubyValues *uw_ruby_values_new(UwTree *tree)
{
    UwRubyValues *values = g_new(UwRubyValues, 1);
    *values =
        (UwRubyValues){tree, g_ptr_array_new_with_free_func(free_value), g_string_chunk_new(4096)};
    return values;
}

bool uw_ruby_values_spend(UwRubyValues *values, size_t amount)
{
    values->work += amount;
    return values->work <= WORK_LIMIT;
}

void uw_ruby_values_free(UwRubyValues *values)
{
    g_ptr_array_unref(values->all);
    g_string_chunk_free(values->strings);
    g_free(values);
}

static UwRubyValue *new_value(UwRubyScope *scope, UwRubyKind kind)
{
    UwRubyValue *value = g_new(UwRubyValue, 1);
    *value = (UwRubyValue){.kind = kind, .items = kind != UW_RUBY_TEXT ? g_ptr_array_new() : NULL};
    g_ptr_array_add(scope->values->all, value);
    uw_ruby_values_spend(scope->values, 4);
    return value;
}

static const UwRubyValue *new_text(UwRubyScope *scope, const char *text, const char *path,
                                   UwSpan span)
{
    size_t length = strlen(text);
    if (length > TEXT_LIMIT || !uw_ruby_values_spend(scope->values, length / 16))
        return &uw_ruby_unknown;
    UwRubyValue *value = new_value(scope, UW_RUBY_TEXT);
    value->text = g_string_chunk_insert(scope->values->strings, text);
    value->path = path;
    value->span = span;
    return value;
}

static const UwRubyValue *computed_text(UwRubyScope *scope, const char *text)
{
    return new_text(scope, text, NULL, (UwSpan){0});
}

const UwRubyValue *uw_ruby_item(const UwRubyValue *list, size_t index)
{
    const UwRubyValue *item = list->kind == UW_RUBY_LIST ? uw_each_at(list->items, index) : NULL;
    return item != NULL ? item : &uw_ruby_unknown;
}

const UwRubyValue *uw_ruby_get(const UwRubyValue *hash, const char *key)
{
    if (hash == NULL || hash->kind != UW_RUBY_HASH)
        return NULL;
    for (unsigned i = hash->items->len; i > 0; i -= 2)
        if (strcmp(((const UwRubyValue *)hash->items->pdata[i - 2])->text, key) == 0)
            return hash->items->pdata[i - 1];
    return NULL;
}

static bool collect_texts(UwRubyValues *values, const UwRubyValue *value, GPtrArray *texts,
                          unsigned depth)
{
    if (depth > LIST_NESTING_LIMIT || !uw_ruby_values_spend(values, 1))
        return false;
    if (value->kind == UW_RUBY_TEXT)
        g_ptr_array_add(texts, (void *)value);
    if (value->kind == UW_RUBY_LIST)
        UW_EACH (const UwRubyValue, item, value->items)
            if (!collect_texts(values, item, texts, depth + 1))
                return false;
    return value->kind != UW_RUBY_UNKNOWN && value->kind != UW_RUBY_UNSET;
}

bool uw_ruby_collect_texts(UwRubyValues *values, const UwRubyValue *value, GPtrArray *texts)
{
    return collect_texts(values, value, texts, 0);
}

char *uw_ruby_tree_path(const UwRubyScope *scope, const UwRubyValue *path)
{
    g_autofree char *folder = g_path_get_dirname(scope->path);
    return path->kind == UW_RUBY_TEXT ? uw_path_join(folder, path->text) : NULL;
}

const UwRubyValue *uw_ruby_read_file(UwRubyScope *scope, const UwRubyValue *path)
{
    g_autofree char *file = uw_ruby_tree_path(scope, path);
    g_autoptr(GBytes) bytes = file != NULL && uw_ruby_values_spend(scope->values, 1000)
                                  ? uw_tree_read(scope->values->tree, file, TEXT_LIMIT, NULL)
                                  : NULL;
    if (bytes == NULL)
        return &uw_ruby_unknown;
    g_autofree char *text = uw_text_dup(bytes);
    size_t start = uw_text_mark_length(bytes);
    size_t end = strlen(g_strchomp(text));
    return new_text(scope, text + start, g_string_chunk_insert(scope->values->strings, file),
                    (UwSpan){start, end});
}

/* Literals. */

static const UwRubyValue *as_written(UwRubyScope *scope, TSNode node)
{
    g_autofree char *text = uw_syntax_text(scope->syntax, node);
    size_t colon = uw_syntax_is(node, "simple_symbol");
    UwSpan span = uw_syntax_span(node);
    return new_text(scope, text + colon, scope->path, (UwSpan){span.start + colon, span.end});
}

static const UwRubyValue *evaluate_nil(UwRubyScope *scope G_GNUC_UNUSED, TSNode node G_GNUC_UNUSED)
{
    return &nil;
}

static const UwRubyValue *evaluate_inside(UwRubyScope *scope, TSNode node)
{
    bool has_one = ts_node_is_null(uw_syntax_child(node, 1));
    return has_one ? uw_ruby_evaluate(scope, uw_syntax_child(node, 0)) : &uw_ruby_unknown;
}

static const UwRubyValue *evaluate_string(UwRubyScope *scope, TSNode node)
{
    g_autoptr(GString) text = g_string_new(NULL);
    const UwRubyValue *place = &here;
    unsigned variables = 0;
    UW_SYNTAX_EACH (child, node) {
        const UwRubyValue *part = uw_ruby_evaluate(scope, child);
        if (part->kind != UW_RUBY_TEXT || text->len > TEXT_LIMIT)
            return &uw_ruby_unknown;
        g_string_append(text, part->text);
        if (uw_syntax_is(child, "interpolation"))
            place = ++variables == 1 ? part : &here;
        else if (variables == 0)
            place = part;
    }
    return new_text(scope, text->str, place->path, place->span);
}

/* Adds a `key: value` pair, or a `**hash`. */
static bool add_pair(UwRubyScope *scope, UwRubyValue *hash, TSNode node)
{
    if (!uw_syntax_is(node, "pair")) {
        const UwRubyValue *other = evaluate_inside(scope, node);
        if (other->kind != UW_RUBY_HASH || !uw_ruby_values_spend(scope->values, other->items->len))
            return false;
        g_ptr_array_extend(hash->items, other->items, NULL, NULL);
        return true;
    }
    const UwRubyValue *key = uw_ruby_evaluate(scope, uw_syntax_field(node, "key"));
    if (key->kind != UW_RUBY_TEXT)
        return false;
    g_ptr_array_add(hash->items, (void *)key);
    g_ptr_array_add(hash->items, (void *)uw_ruby_evaluate(scope, uw_syntax_field(node, "value")));
    return true;
}

static const UwRubyValue *evaluate_hash(UwRubyScope *scope, TSNode node)
{
    UwRubyValue *hash = new_value(scope, UW_RUBY_HASH);
    UW_SYNTAX_EACH (child, node)
        if (!add_pair(scope, hash, child))
            return &uw_ruby_unknown;
    return hash;
}

static const UwRubyValue *evaluate_list(UwRubyScope *scope, TSNode node)
{
    UwRubyValue *list = new_value(scope, UW_RUBY_LIST);
    UwRubyValue *options = NULL;
    UW_SYNTAX_EACH (child, node) {
        if (uw_syntax_is(child, "pair") || uw_syntax_is(child, "hash_splat_argument")) {
            options = options != NULL ? options : new_value(scope, UW_RUBY_HASH);
            if (!add_pair(scope, options, child))
                g_ptr_array_add(list->items, (void *)&uw_ruby_unknown);
            continue;
        }
        const UwRubyValue *item = uw_ruby_evaluate(scope, child);
        if (!uw_syntax_is(child, "splat_argument") || item->kind != UW_RUBY_LIST)
            g_ptr_array_add(list->items, (void *)item);
        else if (uw_ruby_values_spend(scope->values, item->items->len))
            g_ptr_array_extend(list->items, item->items, NULL, NULL);
        else
            return &uw_ruby_unknown;
    }
    if (options != NULL)
        g_ptr_array_add(list->items, options);
    return list;
}

/* Names and operators. */

static const UwRubyValue *evaluate_name(UwRubyScope *scope, TSNode node)
{
    g_autofree char *name = uw_syntax_text(scope->syntax, node);
    if (strcmp(name, "__dir__") == 0)
        return &here;
    if (strcmp(name, "__FILE__") == 0)
        return computed_text(scope, uw_path_name(scope->path));
    const UwRubyValue *value = g_hash_table_lookup(scope->variables, name);
    return value != NULL ? value : &uw_ruby_unknown;
}

static const UwRubyValue *evaluate_element(UwRubyScope *scope, TSNode node)
{
    TSNode object = uw_syntax_field(node, "object");
    if (uw_syntax_equals(scope->syntax, object, "ENV"))
        return &unset;
    const UwRubyValue *key = uw_ruby_evaluate(scope, uw_syntax_child(node, 1));
    const UwRubyValue *hash = uw_ruby_evaluate(scope, object);
    if (key->kind != UW_RUBY_TEXT || hash->kind != UW_RUBY_HASH ||
        !uw_ruby_values_spend(scope->values, hash->items->len / 16))
        return &uw_ruby_unknown;
    const UwRubyValue *value = uw_ruby_get(hash, key->text);
    return value != NULL ? value : &uw_ruby_unknown;
}

static const UwRubyValue *evaluate_binary(UwRubyScope *scope, TSNode node)
{
    const char *sign = uw_syntax_type(uw_syntax_field(node, "operator"));
    const UwRubyValue *left = uw_ruby_evaluate(scope, uw_syntax_field(node, "left"));
    const UwRubyValue *right = uw_ruby_evaluate(scope, uw_syntax_field(node, "right"));
    if (strcmp(sign, "||") == 0)
        return left->kind == UW_RUBY_UNSET || left->kind == UW_RUBY_NIL ? right : left;
    if (strcmp(sign, "+") != 0 || left->kind != UW_RUBY_TEXT || right->kind != UW_RUBY_TEXT ||
        uw_syntax_is(uw_syntax_field(node, "right"), "integer"))
        return &uw_ruby_unknown;
    g_autofree char *joined = g_strconcat(left->text, right->text, NULL);
    bool left_is_sign = strpbrk(left->text, "0123456789") == NULL;
    return new_text(scope, joined, left_is_sign ? right->path : NULL, right->span);
}

/* Library calls, each given its list of arguments. */

static const UwRubyValue *call_same(UwRubyScope *scope G_GNUC_UNUSED, const UwRubyValue *arguments)
{
    return arguments;
}

static const UwRubyValue *call_first(UwRubyScope *scope G_GNUC_UNUSED, const UwRubyValue *arguments)
{
    return uw_ruby_item(arguments, 0);
}

static const UwRubyValue *call_fetch(UwRubyScope *scope G_GNUC_UNUSED, const UwRubyValue *arguments)
{
    return uw_ruby_item(arguments, 1);
}

static const UwRubyValue *call_read(UwRubyScope *scope, const UwRubyValue *arguments)
{
    return uw_ruby_read_file(scope, uw_ruby_item(arguments, 0));
}

static const UwRubyValue *join_paths(UwRubyScope *scope, const UwRubyValue *a, const UwRubyValue *b)
{
    if (a->kind != UW_RUBY_TEXT || b->kind != UW_RUBY_TEXT)
        return &uw_ruby_unknown;
    g_autofree char *joined = g_strconcat(a->text, "/", b->text, NULL);
    return computed_text(scope, joined);
}

static const UwRubyValue *call_join(UwRubyScope *scope, const UwRubyValue *arguments)
{
    const UwRubyValue *path = uw_ruby_item(arguments, 0);
    for (unsigned i = 1; i < arguments->items->len; i++)
        path = join_paths(scope, path, uw_ruby_item(arguments, i));
    return path;
}

static const UwRubyValue *call_expand_path(UwRubyScope *scope, const UwRubyValue *arguments)
{
    const UwRubyValue *path = uw_ruby_item(arguments, 0);
    if (path->kind != UW_RUBY_TEXT || *path->text == '~' || *path->text == '/')
        return &uw_ruby_unknown;
    return arguments->items->len > 1 ? join_paths(scope, uw_ruby_item(arguments, 1), path) : path;
}

static const UwRubyValue *call_dirname(UwRubyScope *scope, const UwRubyValue *arguments)
{
    static const UwRubyValue up = {UW_RUBY_TEXT, ".."};
    return join_paths(scope, uw_ruby_item(arguments, 0), &up);
}

static const struct {
    const char *receiver, *method;
    const UwRubyValue *(*call)(UwRubyScope *scope, const UwRubyValue *arguments);
} library[] = {
    {"ENV", "fetch", call_fetch},
    {"File", "read", call_read},
    {"IO", "read", call_read},
    {"File", "join", call_join},
    {"File", "expand_path", call_expand_path},
    {"File", "dirname", call_dirname},
    {"Gem::Requirement", "new", call_same},
    {"Gem::Version", "new", call_first},
};

static const UwRubyValue *evaluate_call(UwRubyScope *scope, TSNode node)
{
    TSNode receiver = uw_syntax_field(node, "receiver");
    TSNode arguments = uw_syntax_field(node, "arguments");
    g_autofree char *method = uw_syntax_text(scope->syntax, uw_syntax_field(node, "method"));
    if (method == NULL)
        return &uw_ruby_unknown;
    if (ts_node_is_null(arguments)) {
        bool changes_nothing =
            g_strv_contains(UW_STRV("freeze", "dup", "to_s", "strip", "chomp"), method);
        return changes_nothing ? uw_ruby_evaluate(scope, receiver) : &uw_ruby_unknown;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(library); i++) {
        if (strcmp(method, library[i].method) != 0 ||
            !uw_syntax_equals(scope->syntax, receiver, library[i].receiver))
            continue;
        TSNode block = uw_syntax_field(node, "block");
        if (library[i].call == call_fetch && !ts_node_is_null(block))
            return evaluate_inside(scope, uw_syntax_field(block, "body"));
        const UwRubyValue *list = uw_ruby_evaluate(scope, arguments);
        return list->kind == UW_RUBY_LIST ? library[i].call(scope, list) : &uw_ruby_unknown;
    }
    return &uw_ruby_unknown;
}

static const struct {
    const char *type;
    const UwRubyValue *(*evaluate)(UwRubyScope *scope, TSNode node);
} forms[] = {
    {"string", evaluate_string},
    {"string_content", as_written},
    {"argument_list", evaluate_list},
    {"simple_symbol", as_written},
    {"hash_key_symbol", as_written},
    {"identifier", evaluate_name},
    {"constant", evaluate_name},
    {"instance_variable", evaluate_name},
    {"global_variable", evaluate_name},
    {"file", evaluate_name},
    {"call", evaluate_call},
    {"integer", as_written},
    {"float", as_written},
    {"true", as_written},
    {"false", evaluate_nil},
    {"nil", evaluate_nil},
    {"bare_string", evaluate_string},
    {"bare_symbol", evaluate_string},
    {"delimited_symbol", evaluate_string},
    {"array", evaluate_list},
    {"string_array", evaluate_list},
    {"symbol_array", evaluate_list},
    {"right_assignment_list", evaluate_list},
    {"hash", evaluate_hash},
    {"interpolation", evaluate_inside},
    {"parenthesized_statements", evaluate_inside},
    {"splat_argument", evaluate_inside},
    {"element_reference", evaluate_element},
    {"binary", evaluate_binary},
};

const UwRubyValue *uw_ruby_evaluate(UwRubyScope *scope, TSNode node)
{
    const UwRubyValue *value = &uw_ruby_unknown;
    if (scope->depth >= UW_RUBY_DEPTH_LIMIT || !uw_ruby_values_spend(scope->values, 1))
        return value;
    const char *type = uw_syntax_type(node);
    scope->depth++;
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++)
        if (strcmp(type, forms[i].type) == 0) {
            value = forms[i].evaluate(scope, node);
            break;
        }
    scope->depth--;
    return value;
}
