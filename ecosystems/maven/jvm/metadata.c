/* A class as Kotlin sees it, from the protocol buffers in its kotlin.Metadata annotation. The
 * numbers are those of metadata.proto and jvm_metadata.proto in the Kotlin compiler. */
#include "ecosystems/maven/jvm/cursor.h"
#include "ecosystems/maven/jvm/names.h"
#include "ecosystems/maven/jvm/reader.h"

#include <string.h>

enum {
    KIND_CLASS = 1,
    KIND_FILE = 2,
    KIND_FILE_PART = 5
};
enum {
    FLAGS = 1,
    NAME = 2,
    ON_JVM = 100
};
enum {
    CLASS_COMPANION = 4,
    CLASS_VARIABLE = 5,
    CLASS_PARENT = 6,
    CLASS_CONSTRUCTOR = 8,
    CLASS_FUNCTION = 9,
    CLASS_ENTRY = 13,
    FILE_FUNCTION = 3
};
enum {
    CONSTRUCTOR_PARAMETER = 2,
    RESULT = 3,
    VARIABLE = 4,
    RECEIVER = 5,
    PARAMETER = 6,
    FUNCTION_FLAGS = 9,
    PROPERTY_FLAGS = 11
};
enum {
    PROPERTY_ANNOTATIONS = 2,
    PROPERTY_SETTER_FLAGS = 8
};
enum {
    PARAMETER_TYPE = 3,
    PARAMETER_REST = 4,
    VARIABLE_BOUND = 5,
    ALIAS_VARIABLE = 3,
    ALIAS_TYPE = 6
};
enum {
    TYPE_ARGUMENT = 2,
    TYPE_NULLABLE = 3,
    TYPE_CLASS = 6,
    TYPE_VARIABLE = 7,
    TYPE_VARIABLE_NAME = 9
};
enum {
    RECORD_RANGE = 1,
    RECORD_KNOWN = 2,
    RECORD_OPERATION = 3,
    RECORD_TEXT = 6
};
enum {
    PUBLIC_FINAL = 6,
    HAS_DEFAULT = 1 << 1,
    IS_VAR = 1 << 8,
    SUSPENDS = 1 << 13,
    IS_SUSPEND = 1 << 0
};

#define ABSENT G_MAXUINT32

/* Kotlin's own types, in the order in which records refer to them, with what the JVM has for each.
 */
static const struct {
    const char *name, *descriptor;
} builtins[] = {
    {"Any", "java/lang/Object"},
    {"Nothing", "java/lang/Void"},
    {"Unit", "kotlin/Unit"},
    {"Throwable", "java/lang/Throwable"},
    {"Number", "java/lang/Number"},
    {"Byte", "B"},
    {"Double", "D"},
    {"Float", "F"},
    {"Int", "I"},
    {"Long", "J"},
    {"Short", "S"},
    {"Boolean", "Z"},
    {"Char", "C"},
    {"CharSequence", "java/lang/CharSequence"},
    {"String", "java/lang/String"},
    {"Comparable", "java/lang/Comparable"},
    {"Enum", "java/lang/Enum"},
    {"Array", "["},
    {"ByteArray", "[B"},
    {"DoubleArray", "[D"},
    {"FloatArray", "[F"},
    {"IntArray", "[I"},
    {"LongArray", "[J"},
    {"ShortArray", "[S"},
    {"BooleanArray", "[Z"},
    {"CharArray", "[C"},
    {"Cloneable", "java/lang/Cloneable"},
    {"Annotation", "java/lang/annotation/Annotation"},
    {"Iterable", "java/lang/Iterable"},
    {"MutableIterable", "java/lang/Iterable"},
    {"Collection", "java/util/Collection"},
    {"MutableCollection", "java/util/Collection"},
    {"List", "java/util/List"},
    {"MutableList", "java/util/List"},
    {"Set", "java/util/Set"},
    {"MutableSet", "java/util/Set"},
    {"Map", "java/util/Map"},
    {"MutableMap", "java/util/Map"},
    {"Map$Entry", "java/util/Map$Entry"},
    {"MutableMap$MutableEntry", "java/util/Map$Entry"},
    {"Iterator", "java/util/Iterator"},
    {"MutableIterator", "java/util/Iterator"},
    {"ListIterator", "java/util/ListIterator"},
    {"MutableListIterator", "java/util/ListIterator"},
};

typedef struct {
    UwJvmReader *reader;
    UwJvmClass *class;
    GPtrArray *strings;
    GHashTable *variables; /* by number, and by name */
    GHashTable *methods;   /* each name to a list of the class file's UwDeclared */
    bool failed;
} Parser;

static guint32 read_number(UwCursor *in)
{
    guint32 value = 0, byte = 0x80;
    for (unsigned shift = 0; byte & 0x80; shift = MIN(shift + 7, 32)) {
        byte = uw_cursor_big(in, 1);
        value |= shift < 32 ? (guint32)((guint64)(byte & 0x7f) << shift) : 0;
    }
    return value;
}

/* Moves past the next field with that number, and gives its bytes. */
static bool next_field(Parser *parser, UwCursor *in, unsigned number, UwCursor *value)
{
    while (in->left > 0) {
        guint32 tag = read_number(in), wire = tag & 7;
        *value = *in;
        if (wire == 0)
            read_number(in);
        else
            *value = uw_cursor_take(in, wire == 2 ? read_number(in) : wire == 1 ? 8 : 4);
        parser->failed |= in->failed;
        if (tag >> 3 == number && !in->failed)
            return true;
    }
    return false;
}

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define EACH_FIELD(value, parser, message, number)       \
    for (UwCursor value##_rest = (message), value = {0}; \
         next_field(parser, &value##_rest, number, &value);)
/* NOLINTEND(bugprone-macro-parentheses) */

/* Marked as failed if there is none. */
static UwCursor field(Parser *parser, UwCursor message, unsigned number)
{
    UwCursor value = {0};
    return next_field(parser, &message, number, &value) ? value : (UwCursor){.failed = true};
}

static guint32 number_or(Parser *parser, UwCursor message, unsigned number, guint32 fallback)
{
    UwCursor value = field(parser, message, number);
    return value.failed ? fallback : read_number(&value);
}

static const char *string_or(Parser *parser, UwCursor message, unsigned number,
                             const char *fallback)
{
    const char *text = uw_each_at(parser->strings, number_or(parser, message, number, ABSENT));
    return text != NULL ? text : fallback;
}

static void read_strings(Parser *parser, UwCursor table)
{
    const GPtrArray *raw = parser->class->file->kotlin_strings;
    GPtrArray *strings = parser->strings;
    EACH_FIELD(record, parser, table, 1)
    {
        guint32 known = number_or(parser, record, RECORD_KNOWN, ABSENT);
        guint32 range = number_or(parser, record, RECORD_RANGE, 1);
        bool is_descriptor = number_or(parser, record, RECORD_OPERATION, 0) == 2;
        UwCursor own = field(parser, record, RECORD_TEXT);
        for (; range > 0 && strings->len < raw->len; range--) {
            const char *text = raw->pdata[strings->len];
            g_ptr_array_add(strings, !own.failed ? g_strndup((const char *)own.at, own.left)
                                     : known < G_N_ELEMENTS(builtins)
                                         ? g_strconcat("kotlin/", builtins[known].name, NULL)
                                     : is_descriptor && strlen(text) >= 2
                                         ? g_strndup(text + 1, strlen(text) - 2)
                                         : g_strdup(text));
        }
    }
    while (strings->len < raw->len)
        g_ptr_array_add(strings, g_strdup(raw->pdata[strings->len]));
}

/* A binary name, or a descriptor for a primitive type or an array; NULL for a type variable. */
static const char *class_of(Parser *parser, UwCursor type)
{
    const char *name = string_or(parser, type, TYPE_CLASS, NULL);
    if (name == NULL)
        return NULL;
    name = uw_jvm_keep(parser->reader, g_strdelimit(g_strdup(name), ".", '$'));
    for (size_t i = 0; g_str_has_prefix(name, "kotlin/") && i < G_N_ELEMENTS(builtins); i++)
        if (strcmp(name + strlen("kotlin/"), builtins[i].name) == 0)
            return builtins[i].descriptor;
    return g_str_has_prefix(name, "kotlin/Function")
               ? uw_jvm_keep(parser->reader,
                             g_strconcat("kotlin/jvm/functions/", name + strlen("kotlin/"), NULL))
               : name;
}

static UwJvmType read_type(Parser *parser, UwCursor type, unsigned depth)
{
    UwJvmReader *reader = parser->reader;
    const char *name = class_of(parser, type);
    parser->failed |= depth > UW_JVM_TYPE_DEPTH;
    if (name == NULL || parser->failed) {
        g_autofree char *id = g_strdup_printf("%u", number_or(parser, type, TYPE_VARIABLE, ABSENT));
        const char *key = string_or(parser, type, TYPE_VARIABLE_NAME, id);
        return (UwJvmType){GPOINTER_TO_UINT(g_hash_table_lookup(parser->variables, key)), "?"};
    }
    g_autoptr(GArray) arguments = g_array_new(false, false, sizeof(UwJvmType));
    EACH_FIELD(argument, parser, type, TYPE_ARGUMENT)
    {
        UwJvmType each = read_type(parser, field(parser, argument, TYPE_ARGUMENT), depth + 1);
        g_array_append_val(arguments, each);
    }
    if (*name == '[')
        return uw_jvm_array(reader, arguments->len > 0 ? g_array_index(arguments, UwJvmType, 0)
                                                       : uw_jvm_type(reader, name + 1, NULL));
    if (!g_str_has_prefix(name, "kotlin/jvm/functions/Function") || arguments->len == 0)
        return uw_jvm_type(reader, name, arguments);
    /* A suspending function type is written with its continuation. */
    if (number_or(parser, type, FLAGS, 0) & IS_SUSPEND && arguments->len >= 2)
        g_array_remove_index(arguments, arguments->len - 2);
    bool has_receiver = false;
    EACH_FIELD(annotation, parser, type, ON_JVM)
    has_receiver |=
        strcmp(string_or(parser, annotation, 1, ""), "kotlin/ExtensionFunctionType") == 0;
    return uw_jvm_function(reader, arguments, has_receiver);
}

static UwShapeId type_at(Parser *parser, UwCursor message, unsigned number)
{
    UwCursor type = field(parser, message, number);
    parser->failed |= type.failed;
    return read_type(parser, type, 0).shape;
}

static UwMemberFlags nullable_at(Parser *parser, UwCursor message, unsigned number)
{
    UwCursor type = field(parser, message, number);
    return !type.failed && number_or(parser, type, TYPE_NULLABLE, 0) != 0 ? UW_MEMBER_NULLABLE : 0;
}

static void read_variables(Parser *parser, UwCursor message, unsigned number, UwShapeId owner)
{
    UwDraft *draft = parser->reader->draft;
    EACH_FIELD(each, parser, message, number)
    {
        UwShapeId bounds = 0, variable = uw_jvm_variable(parser->reader, &bounds);
        g_hash_table_insert(parser->variables, g_strdup_printf("%u", number_or(parser, each, 1, 0)),
                            GUINT_TO_POINTER(variable));
        g_hash_table_insert(parser->variables, g_strdup(string_or(parser, each, NAME, "")),
                            GUINT_TO_POINTER(variable));
        if (owner != 0)
            uw_draft_link(draft, owner, UW_ROLE_VARIABLE, variable);
        EACH_FIELD(bound, parser, each, VARIABLE_BOUND)
        uw_draft_link(draft, bounds, UW_ROLE_BASE, read_type(parser, bound, 0).shape);
        if (field(parser, each, VARIABLE_BOUND).failed)
            uw_draft_link(draft, bounds, UW_ROLE_BASE, UW_DRAFT_DATA);
    }
}

static bool is_visible(guint32 flags)
{
    return (flags >> 1 & 7) == 2 || (flags >> 1 & 7) == 3;
}

/* Adds an item, unless the mark on `declared`, which may be NULL, bans its use. */
static void add(Parser *parser, const UwDeclared *declared, guint32 flags, UwJvmItem wanted)
{
    static const UwMemberFlags modalities[] = {UW_MEMBER_FINAL, 0, UW_MEMBER_ABSTRACT, 0};
    UwJvmItem item = uw_jvm_item(parser->class, declared, wanted.member.role, wanted.member.name,
                                 wanted.member.shape);
    item.member.flags = wanted.member.flags | modalities[flags >> 4 & 3] |
                        ((flags >> 1 & 7) == 2 ? UW_MEMBER_PROTECTED : 0);
    item.key = wanted.key != NULL ? wanted.key : "";
    item.is_static = wanted.is_static;
    if (declared == NULL || !declared->is_banned)
        uw_jvm_add_item(parser->class, item);
}

static const UwDeclared *find_method(const Parser *parser, const char *name, const char *start)
{
    UW_EACH (const UwDeclared, method, (GPtrArray *)g_hash_table_lookup(parser->methods, name))
        if (g_str_has_prefix(method->descriptor, start))
            return method;
    return NULL;
}

static void write_descriptor(Parser *parser, UwCursor type, GString *out)
{
    const char *name = class_of(parser, type);
    if (name != NULL)
        g_string_append_printf(out, strchr(name, '/') != NULL ? "L%s;" : "%s", name);
}

/* A member that extends another type is in scope only inside its class, so its name is kept apart.
 */
static const char *name_of(Parser *parser, UwCursor message)
{
    const char *name = string_or(parser, message, NAME, "?");
    bool is_apart =
        parser->class->file->kotlin_kind == KIND_CLASS && !field(parser, message, RECEIVER).failed;
    return uw_jvm_keep(parser->reader, g_strconcat(is_apart ? "." : "", name, NULL));
}

/* Adds the parameters, and writes what the JVM has for them unless the metadata says otherwise.
 * Returns whether any has a default. */
static bool read_parameters(Parser *parser, UwCursor message, unsigned number, UwShapeId signature,
                            GString *descriptor)
{
    UwDraft *draft = parser->reader->draft;
    UwShapeId names = uw_draft_shape(draft, UW_SHAPE_OBJECT, NULL, 0);
    UwDraftMember named = {0};
    bool has_default = false, is_past_rest = false;
    EACH_FIELD(each, parser, message, number)
    {
        bool is_rest = !field(parser, each, PARAMETER_REST).failed;
        bool is_optional = number_or(parser, each, FLAGS, 0) & HAS_DEFAULT;
        named = (UwDraftMember){UW_ROLE_VALUE, string_or(parser, each, NAME, ""),
                                type_at(parser, each, is_rest ? PARAMETER_REST : PARAMETER_TYPE),
                                UW_MEMBER_OPTIONAL};
        uw_draft_add(draft, names, named);
        if (!is_past_rest)
            uw_draft_add(draft, signature,
                         (UwDraftMember){UW_ROLE_PARAMETER, NULL, named.shape,
                                         (is_rest       ? UW_MEMBER_REST
                                          : is_optional ? UW_MEMBER_OPTIONAL
                                                        : 0) |
                                             nullable_at(parser, each, PARAMETER_TYPE),
                                         named.name});
        write_descriptor(parser, field(parser, each, PARAMETER_TYPE), descriptor);
        has_default |= is_optional;
        is_past_rest |= is_rest;
    }
    if (named.name != NULL)
        uw_draft_add(
            draft, names,
            (UwDraftMember){UW_ROLE_VALUE, UW_LAST_ARGUMENT, named.shape, UW_MEMBER_OPTIONAL});
    uw_draft_link(draft, signature, UW_ROLE_KEYWORDS, names);
    return has_default;
}

static void read_function(Parser *parser, UwCursor message, bool is_constructor)
{
    UwJvmReader *reader = parser->reader;
    guint32 flags =
        number_or(parser, message, is_constructor ? FLAGS : FUNCTION_FLAGS, PUBLIC_FINAL);
    if (!is_visible(flags))
        return;
    UwShapeId signature = uw_draft_shape(reader->draft, UW_SHAPE_SIGNATURE, NULL, 0);
    g_autoptr(GString) plain = g_string_new("(");
    if (!is_constructor) {
        read_variables(parser, message, VARIABLE, 0);
        write_descriptor(parser, field(parser, message, RECEIVER), plain);
    }
    bool has_default = read_parameters(
        parser, message, is_constructor ? CONSTRUCTOR_PARAMETER : PARAMETER, signature, plain);
    uw_draft_add(reader->draft, signature,
                 is_constructor
                     ? (UwDraftMember){UW_ROLE_RESULT, NULL, parser->class->instance}
                     : (UwDraftMember){UW_ROLE_RESULT, NULL, type_at(parser, message, RESULT),
                                       nullable_at(parser, message, RESULT)});
    if (!is_constructor && flags & SUSPENDS)
        uw_draft_link(reader->draft, signature, UW_ROLE_AWAITED, UW_DRAFT_DATA);
    UwCursor jvm = field(parser, message, ON_JVM);
    const char *descriptor = string_or(parser, jvm, 2, g_string_append_c(plain, ')')->str);
    const char *own = is_constructor ? "<init>" : string_or(parser, message, NAME, "");
    /* An override takes over the defaults, so it does not hide the signature that has them. */
    char *key = g_strdup_printf("%.*s)%s", (int)strcspn(descriptor, ")"), descriptor,
                                has_default ? "=" : "");
    add(parser, find_method(parser, string_or(parser, jvm, 1, own), descriptor), flags,
        (UwJvmItem){{is_constructor ? UW_ROLE_NEW : UW_ROLE_CALL,
                     is_constructor ? "" : name_of(parser, message), signature},
                    uw_jvm_keep(reader, key)});
}

/* Code that was written against a Java class calls the accessors, and assignment needs a setter. */
static void add_accessor(Parser *parser, const char *name, UwShapeId type, bool sets)
{
    UwDraft *draft = parser->reader->draft;
    UwShapeId signature = uw_draft_shape(draft, UW_SHAPE_SIGNATURE, NULL, 0);
    if (sets)
        uw_draft_link(draft, signature, UW_ROLE_PARAMETER, type);
    uw_draft_link(draft, signature, UW_ROLE_RESULT,
                  sets ? uw_jvm_type(parser->reader, "V", NULL).shape : type);
    const char *accessor = uw_jvm_keep(parser->reader, uw_jvm_accessor(sets ? "set" : "get", name));
    if (strcmp(accessor, name) != 0)
        uw_jvm_add_item(parser->class,
                        (UwJvmItem){{UW_ROLE_CALL, accessor, signature}, "accessor"});
}

static void read_property(Parser *parser, UwCursor message)
{
    guint32 flags = number_or(parser, message, PROPERTY_FLAGS, PUBLIC_FINAL);
    if (!is_visible(flags))
        return;
    read_variables(parser, message, VARIABLE, 0);
    UwCursor marks = field(parser, field(parser, message, ON_JVM), PROPERTY_ANNOTATIONS);
    const UwDeclared *declared =
        find_method(parser, string_or(parser, marks, 1, ""), string_or(parser, marks, 2, ""));
    const char *name = name_of(parser, message);
    UwShapeId type = type_at(parser, message, RESULT);
    add(parser, declared, flags,
        (UwJvmItem){{UW_ROLE_VALUE, name, type, nullable_at(parser, message, RESULT)}});
    if (parser->class->file->kotlin_kind != KIND_CLASS || *name == '.' ||
        (declared != NULL && declared->is_banned))
        return;
    add_accessor(parser, name, type, false);
    if (flags & IS_VAR && is_visible(number_or(parser, message, PROPERTY_SETTER_FLAGS, flags)))
        add_accessor(parser, name, type, true);
}

static void read_alias(Parser *parser, UwCursor message)
{
    UwJvmReader *reader = parser->reader;
    guint32 flags = number_or(parser, message, FLAGS, PUBLIC_FINAL);
    read_variables(parser, message, ALIAS_VARIABLE, 0);
    const char *target = class_of(parser, field(parser, message, ALIAS_TYPE));
    const UwJvmClass *class = target != NULL ? uw_jvm_class(reader, target) : NULL;
    UwShapeId shape =
        class != NULL ? class->object : uw_draft_shape(reader->draft, UW_SHAPE_OBJECT, NULL, 0);
    if (class == NULL) {
        uw_draft_link(reader->draft, shape, UW_ROLE_INSTANCE, type_at(parser, message, ALIAS_TYPE));
        uw_draft_link(reader->draft, shape, UW_ROLE_BASE,
                      uw_draft_leaf(reader->draft, UW_SHAPE_AMBIENT, 0, target, 0));
    }
    const char *name = uw_jvm_keep(reader, g_strdup(string_or(parser, message, NAME, "?")));
    g_autofree char *marks = g_strconcat(name, "$annotations", NULL);
    if (is_visible(flags))
        add(parser, find_method(parser, marks, ""), flags,
            (UwJvmItem){{UW_ROLE_VALUE, name, shape}});
}

static void read_class(Parser *parser, UwCursor message)
{
    UwJvmReader *reader = parser->reader;
    UwJvmClass *class = parser->class;
    guint32 flags = number_or(parser, message, FLAGS, PUBLIC_FINAL), kind = flags >> 6 & 7;
    class->is_public &= is_visible(flags) && !class->file->self.is_banned;
    class->is_singleton = kind == 5 || kind == 6;
    class->file->is_sealed |= (flags >> 4 & 3) == 3;
    const char *companion = string_or(parser, message, CLASS_COMPANION, NULL);
    if (companion != NULL)
        class->companion = uw_jvm_keep(reader, g_strconcat(class->name, "$", companion, NULL));
    read_variables(parser, message, CLASS_VARIABLE, class->instance);
    EACH_FIELD(parent, parser, message, CLASS_PARENT)
    {
        UwShapeId base = read_type(parser, parent, 0).shape;
        if (base != UW_DRAFT_DATA)
            uw_draft_link(reader->draft, class->instance, UW_ROLE_BASE, base);
    }
    EACH_FIELD(constructor, parser, message, CLASS_CONSTRUCTOR)
    read_function(parser, constructor, true);
    EACH_FIELD(entry, parser, message, CLASS_ENTRY)
    {
        const char *name = uw_jvm_keep(reader, g_strdup(string_or(parser, entry, 1, "?")));
        add(parser, find_method(parser, name, "L"), PUBLIC_FINAL,
            (UwJvmItem){{UW_ROLE_VALUE, name, class->instance}, .is_static = true});
    }
}

bool uw_jvm_read_metadata(UwJvmReader *reader, UwJvmClass *class)
{
    const UwClassFile *file = class->file;
    bool is_class = file->kotlin_kind == KIND_CLASS;
    if (!is_class && file->kotlin_kind != KIND_FILE && file->kotlin_kind != KIND_FILE_PART)
        return true;
    g_autoptr(GPtrArray) strings = uw_strings_new();
    g_autoptr(GHashTable) variables = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) methods =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    UW_EACH (UwDeclared, member, file->members) {
        if (!g_hash_table_contains(methods, member->name))
            g_hash_table_insert(methods, (void *)member->name, g_ptr_array_new());
        g_ptr_array_add(g_hash_table_lookup(methods, member->name), member);
    }
    Parser parser = {reader, class, strings, variables, methods};
    UwCursor message = {file->kotlin_data->data, file->kotlin_data->len};
    /* Compilers since 1.0 start with a zero, which stands for one byte to a character. */
    if (uw_cursor_big(&message, 1) != 0)
        return false;
    read_strings(&parser, uw_cursor_take(&message, read_number(&message)));
    if (is_class)
        read_class(&parser, message);
    /* The properties and the aliases follow the functions, in a class as in a file. */
    unsigned functions = is_class ? CLASS_FUNCTION : FILE_FUNCTION;
    EACH_FIELD(function, &parser, message, functions)
    read_function(&parser, function, false);
    EACH_FIELD(property, &parser, message, functions + 1)
    read_property(&parser, property);
    EACH_FIELD(alias, &parser, message, functions + 2)
    read_alias(&parser, alias);
    return !parser.failed && !message.failed;
}
