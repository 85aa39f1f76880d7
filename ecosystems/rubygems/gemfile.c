#include "ecosystems/rubygems/gemfile.h"

#include "ecosystems/rubygems/dsl.h"

#include <string.h>

#define INCLUDE_DEPTH_LIMIT 32

static void walk_node(UwGemWalk *walk, TSNode node);

static char *text_of(const UwGemWalk *walk, TSNode node)
{
    return uw_syntax_text(walk->scope.syntax, node);
}

void uw_gem_walk_doubt(const UwGemWalk *walk, TSNode node)
{
    UwSpan span = uw_syntax_span(node);
    const char *file = g_bytes_get_data(walk->scope.syntax->text, NULL);
    g_autofree char *code = g_strndup(file + span.start, MIN(span.end - span.start, 400));
    code[strcspn(code, "\r\n")] = '\0';
    g_autofree char *shown = uw_text_one_line(code, 60);
    uw_ruby_values_spend(walk->gemfile->values, 100);
    uw_gaps_add(walk->gemfile->doubts, walk->scope.path,
                "line %u: which gems `%s` declares cannot be told from the files alone; commit a "
                "lockfile, which settles it",
                ts_node_start_point(node).row + 1, shown);
}

static void walk_children(UwGemWalk *walk, TSNode node)
{
    UW_SYNTAX_EACH (child, node)
        walk_node(walk, child);
}

/* Variables. */

static void assign(UwGemWalk *walk, TSNode target, const UwRubyValue *value)
{
    g_hash_table_insert(walk->scope.variables, text_of(walk, target), (void *)value);
    g_ptr_array_add(walk->assigned, text_of(walk, target));
}

static bool is_variable(TSNode node)
{
    return g_strv_contains(
        UW_STRV("identifier", "constant", "instance_variable", "global_variable"),
        uw_syntax_type(node));
}

/* Every variable that `node` names may have changed. */
static void forget(UwGemWalk *walk, TSNode node, unsigned levels)
{
    if (is_variable(node))
        assign(walk, node, &uw_ruby_unknown);
    else if (levels > 0)
        UW_SYNTAX_EACH (child, node)
            forget(walk, child, levels - 1);
}

static void forget_since(UwGemWalk *walk, unsigned mark)
{
    for (unsigned i = mark; i < walk->assigned->len; i++)
        g_hash_table_insert(walk->scope.variables, g_strdup(walk->assigned->pdata[i]),
                            (void *)&uw_ruby_unknown);
    g_ptr_array_set_size(walk->assigned, (int)mark);
}

static void walk_assignment(UwGemWalk *walk, TSNode node)
{
    TSNode left = uw_syntax_field(node, "left");
    TSNode right = uw_syntax_field(node, "right");
    walk_node(walk, right);
    const UwRubyValue *value = uw_ruby_evaluate(&walk->scope, right);
    if (is_variable(left)) {
        assign(walk, left, value);
    } else if (uw_syntax_is(left, "call")) {
        g_autofree char *name = text_of(walk, uw_syntax_field(left, "method"));
        g_autofree char *setter = g_strconcat(name != NULL ? name : "", "=", NULL);
        UwGemMethod method = uw_gem_find_method(walk, setter, true);
        if (method != NULL)
            method(walk, &(UwGemCall){node, value});
    } else {
        forget(walk, left, 3);
    }
}

static void walk_update(UwGemWalk *walk, TSNode node)
{
    walk_node(walk, uw_syntax_field(node, "right"));
    forget(walk, uw_syntax_field(node, "left"), 1);
}

/* Control flow. */

/* Each part may or may not run, so what it assigns holds only inside it. */
static void walk_branches(UwGemWalk *walk, TSNode node)
{
    bool was_optional = walk->block.optional;
    walk->block.optional = true;
    UW_SYNTAX_EACH (child, node) {
        unsigned mark = walk->assigned->len;
        walk_node(walk, child);
        forget_since(walk, mark);
    }
    walk->block.optional = was_optional;
}

static void walk_binary(UwGemWalk *walk, TSNode node)
{
    if (uw_syntax_is(uw_syntax_field(node, "operator"), "<<"))
        forget(walk, uw_syntax_field(node, "left"), 0);
    walk_branches(walk, node);
}

/* A block or a method, which runs any number of times with any arguments. */
static void walk_closure(UwGemWalk *walk, TSNode node)
{
    if (uw_syntax_is(node, "method"))
        g_hash_table_add(walk->gemfile->methods, text_of(walk, uw_syntax_field(node, "name")));
    forget(walk, uw_syntax_field(node, "parameters"), 3);
    forget(walk, uw_syntax_field(node, "pattern"), 3);
    walk_branches(walk, node);
}

/* Unrolls `LIST.each do |item|`, `PAIRS.each do |a, b|` and `HASH.each do |key, value|`. */
static bool walk_loop(UwGemWalk *walk, TSNode receiver, TSNode block)
{
    const UwRubyValue *all = uw_ruby_evaluate(&walk->scope, receiver);
    g_autoptr(GArray) names = uw_syntax_children(uw_syntax_field(block, "parameters"));
    bool is_hash = all->kind == UW_RUBY_HASH;
    if (all->items == NULL || names->len == 0 || (is_hash && names->len != 2))
        return false;
    for (unsigned i = 0; i < names->len; i++)
        if (!is_variable(g_array_index(names, TSNode, i)))
            return false;
    for (unsigned turn = 0; turn < all->items->len; turn += is_hash ? 2 : 1) {
        if (!uw_ruby_values_spend(walk->gemfile->values, names->len))
            break;
        const UwRubyValue *item = all->items->pdata[turn];
        for (unsigned i = 0; i < names->len; i++)
            assign(walk, g_array_index(names, TSNode, i),
                   is_hash           ? all->items->pdata[turn + i]
                   : names->len == 1 ? item
                                     : uw_ruby_item(item, i));
        walk_node(walk, uw_syntax_field(block, "body"));
    }
    forget(walk, uw_syntax_field(block, "parameters"), 1);
    return true;
}

/* Calls. */

static void walk_dsl_call(UwGemWalk *walk, TSNode node, UwGemMethod method)
{
    UwGemBlock outside = walk->block;
    const UwRubyValue *arguments =
        uw_ruby_evaluate(&walk->scope, uw_syntax_field(node, "arguments"));
    method(walk, &(UwGemCall){node, arguments});
    walk_node(walk, uw_syntax_field(uw_syntax_field(node, "block"), "body"));
    walk->block = outside;
}

static bool passes_spec(const UwGemWalk *walk, TSNode call)
{
    g_autofree char *spec = text_of(walk, walk->spec);
    UW_SYNTAX_EACH (argument, uw_syntax_field(call, "arguments"))
        if (spec != NULL && uw_syntax_equals(walk->scope.syntax, argument, spec))
            return true;
    return false;
}

/* Whether a call that is no part of the DSL can reach it: a helper from another file can. */
static bool may_declare(const UwGemWalk *walk, TSNode node, const char *name, bool has_receiver)
{
    if (g_strv_contains(UW_STRV("send", "__send__", "public_send"), name))
        return walk->kind != UW_GEM_FILE_GEMFILE || !has_receiver;
    if (walk->kind != UW_GEM_FILE_GEMFILE)
        return passes_spec(walk, node);
    if (has_receiver)
        return uw_syntax_has(uw_syntax_field(node, "arguments"), "self");
    const char *const *harmless =
        UW_STRV("puts", "print", "p", "warn", "raise", "fail", "abort", "exit", "require",
                "require_relative", "load", "lambda", "proc", "format", "sprintf", "Array",
                "String", "Integer", "Pathname", "private", "binding", "__dir__", "__FILE__");
    return !g_strv_contains(harmless, name) && !g_str_has_suffix(name, "?") &&
           !g_hash_table_contains(walk->gemfile->methods, name);
}

static bool changes_receiver(const char *name)
{
    return g_str_has_suffix(name, "!") ||
           g_strv_contains(UW_STRV("push", "append", "unshift", "prepend", "insert", "concat",
                                   "store", "update", "replace", "delete", "delete_if", "clear",
                                   "pop", "shift"),
                           name);
}

static void walk_call(UwGemWalk *walk, TSNode node)
{
    TSNode receiver = uw_syntax_field(node, "receiver");
    TSNode block = uw_syntax_field(node, "block");
    g_autofree char *name = text_of(walk, uw_syntax_field(node, "method"));
    if (name == NULL) {
        walk_children(walk, node);
        return;
    }
    bool has_receiver = !ts_node_is_null(receiver) && !uw_syntax_is(receiver, "self");
    UwGemMethod method = uw_gem_find_method(walk, name, has_receiver);
    if (method != NULL) {
        walk_dsl_call(walk, node, method);
        return;
    }
    if (g_strv_contains(UW_STRV("each", "each_pair"), name) && walk_loop(walk, receiver, block))
        return;
    if (may_declare(walk, node, name, has_receiver))
        uw_gem_walk_doubt(walk, node);
    if (changes_receiver(name))
        forget(walk, receiver, 0);
    walk_node(walk, receiver);
    walk_node(walk, uw_syntax_field(node, "arguments"));
    bool is_spec =
        strcmp(name, "new") == 0 &&
        uw_syntax_equals(walk->scope.syntax, uw_syntax_field(receiver, "name"), "Specification");
    if (is_spec) {
        walk->spec = uw_syntax_child(uw_syntax_field(block, "parameters"), 0);
        walk->gemfile->specifications++;
    }
    /* A specification's block runs exactly once. */
    walk_node(walk, is_spec ? uw_syntax_field(block, "body") : block);
}

/* A name that stands alone is a call, unless it is a variable. */
static void walk_statement(UwGemWalk *walk, TSNode node)
{
    g_autofree char *name = uw_syntax_is(node, "identifier") ? text_of(walk, node) : NULL;
    if (name == NULL || g_hash_table_contains(walk->scope.variables, name)) {
        walk_node(walk, node);
        return;
    }
    UwGemMethod method = uw_gem_find_method(walk, name, false);
    if (method != NULL)
        walk_dsl_call(walk, node, method);
    else if (may_declare(walk, node, name, false))
        uw_gem_walk_doubt(walk, node);
}

static void walk_statements(UwGemWalk *walk, TSNode node)
{
    UW_SYNTAX_EACH (child, node)
        walk_statement(walk, child);
}

/* `STATEMENT if CONDITION`. */
static void walk_modified(UwGemWalk *walk, TSNode node)
{
    walk_node(walk, uw_syntax_field(node, "condition"));
    bool was_optional = walk->block.optional;
    unsigned mark = walk->assigned->len;
    walk->block.optional = true;
    walk_statement(walk, uw_syntax_field(node, "body"));
    walk->block.optional = was_optional;
    forget_since(walk, mark);
}

static const struct {
    const char *type;
    void (*walk)(UwGemWalk *walk, TSNode node);
} forms[] = {
    {"call", walk_call},
    {"assignment", walk_assignment},
    {"operator_assignment", walk_update},
    {"program", walk_statements},
    {"body_statement", walk_statements},
    {"block_body", walk_statements},
    {"then", walk_statements},
    {"else", walk_statements},
    {"begin", walk_statements},
    {"if_modifier", walk_modified},
    {"unless_modifier", walk_modified},
    {"binary", walk_binary},
    {"if", walk_branches},
    {"unless", walk_branches},
    {"elsif", walk_branches},
    {"case", walk_branches},
    {"case_match", walk_branches},
    {"conditional", walk_branches},
    {"while", walk_branches},
    {"until", walk_branches},
    {"rescue", walk_branches},
    {"rescue_modifier", walk_branches},
    {"for", walk_closure},
    {"block", walk_closure},
    {"do_block", walk_closure},
    {"lambda", walk_closure},
    {"method", walk_closure},
    {"singleton_method", walk_closure},
};

static void walk_node(UwGemWalk *walk, TSNode node)
{
    if (ts_node_is_null(node) || !uw_ruby_values_spend(walk->gemfile->values, 1))
        return;
    if (walk->scope.depth >= UW_RUBY_DEPTH_LIMIT) {
        uw_gaps_add(walk->gemfile->gaps, walk->scope.path,
                    "its code is nested more than %d deep, and that part was not read",
                    UW_RUBY_DEPTH_LIMIT);
        return;
    }
    void (*chosen)(UwGemWalk *, TSNode) = walk_children;
    const char *type = uw_syntax_type(node);
    for (size_t i = 0; i < G_N_ELEMENTS(forms) && chosen == walk_children; i++)
        if (strcmp(type, forms[i].type) == 0)
            chosen = forms[i].walk;
    walk->scope.depth++;
    chosen(walk, node);
    walk->scope.depth--;
}

/* Files. */

static UwSyntax *parse_file(UwGemfile *gemfile, const char *path)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) text = uw_tree_read(gemfile->values->tree, path, UW_MANIFEST_LIMIT, &error);
    if (text != NULL && !uw_ruby_values_spend(gemfile->values, 100 + g_bytes_get_size(text) / 4))
        return NULL;
    UwSyntax *syntax = text != NULL ? uw_syntax_parse(tree_sitter_ruby(), text, &error) : NULL;
    if (syntax == NULL)
        uw_gaps_add_error(gemfile->gaps, path, error);
    else if (uw_syntax_fault_line(syntax) > 0)
        uw_gaps_add(
            gemfile->gaps, path,
            "line %u: this is not Ruby in UTF-8, so gems may be missed; `ruby -c` shows why",
            uw_syntax_fault_line(syntax));
    return syntax;
}

void uw_gem_walk_file(const UwGemWalk *from, const char *path, UwGemFileKind kind)
{
    UwGemfile *gemfile = from->gemfile;
    if (g_hash_table_contains(gemfile->open_files, path) ||
        g_hash_table_size(gemfile->open_files) >= INCLUDE_DEPTH_LIMIT) {
        uw_gaps_add(gemfile->gaps, from->scope.path,
                    "it includes %s in a circle, or more than %d files deep", path,
                    INCLUDE_DEPTH_LIMIT);
        return;
    }
    g_autoptr(UwSyntax) syntax = parse_file(gemfile, path);
    if (syntax == NULL)
        return;
    char *kept = g_string_chunk_insert_const(gemfile->values->strings, path);
    if (kind != from->kind)
        g_ptr_array_add(gemfile->gemspecs, kept);
    g_autoptr(GHashTable) variables = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) assigned = uw_strings_new();
    bool shares_variables = kind == from->kind && from->scope.variables != NULL;
    UwGemWalk walk = {
        .gemfile = gemfile,
        .kind = kind,
        .scope = {gemfile->values, kept, syntax,
                  shares_variables ? from->scope.variables : variables, from->scope.depth},
        .block = from->block,
        .assigned = shares_variables ? from->assigned : assigned,
    };
    g_hash_table_add(gemfile->open_files, kept);
    unsigned specifications = gemfile->specifications;
    walk_node(&walk, syntax->root);
    g_hash_table_remove(gemfile->open_files, kept);
    if (kind != from->kind && gemfile->specifications == specifications &&
        uw_syntax_fault_line(syntax) == 0)
        uw_gaps_add(gemfile->doubts, path,
                    "it has no Gem::Specification.new, so its dependencies cannot be told from the "
                    "files alone; commit a lockfile, which settles it");
}

static void read_top(UwGemfile *gemfile, const char *path, UwGemFileKind kind)
{
    uw_gem_walk_file(&(UwGemWalk){.gemfile = gemfile}, path, kind);
    if (!uw_ruby_values_spend(gemfile->values, 0))
        uw_gaps_add(gemfile->gaps, path,
                    "it is too large, or loops too often, to be read to its end");
}

void uw_gemfile_read(UwGemfile *gemfile, const char *path)
{
    read_top(gemfile, path, UW_GEM_FILE_GEMFILE);
}

void uw_gemfile_read_gemspec(UwGemfile *gemfile, const char *path, bool is_own)
{
    read_top(gemfile, path, is_own ? UW_GEM_FILE_OWN_GEMSPEC : UW_GEM_FILE_PATH_GEMSPEC);
}

UwGemfile *uw_gemfile_new(UwTree *tree, GHashTable *gemspecs_by_folder, UwGaps *gaps)
{
    UwGemfile *gemfile = g_new(UwGemfile, 1);
    *gemfile = (UwGemfile){
        .declarations = g_ptr_array_new_with_free_func(g_free),
        .sources = g_ptr_array_new(),
        .gemspecs = g_ptr_array_new(),
        .own_names = g_ptr_array_new(),
        .doubts = uw_gaps_new(),
        .values = uw_ruby_values_new(tree),
        .gemspecs_by_folder = gemspecs_by_folder,
        .gaps = gaps,
        .git_options = uw_strings_new(),
        .methods = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .open_files = g_hash_table_new(g_str_hash, g_str_equal),
    };
    static const char *const built_in[] = {"git", "github", "gitlab", "gist", "bitbucket"};
    for (size_t i = 0; i < G_N_ELEMENTS(built_in); i++)
        uw_strings_add_once(gemfile->git_options, built_in[i]);
    return gemfile;
}

void uw_gemfile_free(UwGemfile *gemfile)
{
    g_ptr_array_unref(gemfile->declarations);
    g_ptr_array_unref(gemfile->sources);
    g_ptr_array_unref(gemfile->gemspecs);
    g_ptr_array_unref(gemfile->own_names);
    g_free(gemfile->floor);
    uw_gaps_free(gemfile->doubts);
    uw_ruby_values_free(gemfile->values);
    g_ptr_array_unref(gemfile->git_options);
    g_hash_table_unref(gemfile->methods);
    g_hash_table_unref(gemfile->open_files);
    g_free(gemfile);
}
