#include "ecosystems/maven/jvm/classfile.h"

#include "ecosystems/maven/jvm/cursor.h"

#include <string.h>

#define ANNOTATION_DEPTH 32
#define NOTE_LIMIT (4 * UW_KIB)

enum {
    TAG_TEXT = 1,
    TAG_INTEGER = 3,
    TAG_LONG = 5,
    TAG_DOUBLE = 6,
    TAG_CLASS = 7,
};

typedef struct {
    guint8 tag;
    UwCursor bytes;
    const char *text; /* made on first use */
} Constant;

typedef struct {
    UwClassFile *file;
    GStringChunk *strings;
    Constant *pool;
    unsigned count;
    bool failed;
} Parser;

static void read_pool(Parser *parser, UwCursor *in)
{
    static const guint8 sizes[] = {0, 0, 0, 4, 4, 8, 8, 2, 2, 4, 4, 4, 4, 0, 0, 3, 2, 4, 4, 2, 2};
    for (unsigned i = 1; i < parser->count && !in->failed; i++) {
        guint8 tag = (guint8)uw_cursor_big(in, 1);
        size_t size = tag < sizeof sizes ? sizes[tag] : 0;
        in->failed |= size == 0 && tag != TAG_TEXT;
        parser->pool[i] =
            (Constant){tag, uw_cursor_take(in, tag == TAG_TEXT ? uw_cursor_big(in, 2) : size)};
        i += tag == TAG_LONG || tag == TAG_DOUBLE;
    }
}

/* The constant whose index comes next. */
static Constant *constant(Parser *parser, UwCursor *in, guint8 tag)
{
    unsigned index = uw_cursor_big(in, 2);
    bool fits = index < parser->count && parser->pool[index].tag == tag;
    parser->failed |= !fits;
    return &parser->pool[fits ? index : 0];
}

static const char *text(Parser *parser, UwCursor *in)
{
    Constant *found = constant(parser, in, TAG_TEXT);
    if (found->text == NULL && found->bytes.left > 0)
        found->text = g_string_chunk_insert_len(parser->strings, (const char *)found->bytes.at,
                                                (gssize)found->bytes.left);
    return found->text != NULL ? found->text : "";
}

/* NULL for the index 0. */
static const char *class_name(Parser *parser, UwCursor *in)
{
    UwCursor index = uw_cursor_take(in, 2), ahead = index;
    if (uw_cursor_big(&ahead, 2) == 0)
        return NULL;
    UwCursor name = constant(parser, &index, TAG_CLASS)->bytes;
    return text(parser, &name);
}

static void read_classes(Parser *parser, UwCursor *in, GPtrArray *names)
{
    for (unsigned left = uw_cursor_big(in, 2); left > 0 && !in->failed; left--) {
        const char *name = class_name(parser, in);
        if (name != NULL)
            g_ptr_array_add(names, (void *)name);
    }
}

static void write_annotation(Parser *parser, UwCursor *in, GString *out, unsigned depth);

static void write_part(GString *out, const char *before, const char *part, const char *after)
{
    if (out != NULL && out->len < NOTE_LIMIT)
        g_string_append(g_string_append(g_string_append(out, before), part), after);
}

/* Reads one value, and writes it unless `out` is NULL. */
static void write_value(Parser *parser, UwCursor *in, GString *out, unsigned depth)
{
    guint32 tag = uw_cursor_big(in, 1);
    in->failed |= depth > ANNOTATION_DEPTH;
    if (in->failed)
        return;
    if (tag == '@') {
        write_annotation(parser, in, out, depth + 1);
    } else if (tag == '[') {
        write_part(out, "[", "", "");
        for (unsigned left = uw_cursor_big(in, 2); left > 0 && !in->failed; left--) {
            write_value(parser, in, out, depth + 1);
            write_part(out, "", "", left > 1 ? ", " : "");
        }
        write_part(out, "", "", "]");
    } else if (tag == 'e') {
        uw_cursor_take(in, 2);
        write_part(out, "", text(parser, in), "");
    } else if (tag == 's' && out != NULL) {
        write_part(out, "\"", text(parser, in), "\"");
    } else if (tag == 'Z') {
        UwCursor value = constant(parser, in, TAG_INTEGER)->bytes;
        write_part(out, "", uw_cursor_big(&value, 4) != 0 ? "true" : "false", "");
    } else {
        uw_cursor_take(in, 2);
    }
}

static void write_annotation(Parser *parser, UwCursor *in, GString *out, unsigned depth)
{
    const char *type = text(parser, in), *slash = strrchr(type, '/');
    write_part(out, depth == 0 ? "@" : "", slash != NULL ? slash + 1 : type, "");
    if (out != NULL && out->len > 0 && out->str[out->len - 1] == ';')
        g_string_truncate(out, out->len - 1);
    unsigned count = uw_cursor_big(in, 2);
    for (unsigned i = 0; i < count && !in->failed; i++) {
        write_part(out, i == 0 ? "(" : ", ", text(parser, in), " = ");
        write_value(parser, in, out, depth);
        write_part(out, "", "", i + 1 == count ? ")" : "");
    }
}

/* Each character of `d1` stands for one byte, and those past 127, and zero, take two. */
static void add_kotlin_bytes(GByteArray *data, UwCursor encoded)
{
    while (encoded.left > 0) {
        guint32 first = uw_cursor_big(&encoded, 1);
        guint8 byte =
            (guint8)(first < 0x80 ? first : first << 6 | (uw_cursor_big(&encoded, 1) & 0x3f));
        if (data->len < 16 * UW_MIB)
            g_byte_array_append(data, &byte, 1);
    }
}

static void read_metadata(Parser *parser, UwCursor in)
{
    UwClassFile *file = parser->file;
    file->kotlin_kind = 1;
    for (unsigned left = uw_cursor_big(&in, 2); left > 0 && !in.failed; left--) {
        const char *key = text(parser, &in);
        UwCursor value = in;
        write_value(parser, &in, NULL, 0);
        uw_cursor_take(&value, 1);
        if (strcmp(key, "k") == 0) {
            UwCursor kind = constant(parser, &value, TAG_INTEGER)->bytes;
            file->kotlin_kind = uw_cursor_big(&kind, 4);
        }
        for (unsigned n = *key == 'd' ? uw_cursor_big(&value, 2) : 0; n > 0 && !value.failed; n--) {
            uw_cursor_take(&value, 1);
            if (strcmp(key, "d1") == 0)
                add_kotlin_bytes(file->kotlin_data, constant(parser, &value, TAG_TEXT)->bytes);
            else
                g_ptr_array_add(file->kotlin_strings, (void *)text(parser, &value));
        }
    }
}

static void read_annotations(Parser *parser, UwCursor *in, UwDeclared *declared)
{
    for (unsigned left = uw_cursor_big(in, 2); left > 0 && !in->failed; left--) {
        UwCursor ahead = *in;
        const char *type = text(parser, &ahead);
        bool is_kotlin = strcmp(type, "Lkotlin/Deprecated;") == 0;
        bool is_plain = declared->deprecation == NULL || strchr(declared->deprecation, '(') == NULL;
        g_autoptr(GString) mark =
            is_kotlin || (is_plain && strcmp(type, "Ljava/lang/Deprecated;") == 0)
                ? g_string_new(NULL)
                : NULL;
        write_annotation(parser, in, mark, 0);
        if (mark != NULL)
            declared->deprecation = g_string_chunk_insert(parser->strings, mark->str);
        declared->is_banned |= is_kotlin && (strstr(mark->str, ", level = HIDDEN") != NULL ||
                                             strstr(mark->str, ", level = ERROR") != NULL);
        if (strcmp(type, "Lkotlin/Metadata;") == 0)
            read_metadata(parser, ahead);
    }
}

static void read_nesting(Parser *parser, UwCursor *in)
{
    UwClassFile *file = parser->file;
    for (unsigned left = uw_cursor_big(in, 2); left > 0 && !in->failed; left--) {
        const char *inner = class_name(parser, in), *outer = class_name(parser, in);
        uw_cursor_take(in, 2);
        unsigned access = uw_cursor_big(in, 2);
        if (g_strcmp0(inner, file->self.name) == 0) {
            file->self.access = access;
            file->is_inner = !(access & (UW_ACC_STATIC | UW_ACC_INTERFACE));
        } else if (inner != NULL && g_strcmp0(outer, file->self.name) == 0 &&
                   access & (UW_ACC_PUBLIC | UW_ACC_PROTECTED)) {
            g_ptr_array_add(file->nested, (void *)inner);
        }
    }
}

/* The line of a method's first statement. */
static unsigned read_line(Parser *parser, UwCursor *in)
{
    uw_cursor_take(in, 4);
    uw_cursor_take(in, uw_cursor_big(in, 4));
    uw_cursor_take(in, (guint64)uw_cursor_big(in, 2) * 8);
    for (unsigned left = uw_cursor_big(in, 2); left > 0 && !in->failed; left--) {
        const char *name = text(parser, in);
        UwCursor body = uw_cursor_take(in, uw_cursor_big(in, 4));
        if (strcmp(name, "LineNumberTable") == 0 && !uw_cursor_take(&body, 4).failed)
            return uw_cursor_big(&body, 2);
    }
    return 0;
}

static void read_attributes(Parser *parser, UwCursor *in, UwDeclared *declared)
{
    for (unsigned left = uw_cursor_big(in, 2); left > 0 && !in->failed; left--) {
        const char *name = text(parser, in);
        UwCursor body = uw_cursor_take(in, uw_cursor_big(in, 4));
        if (strcmp(name, "Code") == 0)
            declared->line = read_line(parser, &body);
        else if (strcmp(name, "Signature") == 0)
            declared->signature = text(parser, &body);
        else if (strcmp(name, "RuntimeVisibleAnnotations") == 0)
            read_annotations(parser, &body, declared);
        else if (strcmp(name, "Exceptions") == 0 && declared->exceptions == NULL)
            read_classes(parser, &body, declared->exceptions = g_ptr_array_new());
        else if (strcmp(name, "Deprecated") == 0 && declared->deprecation == NULL)
            declared->deprecation = "@deprecated";
        else if (strcmp(name, "AnnotationDefault") == 0)
            declared->has_default = true;
        else if (strcmp(name, "Synthetic") == 0)
            declared->access |= UW_ACC_SYNTHETIC;
        else if (strcmp(name, "InnerClasses") == 0)
            read_nesting(parser, &body);
        else if (strcmp(name, "SourceFile") == 0)
            parser->file->source = text(parser, &body);
        else if (strcmp(name, "PermittedSubclasses") == 0)
            parser->file->is_sealed = true;
        parser->failed |= body.failed;
    }
}

static void read_members(Parser *parser, UwCursor *in)
{
    for (unsigned left = uw_cursor_big(in, 2); left > 0 && !in->failed; left--) {
        UwDeclared *member = g_new0(UwDeclared, 1);
        g_ptr_array_add(parser->file->members, member);
        member->access = uw_cursor_big(in, 2);
        member->name = text(parser, in);
        member->descriptor = text(parser, in);
        read_attributes(parser, in, member);
    }
}

static void free_member(void *data)
{
    g_clear_pointer(&((UwDeclared *)data)->exceptions, g_ptr_array_unref);
    g_free(data);
}

UwClassFile *uw_class_file_parse(GBytes *bytes, GStringChunk *strings)
{
    UwCursor in = uw_cursor_over(bytes);
    if (uw_cursor_big(&in, 4) != 0xcafebabe)
        return NULL;
    uw_cursor_take(&in, 4);
    unsigned count = uw_cursor_big(&in, 2);
    g_autofree Constant *pool = g_new0(Constant, count + 1);
    g_autoptr(UwClassFile) file = g_new(UwClassFile, 1);
    *file = (UwClassFile){.parents = g_ptr_array_new(),
                          .nested = g_ptr_array_new(),
                          .members = g_ptr_array_new_with_free_func(free_member),
                          .kotlin_data = g_byte_array_new(),
                          .kotlin_strings = g_ptr_array_new()};
    Parser parser = {file, strings, pool, count};
    read_pool(&parser, &in);
    file->self.access = uw_cursor_big(&in, 2);
    file->self.name = class_name(&parser, &in);
    const char *superclass = class_name(&parser, &in);
    g_ptr_array_add(file->parents, (void *)(superclass != NULL ? superclass : "java/lang/Object"));
    read_classes(&parser, &in, file->parents);
    read_members(&parser, &in);
    read_members(&parser, &in);
    read_attributes(&parser, &in, &file->self);
    return in.failed || parser.failed || file->self.name == NULL ? NULL : g_steal_pointer(&file);
}

void uw_class_file_free(UwClassFile *file)
{
    if (file == NULL)
        return;
    g_clear_pointer(&file->self.exceptions, g_ptr_array_unref);
    g_ptr_array_unref(file->parents);
    g_ptr_array_unref(file->nested);
    g_ptr_array_unref(file->members);
    g_byte_array_unref(file->kotlin_data);
    g_ptr_array_unref(file->kotlin_strings);
    g_free(file);
}
