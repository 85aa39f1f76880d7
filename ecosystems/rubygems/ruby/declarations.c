/* Walks a gem's files for what their keywords declare. */
#include "core/base/path.h"
#include "ecosystems/rubygems/ruby/reader.h"

#include <string.h>

/* The space that `class NAME` opens. What a path names must exist, if only in another gem. */
static UwRubySpace *declare_path(UwRubyPlace at, TSNode path, UwRubySpace *outer)
{
    if (!uw_ruby_is_constant(path) || at.depth++ > UW_RUBY_DEPTH_LIMIT)
        return NULL;
    if (uw_syntax_is(path, "scope_resolution")) {
        TSNode scope = uw_syntax_field(path, "scope");
        outer = ts_node_is_null(scope) ? at.reader->root : uw_ruby_resolve(at, scope);
        outer = outer != NULL ? outer : declare_path(at, scope, at.reader->root);
        path = uw_syntax_field(path, "name");
    }
    const char *name = uw_ruby_text(at, path);
    return outer != NULL && name != NULL ? uw_ruby_declare(at.reader, outer, name) : NULL;
}

static UwRubyPlace enter(UwRubyPlace at, UwRubySpace *space)
{
    at.nest = uw_ruby_hold(at.reader, &(UwRubyNest){space, at.nest}, sizeof(UwRubyNest));
    return at;
}

static bool has_constructor(UwRubyPlace at, TSNode class)
{
    UW_SYNTAX_EACH (member, uw_syntax_field(class, "body"))
        if (uw_syntax_equals(at.file->syntax, uw_syntax_field(member, "name"), "initialize"))
            return true;
    return false;
}

/* Hardly any gem opens another's class with its superclass or its constructor, or gives another's
 * inner module a file. */
static void claim(UwRubyPlace at, UwRubySpace *space, TSNode node)
{
    const char *last = strrchr(space->name, ':');
    bool has_file = last != NULL && uw_syntax_is(node, "module") &&
                    uw_ruby_fold(at.reader, uw_path_name(at.file->path)) ==
                        uw_ruby_fold(at.reader, uw_ruby_say(at.reader, "%s.rb", last));
    space->is_class |= uw_syntax_is(node, "class");
    space->is_own |=
        !space->is_core && (has_file || uw_syntax_has(node, "superclass") ||
                            (uw_syntax_is(node, "class") && has_constructor(at, node)));
}

static bool is_namespace(TSNode node)
{
    return uw_syntax_is(node, "class") || uw_syntax_is(node, "module");
}

static void outline(UwRubyPlace at, TSNode node)
{
    if (at.depth++ > UW_RUBY_DEPTH_LIMIT || g_str_has_suffix(uw_syntax_type(node), "method"))
        return;
    if (is_namespace(node)) {
        TSNode name = uw_syntax_field(node, "name"), scope = uw_syntax_field(name, "scope");
        /* What an inner path starts from may be declared in a later file. */
        bool waits = at.nest->outer && !ts_node_is_null(scope) && !uw_ruby_resolve(at, scope);
        UwRubySpace *space = waits ? NULL : declare_path(at, name, at.nest->space);
        if (space == NULL)
            return;
        claim(at, space, node);
        at = enter(at, space);
    }
    UW_SYNTAX_EACH (child, node)
        outline(at, child);
}

static void walk_in(UwRubyPlace at, UwRubySide *self, UwRubySide *target, TSNode body)
{
    UwRubyVisibility visibility = UW_RUBY_PUBLIC;
    at.visibility = &visibility;
    at.self = self;
    at.target = target;
    at.in_method = at.in_block = at.in_hook = false;
    uw_ruby_walk(at, body);
}

void uw_ruby_walk_body(UwRubyPlace at, UwRubySpace *space, TSNode body)
{
    walk_in(at, &space->self, &space->instance, body);
}

static bool is_call_of(UwRubyPlace at, TSNode node, const char *receiver, const char *method)
{
    const char *written = uw_ruby_is_constant(uw_syntax_field(node, "receiver"))
                              ? uw_ruby_text(at, uw_syntax_field(node, "receiver"))
                              : NULL;
    return written != NULL && strcmp(written + strspn(written, ":"), receiver) == 0 &&
           uw_syntax_equals(at.file->syntax, uw_syntax_field(node, "method"), method);
}

static bool makes_record(UwRubyPlace at, TSNode node)
{
    return is_call_of(at, node, "Struct", "new") || is_call_of(at, node, "Data", "define");
}

static void read_record(UwRubyPlace at, UwRubySpace *space, TSNode call)
{
    bool is_struct = is_call_of(at, call, "Struct", "new");
    g_ptr_array_add(space->instance.foreign, is_struct ? "Struct" : "Data");
    g_ptr_array_add(space->self.foreign, is_struct ? "Struct" : "Data");
    UW_SYNTAX_EACH (field, uw_syntax_field(call, "arguments")) {
        const char *name = uw_ruby_word(at.reader->strings, at.file->syntax, field);
        if (name == NULL && !uw_syntax_is(field, "pair"))
            uw_ruby_open(at, &space->instance, "computes its fields");
        if (name != NULL)
            uw_ruby_define(at, &space->instance, name, (UwRubyMethod){UW_RUBY_READER});
        if (name != NULL && is_struct)
            uw_ruby_define(at, &space->instance, uw_ruby_say(at.reader, "%s=", name),
                           (UwRubyMethod){UW_RUBY_WRITER});
    }
    uw_ruby_define(at, &space->instance, "initialize",
                   (UwRubyMethod){UW_RUBY_RECORD, .node = call, .is_private = true});
}

static void inherit(UwRubyPlace at, UwRubySpace *space, TSNode parent)
{
    UwRubySpace *base = uw_ruby_resolve(at, parent);
    if (base != NULL && base != space) {
        g_ptr_array_add(space->self.bases, &base->self);
        g_ptr_array_add(space->instance.bases, &base->instance);
    } else if (makes_record(at, parent)) {
        read_record(at, space, parent);
    } else if (uw_ruby_is_constant(parent)) {
        g_ptr_array_add(space->self.foreign, (void *)uw_ruby_text(at, parent));
        g_ptr_array_add(space->instance.foreign, (void *)uw_ruby_text(at, parent));
    } else if (!ts_node_is_null(parent)) {
        uw_ruby_open(at, &space->instance, "computes its superclass");
    }
}

static void read_namespace(UwRubyPlace at, TSNode node)
{
    UwRubySpace *space = declare_path(at, uw_syntax_field(node, "name"), at.nest->space);
    if (space == NULL)
        return;
    claim(at, space, node);
    inherit(at, space, uw_syntax_child(uw_syntax_field(node, "superclass"), 0));
    if (ts_node_has_error(at.file->syntax->root)) {
        uw_ruby_open(at, &space->self, "does not parse");
        uw_ruby_open(at, &space->instance, "does not parse");
    }
    uw_ruby_walk_body(enter(at, space), space, uw_syntax_field(node, "body"));
}

static void read_singleton(UwRubyPlace at, TSNode node)
{
    TSNode owner = uw_syntax_field(node, "value");
    UwRubySpace *space = uw_ruby_resolve(at, owner);
    space = space != NULL ? space : declare_path(at, owner, at.reader->root);
    if (space != NULL)
        walk_in(at, &space->self, &space->self, uw_syntax_field(node, "body"));
}

static bool spells(UwRubyPlace at, TSNode node, const char *word)
{
    return !ts_node_is_null(node) &&
           uw_text_find(at.file->syntax->text, uw_syntax_span(node), word).end > 0;
}

static bool speaks_of_deprecation(UwRubyPlace at, TSNode node)
{
    return spells(at, node, "eprecat") || spells(at, node, "EPRECAT");
}

/* A warning that every call gives, or else a mark in the comment above. */
static TSNode find_mark(UwRubyPlace at, TSNode method)
{
    TSNode body = uw_syntax_field(method, "body");
    UW_SYNTAX_EACH (call, speaks_of_deprecation(at, body) ? body : (TSNode){0}) {
        TSNode name = uw_syntax_field(call, "method"), rest = ts_node_next_named_sibling(call);
        if (spells(at, call, "return"))
            break;
        if ((spells(at, name, "warn") || speaks_of_deprecation(at, name)) &&
            (speaks_of_deprecation(at, call) ||
             (uw_syntax_is(rest, "heredoc_body") && speaks_of_deprecation(at, rest))))
            return call;
    }
    const char *bytes = g_bytes_get_data(at.file->syntax->text, NULL);
    size_t end = ts_node_start_byte(method) - ts_node_start_point(method).column;
    while (end > 0) {
        size_t start = --end;
        while (start > 0 && bytes[start - 1] != '\n')
            start--;
        size_t first = start;
        while (first < end && g_ascii_isspace(bytes[first]))
            first++;
        if (bytes[first] != '#')
            break;
        UwSpan tag = uw_text_find(at.file->syntax->text, (UwSpan){start, end}, "@deprecated");
        if (tag.end > 0)
            return ts_node_descendant_for_byte_range(at.file->syntax->root, tag.start, tag.end);
        end = start;
    }
    return (TSNode){0};
}

UwRubyMethod *uw_ruby_read_method(UwRubyPlace at, UwRubySide *side, const char *name, TSNode node)
{
    bool is_plain = side == at.target;
    bool is_private = (is_plain && *at.visibility != UW_RUBY_PUBLIC) || !strcmp(name, "initialize");
    UwRubyMethod *method = uw_ruby_define(
        at, side, name, (UwRubyMethod){UW_RUBY_DEFINED, .node = node, .is_private = is_private});
    uw_ruby_deprecate(at, method, find_mark(at, node));
    TSNode first = uw_syntax_child(uw_syntax_field(node, "body"), 0);
    if (uw_syntax_equals(at.file->syntax, uw_syntax_field(first, "method"), "raise") &&
        !spells(at, first, "NotImplemented") &&
        !uw_syntax_has(uw_syntax_field(node, "body"), "rescue")) {
        uw_ruby_deprecate(at, method, first);
        method->mark.flags = UW_MEMBER_RAISES;
    }
    if (is_plain && *at.visibility == UW_RUBY_MODULE_FUNCTION)
        uw_ruby_define(at, &side->space->self, name, *method)->is_private = false;
    if (strcmp(name, "method_missing") == 0 || strcmp(name, "const_missing") == 0)
        uw_ruby_open(at, side, uw_ruby_say(at.reader, "defines `%s`", name));
    at.self = side;
    at.in_method = true;
    at.in_hook = g_strv_contains(UW_STRV("included", "prepended"), name);
    uw_ruby_walk(at, uw_syntax_field(node, "body"));
    return method;
}

static void read_definition(UwRubyPlace at, TSNode node)
{
    const char *name = uw_ruby_text(at, uw_syntax_field(node, "name"));
    TSNode owner = uw_syntax_field(node, "object");
    UwRubySpace *space = uw_ruby_resolve(at, owner);
    space = space != NULL ? space : declare_path(at, owner, at.reader->root);
    if (name != NULL && (space != NULL || ts_node_is_null(owner)))
        uw_ruby_read_method(at, space != NULL ? &space->self : at.target, name, node);
}

static void read_alias(UwRubyPlace at, TSNode node)
{
    uw_ruby_alias(at, node, uw_ruby_text(at, uw_syntax_field(node, "name")),
                  uw_ruby_text(at, uw_syntax_field(node, "alias")));
}

static void set_value(UwRubyPlace at, GHashTable *table, TSNode name, UwRubyMethod value)
{
    const char *key = uw_ruby_text(at, name);
    UwRubyMethod *earlier = key != NULL ? g_hash_table_lookup(table, key) : NULL;
    value.at = at;
    value.other = earlier;
    if (key != NULL && (earlier == NULL || earlier->space == NULL))
        g_hash_table_insert(table, (void *)key, uw_ruby_hold(at.reader, &value, sizeof value));
}

static void read_constant(UwRubyPlace at, TSNode name, TSNode value)
{
    bool is_class = is_call_of(at, value, "Class", "new"), is_record = makes_record(at, value);
    if (is_class || is_record || is_call_of(at, value, "Module", "new")) {
        UwRubySpace *space = declare_path(at, name, at.nest->space);
        if (space == NULL)
            return;
        space->is_own = true;
        space->is_class = is_class || is_record;
        inherit(at, space, is_record ? value : uw_ruby_argument(value, 0));
        uw_ruby_walk_body(at, space, uw_syntax_field(uw_syntax_field(value, "block"), "body"));
        return;
    }
    bool is_bare = uw_syntax_is(name, "constant");
    TSNode scope = uw_syntax_field(name, "scope");
    const UwRubySpace *outer = is_bare                  ? at.nest->space
                               : ts_node_is_null(scope) ? at.reader->root
                                                        : uw_ruby_resolve(at, scope);
    if (outer != NULL)
        set_value(
            at, outer->constants, is_bare ? name : uw_syntax_field(name, "name"),
            (UwRubyMethod){UW_RUBY_VALUE, .node = value, .space = uw_ruby_resolve(at, value)});
    uw_ruby_walk(at, value);
}

static void read_assignment(UwRubyPlace at, TSNode node)
{
    TSNode left = uw_syntax_field(node, "left"), right = uw_syntax_field(node, "right");
    if (uw_ruby_is_constant(left)) {
        read_constant(at, left, right);
        return;
    }
    if (uw_syntax_is(left, "instance_variable") || uw_syntax_is(left, "class_variable"))
        set_value(at, at.self->variables, left, (UwRubyMethod){UW_RUBY_VALUE, .node = right});
    UW_SYNTAX_EACH (part, uw_syntax_is(left, "left_assignment_list") ? left : (TSNode){0})
        if (uw_ruby_is_constant(part))
            read_constant(at, part, (TSNode){0});
    uw_ruby_walk(at, right);
}

void uw_ruby_walk(UwRubyPlace at, TSNode node)
{
    static const struct {
        const char *type;
        void (*read)(UwRubyPlace, TSNode);
    } readers[] = {
        {"call", uw_ruby_read_call},         {"identifier", uw_ruby_read_call},
        {"assignment", read_assignment},     {"operator_assignment", read_assignment},
        {"method", read_definition},         {"singleton_method", read_definition},
        {"class", read_namespace},           {"module", read_namespace},
        {"singleton_class", read_singleton}, {"alias", read_alias},
    };
    if (at.depth++ > UW_RUBY_DEPTH_LIMIT) {
        uw_ruby_open(at, at.target, "nests too deeply");
        return;
    }
    const char *type = uw_syntax_type(node);
    for (size_t i = 0; i < G_N_ELEMENTS(readers); i++) {
        if (strcmp(type, readers[i].type) == 0) {
            readers[i].read(at, node);
            return;
        }
    }
    UW_SYNTAX_EACH (child, node)
        uw_ruby_walk(at, child);
}

void uw_ruby_read_files(UwRubyReader *reader, bool only_outline)
{
    UwRubySpace *root = reader->root;
    const UwRubyPlace top = enter((UwRubyPlace){reader, .self = &root->instance}, root);
    UW_EACH (const UwRubyFile, file, reader->files) {
        UwRubyPlace at = top;
        at.file = file;
        if (only_outline)
            outline(at, file->syntax->root);
        else
            walk_in(at, &root->instance, &root->instance, file->syntax->root);
        if (ts_node_is_error(file->syntax->root) || uw_syntax_has(file->syntax->root, "ERROR"))
            reader->unread = uw_ruby_say(reader, "%s does not parse", file->path);
    }
}
