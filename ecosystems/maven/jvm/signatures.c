/* A class as its descriptors and generic signatures declare it. */
#include "ecosystems/maven/jvm/reader.h"

#include <string.h>

#define LINEAGE_LIMIT 32

typedef struct {
    UwJvmReader *reader;
    const char *at;
    GHashTable *own, *outer; /* the method's and the class's type variables, by name */
    unsigned depth;
} Parser;

static UwJvmType read_type(Parser *parser);

static bool skip(Parser *parser, char wanted)
{
    bool is_there = *parser->at == wanted;
    parser->at += is_there;
    return is_there;
}

static char *read_until(Parser *parser, const char *stops)
{
    size_t length = strcspn(parser->at, stops);
    parser->at += length;
    return g_strndup(parser->at - length, length);
}

static UwJvmType read_class(Parser *parser)
{
    g_autoptr(GString) name = g_string_new(NULL);
    g_autoptr(GArray) arguments = NULL;
    do {
        g_autofree char *part = read_until(parser, "<.;");
        g_string_append(name->len > 0 ? g_string_append_c(name, '$') : name, part);
        g_clear_pointer(&arguments, g_array_unref);
        if (skip(parser, '<'))
            arguments = g_array_new(false, false, sizeof(UwJvmType));
        while (arguments != NULL && *parser->at != '\0' && !skip(parser, '>')) {
            UwJvmType argument = read_type(parser);
            g_array_append_val(arguments, argument);
        }
    } while (skip(parser, '.'));
    skip(parser, ';');
    return uw_jvm_type(parser->reader, name->str, arguments);
}

static UwJvmType read_variable(Parser *parser)
{
    g_autofree char *name = read_until(parser, ";");
    skip(parser, ';');
    void *shape = g_hash_table_lookup(parser->own, name);
    shape = shape != NULL ? shape : g_hash_table_lookup(parser->outer, name);
    return (UwJvmType){GPOINTER_TO_UINT(shape), "?"};
}

/* Takes at least one character, unless there is none. */
static UwJvmType read_type(Parser *parser)
{
    char first = *parser->at;
    if (first == '\0' || parser->depth > UW_JVM_TYPE_DEPTH) {
        parser->at += strlen(parser->at);
        return (UwJvmType){
            uw_draft_leaf(parser->reader->draft, UW_SHAPE_OPEN, 0, "its signature is damaged", 0),
            "?"};
    }
    parser->at++;
    parser->depth++;
    UwJvmType type = first == 'L'   ? read_class(parser)
                     : first == 'T' ? read_variable(parser)
                     : first == '[' ? uw_jvm_array(parser->reader, read_type(parser))
                     : first == '+' || first == '-' ? read_type(parser)
                     : first == '*'                 ? (UwJvmType){UW_DRAFT_DATA, "?"}
                                    : uw_jvm_type(parser->reader, (char[]){first, '\0'}, NULL);
    parser->depth--;
    return type;
}

/* `owner` is the class that they are of, or 0. */
static void read_variables(Parser *parser, GHashTable *variables, UwShapeId owner)
{
    UwDraft *draft = parser->reader->draft;
    if (!skip(parser, '<'))
        return;
    while (*parser->at != '\0' && !skip(parser, '>')) {
        UwShapeId bounds = 0, variable = uw_jvm_variable(parser->reader, &bounds);
        g_hash_table_insert(variables, read_until(parser, ":"), GUINT_TO_POINTER(variable));
        if (owner != 0)
            uw_draft_link(draft, owner, UW_ROLE_VARIABLE, variable);
        while (skip(parser, ':'))
            if (*parser->at != ':')
                uw_draft_link(draft, bounds, UW_ROLE_BASE, read_type(parser).shape);
    }
}

/* Adds a checked exception, with the names by which it can be caught. */
static void add_exception(UwJvmReader *reader, UwShapeId signature, const char *name)
{
    g_autoptr(GPtrArray) names = uw_strings_new();
    const UwJvmClass *class = NULL;
    while ((class = uw_jvm_class(reader, name)) != NULL && class->file != NULL &&
           names->len < LINEAGE_LIMIT) {
        const char *simple = name + strlen(name);
        while (simple > name && simple[-1] != '/' && simple[-1] != '$')
            simple--;
        g_ptr_array_add(names, g_strdup(simple));
        name = class->file->parents->pdata[0];
    }
    uw_jvm_runtime_lineage(name, names);
    uw_jvm_runtime_lineage("java/lang/Exception", names);
    g_autofree char *all = uw_strings_join(names, " ");
    if (!uw_strings_has(names, "RuntimeException") && !uw_strings_has(names, "Error"))
        uw_draft_add(reader->draft, signature, (UwDraftMember){UW_ROLE_THROWN, .note = all});
}

static UwShapeId read_method(Parser *parser, const UwJvmClass *class, const UwDeclared *method)
{
    UwJvmReader *reader = parser->reader;
    UwShapeId signature = uw_draft_shape(reader->draft, UW_SHAPE_SIGNATURE, NULL, 0), last = 0;
    bool is_constructor = *method->name == '<', has_any = false;
    read_variables(parser, parser->own, 0);
    skip(parser, '(');
    if (is_constructor && class->file->is_inner && method->signature == NULL)
        read_type(parser);
    while (*parser->at != '\0' && !skip(parser, ')')) {
        Parser element = *parser;
        last = read_type(parser).shape;
        has_any = true;
        bool is_rest = method->access & UW_ACC_VARARGS && *parser->at == ')' && skip(&element, '[');
        uw_draft_add(reader->draft, signature,
                     (UwDraftMember){UW_ROLE_PARAMETER, NULL,
                                     is_rest ? read_type(&element).shape : last,
                                     is_rest ? UW_MEMBER_REST : 0});
    }
    uw_draft_link(reader->draft, signature, UW_ROLE_RESULT,
                  is_constructor ? class->instance : read_type(parser).shape);
    UW_EACH (const char, exception, reader->for_kotlin ? NULL : method->exceptions)
        add_exception(reader, signature, exception);
    if (reader->for_kotlin && has_any) {
        UwShapeId names = uw_draft_shape(reader->draft, UW_SHAPE_OBJECT, NULL, 0);
        uw_draft_add(reader->draft, names,
                     (UwDraftMember){UW_ROLE_VALUE, UW_LAST_ARGUMENT, last, UW_MEMBER_OPTIONAL});
        uw_draft_link(reader->draft, signature, UW_ROLE_KEYWORDS, names);
    }
    return signature;
}

/* The property that Kotlin makes of a getter, or NULL: `getURLPath` gives `urlPath`. */
static char *property_name(const UwDeclared *method)
{
    if (method->access & UW_ACC_STATIC || !g_str_has_prefix(method->descriptor, "()"))
        return NULL;
    if (g_str_has_prefix(method->name, "is") && g_ascii_isupper(method->name[2]))
        return g_strdup(method->name);
    if (!g_str_has_prefix(method->name, "get") || !g_ascii_isupper(method->name[3]))
        return NULL;
    char *name = g_strdup(method->name + 3);
    for (char *at = name; g_ascii_isupper(*at) && (at == name || !g_ascii_islower(at[1])); at++)
        *at = g_ascii_tolower(*at);
    return name;
}

static void read_member(Parser parser, UwJvmClass *class, const UwDeclared *member)
{
    UwJvmReader *reader = parser.reader;
    const char *end = strchr(member->descriptor, ')');
    parser.at = member->signature != NULL ? member->signature : member->descriptor;
    g_hash_table_remove_all(parser.own);
    if (end == NULL) {
        uw_jvm_add_item(class, uw_jvm_item(class, member, UW_ROLE_VALUE, member->name,
                                           read_type(&parser).shape));
        return;
    }
    bool is_constructor = *member->name == '<', is_hidden = member->access & UW_ACC_SYNTHETIC;
    UwJvmItem item = uw_jvm_item(class, member, is_constructor ? UW_ROLE_NEW : UW_ROLE_CALL,
                                 is_constructor ? "" : member->name,
                                 is_hidden ? 0 : read_method(&parser, class, member));
    item.key = uw_jvm_keep(reader, g_strndup(member->descriptor, end + 1 - member->descriptor));
    item.is_hidden = is_hidden;
    uw_jvm_add_item(class, item);
    char *property = reader->for_kotlin && !is_hidden ? property_name(member) : NULL;
    if (property == NULL)
        return;
    parser.at = member->signature != NULL ? strchr(member->signature, ')') : end;
    parser.at = parser.at != NULL ? parser.at + 1 : "";
    item = uw_jvm_item(class, member, UW_ROLE_VALUE, uw_jvm_keep(reader, property),
                       read_type(&parser).shape);
    item.member.flags = 0;
    item.is_implied = true;
    uw_jvm_add_item(class, item);
}

/* To use an annotation is to construct it, with its elements passed by name. */
static void add_elements(Parser parser, UwJvmClass *class)
{
    UwJvmReader *reader = parser.reader;
    UwShapeId signature = uw_draft_shape(reader->draft, UW_SHAPE_SIGNATURE, NULL, 0);
    UwShapeId names = uw_draft_shape(reader->draft, UW_SHAPE_OBJECT, NULL, 0);
    uw_draft_link(reader->draft, signature, UW_ROLE_KEYWORDS, names);
    uw_draft_link(reader->draft, signature, UW_ROLE_RESULT, class->instance);
    UW_EACH (const UwDeclared, element, class->file->members) {
        if (!(element->access & UW_ACC_ABSTRACT) || !g_str_has_prefix(element->descriptor, "()"))
            continue;
        /* One value may stand for an array. */
        parser.at = element->descriptor + strspn(element->descriptor, "()[");
        UwDraftMember member =
            uw_jvm_item(class, element, UW_ROLE_VALUE, element->name, read_type(&parser).shape)
                .member;
        bool is_positional = reader->for_kotlin && strcmp(element->name, "value") == 0;
        member.flags = element->has_default || is_positional ? UW_MEMBER_OPTIONAL : 0;
        uw_draft_add(reader->draft, names, member);
        if (is_positional)
            uw_draft_add(reader->draft, signature,
                         (UwDraftMember){UW_ROLE_PARAMETER, NULL, member.shape, UW_MEMBER_REST});
    }
    uw_jvm_add_item(class, uw_jvm_item(class, NULL, UW_ROLE_NEW, "", signature));
}

void uw_jvm_read_signatures(UwJvmReader *reader, UwJvmClass *class)
{
    const UwClassFile *file = class->file;
    g_autoptr(GHashTable) own = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) outer = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Parser parser = {reader, file->self.signature != NULL ? file->self.signature : "", own, outer};
    read_variables(&parser, outer, class->instance);
    UW_EACH (const char, parent, file->parents) {
        UwJvmType base =
            *parser.at != '\0' ? read_type(&parser) : uw_jvm_type(reader, parent, NULL);
        if (base.shape != UW_DRAFT_DATA)
            uw_draft_link(reader->draft, class->instance, UW_ROLE_BASE, base.shape);
    }
    UW_EACH (const UwDeclared, member, file->members)
        if (member->access & (UW_ACC_PUBLIC | UW_ACC_PROTECTED) && *member->name != '\0' &&
            (!(member->access & UW_ACC_SYNTHETIC) ||
             (member->access & UW_ACC_BRIDGE && *member->descriptor == '(')) &&
            strcmp(member->name, "<clinit>") != 0)
            read_member(parser, class, member);
    if (file->self.access & UW_ACC_ANNOTATION)
        add_elements(parser, class);
}
