/* Types by name, and what is known of those that come with the JDK. */
#include "ecosystems/maven/jvm/reader.h"

#include <string.h>

#define NONE ((const char *const[]){NULL})
#define ITERABLE "iterator", "forEach", "spliterator"
#define THROWABLE                                                                            \
    UW_STRV("getMessage", "getLocalizedMessage", "getCause", "initCause", "printStackTrace", \
            "fillInStackTrace", "getStackTrace", "setStackTrace", "addSuppressed",           \
            "getSuppressed", "message", "localizedMessage", "cause", "stackTrace", "suppressed")
#define FUNCTION "java/util/function/"

/* A box is the same to its users as what it holds. */
static const struct {
    const char *descriptor, *box, *name;
    bool is_number;
} primitives[] = {
    {"I", "java/lang/Integer", "int", true}, {"J", "java/lang/Long", "long", true},
    {"S", "java/lang/Short", "short", true}, {"B", "java/lang/Byte", "byte", true},
    {"F", "java/lang/Float", "float", true}, {"D", "java/lang/Double", "double", true},
    {"", "java/lang/Number", "number"},      {"C", "java/lang/Character", "char"},
    {"Z", "java/lang/Boolean", "boolean"},   {"V", "kotlin/Unit", "void"},
    {"", "java/lang/String", "string"},      {"", "java/lang/CharSequence", "string"},
};

typedef struct {
    const char *name;
    const char *parent;         /* which takes the same type arguments */
    const char *const *members; /* all of them; NULL where they are not listed */
    /* Of a functional interface: the index of each parameter's type argument, then after `>` that
     * of the result's. */
    const char *call;
} Known;

static const Known known[] = {
    {"java/io/Serializable", NULL, NONE},
    {"java/lang/Cloneable", NULL, NONE},
    {"java/util/RandomAccess", NULL, NONE},
    {"java/util/EventListener", NULL, NONE},
    {"java/lang/Record", NULL, NONE},
    {"java/util/EventObject", NULL, UW_STRV("getSource", "source")},
    {"java/io/Externalizable", NULL, UW_STRV("readExternal", "writeExternal")},
    {"java/lang/annotation/Annotation", NULL, UW_STRV("annotationType")},
    {"java/lang/AutoCloseable", NULL, UW_STRV("close")},
    {"java/io/Closeable", "java/lang/AutoCloseable", UW_STRV("close")},
    {"java/io/Flushable", NULL, UW_STRV("flush")},
    {"java/lang/Appendable", NULL, UW_STRV("append")},
    {"java/lang/Comparable", NULL, UW_STRV("compareTo")},
    {"java/lang/Enum", NULL, UW_STRV("name", "ordinal", "compareTo", "getDeclaringClass")},
    {"java/lang/Throwable", NULL, THROWABLE},
    {"java/lang/Exception", "java/lang/Throwable", THROWABLE},
    {"java/lang/Error", "java/lang/Throwable", THROWABLE},
    {"java/lang/RuntimeException", "java/lang/Exception", THROWABLE},
    {"java/lang/IllegalArgumentException", "java/lang/RuntimeException", THROWABLE},
    {"java/lang/IllegalStateException", "java/lang/RuntimeException", THROWABLE},
    {"java/lang/NullPointerException", "java/lang/RuntimeException", THROWABLE},
    {"java/lang/NumberFormatException", "java/lang/IllegalArgumentException", THROWABLE},
    {"java/lang/IndexOutOfBoundsException", "java/lang/RuntimeException", THROWABLE},
    {"java/lang/UnsupportedOperationException", "java/lang/RuntimeException", THROWABLE},
    {"java/lang/ClassCastException", "java/lang/RuntimeException", THROWABLE},
    {"java/lang/ArithmeticException", "java/lang/RuntimeException", THROWABLE},
    {"java/lang/SecurityException", "java/lang/RuntimeException", THROWABLE},
    {"java/util/NoSuchElementException", "java/lang/RuntimeException", THROWABLE},
    {"java/io/UncheckedIOException", "java/lang/RuntimeException", THROWABLE},
    {"java/lang/AssertionError", "java/lang/Error", THROWABLE},
    {"java/io/IOException", "java/lang/Exception", THROWABLE},
    {"java/io/FileNotFoundException", "java/io/IOException", THROWABLE},
    {"java/io/EOFException", "java/io/IOException", THROWABLE},
    {"java/io/UnsupportedEncodingException", "java/io/IOException", THROWABLE},
    {"java/net/MalformedURLException", "java/io/IOException", THROWABLE},
    {"java/net/UnknownHostException", "java/io/IOException", THROWABLE},
    {"java/net/SocketException", "java/io/IOException", THROWABLE},
    {"java/lang/Iterable", NULL, UW_STRV(ITERABLE)},
    {"java/util/Iterator", NULL, UW_STRV("hasNext", "next", "remove", "forEachRemaining")},
    {"java/util/Collection", "java/lang/Iterable"},
    {"java/util/List", "java/util/Collection"},
    {"java/util/ArrayList", "java/util/List"},
    {"java/util/LinkedList", "java/util/List"},
    {"java/util/AbstractList", "java/util/List"},
    {"java/util/Set", "java/util/Collection"},
    {"java/util/SortedSet", "java/util/Set"},
    {"java/util/HashSet", "java/util/Set"},
    {"java/util/AbstractSet", "java/util/Set"},
    {"java/util/Queue", "java/util/Collection"},
    {"java/util/Deque", "java/util/Queue"},
    {"java/util/SortedMap", "java/util/Map"},
    {"java/util/NavigableMap", "java/util/SortedMap"},
    {"java/util/HashMap", "java/util/Map"},
    {"java/util/LinkedHashMap", "java/util/HashMap"},
    {"java/util/AbstractMap", "java/util/Map"},
    {"java/util/concurrent/ConcurrentMap", "java/util/Map"},
    {"java/util/concurrent/CompletableFuture", "java/util/concurrent/CompletionStage"},
    {"java/util/concurrent/ExecutorService", "java/util/concurrent/Executor"},
    {"java/lang/Runnable", NULL, UW_STRV("run"), ">"},
    {"java/util/concurrent/Callable", NULL, UW_STRV("call"), ">0"},
    {"java/util/Comparator", NULL, NULL, "00>"},
    {FUNCTION "Supplier", NULL, UW_STRV("get"), ">0"},
    {FUNCTION "Consumer", NULL, UW_STRV("accept", "andThen"), "0>"},
    {FUNCTION "BiConsumer", NULL, UW_STRV("accept", "andThen"), "01>"},
    {FUNCTION "Predicate", NULL, UW_STRV("test", "and", "or", "negate"), "0>"},
    {FUNCTION "BiPredicate", NULL, UW_STRV("test", "and", "or", "negate"), "01>"},
    {FUNCTION "Function", NULL, UW_STRV("apply", "andThen", "compose"), "0>1"},
    {FUNCTION "BiFunction", NULL, UW_STRV("apply", "andThen"), "01>2"},
    {FUNCTION "UnaryOperator", NULL, UW_STRV("apply", "andThen", "compose"), "0>0"},
    {FUNCTION "BinaryOperator", NULL, UW_STRV("apply", "andThen"), "00>0"},
    {FUNCTION "ToIntFunction", NULL, UW_STRV("applyAsInt"), "0>"},
    {FUNCTION "ToLongFunction", NULL, UW_STRV("applyAsLong"), "0>"},
    {FUNCTION "ToDoubleFunction", NULL, UW_STRV("applyAsDouble"), "0>"},
};

static const Known *find_known(const char *name)
{
    static const Known unknown = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(known); i++)
        if (strcmp(known[i].name, name) == 0)
            return &known[i];
    return &unknown;
}

const char *const *uw_jvm_runtime_members(const char *type)
{
    g_autofree char *name = g_strdelimit(g_strdup(type), ".", '/');
    return find_known(name)->members;
}

void uw_jvm_runtime_lineage(const char *name, GPtrArray *names)
{
    for (; name != NULL; name = find_known(name)->parent)
        uw_strings_add_once(names, strchr(name, '/') != NULL ? strrchr(name, '/') + 1 : name);
}

static UwJvmType argument_at(const GArray *arguments, unsigned index)
{
    return arguments != NULL && index < arguments->len ? g_array_index(arguments, UwJvmType, index)
                                                       : (UwJvmType){UW_DRAFT_DATA, "?"};
}

static const char *spell(UwJvmReader *reader, const char *name, const GArray *arguments)
{
    GString *text = g_string_new(name);
    g_strdelimit(text->str, "/$", '.');
    for (unsigned i = 0; arguments != NULL && i < arguments->len && text->len < UW_KIB; i++)
        g_string_append_printf(text, "%s%s%s", i == 0 ? "<" : ", ", argument_at(arguments, i).name,
                               i + 1 == arguments->len ? ">" : "");
    return uw_jvm_keep(reader, g_string_free(text, false));
}

static UwShapeId primitive(UwJvmReader *reader, const char *name, bool is_number)
{
    UwShapeId own = uw_draft_leaf(reader->draft, UW_SHAPE_PRIMITIVE, 0, name, 0);
    if (!is_number)
        return own;
    UwShapeId both = uw_draft_shape(reader->draft, UW_SHAPE_UNION, NULL, 0);
    uw_draft_link(reader->draft, both, UW_ROLE_BASE, own);
    uw_draft_link(reader->draft, both, UW_ROLE_BASE, primitive(reader, "number", false));
    return both;
}

static UwShapeId callback(UwJvmReader *reader, const char *call, const GArray *arguments)
{
    UwShapeId signature = uw_draft_shape(reader->draft, UW_SHAPE_SIGNATURE, NULL, 0);
    for (; *call != '>'; call++)
        uw_draft_link(reader->draft, signature, UW_ROLE_PARAMETER,
                      argument_at(arguments, *call - '0').shape);
    uw_draft_link(reader->draft, signature, UW_ROLE_RESULT,
                  call[1] != '\0' ? argument_at(arguments, call[1] - '0').shape : UW_DRAFT_DATA);
    return signature;
}

/* A type from outside the class path. What its methods hand out is taken to be of its last type
 * argument, and the others can be reached in ways that are not followed. */
static UwShapeId outside(UwJvmReader *reader, const char *name, const char *spelling,
                         const GArray *arguments)
{
    UwDraft *draft = reader->draft;
    const Known *row = find_known(name);
    UwShapeId shape = uw_draft_shape(draft, UW_SHAPE_OBJECT, spelling, 0);
    uw_draft_link(draft, shape, UW_ROLE_BASE,
                  uw_draft_leaf(draft, UW_SHAPE_AMBIENT, 0, spell(reader, name, NULL), 0));
    if (row->parent != NULL)
        uw_draft_link(draft, shape, UW_ROLE_BASE,
                      uw_jvm_type(reader, row->parent, arguments).shape);
    if (row->call != NULL)
        uw_draft_link(draft, shape, UW_ROLE_CALL, callback(reader, row->call, arguments));
    bool is_self = g_strv_contains(UW_STRV("java/lang/Enum", "java/lang/Comparable"), name);
    for (unsigned i = 0; arguments != NULL && !is_self && i < arguments->len; i++)
        uw_draft_link(draft, shape, i + 1 == arguments->len ? UW_ROLE_ELEMENT : UW_ROLE_ARGUMENT,
                      argument_at(arguments, i).shape);
    return shape;
}

static UwJvmType make_type(UwJvmReader *reader, const char *name, const GArray *arguments)
{
    for (size_t i = 0; i < G_N_ELEMENTS(primitives); i++)
        if (strcmp(name, primitives[i].descriptor) == 0 || strcmp(name, primitives[i].box) == 0)
            return (UwJvmType){primitive(reader, primitives[i].name, primitives[i].is_number),
                               primitives[i].name};
    if (strcmp(name, "java/lang/Object") == 0)
        return argument_at(NULL, 0);
    if (g_str_has_prefix(name, "kotlin/jvm/functions/Function") && arguments != NULL)
        return uw_jvm_function(reader, arguments, false);
    const char *spelling = spell(reader, name, arguments);
    const UwJvmClass *class = uw_jvm_class(reader, name);
    if (class == NULL)
        return (UwJvmType){outside(reader, name, spelling, arguments), spelling};
    if (arguments == NULL)
        return (UwJvmType){class->instance, spelling};
    UwShapeId applied = uw_draft_shape(reader->draft, UW_SHAPE_APPLY, NULL, class->instance);
    for (unsigned i = 0; i < arguments->len; i++)
        uw_draft_link(reader->draft, applied, UW_ROLE_ARGUMENT, argument_at(arguments, i).shape);
    return (UwJvmType){applied, spelling};
}

UwJvmType uw_jvm_type(UwJvmReader *reader, const char *name, const GArray *arguments)
{
    if (arguments != NULL && arguments->len > 0)
        return make_type(reader, name, arguments);
    UwJvmType *kept = g_hash_table_lookup(reader->types, name);
    if (kept == NULL) {
        UwJvmType type = make_type(reader, name, NULL);
        g_hash_table_insert(reader->types, g_strdup(name), kept = g_memdup2(&type, sizeof type));
    }
    return *kept;
}

UwJvmType uw_jvm_array(UwJvmReader *reader, UwJvmType element)
{
    const char *name = uw_jvm_keep(reader, g_strconcat(element.name, "[]", NULL));
    UwShapeId shape = outside(reader, name, name, NULL);
    uw_draft_link(reader->draft, shape, UW_ROLE_ELEMENT, element.shape);
    return (UwJvmType){shape, name};
}

UwJvmType uw_jvm_function(UwJvmReader *reader, const GArray *arguments, bool has_receiver)
{
    UwShapeId signature = uw_draft_shape(reader->draft, UW_SHAPE_SIGNATURE, NULL, 0);
    for (unsigned i = 0; i < arguments->len; i++)
        uw_draft_link(reader->draft, signature,
                      i + 1 == arguments->len  ? UW_ROLE_RESULT
                      : i == 0 && has_receiver ? UW_ROLE_RECEIVER
                                               : UW_ROLE_PARAMETER,
                      argument_at(arguments, i).shape);
    UwShapeId shape = outside(reader, "kotlin/Function", "kotlin.Function", NULL);
    uw_draft_link(reader->draft, shape, UW_ROLE_CALL, signature);
    return (UwJvmType){shape, "kotlin.Function"};
}

UwShapeId uw_jvm_variable(UwJvmReader *reader, UwShapeId *bounds)
{
    *bounds = uw_draft_shape(reader->draft, UW_SHAPE_UNION, NULL, 0);
    return uw_draft_shape(reader->draft, UW_SHAPE_VARIABLE, NULL, *bounds);
}
