#include "ecosystems/cargo/rust/crate.h"

#include "core/base/path.h"
#include "ecosystems/cargo/rust/expand.h"

#include <string.h>

#define NESTING_LIMIT 64
#define ITEM_LIMIT 2000000
#define SYNTAX_LIMIT 100000          /* files and macro calls */
#define EXPANSION_LIMIT (8 * UW_MIB) /* of the text that macros read and write */

/* Where items are being read. */
typedef struct {
    UwCrate *crate;
    UwItem *owner;
    const UwSyntax *syntax;
    const char *file;
    const char *folder; /* of the owner's modules */
    bool is_inline;     /* inside a `mod` block, where `#[path]` starts at `folder` */
    bool is_tuple;      /* among fields without names */
    unsigned line;      /* of the syntax's start in the file, from 0 */
    const char *needs;
    unsigned depth;
} Place;

/* An item so far as its attributes tell. */
typedef struct {
    UwItem item;
    bool is_absent, is_exported;
    const char *path, *macro;
} Marks;

static void read_items(Place place, TSNode list);

const char *uw_crate_keep(UwCrate *crate, char *owned)
{
    g_autofree char *text = owned;
    return text != NULL ? g_string_chunk_insert_const(crate->strings, text) : NULL;
}

UwItem *uw_crate_add(UwCrate *crate, UwItem item)
{
    UwItem *added = g_memdup2(&item, sizeof item), *parent = item.parent;
    added->children = g_ptr_array_new();
    g_ptr_array_add(crate->items, added);
    if (parent == NULL)
        return added;
    g_ptr_array_add(parent->children, added);
    if (item.kind == UW_ITEM_GLOB) {
        parent->globs = parent->globs != NULL ? parent->globs : g_ptr_array_new();
        g_ptr_array_add(parent->globs, added);
    } else if (item.name != NULL) {
        parent->names = parent->names ? parent->names : g_hash_table_new(g_str_hash, g_str_equal);
        added->namesake = uw_item_child(parent, item.name);
        g_hash_table_insert(parent->names, (void *)item.name, added);
    }
    return added;
}

const char *uw_crate_spell(UwCrate *crate, const UwSyntax *syntax, const UwRustPath *path)
{
    GString *text = g_string_new(path->is_global ? "::" : "");
    for (unsigned i = 0; i < path->count; i++) {
        g_autofree char *name = uw_rust_name(syntax, path->names[i]);
        g_string_append_printf(text, "%s%s", text->len > 0 ? " " : "", name);
    }
    return uw_crate_keep(crate, g_string_free(text, false));
}

const char *uw_crate_hash(UwCrate *crate, const char *text, const char *more)
{
    g_autoptr(GString) bare = g_string_new(more);
    for (const char *at = text; *at != '\0'; at++) {
        if (at[0] == '/' && at[1] == '/')
            at += strcspn(at, "\n") - 1;
        else if (!g_ascii_isspace(*at))
            g_string_append_c(bare, *at);
    }
    return uw_crate_keep(crate, g_compute_checksum_for_string(G_CHECKSUM_SHA256, bare->str, -1));
}

static const char *name_of(const Place *place, TSNode node)
{
    return uw_crate_keep(place->crate, uw_rust_name(place->syntax, node));
}

static void read_attribute(const Place *place, TSNode node, Marks *marks)
{
    UwCrate *crate = place->crate;
    UwItem *item = &marks->item;
    g_autofree char *whole = uw_syntax_text(place->syntax, uw_syntax_child(node, 0));
    const char *text = whole != NULL ? whole : "", *unused = NULL;
    const char *inside = strchr(text, '(') != NULL ? strchr(text, '(') + 1 : "";
    if (g_str_has_prefix(text, "cfg_attr")) {
        UwCfg state = uw_rust_cfg(inside, crate->enabled, &unused);
        if (state == UW_CFG_NEVER || (state == UW_CFG_OFF && strstr(text, "derive") == NULL))
            return;
        const char *const words[] = {"deprecated", "non_exhaustive", "derive("};
        for (size_t i = 0; i < G_N_ELEMENTS(words); i++) {
            const char *word = strstr(inside, words[i]);
            text = word != NULL && strchr(" ,\n", word[-1]) != NULL ? word : text;
        }
    } else if (g_str_has_prefix(text, "cfg(") || g_str_has_prefix(text, "cfg ")) {
        marks->is_absent |= uw_rust_cfg(inside, crate->enabled, &item->needs) == UW_CFG_NEVER;
    }
    if (g_str_has_prefix(text, "deprecated")) {
        item->note = uw_crate_keep(crate, uw_syntax_text(place->syntax, node));
        item->file = place->file;
        item->line = place->line + ts_node_start_point(node).row + 1;
    } else if (g_str_has_prefix(text, "derive")) {
        item->derives = uw_crate_keep(crate, g_strconcat(text, " ", item->derives, NULL));
    } else if (g_str_has_prefix(text, "proc_macro")) {
        inside += strspn(inside, " \t\r\n");
        marks->macro = uw_crate_keep(crate, g_strndup(inside, strcspn(inside, ",) \t\r\n")));
    }
    item->is_non_exhaustive |= g_str_has_prefix(text, "non_exhaustive");
    marks->is_exported |= g_str_has_prefix(text, "macro_export");
    if (marks->path == NULL)
        marks->path = uw_crate_keep(crate, uw_rust_path_attribute(text));
}

static void read_syntax(Place place, UwSyntax *syntax)
{
    g_ptr_array_add(place.crate->syntaxes, syntax);
    place.syntax = syntax;
    read_items(place, syntax->root);
}

static void read_file(Place place, const char *path)
{
    GBytes *text = path != NULL ? g_hash_table_lookup(place.crate->files, path) : NULL;
    UwSyntax *syntax = text != NULL && !g_hash_table_contains(place.crate->paths, path)
                           ? uw_syntax_parse(tree_sitter_rust(), text, NULL)
                           : NULL;
    if (syntax == NULL) {
        place.owner->unseen = "a file of its module could not be read";
        return;
    }
    place.file = path;
    place.line = 0;
    place.is_inline = false;
    g_hash_table_add(place.crate->paths, (void *)path);
    read_syntax(place, syntax);
    g_hash_table_remove(place.crate->paths, path);
}

static const char *folder_of(UwCrate *crate, const char *path)
{
    return path != NULL ? uw_crate_keep(crate, g_path_get_dirname(path)) : ".";
}

static const char *join(UwCrate *crate, const char *folder, const char *name, const char *ending)
{
    g_autofree char *file = g_strconcat(name, ending, NULL);
    return folder != NULL ? uw_crate_keep(crate, uw_path_join(folder, file)) : NULL;
}

static void read_module(Place place, TSNode body, const char *path)
{
    UwCrate *crate = place.crate;
    const char *start =
        path == NULL || place.is_inline ? place.folder : folder_of(crate, place.file);
    const char *own = join(crate, start, path != NULL ? path : place.owner->name, "");
    place.folder = own;
    if (!ts_node_is_null(body)) {
        place.is_inline = true;
        read_items(place, body);
    } else if (path != NULL) {
        place.folder = folder_of(crate, own);
        read_file(place, own);
    } else {
        const char *flat = join(crate, start, place.owner->name, ".rs");
        bool is_flat = flat != NULL && g_hash_table_contains(crate->files, flat);
        read_file(place, is_flat ? flat : join(crate, own, "mod.rs", ""));
    }
}

typedef struct {
    UwCrate *crate;
    UwItem item;
} Use;

static void add_use(const UwRustPath *path, TSNode alias, bool is_glob, void *data)
{
    const Use *use = data;
    UwItem item = use->item;
    TSNode name = ts_node_is_null(alias) ? path->names[path->count - 1] : alias;
    item.kind = is_glob ? UW_ITEM_GLOB : UW_ITEM_USE;
    item.name = uw_crate_keep(use->crate, uw_rust_name(item.syntax, name));
    item.path = uw_crate_spell(use->crate, item.syntax, path);
    uw_crate_add(use->crate, item);
}

static GStrv split_words(const char *text)
{
    g_autofree char *copy = g_strdup(text != NULL ? text : "");
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    char *rest = NULL;
    for (char *at = copy; *at != '\0'; at++) {
        if (at[0] == '/' && at[1] == '/')
            memset(at, ' ', strcspn(at, "\n"));
        *at = uw_rust_is_letter(*at) || *at == '$' ? *at : ' ';
    }
    for (char *word = strtok_r(copy, " ", &rest); word != NULL; word = strtok_r(NULL, " ", &rest))
        g_strv_builder_add(words, word);
    return g_strv_builder_end(words);
}

static void add_made(const Place *place, UwItem item, const char *name)
{
    item.kind = UW_ITEM_MADE;
    item.name = uw_crate_keep(place->crate, g_strdup(name));
    item.is_public = true;
    if (!g_ascii_isdigit(*name) && uw_item_child(place->owner, name) == NULL)
        uw_crate_add(place->crate, item);
}

/* Adds the items that the words declare. Returns whether one takes its name from an argument. */
static bool guess_items(const Place *place, UwItem item, GStrv words)
{
    bool has_parameter = false, is_in_impl = false;
    for (GStrv word = words; word[0] != NULL && word[1] != NULL; word++) {
        is_in_impl |= strcmp(*word, "impl") == 0 && place->owner->kind == UW_ITEM_MODULE;
        bool is_value = g_strv_contains(UW_STRV("fn", "const", "static", "ref", "type"), *word);
        if (is_value ? is_in_impl || g_strv_contains(UW_STRV("fn", "ref"), word[1])
                     : !g_strv_contains(UW_STRV("struct", "enum", "trait", "mod"), *word))
            continue;
        has_parameter |= *word[1] == '$';
        if (*word[1] != '$')
            add_made(place, item, word[1]);
    }
    return has_parameter;
}

/* Whatever a macro that is not expanded may declare is only named. */
static void guess_macro(const Place *place, UwItem item, TSNode tokens, const char *definition)
{
    g_autofree char *text = uw_syntax_text(place->syntax, tokens);
    g_auto(GStrv) given = split_words(text);
    g_auto(GStrv) defined = split_words(definition);
    item.source = uw_crate_hash(place->crate, text,
                                uw_crate_hash(place->crate, definition ? definition : "", NULL));
    guess_items(place, item, given);
    bool names_items = guess_items(place, item, defined);
    for (GStrv word = given; names_items && *word != NULL; word++)
        if (word == given || place->owner->kind != UW_ITEM_MODULE || g_ascii_isupper(**word))
            add_made(place, item, *word);
}

static bool read_tokens(Place place, TSNode tokens)
{
    UwSyntax *syntax = uw_rust_reparse(place.syntax, uw_rust_inside(tokens), "", "\n");
    if (syntax == NULL)
        return false;
    place.line += ts_node_start_point(tokens).row;
    read_syntax(place, syntax);
    return true;
}

static void read_branches(Place place, TSNode tokens)
{
    UwCfg state = UW_CFG_ON;
    const char *outer = place.needs;
    UW_SYNTAX_EACH (part, tokens) {
        g_autofree char *text = uw_syntax_text(place.syntax, part);
        if (*text == '[' && strchr(text, '(') != NULL)
            state = uw_rust_cfg(strchr(text, '(') + 1, place.crate->enabled, &place.needs);
        if (*text != '{')
            continue;
        if (state != UW_CFG_NEVER && !read_tokens(place, part))
            place.owner->unseen = "a branch of `cfg_if!` does not parse";
        if (state == UW_CFG_ON)
            return;
        state = UW_CFG_ON;
        place.needs = outer;
    }
}

static bool expand(Place place, const char *definition, TSNode tokens)
{
    UwSpan span = uw_rust_inside(tokens);
    if (definition == NULL || place.depth > NESTING_LIMIT / 2 ||
        (place.crate->expanded += strlen(definition) + span.end - span.start) > EXPANSION_LIMIT)
        return false;
    g_autofree char *input =
        g_strndup((const char *)g_bytes_get_data(place.syntax->text, NULL) + span.start,
                  span.end - span.start);
    g_autofree char *output = uw_rust_expand(definition, input);
    g_autoptr(GBytes) text = output != NULL ? uw_text_bytes(output) : NULL;
    g_autoptr(UwSyntax) syntax =
        text != NULL ? uw_syntax_parse(tree_sitter_rust(), text, NULL) : NULL;
    place.crate->expanded += text != NULL ? g_bytes_get_size(text) : 0;
    if (syntax == NULL || ts_node_has_error(syntax->root))
        return false;
    place.line += ts_node_start_point(tokens).row;
    read_syntax(place, g_steal_pointer(&syntax));
    return true;
}

static void read_invocation(Place place, TSNode node, UwItem item)
{
    TSNode macro = uw_syntax_field(node, "macro"), tokens = uw_syntax_find(node, "token_tree");
    TSNode last = uw_syntax_field(macro, "name");
    const char *name = name_of(&place, ts_node_is_null(last) ? macro : last);
    if (name == NULL || ts_node_is_null(tokens))
        return;
    const UwItem *rules = g_hash_table_lookup(place.crate->macros, name);
    const char *definition = rules != NULL ? rules->source : NULL;
    const char *condition =
        definition != NULL && strstr(definition, ":item") ? strstr(definition, "#[cfg(") : NULL;
    if (condition != NULL && uw_rust_cfg(condition + strlen("#[cfg("), place.crate->enabled,
                                         &place.needs) == UW_CFG_NEVER)
        return;
    if (strcmp(name, "cfg_if") == 0) {
        read_branches(place, tokens);
    } else if (strcmp(name, "include") == 0) {
        g_autofree char *text = uw_syntax_text(place.syntax, uw_syntax_child(tokens, 0));
        const char *file = text != NULL ? g_strstrip(g_strdelimit(text, "\"", ' ')) : "";
        read_file(place, join(place.crate, folder_of(place.crate, place.file), file, ""));
    } else if (condition != NULL || !expand(place, definition, tokens)) {
        unsigned known = place.owner->children->len;
        if (!read_tokens(place, tokens) || known == place.owner->children->len)
            guess_macro(&place, item, tokens, definition);
    }
}

static const struct {
    const char *type;
    UwItemKind kind;
} kinds[] = {
    {"function_item", UW_ITEM_FUNCTION},  {"function_signature_item", UW_ITEM_FUNCTION},
    {"field_declaration", UW_ITEM_FIELD}, {"enum_variant", UW_ITEM_VARIANT},
    {"const_item", UW_ITEM_CONSTANT},     {"static_item", UW_ITEM_CONSTANT},
    {"impl_item", UW_ITEM_IMPL},          {"struct_item", UW_ITEM_STRUCT},
    {"union_item", UW_ITEM_STRUCT},       {"enum_item", UW_ITEM_ENUM},
    {"trait_item", UW_ITEM_TRAIT},        {"type_item", UW_ITEM_ALIAS},
    {"associated_type", UW_ITEM_ALIAS},   {"mod_item", UW_ITEM_MODULE},
    {"macro_definition", UW_ITEM_MACRO},
};

static void read_declaration(Place place, TSNode node, Marks marks)
{
    UwItem item = marks.item;
    if (item.kind == UW_ITEM_MACRO && item.name != NULL) {
        item.source = uw_crate_keep(place.crate, uw_syntax_text(place.syntax, node));
        UwItem *added = uw_crate_add(place.crate, item);
        const UwItem *known = g_hash_table_lookup(place.crate->macros, item.name);
        if (known == NULL || known->needs != NULL || item.needs == NULL)
            g_hash_table_insert(place.crate->macros, (void *)item.name, added);
        item.parent = place.crate->root;
        item.is_public = true;
        if (!marks.is_exported)
            return;
    } else if (marks.macro != NULL) {
        item.kind = UW_ITEM_MACRO;
        item.name = *marks.macro != '\0' ? marks.macro : item.name;
    }
    if (item.name == NULL && item.kind != UW_ITEM_IMPL)
        return;
    TSNode body = uw_syntax_field(node, "body");
    place.owner = uw_crate_add(place.crate, item);
    if (item.kind == UW_ITEM_MODULE)
        read_module(place, body, marks.path);
    else if (item.kind != UW_ITEM_FUNCTION && item.kind != UW_ITEM_MACRO)
        read_items(place, body);
}

static void read_item(Place place, TSNode node, Marks marks)
{
    UwItem *item = &marks.item;
    UwItemKind owner = place.owner->kind;
    item->file = place.file;
    node = uw_syntax_is(node, "expression_statement") ? uw_syntax_child(node, 0) : node;
    item->parent = place.owner;
    item->syntax = place.syntax;
    item->node = node;
    item->name = name_of(&place, uw_syntax_field(node, "name"));
    item->is_public |=
        owner == UW_ITEM_TRAIT || owner == UW_ITEM_ENUM || owner == UW_ITEM_VARIANT ||
        uw_syntax_equals(place.syntax, uw_syntax_find(node, "visibility_modifier"), "pub");
    place.needs = item->needs = item->needs != NULL ? item->needs : place.needs;
    if (place.is_tuple) {
        item->kind = UW_ITEM_FIELD;
        item->name = uw_crate_keep(place.crate, g_strdup_printf("%u", place.owner->children->len));
        uw_crate_add(place.crate, *item);
    } else if (uw_syntax_is(node, "use_declaration")) {
        if (!uw_rust_each_use(uw_syntax_field(node, "argument"), add_use,
                              &(Use){place.crate, *item}))
            place.owner->unseen = "a `use` of its module could not be read";
    } else if (uw_syntax_is(node, "extern_crate_declaration")) {
        UwRustPath path = {1, {uw_syntax_field(node, "name")}};
        path.is_global = g_strcmp0(item->name, "self") != 0;
        add_use(&path, uw_syntax_field(node, "alias"), false, &(Use){place.crate, *item});
    } else if (uw_syntax_is(node, "macro_invocation")) {
        read_invocation(place, node, *item);
    } else if (uw_syntax_is(node, "foreign_mod_item")) {
        read_items(place, uw_syntax_field(node, "body"));
    } else if (uw_syntax_is(node, "ERROR")) {
        g_autofree char *text = uw_syntax_text(place.syntax, node);
        if (strstr(text, "macro_export") != NULL || marks.is_exported)
            place.crate->root->unseen = "an exported macro does not parse";
        place.owner->unseen =
            uw_crate_keep(place.crate, g_strconcat(place.file, " does not parse", NULL));
    }
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        item->kind = kinds[i].kind;
        if (uw_syntax_is(node, kinds[i].type))
            read_declaration(place, node, marks);
    }
}

static void read_items(Place place, TSNode list)
{
    if (++place.depth > NESTING_LIMIT || place.crate->items->len > ITEM_LIMIT ||
        place.crate->syntaxes->len >= SYNTAX_LIMIT) {
        place.owner->unseen = "the crate is too large or nests too deeply";
        return;
    }
    place.is_tuple = uw_syntax_is(list, "ordered_field_declaration_list");
    Marks marks = {0};
    UW_SYNTAX_EACH (node, list) {
        if (uw_syntax_is(node, "attribute_item")) {
            read_attribute(&place, node, &marks);
        } else if (uw_syntax_is(node, "inner_attribute_item")) {
            Marks own = {*place.owner};
            read_attribute(&place, node, &own);
            if (own.is_absent)
                return;
            *place.owner = own.item;
            place.needs = own.item.needs != NULL ? own.item.needs : place.needs;
        } else if (uw_syntax_is(node, "visibility_modifier")) {
            marks.item.is_public = uw_syntax_equals(place.syntax, node, "pub");
        } else {
            if (!marks.is_absent)
                read_item(place, node, marks);
            marks = (Marks){0};
        }
    }
}

static void add_dependencies(UwCrate *crate)
{
    g_autoptr(GPtrArray) entries = g_ptr_array_new();
    uw_rust_dependencies(crate->manifest, entries);
    UW_EACH (const UwNode, entry, entries) {
        const char *package = uw_node_get_text(entry, "package");
        const char *range = entry->text != NULL ? entry->text : uw_node_get_text(entry, "version");
        UwItem item = {UW_ITEM_EXTERNAL, .parent = crate->outside, .is_public = true};
        item.name = uw_crate_keep(crate, g_strdelimit(g_strdup(entry->key), "-", '_'));
        item.path = uw_crate_keep(crate, g_strjoin(" ", package != NULL ? package : entry->key,
                                                   range != NULL ? range : "*", NULL));
        if (uw_item_child(crate->outside, item.name) == NULL)
            uw_crate_add(crate, item);
    }
}

static void free_item(void *data)
{
    UwItem *item = data;
    g_ptr_array_unref(item->children);
    g_clear_pointer(&item->globs, g_ptr_array_unref);
    g_clear_pointer(&item->names, g_hash_table_unref);
    g_free(item);
}

UwCrate *uw_crate_read(GHashTable *files, const UwNode *manifest, GHashTable *enabled)
{
    UwCrate *crate = g_new(UwCrate, 1);
    *crate = (UwCrate){
        files,
        manifest,
        enabled,
        .items = g_ptr_array_new_with_free_func(free_item),
        .syntaxes = g_ptr_array_new_with_free_func((GDestroyNotify)uw_syntax_free),
        .macros = g_hash_table_new(g_str_hash, g_str_equal),
        .paths = g_hash_table_new(g_str_hash, g_str_equal),
        .strings = g_string_chunk_new(16 * UW_KIB),
    };
    crate->outside = uw_crate_add(crate, (UwItem){UW_ITEM_EXTERNAL});
    add_dependencies(crate);
    const char *given = uw_node_text(uw_node_at(manifest, "lib", "path"));
    const char *path = join(crate, ".", given != NULL ? given : "src/lib.rs", "");
    if (path == NULL || !g_hash_table_contains(files, path))
        return crate;
    crate->root = uw_crate_add(crate, (UwItem){UW_ITEM_MODULE, "", .is_public = true});
    read_file((Place){crate, crate->root, .folder = folder_of(crate, path)}, path);
    return crate;
}

void uw_crate_free(UwCrate *crate)
{
    if (crate == NULL)
        return;
    g_ptr_array_unref(crate->items);
    g_ptr_array_unref(crate->syntaxes);
    g_hash_table_unref(crate->macros);
    g_hash_table_unref(crate->paths);
    g_string_chunk_free(crate->strings);
    g_free(crate);
}
