/* Writes a gem's classes down as shapes. */
#include "core/synonym.h"
#include "ecosystems/rubygems/ruby/reader.h"

#include <string.h>

#define NATIVE "the gem has a native extension"
#define SIGNATURE_LIMIT 8 /* of one method's definitions */

typedef struct {
    UwRubyReader *reader;
    UwDraft *draft;
    UwShapeId unknown; /* what a method gives where its text does not tell */
    UwShapeId owners;
    UwShapeId any_keys;
} Writer;

static UwShapeId leaf(const Writer *writer, UwShapeKind kind, const char *name)
{
    return uw_draft_leaf(writer->draft, kind, UW_ROLE_VALUE, name, UW_DRAFT_DATA);
}

static UwShapeId unseen(const Writer *writer, const char *why, const char *source)
{
    return uw_draft_leaf(writer->draft, UW_SHAPE_OPEN, UW_ROLE_VALUE, why,
                         source != NULL ? leaf(writer, UW_SHAPE_LITERAL, source) : UW_DRAFT_DATA);
}

static UwShapeId object(const Writer *writer, const char *name)
{
    return uw_draft_shape(writer->draft, UW_SHAPE_OBJECT, name, UW_DRAFT_DATA);
}

static void add_value(const Writer *writer, UwShapeId owner, const char *name, UwShapeId shape,
                      UwMemberFlags flags)
{
    uw_draft_add(writer->draft, owner, (UwDraftMember){UW_ROLE_VALUE, name, shape, flags});
}

static void add_base(const Writer *writer, UwShapeId owner, UwShapeId base)
{
    uw_draft_link(writer->draft, owner, UW_ROLE_BASE, base);
}

/* A module's instances are of classes that have more, and so may be those of another's class. */
static UwShapeId shape_of(const Writer *writer, const UwRubySide *side)
{
    bool is_whole = side != NULL && !side->space->is_core &&
                    (side->space->is_class || side == &side->space->self);
    return is_whole ? side->shape : writer->unknown;
}

static void add_parameter(const Writer *writer, UwShapeId signature, UwMemberFlags flags,
                          const char *name)
{
    uw_draft_add(writer->draft, signature,
                 (UwDraftMember){UW_ROLE_PARAMETER, NULL, UW_DRAFT_DATA, flags, name});
}

/* A method without keywords gets them as a hash. */
static void take_hash(const Writer *writer, UwShapeId signature)
{
    uw_draft_add(writer->draft, signature,
                 (UwDraftMember){UW_ROLE_KEYWORDS, NULL, writer->any_keys, UW_MEMBER_REST});
}

static void write_parameters(const Writer *writer, const UwRubyMethod *method, UwShapeId signature)
{
    UwShapeId keywords = 0;
    unsigned optional = 0;
    bool has_rest = false;
    UW_SYNTAX_EACH (parameter, uw_syntax_field(method->node, "parameters")) {
        const char *type = uw_syntax_type(parameter);
        const char *name = uw_ruby_text(method->at, uw_syntax_field(parameter, "name"));
        bool is_keyword = strcmp(type, "keyword_parameter") == 0;
        bool takes_any = strcmp(type, "hash_splat_parameter") == 0;
        if (keywords == 0 && (is_keyword || takes_any))
            keywords = object(writer, NULL);
        if (is_keyword)
            add_value(writer, keywords, name, UW_DRAFT_DATA,
                      ts_node_is_null(uw_syntax_field(parameter, "value")) ? 0
                                                                           : UW_MEMBER_OPTIONAL);
        else if (takes_any)
            uw_draft_link(writer->draft, keywords, UW_ROLE_INDEX, UW_DRAFT_DATA);
        else if (strcmp(type, "identifier") == 0 || strcmp(type, "destructured_parameter") == 0)
            add_parameter(writer, signature, 0, NULL);
        optional += strcmp(type, "optional_parameter") == 0;
        has_rest |= strcmp(type, "splat_parameter") == 0 || strcmp(type, "forward_parameter") == 0;
    }
    uw_ruby_write_keys(writer->draft, method, signature);
    /* Required ones may follow the others, so only the numbers count. */
    while (optional-- > 0)
        add_parameter(writer, signature, UW_MEMBER_OPTIONAL, NULL);
    if (has_rest)
        add_parameter(writer, signature, UW_MEMBER_REST, NULL);
    if (keywords != 0)
        uw_draft_link(writer->draft, signature, UW_ROLE_KEYWORDS, keywords);
    else
        take_hash(writer, signature);
}

/* Fields go by position or by name. */
static void write_fields(const Writer *writer, const UwRubyMethod *method, UwShapeId signature)
{
    UwShapeId keywords = object(writer, NULL);
    UW_SYNTAX_EACH (field, uw_syntax_field(method->node, "arguments")) {
        const char *name = uw_ruby_word(writer->reader->strings, method->at.file->syntax, field);
        if (name != NULL) {
            add_parameter(writer, signature, UW_MEMBER_OPTIONAL, name);
            add_value(writer, keywords, name, UW_DRAFT_DATA, UW_MEMBER_OPTIONAL);
        } else if (!uw_syntax_is(field, "pair")) {
            add_parameter(writer, signature, UW_MEMBER_REST, NULL);
            uw_draft_link(writer->draft, keywords, UW_ROLE_INDEX, UW_DRAFT_DATA);
        }
    }
    uw_draft_link(writer->draft, signature, UW_ROLE_KEYWORDS, keywords);
}

static UwRubyMethod *original_of(UwRubyMethod *method)
{
    while (method->original != NULL)
        method = method->original;
    return method;
}

static void write_signatures(const Writer *writer, UwRubyMethod *method, UwShapeId owner,
                             UwDraftMember member)
{
    const UwRubySide *side = uw_ruby_result(method);
    UwShapeId result = side != NULL && method->gives_self ? leaf(writer, UW_SHAPE_SELF, NULL)
                                                          : shape_of(writer, side);
    for (unsigned i = 0; method != NULL && i < SIGNATURE_LIMIT; method = method->other, i++) {
        const UwRubyMethod *each = original_of(method);
        member.shape = uw_draft_shape(writer->draft, UW_SHAPE_SIGNATURE, NULL, UW_DRAFT_DATA);
        if (each->kind == UW_RUBY_DEFINED)
            write_parameters(writer, each, member.shape);
        else if (each->kind == UW_RUBY_RECORD)
            write_fields(writer, each, member.shape);
        else if (each->kind != UW_RUBY_READER)
            add_parameter(writer, member.shape, each->kind == UW_RUBY_LOOSE ? UW_MEMBER_REST : 0,
                          NULL);
        if (each->kind != UW_RUBY_DEFINED && each->kind != UW_RUBY_RECORD)
            take_hash(writer, member.shape);
        uw_draft_link(writer->draft, member.shape, UW_ROLE_RESULT, result);
        uw_draft_add(writer->draft, owner, member);
    }
}

/* Its element is what it yields. */
static UwShapeId write_method(const Writer *writer, UwRubyMethod *method)
{
    method = method->other == NULL ? original_of(method) : method;
    if (method->kind == UW_RUBY_LOOSE && method->other == NULL)
        return leaf(writer, UW_SHAPE_UNTYPED, NULL);
    if (method->shape == 0) {
        method->shape = object(writer, NULL);
        write_signatures(writer, method, method->shape, (UwDraftMember){UW_ROLE_CALL});
        uw_draft_link(writer->draft, method->shape, UW_ROLE_ELEMENT,
                      shape_of(writer, uw_ruby_yielded(method)));
    }
    return method->shape;
}

static void add_member(const Writer *writer, UwShapeId owner, const char *name, UwShapeId shape,
                       const UwRubyMethod *method)
{
    UwDraftMember member = method->mark;
    member.name = name;
    member.shape = shape;
    member.flags |= UW_MEMBER_OPTIONAL;
    uw_draft_add(writer->draft, owner, member);
    if (method->original != NULL)
        uw_draft_add_synonym(writer->draft, owner,
                             (UwSynonym){name, method->original_name, method->at.file->path,
                                         method->at.file->syntax, method->node});
}

static void write_side(const Writer *writer, UwRubySide *side)
{
    GHashTableIter iter;
    g_hash_table_iter_init(&iter, side->methods);
    for (void *name, *value; g_hash_table_iter_next(&iter, &name, &value);) {
        UwRubyMethod *method = value;
        if (!method->is_guess || uw_ruby_find(side, name) == method)
            add_member(writer, method->is_private ? side->inside : side->shape, name,
                       write_method(writer, method), method);
    }
    add_base(writer, side->inside, side->shape);
    UW_EACH (const UwRubySide, base, side->bases) {
        add_base(writer, side->shape, base->shape);
        add_base(writer, side->inside, base->inside);
        if (!base->space->is_own && base->space->is_class)
            add_base(writer, side->shape, leaf(writer, UW_SHAPE_AMBIENT, base->space->name));
    }
    UW_EACH (const char, name, side->foreign)
        add_base(writer, side->shape, leaf(writer, UW_SHAPE_AMBIENT, name + strspn(name, ":")));
    if (side->open != NULL)
        add_base(writer, side->shape, unseen(writer, side->open, side->source));
    if (!side->space->is_own)
        add_base(writer, side->shape, leaf(writer, UW_SHAPE_AMBIENT, UW_AMBIENT_SHARED));
}

static void write_constructor(const Writer *writer, UwRubySpace *space)
{
    UwRubyMethod *method = uw_ruby_find(&space->self, "new");
    if (space->is_class)
        uw_draft_link(writer->draft, space->self.shape, UW_ROLE_INSTANCE, space->instance.shape);
    if (space->is_class && (method == NULL || method->kind == UW_RUBY_LOOSE))
        method = uw_ruby_find(&space->instance, "initialize");
    if (method == NULL && !space->is_class)
        return;
    UwRubyMethod implied = {uw_ruby_has_foreign(&space->instance) ? UW_RUBY_LOOSE : UW_RUBY_READER,
                            .is_inferred = true};
    if (method == NULL)
        add_member(writer, space->instance.inside, "initialize", write_method(writer, &implied),
                   &implied);
    method = method != NULL ? method : &implied;
    UwDraftMember member = method->mark;
    member.role = UW_ROLE_NEW;
    write_signatures(writer, method, space->self.shape, member);
}

static void write_constants(const Writer *writer, const UwRubySpace *space)
{
    GHashTableIter iter;
    g_hash_table_iter_init(&iter, space->constants);
    for (void *name, *value; g_hash_table_iter_next(&iter, &name, &value);) {
        UwRubyMethod *constant = value;
        if (constant->space != NULL && constant->space->is_core)
            continue;
        const UwRubySide *side =
            constant->space ? &constant->space->self : uw_ruby_result(constant);
        add_member(writer, constant->is_private ? space->self.inside : space->constants_shape, name,
                   side != NULL ? shape_of(writer, side) : leaf(writer, UW_SHAPE_UNTYPED, NULL),
                   constant);
    }
    UW_EACH (const UwRubySide, base, space->instance.bases)
        add_base(writer, space->constants_shape, base->space->constants_shape);
}

/* Gems such as `lib-extra` add to the classes of `lib`, and may have taken over some. */
static void write_companions(const Writer *writer, const char *key, UwShapeId shape)
{
    UW_EACH (const char, companion, writer->reader->spec.companions) {
        UwShapeId owners =
            uw_draft_leaf(writer->draft, UW_SHAPE_FOREIGN, UW_ROLE_VALUE, UW_MODULE_OWNERS,
                          leaf(writer, UW_SHAPE_LITERAL, companion));
        add_base(writer, shape,
                 uw_draft_leaf(writer->draft, UW_SHAPE_PATH, UW_ROLE_VALUE, key, owners));
    }
}

static void write_owner(const Writer *writer, const UwRubySide *side, const char *sign)
{
    const UwRubySpace *space = side->space;
    const char *key = uw_ruby_say(writer->reader, "%s%s", space->name, sign);
    bool is_mixin = side == &space->instance && !space->is_class &&
                    (g_hash_table_size(side->methods) > 0 || side->bases->len > 0);
    bool is_lent =
        side->is_lent || (!space->is_own && (space->is_class || space->is_core || is_mixin));
    add_value(writer, writer->owners, key, side->shape,
              is_lent    ? UW_MEMBER_LENT
              : is_mixin ? UW_MEMBER_MIXIN
                         : 0);
    if (is_lent || side->is_dsl)
        add_value(writer, writer->owners, uw_ruby_say(writer->reader, "%s inside", key),
                  side->inside, UW_MEMBER_LENT | UW_MEMBER_BARE);
    if (side->reads_files && *sign == '#')
        add_value(writer, writer->owners, uw_ruby_say(writer->reader, "%s constants", key),
                  space->constants_shape, UW_MEMBER_LENT | UW_MEMBER_BARE);
    if (space != writer->reader->root)
        write_companions(writer, key, side->shape);
}

static void write_space(const Writer *writer, UwRubySpace *space)
{
    UwShapeId self = space->self.shape, included = object(writer, space->name);
    write_constants(writer, space);
    add_base(writer, self, space->constants_shape);
    write_side(writer, &space->self);
    write_side(writer, &space->instance);
    write_constructor(writer, space);
    uw_ruby_write_ancestors(writer->reader, writer->draft, space);
    add_base(writer, included, space->constants_shape);
    UW_EACH (const UwRubySide, hook, space->hooks)
        add_base(writer, included, hook->inside);
    add_value(writer, self, UW_RUBY_INSIDE_CLASS, space->self.inside, UW_MEMBER_OPTIONAL);
    add_value(writer, self, UW_RUBY_INSIDE_INSTANCE, space->instance.inside, UW_MEMBER_OPTIONAL);
    add_value(writer, self, UW_RUBY_INCLUDED, included, UW_MEMBER_OPTIONAL);
    write_owner(writer, &space->self, "");
    write_owner(writer, &space->instance, "#");
}

/* What belongs to none of the classes that were read. */
static void write_unseen(const Writer *writer)
{
    const UwRubyReader *reader = writer->reader;
    const char *hidden =
        reader->files->len == 0 ? "it has no Ruby code of its own" : reader->unread;
    if (reader->unread != NULL)
        add_base(writer, reader->root->constants_shape, leaf(writer, UW_SHAPE_OPEN, hidden));
    if (hidden == NULL && !reader->is_native)
        return;
    UwShapeId rest = object(writer, reader->spec.name);
    add_base(writer, rest,
             hidden != NULL ? unseen(writer, hidden, NULL)
                            : unseen(writer, NATIVE, reader->native_source));
    add_value(writer, writer->owners, "rest", rest, hidden != NULL ? UW_MEMBER_LENT : 0);
}

static void open_space(UwRubyReader *reader, UwRubySpace *space, const char *why,
                       const char *source)
{
    UwRubySide *sides[] = {&space->self, &space->instance};
    for (size_t i = 0; i < G_N_ELEMENTS(sides); i++) {
        sides[i]->open = why;
        sides[i]->source = source != NULL ? uw_ruby_mix(reader, sides[i]->source, source) : NULL;
    }
}

/* The statements that define a class, a method or a constant, or that count arguments, stand for an
 * extension's API. */
static void hash_extension(UwRubyReader *reader, const char *text)
{
    g_autoptr(GRegex) definition =
        g_regex_new("(?:define_|rb_scan_args|rb_check_arity|@JRuby)[^;{]*+", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (bool found = g_regex_match(definition, text, 0, &match); found;
         found = g_match_info_next(match, NULL)) {
        g_autofree char *statement = g_match_info_fetch(match, 0);
        reader->native_source = uw_ruby_mix(reader, reader->native_source, statement);
    }
}

/* An extension names each class that it defines or adds to. Without its source, that may be any. */
static void read_extension(UwRubyReader *reader, GHashTable *files)
{
    g_autoptr(GRegex) quoted = g_regex_new(
        "(define_(?:module|class)\\s*\\(\\s*)?(?:\"|::)([A-Z]\\w*)(?=\"|::)", G_REGEX_RAW, 0, NULL);
    g_autoptr(GHashTable) named = g_hash_table_new(g_str_hash, g_str_equal);
    GHashTableIter iter;
    g_hash_table_iter_init(&iter, files);
    for (void *path, *bytes; reader->is_native && g_hash_table_iter_next(&iter, &path, &bytes);) {
        g_autofree char *text = uw_ruby_is_native_source(path) ? uw_text_dup(bytes) : g_strdup("");
        hash_extension(reader, text);
        g_autoptr(GMatchInfo) match = NULL;
        for (bool found = g_regex_match(quoted, text, 0, &match); found;
             found = g_match_info_next(match, NULL)) {
            g_autofree char *definer = g_match_info_fetch(match, 1);
            g_autofree char *word = g_match_info_fetch(match, 2);
            const char *name = uw_ruby_say(reader, "%s", word);
            g_hash_table_add(named, (void *)name);
            if (*definer != '\0')
                uw_ruby_declare(reader, reader->root, name);
        }
    }
    UW_EACH (UwRubySpace, space, reader->is_native ? reader->spaces : NULL) {
        g_auto(GStrv) parts = g_strsplit(space->name, "::", -1);
        bool is_named = !space->is_core;
        for (char **part = parts; *part != NULL && g_hash_table_size(named) > 0; part++)
            is_named &= g_hash_table_contains(named, *part);
        if (is_named)
            open_space(reader, space, NATIVE, reader->native_source);
    }
}

/* What only the whole gem shows. */
static void complete(UwRubyReader *reader)
{
    UW_EACH (UwRubySpace, space, reader->spaces) {
        const UwRubyMethod *methods = g_hash_table_lookup(space->constants, "ClassMethods");
        if (methods != NULL && methods->space != NULL)
            g_ptr_array_add(space->hooks, &methods->space->instance);
        space->instance.is_dsl =
            g_str_has_suffix(space->name, "DSL") || g_str_has_suffix(space->name, "Dsl");
        if (reader->unread != NULL && !space->is_core)
            open_space(reader, space, reader->unread, NULL);
    }
    UW_EACH (UwRubySpace, space, reader->spaces) {
        UW_EACH (const UwRubySide, base, space->instance.bases)
            UW_EACH (UwRubySide, hook, base->space != space ? base->space->hooks : NULL)
                g_ptr_array_add(space->is_class ? space->self.bases : space->hooks, hook);
        UW_EACH (UwRubySide, hook, space->instance.is_lent ? space->hooks : NULL)
            hook->is_lent = true;
    }
    UW_EACH (UwRubyMethod, receiver, reader->evaluators) {
        UwRubySide *side =
            ts_node_is_null(receiver->node) ? receiver->at.self : uw_ruby_result(receiver);
        if (side != NULL)
            side->is_dsl = true;
    }
}

static UwRubyReader *read_gem(GHashTable *files)
{
    UwRubyReader *reader = uw_ruby_reader_new(files);
    uw_ruby_read_files(reader, true);
    uw_ruby_read_files(reader, false);
    read_extension(reader, files);
    return reader;
}

void uw_ruby_read_names(GHashTable *files, GPtrArray *names)
{
    g_autoptr(UwRubyReader) reader = read_gem(files);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    GHashTableIter iter;
    g_hash_table_iter_init(&iter, reader->features);
    for (void *feature; g_hash_table_iter_next(&iter, &feature, NULL);)
        g_hash_table_add(seen, g_strndup(feature, strcspn(feature, "/")));
    g_hash_table_iter_init(&iter, reader->root->constants);
    for (void *name; g_hash_table_iter_next(&iter, &name, NULL);)
        if (!uw_ruby_is_core(name))
            g_hash_table_add(seen, g_strdup(name));
    g_hash_table_iter_init(&iter, seen);
    for (void *name; g_hash_table_iter_next(&iter, &name, NULL);)
        g_ptr_array_add(names, g_strdup(name));
    uw_strings_sort(names);
}

bool uw_ruby_read_surface(const UwSurfaceRequest *request, UwDraft *draft,
                          G_GNUC_UNUSED GError **error)
{
    g_autoptr(UwRubyReader) reader = read_gem(request->files);
    complete(reader);
    Writer writer = {reader, draft};
    writer.unknown = leaf(&writer, UW_SHAPE_UNTYPED, NULL);
    writer.owners = object(&writer, NULL);
    writer.any_keys = object(&writer, NULL);
    uw_draft_link(draft, writer.any_keys, UW_ROLE_INDEX, UW_DRAFT_DATA);
    UW_EACH (UwRubySpace, space, reader->spaces) {
        UwShapeId *shapes[] = {&space->self.shape, &space->self.inside, &space->instance.shape,
                               &space->instance.inside, &space->constants_shape};
        for (size_t i = 0; i < G_N_ELEMENTS(shapes); i++)
            *shapes[i] = object(&writer, space->name);
    }
    UW_EACH (UwRubySpace, space, reader->spaces)
        write_space(&writer, space);
    write_unseen(&writer);
    uw_ruby_write_words(reader, draft, writer.owners);
    UwShapeId nothing = object(&writer, NULL);
    uw_draft_link(draft, writer.owners, UW_ROLE_INDEX, nothing);
    if (g_strv_contains(request->modules, UW_MODULE_OWNERS))
        add_value(&writer, UW_DRAFT_MODULES, UW_MODULE_OWNERS, writer.owners, 0);
    add_value(&writer, UW_DRAFT_MODULES, UW_RUBY_GLOBALS, reader->root->constants_shape, 0);
    GHashTableIter iter;
    g_hash_table_iter_init(&iter, reader->features);
    for (void *feature; g_hash_table_iter_next(&iter, &feature, NULL);)
        add_value(&writer, UW_DRAFT_MODULES, uw_ruby_say(reader, "require %s", (char *)feature),
                  nothing, 0);
    return true;
}
