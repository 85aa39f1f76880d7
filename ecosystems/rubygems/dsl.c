#include "ecosystems/rubygems/dsl.h"

#include "core/base/path.h"
#include "ecosystems/rubygems/version.h"

#include <string.h>

static const UwRubyValue *options_of(const UwGemCall *call)
{
    const UwRubyValue *list = call->arguments;
    return list->kind == UW_RUBY_LIST ? uw_ruby_item(list, list->items->len - 1) : NULL;
}

/* NULL if the option is absent or nil. */
static const UwRubyValue *option(const UwGemCall *call, const char *key)
{
    const UwRubyValue *value = uw_ruby_get(options_of(call), key);
    return value != NULL && value->kind != UW_RUBY_NIL ? value : NULL;
}

static char *join_requirements(const GPtrArray *texts, unsigned first)
{
    g_autoptr(GString) range = g_string_new(NULL);
    for (unsigned i = first; i < texts->len && range->len < 4 * UW_KIB; i++) {
        g_string_append(range, i > first ? ", " : "");
        g_string_append(range, ((const UwRubyValue *)texts->pdata[i])->text);
    }
    return g_strstrip(g_strdup(range->str));
}

static void enter_groups(UwGemWalk *walk, const UwRubyValue *groups)
{
    if (groups == NULL)
        return;
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    walk->block.in_group = true;
    walk->block.in_runtime_group |= !uw_ruby_collect_texts(walk->gemfile->values, groups, names);
    UW_EACH (const UwRubyValue, name, names)
        walk->block.in_runtime_group |=
            !g_strv_contains(UW_STRV("development", "test"), name->text);
}

static void apply_gem_options(UwGemWalk *walk, const UwGemCall *call)
{
    enter_groups(walk, option(call, "group"));
    enter_groups(walk, option(call, "groups"));
    walk->block.optional |= option(call, "platform") != NULL || option(call, "platforms") != NULL;
    if (option(call, "source") != NULL) {
        walk->block.source = option(call, "source");
        walk->block.origin = UW_ORIGIN_REGISTRY;
    }
    /* With an unset variable, as in `path: ENV["X"]`, the gem comes from the registry. */
    const UwRubyValue *path = option(call, "path");
    if (path != NULL && path->kind != UW_RUBY_UNSET)
        walk->block.origin = UW_ORIGIN_PATH;
    UW_EACH (const char, key, walk->gemfile->git_options) {
        const UwRubyValue *repository = option(call, key);
        if (repository != NULL && repository->kind != UW_RUBY_UNSET)
            walk->block.origin = UW_ORIGIN_GIT;
    }
}

static bool is_written_in(const UwRubyValue *value, const UwGemWalk *walk, TSNode node)
{
    UwSpan span = uw_syntax_span(node);
    return value->path == walk->scope.path && value->span.start >= span.start &&
           value->span.end <= span.end;
}

/* `texts` holds the name, and then the requirements. */
static void place_range(const UwGemWalk *walk, const UwGemCall *call, const GPtrArray *texts,
                        UwGemDeclaration *declaration)
{
    const UwRubyValue *first = texts->pdata[1];
    const UwRubyValue *last = texts->pdata[texts->len - 1];
    if (first->path == NULL)
        return;
    declaration->range_file = first->path;
    declaration->span = first->span;
    bool are_neighbours =
        first->path == last->path && first->span.end < last->span.start &&
        is_written_in(first, walk, call->node) == is_written_in(last, walk, call->node);
    size_t lengths = 0;
    for (unsigned i = 1; i < texts->len; i++)
        lengths += strlen(((const UwRubyValue *)texts->pdata[i])->text);
    /* Between neighbours there is room for quotes, a comma and an indented new line only. */
    if (are_neighbours && (is_written_in(first, walk, call->node) ||
                           last->span.end - first->span.start <= lengths + 6 * (texts->len - 2)))
        declaration->span.end = last->span.end;
}

static void declare(UwGemWalk *walk, const UwGemCall *call)
{
    UwGemfile *gemfile = walk->gemfile;
    g_autoptr(GPtrArray) texts = g_ptr_array_new();
    bool is_readable = uw_ruby_collect_texts(gemfile->values, call->arguments, texts);
    const UwRubyValue *name = uw_each_at(texts, 0);
    if (name == NULL || *name->text == '\0') {
        uw_gem_walk_doubt(walk, call->node);
        return;
    }
    const UwGemBlock *block = &walk->block;
    size_t end = uw_syntax_span(call->node).end;
    UwGemDeclaration declaration = {
        .name = name->text,
        .file = walk->scope.path,
        .line = ts_node_start_point(call->node).row + 1,
        .range_file = walk->scope.path,
        .span = {end, end},
        .section = block->in_group && !block->in_runtime_group ? "dev" : "dependencies",
        .origin = block->origin,
        .source = block->source,
        .unreadable = !is_readable,
        .optional = block->optional,
    };
    if (is_readable && texts->len > 1) {
        g_autofree char *range = join_requirements(texts, 1);
        declaration.range = g_string_chunk_insert(gemfile->values->strings, range);
        place_range(walk, call, texts, &declaration);
    }
    g_ptr_array_add(gemfile->declarations, g_memdup2(&declaration, sizeof declaration));
}

static void lower_floor(UwGemfile *gemfile, const UwRubyValue *requirements)
{
    g_autoptr(GPtrArray) texts = g_ptr_array_new();
    bool is_readable = uw_ruby_collect_texts(gemfile->values, requirements, texts);
    g_autofree char *written = join_requirements(texts, 0);
    g_autofree char *named = uw_gem_ruby_version(written);
    const char *range = named != NULL ? named : written;
    if (!is_readable || !uw_gem_range_is_valid(range)) {
        gemfile->floor_is_unreadable = true;
        return;
    }
    g_autofree char *floor = uw_gem_versioning.lowest(range);
    if (floor != NULL &&
        (gemfile->floor == NULL || uw_gem_versioning.compare(floor, gemfile->floor) < 0))
        uw_set_string(&gemfile->floor, floor);
}

/* Gemfile methods. */

static void on_gem(UwGemWalk *walk, const UwGemCall *call)
{
    apply_gem_options(walk, call);
    declare(walk, call);
}

static void on_group(UwGemWalk *walk, const UwGemCall *call)
{
    enter_groups(walk, call->arguments);
}

static void on_platforms(UwGemWalk *walk, const UwGemCall *call G_GNUC_UNUSED)
{
    walk->block.optional = true;
}

static void on_git(UwGemWalk *walk, const UwGemCall *call G_GNUC_UNUSED)
{
    walk->block.origin = UW_ORIGIN_GIT;
}

static void on_path(UwGemWalk *walk, const UwGemCall *call G_GNUC_UNUSED)
{
    walk->block.origin = UW_ORIGIN_PATH;
}

static void on_source(UwGemWalk *walk, const UwGemCall *call)
{
    UwGemfile *gemfile = walk->gemfile;
    const UwRubyValue *cooldown = option(call, "cooldown");
    gint64 days = 0;
    if (cooldown != NULL && cooldown->kind == UW_RUBY_TEXT &&
        g_ascii_string_to_signed(cooldown->text, 10, 0, G_MAXINT32, &days, NULL))
        gemfile->cooldown_days = MAX(gemfile->cooldown_days, days);
    walk->block.source = uw_ruby_item(call->arguments, 0);
    walk->block.origin = option(call, "type") != NULL ? UW_ORIGIN_URL : UW_ORIGIN_REGISTRY;
    if (ts_node_is_null(uw_syntax_field(call->node, "block")))
        g_ptr_array_add(gemfile->sources, (void *)walk->block.source);
}

static void on_git_source(UwGemWalk *walk, const UwGemCall *call)
{
    const UwRubyValue *key = uw_ruby_item(call->arguments, 0);
    if (key->kind == UW_RUBY_TEXT && walk->gemfile->git_options->len < 100)
        uw_strings_add_once(walk->gemfile->git_options, key->text);
}

static void on_ruby(UwGemWalk *walk, const UwGemCall *call)
{
    const UwRubyValue *file = option(call, "file");
    lower_floor(walk->gemfile,
                file != NULL ? uw_ruby_read_file(&walk->scope, file) : call->arguments);
}

static void include_gemfile(UwGemWalk *walk, const UwGemCall *call, const UwRubyValue *name)
{
    g_autofree char *path = uw_ruby_tree_path(&walk->scope, name);
    if (path != NULL && uw_tree_has(walk->gemfile->values->tree, path))
        uw_gem_walk_file(walk, path, walk->kind);
    else if (name->kind != UW_RUBY_TEXT || !walk->block.optional)
        uw_gem_walk_doubt(walk, call->node); /* else it is someone's local file, if present */
}

static void on_eval_gemfile(UwGemWalk *walk, const UwGemCall *call)
{
    include_gemfile(walk, call, uw_ruby_item(call->arguments, 0));
}

/* `eval(File.read(PATH))`, the older way to include a file. */
static void on_eval(UwGemWalk *walk, const UwGemCall *call)
{
    TSNode code = uw_syntax_child(uw_syntax_field(call->node, "arguments"), 0);
    bool reads = uw_syntax_equals(walk->scope.syntax, uw_syntax_field(code, "method"), "read");
    const UwRubyValue *arguments =
        reads ? uw_ruby_evaluate(&walk->scope, uw_syntax_field(code, "arguments"))
              : &uw_ruby_unknown;
    include_gemfile(walk, call, uw_ruby_item(arguments, 0));
}

static void on_gemspec(UwGemWalk *walk, const UwGemCall *call)
{
    static const UwRubyValue here = {UW_RUBY_TEXT, "."};
    const UwRubyValue *path = option(call, "path");
    const UwRubyValue *name = option(call, "name");
    g_autofree char *folder = uw_ruby_tree_path(&walk->scope, path != NULL ? path : &here);
    GPtrArray *all =
        folder != NULL ? g_hash_table_lookup(walk->gemfile->gemspecs_by_folder, folder) : NULL;
    g_autofree char *wanted = name != NULL ? g_strconcat(name->text, ".gemspec", NULL) : NULL;
    bool found = false;
    UW_EACH (const char, gemspec, all)
        if (wanted == NULL || all->len == 1 || strcmp(uw_path_name(gemspec), wanted) == 0) {
            uw_gem_walk_file(walk, gemspec, UW_GEM_FILE_OWN_GEMSPEC);
            found = true;
        }
    if (!found)
        uw_gem_walk_doubt(walk, call->node);
}

static void on_nothing(UwGemWalk *walk G_GNUC_UNUSED, const UwGemCall *call G_GNUC_UNUSED)
{
}

/* Gemspec methods. */

static void on_add_development_dependency(UwGemWalk *walk, const UwGemCall *call)
{
    walk->block.in_group = true;
    walk->block.in_runtime_group = false;
    walk->block.optional |= walk->kind == UW_GEM_FILE_PATH_GEMSPEC;
    declare(walk, call);
}

static void on_name(UwGemWalk *walk, const UwGemCall *call)
{
    if (call->arguments->kind == UW_RUBY_TEXT && walk->kind == UW_GEM_FILE_OWN_GEMSPEC)
        g_ptr_array_add(walk->gemfile->own_names, (char *)call->arguments->text);
}

static void on_required_ruby_version(UwGemWalk *walk, const UwGemCall *call)
{
    if (walk->kind == UW_GEM_FILE_OWN_GEMSPEC)
        lower_floor(walk->gemfile, call->arguments);
}

typedef struct {
    const char *name;
    UwGemMethod method;
} Row;

static const Row gemfile_methods[] = {
    {"gem", on_gem},
    {"group", on_group},
    {"source", on_source},
    {"platforms", on_platforms},
    {"platform", on_platforms},
    {"install_if", on_nothing},
    {"env", on_nothing},
    {"git", on_git},
    {"github", on_git},
    {"path", on_path},
    {"git_source", on_git_source},
    {"ruby", on_ruby},
    {"gemspec", on_gemspec},
    {"eval_gemfile", on_eval_gemfile},
    {"eval", on_eval},
    {"instance_eval", on_eval},
    {"plugin", on_nothing},
    {"lockfile", on_nothing},
    {0},
};

static const Row gemspec_methods[] = {
    {"add_dependency", declare},
    {"add_runtime_dependency", declare},
    {"add_development_dependency", on_add_development_dependency},
    {"name=", on_name},
    {"required_ruby_version=", on_required_ruby_version},
    {"eval", on_eval},
    {"instance_eval", on_eval},
    {0},
};

UwGemMethod uw_gem_find_method(const UwGemWalk *walk, const char *method, bool has_receiver)
{
    bool in_gemfile = walk->kind == UW_GEM_FILE_GEMFILE;
    if (in_gemfile && has_receiver)
        return NULL;
    for (const Row *row = in_gemfile ? gemfile_methods : gemspec_methods; row->name != NULL; row++)
        if (strcmp(method, row->name) == 0)
            return row->method;
    return NULL;
}
